"""The most who queued at once at each facility in each hour, found a chunk of a run at a time.

Each joining and each leaving of a queue is kept as a *key*: one integer that holds its moment in ticks, then
its facility, then the change in people. Sorted, the keys replay the queues, and at one moment those who
leave come first. In a period of up to three months, the ticks are as fine as the engine's clock.
"""

import numpy as np

from terminal_sim.jit import entry, rule, unsigned
from terminal_sim.metrics.binning import Bins
from terminal_sim.metrics.waits import Waits

FACILITY_BITS, CHANGE_BITS = 11, 7
TICK_SHIFT = FACILITY_BITS + CHANGE_BITS
TICK_BITS = 63 - TICK_SHIFT
NO_CHANGE = 1 << (CHANGE_BITS - 1)
"""It is added to a change, which is then never negative."""


class LongestQueues:
    def __init__(self, hours: Bins, facilities: int) -> None:
        self.most = np.zeros((hours.size, facilities))
        """[hour, facility], in the hours that are finished."""
        self._start_s = hours.start_s
        self._ticks_a_second = 1 << (TICK_BITS - (3600 * hours.size).bit_length())
        self._keys: list[np.ndarray] = []
        self._people = np.zeros(facilities)
        """In each queue, at the end of the hours that are finished."""
        self._finished = 0

    def add(self, waits: Waits) -> None:
        keys = np.empty(2 * len(waits.start_s), np.int64)
        self._keys.append(keys[: _list_changes(waits, self._start_s, self._ticks_a_second, keys)])

    def finish(self, end: int) -> None:
        """Works out the hours before `end`, in which no later chunk has anyone."""
        keys = np.concatenate(self._keys)
        keys.sort()
        ends = np.arange(self._finished + 1, end + 1) * 3600 * self._ticks_a_second
        cuts = keys.searchsorted(ends << TICK_SHIFT)
        _replay(keys, cuts, self._people, self.most[self._finished : end])
        self._keys = [keys[cuts[-1] :]]
        self._finished = end


@entry
def _list_changes(waits: Waits, start_s: float, ticks_a_second: int, keys: np.ndarray) -> int:
    count = 0
    for row in range(len(waits.start_s)):
        facility, people = waits.facility[row], waits.people[row]
        keys[unsigned(count)] = _key((waits.start_s[row] - start_s) * ticks_a_second, facility, people)
        keys[unsigned(count + 1)] = _key((waits.end_s[row] - start_s) * ticks_a_second, facility, -people)
        count += 2 if waits.start_s[row] < waits.end_s[row] else 0
    return count


@rule
def _key(ticks: float, facility: int, change: int) -> int:
    return int(max(0.0, ticks)) << TICK_SHIFT | facility << CHANGE_BITS | (NO_CHANGE + change)


@entry
def _replay(keys: np.ndarray, cuts: np.ndarray, people: np.ndarray, most: np.ndarray) -> None:
    """Fills in the longest queues by [hour, facility]. The `cuts` say where each hour's keys end."""
    first = 0
    for hour in range(len(cuts)):
        for facility in range(len(people)):
            most[hour, facility] = people[facility]
        for key in keys[first : cuts[hour]]:
            own = unsigned(key >> CHANGE_BITS & ((1 << FACILITY_BITS) - 1))
            people[own] += (key & ((1 << CHANGE_BITS) - 1)) - NO_CHANGE
            most[hour, own] = max(most[hour, own], people[own])
        first = cuts[hour]
