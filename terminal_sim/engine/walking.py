"""Walking from area to area, more slowly in a crowd. Each change of area is a row of the table of moves."""

import math

from terminal_sim.engine.events import schedule
from terminal_sim.engine.state import OUTSIDE, World
from terminal_sim.jit import rule, unsigned

WEIDMANN_GAMMA = 1.913
JAM_DENSITY = 5.4
FREE_DENSITY = 0.2
"""All three are in people a square metre. Below the last, a crowd takes under 0.01% off anyone's speed."""


@rule
def speed_share(density: float, slowest: float) -> float:
    """Returns the share of their speed that people keep in a crowd, by Weidmann's relation."""
    if density < FREE_DENSITY:
        return 1.0
    return max(slowest, 1 - math.exp(-WEIDMANN_GAMMA * (1 / density - 1 / JAM_DENSITY)))


@rule
def move(world: World, who: int, target: int) -> None:
    """Puts a party in an area or outside. The areas around the old one and the new one count them too."""
    passenger = world.passengers[unsigned(who)]
    if passenger.area == target:
        return
    row = world.moves[unsigned(world.clock.moves)]
    world.clock.moves += 1
    row.time_s = world.clock.now_s
    row.passenger = who
    row.source = passenger.area
    row.target = target
    _count_in(world, passenger.area, -int(passenger.size))
    _count_in(world, target, int(passenger.size))
    passenger.area = target


@rule
def walk_on(world: World, who: int) -> None:
    """Takes a party into the next area on their way, and across it at the speed that its crowd now allows."""
    passenger = world.passengers[unsigned(who)]
    floor = world.floor
    area = OUTSIDE
    across_s = 0.0
    while passenger.place != passenger.destination:
        place = passenger.place
        step = floor.next_place[passenger.walks, place, passenger.destination]
        half_area = floor.first_half[step, place] if passenger.is_halfway else floor.first_half[place, step]
        if area != OUTSIDE and area != half_area:
            break
        area = half_area
        across_s += world.observation.walks_s[passenger.walks, place, step] / 2
        passenger.place = step if passenger.is_halfway else place
        passenger.is_halfway = not passenger.is_halfway
    pace = world.classes[passenger.passenger_class].pace
    if area != OUTSIDE:
        move(world, who, area)
        crossed = world.areas[unsigned(area)]
        pace /= speed_share(crossed.people / crossed.floor_m2, floor.slowest)
    passenger.pace = pace
    passenger.walked_s += across_s
    schedule(world, who, world.clock.now_s + across_s * pace)


@rule
def _count_in(world: World, area: int, people: int) -> None:
    while area != OUTSIDE:
        counted = world.areas[unsigned(area)]
        counted.people += people
        area = counted.outer
