"""Reproducible arithmetic."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import threadpool_limits


@contextmanager
def one_thread() -> Iterator[None]:
    """Makes sums run in one order, so that a seed gives one result however many cores there are.

    It holds for the libraries that have been imported by now.
    """
    with ExitStack() as undoing:
        if torch := sys.modules.get("torch"):
            undoing.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        with threadpool_limits(1):
            yield
