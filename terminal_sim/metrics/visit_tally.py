"""One pass over the visits, which adds up the services and the waits that each area reports."""

import numpy as np

from terminal_sim.engine.state import NEVER, NOBODY, Outcome, record_type
from terminal_sim.jit import Record, Records, entry, rule, unsigned
from terminal_sim.metrics.binning import Bins, interval_at, is_within
from terminal_sim.metrics.packing import Filing

VISIT_SUMS = record_type(served="i4", waiters="i4", waited_s="f8")
"""They are kept by [interval, area], without those of inner areas."""


@entry
def tally_visits(
    visits: Records,
    passengers: Records,
    flights: Records,
    facilities: Records,
    bins: Bins,
    now_s: float,
    sums: Records,
) -> None:
    for visit in visits:
        facility = facilities[unsigned(visit.facility)]
        if is_within(bins, visit.served_s) and visit.served_s < now_s and visit.outcome != Outcome.REJECTED:
            sums[unsigned(interval_at(bins, visit.served_s)), unsigned(facility.area)].served += visit.size
        filed_s, wait_s = _wait_of(visit, now_s)
        if filed_s == NEVER:
            continue
        if visit.first_queue != NOBODY:
            facility = facilities[visit.first_queue]
        if facility.filing == Filing.LEAVING:
            filed_s = min(visit.started_s, visit.left_s)
        elif facility.filing == Filing.FLIGHT:
            filed_s = _flight_time_s(passengers[visit.passenger], flights)
        if facility.includes_deboarding:
            wait_s += _deboarding_s(passengers[visit.passenger], flights)
        if is_within(bins, filed_s):
            own = sums[unsigned(interval_at(bins, filed_s)), unsigned(facility.area)]
            own.waiters += visit.size
            own.waited_s += visit.size * wait_s


@entry
def find_waits(visits: Records, end_s: float, waits_s: np.ndarray) -> None:
    """Fills in each visit's wait, or NaN if it has none to report."""
    for index in range(len(visits)):
        since_s, wait_s = _wait_of(visits[index], end_s)
        waits_s[index] = wait_s if since_s < NEVER else np.nan


@rule
def _wait_of(visit: Record, end_s: float) -> tuple[float, float]:
    """Returns when a wait began and how long it was, or has been so far.

    A wait goes on through a change of queues or a rejection, and counts where it began. A visit with no
    wait to report gives the start NEVER.
    """
    if visit.outcome == Outcome.CHOSE_AGAIN or visit.outcome == Outcome.REJECTED:
        return NEVER, 0.0
    here_s = max(0.0, min(visit.started_s, visit.left_s, end_s) - visit.joined_s)
    since_s = visit.joined_s if visit.first_queue == NOBODY else visit.first_joined_s
    return since_s, here_s + visit.waited_before_s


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
