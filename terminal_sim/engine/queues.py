"""Each facility's queue, as a linked list of parties: first come, first served, after any with priority."""

import math

import numpy as np

from terminal_sim.engine.bags import last_bag_s
from terminal_sim.engine.events import schedule
from terminal_sim.engine.random_streams import Purpose, normal, subkey, uniform
from terminal_sim.engine.state import NOBODY, Distribution, Status, World
from terminal_sim.engine.walking import move
from terminal_sim.jit import Record, rule, unsigned

SPEED_UP_QUEUE_S = 600
"""A facility's `speed_up` is for so long a queue."""
MOST_SPEED_UP = 2.0


@rule
def visit_of(world: World, passenger: Record) -> Record:
    """Returns the latest visit of a party that has set off."""
    return world.visits[unsigned(passenger.visit)]


@rule
def facility_of(world: World, passenger: Record) -> Record:
    """Returns that visit's facility."""
    return world.facilities[unsigned(passenger.facility)]


@rule
def work_of(passenger: Record, facility: Record) -> float:
    """Returns how many passengers who come alone would take as much of a facility as this party."""
    return 1 + facility.party_factor * (passenger.size - 1)


@rule
def servers_for(passenger: Record, facility: Record) -> int:
    """Returns how many servers a party holds: a seat each at a stop, and otherwise one desk or lane."""
    return int(passenger.size) if facility.kind_bit else 1


@rule
def deadline_s(world: World, passenger: Record) -> float:
    """Returns when their gate closes or, if that is earlier, the stage that they are in."""
    flight = world.flights[passenger.flight]
    leg = world.legs[passenger.route, passenger.stage]
    return min(flight.gate_closes_s, flight.departure_s - leg.closes_s)


@rule
def join(world: World, who: int) -> None:
    passenger = world.passengers[who]
    facility = facility_of(world, passenger)
    passenger.status = Status.QUEUEING.value
    visit_of(world, passenger).joined_s = world.clock.now_s
    facility.first_deadline_s = min(facility.first_deadline_s, deadline_s(world, passenger))
    ahead = facility.last
    if world.has_priority[passenger.passenger_class, unsigned(passenger.facility)]:
        ahead = facility.last_with_priority
        facility.last_with_priority = who
        facility.priority_work += work_of(passenger, facility)
    behind = facility.first if ahead == NOBODY else world.passengers[ahead].behind
    _link(world, facility, ahead, who)
    _link(world, facility, who, behind)
    facility.waiting += passenger.size
    facility.waiting_work += work_of(passenger, facility)
    if behind != NOBODY and _is_inside(world, world.passengers[behind]):
        _let_in(world, who, facility)
    elif facility.first_outside == behind:
        facility.first_outside = who


@rule
def spill(world: World, who: int, facility: Record) -> None:
    """Has a party wait outside the facility's area, if the queue has moved up and left no place for them."""
    passenger = world.passengers[who]
    if passenger.status == Status.QUEUEING and not _is_inside(world, passenger):
        move(world, who, facility.spill_area)


@rule
def leave(world: World, who: int) -> None:
    passenger = world.passengers[who]
    facility = facility_of(world, passenger)
    _link(world, facility, passenger.ahead, passenger.behind)
    if facility.first_outside == who:
        facility.first_outside = passenger.behind
    if (
        facility.last_with_priority != NOBODY
        and world.has_priority[passenger.passenger_class, unsigned(passenger.facility)]
    ):
        facility.priority_work -= work_of(passenger, facility)
        if facility.last_with_priority == who:
            facility.last_with_priority = passenger.ahead
    facility.waiting -= passenger.size
    facility.waiting_work -= work_of(passenger, facility)
    if _is_inside(world, passenger):
        facility.waiting_inside -= passenger.size


