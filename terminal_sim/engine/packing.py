"""A study's values, packed into the engine's arrays."""

import math
from collections.abc import Mapping, Sequence
from datetime import time

import numpy as np

from terminal_sim.behaviour.observation import SETTINGS
from terminal_sim.domain.capacity import capacities, service_times
from terminal_sim.domain.demand import ShowUp, ZoneDemand
from terminal_sim.domain.flights import Flight, flight_key
from terminal_sim.domain.layout import Layout, Route
from terminal_sim.domain.parts import STOP_KINDS, Behaviour
from terminal_sim.domain.steps import at
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.arrivals import ROUTE, Demand
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.state import ANNOUNCEMENT, CHANGE, FACILITY, FLIGHT, LEG, NEVER, NOBODY, Distribution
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


def pack_facilities(layout: Layout) -> Records:
    """Returns the facilities' records. Their servers and service times come with their first change."""
    terminal = layout.terminal
    rows = []
    for facility, front, exit_ in zip(terminal.facilities, layout.front, layout.exit, strict=True):
        area = terminal.areas[front]
        outside = terminal.area_index[area.inside or area.id]
        is_next_door = np.isfinite(layout.walk_s[front, outside] + layout.walk_s[outside, front])
        floor_m2 = area.floor_m2 / sum(other.area == area.id for other in terminal.facilities)
        places = facility.queue_places
        rows.append(
            {
                "key": key_of(facility.id),
                "kind_key": key_of(facility.kind),
                "usual_s": facility.service_s,
                "usual_international_s": facility.service_international_s or facility.service_s,
                "log_sd": math.sqrt(math.log1p(facility.service_cv**2)),
                "passage_s": facility.passage_s,
                "changed_s": -NEVER,
                "distribution": Distribution[facility.distribution.upper()],
                "kind_bit": _kind_bits([facility.kind]),
                "front": front,
                "exit": exit_,
                "outside": outside if is_next_door else front,
                "queue_places": floor_m2 // QUEUE_M2_PER_PERSON if places is None else places,
            }
            | dict.fromkeys(("first", "last", "first_outside"), NOBODY)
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
        times = service_times(study, facility.id)
        moments_s = np.union1d(servers[0], times[0])
        steps = zip(moments_s, at(servers, moments_s), at(times, moments_s), strict=True)
        changes += [(moment_s, index, count, *pair) for moment_s, count, pair in steps]
    return np.array(sorted(changes), dtype=CHANGE)


def pack_announcements(flights: Sequence[Flight]) -> Records:
    rows = [
        (at_s, number, by_s) for number, flight in enumerate(flights) for at_s, by_s in flight.announcements
    ]
    return np.array(sorted(rows), dtype=ANNOUNCEMENT)


def pack_deadlines(terminal: Terminal, flights: Sequence[Flight]) -> np.ndarray:
    """Returns each moment at which a stage or a gate closes, unless it is past before it is known."""
    known = [(-NEVER, flight.first_expected_s) for flight in flights]
    known += [(at_s, flight.expected_s(at_s)) for flight in flights for at_s, _ in flight.announcements]
    known_s, departures_s = np.reshape(known, (-1, 2, 1)).transpose(1, 0, 2)
    closes_min = np.array([terminal.boarding.closes_min, *(stage.closes_min for stage in terminal.stages)])
    deadlines_s = departures_s - 60 * closes_min
    return np.unique([*deadlines_s[deadlines_s >= known_s], NEVER])


def pack_types(terminal: Terminal) -> tuple[np.ndarray, np.ndarray]:
    """Returns the passenger types' paces and service factors."""
    usual_m_s, types = terminal.walking_m_s, terminal.passenger_types
    paces = [usual_m_s / (kind.walking_m_s or usual_m_s) for kind in types]
    factors = [
        [kind.service_factor_at(f.kind) if f.serves(kind) else 0 for f in terminal.facilities]
        for kind in types
    ]
    return np.array(paces), np.array(factors, dtype=float)


def pack_legs(terminal: Terminal, routes: Sequence[Route]) -> tuple[Records, np.ndarray]:
    """Returns each route's stages, and the list of facilities that they point into."""
    legs = np.zeros((len(routes), len(terminal.stages)), LEG)
    choices: list[int] = []
    for number, route in enumerate(routes):
        for index, next_stage in zip(route.stages, [*route.stages[1:], -1], strict=True):
            stage = terminal.stages[index]
            first = len(choices)
            choices += [
                facility for facility in terminal.of_kind(stage.process) if route.onward_s[facility] < NEVER
            ]
            later_min = max(
                [0, *(terminal.stages[later].closes_min for later in route.stages if later > index)]
            )
            stops = _kind_bits(stage.stops)
            legs[number, index] = (
                first,
                len(choices),
                next_stage,
                stops,
                60 * stage.closes_min,
                60 * later_min,
            )
    return legs, np.array(choices, dtype=np.uint32)


def pack_demand(
    study: Study, flights: Sequence[Flight], fitted: Mapping[str, ZoneDemand]
) -> tuple[Demand, list[list[Route]]]:
    """Returns the demand, and the routes in each layout.

    Zones are numbered as in `fitted`, and the rest come after its last.
    """
    terminal = study.terminal
    zones = list(fitted)
    curves: dict[tuple[str, time, bool], int] = {}
    type_curves = [kind.show_up for kind in terminal.passenger_types]
    show_up_s = [(curve or terminal.demand.show_up).quantiles_s() for curve in type_curves]
    first_routes: dict[frozenset[str], int] = {}
    rows = []
    for flight in flights:
        zone = fitted.get(flight.zone)
        curve = (
            flight.zone,
            time(flight.scheduled.hour) if zone else flight.scheduled.time(),
            flight.international,
        )
        if curve not in curves:
            curves[curve] = len(show_up_s)
            show_up_s.append(_show_up(terminal, flight, zone).quantiles_s())
        first_routes.setdefault(flight.allowed, len(first_routes) * len(type_curves))
        rows.append(
            {
                "key": key_of(flight_key(flight.name), flight.scheduled_s),
                "scheduled_s": flight.scheduled_s,
                "departure_s": flight.first_expected_s,
                "boarding_opens_s": flight.first_expected_s - 60 * terminal.boarding.opens_min,
                "gate_closes_s": flight.first_expected_s - 60 * terminal.boarding.closes_min,
                "per_seat": _per_seat(terminal, flight, zone) * flight.growth,
                "earlier_s": flight.earlier_s,
                "seats": flight.seats,
                "show_up": curves[curve],
                "first_route": first_routes[flight.allowed],
                "zone": zones.index(flight.zone) if zone else len(zones),
                "international": flight.international,
                "in_period": study.departs_in_period(flight),
            }
        )
    by_layout = [
        [layout.route(kind, allowed) for allowed in first_routes for kind in terminal.passenger_types]
        for layout in study.detours[0]
    ]
    routes = by_layout[0]
    limits = np.cumsum(
        [[kind.share_of(abroad) for kind in terminal.passenger_types] for abroad in (False, True)], axis=1
    )
    doors = np.cumsum([0, *(len(route.entrances) for route in routes)])
    demand = Demand(
        flights=records(FLIGHT, rows),
        show_up_s=np.array(show_up_s),
        type_limits=limits / limits[:, -1:],
        type_curves=np.array([number if curve else -1 for number, curve in enumerate(type_curves)]),
        routes=np.array(
            [(r.stages[0], doors[n], len(r.entrances)) for n, r in enumerate(routes)], dtype=ROUTE
        ),
        entrances=np.array([entrance for route in routes for entrance in route.entrances], dtype=np.int32),
    )
    return demand, by_layout


def _show_up(terminal: Terminal, flight: Flight, zone: ZoneDemand | None) -> ShowUp:
    if zone:
        return zone.show_up(flight.scheduled.hour)
    return terminal.demand.show_up_for(flight.scheduled, flight.international)


def _per_seat(terminal: Terminal, flight: Flight, zone: ZoneDemand | None) -> float:
    if zone:
        return zone.per_seat_of(flight.scheduled) * flight.relative_load(zone.load_factor)
    return terminal.demand.load_factor * flight.relative_load(terminal.demand.load_factor)


def _kind_bits(kinds: Sequence[str]) -> int:
    return sum(1 << bit for bit, kind in enumerate(STOP_KINDS) if kind in kinds)
