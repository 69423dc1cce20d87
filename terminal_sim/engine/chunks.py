"""A long run in little memory: passengers are drawn shortly before they come, and let go once they have left.

A *chunk* is a world that holds some passengers with all their visits and moves. Everyone is in one chunk.
"""

from collections.abc import Callable

import numpy as np

from terminal_sim.engine.arrivals import Demand
from terminal_sim.engine.state import MOST_MOVES_AT_ONCE, NOBODY, PASSENGER, Status, World
from terminal_sim.jit import Records, entry, rule, unsigned

CHUNK_PASSENGERS = 30_000
USUAL_STOPS, USUAL_MOVES_A_VISIT = 3, 4
"""The tables begin with room for so many, and grow if that is too little."""


def batches(demand: Demand, end_s: float) -> list[tuple[slice, float]]:
    """Returns each batch of cohorts to draw, with the moment until which no later batch has passengers.

    The last batch lasts until the end.
    """
    cohorts = demand.cohorts
    filled = np.cumsum(cohorts["seats"] * cohorts["per_seat"]) // CHUNK_PASSENGERS
    leads_s = np.maximum(0, demand.show_up_s.max() + cohorts["earlier_s"])
    earliest_s = cohorts["time_s"] - np.where(cohorts["inbound"] == NOBODY, leads_s, 0) - 1
    from_here_s = np.minimum.accumulate(earliest_s[::-1])[::-1]
    cuts = [cut for cut in 1 + np.flatnonzero(np.diff(filled)) if from_here_s[cut] < end_s]
    spans = map(slice, [0, *cuts], [*cuts, len(cohorts)])
    return list(zip(spans, [*from_here_s[cuts], end_s], strict=True))


def joined(world: World, newcomers: Records) -> World:
    """Returns the world with further passengers. They are in order of arrival, and none has come yet."""
    clock = world.clock
    passengers = newcomers
    if len(world.passengers):
        passengers = np.empty(len(world.passengers) + len(newcomers), PASSENGER)
        _merge(world.passengers, newcomers, passengers)
    visits = len(passengers) * (world.legs.shape[1] + USUAL_STOPS)
    moves = USUAL_MOVES_A_VISIT * visits + MOST_MOVES_AT_ONCE * len(passengers)
    return world._replace(
        passengers=passengers,
        visits=with_room(world.visits[: clock["visits"]], visits),
        moves=with_room(world.moves[: clock["moves"]], moves),
        undecided=np.empty(len(passengers), np.uint32),
    )


def with_room(used: Records, further: int) -> Records:
    """Returns a table that begins with some rows, and has room for more."""
    table = np.empty(len(used) + further + 1, used.dtype)
    table.view(np.uint8)[: used.nbytes] = used.view(np.uint8)  # numpy copies records a field at a time
    return table


def split(world: World) -> tuple[World, World]:
    """Returns the chunk of those who have left, and the world that goes on without them.

    The chunk takes over the given world's tables, so that world must not be used again.
    """
    rest = remainder(world)
    chunk = _only(world, _is_gone(world), _kept_in_place)
    chunk.clock["pending_s"] = rest.passengers["arrival_s"][:1].min(initial=world.clock["now_s"])
    return chunk, rest


def remainder(world: World) -> World:
    """Returns the world without those who have left. It shares the flights and areas with the given one."""
    clock = world.clock
    is_kept = ~_is_gone(world)
    rest = _only(world, is_kept, _copied)
    numbers = _renumbering(is_kept)
    facilities = world.facilities.copy()
    for field in ("first", "last", "last_with_priority", "first_outside"):
        facilities[field] = numbers[facilities[field]]
    for field in ("ahead", "behind", "next_due"):
        rest.passengers[field] = numbers[rest.passengers[field]]
    rest.clock["first_due"] = numbers[clock["first_due"]]
    return rest._replace(facilities=facilities, calendar=numbers[world.calendar])


def _is_gone(world: World) -> np.ndarray:
    """Returns who has left.

    Why someone missed a flight is judged by when it left, so they stay while news of it is still to come.
    """
    is_gone = world.passengers["status"] >= Status.BOARDED
    delayed = world.announcements["flight"][world.clock["announcements_made"] :]
    return is_gone & ~np.isin(world.passengers["flight"], delayed) if len(delayed) else is_gone


def _only(world: World, is_kept: np.ndarray, rows_of: Callable[[Records, np.ndarray], Records]) -> World:
    """Returns the world with only some passengers, whose visits and moves a function picks."""
    clock = np.array([world.clock])[0]
    numbers = _renumbering(is_kept)
    passengers = world.passengers.take(np.flatnonzero(is_kept))
    clock["arrived"] = is_kept[: clock["arrived"]].sum()
    visits = rows_of(world.visits[: clock["visits"]], numbers)
    moves = rows_of(world.moves[: clock["moves"]], numbers)
    clock["visits"] = len(visits)
    clock["moves"] = len(moves)
    _point_to_latest(visits, passengers)
    return world._replace(clock=clock, passengers=passengers, visits=visits, moves=moves)


def _kept_in_place(table: Records, numbers: np.ndarray) -> Records:
    return table[: _keep_rows(table, numbers)]


def _copied(table: Records, numbers: np.ndarray) -> Records:
    copy = np.empty_like(table)
    return copy[: _copy_rows(table, numbers, copy)]


def _renumbering(is_kept: np.ndarray) -> np.ndarray:
    """Returns the new number of each passenger, or NOBODY. NOBODY, as an index, stays NOBODY."""
    return np.append(np.where(is_kept, is_kept.cumsum() - 1, NOBODY), NOBODY).astype(np.int32)


@entry
def _keep_rows(table: Records, numbers: np.ndarray) -> int:
    """Moves the rows of those who have a new number to the table's start, and counts them."""
    return _pick_rows(table, numbers, table)


@entry
def _copy_rows(source: Records, numbers: np.ndarray, target: Records) -> int:
    """Does the same into another table."""
    return _pick_rows(source, numbers, target)


@rule
def _pick_rows(source: Records, numbers: np.ndarray, target: Records) -> int:
    count = 0
    for row in source:
        number = numbers[unsigned(row.passenger)]
        if number != NOBODY:
            target[unsigned(count)] = row
            target[unsigned(count)].passenger = number
            count += 1
    return count


@entry
def _point_to_latest(visits: Records, passengers: Records) -> None:
    for index in range(len(visits)):
        passengers[unsigned(visits[index].passenger)].visit = index


@entry
def _merge(first: Records, second: Records, merged: Records) -> None:
    """Merges two lists of passengers by their arrival. At a tie, the first list's go first."""
    taken = 0
    for index in range(len(merged)):
        others = index - taken
        if taken < len(first) and (
            others == len(second) or first[taken].arrival_s <= second[others].arrival_s
        ):
            merged[index] = first[taken]
            taken += 1
        else:
            merged[index] = second[others]
