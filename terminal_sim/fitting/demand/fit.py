"""The demand fit: passengers per seat and show-up curves, from the throughput of a whole stage.

The total that a zone's checkpoints serve hardly depends on preferences. Its expectation is a smooth
function of the schedule, so it is fitted on all days at once, without simulating them.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.demand import ZoneDemand
from terminal_sim.domain.study import Study
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import NEVER, World
from terminal_sim.fitting.demand.catchments import Catchment
from terminal_sim.fitting.demand.curves import curve_fitter
from terminal_sim.fitting.demand.outcome import DemandFit
from terminal_sim.fitting.demand.residuals import count_error, unscheduled
from terminal_sim.fitting.demand.shares import share_errors
from terminal_sim.metrics.waits import visits_of
from terminal_sim.sensors.noise import SensorNoise

LAG_QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
MOST_FOLDS = 8


def lags_s(catchment: Catchment, runs: Sequence[tuple[Simulator, World]]) -> np.ndarray:
    """Returns quantiles of the time from the terminal's door to being counted."""
    lags = []
    for simulator, world in runs:
        counted = [facility.area in catchment.areas for facility in simulator.study.terminal.facilities]
        visits = visits_of(world)
        visits = visits[np.array(counted)[visits["facility"]] & (visits["served_s"] < NEVER)]
        lags += list(visits["served_s"] - world.passengers["arrival_s"][visits["passenger"]])
    return np.quantile(lags or [0.0], LAG_QUANTILES)


def fit_demand(study: Study, catchment: Catchment, lags: np.ndarray, *, is_rough: bool = False) -> DemandFit:
    """Fits a catchment's demand.

    Unless it `is_rough`, its errors are those on weeks that it has not seen, as a forecast's will be.
    """
    bins = catchment.counts.bins
    totals = catchment.totals
    fit = curve_fitter(study, catchment, lags)
    curves = fit(totals)
    left_out = None if is_rough else _left_out(bins, totals, lambda seen: fit(seen).expected)
    expected = curves.expected if left_out is None else left_out
    demand = ZoneDemand(
        per_seat=curves.per_seat.round(4).tolist(),
        median_min=curves.median_min.round(2).tolist(),
        spread=curves.spread.round(4).tolist(),
        load_factor=study.terminal.demand.load_factor,
        error=count_error(bins, totals, expected, was_fitted=left_out is None),
    )
    frame = pd.DataFrame(catchment.by_area.T).where(pd.Series(~np.isnan(totals)), axis=0)
    by_hour = frame.groupby(bins.hours).sum().reindex(range(24), fill_value=0)
    others = by_hour.div(by_hour.sum(axis=1).clip(lower=1), axis=0).mul(
        unscheduled(bins, totals, expected), axis=0
    )
    return DemandFit(
        catchment,
        demand,
        curves.expected,
        hour_sd=count_error(bins, totals, curves.expected, was_fitted=True).hour_sd,
        share_errors=dict(zip(catchment.areas, share_errors(bins, catchment.by_area), strict=True)),
        unscheduled={area: tuple(others[n].round(2)) for n, area in enumerate(catchment.areas)},
    )


def by_zone(fits: Sequence[DemandFit]) -> Mapping[str, ZoneDemand]:
    return {zone: fit.demand for fit in fits for zone in fit.catchment.zones}


def noise_of(fits: Sequence[DemandFit]) -> SensorNoise:
    """Returns how the counts vary around those of a run of varied days."""
    return SensorNoise(
        shares=[fit.share_errors for fit in fits if len(fit.share_errors) > 1],
        unscheduled={area: by_hour for fit in fits for area, by_hour in fit.unscheduled.items()},
    )


def _left_out(
    bins: TimeBins, totals: np.ndarray, expect: Callable[[np.ndarray], np.ndarray]
) -> np.ndarray | None:
    """Returns what is expected of each week or so by a fit to all the others, or None below two weeks."""
    days = np.unique(bins.days[~np.isnan(totals)])
    if len(days) < 14:
        return None
    expected = np.zeros(bins.size)
    for block in np.array_split(days, min(MOST_FOLDS, len(days) // 7)):
        is_out = np.isin(bins.days, block)
        expected[is_out] = expect(np.where(is_out, np.nan, totals))[is_out]
    return expected
