"""What happens to one party: coming in, setting off, arriving, being served, and leaving the terminal."""

from terminal_sim.behaviour.observation import walk_s
from terminal_sim.engine import queues, walking
from terminal_sim.engine.bags import plan_delivery
from terminal_sim.engine.events import cancel, schedule
from terminal_sim.engine.observation import STAGE_NOT_BEGUN, ignore_closed_links, longest_absence_s
from terminal_sim.engine.queues import facility_of, visit_of
from terminal_sim.engine.random_streams import Purpose, subkey, uniform
from terminal_sim.engine.state import NEVER, NOBODY, OUTSIDE, Outcome, Status, World
from terminal_sim.jit import Record, rule


@rule
def ask_to_choose(world: World, who: int) -> None:
    world.undecided[world.clock.end_undecided] = who
    world.clock.end_undecided += 1


@rule
def enter(world: World, who: int) -> None:
    """Lets a party in, unless their inbound flight has been delayed since they were last due."""
    passenger = world.passengers[who]
    if passenger.inbound != NOBODY:
        due_s = passenger.arrival_s + world.flights[passenger.inbound].announced_s
        if due_s > world.clock.now_s:
            schedule(world, who, due_s)
            return
        plan_delivery(world, passenger)
    walking.move(world, who, world.floor.area_of_place[passenger.place])
    passenger.status = Status.CHOOSING.value
    passenger.stage_state = STAGE_NOT_BEGUN
    ask_to_choose(world, who)


@rule
def set_off(world: World, who: int, index: int) -> None:
    """Head for a facility or, while it is closed, for the place outside it."""
    passenger = world.passengers[who]
    facility = world.facilities[index]
    now_s = world.clock.now_s
    destination = facility.front if facility.servers else facility.outside
    if passenger.status == Status.QUEUEING:
        visit = visit_of(world, passenger)
        is_in_place = destination == passenger.place and (facility.servers or visit.entered_s == NEVER)
        if index == passenger.facility and is_in_place:
            return
        _give_up_turn(world, who, Outcome.CHOSE_AGAIN)

    passenger.status = Status.WALKING.value
    passenger.facility = index
    passenger.visit = world.clock.visits
    world.clock.visits += 1
    visit = visit_of(world, passenger)
    visit.passenger = who
    visit.size = passenger.size
    visit.facility = index
    visit.stage = passenger.stage
    visit.origin = passenger.place
    visit.destination = destination
    visit.set_off_s = now_s
    visit.outcome = Outcome.UNFINISHED.value
    visit.arrived_s = visit.joined_s = visit.entered_s = NEVER
    visit.started_s = visit.served_s = visit.left_s = NEVER
    visit.waited_before_s = 0.0 if facility.kind_bit else passenger.waited_s
    visit.first_joined_s = passenger.first_joined_s
    visit.first_queue = NOBODY if facility.kind_bit else passenger.first_queue
    passenger.leave_by_s = now_s + longest_absence_s(world, index)
    facility.heading_work += queues.work_of(passenger, facility)
    if walk_s(world.observation, passenger.place, destination) == NEVER:
        ignore_closed_links(world, world.legs[passenger.route, passenger.stage])
    passenger.destination = destination
    passenger.walks = world.observation.scene.walks
    visit.walks = passenger.walks
    visit.pace = world.observation.scene.pace
    passenger.walked_s = 0.0
    walking.walk_on(world, who)


@rule
def handle_event(world: World, who: int) -> None:
    """Moves a party on, because the moment that they were waiting for has come."""
    passenger = world.passengers[who]
    if passenger.status == Status.EXPECTED:
        enter(world, who)
        return
    if passenger.status == Status.WALKING and passenger.place != passenger.destination:
        walking.walk_on(world, who)
        return
    facility = facility_of(world, passenger)
    if passenger.status == Status.WALKING or passenger.status == Status.SEATED:
        _arrive(world, who, facility)
    elif passenger.status == Status.IN_SERVICE and facility.passage_s:
        _end_service(world, passenger, facility)
        passenger.status = Status.PASSING.value
        schedule(world, who, world.clock.now_s + facility.passage_s)
    else:
        if passenger.status != Status.PASSING:
            _end_service(world, passenger, facility)
        _finish(world, who, facility)
    queues.move_up(world, facility)
    queues.spill(world, who, facility)


@rule
def is_too_late(world: World, passenger: Record) -> bool:
    """Returns whether their gate has closed, or the stage that they are in."""
    return world.clock.now_s >= queues.deadline_s(world, passenger)


@rule
def is_at_open_gate(world: World, passenger: Record) -> bool:
    facility = facility_of(world, passenger)
    return (
        world.legs[passenger.route, passenger.stage].boards and not facility.kind_bit and facility.servers > 0
    )


@rule
def miss_flight(world: World, who: int) -> None:
    passenger = world.passengers[who]
    if passenger.status == Status.QUEUEING:
        _give_up_turn(world, who, Outcome.MISSED)
    elif passenger.visit != NOBODY:
        _end_visit(world, passenger, Outcome.MISSED)
    _leave_terminal(world, who, Status.MISSED)


