"""Who missed which flight, and why."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NEVER, NOBODY, Status, World
from terminal_sim.jit import Record, Records
from terminal_sim.metrics.waits import visits_of

LATE = "late show-up"
LATE_INBOUND = "late inbound flight"
SHORT_CONNECTION = "short connection"
SLOW = "slow journey"
LEAST_QUEUE_AS_CAUSE_S = 60
"""A shorter time in queues is not called the cause."""


class Miss(NamedTuple):
    """A flight that some missed, and why. The flights are numbered as in `Study.by_time`."""

    flight: int
    cause: str
    inbound: int
    """The flight that they came on, or NOBODY."""


def missed_flights(study: Study, world: World) -> Counter[Miss]:
    """Counts those who missed a flight of the period.

    late show-up           they came too late for the direct way without any queue
    late inbound flight    they would have made it had their first flight been on time
    short connection       they connected, and came too late for the direct way even so
    STAGE queue            otherwise, the stage in which they queued longest
    slow journey           they hardly queued: a long service, a stop, a crowd or a detour was to blame
    """
    terminal = study.terminal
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

    missers = passengers[who]
    inbound = missers["inbound"]
    connects = inbound != NOBODY
    came_s = missers["arrival_s"] + np.where(connects, world.flights["announced_s"][inbound], 0)
    # Those who never set off came after their gate or their first stage had closed.
    at_gate_s = came_s + _direct_s(world, missers)
    short_s = np.maximum(0, at_gate_s - world.flights["gate_closes_s"][missers["flight"]])
    set_off, firsts = np.unique(rows, return_index=True)
    short_s[set_off] = _shortfall_s(world, visits[firsts])
    causes[short_s >= 0] = np.where(connects, SHORT_CONNECTION, LATE)[short_s >= 0]

    # On time, they would have had so much longer. They lacked at most all that they queued, too.
    flights = study.by_time
    late_s = np.array([flights[n].actual_s - flights[n].scheduled_s if n != NOBODY else 0 for n in inbound])
    causes[(late_s > 0) & (late_s > short_s + queued_s.sum(axis=1))] = LATE_INBOUND
    counted = Counter[Miss]()
    for flight, cause, first, size in zip(
        missers["flight"].tolist(), causes, inbound.tolist(), missers["size"].tolist(), strict=True
    ):
        counted[Miss(flight, cause, first)] += size
    return counted


def _shortfall_s(world: World, first_visits: Records) -> np.ndarray:
    """Returns by how much each party was too late for the direct way. It is negative if they were not.

    Whoever began with a stop had time to spare.
    """
    passengers = world.passengers[first_visits["passenger"]]
    flights = world.flights[passengers["flight"]]
    routes = passengers["route"]
    there_s = first_visits["arrived_s"]
    onward_s = world.onward_s[0, routes, first_visits["facility"]]
    at_gate_s = there_s + onward_s * first_visits["pace"] + _served_s(world, routes)
    closes_s = flights["departure_s"] - world.legs["closes_s"][routes, first_visits["stage"]]
    return np.where(
        onward_s < NEVER, np.maximum(there_s - closes_s, at_gate_s - flights["gate_closes_s"]), -1
    )


def _direct_s(world: World, passengers: Records) -> np.ndarray:
    """Returns how long those who are still at their entrance would take to the gate without any queue."""
    walks_s = np.zeros(len(passengers))
    for row in np.flatnonzero(passengers["visit"] == NOBODY):
        place, route, stage = passengers[["place", "route", "stage"]][row]
        leg = world.legs[route, stage]
        options = world.choices[leg["first"] : leg["end"]]
        there_s = world.observation.walks_s[leg["walks"], place, world.facilities["front"][options]]
        walks_s[row] = (there_s + world.onward_s[0, route, options]).min()
    paces = world.classes["pace"][passengers["passenger_class"]]
    return walks_s * paces + _served_s(world, passengers["route"])


def _served_s(world: World, routes: np.ndarray) -> np.ndarray:
    """Returns the least time at the desks and lanes of each route."""
    by_route = {route: sum(_quickest_s(world, leg) for leg in world.legs[route]) for route in set(routes)}
    return np.array([by_route[route] for route in routes])


def _quickest_s(world: World, leg: Record) -> float:
    """Returns the least time at a desk or lane. It is 0 for a gate, or a stage that the route leaves out."""
    facilities = world.facilities[world.choices[leg["first"] : leg["end"]]]
    if leg["boards"] or not len(facilities):
        return 0
    return float((facilities["usual_s"] + facilities["passage_s"]).min())
