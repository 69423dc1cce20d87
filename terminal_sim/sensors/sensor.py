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

    def read(self, measures: Measures, rng: np.random.Generator, errors: SensorErrors = EXACT) -> np.ndarray:
        """Returns what it would report, by [area, interval], of a run that its `meter` has measured."""
        true = self._noise.added_to(measures, rng).of(self.counts.measure)[self._rows]
        return as_read(true, self.counts, errors, rng)

    def weights(self, measures: Measures) -> np.ndarray:
        """Returns the `weights` of its `Reading` of a run."""
        waiters = measures.waiters[self._rows]
        return waiters if self.counts.measure == "wait" else np.ones(waiters.shape)


def read_run(sensors: Sequence[Sensor], chunks: Iterable[World], seed: int, errors: SensorErrors) -> Readings:
    """Returns what each sensor would report of one run. The seed decides their noise."""
    measured = measure_run([sensor.meter for sensor in sensors], chunks)
    return [
        Reading(sensor.read(measures, np.random.default_rng(seed), errors), sensor.weights(measures))
        for sensor, measures in zip(sensors, measured, strict=True)
    ]
