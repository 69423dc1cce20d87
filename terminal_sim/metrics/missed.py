"""Who missed which flight, and why."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NOBODY, Status, World
from terminal_sim.jit import Records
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
    short_s = _shortfall_s(study, world, missers, visits, rows)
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


def _shortfall_s(
    study: Study, world: World, missers: Records, visits: Records, rows: np.ndarray
) -> np.ndarray:
    """Returns by how much each party was too late for the direct way. It is negative if they were not.

    The way begins where their first walk ended or, if they were too late to set off, at their entrance.
    `rows` says whose each visit is.
    """
    inbound = missers["inbound"]
    there_s = missers["arrival_s"] + np.where(inbound == NOBODY, 0, world.flights["announced_s"][inbound])
    places, stages = missers["place"].copy(), missers["stage"].copy()
    set_off, firsts = np.unique(rows, return_index=True)
    there_s[set_off] = visits["arrived_s"][firsts]
    places[set_off] = visits["destination"][firsts]
    stages[set_off] = visits["stage"][firsts]
    paces = world.classes["pace"][missers["passenger_class"]]
    starts = list(
        zip(*(column.tolist() for column in (missers["route"], stages, places, paces)), strict=True)
    )
    leads_s = {start: _least_lead_s(study, world, *start) for start in set(starts)}
    return there_s + [leads_s[start] for start in starts] - world.flights["departure_s"][missers["flight"]]


def _least_lead_s(study: Study, world: World, route: int, stage: int, place: int, pace: float) -> float:
    """Returns how long before departure a party must set off to meet each closing time without a queue."""
    places, elapsed_s, lead_s = np.array([place]), np.zeros(1), 0.0
    while stage >= 0:
        leg = world.legs[route, stage]
        facilities = world.facilities[world.choices[leg["first"] : leg["end"]]]
        walks_s = world.observation.walks_s[leg["walks"]][np.ix_(places, facilities["front"])]
        reached_s = (elapsed_s[:, None] + pace * walks_s).min(axis=0)
        closes_s = 60 * study.terminal.boarding.closes_min if leg["boards"] else leg["closes_s"]
        lead_s = max(lead_s, reached_s.min() + closes_s)
        places, elapsed_s = facilities["exit"], reached_s + facilities["usual_s"] + facilities["passage_s"]
        stage = leg["next_stage"]
    return lead_s
