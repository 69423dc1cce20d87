"""Before a search: do the counts show that the sensors err, or that the assumed demand is wrong?

Each needless unknown blurs a fit, and each missing one is explained by false preferences. So the counts are
compared with pilot runs from the prior. An area that everyone passes, such as an entrance hall, holds about as
many people whatever they prefer. Such areas decide, because their pilot runs agree with each other.
"""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy import stats
from scipy.special import logsumexp, softmax

from terminal_sim.domain.counts import Counts, Measure
from terminal_sim.fitting.sensor_prior import BackgroundPrior, SensorPrior, SharePrior
from terminal_sim.fitting.unknowns import DEMAND_SD
from terminal_sim.sensors.errors import per_interval

type SensorMode = Literal["auto", "fit", "trust"]

MODEL_SD = 0.04
"""No simulation gives an area's total more exactly than this share, even with exact sensors."""
HEAVY_TAILS = 4
"""The degrees of freedom of Student's t. Real people may lie far outside the pilot runs in a few areas."""
LOG_LEVELS = np.linspace(np.log(0.02), np.log(1.5), 200)
"""The common detection shares to try. A sensor that counts phones may see more than one for each person."""
USUAL_LEVEL, LEVEL_SPREAD = 0.5, 0.8
SPREADS = {0.1: 0.15, 0.2: 0.25, 0.35: 0.4, 0.6: 0.2}
"""How much the logarithms of the areas' shares may differ, each with its probability."""
QUIET_SHARE, LEAST_QUIET = 0.2, 4
VISIBLE = {"occupancy": 0.3, "throughput": 0.3, "wait": 0.1}
"""The least background or offset in one reading that is worth an unknown, in people or minutes."""
STEADIEST_AREAS = 3
FALSE_ALARMS = 0.001
DIGITS = 3


class Series(NamedTuple):
    """One sensor's readings on the piloted days, without gaps, and the true values in each pilot run."""

    area: str
    readings: np.ndarray
    pilots: np.ndarray
    """[run, reading]"""
    hours: np.ndarray
    """Each reading's time of day."""
    per_interval: np.ndarray

    @property
    def quiet(self) -> np.ndarray:
        """The readings at which the pilot runs have the fewest passengers."""
        order = np.argsort(self.pilots.mean(axis=0).round(6), kind="stable")
        return order[: max(LEAST_QUIET, round(QUIET_SHARE * len(order)))]


def series_by_measure(compared: Sequence[tuple[Counts, np.ndarray]]) -> dict[Measure, list[Series]]:
    """Joins each sensor's days, given each part of the counts with its pilot runs."""
    days: dict[tuple[Measure, str], list[Series]] = {}
    for counts, pilots in compared:
        for row, area in enumerate(counts.areas):
            is_read = ~np.isnan(counts.values[row])
            hours = counts.bins.hours[0] + np.flatnonzero(is_read) * counts.bins.step_s / 3600
            scale = np.full(len(hours), per_interval(counts))
            day = Series(area, counts.values[row, is_read], pilots[:, row, is_read], hours, scale)
            days.setdefault((counts.measure, area), []).append(day)
    found: dict[Measure, list[Series]] = {}
    for (measure, area), own in days.items():
        joined = Series(area, *(np.concatenate(column, axis=-1) for column in list(zip(*own, strict=True))[1:]))
        if len(joined.readings):
            found.setdefault(measure, []).append(joined)
    return found


def sensor_prior(
    by_measure: dict[Measure, list[Series]], mode: SensorMode, behind_demand: Collection[str]
) -> SensorPrior:
    """Returns the sensors' unknowns: all with `fit`, none with `trust`, and with `auto` those that show.

    Args:
        by_measure: The counts and pilot runs.
        mode: The user's setting.
        behind_demand: The areas whose throughput the demand was fitted to. That fit has absorbed their
            sensors' common share and background, so `auto` leaves them alone.
    """
    prior = SensorPrior()
    if mode == "trust":
        return prior
    for measure, sensors in by_measure.items():
        if mode == "auto" and measure == "throughput":
            sensors = [series for series in sensors if series.area not in behind_demand]
        shares = None if measure == "wait" else _share_prior(measure, sensors, insist=mode == "fit")
        backgrounds = [
            _background_prior(measure, series, shares.level if shares else 1)
            for series in sensors
            if mode == "fit" or _has_background(measure, series)
        ]
        prior |= SensorPrior(shares=(shares,) if shares else (), backgrounds=tuple(backgrounds))
    return prior


