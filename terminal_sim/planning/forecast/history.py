"""What the last days say of each sensor: how its readings usually differ from the model's, and how much.

The residuals of one run over those days are split into four parts: a level that changes over days, a pattern
by the time of day, a part that lasts some hours, and one that is new in each reading. The first two are
carried over to today by kriging. The size of the other two says how far to trust today's counts.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.sensor_errors import without_noise
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import Preferences
from terminal_sim.planning.forecast.readings import between, is_filed_by_flight, known_at, scaled
from terminal_sim.sensors.sensor import Sensor, read_run

DAY_S = 86_400
LONGEST_S = 14 * DAY_S
MOST_PASSENGERS = 200_000
"""The last days are simulated as far back as both of these allow."""
LEAST_HOURS = 12
LASTING_S, LEVEL_S, PATTERN_S = 1.5 * 3600, 4 * DAY_S, 20 * DAY_S
"""The times over which each part's correlation falls to 1/e."""


class Misfit(NamedTuple):
    """How one sensor's scaled readings differ from the model's."""

    usual: np.ndarray
    """The difference to expect, in each of today's intervals."""
    lasting_variance: float
    passing_variance: float
    is_measured: bool
    """Whether earlier days have shown these. If not, they are assumed."""


def assumed_misfit(bins: TimeBins) -> Misfit:
    return Misfit(np.zeros(bins.size), 0.03**2, 0.03**2, is_measured=False)


def history_start_s(study: Study, end_s: float) -> float:
    """Returns from when the days before a moment are simulated."""
    earlier = [flight for flight in reversed(study.by_time) if flight.first_expected_s < end_s]
    passengers = np.cumsum([flight.booked(study.terminal.demand.load_factor) for flight in earlier])
    too_many = earlier[np.searchsorted(passengers, MOST_PASSENGERS) :]
    return max(study.start_s, end_s - LONGEST_S, *(flight.first_expected_s for flight in too_many[:1]))


def misfits_of(
    study: Study, preferences: Preferences, counted: Sequence[Counts], today: Sequence[Counts], seed: int
) -> list[list[Misfit]]:
    """Returns by counts and area the misfit that the days before the intervals of `today` show."""
    end_s = min(counts.bins.start_s for counts in today)
    start_s = history_start_s(study, end_s)
    misfits = [[assumed_misfit(counts.bins)] * len(counts.areas) for counts in today]
    if end_s - start_s < LEAST_HOURS * 3600:
        return misfits
    earlier = [known_at(end_s, counts, between(start_s, end_s, counts)) for counts in counted]
    past = study.during([(start_s, end_s + 2 * 3600)])  # the last waits must come to an end
    if not past.flights or all(np.isnan(counts.values).all() for counts in earlier):
        return misfits
    central = preferences.central
    chunks = central.in_chunks(preferences.simulator(past), seed)
    sensors = [Sensor(past, counts) for counts in earlier]
    readings = read_run(sensors, chunks, seed, without_noise(central.sensors))
    for own, counts, reading, wanted in zip(misfits, earlier, readings, today, strict=True):
        residuals = scaled(counts.values, counts.measure) - scaled(reading.values, counts.measure)
        residuals[:, counts.bins.starts_s < start_s] = np.nan
        residuals[(counts.values == 0) & (reading.values == 0)] = np.nan  # an empty area shows no misfit
        splitter = _Splitter(counts.bins, wanted.bins)
        for row, area in enumerate(counts.areas):
            if counts.measure == "wait" and is_filed_by_flight(study, area):
                residuals[row, reading.weights[row] == 0] = np.nan
            own[row] = splitter.misfit(residuals[row]) or own[row]
    return misfits


def usual_readings(counts: Counts, bins: TimeBins) -> np.ndarray:
    """Returns by [area, interval] the median count at that hour of the day, or else NaN."""
    usual = np.ma.masked_all((len(counts.areas), bins.size))
    values = np.ma.masked_invalid(counts.values)
    for hour in np.intersect1d(bins.hours, counts.bins.hours):
        usual[:, bins.hours == hour] = np.ma.median(values[:, counts.bins.hours == hour], axis=1)[:, None]
    return usual.filled(np.nan)


class _Splitter:
    """Splits residuals into their parts. It works on hourly means, which keeps its matrices small."""

    def __init__(self, earlier: TimeBins, today: TimeBins) -> None:
        step_s = max(3600, earlier.step_s)
        self._hour_of = ((earlier.starts_s - earlier.start_s) // step_s).astype(int)
        hours = replace(earlier, step_s=step_s, size=self._hour_of[-1] + 1)
        middles_s = hours.starts_s + step_s / 2
        self._kernels = _kernels(middles_s, middles_s)
        self._onward = _kernels(today.starts_s + today.step_s / 2, middles_s)

    def misfit(self, residuals: np.ndarray) -> Misfit | None:
        """Returns None if too few hours were counted."""
        from scipy.optimize import nnls  # slow to import, and a plain run needs none

        is_counted = ~np.isnan(residuals)
        readings = np.bincount(self._hour_of, is_counted)
        hours = np.flatnonzero(readings)
        if len(hours) < LEAST_HOURS:
            return None
        all_means = np.bincount(self._hour_of, np.nan_to_num(residuals)) / np.maximum(1, readings)
        within_hours = float(np.nanmean((residuals - all_means[self._hour_of]) ** 2))
        means = all_means[hours]
        kernels = self._kernels[:, hours[:, None], hours]
        variances = nnls(kernels.reshape(len(kernels), -1).T, np.outer(means, means).ravel())[0]
        level, pattern, lasting, passing = variances
        covariance = np.tensordot(variances, kernels, 1) + (1e-4 + 0.05 * variances.sum()) * np.eye(
            len(hours)
        )
        onward = level * self._onward[0] + pattern * self._onward[1]
        usual = onward[:, hours] @ np.linalg.solve(covariance, means)
        return Misfit(usual, lasting + within_hours / 2, passing + within_hours / 2, is_measured=True)


def _kernels(moments_s: np.ndarray, others_s: np.ndarray) -> np.ndarray:
    """Returns the correlations of the level, the pattern, the lasting part and the passing part."""
    apart_s = np.abs(np.subtract.outer(moments_s, others_s))
    clocks_apart_s = np.abs((apart_s + DAY_S / 2) % DAY_S - DAY_S / 2)
    pattern = np.exp(-clocks_apart_s / 3600 - apart_s / PATTERN_S)
    return np.array([np.exp(-apart_s / LEVEL_S), pattern, np.exp(-apart_s / LASTING_S), apart_s == 0])
