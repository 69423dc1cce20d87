"""What each command costs at ten times the flights, days, areas, stops, counts or halls of a small hub.

uv run python benchmarks/speed/scaling.py [--commands NAME ...] [--axes NAME ...] [--start N]

It needs Linux. Each measurement is a fork of a process that has already run the command, so that imports,
compiled code and fonts are left out: they would make any ratio look small. It counts from reading the files
to the written report. With --start, an axis goes from N to ten times N times the base. The exit status is 1
if a ratio is over twelve.
"""

import argparse
import ctypes
import gc
import io
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache, partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from highspy import Highs
from hub import write_hub
from psutil import Process
from threadpoolctl import threadpool_limits

from terminal_sim.cli.main import app

TIMES, MOST_RATIO = 10, 12
AREAS_A_HALL, LINKS_A_HALL = 20, 18
LEAST_MB = 10
"""Less memory counts as this much, since the allocator's own choices decide it."""


class Size(NamedTuple):
    """A hub's size on each axis, as a multiple of one hall with 20 areas and 6 stops on one day."""

    flights: int = 1
    """A hall has 15 a day, with 2,500 passengers. Its desks and lanes grow with them."""
    days: int = 1
    areas: int = 1
    """The same walks lead through more areas."""
    stops: int = 1
    counts: int = 1
    """Every area is counted every 10 minutes, or so many times as often."""
    halls: int = 1
    """More of everything but days, and longer walks too, since passengers come in at any hall's door."""


OBSERVED = "--observed truth/occupancy.csv --observed truth/throughput.csv"
COMMANDS = {
    "check": OBSERVED,
    "run": "",
    "whatif": "--scenario closed --replications 4",
    "calibrate": f"{OBSERVED} --budget 50",
    "validate": f"{OBSERVED} --replications 4",
    "forecast": f"{OBSERVED} --now {{last_day}}T11:00 --replications 10",
    "plan": "--kind security --shifts shifts.csv --replications 10",
    "capacity": "--replications 4",
    "works": "--scenario closed --weeks 1 --replications 2",
    "sensors": f"{OBSERVED} --scenario closed --draws 50",
}
WORKS_DAYS = 7
"""The base of `works`, which needs a whole week."""


class Cost(NamedTuple):
    cpu_s: float
    peak_mb: float

    def ratios_to(self, base: "Cost") -> tuple[float, float]:
        return self.cpu_s / base.cpu_s, max(LEAST_MB, self.peak_mb) / max(LEAST_MB, base.peak_mb)


def forked[T](job: Callable[[], T]) -> T:
    """Does a job in a fork, which finds no garbage or free memory of its parent's to use again."""
    Highs.resetGlobalScheduler(True)  # or the fork would wait for the solver's threads, which it lacks
    gc.collect()
    gc.freeze()
    ctypes.CDLL(None).malloc_trim(0)
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(job).result()


def cost_of(job: Callable[[], object]) -> Cost:
    """Returns a job's CPU time, and the peak of the memory that it adds. Libraries' files are left out."""
    return forked(partial(_own_cost, job))


def _own_cost(job: Callable[[], object]) -> Cost:
    before = Process().memory_info()
    started_s = time.process_time()
    job()
    cpu_s = time.process_time() - started_s
    peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - Process().memory_info().shared
    return Cost(cpu_s, max(0, peak - (before.rss - before.shared)) / 1e6)


def terminal_sim(folder: Path, arguments: str) -> None:
    """Runs a command in a folder, and keeps what it prints to itself."""
    with chdir(folder), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()), threadpool_limits(1):
        app(arguments.split(), standalone_mode=False)


