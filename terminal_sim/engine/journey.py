"""What happens to one passenger: setting off, arriving, being served, and leaving the terminal."""

from terminal_sim.behaviour.observation import walk_s
from terminal_sim.engine import queues
from terminal_sim.engine.events import cancel, schedule
from terminal_sim.engine.observation import STAGE_NOT_BEGUN, longest_absence_s
from terminal_sim.engine.state import NEVER, NOBODY, Outcome, Status, World
from terminal_sim.jit import Record, rule


@rule
def ask_to_choose(world: World, who: int) -> None:
    world.undecided[world.clock.end_undecided] = who
    world.clock.end_undecided += 1


@rule
def enter(world: World, who: int) -> None:
    passenger = world.passengers[who]
    passenger.visit = passenger.facility = NOBODY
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
        visit = world.visits[passenger.visit]
        is_in_place = destination == passenger.place and (facility.servers or visit.entered_s == NEVER)
        if index == passenger.facility and is_in_place:
            return
        _give_up_turn(world, who, Outcome.CHOSE_AGAIN)

    passenger.status = Status.WALKING.value
    passenger.facility = index
    passenger.visit = world.clock.visits
    world.clock.visits += 1
    visit = world.visits[passenger.visit]
    visit.passenger = who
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
    visit.first_queue = passenger.first_queue
    passenger.leave_by_s = now_s + longest_absence_s(world, index)
    facility.heading += 1
    scene = world.observation.scene
    if walk_s(world.observation, passenger.place, destination) == NEVER:  # a closed link has shut them in
        scene.layout = 0
    visit.layout = scene.layout
    visit.pace = scene.pace
    schedule(world, who, now_s + walk_s(world.observation, passenger.place, destination))


@rule
def handle_event(world: World, who: int) -> None:
    """Moves a passenger on, because the moment that they were waiting for has come."""
    passenger = world.passengers[who]
    facility = world.facilities[passenger.facility]
    if passenger.status == Status.WALKING:
        _arrive(world, who, facility)
    elif passenger.status == Status.SEATED and world.clock.now_s < _boarding_opens_s(world, passenger):
        _choose_again(world, who)
    elif passenger.status == Status.SEATED:
        _queue_up(world, who, facility)
    elif passenger.status == Status.IN_SERVICE and facility.passage_s:
        _free_server(world, passenger, facility)
        passenger.status = Status.PASSING.value
        schedule(world, who, world.clock.now_s + facility.passage_s)
    else:
        if passenger.status == Status.IN_SERVICE:
            _free_server(world, passenger, facility)
        _finish(world, who, facility)
    queues.move_up(world, facility)


@rule
def is_too_late(world: World, passenger: Record) -> bool:
    """Returns whether their gate has closed, or the stage that they are in."""
    flight = world.flights[passenger.flight]
    leg = world.legs[passenger.route, passenger.stage]
    return world.clock.now_s >= min(flight.gate_closes_s, flight.departure_s - leg.closes_s)


@rule
def is_at_open_gate(world: World, passenger: Record) -> bool:
    facility = world.facilities[passenger.facility]
    is_last_stage = world.legs[passenger.route, passenger.stage].next_stage < 0
    return is_last_stage and not facility.kind_bit and facility.servers > 0


@rule
def miss_flight(world: World, who: int) -> None:
    passenger = world.passengers[who]
    if passenger.status == Status.QUEUEING:
        _give_up_turn(world, who, Outcome.MISSED)
    elif passenger.visit != NOBODY:
        _end_visit(world, passenger, Outcome.MISSED)
    passenger.status = Status.MISSED.value


@rule
def remove(world: World, who: int) -> None:
    """Takes a passenger out of the terminal, whatever they are doing. The queues move up before time does."""
    passenger = world.passengers[who]
    cancel(world, who)
    _cancel_choice(world, who)
    if passenger.status == Status.WALKING:
        world.facilities[passenger.facility].heading -= 1
    elif passenger.status == Status.IN_SERVICE:
        world.facilities[passenger.facility].busy -= 1
    if passenger.status == Status.QUEUEING:
        _give_up_turn(world, who, Outcome.REMOVED)
    elif passenger.visit != NOBODY:
        _end_visit(world, passenger, Outcome.REMOVED)
    passenger.status = Status.REMOVED.value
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
    passenger = world.passengers[who]
    now_s = world.clock.now_s
    visit = world.visits[passenger.visit]
    flight = world.flights[passenger.flight]
    facility.heading -= 1
    visit.arrived_s = now_s
    passenger.place = visit.destination
    if is_too_late(world, passenger):
        miss_flight(world, who)
    elif is_at_open_gate(world, passenger) and now_s < flight.boarding_opens_s:
        passenger.status = Status.SEATED.value
        schedule(world, who, flight.boarding_opens_s)
    else:
        _queue_up(world, who, facility)


@rule
def _queue_up(world: World, who: int, facility: Record) -> None:
    """Join the queue, unless the facility or the way on is not as it was when they set off for it."""
    passenger = world.passengers[who]
    set_off_s = world.visits[passenger.visit].set_off_s
    has_changed = passenger.place != facility.front if facility.servers else set_off_s < world.clock.changed_s
    is_last_stage = world.legs[passenger.route, passenger.stage].next_stage < 0
    if has_changed or (set_off_s < world.clock.diverted_s and not is_last_stage):
        _choose_again(world, who)
    else:
        queues.join(world, who)


@rule
def _choose_again(world: World, who: int) -> None:
    _end_visit(world, world.passengers[who], Outcome.CHOSE_AGAIN)
    world.passengers[who].status = Status.CHOOSING.value
    ask_to_choose(world, who)


@rule
def _boarding_opens_s(world: World, passenger: Record) -> float:
    return world.flights[passenger.flight].boarding_opens_s


@rule
def _give_up_turn(world: World, who: int, outcome: Outcome) -> None:
    passenger = world.passengers[who]
    facility = world.facilities[passenger.facility]
    queues.leave(world, who)
    facility.defected += 1
    if not facility.kind_bit:
        joined_s = world.visits[passenger.visit].joined_s
        if not passenger.waited_s:
            passenger.first_joined_s = joined_s
            passenger.first_queue = passenger.facility
        passenger.waited_s += world.clock.now_s - joined_s
    _end_visit(world, passenger, outcome)


@rule
def _free_server(world: World, passenger: Record, facility: Record) -> None:
    world.visits[passenger.visit].served_s = world.clock.now_s
    facility.busy -= 1


@rule
def _finish(world: World, who: int, facility: Record) -> None:
    passenger = world.passengers[who]
    next_stage = world.legs[passenger.route, passenger.stage].next_stage
    if next_stage < 0 and not facility.kind_bit:
        _end_visit(world, passenger, Outcome.BOARDED)
        passenger.status = Status.BOARDED.value
        return
    _end_visit(world, passenger, Outcome.SERVED)
    passenger.place = facility.exit
    passenger.status = Status.CHOOSING.value
    if facility.kind_bit:
        passenger.kinds_visited |= facility.kind_bit
    else:
        passenger.stage = next_stage
        passenger.stage_state = STAGE_NOT_BEGUN
        passenger.waited_s = 0.0
    if facility.exit != facility.front:  # behind a checkpoint, every kind of stop is on offer again
        passenger.kinds_visited = 0
    ask_to_choose(world, who)


@rule
def _end_visit(world: World, passenger: Record, outcome: Outcome) -> None:
    visit = world.visits[passenger.visit]
    visit.left_s = world.clock.now_s
    visit.outcome = outcome.value
