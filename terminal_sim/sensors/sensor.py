"""A run's counts, taken where and when the observed ones were."""

from collections.abc import Iterable, Sequence

import numpy as np

from terminal_sim.domain.counts import Counts
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import World
from terminal_sim.metrics.measures import Measures, Meter, measure_run
from terminal_sim.sensors.noise import NO_NOISE, SensorNoise

type Readings = list[np.ndarray]
"""One run's counterpart of each of the observed counts."""


class Sensor:
    """Stands for the devices behind some observed counts: their measure, areas, intervals and noise."""

    def __init__(self, study: Study, counts: Counts, noise: SensorNoise = NO_NOISE) -> None:
        self.counts = counts
        self.meter = Meter(study, counts.bins)
        self._noise = noise
        self._rows = [study.terminal.area_index[area] for area in counts.areas]

    def read(self, measures: Measures, rng: np.random.Generator) -> np.ndarray:
        """Returns what it would report, by [area, interval], of a run that its `meter` has measured."""
        return self._noise.added_to(measures, rng).of(self.counts.measure)[self._rows]


def read_run(sensors: Sequence[Sensor], chunks: Iterable[World], seed: int) -> Readings:
    """Returns what each sensor would report of one run. The seed decides their noise."""
    measured = measure_run([sensor.meter for sensor in sensors], chunks)
    return [
        sensor.read(measures, np.random.default_rng(seed))
        for sensor, measures in zip(sensors, measured, strict=True)
    ]
