"""What a passenger sees at a decision: the engine's state, turned into an observation."""

import math

from terminal_sim.behaviour.observation import (
    KINDS,
    STOPS_PER_KIND,
    Observation,
    free_level,
    level_pair,
    queue_level,
    walk_s,
)
from terminal_sim.engine.bags import expected_bags_s, may_have_their_bags
from terminal_sim.engine.queues import backlog_s
from terminal_sim.engine.random_streams import Purpose, normal, normal_for, subkey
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

    quickest = _add_processes(world, passenger, leg)
    if passenger.stage_state == STAGE_NOT_BEGUN:
        passenger.stage_state = level_pair(free_level(settings, scene.free_s), scene.process_queue)
    scene.stage_state = passenger.stage_state

    # Whoever is in a queue for the process may change queues, but does not give up their turn for a stop.
    # Nor does anyone whom an e-gate has sent to a booth.
    has_a_turn = passenger.status == Status.QUEUEING and not world.facilities[passenger.facility].kind_bit
    kinds_on_offer = leg.stop_kinds & ~passenger.kinds_visited
    if scene.processes and kinds_on_offer and not has_a_turn and not passenger.was_rejected:
        _add_stops(world, passenger, leg, world.observation.options[unsigned(quickest)])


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
        if there_s < nearest_s and _leads_on(world, passenger, index):
            nearest, nearest_s = index, there_s
    return nearest


@rule
def longest_absence_s(world: World, index: int) -> float:
    """Returns how long from now the passenger who was last observed can afford to be at a facility."""
    scene = world.observation.scene
    for stop in world.observation.options[scene.processes : scene.options]:
        if stop.facility == index:
            return stop.latest_s + stop.wait_s + stop.stay_s
    return NEVER


@rule
def _add_processes(world: World, passenger: Record, leg: Record) -> int:
    """Adds the open facilities of the stage's process to the options, and returns the quickest of those."""
    observation = world.observation
    scene = observation.scene
    for_kind = _taste_for_kind(passenger, world.facilities[world.choices[unsigned(leg.first)]])
    shortest_wait_s = NEVER
    quickest, quickest_s = 0, NEVER
    for choice in range(leg.first, leg.end):
        index = world.choices[unsigned(choice)]
        if _leads_on(world, passenger, index) and _is_open_to(world, passenger, index):
            option = _add_option(world, passenger, index, for_kind)
            option.onward_s = _onward_s(world, passenger, index)
            option.latest_s = NEVER
            shortest_wait_s = min(shortest_wait_s, option.wait_s)
            through_s = _to_end_s(observation, scene.place, option, leg)
            if through_s < quickest_s:
                quickest, quickest_s = scene.options - 1, through_s
    scene.processes = scene.options
    scene.process_queue = queue_level(observation.settings, shortest_wait_s)
    return quickest


@rule
def _add_stops(world: World, passenger: Record, leg: Record, process: Record) -> None:
    """Adds the nearest open stops of each kind to the options, as far as they leave time for a process."""
    observation = world.observation
    flight = world.flights[passenger.flight]
    closes_s = min(flight.gate_closes_s, flight.departure_s - leg.later_closes_s) - world.clock.now_s
    closes_s = min(closes_s, NO_HURRY_S)
    spare_here_s = observation.scene.free_s - leg.closes_s - observation.settings.margin_s
    spare_s = closes_s - observation.settings.margin_s - _later_stages_s(world, passenger, leg)
    kinds_on_offer = leg.stop_kinds & ~passenger.kinds_visited
    for kind in range(KINDS):
        if not kinds_on_offer & (1 << kind):
            continue
        end = observation.scene.options + STOPS_PER_KIND
        for rank in range(world.stops_by_distance.shape[2]):
            nearest = world.stops_by_distance[passenger.place, unsigned(kind), unsigned(rank)]
            index = unsigned(nearest)
            if nearest == NOBODY or observation.scene.options == end or _is_too_far(world, index, spare_s):
                break
            if world.first_row[passenger.stage, index] >= 0 and _is_open_to(world, passenger, index):
                stop = _add_option(
                    world, passenger, index, _taste_for_kind(passenger, world.facilities[index])
                )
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
def _onward_s(world: World, passenger: Record, index: int) -> float:
    scene = world.observation.scene
    return world.onward_s[scene.layout, passenger.route, index] * scene.pace


@rule
def _leads_on(world: World, passenger: Record, index: int) -> bool:
    """Returns whether they can complete their stage at a facility of its process, and go on from there."""
    facility = world.facilities[index]
    if passenger.was_rejected and facility.rejects:
        return False
    if facility.belts >= 0 and not may_have_their_bags(world, passenger, index):
        return False
    return _onward_s(world, passenger, index) < NEVER


@rule
def _is_open_to(world: World, passenger: Record, index: int) -> bool:
    facility = world.facilities[index]
    serves_them = facility.servers > 0 and world.service_factors[passenger.passenger_class, index] > 0
    return serves_them and walk_s(world.observation, passenger.place, facility.front) < NEVER


@rule
def _add_option(world: World, passenger: Record, index: int, for_kind: float) -> Record:
    observation = world.observation
    facility = world.facilities[index]
    option = observation.options[unsigned(observation.scene.options)]
    observation.scene.options += 1
    option.facility = index
    option.place = facility.front
    option.kind_bit = facility.kind_bit
    option.first_row = world.first_row[passenger.stage, index]
    option.wait_s = _wait_s(world, passenger, index)
    option.queue_level = queue_level(observation.settings, option.wait_s)
    service_s = facility.service_s * world.service_factors[passenger.passenger_class, index]
    option.stay_s = service_s + facility.passage_s if facility.belts < 0 else 0.0
    for_facility = normal_for(subkey(passenger.key, Purpose.TASTE_FOR_FACILITY.value), facility.key)
    option.taste = (for_kind + for_facility) * math.sqrt(0.5)
    return option


@rule
def _taste_for_kind(passenger: Record, facility: Record) -> float:
    return normal_for(subkey(passenger.key, Purpose.TASTE_FOR_KIND.value), facility.kind_key)


@rule
def _wait_s(world: World, passenger: Record, index: int) -> float:
    """Returns the wait to expect.

    Those on their way count too, or a whole queue would run to a lane that opens.
    """
    facility = world.facilities[index]
    if passenger.status == Status.QUEUEING and passenger.facility == index:
        return backlog_s(facility, passenger.ahead_work - facility.defected_work)
    there_s = walk_s(world.observation, passenger.place, facility.front)
    if facility.belts >= 0:
        return max(expected_bags_s(world, passenger) - world.clock.now_s - there_s, 0.0)
    has_priority = world.has_priority[passenger.passenger_class, index]
    if has_priority and facility.last != facility.last_with_priority:  # there is someone to go ahead of
        return max(backlog_s(facility, facility.priority_work) - there_s, 0.0)
    return max(backlog_s(facility, facility.waiting_work + facility.heading_work) - there_s, 0.0)


@rule
def _is_too_far(world: World, index: int, spare_s: float) -> bool:
    """Returns whether a stop is too far even with every link open. If so, those of a later rank are too."""
    scene = world.observation.scene
    return world.observation.walks_s[0, scene.place, world.facilities[index].front] * scene.pace >= spare_s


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
