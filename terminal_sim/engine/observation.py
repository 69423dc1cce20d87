"""What a passenger sees at a decision: the engine's state, turned into an observation."""

from terminal_sim.behaviour.observation import (
    KINDS,
    SHORT,
    STOPS_PER_KIND,
    Observation,
    free_level,
    level_pair,
    queue_level,
    reward,
    walk_s,
)
from terminal_sim.engine.glance import GLANCE_ALLOWANCE, MOST_WITHOUT_GLANCE, glance
from terminal_sim.engine.options import add_option, add_process, is_open_to, leads_on, taste_for_kind
from terminal_sim.engine.queues import backlog_s
from terminal_sim.engine.random_streams import Purpose, normal
from terminal_sim.engine.state import NEVER, NOBODY, Status, World
from terminal_sim.jit import Record, rule, unsigned

STAGE_NOT_BEGUN = -1
NO_HURRY_S = 1e9
"""The time that those without a flight to catch have to spare. Unlike NEVER, it can be subtracted from."""


@rule
def observe(world: World, passenger: Record) -> None:
    """Fill in the observation. It has no options if every facility for the stage's process is closed."""
    scene, settings = world.observation.scene, world.observation.settings
    flight = world.flights[passenger.flight]
    leg = world.legs[passenger.route, passenger.stage]
    scene.place = passenger.place
    scene.kinds_visited = passenger.kinds_visited
    scene.options = 0
    scene.free_s = min(flight.departure_s, flight.first_bag_s) - world.clock.now_s
    if scene.free_s == NEVER:  # they have arrived, and no bags are due
        scene.free_s = 0.0
    scene.taste_for_time = normal(passenger.key, Purpose.TASTE_FOR_TIME)
    scene.taste_for_queue = normal(passenger.key, Purpose.TASTE_FOR_QUEUE)
    scene.pace = world.classes[passenger.passenger_class].pace
    scene.layout = world.clock.layout
    scene.walks = scene.layout * world.floor.walks_a_layout + leg.walks
    if scene.layout and nearest_closed(world, passenger) < 0:
        ignore_closed_links(world, leg)

    free = free_level(settings, scene.free_s)
    has_begun = passenger.stage_state != STAGE_NOT_BEGUN
    expected_state = level_pair(free, SHORT)  # until the queues have been seen
    scene.stage_state = passenger.stage_state if has_begun else expected_state
    _add_processes(world, passenger, leg)
    if not has_begun:
        passenger.stage_state = level_pair(free, scene.process_queue)
        scene.stage_state = passenger.stage_state

    # Whoever is in a queue for the process may change queues, but does not give up their turn for a stop.
    # Nor does anyone whom an e-gate has sent to a booth.
    has_a_turn = passenger.status == Status.QUEUEING and not world.facilities[passenger.facility].kind_bit
    kinds_on_offer = leg.stop_kinds & ~passenger.kinds_visited
    if scene.processes and kinds_on_offer and not has_a_turn and not passenger.was_rejected:
        _add_stops(world, passenger, leg)


@rule
def ignore_closed_links(world: World, leg: Record) -> None:
    """Lets the passenger who was last observed through, since a closed link has shut them in."""
    world.observation.scene.layout = 0
    world.observation.scene.walks = leg.walks


@rule
def nearest_closed(world: World, passenger: Record) -> int:
    """Returns the facility to wait for when none is open, or -1 if none can be reached."""
    leg = world.legs[passenger.route, passenger.stage]
    nearest, nearest_s = -1, NEVER
    for choice in range(leg.first, leg.end):
        index = world.choices[choice]
        there_s = walk_s(world.observation, passenger.place, world.facilities[index].front)
        if there_s < nearest_s and leads_on(world, passenger, index):
            nearest, nearest_s = index, there_s
    return nearest


@rule
def longest_absence_s(world: World, index: int) -> float:
    """Returns how long from now the passenger who was last observed can afford to be at a facility."""
    scene = world.observation.scene
    if world.facilities[index].kind_bit:
        for option in range(scene.processes, scene.options):
            stop = world.observation.options[unsigned(option)]
            if stop.facility == index:
                return stop.latest_s + stop.wait_s + stop.stay_s
    return NEVER


@rule
def add_overlooked(world: World, passenger: Record) -> None:
    """Adds the facilities that `observe` passed over at a glance, after the stops."""
    observation = world.observation
    leg = world.legs[passenger.route, passenger.stage]
    for index in world.choices[leg.first : leg.end]:
        is_seen = False
        for option in observation.options[: observation.scene.processes]:
            is_seen |= option.facility == index
        if not is_seen:
            add_process(world, passenger, index, taste_for_kind(passenger, world.facilities[index]))


