"""What a command shows while it works and when it is done."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars

from terminal_sim.workers import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Bars in a terminal. In a log, a line for each tenth."""
    console = Console(stderr=True)
    tasks: dict[str, TaskID] = {}
    tenths: dict[str, int] = {}
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    bars = Bars(*columns, console=console)

    def draw(task: str, done: int, total: int) -> None:
        if task not in tasks:
            tasks[task] = bars.add_task(task, total=total)
        bars.update(tasks[task], completed=done)

    def log(task: str, done: int, total: int) -> None:
        if tenths.get(task) != 10 * done // total:
            tenths[task] = 10 * done // total
            console.out(f"{task}: {done}/{total}", highlight=False)

    if console.is_terminal:
        with bars:
            yield draw
    else:
        yield log


def conclude(result: Any, folder: Path) -> None:
    from terminal_sim.planning.run import Run
    from terminal_sim.report.findings import findings

    for line in (*findings(result), *(f"Note: {notice}" for notice in result.notices)):
        print(line)
    print(
        f"Wrote {folder}. Open {folder / 'results.xlsx'}"
        if isinstance(result, Run)
        else f"Wrote {folder}. Open {folder / 'report.html'}"
    )
