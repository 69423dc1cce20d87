"""What the last days say of each sensor: how its readings usually differ from the model's, and how much.

The residuals of one run over those days are split into four parts: a level that changes over days, a pattern
by the time of day, a part that lasts some hours, and one that is new in each reading. The first two are
carried over to today by kriging. The size of the other two says how far to trust today's counts. The more
people share a wait, the less of its residual is new, and the longer the rest lasts.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from calibration.workers import Progress, Workers, repeat
from terminal_sim.domain.clock import DAY_S, TimeBins
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.hours import Barrier, Override, Retiming
from terminal_sim.domain.sensor_errors import without_noise
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import Preferences
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.planning.forecast.readings import between, is_filed_by_flight, known_at, scaled
from terminal_sim.planning.forecast.today import LONGEST_WAIT_S
from terminal_sim.sensors.sensor import Reading, Readings, Sensor, read_run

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
    busyness: np.ndarray
    """In each of today's intervals, the people who share a wait over their usual number. Otherwise 1."""

    @property
    def passing_variances(self) -> np.ndarray:
        """By interval."""
        return self.passing_variance * passing_factors(self.busyness)


def assumed_misfit(bins: TimeBins) -> Misfit:
    return Misfit(np.zeros(bins.size), 0.03**2, 0.03**2, is_measured=False, busyness=np.ones(bins.size))


def passing_factors(busyness: np.ndarray) -> np.ndarray:
    """Returns the factors on the variance of the passing misfit: 1 if as busy as usual, and at most 2."""
    return 2 / (1 + busyness)


def lasting_correlations(busyness: np.ndarray, step_s: float, chosen: np.ndarray) -> np.ndarray:
    """Returns them by [chosen interval, interval]. A queue hands its misfit on; an empty hall does not."""
    fading = step_s / (LASTING_S * np.maximum(busyness, 1e-3))
    faded = fading.cumsum() - fading
    return np.exp(-np.abs(np.subtract.outer(faded[chosen], faded)))


def with_days_before[S: Study](whole: S, given: LoadedStudy) -> S:
    """Returns the study with the days before its period, on which its scenario does not act.

    Args:
        whole: The study as the scenario leaves it.
        given: The study as it was read.
    """
    if given.before is None:
        return whole

    def in_period[T: (Override, Retiming, Barrier)](changes: tuple[T, ...]) -> tuple[T, ...]:
        lasting = (own for own in changes if own.end_s > whole.start_s)
        return tuple(own._replace(start_s=max(own.start_s, whole.start_s)) for own in lasting)

    known = {flight.id for flight in given.flights}
    linked = set(given.connections)
    return replace(
        whole,
        start_s=given.before.start_s,
        flights=(*(flight for flight in given.before.flights if flight.id not in known), *whole.flights),
        connections=(*(own for own in given.before.connections if own not in linked), *whole.connections),
        overrides=in_period(whole.overrides),
        retimings=in_period(whole.retimings),
        barriers=in_period(whole.barriers),
    )


def history_start_s(study: Study, end_s: float) -> float:
    """Returns from when the days before a moment are simulated."""
    earlier = [flight for flight in reversed(study.by_time) if flight.first_expected_s < end_s]
    passengers = np.cumsum([flight.booked(study.terminal.demand.load_factor) for flight in earlier])
    too_many = earlier[np.searchsorted(passengers, MOST_PASSENGERS) :]
    return max(study.start_s, end_s - LONGEST_S, *(flight.first_expected_s for flight in too_many[:1]))


def misfits_of(
    study: Study,
    preferences: Preferences,
    counted: Sequence[Counts],
    today: Sequence[Counts],
    *,
    seed: int,
    workers: Workers,
    progress: Progress,
) -> list[list[Misfit]]:
    """Returns by counts and area the misfit that the days before the intervals of `today` show."""
    end_s = min(counts.bins.start_s for counts in today)
    start_s = history_start_s(study, end_s)
    misfits = [[assumed_misfit(counts.bins)] * len(counts.areas) for counts in today]
    if end_s - start_s < LEAST_HOURS * 3600:
        return misfits
    earlier = [known_at(end_s, counts, between(start_s, end_s, counts)) for counts in counted]
    past = study.during([(start_s, LONGEST_WAIT_S + max(counts.bins.end_s for counts in today))])
    if not past.flights or all(np.isnan(counts.values).all() for counts in earlier):
        return misfits
    readings = _simulated(past, preferences, [*earlier, *today], seed, workers, progress)
    flown_days = np.array([flight.scheduled.date() for flight in past.flights], "datetime64[D]")
    for number, (counts, wanted) in enumerate(zip(earlier, today, strict=True)):
        reading, todays = readings[number], readings[len(earlier) + number]
        residuals = scaled(counts.values, counts.measure) - scaled(reading.values, counts.measure)
        residuals[:, (counts.bins.starts_s < start_s) | ~np.isin(counts.bins.days, flown_days)] = np.nan
        residuals[(counts.values == 0) & (reading.values == 0)] = np.nan  # an empty area shows no misfit
        splitter = _Splitter(counts.bins, wanted.bins)
        for row, area in enumerate(counts.areas):
            if counts.measure == "wait" and is_filed_by_flight(study, area):
                residuals[row, reading.weights[row] == 0] = np.nan
        with threadpool_limits(1):  # on matrices this small, further threads only wait for each other
            found = list(map(splitter.misfit, residuals, reading.weights, todays.weights))
        misfits[number] = [own or assumed_misfit(wanted.bins) for own in found]
    return misfits