@rule
def move_up(world: World, facility: Record) -> None:
    """Fills the free servers, then the free places in the facility's own area."""
    now_s = world.clock.now_s
    while facility.first != NOBODY and _has_room_for(facility, world.passengers[facility.first]):
        who = unsigned(facility.first)
        passenger = world.passengers[who]
        leave(world, who)
        visit = visit_of(world, passenger)
        visit.entered_s = min(visit.entered_s, now_s)
        move(world, who, facility.area)
        if facility.belts >= 0:  # they need no server, and wait for their bags side by side
            passenger.status = Status.AT_BELT.value
            facility.waiting += passenger.size
            done_s = last_bag_s(world, passenger)
        else:
            passenger.status = Status.IN_SERVICE.value
            visit.started_s = now_s
            done_s = min(now_s + _service_s(world, passenger, facility), passenger.leave_by_s)
            facility.busy += servers_for(passenger, facility)
        schedule(world, who, max(now_s, done_s))
    while (
        facility.first_outside != NOBODY
        and facility.servers
        and facility.waiting_inside < facility.queue_places
    ):
        who = unsigned(facility.first_outside)
        facility.first_outside = world.passengers[who].behind
        _let_in(world, who, facility)


@rule
def backlog_s(facility: Record, ahead_work: float) -> float:
    """Returns how long an open facility takes to get to someone with this much work ahead of them."""
    return max(0.0, ahead_work + facility.busy - facility.servers + 1) * facility.service_s / facility.servers


@rule
def _has_room_for(facility: Record, passenger: Record) -> bool:
    """Returns whether enough servers are free. A party too large for a stop waits until that is empty."""
    free = facility.servers - facility.busy
    return free > 0 and (free >= servers_for(passenger, facility) or not facility.busy)


@rule
def _link(world: World, facility: Record, ahead: int, behind: int) -> None:
    """Makes two parties neighbours in a queue. NOBODY stands for its end."""
    if ahead == NOBODY:
        facility.first = behind
    else:
        world.passengers[ahead].behind = behind
    if behind == NOBODY:
        facility.last = ahead
    else:
        world.passengers[behind].ahead = ahead


@rule
def _is_inside(world: World, passenger: Record) -> bool:
    return visit_of(world, passenger).entered_s <= world.clock.now_s


@rule
def _let_in(world: World, who: int, facility: Record) -> None:
    passenger = world.passengers[who]
    visit_of(world, passenger).entered_s = world.clock.now_s
    facility.waiting_inside += passenger.size
    move(world, who, facility.area)


@rule
def _service_s(world: World, passenger: Record, facility: Record) -> float:
    """Draws a party's service time. Whoever is slow at one desk would have been as slow at the next."""
    is_international = world.classes[passenger.passenger_class].international
    mean_s = facility.service_international_s if is_international else facility.service_s
    mean_s *= world.service_factors[passenger.passenger_class, unsigned(passenger.facility)]
    if facility.speed_up:
        queue_s = facility.waiting_work * facility.service_s / facility.servers
        mean_s /= min(MOST_SPEED_UP, 1 + facility.speed_up * queue_s / SPEED_UP_QUEUE_S)
    key = subkey(subkey(passenger.key, facility.kind_key), passenger.stage)
    if passenger.was_rejected:
        key = subkey(key, Purpose.REJECTION.value)
    share = _share_of_mean(facility, key)
    if facility.party_factor and not facility.kind_bit:
        for _ in range(1, passenger.size):
            key = subkey(key, Purpose.MEMBER.value)
            share += facility.party_factor * _share_of_mean(facility, key)
    return mean_s * share


@rule
def _share_of_mean(facility: Record, key: np.uint64) -> float:
    if facility.distribution == Distribution.LOGNORMAL:
        return math.exp(facility.log_sd * (normal(key, Purpose.SERVICE) - facility.log_sd / 2))
    if facility.distribution == Distribution.EXPONENTIAL:
        return -math.log1p(-uniform(key, Purpose.SERVICE))
    return 1.0
