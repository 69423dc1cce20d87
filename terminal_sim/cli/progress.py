"""Progress that suits where it goes: a bar with the time left in a terminal, and a few lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from calibration.workers import Progress
from terminal_sim.report.time_left import TimeLeft

SHORTEST_GAP_S = 15
GAP_SHARE = 1 / 3
"""Of the time so far. The gaps between a log's lines grow, so that ten hours take under thirty lines."""


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Yields a function that shows progress on the standard error stream."""
    if not sys.stderr.isatty():
        yield ProgressLog()
        return

    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(compact=True, elapsed_when_finished=True),
        progress.TextColumn("{task.fields[time_is]}"),
    )
    bars = progress.Progress(*columns, console=Console(stderr=True))
    bar_of: dict[str, progress.TaskID] = {}

    def draw(task: str, done: int, total: int) -> None:
        if task not in bar_of:
            bar_of[task] = bars.add_task(task, total=total, time_is="left")
        bars.update(bar_of[task], completed=done, total=total, time_is="left" if done < total else "taken")

    with bars:
        yield draw


class ProgressLog:
    """Prints a line when the work begins, and then ever more seldom."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._started_s = clock()
        self._next_line_s = self._started_s
        self._time_left = TimeLeft()

    def __call__(self, task: str, done: int, total: int) -> None:
        now_s = self._clock()
        line = self._time_left.in_words(task, done, total, now_s)
        if now_s >= self._next_line_s:
            self._next_line_s = now_s + max(SHORTEST_GAP_S, GAP_SHARE * (now_s - self._started_s))
            print(line, file=sys.stderr, flush=True)
