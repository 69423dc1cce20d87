"""A study's terminal and timetable, packed into the engine's arrays."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from terminal_sim.behaviour.observation import SETTINGS
from terminal_sim.domain.capacity import capacities, service_times
from terminal_sim.domain.classes import PassengerClass
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.layout import Layout, Route
from terminal_sim.domain.parts import GATE, STOP_KINDS, Behaviour
from terminal_sim.domain.steps import at
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.state import (
    ANNOUNCEMENT,
    AREA,
    CHANGE,
    FACILITY,
    FLIGHT,
    LEG,
    NEVER,
    NOBODY,
    OUTSIDE,
    Distribution,
    Floor,
)
from terminal_sim.jit import Record, Records

QUEUE_M2_PER_PERSON = 1.2


def records(dtype: np.dtype, rows: Sequence[Mapping[str, object]]) -> Records:
    """Returns the rows as a structured array. Fields that a row does not name are zero."""
    return np.array([tuple(row.get(name, 0) for name in dtype.names or ()) for row in rows], dtype=dtype)


def pack_settings(behaviour: Behaviour) -> Record:
    row = {
        "free_limited_s": 60 * behaviour.free_time_min[0],
        "free_sufficient_s": 60 * behaviour.free_time_min[1],
        "queue_short_s": 60 * behaviour.queue_min[0],
        "queue_long_s": 60 * behaviour.queue_min[1],
        "margin_s": 60 * behaviour.margin_min,
        "alpha": behaviour.alpha,
        "gamma": behaviour.gamma,
        "rehearsals": behaviour.rehearsals,
        "is_flat": behaviour.learner == "flat",
    }
    return records(SETTINGS, [row])[0]


def pack_within(terminal: Terminal) -> np.ndarray:
    """Returns by [area, other] whether it is the other, or lies inside it."""
    index = terminal.area_index
    within = np.zeros((len(index), len(index)), dtype=bool)
    for area, row in index.items():
        within[row, [index[outer] for outer in terminal.enclosing(area)]] = True
    return within


def pack_floor(study: Study) -> Floor:
    terminal = study.terminal
    within = pack_within(terminal)
    next_place = np.array(
        [walks.next_place for layout in study.detours[0] for walks in layout.walks], np.uint16
    )
    area = study.layout.places.area.astype(np.int16)
    first_half = np.where(within[np.ix_(area, area)], area, area[:, None])
    return Floor(
        study.layout.places.area,
        next_place,
        first_half,
        len(study.layout.walks),
        float(terminal.slowest_walk),
    )


def pack_areas(terminal: Terminal) -> Records:
    areas = np.zeros(len(terminal.areas), AREA)
    areas["floor_m2"] = [area.floor_m2 for area in terminal.areas]
    areas["people"] = np.round([area.background for area in terminal.areas] @ pack_within(terminal))
    areas["outer"] = [terminal.area_index.get(area.inside or "", OUTSIDE) for area in terminal.areas]
    return areas


def pack_facilities(layout: Layout) -> Records:
    """Returns the facilities' records. Their servers and service times come with their first change."""
    terminal = layout.terminal
    reclaims = [facility.id for facility in terminal.facilities if terminal.is_belt(facility.kind)]
    walks_of_kind = dict(zip(terminal.processes, layout.walks_of_stage, strict=True))
    facilities_in = Counter(facility.area for facility in terminal.facilities)
    rows = []
    for facility, front, exit_ in zip(terminal.facilities, layout.front, layout.exit, strict=True):
        area = terminal.areas[front]
        outside = terminal.area_index[area.inside or area.id]
        walk_s = layout.walks[walks_of_kind.get(facility.kind, 0)].walk_s
        is_next_door = np.isfinite(walk_s[front, outside] + walk_s[outside, front])
        floor_m2 = area.floor_m2 / facilities_in[area.id]
        places = facility.queue_places
        rows.append(
            {
                "key": key_of("facility", facility.id),
                "kind_key": key_of(facility.kind),
                "usual_s": facility.service_s,
                "usual_international_s": facility.service_international_s or facility.service_s,
                "log_sd": math.sqrt(math.log1p(facility.service_cv**2)),
                "passage_s": facility.passage_s,
                "party_factor": facility.work_of_further_member,
                "rejects": facility.rejects,
                "speed_up": facility.pace.speed_up,
                "first_bag_s": 60 * facility.first_bag_min,
                "belts": reclaims.index(facility.id) if facility.id in reclaims else -1,
                "area": front,
                "spill_area": outside,
                "changed_s": -NEVER,
                "distribution": Distribution[facility.distribution.upper()],
                "kind_bit": _kind_bits([facility.kind]),
                "front": front,
                "exit": exit_,
                "outside": outside if is_next_door else front,
                "queue_places": floor_m2 // QUEUE_M2_PER_PERSON if places is None else places,
            }
            | dict.fromkeys(("first", "last", "last_with_priority", "first_outside"), NOBODY)
        )
    return records(FACILITY, rows)


