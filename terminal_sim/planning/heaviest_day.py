"""The one day of a period on which something is tried, where trying it on all would take too long."""

import numpy as np

from terminal_sim.domain.clock import TimeBins

LONGEST_DAY_H = 30
"""A period of at most so many hours is one day, though its first passengers may come the evening before."""


def heaviest_day_s(hours: TimeBins, *weights: np.ndarray) -> tuple[float, float]:
    """Returns the span of the day whose hours weigh the most. Each further weight settles ties."""
    if hours.size <= LONGEST_DAY_H:
        return hours.start_s, hours.end_s
    day = max(np.unique(hours.days), key=lambda day: [own[hours.days == day].sum() for own in weights])
    starts_s = hours.starts_s[hours.days == day]
    return float(starts_s[0]), float(starts_s[-1] + hours.step_s)