@cache
def inputs(scratch: Path, size: Size) -> Path:
    """Returns a folder with a hub of this size, a closure of one checkpoint for two hours, and shifts."""
    folder = scratch / "-".join(map(str, size))
    study = write_hub(
        folder / "hub",
        size.halls,
        size.days,
        outlets=size.stops,
        flights_a_hall=15 * size.flights,
        areas_a_link=round((size.areas - 1) * AREAS_A_HALL / LINKS_A_HALL),
    )
    (study / "scenarios").mkdir()
    closure = 'changes: [{close: Hall0-security0, from: "08:00", to: "10:00"}]'
    (study / "scenarios" / "closed.yaml").write_text(closure)
    (folder / "shifts.csv").write_text("length_h,break_min,cost_per_h\n4,0,32\n8,30,30\n")
    return folder


def job_of(command: str, size: Size, scratch: Path) -> Callable[[], None]:
    """Writes the command's inputs at a size, and returns the call that runs it."""
    if command == "works":
        size = size._replace(days=WORKS_DAYS * size.days)
    folder = inputs(scratch, size)
    if counts_matter(command) and not (folder / "truth").exists():
        truth = f"run hub --rewards paper --seed 1 --interval {10 / size.counts} --out truth"
        forked(partial(terminal_sim, folder, truth))
    last_flight = (folder / "hub" / "flights.csv").read_text().splitlines()[-1]
    options = COMMANDS[command].format(last_day=last_flight.split(",")[1].split()[0])
    if command != "check":
        options += " --workers 1"
    return partial(_run_afresh, folder, f"{command} hub {options}")


def _run_afresh(folder: Path, arguments: str) -> None:
    """Gives the command an empty folder, where it cannot continue an earlier search."""
    terminal_sim(folder, f"{arguments} --out {Path(tempfile.mkdtemp(dir=folder)).name}")


def counts_matter(command: str) -> bool:
    return OBSERVED in COMMANDS[command]


def measure(command: str, axes: list[str], start: int, scratch: Path) -> dict[str, tuple[Cost, Cost]]:
    """Returns, for each of the axes that the command has, its costs at the start and at ten times that."""

    @cache
    def cost_at(size: Size) -> Cost:
        return cost_of(job_of(command, size, scratch))

    job_of(command, Size(), scratch)()
    return {
        axis: (cost_at(Size(**{axis: start})), cost_at(Size(**{axis: TIMES * start})))
        for axis in axes
        if axis != "counts" or counts_matter(command)
    }


def row(command: str, costs: dict[str, tuple[Cost, Cost]], axes: list[str]) -> str:
    """Returns a command's line of the table. A ratio over twelve is bold."""
    starts = dict.fromkeys(f"{small.cpu_s:.1f} s, {small.peak_mb:.0f} MB" for small, _ in costs.values())
    cells = dict.fromkeys(axes, "")
    for axis, (small, large) in costs.items():
        ratios = large.ratios_to(small)
        cells[axis] = ", ".join(
            f"**{ratio:.1f}**" if ratio > MOST_RATIO else f"{ratio:.1f}" for ratio in ratios
        )
    return f"| `{command}` | {'; '.join(starts)} | {' | '.join(cells.values())} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", nargs="+", choices=COMMANDS, default=list(COMMANDS))
    parser.add_argument("--axes", nargs="+", choices=Size._fields, default=list(Size._fields))
    parser.add_argument("--start", type=int, default=1)
    options = parser.parse_args()
    gc.set_threshold(10_000)  # as the program does
    print("Each cell says how many times the CPU time, and the memory, ten times the size takes.\n")
    print(f"| Command | Cost at the start | {' | '.join(axis.title() for axis in options.axes)} |")
    print("|---" * (2 + len(options.axes)) + "|", flush=True)
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        for command in options.commands:
            costs = measure(command, options.axes, options.start, Path(scratch))
            print(row(command, costs, options.axes), flush=True)
            ratios += [ratio for small, large in costs.values() for ratio in large.ratios_to(small)]
    sys.exit(max(ratios, default=0) > MOST_RATIO)


if __name__ == "__main__":
    main()
