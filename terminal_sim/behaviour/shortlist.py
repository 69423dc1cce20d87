"""The options that can win a decision, and the most that the rest of the stage can be worth after a stop.

An option's worth depends on the plan around it only through the level of free time. So it is read once for
each level that a plan can reach, and not once for each plan.

Say that a near cafe is worth 5 minutes and costs a detour of 1. It sets a bar of 4 for restaurants, so one
that is worth 3 is left out. So is a shop that is worth -1, unless its time brings the passenger to a level
at which they like their gate more than a minute better.
"""

from typing import NamedTuple

import numpy as np

from terminal_sim.behaviour.observation import (
    KINDS,
    LEVELS,
    MIN_PER_S,
    MOST_STOPS,
    Observation,
    free_level,
    walk_s,
    worth,
)
from terminal_sim.jit import Record, Records, rule, unsigned

MOST_PROCESSES = 5
"""After a stop, a passenger imagines going on to one of so many: those that look best from the start."""
TIMING_ALLOWANCE = 0.5
"""Where the level of free time can change, a stop so many minutes worse may still win by its timing."""

EXTENT = np.dtype(
    [
        ("processes", "i8"),  # how many of each list are in use
        ("stops", "i8"),
        ("kinds", "i8"),  # one bit for each kind of stop that is listed
        ("lowest_level", "i8"),  # of free time, that a plan can reach
        ("highest_level", "i8"),
    ],
    align=True,
)
APPRAISAL = np.dtype([("worth", "f8", LEVELS), ("most", "f8", LEVELS)], align=True)
"""An option's worth at each level of free time, and the most that it is worth at that level or below."""


class Shortlist(NamedTuple):
    extent: Record
    processes: np.ndarray
    """Options, with the best first."""
    stops: np.ndarray
    appraisals: Records
    """By option."""
    bars: np.ndarray
    """[level, kind]: what the best stop of that kind is worth, less the detour to it."""
    gains: np.ndarray
    """[level, kind]: the most that a stop of that kind can add to a plan."""


def new_shortlist(most_options: int) -> Shortlist:
    return Shortlist(
        extent=np.zeros(1, EXTENT)[0],
        processes=np.zeros(MOST_PROCESSES, np.uint32),
        stops=np.zeros(MOST_STOPS, np.uint32),
        appraisals=np.zeros(most_options, APPRAISAL),
        bars=np.zeros((LEVELS, KINDS)),
        gains=np.zeros((LEVELS, KINDS)),
    )


@rule
def list_stops(observation: Observation, shortlist: Shortlist, process_value: float) -> None:
    """Lists the stops that may be worth making, once the processes are listed.

    A stop is listed if, at some level of free time and with no walk at all, it beats both making none and
    any other of its kind with the detour to that. A delay may pay for a loss, since some passengers like an
    option better when they have less time to spare, and since it discounts a process that is a loss.
    """
    scene, extent = observation.scene, shortlist.extent
    process = observation.options[shortlist.processes[0]]
    least_free_s = scene.free_s - _longest_plan_s(observation, process)
    extent.highest_level = free_level(observation.settings, scene.free_s)
    extent.lowest_level = free_level(observation.settings, least_free_s)
    gain_by_delay = _appraise_all(observation, shortlist)
    gain_by_delay += (1 - observation.settings.gamma**KINDS) * max(0.0, -process_value)
    _set_bars(observation, shortlist, process)
    stops = 0
    for option in range(scene.processes, scene.options):
        kind = observation.options[unsigned(option)].kind
        can_win = False
        for level in range(LEVELS):
            bar = max(shortlist.bars[level, kind], -gain_by_delay)
            can_win |= shortlist.appraisals[unsigned(option)].worth[level] >= bar
        shortlist.stops[unsigned(stops)] = option
        stops += int(can_win)  # an `if` here would be mispredicted half of the time
    extent.stops = stops
    _find_gains(observation, shortlist)


@rule
def listed_reward(
    observation: Observation, shortlist: Shortlist, option: int, place: int, elapsed_s: float
) -> float:
    """Returns what `reward` does, from the appraisal if that has it."""
    own = observation.options[unsigned(option)]
    there_s = walk_s(observation, place, own.place)
    free_s = observation.scene.free_s - elapsed_s
    free_here = free_level(observation.settings, free_s)
    free_there = free_level(observation.settings, free_s - there_s)
    if free_there == free_here and free_there >= shortlist.extent.lowest_level:
        return shortlist.appraisals[unsigned(option)].worth[unsigned(free_there)] - there_s * MIN_PER_S
    return worth(observation, own, free_here, free_there) - there_s * MIN_PER_S


@rule
def going_straight_on(observation: Observation, shortlist: Shortlist, place: int, elapsed_s: float) -> float:
    """Returns the reward of the best listed process."""
    best = -np.inf
    for rank in range(shortlist.extent.processes):
        option = shortlist.processes[unsigned(rank)]
        best = max(best, listed_reward(observation, shortlist, option, place, elapsed_s))
    return best


