"""Who waited where and when: the one definition by which an hour, a facility and a stage are judged.

A stretch of time is judged by everyone who stood in a queue during it, with the whole of their wait. That
includes the time before and after the stretch, and the time in other queues for the same stage. Whoever was
never served is outside the target, however soon they had to give up.
"""

import math
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NEVER, NOBODY, Outcome, Status, World
from terminal_sim.jit import Record, Records, entry, rule, unsigned
from terminal_sim.metrics.binning import Bins, interval_at
from terminal_sim.metrics.packing import NONE, packed


class Waits(NamedTuple):
    """One entry for each time that a party stood in a queue during the period, however briefly.

    A party has one wait for each stage's process, and one for each stop. Whoever changes queues has several
    entries for one wait.
    """

    passenger: np.ndarray
    people: np.ndarray
    """The size of the party."""
    facility: np.ndarray
    stage: np.ndarray
    start_s: np.ndarray
    end_s: np.ndarray
    wait_s: np.ndarray
    """The whole wait, of which this entry may be a part."""
    was_there_s: np.ndarray
    """The last moment of the wait's earlier entries at this facility, or minus infinity."""
    is_never_served: np.ndarray
    is_within_target: np.ndarray
    is_first: np.ndarray
    """Whether this is the wait's first entry, by which it counts in the period's figures."""

    def only(self, rows: np.ndarray) -> "Waits":
        return Waits(*(column[rows] for column in self))


_COLUMN_TYPES = ("i4", "i4", "i4", "i1", "f8", "f8", "f8", "f8", "?", "?", "?")


def visits_of(world: World) -> Records:
    return world.visits[: world.clock["visits"]]


def moves_of(world: World) -> Records:
    return world.moves[: world.clock["moves"]]


def waits_of(study: Study, world: World) -> Waits:
    """Returns the waits of a run so far, or of a chunk of one.

    A wait that is still going on counts with its length so far, and as never served if the facility is shut.
    """
    visits = visits_of(world)
    waits = Waits(*(np.empty(len(visits), dtype) for dtype in _COLUMN_TYPES))
    links = _Links(np.full(len(world.passengers), NONE, np.int32), np.empty(len(visits), np.int32))
    facilities = packed(study.layout).facilities
    now_s, start_s = float(world.clock["now_s"]), float(study.start_s)
    count = _list_entries(
        visits, world.passengers, world.facilities, facilities, start_s, now_s, links, waits
    )
    return Waits(*(column[:count] for column in waits))


class _Links(NamedTuple):
    """These find the earlier entries of a wait."""

    latest: np.ndarray
    """By passenger, their latest entry for a process, or NONE."""
    previous: np.ndarray
    """By entry, the one before it. The first of a wait has none."""


@entry
def _list_entries(
    visits: Records,
    passengers: Records,
    states: Records,
    facilities: Records,
    start_s: float,
    now_s: float,
    links: _Links,
    waits: Waits,
) -> int:
    """Lists the period's stays in a queue, and returns their count. `states` are the engine's facilities."""
    count = 0
    for visit in visits:
        end_s = min(visit.started_s, visit.left_s, now_s)
        if visit.joined_s == NEVER or (visit.joined_s < start_s and end_s <= start_s):
            continue
        row = unsigned(count)
        who = unsigned(visit.passenger)
        facility = facilities[unsigned(visit.facility)]
        is_served = visit.started_s < NEVER and visit.outcome != Outcome.REJECTED
        is_or_will_be_served = is_served or _may_yet_be_served(passengers[who], states, visit.stage)
        wait_s = visit.waited_before_s + (end_s - visit.joined_s)
        waits.passenger[row] = visit.passenger
        waits.people[row] = visit.size
        waits.facility[row] = visit.facility
        waits.stage[row] = visit.stage
        waits.start_s[row] = visit.joined_s
        waits.end_s[row] = end_s
        waits.was_there_s[row] = -NEVER
        waits.is_first[row] = True
        _judge(waits, count, facility, wait_s, is_or_will_be_served)
        if visit.first_queue != NOBODY and links.latest[who] != NONE:
            waits.is_first[row] = False
            links.previous[row] = links.latest[who]
            _join_to_earlier(waits, links.previous, facilities, count)
        links.latest[who] = count if facility.stop_kind == NONE else links.latest[who]
        count += 1
    return count


@rule
def _may_yet_be_served(passenger: Record, facilities: Records, stage: int) -> bool:
    """Returns whether they are still in that stage, at a facility that is open."""
    is_inside = passenger.status < Status.BOARDED
    return is_inside and passenger.stage == stage and facilities[passenger.facility].servers > 0


@rule
def _judge(waits: Waits, row: int, facility: Record, wait_s: float, is_or_will_be_served: bool) -> None:
    waits.wait_s[unsigned(row)] = wait_s
    waits.is_never_served[unsigned(row)] = not is_or_will_be_served
    waits.is_within_target[unsigned(row)] = is_or_will_be_served and wait_s <= facility.target_s


@rule
def _join_to_earlier(waits: Waits, previous: np.ndarray, facilities: Records, row: int) -> None:
    """Judges a wait's earlier entries by its newest, and tells that one when they last stood in its queue."""
    earlier = row
    while not waits.is_first[earlier]:
        earlier = previous[earlier]
        facility = waits.facility[earlier]
        _judge(waits, earlier, facilities[facility], waits.wait_s[row], not waits.is_never_served[row])
        if facility == waits.facility[row]:
            last_s = max(waits.start_s[earlier], np.nextafter(waits.end_s[earlier], -NEVER))
            waits.was_there_s[row] = max(waits.was_there_s[row], last_s)


def in_intervals(waits: Waits, bins: TimeBins) -> tuple[np.ndarray, np.ndarray]:
    """Returns pairs of an entry and an interval that it touches. A wait is at a facility once an interval."""
    entries, intervals = np.empty((2, most_pairs(waits, bins.step_s)), np.intp)
    count = _list_pairs(waits, Bins.of(bins), entries, intervals)
    return entries[:count], intervals[:count]


def most_pairs(waits: Waits, step_s: float) -> int:
    """Returns a bound on the pairs of an entry and an interval that it touches."""
    return 2 * len(waits.wait_s) + math.ceil(waits.wait_s.sum() / step_s)


@entry
def _list_pairs(waits: Waits, bins: Bins, entries: np.ndarray, intervals: np.ndarray) -> int:
    count = 0
    for row in range(len(waits.start_s)):
        for interval in intervals_touched(waits, row, bins):
            entries[count] = row
            intervals[count] = interval
            count += 1
    return count


@rule
def intervals_touched(waits: Waits, row: int, bins: Bins) -> range:
    """Returns the intervals that an entry touches, and no earlier entry of its wait at that facility did."""
    first = interval_at(bins, waits.start_s[row])
    end = min(math.ceil((waits.end_s[row] - bins.start_s) / bins.step_s), bins.size)
    end = max(end, first + 1)
    if waits.was_there_s[row] > -NEVER:
        first = max(first, interval_at(bins, waits.was_there_s[row]) + 1)
    return range(first, end)


def interval_of(moments_s: np.ndarray, bins: TimeBins) -> np.ndarray:
    """Returns each moment's interval. What was under way before the first interval belongs to that."""
    return ((moments_s - bins.start_s) / bins.step_s).astype(int).clip(0, bins.size - 1)
