"""The `calibrate` command at its defaults, on six mornings of which one is short of lanes and desks.

uv run python benchmarks/mornings.py [--against CHECKOUT] [--only this|other] [--truths N] [--workers N]

Fits are kept, so repeating it continues it. After changing this checkout, delete the folder `this` in --out.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "benchmarks" / "searches"))
from problem import write_problem  # noqa: E402
from scores import score  # noqa: E402
from summary import AVERAGES, ERRORS, ratios  # noqa: E402
from truths import Truth  # noqa: E402

from calibration.storage.writing import write  # noqa: E402

FIRST_SEED = 3001
FAMILIES = ("likely", "paper")
TERMINAL_SIM = (sys.executable, "-P", "-c", "from terminal_sim.cli.main import main; main()")
"""With -P, the working folder cannot take the place of the checkout in PYTHONPATH."""


def truth_of(number: int, *, sees_shares: bool) -> Truth:
    """Returns a truth whose service times are known, and whose sensors add no background."""
    family = FAMILIES[number % len(FAMILIES)]
    return Truth(family, FIRST_SEED + number, sees_shares, most_background=0, unknown_services=())


def calibrate(checkout: Path, study: Path, fit: Path) -> None:
    """Runs a checkout's command. What it prints is kept beside the fit, and marks it as finished."""
    printed = fit.with_suffix(".txt")
    if printed.exists():
        return
    arguments = [study, "--openings", study / "openings.csv", "--observed", study / "counts.csv"]
    command = [*TERMINAL_SIM, "calibrate", *arguments, "--workers", "1", "--out", fit]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    finished = subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True)
    write(printed, finished.stdout)


def trials(checkouts: dict[str, Path], out: Path, number: int) -> list[dict[str, object]]:
    """Calibrates and scores one truth on one core. Its two kinds of sensors share the truth's runs."""
    rows = []
    for sensors in ("exact", "shares"):
        truth = truth_of(number, sees_shares=sensors == "shares")
        case = f"{truth.name}-{sensors}"
        study = out / "studies" / case
        if not (study / "counts.csv").exists():  # kept fits must stay with the counts that they saw
            write_problem(truth, study)
        for name, checkout in checkouts.items():
            print(f"{case}: {name} checkout", file=sys.stderr, flush=True)
            fit = out / name / case
            calibrate(checkout, study, fit)
            rows.append({"sensors": sensors, "truth": truth.name, "entrant": name} | score(truth, fit))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("out/mornings"))
    parser.add_argument("--against", type=Path, help="another checkout, such as that of a release")
    parser.add_argument("--only", choices=("this", "other"), help="run one checkout alone")
    parser.add_argument("--truths", type=int, default=6)
    parser.add_argument("--workers", type=int, help="how many truths to run side by side")
    options = parser.parse_args()
    checkouts = {"this": ROOT}
    if options.against:
        if not (options.against / "terminal_sim").is_dir():
            parser.error(f"{options.against} has no folder terminal_sim. Name the root of a checkout.")
        checkouts["other"] = options.against.resolve()
    elif options.only == "other":
        parser.error("--only other needs --against.")
    if options.only:
        checkouts = {options.only: checkouts[options.only]}

    with ProcessPoolExecutor(options.workers, get_context("spawn")) as pool:
        by_truth = pool.map(partial(trials, checkouts, options.out), range(options.truths))
        scores = pd.DataFrame([row for rows in by_truth for row in rows]).sort_values(
            "sensors", kind="stable"
        )
    write(options.out / "scores.csv", scores.to_csv(index=False))
    averages = {name: average for name, average in AVERAGES.items() if name in scores}
    print(scores.round(3).to_string(index=False), end="\n\n")
    print(scores.groupby(["sensors", "entrant"]).agg(averages).round(3).to_string())
    if len(checkouts) > 1:
        for sensors, own in scores.groupby("sensors"):
            table = pd.concat({name: ratios(own, name, default="this") for name in ERRORS})
            print(f"\nThis checkout's error over the other's, {sensors}\n{table.round(3).to_string()}")


if __name__ == "__main__":
    main()
