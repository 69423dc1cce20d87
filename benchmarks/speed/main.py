"""Speed and memory. Contestants take turns, so that a slow minute of the machine hits all alike.

uv run python benchmarks/speed/main.py [leaks] [peers] [threads] [hub] [memory] [start]
uv run python benchmarks/speed/main.py against FOLDER

The second compares this version with another, such as one that `git worktree add FOLDER TAG` has made.
"""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import PIPE

from hub import write_hub
from peers import Network, in_ciw, in_simpy
from psutil import Process

import terminal_sim as ts
from terminal_sim.behaviour.paper_rewards import paper_rewards
from terminal_sim.engine.simulator import Simulator

COMMAND = [sys.executable, "-c", "from terminal_sim.cli.main import main; main()"]


def in_turns(
    jobs: dict[str, Callable[[], object]], turns: int, clock: Callable[[], float]
) -> dict[str, float]:
    """Returns the median seconds. A first turn, which may compile, is left out."""
    seconds: dict[str, list[float]] = {name: [] for name in jobs}
    for _ in range(1 + turns):
        for name, job in jobs.items():
            started = clock()
            job()
            seconds[name].append(clock() - started)
    return {name: median(own[1:]) for name, own in seconds.items()}


def peak_mb(*arguments: object) -> float:
    """Measures a command. A child's peak starts at its parent's size, so a small process stands between."""
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    measure += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    said = subprocess.check_output([sys.executable, "-c", measure, *COMMAND, *map(str, arguments)], text=True)
    return int(said.split()[-1]) / (2**20 if sys.platform == "darwin" else 2**10)


def peers(folder: Path) -> None:
    study, runs = ts.load_study("shuangliu"), 30
    simulator = Simulator(study)
    rewards = paper_rewards(simulator.actions)
    network = Network(simulator, simulator.start(rewards, 0))
    jobs = {
        "compiled": lambda: [len(simulator.run(rewards, seed).passengers) for seed in range(runs)],
        "compiled, with every measure": partial(ts.run, study, rewards="paper", replications=runs, workers=1),
        "Mesa": lambda: ts.TerminalModel(study, rewards="paper").run_model(),
        "SimPy": partial(in_simpy, network),
        "Ciw": partial(in_ciw, network),
    }
    seconds = in_turns(jobs, 5, time.process_time)
    for name, took_s in seconds.items():
        took_s /= runs if name.startswith("compiled") else 1
        each_us = 1e6 * took_s / len(network.travellers)
        print(f"{name}: {each_us:.1f} µs a passenger, {seconds['SimPy'] / took_s:.2f} times SimPy's speed")
    totals = ts.run(study, rewards="paper").totals
    ours = {stage.process: totals[f"{stage.id}_wait_min"] for stage in study.terminal.stages}
    for name, waits in {"ours": ours, "SimPy": in_simpy(network), "Ciw": in_ciw(network)}.items():
        print(f"Mean waits, {name}:", ", ".join(f"{kind} {waits[kind]:.1f} min" for kind in ours))


def threads(folder: Path) -> None:
    for study, runs in ((ts.load_study("shuangliu"), 60), (ts.load_study(write_hub(folder / "one", 1)), 8)):
        jobs = {str(n): partial(ts.run, study, rewards="paper", replications=runs, workers=n) for n in (1, 2)}
        seconds = in_turns(jobs, 5, time.perf_counter)
        print(
            f"{study.terminal.name}: two threads are {seconds['1'] / seconds['2']:.2f} times as fast as one"
        )


def hub(folder: Path) -> None:
    """Each turn has as many passengers. A single short run would pay for the caches that the hub emptied."""

    def runs(path: Path, times: int) -> Callable[[], object]:
        study = ts.load_study(path)
        return lambda: [ts.run(study, rewards="paper").totals for _ in range(times)]

    kinds = {"three outlets": {"outlets": 3}, "one outlet": {}, "flights unassigned": {"assigned": False}}
    for kind, settings in kinds.items():
        paths = {halls: write_hub(folder / f"{kind}-{halls}", halls, **settings) for halls in (1, 10)}
        seconds = in_turns({str(n): runs(path, 10 // n) for n, path in paths.items()}, 3, time.process_time)
        for halls, path in paths.items():
            size_mb = peak_mb("run", path, "--rewards", "paper", "--out", path / "out")
            passengers = json.loads((path / "out/summary.json").read_text())["passengers"]
            each_us = 1e6 * seconds[str(halls)] / (10 // halls * passengers)
            print(f"{kind}, {halls} × {passengers / halls:,.0f}: {each_us:.1f} µs each, {size_mb:.0f} MB")


def memory(folder: Path) -> None:
    for days in (9, 90):
        study = write_hub(folder / f"{days}-days", 1, days)
        print(f"One hall, {days} days: {peak_mb('run', study, '--out', study / 'out'):.0f} MB")


def leaks(folder: Path) -> None:
    study = ts.load_study("bwi")
    for number in range(1, 1001):
        ts.TerminalModel(study, rng=number).run_for(200)
        if number % 10 == 0:  # a model is a cycle, and Python may leave a hundred of those for later
            gc.collect()
        if number in (100, 1000):
            size_mb = Process().memory_info().rss >> 20
            print(f"After {number} models: {sys.getallocatedblocks():,} blocks, {size_mb} MB")


def start(folder: Path) -> None:
    lines = {
        "--help": ["--help"],
        "run shuangliu": ["run", "shuangliu", "--out", folder / "run", "--overwrite"],
    }
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    call = partial(subprocess.run, check=True, capture_output=True, env=settings)
    jobs = {name: partial(call, [*COMMAND, *line]) for name, line in lines.items()}
    for name, took_s in in_turns(jobs, 7, time.perf_counter).items():
        print(f"terminal-sim {name}: {took_s:.2f} s")


@contextmanager
def timer_of(version: Path) -> Iterator[Callable[[str], float]]:
    """Yields a function that has a process of that version run a study, and returns its µs a passenger."""
    command = [sys.executable, str(Path(__file__).with_name("timed_runs.py"))]
    settings = os.environ | {"PYTHONPATH": str(version)}
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True, env=settings) as process:
        if not Path(process.stdout.readline().strip()).is_relative_to(version):
            sys.exit(f"{version} holds no terminal_sim that can be imported.")

        def time_us(study: str) -> float:
            print(study, file=process.stdin, flush=True)
            return float(process.stdout.readline())

        yield time_us


def against(other: Path, turns: int = 11) -> None:
    """Compares the cost of a departing passenger, with every measure. A first turn is left out."""
    with timer_of(Path(__file__).resolve().parents[2]) as ours, timer_of(other.resolve()) as theirs:
        for study in ("shuangliu", "bwi"):
            pairs = [(ours(study), theirs(study)) for _ in range(1 + turns)][1:]
            ours_us, theirs_us = map(median, zip(*pairs, strict=True))
            ratios = sorted(own_us / other_us for own_us, other_us in pairs)
            print(
                f"{study}: {ours_us:.2f} µs a passenger against {theirs_us:.2f}, or {median(ratios):.2f} "
                f"times as much ({ratios[0]:.2f} to {ratios[-1]:.2f} over {turns} turns)"
            )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (leaks, peers, threads, hub, memory, start)}
    match sys.argv[1:]:
        case ["against", other_version]:
            against(Path(other_version))
        case names if set(names) <= parts.keys():
            with tempfile.TemporaryDirectory() as scratch:
                for chosen in names or parts:
                    parts[chosen](Path(scratch))
        case _:
            sys.exit(__doc__)
