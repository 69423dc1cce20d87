"""Who missed which flight, and why."""

from collections import Counter

import numpy as np

from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.state import NEVER, Status, World
from terminal_sim.jit import Record, Records
from terminal_sim.metrics.waits import visits_of

LATE = "late show-up"
SLOW = "slow journey"
LEAST_QUEUE_AS_CAUSE_S = 60
"""A shorter time in queues is not called the cause."""


def missed_flights(terminal: Terminal, world: World) -> Counter[tuple[int, str]]:
    """Counts those who missed a flight of the period, by (flight, cause).

    late show-up    they came too late for the direct way without any queue
    STAGE queue     otherwise, the stage in which they queued longest
    slow journey    they hardly queued: a long service, a stop or a detour was to blame
    """
    passengers = world.passengers
    visits = visits_of(world)
    has_missed = (passengers["status"] == Status.MISSED) & world.flights["in_period"][passengers["flight"]]
    if not has_missed.any():
        return Counter()
    who = np.flatnonzero(has_missed)
    visits = visits[has_missed[visits["passenger"]]]
    rows = np.searchsorted(who, visits["passenger"])

    queued_s = np.zeros((len(who), len(terminal.stages)))
    wait_s = np.minimum(visits["started_s"], visits["left_s"]) - visits["joined_s"]
    is_process = world.facilities["kind_bit"][visits["facility"]] == 0
    np.add.at(queued_s, (rows, visits["stage"]), np.where(is_process, wait_s.clip(0), 0))
    causes = np.array([f"{stage.id} queue" for stage in terminal.stages], object)[queued_s.argmax(axis=1)]
    causes[queued_s.sum(axis=1) < LEAST_QUEUE_AS_CAUSE_S] = SLOW

    is_late = np.ones(len(who), bool)  # as are those who never set off
    set_off, firsts = np.unique(rows, return_index=True)
    is_late[set_off] = _came_too_late(world, visits[firsts])
    causes[is_late] = LATE
    return Counter(zip(passengers["flight"][who].tolist(), causes, strict=True))


def _came_too_late(world: World, first_visits: Records) -> np.ndarray:
    """Returns whether each passenger came too late for the direct way.

    Whoever began with a stop had time to spare.
    """
    passengers = world.passengers[first_visits["passenger"]]
    flights = world.flights[passengers["flight"]]
    routes = passengers["route"]
    there_s = first_visits["arrived_s"]
    onward_s = world.onward_s[0, routes, first_visits["facility"]]
    served_s = {route: sum(_quickest_s(world, leg) for leg in world.legs[route]) for route in set(routes)}
    at_gate_s = there_s + onward_s * first_visits["pace"] + [served_s[route] for route in routes]
    closes_s = flights["departure_s"] - world.legs["closes_s"][routes, first_visits["stage"]]
    return (onward_s < NEVER) & ((there_s >= closes_s) | (at_gate_s >= flights["gate_closes_s"]))


def _quickest_s(world: World, leg: Record) -> float:
    """Returns the least time at a desk or lane. It is 0 for a gate, or a stage that the route leaves out."""
    facilities = world.facilities[world.choices[leg["first"] : leg["end"]]]
    if leg["next_stage"] < 0 or not len(facilities):
        return 0
    return float((facilities["usual_s"] + facilities["passage_s"]).min())
