"""What happens by the clock: facilities, links and gates open or close, and flights are delayed or leave."""

from terminal_sim.engine import events, queues
from terminal_sim.engine.journey import ask_to_choose, is_at_open_gate, is_too_late, miss_flight
from terminal_sim.engine.state import NEVER, NOBODY, Status, World
from terminal_sim.jit import Record, rule


@rule
def change_facilities(world: World) -> None:
    """Make every change that is due. Those in service finish; those whom it concerns choose again."""
    clock = world.clock
    clock.changed_s = clock.now_s
    while clock.changes_made < len(world.changes) and world.changes[clock.changes_made].time_s <= clock.now_s:
        change = world.changes[clock.changes_made]
        facility = world.facilities[change.facility]
        facility.servers = change.servers
        if change.is_noticed:
            facility.changed_s = clock.now_s
        facility.service_s = change.fixed_s + change.factor * facility.usual_s
        facility.service_international_s = change.fixed_s + change.factor * facility.usual_international_s
        clock.changes_made += 1
    _ask_those_concerned(world)


@rule
def divert(world: World) -> None:
    """Closes or opens links. Those under way finish their walk, and those in a queue choose again."""
    clock = world.clock
    clock.layout = world.detours[clock.detours_made].layout
    clock.diverted_s = clock.now_s
    clock.detours_made += 1
    _ask_those_concerned(world)


@rule
def announce(world: World) -> None:
    """Delays a flight. Those seated at its gate get up; those in the gate's queue still board.

    Those on board an arrival find out when they are due to come in.
    """
    clock = world.clock
    news = world.announcements[clock.announcements_made]
    clock.announcements_made += 1
    flight = world.flights[news.flight]
    who = events.first_of_list(world, flight.boarding_opens_s)
    flight.announced_s += news.delay_s
    flight.on_blocks_s += news.delay_s
    flight.departure_s += news.delay_s
    flight.boarding_opens_s += news.delay_s
    flight.gate_closes_s += news.delay_s
    while who != NOBODY:
        passenger = world.passengers[who]
        following = passenger.next_due
        is_waiting = passenger.status == Status.SEATED and passenger.due_s > clock.now_s
        if passenger.flight == news.flight and is_waiting:
            events.cancel(world, who)
            events.schedule(world, who, clock.now_s)
        who = following


@rule
def pass_deadline(world: World) -> None:
    """Those in a queue give up when it is too late or, in the gate's own, when the flight leaves."""
    clock = world.clock
    clock.deadlines_passed += 1
    for facility in world.facilities:
        if facility.first_deadline_s > clock.now_s:
            continue
        facility.first_deadline_s = NEVER
        who = facility.first
        while who != NOBODY:
            passenger = world.passengers[who]
            has_left = clock.now_s >= world.flights[passenger.flight].departure_s
            gives_up = has_left if is_at_open_gate(world, passenger) else is_too_late(world, passenger)
            if gives_up:
                miss_flight(world, who)
                clock.unsettled = True
            else:
                facility.first_deadline_s = min(
                    facility.first_deadline_s, queues.deadline_s(world, passenger)
                )
            who = passenger.behind


@rule
def settle(world: World) -> None:
    """Once everyone has chosen, the queues move up."""
    world.clock.unsettled = False
    for facility in world.facilities:
        queues.move_up(world, facility)


@rule
def _ask_those_concerned(world: World) -> None:
    for facility in world.facilities:
        facility.defected_work = 0.0
        who = facility.first
        ahead_work = 0.0
        while who != NOBODY:
            passenger = world.passengers[who]
            if _is_concerned(world, passenger):
                passenger.ahead_work = ahead_work
                ask_to_choose(world, who)
            who = passenger.behind
            ahead_work = ahead_work + queues.work_of(passenger, facility)
    world.clock.unsettled = True


@rule
def _is_concerned(world: World, passenger: Record) -> bool:
    """Returns whether their own facility, one that could replace it, or a link has just changed."""
    now_s = world.clock.now_s
    own = world.facilities[passenger.facility]
    if own.kind_bit:
        return own.changed_s == now_s
    if is_too_late(world, passenger) and own.servers:  # at the gate in time, which no other would be
        return False
    leg = world.legs[passenger.route, passenger.stage]
    concerned = world.clock.diverted_s == now_s and not leg.boards
    for choice in range(leg.first, leg.end):
        concerned |= world.facilities[world.choices[choice]].changed_s == now_s
    return concerned
