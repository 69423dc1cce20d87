"""Who waited where and when: the one definition by which an hour, a facility and a stage are judged.

A stretch of time is judged by everyone who stood in a queue during it, with the whole of their wait. That
includes the time before and after the stretch, and the time in other queues for the same stage. Whoever was
never served is outside the target, however soon they had to give up.
"""

from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NEVER, Outcome, Status, World
from terminal_sim.jit import Record, Records, entry, rule


class Waits(NamedTuple):
    """One entry for each time that a party stood in a queue during the period, however briefly."""

    number: np.ndarray
    """Tells the waits apart. Whoever changes queues has several entries with one number."""
    passenger: np.ndarray
    people: np.ndarray
    """The size of the party."""
    facility: np.ndarray
    start_s: np.ndarray
    end_s: np.ndarray
    wait_s: np.ndarray
    """The whole wait, of which this entry may be a part."""
    is_never_served: np.ndarray
    is_within_target: np.ndarray
    is_first: np.ndarray
    """Whether this is the wait's first entry, by which it counts in the period's figures."""

    def only(self, rows: np.ndarray) -> "Waits":
        return Waits(*(column[rows] for column in self))


_COLUMN_TYPES = ("i8", "i8", "i8", "i8", "f8", "f8", "f8", "?", "?", "?")
_WHOLE_WAIT = np.dtype([("wait_s", "f8"), ("is_or_will_be_served", "?"), ("is_listed", "?")], align=True)


def visits_of(world: World) -> Records:
    return world.visits[: world.clock["visits"]]


def moves_of(world: World) -> Records:
    return world.moves[: world.clock["moves"]]


def waits_of(study: Study, world: World) -> Waits:
    """Returns the waits of a run so far, or of a chunk of one.

    A wait that is still going on counts with its length so far, and as never served if the facility is shut.
    """
    visits = visits_of(world)
    stages = world.legs.shape[1]
    waits = Waits(*(np.empty(len(visits), dtype) for dtype in _COLUMN_TYPES))
    wholes = np.zeros(len(world.passengers) * stages + len(visits), _WHOLE_WAIT)
    now_s, start_s = float(world.clock["now_s"]), float(study.start_s)
    count = _list_entries(visits, world.passengers, world.facilities, stages, start_s, now_s, wholes, waits)
    waits = Waits(*(column[:count] for column in waits))
    _judge_entries(wholes, _targets_s(study), waits)
    return waits


@entry
def _list_entries(
    visits: Records,
    passengers: Records,
    facilities: Records,
    stages: int,
    start_s: float,
    now_s: float,
    wholes: Records,
    waits: Waits,
) -> int:
    """Adds every stay in a queue to its whole wait. Lists those of the period, and returns their count.

    A passenger has one wait for each stage's process, and one more for each stop.
    """
    count = 0
    next_stop = len(passengers) * stages
    for visit in visits:
        if visit.joined_s == NEVER:
            continue
        number = visit.passenger * stages + visit.stage
        if facilities[visit.facility].kind_bit:
            number = next_stop
            next_stop += 1
        end_s = min(visit.started_s, visit.left_s, now_s)
        whole = wholes[number]
        whole.wait_s += end_s - visit.joined_s
        is_served = visit.started_s < NEVER and visit.outcome != Outcome.REJECTED
        if is_served or _may_yet_be_served(passengers[visit.passenger], facilities, visit.stage):
            whole.is_or_will_be_served = True
        if visit.joined_s >= start_s or end_s > start_s:
            waits.number[count] = number
            waits.passenger[count] = visit.passenger
            waits.people[count] = visit.size
            waits.facility[count] = visit.facility
            waits.start_s[count] = visit.joined_s
            waits.end_s[count] = end_s
            waits.is_first[count] = not whole.is_listed
            whole.is_listed = True
            count += 1
    return count


@rule
def _may_yet_be_served(passenger: Record, facilities: Records, stage: int) -> bool:
    """Returns whether they are still in that stage, at a facility that is open."""
    is_inside = passenger.status < Status.BOARDED
    return is_inside and passenger.stage == stage and facilities[passenger.facility].servers > 0


@entry
def _judge_entries(wholes: Records, targets_s: np.ndarray, waits: Waits) -> None:
    for row in range(len(waits.number)):
        whole = wholes[waits.number[row]]
        waits.wait_s[row] = whole.wait_s
        waits.is_never_served[row] = not whole.is_or_will_be_served
        is_in_time = whole.wait_s <= targets_s[waits.facility[row]]
        waits.is_within_target[row] = whole.is_or_will_be_served and is_in_time


def in_intervals(waits: Waits, bins: TimeBins) -> tuple[np.ndarray, np.ndarray]:
    """Returns pairs of an entry and an interval that it touches. A wait is at a facility once an interval."""
    first = interval_of(waits.start_s, bins)
    last = np.ceil((waits.end_s - bins.start_s) / bins.step_s).astype(int) - 1
    lengths = last.clip(first, bins.size - 1) - first + 1
    entries = np.repeat(np.arange(len(first)), lengths)
    steps_taken = np.arange(len(entries)) - (lengths.cumsum() - lengths)[entries]
    intervals = first[entries] + steps_taken

    if waits.is_first.all():
        return entries, intervals
    has_moved = np.isin(waits.number, waits.number[~waits.is_first], kind="table")
    moved = np.flatnonzero(has_moved[entries])
    places = [waits.number[entries[moved]], waits.facility[entries[moved]], intervals[moved]]
    _, distinct = np.unique(places, axis=1, return_index=True)
    repeats = np.delete(moved, distinct)
    if not len(repeats):
        return entries, intervals
    return np.delete(entries, repeats), np.delete(intervals, repeats)


def interval_of(moments_s: np.ndarray, bins: TimeBins) -> np.ndarray:
    """Returns each moment's interval. What was under way before the first interval belongs to that."""
    return ((moments_s - bins.start_s) / bins.step_s).astype(int).clip(0, bins.size - 1)


def _targets_s(study: Study) -> np.ndarray:
    terminal = study.terminal
    by_kind = {kind: terminal.standard(kind).target_min for kind in {f.kind for f in terminal.facilities}}
    return np.array([60.0 * by_kind[facility.kind] for facility in terminal.facilities])
