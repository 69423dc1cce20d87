"""One pass over the moves and one over the visits, which add them up by area and interval."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.engine.state import NEVER, NOBODY, OUTSIDE, Outcome, World
from terminal_sim.jit import Record, Records, entry, rule

CELL = np.dtype(
    [
        ("net_entries", "i4"),  # people who came in less people who left
        ("exits", "i4"),
        ("served", "i4"),
        ("waiters", "i4"),
        ("net_presence", "f8"),  # the same as net_entries, each weighted by what remained of the interval
        ("waited_s", "f8"),
    ],
    align=True,
)


class Filing(IntEnum):
    """The moment under which a wait is reported."""

    JOINING = 0
    LEAVING = 1
    FLIGHT = 2


QUEUE_SENSOR = np.dtype([("area", "i4"), ("filing", "i4"), ("includes_deboarding", "?")], align=True)
"""Where and how the waits at a facility are reported."""


class BinnedSums(NamedTuple):
    cells: Records
    """By area or facility, then 1 + interval. Column 0 holds everything before the first interval."""
    start_s: float
    step_s: float
    end_s: float
    """Nothing is known from here on."""


def binned_sums(cells: Records, bins: TimeBins, world: World) -> BinnedSums:
    return BinnedSums(
        cells, float(bins.start_s), float(bins.step_s), float(min(bins.end_s, world.clock["now_s"]))
    )


@entry
def tally_moves(
    moves: Records, passengers: Records, outer: np.ndarray, within: np.ndarray, binned: BinnedSums
) -> None:
    """Counts each party out of the areas that they leave and into the others, enclosing ones too."""
    for move in moves:
        if move.time_s >= binned.end_s:
            continue
        people = int(passengers[move.passenger].size)
        column = column_of(binned, move.time_s)
        remaining = column - (move.time_s - binned.start_s) / binned.step_s
        area = move.source
        while area != OUTSIDE and not (move.target != OUTSIDE and within[move.target, area]):
            cell = binned.cells[area, column]
            cell.exits += people
            cell.net_entries -= people
            cell.net_presence -= people * remaining
            area = outer[area]
        shared = area
        area = move.target
        while area != shared:
            cell = binned.cells[area, column]
            cell.net_entries += people
            cell.net_presence += people * remaining
            area = outer[area]


@entry
def tally_visits(
    visits: Records, passengers: Records, flights: Records, sensors: Records, now_s: float, binned: BinnedSums
) -> None:
    """Adds up the services completed and the waits."""
    for visit in visits:
        if visit.served_s < binned.end_s and visit.outcome != Outcome.REJECTED:
            binned.cells[sensors[visit.facility].area, column_of(binned, visit.served_s)].served += visit.size
        sensor = sensors[visit.facility if visit.first_queue == NOBODY else visit.first_queue]
        filed_s, wait_s = wait_of(visit, now_s)
        if filed_s == NEVER:
            continue
        if sensor.filing == Filing.LEAVING:
            filed_s = min(visit.started_s, visit.left_s)
        elif sensor.filing == Filing.FLIGHT:
            filed_s = _flight_time_s(passengers[visit.passenger], flights)
        if sensor.includes_deboarding:
            wait_s += _deboarding_s(passengers[visit.passenger], flights)
        if filed_s < _last_edge_s(binned):
            cell = binned.cells[sensor.area, column_of(binned, filed_s)]
            cell.waiters += visit.size
            cell.waited_s += visit.size * wait_s


@rule
def wait_of(visit: Record, end_s: float) -> tuple[float, float]:
    """Returns when a wait began and how long it was, or has been so far.

    A wait goes on through a change of queues or a rejection, and counts where it began. A visit with no
    wait to report gives the start NEVER.
    """
    if visit.outcome == Outcome.CHOSE_AGAIN or visit.outcome == Outcome.REJECTED:
        return NEVER, 0.0
    here_s = max(0.0, min(visit.started_s, visit.left_s, end_s) - visit.joined_s)
    since_s = visit.joined_s if visit.first_queue == NOBODY else visit.first_joined_s
    return since_s, here_s + visit.waited_before_s


@entry
def find_waits(visits: Records, end_s: float, waits_s: np.ndarray) -> None:
    """Fills in each visit's wait, or NaN if it has none to report."""
    for index in range(len(visits)):
        since_s, wait_s = wait_of(visits[index], end_s)
        waits_s[index] = wait_s if since_s < NEVER else np.nan


@rule
def _flight_time_s(passenger: Record, flights: Records) -> float:
    """Returns when their flight arrived or, if they came by none, when theirs leaves."""
    if passenger.inbound == NOBODY:
        return flights[passenger.flight].departure_s
    return flights[passenger.inbound].on_blocks_s


@rule
def _deboarding_s(passenger: Record, flights: Records) -> float:
    """Returns the time from their aircraft's arrival until they came in."""
    if passenger.inbound == NOBODY:
        return 0.0
    inbound = flights[passenger.inbound]
    return passenger.arrival_s + inbound.announced_s - inbound.on_blocks_s


@rule
def _last_edge_s(binned: BinnedSums) -> float:
    return binned.start_s + (binned.cells.shape[1] - 1) * binned.step_s


@rule
def column_of(binned: BinnedSums, time_s: float) -> int:
    return min(int(max(0.0, 1 + (time_s - binned.start_s) / binned.step_s)), binned.cells.shape[1] - 1)