@rule
def remove(world: World, who: int) -> None:
    """Takes a passenger out of the terminal, whatever they are doing. The queues move up before time does."""
    passenger = world.passengers[who]
    cancel(world, who)
    _cancel_choice(world, who)
    facility = world.facilities[passenger.facility]
    if passenger.status == Status.WALKING:
        facility.heading_work -= queues.work_of(passenger, facility)
    elif passenger.status == Status.IN_SERVICE:
        facility.busy -= queues.servers_for(passenger, facility)
    elif passenger.status == Status.AT_BELT:
        facility.waiting -= passenger.size
    if passenger.status == Status.QUEUEING:
        _give_up_turn(world, who, Outcome.REMOVED)
    elif passenger.visit != NOBODY:
        _end_visit(world, passenger, Outcome.REMOVED)
    _leave_terminal(world, who, Status.REMOVED)
    world.clock.unsettled = True


@rule
def _cancel_choice(world: World, who: int) -> None:
    clock = world.clock
    end = clock.first_undecided
    for slot in range(clock.first_undecided, clock.end_undecided):
        if world.undecided[slot] != who:
            world.undecided[end] = world.undecided[slot]
            end += 1
    clock.end_undecided = end


@rule
def _arrive(world: World, who: int, facility: Record) -> None:
    """Has a party that has walked to a facility, or has sat at its gate, join the queue if they can."""
    passenger = world.passengers[who]
    now_s = world.clock.now_s
    opens_s = world.flights[passenger.flight].boarding_opens_s
    has_walked = passenger.status == Status.WALKING
    if has_walked:
        facility.heading_work -= queues.work_of(passenger, facility)
        visit_of(world, passenger).arrived_s = now_s
    if has_walked and is_too_late(world, passenger):
        miss_flight(world, who)
    elif has_walked and is_at_open_gate(world, passenger) and now_s < opens_s:
        walking.move(world, who, facility.area)
        passenger.status = Status.SEATED.value
        schedule(world, who, opens_s)
    elif (not has_walked and now_s < opens_s) or _has_changed(world, passenger, facility):
        walking.move(world, who, world.floor.area_of_place[passenger.place])
        _end_visit(world, passenger, Outcome.CHOSE_AGAIN)
        passenger.status = Status.CHOOSING.value
        ask_to_choose(world, who)
    else:
        queues.join(world, who)


@rule
def _has_changed(world: World, passenger: Record, facility: Record) -> bool:
    """Returns whether the facility, or the way on from it, is not as it was when they set off for it."""
    set_off_s = visit_of(world, passenger).set_off_s
    if set_off_s < world.clock.diverted_s and not world.legs[passenger.route, passenger.stage].boards:
        return True
    return passenger.place != facility.front if facility.servers else set_off_s < world.clock.changed_s


@rule
def _give_up_turn(world: World, who: int, outcome: Outcome) -> None:
    passenger = world.passengers[who]
    facility = facility_of(world, passenger)
    queues.leave(world, who)
    facility.defected_work += queues.work_of(passenger, facility)
    if not facility.kind_bit:
        _carry_wait_over(world, passenger, world.clock.now_s)
    _end_visit(world, passenger, outcome)


@rule
def _carry_wait_over(world: World, passenger: Record, until_s: float) -> None:
    """Adds the time in this queue to their wait for the stage, which goes on elsewhere."""
    joined_s = visit_of(world, passenger).joined_s
    if passenger.first_queue == NOBODY:
        passenger.first_joined_s = joined_s
        passenger.first_queue = passenger.facility
    passenger.waited_s += until_s - joined_s


@rule
def _end_service(world: World, passenger: Record, facility: Record) -> None:
    visit = visit_of(world, passenger)
    visit.served_s = world.clock.now_s
    if passenger.status == Status.AT_BELT:
        visit.started_s = world.clock.now_s
        facility.waiting -= passenger.size
    else:
        facility.busy -= queues.servers_for(passenger, facility)


@rule
def _finish(world: World, who: int, facility: Record) -> None:
    passenger = world.passengers[who]
    leg = world.legs[passenger.route, passenger.stage]
    if facility.rejects and _is_rejected(passenger, facility):
        _carry_wait_over(world, passenger, visit_of(world, passenger).started_s)
        _end_visit(world, passenger, Outcome.REJECTED)
        passenger.was_rejected = True
    elif leg.next_stage < 0 and not facility.kind_bit:
        _end_visit(world, passenger, Outcome.BOARDED if leg.boards else Outcome.EXITED)
        _leave_terminal(world, who, Status.BOARDED if leg.boards else Status.EXITED)
        return
    else:
        _end_visit(world, passenger, Outcome.SERVED)
        _go_on_from(passenger, facility, leg)
    passenger.status = Status.CHOOSING.value
    ask_to_choose(world, who)


@rule
def _is_rejected(passenger: Record, facility: Record) -> bool:
    return uniform(subkey(passenger.key, facility.kind_key), Purpose.REJECTION) < facility.rejects


@rule
def _go_on_from(passenger: Record, facility: Record, leg: Record) -> None:
    passenger.place = facility.exit
    if facility.kind_bit:
        passenger.kinds_visited |= facility.kind_bit
    else:
        passenger.stage = leg.next_stage
        passenger.stage_state = STAGE_NOT_BEGUN
        passenger.waited_s = 0.0
        passenger.first_queue = NOBODY
        passenger.was_rejected = False
    if facility.exit != facility.front:  # behind a checkpoint, every kind of stop is on offer again
        passenger.kinds_visited = 0


@rule
def _leave_terminal(world: World, who: int, status: Status) -> None:
    world.passengers[who].status = status.value
    walking.move(world, who, OUTSIDE)


@rule
def _end_visit(world: World, passenger: Record, outcome: Outcome) -> None:
    visit = visit_of(world, passenger)
    visit.left_s = world.clock.now_s
    visit.outcome = outcome.value
