"""What a passenger sees at a decision: the engine's state, turned into an observation."""

import math

import numpy as np

from terminal_sim.behaviour.maxq import KINDS
from terminal_sim.behaviour.observation import STOPS_PER_KIND, free_level, level_pair, queue_level, walk_s
from terminal_sim.engine.queues import backlog_s
from terminal_sim.engine.random_streams import Purpose, normal, subkey
from terminal_sim.engine.state import NEVER, NOBODY, Status, World
from terminal_sim.jit import Record, rule

STAGE_NOT_BEGUN = -1


@rule
def observe(world: World, passenger: Record) -> None:
    """Fill in the observation. It has no options if every facility for the stage's process is closed."""
    scene, settings = world.observation.scene, world.observation.settings
    flight = world.flights[passenger.flight]
    leg = world.legs[passenger.route, passenger.stage]
    scene.place = passenger.place
    scene.kinds_visited = passenger.kinds_visited
    scene.options = 0
    scene.free_s = flight.departure_s - world.clock.now_s
    scene.taste_for_time = normal(passenger.key, Purpose.TASTE_FOR_TIME)
    scene.taste_for_queue = normal(passenger.key, Purpose.TASTE_FOR_QUEUE)
    scene.pace = world.paces[passenger.type]
    scene.layout = world.clock.layout
    if scene.layout and nearest_closed(world, passenger) < 0:  # whoever a closed link shuts in is let through
        scene.layout = 0

    shortest_wait_s = NEVER
    for choice in range(leg.first, leg.end):
        onward_s = _onward_s(world, passenger, world.choices[choice])
        if onward_s < NEVER and _is_open_to(world, passenger, world.choices[choice]):
            option = _add_option(world, passenger, world.choices[choice])
            option.onward_s = onward_s
            option.latest_s = NEVER
            shortest_wait_s = min(shortest_wait_s, option.wait_s)
    scene.processes = scene.options
    scene.process_queue = queue_level(settings, shortest_wait_s)
    if passenger.stage_state == STAGE_NOT_BEGUN:
        passenger.stage_state = level_pair(free_level(settings, scene.free_s), scene.process_queue)
    scene.stage_state = passenger.stage_state

    # Whoever is in a queue for the process may change queues, but does not give up their turn for a stop.
    has_a_turn = passenger.status == Status.QUEUEING and not world.facilities[passenger.facility].kind_bit
    if scene.processes and not has_a_turn:
        _add_stops(world, passenger, leg)


@rule
def nearest_closed(world: World, passenger: Record) -> int:
    """Returns the facility to wait for when none is open, or -1 if none can be reached."""
    leg = world.legs[passenger.route, passenger.stage]
    nearest, nearest_s = -1, NEVER
    for choice in range(leg.first, leg.end):
        index = world.choices[choice]
        there_s = walk_s(world.observation, passenger.place, world.facilities[index].front)
        if there_s < nearest_s and _onward_s(world, passenger, index) < NEVER:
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
def _onward_s(world: World, passenger: Record, index: int) -> float:
    scene = world.observation.scene
    return world.onward_s[scene.layout, passenger.route, index] * scene.pace


@rule
def _is_open_to(world: World, passenger: Record, index: int) -> bool:
    facility = world.facilities[index]
    serves_them = facility.servers > 0 and world.service_factors[passenger.type, index] > 0
    return serves_them and walk_s(world.observation, passenger.place, facility.front) < NEVER


@rule
def _add_option(world: World, passenger: Record, index: int) -> Record:
    observation = world.observation
    facility = world.facilities[index]
    option = observation.options[observation.scene.options]
    observation.scene.options += 1
    option.facility = index
    option.place = facility.front
    option.kind_bit = facility.kind_bit
    option.first_row = world.first_row[passenger.stage, index]
    option.wait_s = _wait_s(world, passenger, index)
    option.queue_level = queue_level(observation.settings, option.wait_s)
    option.stay_s = facility.service_s * world.service_factors[passenger.type, index] + facility.passage_s
    for_kind = normal(subkey(passenger.key, facility.kind_key), Purpose.TASTE_FOR_KIND)
    for_facility = normal(subkey(passenger.key, facility.key), Purpose.TASTE_FOR_FACILITY)
    option.taste = (for_kind + for_facility) * math.sqrt(0.5)
    return option


