"""The smooth model behind the demand fit.

    expected count = sum over flights of  seats x passengers per seat x P(counted in the interval)

Passengers per seat is log-linear in the hour of departure, the weekday, and the two together. The time
before departure is log-normal, with a median and a spread for each hour. Neighbouring hours are held
alike, and everything is drawn gently towards the terminal file's assumptions, so a few days suffice.
Whoever finds everything closed is counted when the first facility opens.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.linalg import block_diag
from scipy.optimize import minimize
from scipy.special import expit, kl_div, ndtr

from calibration.threads import one_thread
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.demand import EARLIEST_MIN, LATEST_MIN, QUANTILES
from terminal_sim.domain.steps import over_intervals
from terminal_sim.domain.study import Study
from terminal_sim.fitting.demand.catchments import Catchment

RELATIVE_ERROR = 0.15
"""About how far an hour's count differs from its expectation. It weighs the counts against the prior."""

# The curves are one vector of logarithms: passengers per seat by weekday and hour, then the median by hour,
# then the spread by hour.
SIZES = (7 * 24, 24, 24)
MEDIANS, SPREADS = np.cumsum(SIZES)[:2]
LOWEST = np.repeat([-np.inf, math.log(LATEST_MIN), math.log(0.05)], SIZES)
HIGHEST = np.repeat(np.log([50, EARLIEST_MIN, 2]), SIZES)
SHARPNESS = 30
"""Of the bend by which a curve stays within those limits. At a corner, the fit would get stuck."""


def _random_walk(level_sd: float, step_sd: float) -> np.ndarray:
    """Return [hour, effect]: one effect for the whole day, and one for each step from hour to hour."""
    walk = step_sd * np.tri(24)
    return np.column_stack([np.full(24, level_sd), walk - walk.mean(axis=0)])


_EVERY_DAY = np.tile(_random_walk(1.0, 0.2), (7, 1))
_EACH_WEEKDAY = block_diag(*7 * [_random_walk(0.15, 0.05)])
_MEDIAN = _random_walk(0.3, 0.08)
_SPREAD = _random_walk(0.4, 0.08)
PRIOR = block_diag(np.hstack([_EVERY_DAY, _EACH_WEEKDAY]), _MEDIAN, _SPREAD)
"""[logarithm, effect]: how far standard normal effects move the curves from the terminal file's."""


class Curves(NamedTuple):
    per_seat: np.ndarray
    median_min: np.ndarray
    spread: np.ndarray
    expected: np.ndarray


class _Evaluation(NamedTuple):
    """The curves that some effects give, and minus the log of their probability, with its derivatives."""

    curves: Curves
    loss: float
    gradient: np.ndarray
    hessian: np.ndarray


def curve_fitter(study: Study, catchment: Catchment, lags_s: np.ndarray) -> Callable[[np.ndarray], Curves]:
    """Returns a function from a catchment's totals, with NaN for a gap, to the likeliest curves."""
    return partial(_fit, _Model(study, catchment, lags_s), catchment.counts.bins)


def _fit(model: "_Model", bins: TimeBins, totals: np.ndarray) -> Curves:
    """Return the most probable curves, found by Fisher scoring within a trust region.

    Its steps damp a processor's rounding, where those of a quasi-Newton method magnify it.
    """
    seen = np.flatnonzero(~np.isnan(totals))
    hourly_mean = totals[seen].mean() * 3600 / bins.step_s
    dispersion = 1 + RELATIVE_ERROR**2 * hourly_mean
    # The floor keeps a few people at night, whom no flight explains, from bending the curves.
    floor = 0.01 * totals[seen].mean()
    observed = totals[seen] + floor

    @lru_cache(maxsize=1)
    def evaluate(*effects: float) -> _Evaluation:
        logs, bend_slope, bend_curvature = _within_limits(model.assumed + PRIOR @ effects)
        curves, slopes = model(logs)
        expected = curves.expected[seen] + floor
        slopes = slopes[seen]
        loss = kl_div(observed, expected).sum() / dispersion
        gradient = (1 - observed / expected) @ slopes / dispersion
        information = (slopes.T @ sparse.diags_array(1 / expected) @ slopes).toarray() / dispersion
        hessian = information * np.outer(bend_slope, bend_slope) + np.diag(np.abs(gradient * bend_curvature))
        return _Evaluation(
            curves,
            loss + np.dot(effects, effects) / 2,
            (gradient * bend_slope) @ PRIOR + effects,
            PRIOR.T @ hessian @ PRIOR + np.eye(len(effects)),
        )

    with one_thread():
        best = minimize(
            lambda effects: evaluate(*effects).loss,
            np.zeros(PRIOR.shape[1]),
            method="trust-exact",
            jac=lambda effects: evaluate(*effects).gradient,
            hess=lambda effects: evaluate(*effects).hessian,
            options={"gtol": 1e-2, "maxiter": 100},
        )
        return evaluate(*best.x).curves


def _counted_in(study: Study, catchment: Catchment, reached_in: np.ndarray) -> np.ndarray:
    """Returns for each interval the first from then on in which something is open.

    The intervals may lie outside those of the counts.
    """
    bins = catchment.counts.bins
    before = max(0, -int(reached_in.min()))
    longer = replace(bins, start_s=bins.start_s - before * bins.step_s, size=before + bins.size)
    facilities = zip(study.terminal.facilities, capacities(study), strict=True)
    servers = [
        over_intervals(steps, longer)[0] for facility, steps in facilities if facility.area in catchment.areas
    ]
    is_open = np.any(servers, axis=0) | (np.pad(catchment.totals, (before, 0)) > 0)
    opened = np.append(np.flatnonzero(is_open) - before, bins.size)
    return opened[np.searchsorted(opened, reached_in.clip(max=bins.size))]


