"""How a counter's figures differ from those of the passengers who were simulated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from terminal_sim.domain.demand import CountError
from terminal_sim.metrics.measures import Measures


@dataclass(frozen=True)
class SensorNoise:
    """The one model of sensor error, for calibration, validation and intervals alike.

    The demand fit estimates both of its parts from throughput, so they change only that measure.
    """

    relative: Mapping[str, CountError] = field(default_factory=dict)
    """By area, how much its counts vary from day to day and from hour to hour."""
    unscheduled: Mapping[str, Sequence[float]] = field(default_factory=dict)
    """By area and hour of the day, the mean number of people whom no flight explains, such as staff."""

    def added_to(self, measures: Measures, rng: np.random.Generator) -> Measures:
        """Returns a run's measures as the counters would report them."""
        throughput = measures.throughput.copy()
        for area, error in self.relative.items():
            throughput[measures.areas.index(area)] *= error.factors(rng)[measures.bins.hours]
        if self.unscheduled:
            throughput += self._unscheduled_people(measures, rng)
        return replace(measures, throughput=throughput)

    def _unscheduled_people(self, measures: Measures, rng: np.random.Generator) -> np.ndarray:
        """Draws their number by [area, interval]. They come in bursts."""
        bins = measures.bins
        hours = ((bins.starts_s - bins.start_s) // 3600).astype(int)
        bursts = rng.exponential(size=hours[-1] + 1)[hours] * min(1, bins.step_s / 3600)
        people = np.zeros(measures.throughput.shape)
        for row, area in enumerate(measures.areas):
            if area in self.unscheduled:
                people[row] = rng.poisson(np.array(self.unscheduled[area])[bins.hours] * bursts)
        return people


NO_NOISE = SensorNoise()
