"""The next hour's forecast of San Francisco's real border waits, beside the day-ahead one of `validate`.

uv run python benchmarks/forecast_san_francisco.py FOLDER counted|board FIT [HOURS] [FIRST_DAY LAST_DAY]

FOLDER and the two cases are those of san_francisco.py, and FIT is that case's fit to 25 February. HOURS of
the test weeks are drawn with a fixed seed. The files are read once, and each forecast leaves out what was not
complete at its hour's start. The error is the mean absolute error, weighted by passengers.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from san_francisco import CASES, FIRST_SCORED, LAST_SCORED, forecast

import terminal_sim as ts

RESAMPLES = 1000


def main(
    folder: str,
    name: str,
    fit_folder: str,
    hours: str = "100",
    first: str = FIRST_SCORED,
    last: str = LAST_SCORED,
) -> None:
    case, data, fit = CASES[name], Path(folder), ts.load_fit(fit_folder)
    booths = data / "booths.csv" if case.has_scored_booths else None
    day_ahead = forecast(data, case, fit, booths, 8, first, last).rename(columns={"forecast": "day_ahead"})
    study = ts.load_study("sfo", flights=data / case.flights, openings=booths)
    waits = ts.read_observed(data / "waits.csv", study)
    times = day_ahead["time"].drop_duplicates()
    started = time.process_time()
    live = pd.concat(
        ts.forecast(study, waits, now=now.to_pydatetime(), hours=1, fit=fit, remedy=False).forecast
        for now in times.sample(min(int(hours), len(times)), random_state=0)
    )
    print(
        f"{name}: {(time.process_time() - started) / live['time'].nunique():.1f} s of CPU for each forecast"
    )
    table = day_ahead[["time", "area", "day_ahead", "counted", "passengers"]].merge(live)
    for area, own in [*table.groupby("area"), ("Both", table)]:
        errors = (
            own[["forecast", "day_ahead"]].sub(own["counted"], axis=0).abs().mul(own["passengers"], axis=0)
        )
        draws = np.random.default_rng(0).integers(len(own), size=(RESAMPLES, len(own)))
        now_error, ahead_error = errors.to_numpy()[draws].sum(axis=1).T
        low, high = np.quantile(now_error / ahead_error, [0.05, 0.95])
        means = errors.sum() / own["passengers"].sum()
        print(
            f"  {area}, {len(own)} readings: error {means['forecast']:.2f} min, a day ahead "
            f"{means['day_ahead']:.2f}; ratio {means['forecast'] / means['day_ahead']:.3f} ({low:.2f} to "
            f"{high:.2f}); intervals hold {own['counted'].between(own['low'], own['high']).mean():.1%}"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
