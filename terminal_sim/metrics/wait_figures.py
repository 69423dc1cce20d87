"""Waits added up by group, such as a stage or a facility's hour, a chunk of a run at a time."""

from typing import NamedTuple

import numpy as np

from terminal_sim.metrics.waits import Waits

SECONDS_BITS = 32
"""A key of `WaitTally` is a group, followed by so many bits for the length of a wait in seconds."""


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
        self._queued = np.zeros(groups)
        self._never_served = np.zeros(groups)
        self._within_target = np.zeros(groups)
        self._waited_s = np.zeros(groups)
        self._longest_s = np.zeros(groups)
        self._p95_s = np.zeros(groups)
        self._keys = np.zeros(0, np.int64)
        self._counts = np.zeros(0)
        self._finished = 0

    def add(self, groups: np.ndarray, waits: Waits, rows: np.ndarray) -> None:
        """Counts those rows of the waits, each in its group."""
        size = len(self._queued)
        wait_s = waits.wait_s[rows]
        people = waits.people[rows]
        self._queued += np.bincount(groups, people, size)
        self._never_served += np.bincount(groups, people * waits.is_never_served[rows], size)
        self._within_target += np.bincount(groups, people * waits.is_within_target[rows], size)
        self._waited_s += np.bincount(groups, people * wait_s, size)
        np.maximum.at(self._longest_s, groups, wait_s)

        noticeable = np.flatnonzero(wait_s > 0.5)  # most waits are nil, and need not be kept
        seconds = wait_s[noticeable].round().astype(np.int64)
        keys = (groups[noticeable].astype(np.int64) << SECONDS_BITS) | seconds
        self._keys, slots = np.unique(np.concatenate([self._keys, keys]), return_inverse=True)
        self._counts = np.bincount(slots, np.concatenate([self._counts, people[noticeable]]))

    def finish(self, end: int) -> None:
        """Works out the percentiles of the groups before `end`, which get no more waits, and frees them."""
        groups = slice(self._finished, end)
        cut = [np.searchsorted(self._keys, end << SECONDS_BITS)]
        keys, self._keys = np.split(self._keys, cut)
        counts, self._counts = np.split(self._counts, cut)
        key_groups, key_seconds = np.divmod(keys, 1 << SECONDS_BITS)

        queued = self._queued[groups]
        longer = queued - np.ceil(0.95 * queued - 1e-9)  # how many may wait longer than the percentile
        kept = np.bincount(key_groups - self._finished, counts, len(queued))
        is_noticeable = longer < kept
        rows = np.searchsorted(counts.cumsum(), (kept.cumsum() - longer)[is_noticeable])
        self._p95_s[groups][is_noticeable] = key_seconds[rows]
        self._finished = end

    def figures(self) -> WaitFigures:
        self.finish(len(self._queued))
        is_used = self._queued > 0
        return WaitFigures(
            queued=self._queued,
            never_served=self._never_served,
            mean_wait_min=ratio(self._waited_s, self._queued) / 60,
            p95_wait_min=np.where(is_used, np.minimum(self._p95_s, self._longest_s) / 60, np.nan),
            max_wait_min=np.where(is_used, self._longest_s / 60, np.nan),
            within_target=ratio(self._within_target, self._queued),
        )


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Returns the quotient, with NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)
