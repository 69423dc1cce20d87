"""A number that changes at some moments, such as a facility's servers."""

from collections.abc import Iterable

import numpy as np

from terminal_sim.domain.clock import TimeBins

type Steps = tuple[np.ndarray, np.ndarray]
"""The moments at which a number changes, the first being minus infinity, and the number from then on."""


def at(steps: Steps, moments_s: np.ndarray) -> np.ndarray:
    """Returns the number at each of the moments."""
    return steps[1][np.searchsorted(steps[0], moments_s, "right") - 1]


def peak(steps: Steps, start_s: float, end_s: float) -> int:
    """Return the largest number from one moment until another."""
    first = np.searchsorted(steps[0], start_s, "right") - 1
    return int(steps[1][first : np.searchsorted(steps[0], end_s)].max())


def over_intervals(steps: Steps, bins: TimeBins) -> tuple[np.ndarray, np.ndarray]:
    """Returns the mean number and the least in each interval."""
    if len(steps[0]) == 1:
        return np.full(bins.size, float(steps[1][0])), np.full(bins.size, steps[1][0])
    inside = steps[0][(bins.start_s < steps[0]) & (steps[0] < bins.end_s)]
    moments_s = np.union1d(bins.starts_s, inside)
    numbers = at(steps, moments_s)
    firsts = np.searchsorted(moments_s, bins.starts_s)
    means = np.add.reduceat(numbers * np.diff(moments_s, append=bins.end_s), firsts) / bins.step_s
    return means, np.minimum.reduceat(numbers, firsts)


def edges_s(spans_s: Iterable[tuple[float, float]]) -> np.ndarray:
    """Return the moments that begin each stretch of time between the spans' ends, from minus infinity."""
    moments_s = np.unique([-np.inf, *(moment_s for span in spans_s for moment_s in span)])
    return moments_s[moments_s < np.inf]
