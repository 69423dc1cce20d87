"""First come, first served: each facility's queue, as a linked list of passengers."""

import math

from terminal_sim.engine.events import schedule
from terminal_sim.engine.random_streams import Purpose, normal, subkey, uniform
from terminal_sim.engine.state import NOBODY, Distribution, Status, World
from terminal_sim.jit import Record, rule


@rule
def join(world: World, who: int) -> None:
    passenger = world.passengers[who]
    facility = world.facilities[passenger.facility]
    passenger.status = Status.QUEUEING.value
    passenger.ahead = facility.last
    passenger.behind = NOBODY
    world.visits[passenger.visit].joined_s = world.clock.now_s
    if facility.last == NOBODY:
        facility.first = who
    else:
        world.passengers[facility.last].behind = who
    facility.last = who
    facility.waiting += 1
    if facility.first_outside == NOBODY:
        facility.first_outside = who


@rule
def leave(world: World, who: int) -> None:
    passenger = world.passengers[who]
    facility = world.facilities[passenger.facility]
    if passenger.ahead == NOBODY:
        facility.first = passenger.behind
    else:
        world.passengers[passenger.ahead].behind = passenger.behind
    if passenger.behind == NOBODY:
        facility.last = passenger.ahead
    else:
        world.passengers[passenger.behind].ahead = passenger.ahead
    if facility.first_outside == who:
        facility.first_outside = passenger.behind
    facility.waiting -= 1
    if world.visits[passenger.visit].entered_s <= world.clock.now_s:
        facility.waiting_inside -= 1


@rule
def move_up(world: World, facility: Record) -> None:
    """Fill the free servers, then the free places in the facility's own area."""
    now_s = world.clock.now_s
    while facility.first != NOBODY and facility.busy < facility.servers:
        who = facility.first
        passenger = world.passengers[who]
        leave(world, who)
        visit = world.visits[passenger.visit]
        visit.entered_s = min(visit.entered_s, now_s)
        visit.started_s = now_s
        passenger.status = Status.IN_SERVICE.value
        facility.busy += 1
        done_s = min(now_s + _service_s(world, passenger, facility), passenger.leave_by_s)
        schedule(world, who, max(now_s, done_s))
    while (
        facility.first_outside != NOBODY
        and facility.servers
        and facility.waiting_inside < facility.queue_places
    ):
        passenger = world.passengers[facility.first_outside]
        world.visits[passenger.visit].entered_s = now_s
        facility.first_outside = passenger.behind
        facility.waiting_inside += 1


@rule
def backlog_s(facility: Record, ahead: int) -> float:
    """Returns how long an open facility takes to get to someone with this many people ahead of them."""
    return max(0, ahead + facility.busy - facility.servers + 1) * facility.service_s / facility.servers


@rule
def _service_s(world: World, passenger: Record, facility: Record) -> float:
    """Draws a service time. A passenger who is slow at one desk would have been as slow at the next."""
    is_international = world.flights[passenger.flight].international
    mean_s = facility.service_international_s if is_international else facility.service_s
    mean_s *= world.service_factors[passenger.type, passenger.facility]
    key = subkey(subkey(passenger.key, facility.kind_key), passenger.stage)
    if facility.distribution == Distribution.LOGNORMAL:
        return mean_s * math.exp(facility.log_sd * (normal(key, Purpose.SERVICE) - facility.log_sd / 2))
    if facility.distribution == Distribution.EXPONENTIAL:
        return -mean_s * math.log1p(-uniform(key, Purpose.SERVICE))
    return mean_s
