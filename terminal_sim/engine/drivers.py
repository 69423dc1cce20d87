"""The rules as Python calls them: in one compiled loop, or a move at a time for the Mesa model."""

from collections.abc import Iterator

import numpy as np

from terminal_sim.behaviour import maxq
from terminal_sim.behaviour.observation import reward, walk_s
from terminal_sim.behaviour.tables import START, TIE
from terminal_sim.engine import journey, rules
from terminal_sim.engine.chunks import with_room
from terminal_sim.engine.observation import add_overlooked
from terminal_sim.engine.state import NOBODY, World
from terminal_sim.jit import Records, entry, rule, unsigned

OFFER = np.dtype(
    [("facility", "i8"), *((name, "f8") for name in ("walk_s", "wait_s", "value", "completion"))]
)
"""A legal option, as the passenger has weighed it."""


def play(world: World, until_s: float) -> World:
    """Runs the world until a moment in one compiled loop, and returns it."""
    while _play(world, float(until_s)) == rules.TABLES_ARE_FULL:
        world = with_more_room(world)
    return world


def with_more_room(world: World) -> World:
    """Returns the world with a visit table or a table of moves that is far longer, whichever is full."""
    if world.clock["visits"] == len(world.visits):
        return world._replace(visits=with_room(world.visits, len(world.visits)))
    return world._replace(moves=with_room(world.moves[: world.clock["moves"]], len(world.moves)))


@entry
def _play(world: World, until_s: float) -> int:
    while True:
        who = rules.next_decision(world, until_s)
        if who < 0:
            return who
        rules.apply(world, unsigned(who), rules.choose(world, unsigned(who)))


@entry
def move_on(
    world: World, who: int, facility: int, until_s: float, offers: Records
) -> tuple[int, int, int, int]:
    """Send whoever was last asked to a facility, unless that is NOBODY, and run to the next decision.

    Returns who must make it, or else why nobody must; the facility that they prefer; the place where they
    stand; and how many offers have been filled in for them. One call does all, since a call is dear.
    """
    if who >= 0:
        rules.apply(world, unsigned(who), unsigned(facility))
    who = rules.next_decision(world, until_s)
    if who < 0:
        return who, NOBODY, NOBODY, 0
    preferred = rules.choose(world, unsigned(who))
    scene = world.observation.scene
    if scene.options:
        _make_offers(world, who, preferred, offers)
    return who, int(preferred), int(scene.place), scene.options


@rule
def _make_offers(world: World, who: int, preferred: int, offers: Records) -> None:
    """Weighs every option for an agent, also those that the decision passed over.

    Now and then one of those turns out to be the best after all. Its value is then cut to that of the
    preferred one, so that an agent who takes the greatest value chooses as the compiled driver does.
    """
    observation = world.observation
    scene = observation.scene
    if not observation.settings.is_flat:
        maxq.learn_the_rest(observation, world.tables)
    weighed = scene.options
    add_overlooked(world, world.passengers[who])
    preferred_value = 0.0
    for index in range(scene.options):
        option = observation.options[index]
        learned = world.tables.entries[START, index]
        offer = offers[index]
        offer.facility = option.facility
        offer.wait_s = option.wait_s
        offer.walk_s = walk_s(observation, scene.place, option.place)
        offer.completion = learned.c if index < weighed else 0.0
        offer.value = (
            learned.v + learned.c if index < weighed else reward(observation, option, scene.place, 0.0)
        )
        if option.facility == preferred:
            preferred_value = offer.value

    highest = preferred_value - 2 * TIE  # at a tie, the earlier option wins
    for offer in offers[: scene.options]:
        if offer.facility == preferred:
            highest = preferred_value
        excess = max(0.0, offer.value - highest)
        offer.value -= excess
        offer.completion -= excess if world.facilities[offer.facility].kind_bit else 0.0


@entry
def remove(world: World, who: int) -> None:
    """Takes a passenger who is inside out of the terminal."""
    journey.remove(world, who)


def new_offers(world: World) -> Records:
    return np.zeros(len(world.observation.options), OFFER)


def decisions(world: World, until_s: float) -> Iterator[int]:
    """Yields the facility of each choice in turn.

    Meanwhile the observation and tables are those behind it.
    """
    who = NOBODY
    facility = NOBODY
    offers = new_offers(world)
    while True:
        who, facility, _, _ = move_on(world, who, facility, float(until_s), offers)
        if who == rules.TIME_IS_UP:
            return
        if who == rules.TABLES_ARE_FULL:
            world = with_more_room(world)
        else:
            yield facility
