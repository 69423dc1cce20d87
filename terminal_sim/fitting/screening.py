"""Before a search: do the counts show that the sensors err, or that the assumed demand is wrong?

Each needless unknown blurs a fit, and each missing one is explained by false preferences. So the counts are
compared with pilot runs from the prior. An area that everyone passes, such as an entrance hall, holds about
as many people whatever they prefer. Such areas decide, because their pilot runs agree with each other.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy import stats
from scipy.special import logsumexp, softmax

from terminal_sim.domain.counts import Counts, Measure
from terminal_sim.domain.sensor_errors import ReadingNoise
from terminal_sim.fitting.sensor_prior import BackgroundPrior, NoisePrior, SensorPrior, SharePrior
from terminal_sim.sensors.errors import estimate_noise, per_interval

type SensorMode = Literal["auto", "fit", "trust"]

MODEL_SD = 0.04
"""No simulation gives an area's total more exactly than this share, even with exact sensors."""
HEAVY_TAILS = 4
"""The degrees of freedom of Student's t. Real people may lie far outside the pilot runs in a few areas."""
LOG_LEVELS = np.linspace(np.log(0.02), np.log(1.5), 200)
"""The common detection shares to try. A sensor that counts phones may see more than one for each person."""
EXACT_LEVEL_SD = 0.1
"""Exact sensors count about as many as the schedule brings, but its load factor is a guess."""
USUAL_LEVEL, LEVEL_SPREAD = 0.5, 0.8
SPREADS = {0.1: 0.2, 0.3: 0.55, 0.6: 0.25}
"""How much the logarithms of the areas' shares may differ, each with its probability."""
LEAST_SPREAD = 0.3
"""A search that may not vary the shares enough explains them by false preferences."""
QUIET_SHARE, LEAST_QUIET = 0.15, 4
VISIBLE = {"occupancy": 0.3, "throughput": 0.3, "wait": 0.1}
"""The least background or offset in one reading that is worth an unknown, in people or minutes."""
TRIMMED = 0.15
"""A mean of quiet readings leaves out this share at each end."""
STEADIEST_AREAS = 3
FALSE_ALARMS = 0.01
DIGITS = 3


@dataclass(frozen=True, eq=False)
class Series:
    """One sensor's readings on the piloted days, without gaps, and the true values in each pilot run."""

    area: str
    readings: np.ndarray
    pilots: np.ndarray
    """[run, reading]"""
    hours: np.ndarray
    """Each reading's time of day."""
    per_interval: np.ndarray

    @cached_property
    def totals(self) -> np.ndarray:
        """By pilot run. None is zero, so each has a logarithm."""
        return np.maximum(self.pilots.sum(axis=1), 1e-3)

    @cached_property
    def usual_most(self) -> np.ndarray:
        """By reading, what three pilot runs in four do not exceed. The rest may have jammed."""
        return np.quantile(self.pilots, 0.75, axis=0)

    @cached_property
    def quiet(self) -> np.ndarray:
        """The readings at which the pilot runs have the fewest passengers."""
        order = np.argsort(self.usual_most.round(6), kind="stable")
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
        joined = Series(
            area,
            np.concatenate([day.readings for day in own]),
            np.hstack([day.pilots for day in own]),
            np.concatenate([day.hours for day in own]),
            np.concatenate([day.per_interval for day in own]),
        )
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
        with_background = [series for series in sensors if mode == "fit" or _has_background(measure, series)]
        # Where many sensors count others than passengers, they cannot be trusted to count all passengers.
        insist = len(with_background) > max(1, len(sensors) / 4) or mode == "fit"
        shares = None if measure == "wait" else _share_prior(measure, sensors, insist=insist)
        if shares and with_background:  # the others are then likely to have a small one
            with_background = sensors
        level = shares.level if shares else 1
        backgrounds = [_background_prior(measure, series, level) for series in with_background]
        if shares or backgrounds:
            noise = NoisePrior(
                measure=measure, areas=tuple(series.area for series in sensors), noise=_noise(sensors)
            )
            prior |= SensorPrior(
                shares=(shares,) if shares else (), backgrounds=tuple(backgrounds), noise=(noise,)
            )
    return prior


def unknown_demand(occupancy: Sequence[Series], sensors: SensorPrior, *, insist: bool) -> tuple[str, ...]:
    """Returns the fields of `DemandFactors` to search, if the occupancy disagrees with the assumed demand.

    Unknown detection shares hide the number of passengers, which then stays as assumed.
    """
    used = [series for series in occupancy if _is_used(series)]
    has_shares = any(prior.measure == "occupancy" for prior in sensors.shares)
    used = [series for series in used if series.pilots.any(axis=1).all()]
    times = [
        [np.average(series.hours, weights=row) for row in (_net(series), *series.pilots)] for series in used
    ]
    if has_shares:
        return ("show_up",) if insist or _differs(np.array(times)) else ()
    totals = [np.log([_net(series).sum(), *series.totals]) for series in used]
    of_all_areas = [logsumexp(totals, axis=0)] if totals else []
    is_wrong = insist or any(_differs(np.array(figures)) for figures in (times, totals, of_all_areas))
    return ("passengers", "show_up") if is_wrong else ()


