"""Independent simulations, side by side."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import TYPE_CHECKING

from calibration.errors import ClusterError, Message, Setting, require_whole

if TYPE_CHECKING:
    from calibration.cluster import Cluster

MAX_WORKERS = 1024

type Workers = int | str | None
"""A number of threads, or the address of a Dask scheduler. By default, a thread for each core."""

type Progress = Callable[[str, int, int], None]
"""Told the name of a task, how much of it is done, and its size."""


def quiet(task: str, done: int, total: int) -> None:
    """Shows nothing of the progress."""


def require_seed_and_workers(seed: int, workers: Workers) -> None:
    """Refuses a bad seed or number of threads, and a cluster that cannot be used, before any long work."""
    require_whole(Setting("seed"), seed, 0, 2**63)
    if isinstance(workers, str):
        _cluster(workers)
    elif workers is not None:
        require_whole(Setting("workers"), workers, 1, MAX_WORKERS)


def in_parallel[T, R](work: Callable[[T], R], items: Iterable[T], workers: Workers) -> Iterator[R]:
    """Yields the results in the order of the items. Threads suffice, since compiled code releases the GIL.

    For a cluster, the work is pickled with all that it refers to, and objects come back as copies. So the
    work must return all that it finds, and must read no file.
    """
    if isinstance(workers, str):
        yield from _cluster(workers).map(work, items)
    else:
        with ThreadPoolExecutor(side_by_side(workers)) as executor:
            yield from executor.map(work, items)


def repeat[T, R](
    work: Callable[[T], R], items: Sequence[T], workers: Workers, task: str, progress: Progress
) -> list[R]:
    """Returns the results of `in_parallel`, and reports the progress on the way."""
    results: list[R] = []
    progress(task, 0, len(items))
    for result in in_parallel(work, items, workers):
        results.append(result)
        progress(task, len(results), len(items))
    return results


def side_by_side(workers: Workers) -> int:
    """Returns how many tasks can run at once."""
    return _cluster(workers).threads() if isinstance(workers, str) else workers or _cores()


def on_this_machine(workers: Workers) -> int | None:
    """Returns the threads for work that is not worth sending to a cluster."""
    return None if isinstance(workers, str) else workers


def _cores() -> int:
    """Returns the cores that this process may use, which on a shared machine are not all that it has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _cluster(address: str) -> "Cluster":
    if not find_spec("distributed"):
        raise ClusterError(
            Message("{} needs Dask.", Setting("workers", address)),
            "Install terminal-sim with its extra: pip install '.[cluster]'",
        )
    from calibration.cluster import cluster_at

    return cluster_at(address)
