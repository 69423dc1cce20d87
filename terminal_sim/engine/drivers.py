"""The rules as Python calls them: in one compiled loop, or a move at a time for the Mesa model."""

import numpy as np

from terminal_sim.engine import rules
from terminal_sim.engine.state import World
from terminal_sim.jit import entry


def play(world: World, until_s: float) -> World:
    """The compiled driver."""
    while _play(world, float(until_s)) == rules.VISITS_ARE_FULL:
        world = with_more_room(world)
    return world


def with_more_room(world: World) -> World:
    return world._replace(visits=np.concatenate([world.visits, np.empty_like(world.visits)]))


@entry
def _play(world: World, until_s: float) -> int:
    while True:
        who = rules.next_decision(world, until_s)
        if who < 0:
            return who
        rules.apply(world, who, rules.choose(world, who))


@entry
def next_choice(world: World, until_s: float) -> tuple[int, int]:
    """Who decides next, and the facility that they prefer."""
    who = rules.next_decision(world, until_s)
    return who, rules.choose(world, who) if who >= 0 else -1


@entry
def apply(world: World, who: int, facility: int) -> None:
    rules.apply(world, who, facility)