@rule
def _wait_s(world: World, passenger: Record, index: int) -> float:
    """Returns the wait to expect.

    Those on their way count too, or a whole queue would run to a lane that opens.
    """
    facility = world.facilities[index]
    if passenger.status == Status.QUEUEING and passenger.facility == index:
        return backlog_s(facility, passenger.position - facility.defected)
    there_s = walk_s(world.observation, passenger.place, facility.front)
    return max(backlog_s(facility, facility.waiting + facility.heading) - there_s, 0.0)


@rule
def _add_stops(world: World, passenger: Record, leg: Record) -> None:
    """Adds the nearest open stops of each kind to the options, as far as there is time for them."""
    observation = world.observation
    flight = world.flights[passenger.flight]
    closes_s = min(flight.gate_closes_s, flight.departure_s - leg.later_closes_s) - world.clock.now_s
    spare_here_s = observation.scene.free_s - leg.closes_s - observation.settings.margin_s
    spare_s = closes_s - observation.settings.margin_s - _later_stages_s(world, passenger, leg)
    kinds_on_offer = leg.stop_kinds & ~passenger.kinds_visited
    for kind in range(KINDS):
        if not kinds_on_offer & (1 << kind):
            continue
        end = observation.scene.options + STOPS_PER_KIND
        for rank in range(world.stops_by_distance.shape[2]):
            index = world.stops_by_distance[passenger.place, kind, rank]
            if index == NOBODY or observation.scene.options == end or _is_too_far(world, index, spare_s):
                break
            if world.first_row[passenger.stage, index] >= 0 and _is_open_to(world, passenger, index):
                stop = _add_option(world, passenger, index)
                stop.onward_s = 0.0
                stop.latest_s = spare_s - stop.wait_s - stop.stay_s - _to_gate_s(world, stop.place, leg)
                if leg.closes_s:
                    away_s = stop.wait_s + stop.stay_s + _to_being_served_s(world, stop.place)
                    stop.latest_s = min(stop.latest_s, spare_here_s - away_s)
                if stop.latest_s <= walk_s(observation, passenger.place, stop.place):
                    observation.scene.options -= 1


@rule
def _is_too_far(world: World, index: int, spare_s: float) -> bool:
    """Returns whether a stop is too far even with every link open. If so, those of a later rank are too."""
    scene = world.observation.scene
    return world.observation.walks_s[0, scene.place, world.facilities[index].front] * scene.pace >= spare_s


@rule
def _to_gate_s(world: World, place: int, leg: Record) -> float:
    """Returns the quickest time from a place through this stage's process and on to the gate."""
    quickest_s = NEVER
    for index in range(world.observation.scene.processes):
        process = world.observation.options[index]
        through_s = process.wait_s + process.stay_s + process.onward_s if leg.next_stage >= 0 else 0.0
        quickest_s = min(quickest_s, walk_s(world.observation, place, process.place) + through_s)
    return quickest_s


@rule
def _to_being_served_s(world: World, place: int) -> float:
    quickest_s = NEVER
    for index in range(world.observation.scene.processes):
        process = world.observation.options[index]
        quickest_s = min(quickest_s, walk_s(world.observation, place, process.place) + process.wait_s)
    return quickest_s


@rule
def _later_stages_s(world: World, passenger: Record, leg: Record) -> float:
    """Returns the time to allow for the stages between this one and the gate, at their present queues."""
    total_s = 0.0
    while leg.next_stage >= 0:
        leg = world.legs[passenger.route, leg.next_stage]
        quickest_s = np.inf if leg.next_stage >= 0 else 0.0
        for choice in range(leg.first, leg.end):
            facility = world.facilities[world.choices[choice]]
            if facility.servers:
                through_s = backlog_s(facility, facility.waiting) + facility.service_s + facility.passage_s
                quickest_s = min(quickest_s, through_s)
        total_s += quickest_s
    return total_s
