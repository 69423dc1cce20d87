"""Accuracy, checkpoint choice and a lane plan on Baltimore's real counts.

uv run python benchmarks/baltimore.py DATA [--only forecast|choice|plan ...]

DATA is a folder with flights.csv and counts.csv for 2 August to 31 October 2021. Fits are kept in --out.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import terminal_sim as ts
from terminal_sim.cli.progress import progress_bars
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.fitting.demand.catchments import find_catchments
from terminal_sim.fitting.demand.curves import curve_fitter
from terminal_sim.fitting.demand.fit import lags_s
from terminal_sim.fitting.hindsight import as_scheduled

FITTED, HELD_OUT = ("2021-08-02", "2021-09-26"), ("2021-09-27", "2021-10-31")
WHOLE, PLANNED = (FITTED[0], HELD_OUT[1]), ("2021-10-04", "2021-10-04")
A, B, C = (f"{letter} Checkpoint" for letter in "ABC")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("--only", nargs="+", choices=("forecast", "choice", "plan"))
parser.add_argument("--out", type=Path, default=Path("out/baltimore"))
options = parser.parse_args()


def study_of(days: tuple[str, str]) -> Study:
    return ts.load_study("bwi", flights=options.data / "flights.csv", first_day=days[0], last_day=days[1])


def counts_of(study: Study, path: Path = options.data / "counts.csv") -> Counts:
    return ts.read_counts(path, study, measure="throughput", missing="closed")


def fit_in(name: str, study: Study, path: Path = options.data / "counts.csv") -> Path:
    if not (options.out / name / "fit.json").exists():
        started = time.perf_counter()
        with progress_bars() as progress:
            calibration = ts.calibrate(study, counts_of(study, path), progress=progress)
        ts.save(calibration, options.out / name, overwrite=True)
        print(f"Calibrating '{name}' took {time.perf_counter() - started:.0f} s")
    return options.out / name


def forecast() -> None:
    fit = fit_in("fit", study_of(FITTED))
    study = study_of(HELD_OUT)
    with progress_bars() as progress:
        validation = ts.validate(study, counts_of(study), fit=fit, progress=progress)
    ts.save(validation, options.out / "held-out", overwrite=True)
    print(f"Held out:\n{validation.accuracy.round(3).to_string(index=False)}")
    demand_alone(fit)


def demand_alone(fit: Path) -> None:
    """The curves' expectation. A simulated fitted day gives it only the time from the door to the sensor."""
    day = study_of((FITTED[1], FITTED[1]))
    preferences = preferences_for(day, fit, None)
    simulator = preferences.simulator(day)
    runs = [(simulator, preferences.central.run(simulator, 0))]
    known = study_of(WHOLE)
    forecast, _ = as_scheduled(known)
    is_ahead = {flight for flight in forecast.flights if str(flight.scheduled.date()) >= HELD_OUT[0]}
    flights = [f for f in known.flights if str(f.scheduled.date()) < HELD_OUT[0]] + sorted(is_ahead, key=str)
    study = replace(known, flights=tuple(flights))
    for catchment in find_catchments(study, [counts_of(known)]):
        totals, is_held_out = catchment.totals, catchment.counts.bins.days >= np.datetime64(HELD_OUT[0])
        curves = curve_fitter(study, catchment, lags_s(catchment, runs))(
            np.where(is_held_out, np.nan, totals)
        )
        wape = np.nansum(np.abs(curves.expected - totals)[is_held_out]) / np.nansum(totals[is_held_out])
        print(f"  {catchment.name}, the demand fit alone: {wape:.3f}")


def choice() -> None:
    """A is open on a day if it counted anyone from 05:00 to 08:00."""
    rows = pd.read_csv(options.data / "counts.csv", parse_dates=["timestamp"])
    morning = rows[rows["timestamp"].dt.hour.between(5, 7) & rows["checkpoint"].isin([A, B, C])]
    counted = morning.pivot_table(
        "passengers", morning["timestamp"].dt.date, "checkpoint", "sum", fill_value=0
    )
    opened, shut = counted[counted[A] > 0], counted[counted[A] == 0]
    options.out.mkdir(parents=True, exist_ok=True)
    rows[rows["timestamp"].dt.date.isin(opened.index)].to_csv(options.out / "a-open.csv", index=False)
    (options.out / "a-shut.yaml").write_text(f"changes: [{{close: {A}}}]\n")

    study = study_of(WHOLE)
    fit = fit_in("fit-a-open", study, options.out / "a-open.csv")

    def predicted(days: pd.Index, scenario: Path | None) -> pd.Series:
        served = ts.run(study, fit=fit, scenario=scenario, interval_min=60).throughput
        served = served[served["time"].dt.hour.between(5, 7) & served["time"].dt.date.isin(days)]
        return served.groupby("area")["throughput"].sum()[[A, B, C]]

    totals = {
        f"counted, A open ({len(opened)} days)": opened.sum(),
        "simulated, A open": predicted(opened.index, None),
        f"counted, A shut ({len(shut)} days)": shut.sum(),
        "predicted, A shut": predicted(shut.index, options.out / "a-shut.yaml"),
        "proportional sharing": opened.sum() * [0, 1, 1],
    }
    print(
        pd.DataFrame({name: 100 * total / total.sum() for name, total in totals.items()})
        .T.round(1)
        .to_string()
    )


def plan() -> None:
    fit = fit_in("fit", study_of(FITTED))
    started, started_cpu = time.perf_counter(), time.process_time()
    with progress_bars() as progress:
        result = ts.plan(study_of(PLANNED), fit=fit, progress=progress)
    ts.save(result, options.out / "plan", overwrite=True)
    took_s, cpu_s = time.perf_counter() - started, time.process_time() - started_cpu
    print(f"Planning took {took_s:.0f} s, and {cpu_s:.0f} s of CPU")
    print(result.rules.round(2).to_string(index=False))


for part in (forecast, choice, plan):
    if not options.only or part.__name__ in options.only:
        part()
