"""The peak memory of `calibrate`, and of using its fit, when `shuangliu` has many shops and restaurants.

uv run python benchmarks/speed/calibration_memory.py [--stops N ...] [--method NAME ...] [--budget N]

It needs Linux or macOS. Each command is a process of its own, measured from its start to its report.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import yaml

from terminal_sim.io.bundled import BUNDLED

TERMINAL_SIM = (sys.executable, "-P", "-c", "from terminal_sim.cli.main import main; main()")
HALLS = ("Q1", "Q4", "Q2", "Q5", "Q6")
"""Q1 and Q2 lie before security, and the others behind it."""
PLACINGS = ("existing-areas", "own-areas")
RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


def write_study(folder: Path, stops: int, placing: str) -> None:
    """Writes `shuangliu` with so many further shops and restaurants, spread over its halls."""
    shutil.copytree(BUNDLED / "shuangliu", folder)
    terminal = yaml.safe_load((folder / "terminal.yaml").read_text())
    halls = {area["id"]: area for area in terminal["areas"]}
    for number in range(stops):
        kind = ("shop", "food")[number % 2]
        name = f"{kind}-{number}"
        hall = halls[HALLS[number % len(HALLS)]]
        area = hall["id"]
        if placing == "own-areas":
            area = name
            floor_m2 = hall["floor_m2"] / max(100, stops)
            place = {"x_m": hall["x_m"] + number % 40 - 20, "y_m": hall["y_m"] + number % 13 - 6}
            terminal["areas"].append({"id": area, "inside": hall["id"], "floor_m2": floor_m2, **place})
            terminal["links"].append({"from": hall["id"], "to": area, "length_m": 20 + number % 37})
        terminal["facilities"].append({"id": name, "area": area, "kind": kind, "servers": 20})
    (folder / "terminal.yaml").write_text(yaml.safe_dump(terminal))


def measured(command: str, folder: Path) -> tuple[float, float]:
    """Runs a command in a folder. Returns its peak memory in GB, and the seconds of one core that it took."""
    process = subprocess.Popen([*TERMINAL_SIM, *command.split()], cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"terminal-sim {command} failed.")
    return usage.ru_maxrss * RSS_UNIT_BYTES / 1e9, usage.ru_utime + usage.ru_stime


def commands(methods: list[str], budget: int | None) -> Iterator[tuple[str, str]]:
    """Yields each command's name and its arguments. The first method's fit is the one that is used."""
    observed = "--observed truth/occupancy.csv"
    spending = f"--budget {budget}" if budget else ""
    for method in methods:
        yield (
            f"calibrate, {method}",
            f"calibrate study {observed} --method {method} {spending} --out {method}",
        )
    yield "whatif", f"whatif study --fit {methods[0]} --scenario q11-closed --out whatif"
    yield "validate", f"validate study --fit {methods[0]} {observed} --out validate"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stops", type=int, nargs="+", default=[100])
    parser.add_argument("--placing", nargs="+", choices=PLACINGS, default=PLACINGS)
    parser.add_argument("--method", nargs="+", default=["dparmg"])
    parser.add_argument("--budget", type=int)
    options = parser.parse_args()
    print(f"{'stops':>5}  {'placing':14}  {'command':24}  {'peak, GB':>8}  {'CPU, s':>6}")
    for stops, placing in product(options.stops, options.placing):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_study(folder / "study", stops, placing)
            measured("run study --rewards paper --out truth", folder)
            for title, command in commands(options.method, options.budget):
                peak_gb, cpu_s = measured(command, folder)
                print(f"{stops:5}  {placing:14}  {title:24}  {peak_gb:8.2f}  {cpu_s:6.0f}", flush=True)


if __name__ == "__main__":
    main()
