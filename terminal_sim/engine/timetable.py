"""What happens by the clock: facilities open and close, and gates close."""

from terminal_sim.engine import queues
from terminal_sim.engine.journey import ask_to_choose, is_at_open_gate, is_too_late, miss_flight
from terminal_sim.engine.state import NOBODY, World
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
def close_gates(world: World) -> None:
    """Those who are queueing when their gate closes give up. Others find out at their next step."""
    clock = world.clock
    while (
        clock.gates_closed < len(world.flights)
        and world.flights[clock.gates_closed].gate_closes_s <= clock.now_s
    ):
        clock.gates_closed += 1
    for facility in world.facilities:
        who = facility.first
        while who != NOBODY:
            passenger = world.passengers[who]
            if is_too_late(world, passenger) and not is_at_open_gate(world, passenger):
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
    if own.kind_bit or (is_too_late(world, passenger) and own.servers):
        return own.changed_s == now_s and not own.servers
    leg = world.legs[passenger.route, passenger.stage]
    concerned = False
    for choice in range(leg.first, leg.end):
        concerned |= world.facilities[world.choices[choice]].changed_s == now_s
    return concerned
