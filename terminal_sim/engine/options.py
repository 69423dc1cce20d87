"""One facility as a passenger sees it: whether they can use it, its wait, and their taste for it."""

import math

from terminal_sim.behaviour.observation import queue_level, walk_s
from terminal_sim.engine.bags import expected_bags_s, may_have_their_bags
from terminal_sim.engine.queues import backlog_s
from terminal_sim.engine.random_streams import normal_for
from terminal_sim.engine.state import NEVER, Status, World
from terminal_sim.jit import Record, rule, unsigned


@rule
def onward_walk_s(world: World, passenger: Record, index: int) -> float:
    scene = world.observation.scene
    return world.onward_s[scene.layout, passenger.route, index] * scene.pace


@rule
def leads_on(world: World, passenger: Record, index: int) -> bool:
    """Returns whether they can complete their stage at a facility of its process, and go on from there."""
    facility = world.facilities[index]
    if passenger.was_rejected and facility.rejects:
        return False
    if facility.belts >= 0 and not may_have_their_bags(world, passenger, index):
        return False
    return onward_walk_s(world, passenger, index) < NEVER


@rule
def is_open_to(world: World, passenger: Record, index: int) -> bool:
    facility = world.facilities[index]
    serves_them = facility.servers > 0 and world.service_factors[passenger.passenger_class, index] > 0
    return serves_them and walk_s(world.observation, passenger.place, facility.front) < NEVER


@rule
def add_process(world: World, passenger: Record, index: int, for_kind: float) -> bool:
    """Adds a facility of the stage's process to the options, and returns whether they can use it."""
    if not (leads_on(world, passenger, index) and is_open_to(world, passenger, index)):
        return False
    option = add_option(world, passenger, index, for_kind)
    option.onward_s = onward_walk_s(world, passenger, index)
    option.latest_s = NEVER
    return True


@rule
def add_option(world: World, passenger: Record, index: int, for_kind: float) -> Record:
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
    option.taste = taste_for(passenger, facility, for_kind)
    return option


@rule
def taste_for_kind(passenger: Record, facility: Record) -> float:
    return normal_for(passenger.key, facility.kind_key)


@rule
def taste_for(passenger: Record, facility: Record, for_kind: float) -> float:
    """Returns a standard normal number, of which half is their taste for the facility's kind."""
    return (for_kind + normal_for(passenger.key, facility.key)) * math.sqrt(0.5)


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
