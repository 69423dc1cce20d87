"""A long run in little memory: passengers are drawn shortly before they come, and let go once they have left.

A *chunk* is a world that holds some passengers with all their visits and moves. Everyone is in one chunk.
"""

import numpy as np

from terminal_sim.engine.arrivals import Demand
from terminal_sim.engine.state import MOST_MOVES_AT_ONCE, MOVE, NOBODY, VISIT, Status, World
from terminal_sim.jit import Records

CHUNK_PASSENGERS = 50_000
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
    """Returns the world with further passengers, none of whom has come yet."""
    clock = world.clock
    passengers = newcomers
    if len(world.passengers):
        passengers = np.concatenate([world.passengers, newcomers], dtype=newcomers.dtype)
        passengers = passengers.take(np.argsort(passengers["arrival_s"], kind="stable"))
    visits = len(passengers) * (world.legs.shape[1] + USUAL_STOPS)
    moves = USUAL_MOVES_A_VISIT * visits + MOST_MOVES_AT_ONCE * len(passengers)
    return world._replace(
        passengers=passengers,
        visits=_with_room(world.visits[: clock["visits"]], visits, VISIT),
        moves=_with_room(world.moves[: clock["moves"]], moves, MOVE),
        undecided=np.empty(len(passengers), np.int32),
    )


def _with_room(used: Records, further: int, dtype: np.dtype) -> Records:
    table = np.empty(len(used) + further + 1, dtype)
    table[: len(used)] = used
    return table


def split(world: World) -> tuple[World, World]:
    """Returns the chunk of those who have left, and the world that goes on without them.

    Why someone missed a flight is judged by when it left, so they stay while news of it is still to come.
    """
    passengers = world.passengers
    delayed = world.announcements["flight"][world.clock["announcements_made"] :]
    is_gone = (passengers["status"] >= Status.BOARDED) & ~np.isin(passengers["flight"], delayed)
    chunk = _only(world, is_gone)
    rest = _only(world, ~is_gone)
    chunk.clock["pending_s"] = rest.passengers["arrival_s"].min(initial=world.clock["now_s"])
    numbers = _renumbering(~is_gone)
    for records, fields in (
        (rest.passengers, ("ahead", "behind", "next_due")),
        (rest.facilities, ("first", "last", "last_with_priority", "first_outside")),
    ):
        for field in fields:
            records[field] = numbers[records[field]]
    rest.clock["first_due"] = numbers[rest.clock["first_due"]]
    return chunk, rest._replace(calendar=numbers[world.calendar].astype(world.calendar.dtype))


def _only(world: World, is_kept: np.ndarray) -> World:
    visits = world.visits[: world.clock["visits"]]
    clock = np.array([world.clock])[0]
    is_theirs = is_kept[visits["passenger"]]
    passengers = world.passengers.take(np.flatnonzero(is_kept))
    visits = visits.take(np.flatnonzero(is_theirs))
    visits["passenger"] = _renumbering(is_kept)[visits["passenger"]]
    passengers["visit"] = _renumbering(is_theirs)[passengers["visit"]]
    clock["arrived"], clock["visits"] = is_kept[: clock["arrived"]].sum(), len(visits)
    moves = world.moves[: clock["moves"]]
    moves = moves.take(np.flatnonzero(is_kept[moves["passenger"]]))
    moves["passenger"] = _renumbering(is_kept)[moves["passenger"]]
    clock["moves"] = len(moves)
    return world._replace(clock=clock, passengers=passengers, visits=visits, moves=moves)


def _renumbering(is_kept: np.ndarray) -> np.ndarray:
    """Returns the new number of each record. NOBODY, as an index, stays NOBODY."""
    return np.append(np.where(is_kept, is_kept.cumsum() - 1, NOBODY), NOBODY)