def unknown_demand(occupancy: Sequence[Series], sensors: SensorPrior, *, insist: bool) -> tuple[str, ...]:
    """Returns the fields of `DemandFactors` to search, if the occupancy disagrees with the assumed demand.

    Unknown detection shares hide the number of passengers, which then stays as assumed.
    """
    used = [series for series in occupancy if _is_used(series)]
    has_shares = any(prior.measure == "occupancy" for prior in sensors.shares)
    times = [
        [np.average(series.hours, weights=row) for row in (_net(series), *series.pilots)] for series in used
    ]
    if has_shares:
        return ("show_up",) if insist or _differs(np.array(times)) else ()
    totals = [np.log([row.sum() for row in (_net(series), *series.pilots)]) for series in used]
    is_wrong = insist or _differs(np.array(times)) or _differs(np.array(totals))
    return ("passengers", "show_up") if is_wrong else ()


def _is_used(series: Series) -> bool:
    return bool(_net(series).sum() > 0 and (series.pilots.sum(axis=1) > 0).all())


def _net(series: Series) -> np.ndarray:
    """Returns the readings without a plain background."""
    excess = series.readings[series.quiet] - series.pilots[:, series.quiet].mean(axis=0)
    return np.maximum(0, series.readings - max(0, np.median(excess)))


def _differs(figures: np.ndarray) -> bool:
    """Given [area, (counts, each pilot run)], returns whether the steadiest areas' counts lie beyond chance."""
    if not len(figures):
        return False
    pilots = figures[:, 1:]
    runs = pilots.shape[1]
    sds = np.maximum(pilots.std(axis=1, ddof=1) * np.sqrt(1 + 1 / runs), 1e-6)
    scores = np.abs(figures[:, 0] - pilots.mean(axis=1)) / sds
    steadiest = np.argsort(sds.round(9), kind="stable")[:STEADIEST_AREAS]
    return bool(np.median(scores[steadiest]) > stats.t.isf(FALSE_ALARMS / 2, runs - 1))


def _share_prior(measure: Measure, sensors: Sequence[Series], *, insist: bool) -> SharePrior | None:
    """Returns the prior of the detection shares, or None if exact sensors explain the totals better."""
    used = [series for series in sensors if _is_used(series)]
    if not sensors or not (used or insist):
        return None
    logs = np.array([np.log(series.pilots.sum(axis=1)) for series in used]).reshape(len(used), -1 if used else 1)
    ratios = np.log([_net(series).sum() for series in used]) - logs.mean(axis=1)
    sds = np.hypot(logs.std(axis=1), MODEL_SD)

    def log_likelihood(spread: float) -> np.ndarray:
        """Returns it for each of the `LOG_LEVELS`."""
        return stats.t.logpdf(ratios, HEAVY_TAILS, LOG_LEVELS[:, None], np.hypot(sds, spread)).sum(axis=1)

    if_exact = log_likelihood(0) + stats.norm.logpdf(LOG_LEVELS, 0, DEMAND_SD)
    if_not = np.array([log_likelihood(spread) + np.log(chance) for spread, chance in SPREADS.items()])
    if_not += stats.norm.logpdf(LOG_LEVELS, np.log(USUAL_LEVEL), LEVEL_SPREAD)
    if not insist and logsumexp(if_exact) >= logsumexp(if_not):
        return None
    weights = softmax(if_not)
    return SharePrior(
        measure=measure,
        areas=tuple(series.area for series in sensors),
        level=round(float(np.exp(weights.sum(axis=0) @ LOG_LEVELS)), DIGITS),
        spread=round(float(weights.sum(axis=1) @ list(SPREADS)), DIGITS),
    )


def _has_background(measure: Measure, series: Series) -> bool:
    """Returns whether most quiet readings lie visibly above those of nearly every pilot run."""
    quiet = series.quiet
    excess = series.readings[quiet] - np.quantile(series.pilots[:, quiet], 0.9, axis=0)
    return len(quiet) >= LEAST_QUIET and bool(np.quantile(excess, 0.35) > VISIBLE[measure])


def _background_prior(measure: Measure, series: Series, share: float) -> BackgroundPrior:
    quiet = series.quiet
    from_passengers = share * np.median(series.pilots[:, quiet], axis=0) / series.per_interval[quiet]
    excess = series.readings[quiet] / series.per_interval[quiet] - from_passengers
    mean = max(0.0, stats.trim_mean(excess, 0.1))
    sd = 0.15 * mean + 0.5 * from_passengers.mean() + 0.1 * VISIBLE[measure]
    return BackgroundPrior(measure=measure, area=series.area, mean=round(mean, DIGITS), sd=round(sd, DIGITS))
