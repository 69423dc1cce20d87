"""A run's counts, taken where and when the observed ones were."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.counts import Counts
from terminal_sim.domain.sensor_errors import EXACT, SensorErrors
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import World
from terminal_sim.metrics.measures import Measures, Meter, measure_run
from terminal_sim.sensors.errors import as_read
from terminal_sim.sensors.noise import NO_NOISE, SensorNoise


class Reading(NamedTuple):
    """What a sensor would report of one run, by [area, interval]."""

    values: np.ndarray
    weights: np.ndarray
    """How much each counts in a mean over runs: a wait by its passengers, and any other measure by one."""


type Readings = list[Reading]
"""One run's counterpart of each of the observed counts."""


class Sensor:
    """Stands for the devices behind some observed counts: their measure, areas, intervals and noise."""

    def __init__(self, study: Study, counts: Counts, noise: SensorNoise = NO_NOISE) -> None:
        self.counts = counts
        self.meter = Meter(study, counts.bins)
        self._noise = noise
        self._rows = [study.terminal.area_index[area] for area in counts.areas]
        filings = (study.terminal.area_setting(area, "waits_filed_under") for area in counts.areas)
        self._by_flight = [
            row for row, filing in enumerate(filings) if (counts.measure, filing) == ("wait", "flight")
        ]

    def read(self, measures: Measures, rng: np.random.Generator, errors: SensorErrors = EXACT) -> np.ndarray:
        """Returns what it would report, by [area, interval], of a run that its `meter` has measured."""
        true = self._noise.added_to(measures, rng).of(self.counts.measure)[self._rows]
        for row in self._by_flight:
            is_empty = measures.waiters[self._rows[row]] == 0
            true[row] = _with_unlisted_flights(true[row], is_empty, self.counts.bins.hours, rng)
        return as_read(true, self.counts, errors, rng)

    def weights(self, measures: Measures) -> np.ndarray:
        """Returns the `weights` of its `Reading` of a run."""
        waiters = measures.waiters[self._rows]
        return waiters if self.counts.measure == "wait" else np.ones(waiters.shape)


def _with_unlisted_flights(
    waits_min: np.ndarray, is_empty: np.ndarray, hours: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Returns the waits with each empty interval's drawn from the run's others at that hour of the day.

    A wait that is filed by flight is read only if a flight comes. So where the schedule has none, any reading
    is that of a flight which it lacks or has at another time, and is not zero.
    """
    waits_min = waits_min.copy()
    for hour in np.unique(hours[~is_empty]):
        gaps = is_empty & (hours == hour)
        waits_min[gaps] = rng.choice(waits_min[~is_empty & (hours == hour)], np.count_nonzero(gaps))
    return waits_min


def read_run(sensors: Sequence[Sensor], chunks: Iterable[World], seed: int, errors: SensorErrors) -> Readings:
    """Returns what each sensor would report of one run. The seed decides their noise."""
    measured = measure_run([sensor.meter for sensor in sensors], chunks)
    return [
        Reading(sensor.read(measures, np.random.default_rng(seed), errors), sensor.weights(measures))
        for sensor, measures in zip(sensors, measured, strict=True)
    ]
