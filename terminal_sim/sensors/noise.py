"""How a counter's figures differ from those of the passengers who were simulated."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.demand import CountError, ShareErrors
from terminal_sim.engine.preferences import Preferences
from terminal_sim.metrics.measures import Measures


@dataclass(frozen=True)
class SensorNoise:
    """The one model of how real days' counts vary, for calibration, validation and intervals alike.

    The demand fit estimates its parts from throughput, so they change only that measure.
    """

    shares: Sequence[ShareErrors] = ()
    """These move passengers between the areas that serve a zone, and leave their total as it is."""
    unscheduled: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    """By area and hour of the day, the mean number of people whom no flight explains, such as staff."""

    @staticmethod
    def of_varied_days(preferences: Preferences) -> "SensorNoise":
        """Returns a fit's noise. The error of a zone's total is not in it, but in a varied day's demand."""
        return SensorNoise(shares=preferences.share_errors, unscheduled=preferences.unscheduled)

    def added_to(self, measures: Measures, rng: np.random.Generator) -> Measures:
        """Returns a run's measures as the counters would report them."""
        if not (self.shares or self.unscheduled):
            return measures
        throughput = measures.throughput.copy()
        for errors in self.shares:
            rows = [row for row, area in enumerate(measures.areas) if area in errors]
            factors = [_factors(errors[measures.areas[row]], measures.bins, rng) for row in rows]
            if rows:  # a fit may be used for a terminal that has none of these areas
                throughput[rows] = _shared_anew(throughput[rows], np.array(factors))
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


def _factors(error: CountError, bins: TimeBins, rng: np.random.Generator) -> np.ndarray:
    """Draws a multiplier for each interval, afresh for each day. One of several hours gets their mean."""
    first_hours = 24 * (bins.days - bins.days[0]).astype(int) + bins.hours
    hours = first_hours[:, None] + np.arange(math.ceil(bins.step_s / 3600))
    by_hour = np.concatenate([error.factors(rng) for _ in range(hours.max() // 24 + 1)])
    return by_hour[hours].mean(axis=1)


def _shared_anew(people: np.ndarray, factors: np.ndarray) -> np.ndarray:
    """Returns people by [area, interval] times the factors, scaled back to each interval's total."""
    weights = people * factors
    shares = np.divide(weights, weights.sum(axis=0), out=np.zeros(people.shape), where=weights > 0)
    return shares * people.sum(axis=0)