def pack_stops(layout: Layout) -> np.ndarray:
    """Returns the stops by [place, kind, rank], with the nearest first."""
    by_kind = [np.array(layout.terminal.of_kind(kind), int) for kind in STOP_KINDS]
    ranked = np.full((len(layout.walk_s), len(by_kind), max(map(len, by_kind))), NOBODY, np.int32)
    for kind, stops in enumerate(by_kind):
        walks_s = layout.walk_s[:, layout.front[stops]]
        ranks = np.argsort(walks_s, axis=1, kind="stable")
        ranked[:, kind, : len(stops)] = np.where(np.sort(walks_s) < NEVER, stops[ranks], NOBODY)
    return ranked


def pack_changes(study: Study) -> Records:
    changes = []
    for index, (facility, servers) in enumerate(
        zip(study.terminal.facilities, capacities(study), strict=True)
    ):
        times = service_times(study, facility, servers)
        moments_s = np.union1d(servers[0], times[0])
        steps = zip(moments_s, at(servers, moments_s), at(times, moments_s), strict=True)
        changes += [(moment_s, index, count, *pair, True) for moment_s, count, pair in steps]
    return np.array(sorted(changes), dtype=CHANGE)


def pack_flights(study: Study) -> Records:
    flights = study.by_time
    boarding = study.terminal.boarding
    times_s = np.array([flight.first_expected_s for flight in flights])
    is_arrival = np.array([flight.is_arrival for flight in flights], bool)
    packed = np.zeros(len(flights), FLIGHT)
    packed["departure_s"] = np.where(is_arrival, NEVER, times_s)
    packed["boarding_opens_s"] = packed["departure_s"] - 60 * boarding.opens_min
    packed["gate_closes_s"] = packed["departure_s"] - 60 * boarding.closes_min
    packed["on_blocks_s"] = np.where(is_arrival, times_s, NEVER)
    packed["first_bag_s"] = packed["last_bag_s"] = NEVER
    packed["bags_later_s"] = [flight.bags_later_s for flight in flights]
    packed["belt"] = NOBODY
    packed["international"] = [study.terminal.is_international(flight) for flight in flights]
    packed["in_period"] = [study.is_in_period(flight) for flight in flights]
    return packed


def pack_announcements(flights: Sequence[Flight]) -> Records:
    rows = [
        (at_s, number, by_s) for number, flight in enumerate(flights) for at_s, by_s in flight.announcements
    ]
    return np.array(sorted(rows), dtype=ANNOUNCEMENT)


def pack_deadlines(terminal: Terminal, flights: Sequence[Flight]) -> np.ndarray:
    """Returns each moment at which a stage or a gate closes, unless it is past before it is known."""
    flights = [flight for flight in flights if not flight.is_arrival]
    known = [(-NEVER, flight.first_expected_s) for flight in flights]
    known += [(at_s, flight.expected_s(at_s)) for flight in flights for at_s, _ in flight.announcements]
    known_s, departures_s = np.reshape(known, (-1, 2, 1)).transpose(1, 0, 2)
    closes_min = np.array([terminal.boarding.closes_min, *(stage.closes_min for stage in terminal.stages)])
    deadlines_s = departures_s - 60 * closes_min
    return np.unique([*deadlines_s[deadlines_s >= known_s], NEVER])


def pack_treatment(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """Returns by [passenger class, facility] their service factors, and whether they have priority."""
    classes = study.layout.population.classes
    facilities = study.terminal.facilities
    factors = study.layout.population.service_factors()
    for facility_id, groups, factor in study.group_retimings:
        for passengers, own in zip(classes, factors, strict=True):
            if passengers.is_in(groups):
                own[study.terminal.facility_index[facility_id]] *= factor
    has_priority = np.zeros((len(classes), len(facilities)), bool)
    for index, facility in enumerate(facilities):
        if facility.priority_for:
            has_priority[:, index] = [passengers.is_in(facility.priority_for) for passengers in classes]
    return factors, has_priority


def pack_legs(
    layout: Layout, routes: Sequence[Route], classes: Sequence[PassengerClass]
) -> tuple[Records, np.ndarray]:
    """Returns each route's steps, and the list of facilities that they point into."""
    terminal = layout.terminal
    legs = np.zeros((len(routes), len(terminal.stages)), LEG)
    of_stage = [np.array(terminal.of_kind(stage.process)) for stage in terminal.stages]
    choices: list[int] = []
    for number, (route, passengers) in enumerate(zip(routes, classes, strict=True)):
        closes_s = [
            60 * terminal.stages[index].closes_min if passengers.market.outbound else 0
            for index in route.stages
        ]
        for step, index in enumerate(route.stages):
            stage = terminal.stages[index]
            leg = legs[number, index]
            leg["first"] = len(choices)
            choices += of_stage[index][route.onward_s[of_stage[index]] < NEVER].tolist()
            leg["end"] = len(choices)
            leg["next_stage"] = (*route.stages, -1)[step + 1]
            leg["stop_kinds"] = _kind_bits(stage.stops)
            leg["walks"] = layout.walks_of_stage[index]
            leg["boards"] = stage.process == GATE
            leg["closes_s"] = closes_s[step]
            leg["later_closes_s"] = max(closes_s[step + 1 :], default=0)
    return legs, np.array(choices, dtype=np.uint32)


def _kind_bits(kinds: Sequence[str]) -> int:
    return sum(1 << bit for bit, kind in enumerate(STOP_KINDS) if kind in kinds)
