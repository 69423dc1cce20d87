"""San Francisco's real border waits: fitted to 25 February 2025, and scored from 26 February.

uv run python benchmarks/san_francisco.py FOLDER [counted] [board] [roster]

FOLDER holds border.csv, waits.csv, booths.csv, flights.csv and flights-counted.csv. Their sources are in
docs/figures.md. The error is the mean absolute error of the hour's mean wait, weighted by passengers.
"""

import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import terminal_sim as ts
from terminal_sim.behaviour.fit import Fit

LAST_FITTED = "2025-02-25"
FIRST_SCORED, LAST_SCORED = "2025-02-26", "2025-03-31"
MORE_BOOTHS = 1.4


class Case(NamedTuple):
    """What a forecast knows."""

    flights: str
    has_fitted_booths: bool
    has_scored_booths: bool


CASES = {
    "counted": Case("flights-counted.csv", True, True),
    "board": Case("flights.csv", False, False),
    "roster": Case("flights.csv", True, False),  # the board, and the booths of the fitted days
}


def forecast(
    folder: Path,
    case: Case,
    fit: Fit,
    booths: Path | None,
    replications: int,
    first_day: str = FIRST_SCORED,
    last_day: str = LAST_SCORED,
) -> pd.DataFrame:
    """Returns the scored hours' forecasts beside what the border counted."""
    period = {"first_day": first_day, "last_day": last_day}
    study = ts.load_study("sfo", flights=folder / case.flights, openings=booths, **period)
    waits = ts.read_observed([folder / "waits.csv"], study)
    table = ts.validate(study, waits, fit=fit, replications=replications).forecast.dropna(subset="counted")
    table["time"] = [moment.replace(tzinfo=None) for moment in table["time"]]
    return table.merge(pd.read_csv(folder / "border.csv", parse_dates=["time"]), on=["time", "area"])


def more_booths(folder: Path, case: Case, fit: Fit, scratch: Path) -> Path:
    """Writes an opening plan with more booths at every hour than the forecast had."""
    hours = pd.date_range(FIRST_SCORED, f"{LAST_SCORED} 23:00", freq="h")
    hours = hours[hours.tz_localize("America/Los_Angeles", nonexistent="NaT").notna()]
    counted = pd.read_csv(folder / "booths.csv", parse_dates=["start"]).set_index(["facility", "start"])[
        "servers"
    ]
    plans = []
    for facility in ts.load_study("sfo").terminal.facilities[:2]:
        usual = np.array(fit.paces.facilities[facility.id].usual_share or [1] * 24) * facility.servers
        servers = pd.Series(facility.servers if case.has_scored_booths else usual[hours.hour], hours)
        if case.has_scored_booths:
            servers.update(counted[facility.id])
        ends = [*hours[1:], hours[-1] + pd.Timedelta(hours=1)]
        more = (MORE_BOOTHS * servers.round()).round().astype(int).to_numpy()
        plans.append(pd.DataFrame({"facility": facility.id, "start": hours, "end": ends, "servers": more}))
    pd.concat(plans).to_csv(scratch / "more.csv", index=False)
    return scratch / "more.csv"


def planners_rule(folder: Path, table: pd.DataFrame) -> pd.Series:
    """Returns for each scored hour the mean wait at that hour on all fitted days."""
    border = pd.read_csv(folder / "border.csv", parse_dates=["time"]).query("time < @FIRST_SCORED")
    means = border.groupby(["area", border["time"].dt.hour])["wait_min"].mean()
    usual = means.reindex(list(zip(table["area"], table["time"].dt.hour, strict=True)))
    return pd.Series(usual.to_numpy(), table.index).fillna(border["wait_min"].mean())


def score(folder: Path, name: str) -> None:
    case = CASES[name]
    booths = folder / "booths.csv"
    started = time.perf_counter()
    study = ts.load_study(
        "sfo",
        flights=folder / case.flights,
        openings=booths if case.has_fitted_booths else None,
        last_day=LAST_FITTED,
    )
    fit = ts.calibrate(study, ts.read_observed([folder / "waits.csv"], study)).fit
    print(f"{name}: the fit took {time.perf_counter() - started:.0f} s, and its verdict is '{fit.status}'")
    table = forecast(folder, case, fit, booths if case.has_scored_booths else None, 40)
    with tempfile.TemporaryDirectory() as scratch:
        relieved = forecast(folder, case, fit, more_booths(folder, case, fit, Path(scratch)), 4)
    table = table.assign(rule=planners_rule(folder, table), relieved=relieved["forecast"])
    for area, own in table.groupby("area"):
        means = own[["forecast", "relieved", "counted"]].mul(own["passengers"], axis=0).sum()
        errors = (
            own[["forecast", "rule"]].sub(own["counted"], axis=0).abs().mul(own["passengers"], axis=0).sum()
        )
        means, errors = (sums / own["passengers"].sum() for sums in (means, errors))
        print(
            f"  {area}: error {errors['forecast']:.2f} min (the planner's rule {errors['rule']:.2f}); "
            f"mean wait {means['forecast']:.1f} (counted {means['counted']:.1f}); "
            f"intervals hold {own['counted'].between(own['low'], own['high']).mean():.1%}; "
            f"with {MORE_BOOTHS - 1:.0%} more booths: {means['relieved'] / means['forecast'] - 1:+.1%}"
        )


if __name__ == "__main__":
    for chosen in sys.argv[2:] or CASES:
        score(Path(sys.argv[1]), chosen)
