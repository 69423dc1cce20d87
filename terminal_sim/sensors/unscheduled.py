"""People whom a counter sees although no flight explains them, such as staff."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from terminal_sim.metrics.measures import Measures


def with_unscheduled(measures: Measures, unscheduled: Mapping[str, Sequence[float]], seed: int) -> Measures:
    """Returns the measures with those people in the throughput. They come in bursts.

    `unscheduled` holds their mean number by area and hour of the day.
    """
    bins = measures.bins
    throughput = measures.throughput.copy()
    rng = np.random.default_rng(seed)
    hours = ((bins.starts_s - bins.start_s) // 3600).astype(int)
    bursts = rng.exponential(size=hours[-1] + 1)[hours] * min(1, bins.step_s / 3600)
    for row, area in enumerate(measures.areas):
        if area in unscheduled:
            throughput[row] += rng.poisson(np.array(unscheduled[area])[bins.hours] * bursts)
    return replace(measures, throughput=throughput)
