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
from terminal_sim.jit import Records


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


def visits_of(world: World) -> Records:
    return world.visits[: world.clock["visits"]]


def moves_of(world: World) -> Records:
    return world.moves[: world.clock["moves"]]


def waits_of(study: Study, world: World) -> Waits:
    """Returns the waits of a run so far, or of a chunk of one.

    A wait that is still going on counts with its length so far, and as never served if the facility is shut.
    """
    visits = visits_of(world)
    now_s = world.clock["now_s"]
    rows = np.flatnonzero(visits["joined_s"] < NEVER)
    passenger, facility, stage = (visits[name][rows] for name in ("passenger", "facility", "stage"))
    start_s = visits["joined_s"][rows]
    started_s = visits["started_s"][rows]
    end_s = np.minimum(started_s, visits["left_s"][rows]).clip(max=now_s)

    number = _wait_numbers(world, passenger, facility, stage)
    wait_s = np.bincount(number, end_s - start_s)[number]
    is_served = (started_s < NEVER) & (visits["outcome"][rows] != Outcome.REJECTED)
    is_or_will_be_served = is_served | (_awaited_stages(world)[passenger] == stage)
    is_never_served = np.bincount(number, is_or_will_be_served)[number] == 0
    is_within_target = ~is_never_served & (wait_s <= _targets_s(study)[facility])

    in_period = np.flatnonzero((start_s >= study.start_s) | (end_s > study.start_s))
    people = visits["size"][rows]
    columns = (number, passenger, people, facility, start_s, end_s, wait_s, is_never_served, is_within_target)
    kept = [column[in_period] for column in columns]
    return Waits._make([*kept, _is_first(number[in_period])])


def in_intervals(waits: Waits, bins: TimeBins) -> tuple[np.ndarray, np.ndarray]:
    """Returns pairs of an entry and an interval that it touches. A wait is at a facility once an interval."""
    first = interval_of(waits.start_s, bins)
    last = np.ceil((waits.end_s - bins.start_s) / bins.step_s).astype(int) - 1
    lengths = last.clip(first, bins.size - 1) - first + 1
    entries = np.repeat(np.arange(len(first)), lengths)
    steps_taken = np.arange(len(entries)) - (lengths.cumsum() - lengths)[entries]
    intervals = first[entries] + steps_taken

    has_moved = np.bincount(waits.number)[waits.number] > 1
    moved = np.flatnonzero(has_moved[entries])
    places = [waits.number[entries[moved]], waits.facility[entries[moved]], intervals[moved]]
    _, distinct = np.unique(places, axis=1, return_index=True)
    repeats = np.delete(moved, distinct)
    return np.delete(entries, repeats), np.delete(intervals, repeats)


def interval_of(moments_s: np.ndarray, bins: TimeBins) -> np.ndarray:
    """Returns each moment's interval. What was under way before the first interval belongs to that."""
    return ((moments_s - bins.start_s) / bins.step_s).astype(int).clip(0, bins.size - 1)


def _wait_numbers(world: World, passenger: np.ndarray, facility: np.ndarray, stage: np.ndarray) -> np.ndarray:
    """Numbers the waits. A passenger has one for each stage's process, and one more for each stop."""
    stages = world.legs.shape[1]
    number = passenger.astype(int) * stages + stage
    stops = np.flatnonzero(world.facilities["kind_bit"][facility])
    number[stops] = len(world.passengers) * stages + np.arange(len(stops))
    return number


def _awaited_stages(world: World) -> np.ndarray:
    """Returns the stage that each passenger is in, or -1 if they have left or their facility is shut."""
    passengers = world.passengers
    inside = np.flatnonzero(
        (passengers["status"] > Status.EXPECTED) & (passengers["status"] < Status.BOARDED)
    )
    hopeful = inside[world.facilities["servers"][passengers["facility"][inside]] > 0]
    stages = np.full(len(passengers), -1)
    stages[hopeful] = passengers["stage"][hopeful]
    return stages


def _targets_s(study: Study) -> np.ndarray:
    terminal = study.terminal
    by_kind = {kind: terminal.standard(kind).target_min for kind in {f.kind for f in terminal.facilities}}
    return np.array([60.0 * by_kind[facility.kind] for facility in terminal.facilities])


def _is_first(number: np.ndarray) -> np.ndarray:
    entries = np.arange(len(number))
    firsts = np.full(number.max(initial=0) + 1, len(number))
    np.minimum.at(firsts, number, entries)
    return firsts[number] == entries
