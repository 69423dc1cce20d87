"""The rest of a stage as a passenger imagines it: the small decision process that a learner solves.

The engine fills in an observation at each decision. Queues stay as they were seen then. Choosing a stop
leads to another choice; choosing a process ends the stage.
"""

from typing import NamedTuple

import numpy as np

from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.jit import Record, Records, rule, unsigned

STOPS_PER_KIND = 3
"""A passenger weighs only the nearest few open stops of each kind."""

KINDS = len(STOP_KINDS)
MOST_STOPS = STOPS_PER_KIND * KINDS
MIN_PER_S = 1 / 60
LEVELS = 3
"""Free time has so many levels, and so has a queue."""
LEVEL_PAIRS = LEVELS * LEVELS
LONG, MEDIUM, SHORT = range(LEVELS)

SETTINGS = np.dtype(
    [
        ("free_limited_s", "f8"),
        ("free_sufficient_s", "f8"),
        ("queue_short_s", "f8"),
        ("queue_long_s", "f8"),
        ("margin_s", "f8"),
        ("alpha", "f8"),
        ("gamma", "f8"),
        ("rehearsals", "i8"),
        ("is_flat", "?"),
    ],
    align=True,
)

SCENE = np.dtype(
    [
        ("free_s", "f8"),  # until departure or, for those who have arrived, the first bag
        ("taste_for_time", "f8"),
        ("taste_for_queue", "f8"),
        ("pace", "f8"),  # how many times as long as usual they take to walk
        ("layout", "u4"),  # which links are open to them
        ("walks", "u4"),  # those of that layout which their stage's regions allow
        ("place", "u4"),
        ("kinds_visited", "i8"),  # one bit for each kind of stop
        ("stage_state", "u4"),  # the pair of levels with which the stage began
        ("process_queue", "u4"),  # the level of the shortest queue for the process that they look at
        ("processes", "i8"),  # options[:processes] are the stage's process
        ("options", "i8"),  # options[processes:options] are stops, until a Mesa agent is shown the rest
    ],
    align=True,
)

OPTION = np.dtype(
    [
        ("wait_s", "f8"),
        ("stay_s", "f8"),
        ("onward_s", "f8"),  # a process's walk to the journey's end
        ("latest_s", "f8"),  # from now: reaching a stop any later would put the flight at risk
        ("taste", "f8"),
        ("facility", "u4"),
        ("place", "u4"),
        ("kind_bit", "i4"),  # 0 for a process
        ("kind", "u4"),  # of a stop: the number of that bit
        ("queue_level", "u4"),
        ("first_row", "u4"),
    ],
    align=True,
)

REWARD = np.dtype([("mu", "f4"), ("sigma", "f4"), ("reads", "i8")], align=True)

_TO_UNIT_VARIANCE = 1 / np.sqrt([1.0, 2.0, 3.0])


class Observation(NamedTuple):
    scene: Record
    settings: Record
    options: Records
    rewards: Records
    walks_s: np.ndarray
    """[walks, from, to], at the usual speed and without a crowd."""


@rule
def walk_s(observation: Observation, start: int, end: int) -> float:
    """Returns how long this passenger takes from one place to another. Infinite where there is no way."""
    scene = observation.scene
    return observation.walks_s[scene.walks, unsigned(start), unsigned(end)] * scene.pace


@rule
def free_level(settings: Record, free_s: float) -> int:
    return int(free_s >= settings.free_limited_s) + int(free_s >= settings.free_sufficient_s)


@rule
def queue_level(settings: Record, wait_s: float) -> int:
    """Returns a queue's level. It goes by how long the queue takes, so that desks and lanes compare."""
    return int(wait_s < settings.queue_long_s) + int(wait_s < settings.queue_short_s)


@rule
def level_pair(free: int, queue: int) -> int:
    """Numbers the pairs of a level of free time and a level of queue, from 0 to 8."""
    return LEVELS * free + queue


@rule
def is_legal(
    observation: Observation, option: Record, place: int, elapsed_s: float, kinds_visited: int
) -> bool:
    """Returns whether an option can be reached, is the first of its kind, and does not cost the flight."""
    reached_s = elapsed_s + walk_s(observation, place, option.place)
    return not kinds_visited & option.kind_bit and reached_s < option.latest_s


@rule
def duration_s(observation: Observation, option: Record, place: int) -> float:
    return walk_s(observation, place, option.place) + option.wait_s + option.stay_s


@rule
def cost_min(observation: Observation, option: Record, place: int) -> float:
    """Returns the minutes spent walking and waiting."""
    return (walk_s(observation, place, option.place) + option.wait_s + option.onward_s) * MIN_PER_S


@rule
def row_of(observation: Observation, option: Record, place: int, elapsed_s: float) -> int:
    """Returns where the reward table has this action in this state."""
    free_s = observation.scene.free_s - elapsed_s
    free_there = free_level(observation.settings, free_s - walk_s(observation, place, option.place))
    return _row(observation.scene, option, free_level(observation.settings, free_s), free_there)


@rule
def reward(observation: Observation, option: Record, place: int, elapsed_s: float) -> float:
    """Returns what an option is worth to this passenger, less the minutes of walking to it."""
    settings = observation.settings
    there_s = walk_s(observation, place, option.place)
    free_s = observation.scene.free_s - elapsed_s
    free_here, free_there = free_level(settings, free_s), free_level(settings, free_s - there_s)
    return worth(observation, option, free_here, free_there) - there_s * MIN_PER_S


@rule
def worth(observation: Observation, option: Record, free_here: int, free_there: int) -> float:
    """Returns this passenger's liking for an option, less the minutes of waiting and of the onward walk.

    The levels are those of their free time as they set off, and as they get there.
    """
    row = _row(observation.scene, option, free_here, free_there)
    observation.rewards[unsigned(row)].reads += 1
    liked = liking(observation, row, free_there, option.queue_level, option.taste)
    return liked - (option.wait_s + option.onward_s) * MIN_PER_S


@rule
def liking(observation: Observation, row: int, free_there: int, queue_there: int, taste: float) -> float:
    """Returns this passenger's draw from a row of the table, mu + sigma z.

    The factors of z are the passenger's for good, so tastes do not change with the state.
    """
    time = free_there - 1
    queue = queue_there - 1
    z = observation.scene.taste_for_time * time + observation.scene.taste_for_queue * queue + taste
    z *= _TO_UNIT_VARIANCE[unsigned(time * time + queue * queue)]
    return observation.rewards[unsigned(row)].mu + observation.rewards[unsigned(row)].sigma * z


@rule
def process_row(scene: Record, free_there: int, queue_there: int) -> int:
    """Returns which of a process's own rows holds a state."""
    return LEVEL_PAIRS * scene.stage_state + level_pair(free_there, queue_there)


@rule
def _row(scene: Record, option: Record, free_here: int, free_there: int) -> int:
    if not option.kind_bit:
        return option.first_row + process_row(scene, free_there, option.queue_level)
    turning_aside = process_row(scene, free_here, scene.process_queue)
    return option.first_row + LEVEL_PAIRS * turning_aside + level_pair(free_there, option.queue_level)
