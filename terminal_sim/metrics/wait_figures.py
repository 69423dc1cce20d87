"""Waits added up by group, such as a stage or a facility's hour, a chunk of a run at a time."""

from typing import NamedTuple

import numpy as np

from terminal_sim.jit import Records, entry
from terminal_sim.metrics.waits import Waits

SECONDS_BITS = 32
"""A key of `WaitTally` is a group, followed by so many bits for the length of a wait in seconds."""
SUMS = np.dtype(
    [(name, "f8") for name in ("queued", "never_served", "within_target", "waited_s", "longest_s")]
)


class WaitFigures(NamedTuple):
    """Arrays by group. Where nobody waited, all but the counts are NaN."""

    queued: np.ndarray
    never_served: np.ndarray
    mean_wait_min: np.ndarray
    p95_wait_min: np.ndarray
    max_wait_min: np.ndarray
    within_target: np.ndarray


class WaitTally:
    """Percentiles do not add up, so it keeps how many waits of each whole second a group has."""

    def __init__(self, groups: int) -> None:
        self._sums = np.zeros(groups, SUMS)
        self._p95_s = np.zeros(groups)
        self._keys = np.zeros(0, np.int64)
        self._counts = np.zeros(0)
        self._finished = 0

    def add(self, groups: np.ndarray, waits: Waits, rows: np.ndarray) -> None:
        """Counts those rows of the waits, each in its group."""
        keys, people = np.empty(len(rows), np.int64), np.empty(len(rows))
        kept = _add_up(self._sums, groups.astype(np.int64, copy=False), waits, rows, keys, people)
        self._keys, slots = np.unique(np.concatenate([self._keys, keys[:kept]]), return_inverse=True)
        self._counts = np.bincount(slots, np.concatenate([self._counts, people[:kept]]))

    def finish(self, end: int) -> None:
        """Works out the percentiles of the groups before `end`, which get no more waits, and frees them."""
        groups = slice(self._finished, end)
        cut = [np.searchsorted(self._keys, end << SECONDS_BITS)]
        keys, self._keys = np.split(self._keys, cut)
        counts, self._counts = np.split(self._counts, cut)
        key_groups, key_seconds = np.divmod(keys, 1 << SECONDS_BITS)

        queued = self._sums["queued"][groups]
        longer = queued - np.ceil(0.95 * queued - 1e-9)  # how many may wait longer than the percentile
        kept = np.bincount(key_groups - self._finished, counts, len(queued))
        is_noticeable = longer < kept
        rows = np.searchsorted(counts.cumsum(), (kept.cumsum() - longer)[is_noticeable])
        self._p95_s[groups][is_noticeable] = key_seconds[rows]
        self._finished = end

    def figures(self) -> WaitFigures:
        sums = self._sums
        self.finish(len(sums))
        is_used = sums["queued"] > 0
        return WaitFigures(
            queued=sums["queued"].copy(),
            never_served=sums["never_served"].copy(),
            mean_wait_min=ratio(sums["waited_s"], sums["queued"]) / 60,
            p95_wait_min=np.where(is_used, np.minimum(self._p95_s, sums["longest_s"]) / 60, np.nan),
            max_wait_min=np.where(is_used, sums["longest_s"] / 60, np.nan),
            within_target=ratio(sums["within_target"], sums["queued"]),
        )


@entry
def _add_up(
    sums: Records, groups: np.ndarray, waits: Waits, rows: np.ndarray, keys: np.ndarray, people: np.ndarray
) -> int:
    """Adds some waits to their groups' sums. Lists the keys and people of those to keep, and counts them."""
    kept = 0
    for index in range(len(rows)):
        row, group = rows[index], sums[groups[index]]
        size, wait_s = waits.people[row], waits.wait_s[row]
        group.queued += size
        group.waited_s += size * wait_s
        group.longest_s = max(group.longest_s, wait_s)
        if waits.is_never_served[row]:
            group.never_served += size
        if waits.is_within_target[row]:
            group.within_target += size
        if wait_s > 0.5:  # most waits are nil, and need not be kept
            keys[kept] = (groups[index] << SECONDS_BITS) | round(wait_s)
            people[kept] = size
            kept += 1
    return kept


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Returns the quotient, with NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)
