"""A glance at many facilities: what each would be worth to a passenger if its queue suited them.

A glance needs only the walk and a taste, and costs a fraction of a look at the queue. Only a facility that
comes near the best that has been looked at needs a look of its own. So when queues are long, all get one.
"""

from terminal_sim.behaviour.observation import (
    LONG,
    MEDIUM,
    MIN_PER_S,
    SHORT,
    free_level,
    liking,
    process_row,
    walk_s,
)
from terminal_sim.engine.options import onward_walk_s, taste_for
from terminal_sim.engine.state import NEVER, World
from terminal_sim.jit import Record, rule, unsigned

MOST_WITHOUT_GLANCE = 6
"""With no more facilities than this, each gets a look."""
GLANCE_ALLOWANCE = 3.0
"""A facility that is so many minutes worse from here may yet be the best after a stop."""


@rule
def glance(world: World, passenger: Record, leg: Record, for_kind: float) -> int:
    """Fills in `world.glances` for the facilities of a leg, and returns the number of the best."""
    observation = world.observation
    free = free_level(observation.settings, observation.scene.free_s)
    any_facility = world.choices[unsigned(leg.first)]
    queue, least_wait_s = _favourite_queue(world, passenger, any_facility, free, for_kind)
    row = process_row(observation.scene, free, queue)
    favourite, best = 0, -NEVER
    for number in range(leg.end - leg.first):
        index = world.choices[unsigned(leg.first + number)]
        facility = world.facilities[index]
        taste = taste_for(passenger, facility, for_kind)
        liked = liking(observation, _first_row(world, passenger, index) + row, free, queue, taste)
        there_s = walk_s(observation, passenger.place, facility.front)
        value = liked - (there_s + least_wait_s + onward_walk_s(world, passenger, index)) * MIN_PER_S
        world.glances[unsigned(number)] = value
        favourite = number if value > best else favourite
        best = max(best, value)
    return favourite


@rule
def _favourite_queue(
    world: World, passenger: Record, index: int, free: int, for_kind: float
) -> tuple[int, float]:
    """Returns the level of queue that suits them best at a facility, and the least wait at that level."""
    observation = world.observation
    settings = observation.settings
    taste = taste_for(passenger, world.facilities[index], for_kind)
    favourite, favourite_s, best = SHORT, 0.0, -NEVER
    for queue, wait_s in ((SHORT, 0.0), (MEDIUM, settings.queue_short_s), (LONG, settings.queue_long_s)):
        row = _first_row(world, passenger, index) + process_row(observation.scene, free, queue)
        value = liking(observation, row, free, queue, taste) - wait_s * MIN_PER_S
        if value > best:
            favourite, favourite_s, best = queue, wait_s, value
    return favourite, favourite_s


@rule
def _first_row(world: World, passenger: Record, index: int) -> int:
    """Returns where a facility's rewards start. One that nobody can reach has none, and any will do."""
    return max(0, world.first_row[passenger.stage, index])