def _simulated(
    study: Study,
    preferences: Preferences,
    counted: Sequence[Counts],
    seed: int,
    workers: Workers,
    progress: Progress,
) -> Readings:
    """Returns what the sensors would read of one run, whose two halves are simulated side by side."""
    central = preferences.central
    sensors = [Sensor(study, counts) for counts in counted]
    middle_s = (study.start_s + study.end_s) / 2

    def read(span_s: tuple[float, float]) -> Readings:
        half = study.during([span_s])
        simulator = preferences.simulator(half if half.flights else study)
        return read_run(sensors, central.in_chunks(simulator, seed), seed, without_noise(central.sensors))

    overlap_s = LONGEST_WAIT_S + max(counts.bins.step_s for counts in counted)  # the last waits must end
    spans_s = [(study.start_s, middle_s + overlap_s), (middle_s, study.end_s)]
    halves = repeat(read, spans_s, workers, "Comparing the last days with their counts", progress)
    return [
        Reading(*np.where(counts.bins.starts_s < middle_s, first, second))
        for counts, first, second in zip(counted, *halves, strict=True)
    ]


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
        self._step_s = step_s
        self._kernels = _kernels(middles_s, middles_s)
        self._onward = _kernels(today.starts_s + today.step_s / 2, middles_s)

    def misfit(self, residuals: np.ndarray, weights: np.ndarray, todays_weights: np.ndarray) -> Misfit | None:
        """Returns None if too few hours were counted. The weights are those of the sensor's readings."""
        is_counted = ~np.isnan(residuals)
        readings = np.bincount(self._hour_of, is_counted)
        hours = np.flatnonzero(readings)
        if len(hours) < LEAST_HOURS:
            return None
        all_means = np.bincount(self._hour_of, np.nan_to_num(residuals)) / np.maximum(1, readings)
        within_hours = float(np.nanmean((residuals - all_means[self._hour_of]) ** 2))
        means = all_means[hours]

        usual_weight = 1 + weights[is_counted].mean()
        busyness = (1 + np.bincount(self._hour_of, weights) / np.bincount(self._hour_of)) / usual_weight
        kernels = np.array(
            [
                *self._kernels[:, hours[:, None], hours],
                lasting_correlations(busyness, self._step_s, hours)[:, hours],
                np.diag(passing_factors(busyness[hours])),
            ]
        )
        variances = _variances(kernels, means)
        level, pattern, lasting, passing = variances
        ridge = 1e-4 + 0.05 * variances.sum()
        covariance = np.tensordot(variances, kernels, 1) + ridge * np.eye(len(hours))
        onward = level * self._onward[0] + pattern * self._onward[1]
        return Misfit(
            usual=onward[:, hours] @ np.linalg.solve(covariance, means),
            lasting_variance=lasting + within_hours / 2,
            passing_variance=passing + within_hours / 2,
            is_measured=True,
            busyness=(1 + todays_weights) / usual_weight,
        )


def _kernels(moments_s: np.ndarray, others_s: np.ndarray) -> np.ndarray:
    """Returns the correlations of the level and of the pattern."""
    apart_s = np.abs(np.subtract.outer(moments_s, others_s))
    clocks_apart_s = np.abs((apart_s + DAY_S / 2) % DAY_S - DAY_S / 2)
    return np.array([np.exp(-apart_s / LEVEL_S), np.exp(-clocks_apart_s / 3600 - apart_s / PATTERN_S)])


def _variances(kernels: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Returns the variances, none negative, whose kernels best add up to the residuals' products."""
    from scipy.optimize import nnls  # slow to import, and a plain run needs none

    # The normal equations have a row for each kernel, and not one for each pair of hours.
    products = np.einsum("aij,bij->ab", kernels, kernels)
    root = np.linalg.cholesky(products + 1e-6 * np.eye(len(kernels)))
    return nnls(root.T, np.linalg.solve(root, kernels @ residuals @ residuals))[0]
