"""Who missed which flight, and why."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NEVER, NOBODY, Status, World
from terminal_sim.jit import Records, entry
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
    who = np.flatnonzero(passengers["status"] == Status.MISSED)
    who = who[world.flights["in_period"][passengers["flight"][who]]]
    if not len(who):
        return Counter()
    missers = passengers.take(who)
    rows = np.full(len(passengers), NOBODY, np.int32)
    rows[who] = np.arange(len(who))
    queued_s = np.zeros((len(who), len(terminal.stages)))
    first_visits = np.full(len(who), NOBODY)
    gave_up = np.zeros(len(who), bool)
    _trace(visits_of(world), world.facilities, rows, queued_s, first_visits, gave_up)

    causes = np.array([f"{stage.id} queue" for stage in terminal.stages], object)[queued_s.argmax(axis=1)]
    causes[queued_s.sum(axis=1) < LEAST_QUEUE_AS_CAUSE_S] = SLOW

    inbound = missers["inbound"]
    connects = inbound != NOBODY
    short_s = _shortfall_s(study, world, missers, first_visits)
    causes[short_s >= 0] = np.where(connects, SHORT_CONNECTION, LATE)[short_s >= 0]

    # On time, they would have had so much longer. They lacked at most all that they queued, too.
    flights = study.by_time
    late_s = np.array([flights[n].actual_s - flights[n].scheduled_s if n != NOBODY else 0 for n in inbound])
    lacked_s = short_s + queued_s.sum(axis=1)
    # Whoever gave up in a queue would have waited on, so there the greater loss of time is the cause.
    lacked_s = np.where(gave_up, np.maximum(lacked_s, queued_s.sum(axis=1)), lacked_s)
    causes[(late_s > 0) & (late_s > lacked_s)] = LATE_INBOUND
    counted = Counter[Miss]()
    for flight, cause, first, size in zip(
        missers["flight"].tolist(), causes, inbound.tolist(), missers["size"].tolist(), strict=True
    ):
        counted[Miss(flight, cause, first)] += size
    return counted


def missed_table(study: Study, counts: Counter[Miss]) -> pd.DataFrame:
    """Returns a row for each flight and cause. Where passengers connect, it also names their `inbound`."""
    flights = study.by_time
    rows = [
        (
            flights[miss.flight].name,
            flights[miss.flight].scheduled.replace(tzinfo=None),
            miss.cause,
            float(count),
            "" if miss.inbound == NOBODY else flights[miss.inbound].name,
        )
        for miss, count in sorted(counts.items())
    ]
    table = pd.DataFrame(rows, columns=["flight", "std", "cause", "passengers", "inbound"])
    return table if study.terminal.types_of("connecting") else table.drop(columns="inbound")


@entry
def _trace(
    visits: Records,
    facilities: Records,
    rows: np.ndarray,
    queued_s: np.ndarray,
    first_visits: np.ndarray,
    gave_up: np.ndarray,
) -> None:
    """Fills in each row's time in queues by stage, its first visit, and whether its last ended in a queue."""
    for index in range(len(visits)):
        visit = visits[index]
        row = rows[visit.passenger]
        if row == NOBODY:
            continue
        if first_visits[row] == NOBODY:
            first_visits[row] = index
        gave_up[row] = visit.joined_s < NEVER and visit.started_s == NEVER
        if not facilities[visit.facility].kind_bit:
            queued_s[row, visit.stage] += max(0.0, min(visit.started_s, visit.left_s) - visit.joined_s)


def _shortfall_s(study: Study, world: World, missers: Records, first_visits: np.ndarray) -> np.ndarray:
    """Returns by how much each party was too late for the direct way. It is negative if they were not.

    The way begins where their first walk ended or, if they were too late to set off, at their entrance.
    """
    inbound = missers["inbound"]
    there_s = missers["arrival_s"] + np.where(inbound == NOBODY, 0, world.flights["announced_s"][inbound])
    places, stages = missers["place"].copy(), missers["stage"].copy()
    set_off = first_visits != NOBODY
    visits = world.visits.take(first_visits[set_off])
    there_s[set_off] = visits["arrived_s"]
    places[set_off] = visits["destination"]
    stages[set_off] = visits["stage"]
    paces = world.classes["pace"][missers["passenger_class"]]
    starts = list(
        zip(*(column.tolist() for column in (missers["route"], stages, places, paces)), strict=True)
    )
    gate_closes_s = 60.0 * study.terminal.boarding.closes_min
    ways = _Ways(world.legs, world.choices, world.facilities, world.observation.walks_s, gate_closes_s)
    done_s = np.empty((len(study.terminal.stages), len(world.facilities)))
    leads_s = {start: _least_lead_s(ways, done_s, *start) for start in set(starts)}
    return there_s + [leads_s[start] for start in starts] - world.flights["departure_s"][missers["flight"]]


class _Ways(NamedTuple):
    legs: Records
    choices: np.ndarray
    facilities: Records
    walks_s: np.ndarray
    gate_closes_s: float
    """Before departure."""


@entry
def _least_lead_s(ways: _Ways, done_s: np.ndarray, route: int, stage: int, place: int, pace: float) -> float:
    """Returns how long before departure a party must set off to meet each closing time without a queue.

    On the way it fills in by [stage, facility] how soon they can have passed each.
    """
    lead_s = 0.0
    before = NOBODY
    while stage >= 0:
        leg = ways.legs[route, stage]
        soonest_s = NEVER
        for index in ways.choices[leg.first : leg.end]:
            facility = ways.facilities[index]
            reached_s = pace * ways.walks_s[leg.walks, place, facility.front]
            if before != NOBODY:
                reached_s = NEVER
                last_leg = ways.legs[route, before]
                for last in ways.choices[last_leg.first : last_leg.end]:
                    walk_s = ways.walks_s[leg.walks, ways.facilities[last].exit, facility.front]
                    reached_s = min(reached_s, done_s[before, last] + pace * walk_s)
            soonest_s = min(soonest_s, reached_s)
            done_s[stage, index] = reached_s + facility.usual_s + facility.passage_s
        lead_s = max(lead_s, soonest_s + (ways.gate_closes_s if leg.boards else leg.closes_s))
        before = stage
        stage = leg.next_stage
    return lead_s
