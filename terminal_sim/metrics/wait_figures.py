"""Waits added up by group, such as a stage or a facility's hour, a chunk of a run at a time.

Percentiles do not add up, so each wait of over half a second is kept as a *key*: one integer that holds its
group, then its length in whole seconds, then its people. Such keys sort far faster than records do.
"""

import math
from typing import NamedTuple

import numpy as np

from terminal_sim.engine.state import record_type
from terminal_sim.jit import Records, entry, rule, unsigned
from terminal_sim.metrics.binning import Bins, interval_at
from terminal_sim.metrics.packing import NONE
from terminal_sim.metrics.waits import Waits, intervals_touched, most_pairs

PEOPLE_BITS, SECONDS_BITS = 10, 27
MOST_PEOPLE, MOST_SECONDS = (1 << PEOPLE_BITS) - 1, (1 << SECONDS_BITS) - 1
GROUP_SHIFT = SECONDS_BITS + PEOPLE_BITS
FEW_KEYS = 500_000
"""So many are not worth merging."""
SUMS = record_type(
    began="i4",
    queued="i4",
    never_served="i4",
    within_target="i4",
    waited_s="f8",
    longest_s="f8",
    p95_s="f8",
)


class WaitFigures(NamedTuple):
    """Arrays by group. Where nobody waited, all but the counts are NaN."""

    passengers: np.ndarray
    queued: np.ndarray
    never_served: np.ndarray
    mean_wait_min: np.ndarray
    p95_wait_min: np.ndarray
    max_wait_min: np.ndarray
    within_target: np.ndarray


class WaitTally:
    def __init__(self, groups: int) -> None:
        self._sums = np.zeros(groups, SUMS)
        self._keys = [np.zeros(0, np.int64)]
        """The first of these arrays is sorted."""

    def add_once(self, waits: Waits, group_of_facility: np.ndarray) -> None:
        """Counts each wait in the group of the facility where it began, unless that is NONE."""
        keys = np.empty(len(waits.wait_s), np.int64)
        self._keep(keys[: _add_once(waits, group_of_facility, self._sums, keys)])

    def add_by_interval(self, waits: Waits, bins: Bins) -> None:
        """Counts each wait wherever and whenever it went on. The groups are by [interval, facility]."""
        keys = np.empty(most_pairs(waits, bins.step_s), np.int64)
        self._keep(keys[: _add_by_interval(waits, bins, self._sums, keys)])

    def finish(self, end: int) -> None:
        """Works out the percentiles of the groups before `end`, which get no more waits, and frees them."""
        keys = self._sorted_keys()
        cut = keys.searchsorted(end << GROUP_SHIFT)
        _find_percentiles(keys[:cut], self._sums)
        self._keys = [keys[cut:]]

    def figures(self) -> WaitFigures:
        self.finish(len(self._sums))
        columns = np.empty((len(WaitFigures._fields), len(self._sums)))
        figures = WaitFigures(*columns)
        _fill_in(self._sums, figures)
        return figures

    def _keep(self, keys: np.ndarray) -> None:
        self._keys.append(keys)
        if sum(map(len, self._keys)) > max(FEW_KEYS, 2 * len(self._keys[0])):
            keys = self._sorted_keys()
            self._keys = [keys[: _merge_equal_waits(keys)].copy()]

    def _sorted_keys(self) -> np.ndarray:
        keys = np.concatenate(self._keys)
        keys.sort()
        return keys


@entry
def _add_once(waits: Waits, group_of_facility: np.ndarray, sums: Records, keys: np.ndarray) -> int:
    kept = 0
    for row in range(len(waits.wait_s)):
        group = group_of_facility[unsigned(waits.facility[row])]
        if waits.is_first[row] and group != NONE:
            sums[unsigned(group)].began += waits.people[row]
            kept = _add(waits, row, group, sums, keys, kept)
    return kept


@entry
def _add_by_interval(waits: Waits, bins: Bins, sums: Records, keys: np.ndarray) -> int:
    kept = 0
    facilities = len(sums) // bins.size
    for row in range(len(waits.wait_s)):
        if waits.is_first[row]:
            group = interval_at(bins, waits.start_s[row]) * facilities + waits.facility[row]
            sums[unsigned(group)].began += waits.people[row]
        for interval in intervals_touched(waits, row, bins):
            kept = _add(waits, row, interval * facilities + waits.facility[row], sums, keys, kept)
    return kept


@rule
def _add(waits: Waits, row: int, group: int, sums: Records, keys: np.ndarray, kept: int) -> int:
    """Adds an entry to a group's sums and to the keys, of which so many are kept. Returns their new count."""
    people, wait_s = waits.people[row], waits.wait_s[row]
    own = sums[unsigned(group)]
    own.queued += people
    own.never_served += people if waits.is_never_served[row] else 0
    own.within_target += people if waits.is_within_target[row] else 0
    own.waited_s += people * wait_s
    own.longest_s = max(own.longest_s, wait_s)
    keys[unsigned(kept)] = group << GROUP_SHIFT | int(np.rint(wait_s)) << PEOPLE_BITS | people
    return kept + 1 if wait_s > 0.5 else kept


@entry
def _merge_equal_waits(keys: np.ndarray) -> int:
    """Joins sorted keys that differ only in their people, as far as those fit. Returns how many are left."""
    last = 0
    for index in range(1, len(keys)):
        joined = keys[last] + (keys[index] & MOST_PEOPLE)
        if keys[last] >> PEOPLE_BITS == keys[index] >> PEOPLE_BITS == joined >> PEOPLE_BITS:
            keys[last] = joined
        else:
            last += 1
            keys[last] = keys[index]
    return last + 1


@entry
def _find_percentiles(keys: np.ndarray, sums: Records) -> None:
    """Goes down each group's sorted keys, until more people have been passed than may wait longer."""
    end = len(keys)
    while end:
        group = keys[end - 1] >> GROUP_SHIFT
        first = np.searchsorted(keys[:end], group << GROUP_SHIFT)
        own = sums[group]
        may_wait_longer = own.queued - math.ceil(0.95 * own.queued - 1e-9)
        for index in range(end - 1, first - 1, -1):
            may_wait_longer -= keys[index] & MOST_PEOPLE
            if may_wait_longer < 0:
                own.p95_s = keys[index] >> PEOPLE_BITS & MOST_SECONDS
                break
        end = first


@entry
def _fill_in(sums: Records, figures: WaitFigures) -> None:
    for group in range(len(sums)):
        own = sums[group]
        queued = own.queued if own.queued else np.nan
        figures.passengers[group] = own.began
        figures.queued[group] = own.queued
        figures.never_served[group] = own.never_served
        figures.mean_wait_min[group] = own.waited_s / queued / 60
        figures.p95_wait_min[group] = min(own.p95_s, own.longest_s) / 60 if own.queued else np.nan
        figures.max_wait_min[group] = own.longest_s / 60 if own.queued else np.nan
        figures.within_target[group] = own.within_target / queued


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Returns the quotient, with NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)


def weighted_mean(values: np.ndarray, weights: np.ndarray | int) -> np.ndarray:
    """Returns the mean along the first axis of the values that are not NaN, or NaN if none has weight."""
    weights = np.where(np.isnan(values), 0, weights)
    return ratio(np.nansum(values * weights, axis=0), weights.sum(axis=0))