@rule
def _add_processes(world: World, passenger: Record, leg: Record) -> None:
    """Adds the open facilities of the stage's process. Of many, it adds only those that can win."""
    observation = world.observation
    scene = observation.scene
    for_kind = taste_for_kind(passenger, world.facilities[world.choices[unsigned(leg.first)]])
    choices = leg.end - leg.first
    has_many = choices > MOST_WITHOUT_GLANCE
    favourite = glance(world, passenger, leg, for_kind) if has_many else 0
    best = -NEVER
    shortest_wait_s = NEVER
    for turn in range(choices):
        number = _with_first(favourite, turn)
        if has_many and world.glances[unsigned(number)] + GLANCE_ALLOWANCE < best:
            continue
        if add_process(world, passenger, world.choices[unsigned(leg.first + number)], for_kind):
            option = observation.options[unsigned(scene.options - 1)]
            shortest_wait_s = min(shortest_wait_s, option.wait_s)
            if has_many:
                best = max(best, reward(observation, option, scene.place, 0.0))
    scene.processes = scene.options
    scene.process_queue = queue_level(observation.settings, shortest_wait_s)


@rule
def _with_first(first: int, turn: int) -> int:
    """Returns whose turn it is, once one has changed places with number 0."""
    if turn == 0:
        return first
    return 0 if turn == first else turn


@rule
def _quickest_process(observation: Observation, leg: Record) -> Record:
    quickest, quickest_s = 0, NEVER
    for index in range(observation.scene.processes):
        through_s = _to_end_s(observation, observation.scene.place, observation.options[unsigned(index)], leg)
        if through_s < quickest_s:
            quickest, quickest_s = index, through_s
    return observation.options[unsigned(quickest)]


@rule
def _add_stops(world: World, passenger: Record, leg: Record) -> None:
    """Adds the nearest open stops of each kind, if they leave time for the quickest process."""
    observation = world.observation
    flight = world.flights[passenger.flight]
    closes_s = min(flight.gate_closes_s, flight.departure_s - leg.later_closes_s) - world.clock.now_s
    closes_s = min(closes_s, NO_HURRY_S)
    spare_here_s = observation.scene.free_s - leg.closes_s - observation.settings.margin_s
    spare_s = closes_s - observation.settings.margin_s - _later_stages_s(world, passenger, leg)
    if spare_s <= 0:
        return
    process = _quickest_process(observation, leg)
    kinds_on_offer = leg.stop_kinds & ~passenger.kinds_visited
    for kind in range(KINDS):
        if not kinds_on_offer & (1 << kind):
            continue
        seen = 0
        for rank in range(world.stops_by_distance.shape[2]):
            nearest = world.stops_by_distance[passenger.place, unsigned(kind), unsigned(rank)]
            if nearest == NOBODY or seen == STOPS_PER_KIND:
                break
            index = unsigned(nearest)
            if world.first_row[passenger.stage, index] < 0 or not is_open_to(world, passenger, index):
                continue
            seen += 1
            stop = add_option(world, passenger, index, taste_for_kind(passenger, world.facilities[index]))
            stop.kind = kind
            stop.onward_s = 0.0
            there_s = stop.wait_s + stop.stay_s
            stop.latest_s = spare_s - there_s - _to_end_s(observation, stop.place, process, leg)
            if leg.closes_s:
                until_served_s = there_s + walk_s(observation, stop.place, process.place) + process.wait_s
                stop.latest_s = min(stop.latest_s, spare_here_s - until_served_s)
            if stop.latest_s <= walk_s(observation, passenger.place, stop.place):
                observation.scene.options -= 1


@rule
def _to_end_s(observation: Observation, place: int, process: Record, leg: Record) -> float:
    """Returns the time from a place through a process to the journey's end. A gate need only be reached."""
    through_s = 0.0 if leg.boards else process.wait_s + process.stay_s + process.onward_s
    return walk_s(observation, place, process.place) + through_s


@rule
def _later_stages_s(world: World, passenger: Record, leg: Record) -> float:
    """Returns the time to allow for the stages between this one and the gate, at their present queues."""
    total_s = 0.0
    while leg.next_stage >= 0:
        leg = world.legs[passenger.route, unsigned(leg.next_stage)]
        if leg.boards:
            break
        quickest_s = NEVER
        for choice in range(leg.first, leg.end):
            facility = world.facilities[world.choices[unsigned(choice)]]
            if facility.servers:
                stay_s = facility.service_s + facility.passage_s
                quickest_s = min(quickest_s, backlog_s(facility, facility.waiting_work) + stay_s)
        total_s += quickest_s
    return total_s
