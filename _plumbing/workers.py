"""Independent simulations, side by side."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor

from _plumbing.errors import require_range

MAX_WORKERS = 1024

type Progress = Callable[[str, int, int], None]
"""Told the name of a task, how much of it is done, and its size."""


def quiet(task: str, done: int, total: int) -> None:
    """The progress report that shows nothing."""


def require_seed_and_workers(seed: int, workers: int | None) -> None:
    require_range("--seed", seed, 0, 2**63)
    if workers is not None:
        require_range("--workers", workers, 1, MAX_WORKERS)


def in_parallel[T, R](work: Callable[[T], R], items: Iterable[T], workers: int | None) -> Iterator[R]:
    """Results in the order of the items. Threads suffice: the compiled driver releases the GIL."""
    with ThreadPoolExecutor(workers or os.cpu_count()) as executor:
        yield from executor.map(work, items)


def repeat[R](
    work: Callable[[int], R], count: int, workers: int | None, task: str, progress: Progress
) -> list[R]:
    """So many numbered pieces of work, with progress."""
    results: list[R] = []
    progress(task, 0, count)
    for result in in_parallel(work, range(count), workers):
        results.append(result)
        progress(task, len(results), count)
    return results