@rule
def completion_bound(
    observation: Observation, shortlist: Shortlist, place: int, elapsed_s: float, kinds_visited: int
) -> float:
    """Returns the most that the rest of the stage can be worth, to someone who has just made a stop.

    It takes each further stop and the process at their best level, and charges only the direct walk.
    """
    level = free_level(observation.settings, observation.scene.free_s - elapsed_s)
    level = unsigned(max(level, shortlist.extent.lowest_level))
    gain = 0.0
    for kind in range(KINDS):
        gain += 0.0 if kinds_visited & (1 << kind) else shortlist.gains[level, kind]
    ending = -np.inf
    for rank in range(shortlist.extent.processes):
        option = shortlist.processes[unsigned(rank)]
        there_s = walk_s(observation, place, observation.options[option].place)
        ending = max(ending, shortlist.appraisals[option].most[level] - there_s * MIN_PER_S)
    # Further stops discount an ending that is a loss.
    put_off = ending * observation.settings.gamma ** (KINDS - 1)
    return gain + max(ending, put_off)


@rule
def _appraise_all(observation: Observation, shortlist: Shortlist) -> float:
    """Appraises the listed processes and all stops. Returns the most that a liked one gains by a delay."""
    gain_by_delay = 0.0
    for rank in range(shortlist.extent.processes):
        gain = _appraise(observation, shortlist, shortlist.processes[unsigned(rank)])
        gain_by_delay = max(gain_by_delay, gain)
    for option in range(observation.scene.processes, observation.scene.options):
        gain = _appraise(observation, shortlist, option)
        is_liked = shortlist.appraisals[unsigned(option)].most[LEVELS - 1] > 0
        gain_by_delay = max(gain_by_delay, gain if is_liked else 0.0)
    return gain_by_delay


@rule
def _set_bars(observation: Observation, shortlist: Shortlist, process: Record) -> None:
    bars = shortlist.bars
    for level in range(LEVELS):
        for kind in range(KINDS):
            bars[level, kind] = -np.inf
    doubt = TIMING_ALLOWANCE if shortlist.extent.lowest_level < shortlist.extent.highest_level else 0.0
    for option in range(observation.scene.processes, observation.scene.options):
        stop = observation.options[unsigned(option)]
        handicap = _detour_s(observation, stop, process) * MIN_PER_S + doubt
        for level in range(LEVELS):
            bar = shortlist.appraisals[unsigned(option)].worth[level] - handicap
            bars[level, stop.kind] = max(bars[level, stop.kind], bar)


@rule
def _appraise(observation: Observation, shortlist: Shortlist, option: int) -> float:
    """Fills in an option's appraisal. Returns how much more it can be worth once free time has fallen."""
    own = observation.options[unsigned(option)]
    appraisal = shortlist.appraisals[unsigned(option)]
    most = -np.inf
    gain_by_delay = 0.0
    for level in range(LEVELS):
        value = -np.inf
        if shortlist.extent.lowest_level <= level <= shortlist.extent.highest_level:
            value = worth(observation, own, level, level)
            gain_by_delay = max(gain_by_delay, most - value)
        most = max(most, value)
        appraisal.worth[level] = value
        appraisal.most[level] = most
    return gain_by_delay


@rule
def _find_gains(observation: Observation, shortlist: Shortlist) -> None:
    gains = shortlist.gains
    for level in range(LEVELS):
        for kind in range(KINDS):
            gains[level, kind] = 0.0
    shortlist.extent.kinds = 0
    for rank in range(shortlist.extent.stops):
        option = shortlist.stops[unsigned(rank)]
        kind = observation.options[option].kind
        shortlist.extent.kinds |= observation.options[option].kind_bit
        for level in range(LEVELS):
            gains[level, kind] = max(gains[level, kind], shortlist.appraisals[option].most[level])


@rule
def _detour_s(observation: Observation, stop: Record, process: Record) -> float:
    here = observation.scene.place
    by_stop_s = walk_s(observation, here, stop.place) + walk_s(observation, stop.place, process.place)
    return max(0.0, by_stop_s - walk_s(observation, here, process.place))  # rounding could make it negative


@rule
def _longest_plan_s(observation: Observation, process: Record) -> float:
    """Returns how long it takes to go to the slowest stop of each kind and back, and then to a process."""
    scene = observation.scene
    total_s = walk_s(observation, scene.place, process.place)
    kind_bit = 0
    slowest_s = 0.0
    for option in range(scene.processes, scene.options):
        stop = observation.options[unsigned(option)]
        is_next_kind = stop.kind_bit != kind_bit  # the stops come kind by kind
        total_s += slowest_s if is_next_kind else 0.0
        away_s = 2 * walk_s(observation, scene.place, stop.place) + stop.wait_s + stop.stay_s
        slowest_s = away_s if is_next_kind else max(slowest_s, away_s)
        kind_bit = stop.kind_bit
    return total_s + slowest_s
