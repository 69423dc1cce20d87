"""The demand fit: passengers per seat and show-up curves, from the throughput of a whole stage.

The total that a zone's checkpoints serve hardly depends on preferences. Its expectation is a smooth
function of the schedule, so it is fitted on all days at once, without simulating them.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import NEVER, World
from terminal_sim.fitting.catchments import Catchment
from terminal_sim.fitting.curves import fit_curves
from terminal_sim.fitting.outcome import DemandFit
from terminal_sim.study.clock import Grid
from terminal_sim.study.demand import CountError, ZoneDemand
from terminal_sim.study.study import Study

LAG_QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
USUAL_DAY_SD, ITS_WEIGHT_IN_DAYS = 0.08, 2
"""What is assumed of the error per day until there are enough days to tell."""


def lags_s(catchment: Catchment, runs: Sequence[tuple[Simulator, World]]) -> np.ndarray:
    """Quantiles of the time from the terminal's door to being counted."""
    lags = []
    for simulator, world in runs:
        counted = [facility.area in catchment.areas for facility in simulator.study.terminal.facilities]
        visits = world.visits[: world.clock["visits"]]
        visits = visits[np.array(counted)[visits["facility"]] & (visits["served_s"] < NEVER)]
        lags += list(visits["served_s"] - world.passengers["arrival_s"][visits["passenger"]])
    return np.quantile(lags or [0.0], LAG_QUANTILES)


def fit_demand(study: Study, catchment: Catchment, lags: np.ndarray) -> DemandFit:
    grid, totals = catchment.counts.grid, catchment.totals
    curves = fit_curves(study.terminal.demand, catchment.flights, catchment.shares, lags, grid, totals)
    demand = ZoneDemand(
        per_seat=curves.per_seat.round(4).tolist(),
        median_min=curves.median_min.round(2).tolist(),
        spread=curves.spread.round(4).tolist(),
        load_factor=study.terminal.demand.load_factor,
        error=_error(grid, totals, curves.expected),
    )
    # An area's expectation is its usual share at that hour, when the same areas are open.
    frame = pd.DataFrame(catchment.by_area.T).where(pd.Series(~np.isnan(totals)), axis=0)
    usual = frame.groupby([grid.hours, *(catchment.by_area > 0)]).transform("sum").to_numpy()
    shares = usual / np.maximum(usual.sum(axis=1, keepdims=True), 1)
    errors = {
        area: _error(grid, frame[column].to_numpy(), curves.expected * shares[:, column])
        for column, area in enumerate(catchment.areas)
    }
    return DemandFit(catchment, demand, curves.expected, errors)


def by_zone(fits: Sequence[DemandFit]) -> Mapping[str, ZoneDemand]:
    return {zone: fit.demand for fit in fits for zone in fit.catchment.zones}


def _error(grid: Grid, observed: np.ndarray, expected: np.ndarray) -> CountError:
    """The relative error per day and per hour, less the part that is Poisson chance."""
    frame = pd.DataFrame({"observed": observed, "expected": expected}, index=[grid.days, grid.hours])
    hours = frame.dropna().query("expected > 0").groupby(level=[0, 1]).sum()
    days = hours.groupby(level=0).sum().query("observed > 0")
    if days.empty:
        return CountError()
    level = days.observed / days.expected
    excess = np.average(np.log(level) ** 2 - 1 / days.observed, weights=days.expected) * len(days)
    unfitted_days = len(days) - days.index.day_of_week.nunique()
    day_variance = (max(0, excess) + ITS_WEIGHT_IN_DAYS * USUAL_DAY_SD**2) / (
        unfitted_days + ITS_WEIGHT_IN_DAYS
    )
    levelled = hours.expected.mul(level, level=0)
    hour_variance = ((hours.observed - levelled) ** 2 - levelled).sum() / (levelled**2).sum()
    return CountError(
        day_sd=min(1, day_variance**0.5), hour_sd=min(1, np.log1p(max(0, hour_variance)) ** 0.5)
    )
