"""What happens by the clock: facilities open and close, gates close, and flights leave."""

from terminal_sim.engine import queues
from terminal_sim.engine.journey import ask_to_choose, is_at_open_gate, is_too_late, miss_flight
from terminal_sim.engine.state import NEVER, NOBODY, World
from terminal_sim.jit import Record, rule


@rule
def change_servers(world: World) -> None:
    """Make every change that is due. Those in service finish; those whom it concerns choose again."""
    clock = world.clock
    clock.changed_s = clock.now_s
    while clock.changes_made < len(world.changes) and world.changes[clock.changes_made].time_s <= clock.now_s:
        change = world.changes[clock.changes_made]
        facility = world.facilities[change.facility]
        facility.servers, facility.changed_s = change.servers, clock.now_s
        clock.changes_made += 1
    for facility in world.facilities:
        facility.defected, who, position = 0, facility.first, 0
        while who != NOBODY:
            passenger = world.passengers[who]
            if _is_concerned(world, passenger):
                passenger.position = position
                ask_to_choose(world, who)
            who, position = passenger.behind, position + 1
    clock.unsettled = True


@rule
def next_deadline_s(world: World) -> float:
    """When the next gate closes or flight leaves."""
    clock, flights = world.clock, world.flights
    closes_s = flights[clock.gates_closed].gate_closes_s if clock.gates_closed < len(flights) else NEVER
    return min(closes_s, flights[clock.departed].departure_s if clock.departed < len(flights) else NEVER)


@rule
def pass_deadline(world: World) -> None:
    """Those in a queue give up when their gate closes or, in the gate's own, when the flight leaves."""
    clock, flights = world.clock, world.flights
    while clock.gates_closed < len(flights) and flights[clock.gates_closed].gate_closes_s <= clock.now_s:
        clock.gates_closed += 1
    while clock.departed < len(flights) and flights[clock.departed].departure_s <= clock.now_s:
        clock.departed += 1
    for facility in world.facilities:
        who = facility.first
        while who != NOBODY:
            passenger = world.passengers[who]
            if passenger.flight < (
                clock.departed if is_at_open_gate(world, passenger) else clock.gates_closed
            ):
                miss_flight(world, who)
            who = passenger.behind
    clock.unsettled = True


@rule
def settle(world: World) -> None:
    """Once everyone has chosen, the queues move up."""
    world.clock.unsettled = False
    for facility in world.facilities:
        queues.move_up(world, facility)


@rule
def _is_concerned(world: World, passenger: Record) -> bool:
    """Whether their own facility has just changed, or one that they could use in its place."""
    now_s, own = world.clock.now_s, world.facilities[passenger.facility]
    if own.kind_bit:
        return own.changed_s == now_s
    if is_too_late(world, passenger) and own.servers:  # at the gate in time, which no other would be
        return False
    leg = world.legs[passenger.route, passenger.stage]
    concerned = False
    for choice in range(leg.first, leg.end):
        concerned |= world.facilities[world.choices[choice]].changed_s == now_s
    return concerned
