"""Counters that only go up until they are reset, as the people who passed in each interval."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from terminal_sim.domain.clock import TimeBins

LONGEST_PAUSE = 1.5
"""In intervals. If two readings are further apart, it is not known when the people between them passed."""
RISES_TO_A_FALL = 5
"""Plain counts fall about as often as they rise. Running totals rise at least this many times as often."""
DROPOUT_JUMP = 3
"""A counter that jumps back to its old total, by this many times its greatest rise, was never reset."""


def rises_by_interval(
    moments_s: np.ndarray, totals: np.ndarray, bins: TimeBins, *, with_gaps: bool = True
) -> np.ndarray:
    """Returns how far a counter rose in each interval, or NaN where its readings do not tell.

    The readings are in order of time. The people between two of them are taken to pass at an even pace.
    Without gaps, every interval from the first reading to the last gets the rise that is known of.
    """
    is_read = ~np.isnan(totals)
    is_read[is_read] = ~_dropouts(totals[is_read])
    moments_s, totals = moments_s[is_read], totals[is_read]
    if len(totals) < 2:
        return np.full(bins.size, np.nan)
    rises = _rises(totals)
    is_unknown = np.isnan(rises) | (np.diff(moments_s) > LONGEST_PAUSE * bins.step_s)
    edges_s = np.append(bins.starts_s, bins.end_s)

    def by_interval(amounts: np.ndarray) -> np.ndarray:
        so_far = np.append(0, np.cumsum(amounts))
        return np.diff(np.interp(edges_s, moments_s, so_far, left=np.nan, right=np.nan))

    people = by_interval(np.nan_to_num(rises))
    return np.where(by_interval(is_unknown) == 0, people, np.nan) if with_gaps else people


def resets(totals: np.ndarray) -> int:
    """Returns how often a counter started again."""
    totals = totals[~np.isnan(totals)]
    return int(_is_reset(totals[~_dropouts(totals)]).sum())


def seem_running_totals(devices: Iterable[np.ndarray]) -> bool:
    """Returns whether the devices' values, each in order of time, hardly ever fall."""
    rises = 0
    stretches = 0
    for values in devices:
        changes = np.diff(values[~np.isnan(values)])
        if changes.any():
            rises += int(np.sum(changes > 0))
            stretches += 1 + int(np.sum(changes < 0))
    return rises >= RISES_TO_A_FALL * stretches > 0


def _rises(totals: np.ndarray) -> np.ndarray:
    """Returns the people between each two readings. After a reset, those are the new total.

    They are unknown if the counter was set back a little, or was read just as it was reset.
    """
    rises = np.where(_is_reset(totals) & (totals[1:] > 0), totals[1:], np.diff(totals))
    return np.where(rises < 0, np.nan, rises)


def _is_reset(totals: np.ndarray) -> np.ndarray:
    return totals[1:] < totals[:-1] / 2


def _dropouts(totals: np.ndarray) -> np.ndarray:
    """Returns which readings are false: the counter shows too little for a while, and then its old total."""
    changes = np.diff(totals)
    recoveries: dict[int, int] = {}
    for fall, next_change in pairwise(np.flatnonzero(changes).tolist()):
        if changes[fall] < 0 and totals[next_change + 1] >= totals[fall]:
            recoveries[fall] = next_change
    greatest_rise = np.delete(changes, list(recoveries.values())).max(initial=0)
    is_dropout = np.zeros(len(totals), dtype=bool)
    for fall, recovery in recoveries.items():
        if changes[recovery] > DROPOUT_JUMP * greatest_rise:
            is_dropout[fall + 1 : recovery + 1] = True
    return is_dropout