def _within_limits(logs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the logarithms, bent smoothly to stay within their limits, and that bend's two derivatives."""
    below = SHARPNESS * (LOWEST - logs)
    above = SHARPNESS * (logs - HIGHEST)
    bent = logs + (np.logaddexp(0, below) - np.logaddexp(0, above)) / SHARPNESS
    slope = 1 - expit(below) - expit(above)
    curvature = SHARPNESS * (expit(below) * expit(-below) - expit(above) * expit(-above))
    return bent, slope, curvature


def _log_normal_cdf(log_lead: np.ndarray, median_min: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """Return the chance of a shorter lead, and its derivatives by the logarithms of median and spread."""
    z = (log_lead - np.log(median_min)) / spread
    density = np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi)
    return np.array([ndtr(z), -density / spread, -density * z])


class _Model:
    def __init__(self, study: Study, catchment: Catchment, lags_s: np.ndarray) -> None:
        terminal = study.terminal
        assumed = terminal.demand
        flights = catchment.flights
        bins = catchment.counts.bins
        leads_min = assumed.show_up.quantiles_s() / 60
        median_min = np.median(leads_min)
        spread = max(0.1, np.log(np.quantile(leads_min, 0.84) / median_min))
        self.assumed = np.repeat(np.log([assumed.load_factor, median_min, spread]), SIZES)
        self.size = bins.size
        self.weight = np.array([f.seats * f.relative_load(assumed.load_factor) for f in flights])
        self.weekday = np.array([flight.scheduled.weekday() for flight in flights])
        self.hour = np.array([flight.scheduled.hour for flight in flights])

        # Flights at one time of day spread over the intervals before them alike, so each such pattern is
        # worked out once. Edge 0 is the end of the interval in which the flight is scheduled.
        last, into_s = np.divmod(
            np.array([flight.scheduled_s for flight in flights]) - bins.start_s, bins.step_s
        )
        patterns, self.pattern = np.unique(np.column_stack([self.hour, into_s]), axis=0, return_inverse=True)
        edges = np.arange(math.ceil(60 * EARLIEST_MIN / bins.step_s) + 2)
        leads_s = patterns[:, 1, None, None] + bins.step_s * (edges[:, None] - 1) + lags_s
        self.log_lead = np.log(np.clip(leads_s / 60, LATEST_MIN, EARLIEST_MIN))
        self.pattern_hour = patterns[:, 0].astype(int)

        # Passengers with a show-up curve of their own keep it.
        fitted = catchment.shares.copy()
        given = np.zeros((len(flights), len(edges) - 1))
        for curve, shares in catchment.own_curves:
            chance = np.diff(np.interp(leads_s, curve.quantiles_s(), QUANTILES).mean(-1))
            fitted = fitted - shares
            given = given + shares[:, None] * chance[self.pattern]
        self.fitted_share = fitted[:, None]
        self.given_chance = given
        intervals = _counted_in(study, catchment, last.astype(int)[:, None] - edges[:-1])
        is_counted = (intervals >= 0) & (intervals <= last[:, None])
        self.interval = np.where(is_counted, intervals, bins.size)

    def __call__(self, logs: np.ndarray) -> tuple[Curves, sparse.csr_array]:
        """Return the curves, and the derivatives of their expected counts as [interval, logarithm]."""
        per_seat, median_min, spread = np.split(np.exp(logs), [MEDIANS, SPREADS])
        hour_of_week = 24 * self.weekday + self.hour
        people = (self.weight * per_seat[hour_of_week])[:, None]
        chance, by_median, by_spread = self.fitted_share * self._chances(median_min, spread)[:, self.pattern]

        # A count is proportional to passengers per seat, so it is its own derivative by their logarithm.
        counts = self._added_up(people * (chance + self.given_chance), hour_of_week, 7 * 24)
        slopes = [counts, *(self._added_up(people * part, self.hour, 24) for part in (by_median, by_spread))]
        curves = Curves(per_seat.reshape(7, 24), median_min, spread, counts.sum(axis=1))
        return curves, sparse.hstack(slopes, format="csr")

    def _chances(self, median_min: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """Return, by [pattern, interval before it], the chance of being counted and its two derivatives."""
        hour = self.pattern_hour[:, None, None]
        by_lead = _log_normal_cdf(self.log_lead, median_min[hour], spread[hour])
        at_limits = _log_normal_cdf(np.log([[LATEST_MIN], [EARLIEST_MIN]]), median_min[hour], spread[hour])
        part, whole = (np.diff(cdf.mean(axis=-1)) for cdf in (by_lead, at_limits))
        chance = part[0] / whole[0]
        return np.array([chance, *(part[1:] - chance * whole[1:]) / whole[0]])

    def _added_up(self, values: np.ndarray, groups: np.ndarray, group_count: int) -> sparse.csr_array:
        """Add up values by [flight, interval before it] into [interval, group of flights]."""
        cells = self.interval.ravel(), groups.repeat(values.shape[1])
        return sparse.csr_array((values.ravel(), cells), shape=(self.size + 1, group_count))[:-1]
