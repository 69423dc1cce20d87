"""A rule of choice that the product's simulator lacks: passengers look one step ahead, and err."""

import numpy as np

from terminal_sim.engine import drivers
from terminal_sim.engine.rules import TABLES_ARE_FULL, TIME_IS_UP
from terminal_sim.engine.state import NOBODY, World
from terminal_sim.jit import Records, unchecked

TEMPERATURE_MIN = 1.5


def choose(offers: Records, rng: np.random.Generator) -> int:
    """Returns a facility by the logit of its own reward. What may follow it counts for nothing."""
    rewards = offers["value"] - offers["completion"]
    errors = rng.gumbel(0, TEMPERATURE_MIN, len(offers))
    return int(offers["facility"][np.argmax(rewards + errors)])


def play(world: World, until_s: float, rng: np.random.Generator) -> World:
    """Runs the world until a moment, with every choice made by `choose`, and returns it."""
    offers = drivers.new_offers(world)
    move_on = unchecked(drivers.move_on, world, NOBODY, NOBODY, 0.0, offers)
    who = NOBODY
    facility = NOBODY
    while True:
        who, facility, _, count = move_on(world, who, facility, float(until_s), offers)
        if who == TIME_IS_UP:
            return world
        if who == TABLES_ARE_FULL:
            world = drivers.with_more_room(world)
        elif count:
            facility = choose(offers[:count], rng)