def _is_used(series: Series) -> bool:
    return bool(_net(series).sum() > 0 and np.median(series.totals) >= 1)


def _net(series: Series) -> np.ndarray:
    """Returns the readings without a plain background."""
    excess = series.readings[series.quiet] - series.usual_most[series.quiet]
    return np.maximum(0, series.readings - max(0, np.median(excess)))


def _differs(figures: np.ndarray) -> bool:
    """Given [area, (counts, each pilot run)], returns whether the steadiest areas lie beyond chance."""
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
    counted = [_net(series).sum() for series in used]
    simulated = [series.totals for series in used]
    own_parts = [1.0] * len(used)
    if len(used) > 1:  # people must be somewhere, so all areas together are steadier than any one
        own_parts.append(float(np.linalg.norm(counted) / sum(counted)))
        counted.append(sum(counted))
        simulated.append(np.sum(simulated, axis=0))
    ratios = np.log(counted) - [np.median(np.log(totals)) for totals in simulated]
    sds = np.hypot([stats.median_abs_deviation(np.log(own), scale="normal") for own in simulated], MODEL_SD)

    def log_likelihood(spread: float) -> np.ndarray:
        """Returns it for each of the `LOG_LEVELS`."""
        scales = np.hypot(sds, spread * np.array(own_parts))
        return stats.t.logpdf(ratios, HEAVY_TAILS, LOG_LEVELS[:, None], scales).sum(axis=1)

    if_exact = log_likelihood(0) + stats.norm.logpdf(LOG_LEVELS, 0, EXACT_LEVEL_SD)
    if_not = np.array([log_likelihood(spread) + np.log(chance) for spread, chance in SPREADS.items()])
    if_not += stats.norm.logpdf(LOG_LEVELS, np.log(USUAL_LEVEL), LEVEL_SPREAD)
    if not insist and logsumexp(if_exact) >= logsumexp(if_not):
        return None
    weights = softmax(if_not)
    return SharePrior(
        measure=measure,
        areas=tuple(series.area for series in sensors),
        level=round(float(np.exp(weights.sum(axis=0) @ LOG_LEVELS)), DIGITS),
        spread=round(max(LEAST_SPREAD, float(weights.sum(axis=1) @ list(SPREADS))), DIGITS),
    )


def _has_background(measure: Measure, series: Series) -> bool:
    """Returns whether the quiet readings lie above those of most pilot runs, visibly and beyond chance."""
    quiet = np.sort(series.quiet)
    excess = series.readings[quiet] - series.usual_most[quiet]
    if len(quiet) < LEAST_QUIET:
        return False
    return bool(stats.trim_mean(excess, TRIMMED) > max(VISIBLE[measure], 3 * _error_of_mean(excess)))


def _error_of_mean(readings: np.ndarray) -> float:
    """Returns the standard error of readings in a row. One early diner is in several, and counts as one."""
    deviations = readings - readings.mean()
    if not deviations.any():
        return 0.0
    correlation = max(0.0, deviations[1:] @ deviations[:-1] / (deviations @ deviations))
    return float(stats.sem(readings) * np.sqrt((1 + correlation) / (1 - correlation)))


def _background_prior(measure: Measure, series: Series, share: float) -> BackgroundPrior:
    quiet = series.quiet
    from_passengers = share * np.median(series.pilots[:, quiet], axis=0) / series.per_interval[quiet]
    excess = series.readings[quiet] / series.per_interval[quiet] - from_passengers
    mean = max(0.0, stats.trim_mean(excess, TRIMMED))
    doubt = share * np.mean(series.usual_most[quiet] / series.per_interval[quiet])
    sd = 0.15 * mean + doubt + 0.1 * VISIBLE[measure]
    return BackgroundPrior(measure=measure, area=series.area, mean=round(mean, DIGITS), sd=round(sd, DIGITS))


def _noise(sensors: Sequence[Series]) -> ReadingNoise:
    """Returns the noise that the readings have beyond pilot runs that are scaled to their total."""
    compared = []
    for series in sensors:
        scaled = series.pilots * (_net(series).sum() / series.totals)[:, None]
        compared.append((series.readings[None], scaled[:, None]))
    return estimate_noise(compared)
