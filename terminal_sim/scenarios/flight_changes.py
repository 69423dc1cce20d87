"""What a change does to the flights: it adds, delays, cancels, moves or fills them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import cast
from zoneinfo import ZoneInfo

from calibration.errors import InputError, Place
from terminal_sim.domain.clock import local_time, moment_s
from terminal_sim.domain.cohorts import local_cohort
from terminal_sim.domain.errors import choices
from terminal_sim.domain.flights import Direction, Flight
from terminal_sim.domain.parts import GATE
from terminal_sim.domain.routing import allowed_facilities, require_route, require_routes, zone_named
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.scenarios.changes import (
    Cancel,
    Delay,
    Grow,
    Move,
    NewFlight,
    ShiftShowUp,
)
from terminal_sim.scenarios.flight_names import flights_meant

type FlightChange = Delay | Cancel | Move | Grow | ShiftShowUp


def with_flight[S: Study](study: S, schedule: Sequence[Flight], new: NewFlight, place: Place) -> S:
    """Returns the study with a further flight.

    One without a date flies on every day that has flights in `schedule`, also if those are cancelled.
    """
    terminal = study.terminal
    zone = study.terminal.timezone
    if isinstance(new.when, time):
        days = sorted({flight.scheduled.date() for flight in schedule})
        times = [datetime.combine(day, new.when, zone) for day in days]
    else:
        times = [new.when.astimezone(zone) if new.when.tzinfo else new.when.replace(tzinfo=zone)]
    own_zone = zone_named(new.zone, terminal)
    if not own_zone and all(flight.zone for flight in schedule):
        raise InputError("every other flight has a 'zone'.", choices("", terminal.zones))
    direction: Direction = "arrival" if new.std is None else "departure"
    first = Flight(
        new.flight,
        times[0],
        0,
        new.seats,
        new.load_factor,
        own_zone,
        _sector(terminal, new),
        frozenset(),
        direction,
    )
    if not terminal.types_of(journey := local_cohort(first).journey):
        raise InputError(
            f"the terminal has no {journey} passengers.", "Add such a passenger type to terminal.yaml."
        )
    first = _at_gates(first, terminal, new.gate)
    require_route(study.layout, first)
    added = [first._replace(scheduled=when) for when in times]
    if not {flight.id for flight in study.flights}.isdisjoint(flight.id for flight in added):
        raise InputError(f"{new.flight} is in the schedule already.", "Give it another name or time.")
    flights = tuple(sorted((*study.flights, *added), key=lambda flight: flight.scheduled_s))
    notices = study.notices
    if not any(map(study.is_in_period, added)):
        notices += (
            f"{place}: {new.flight} {'arrives' if first.is_arrival else 'leaves'} outside the period.",
        )
    return replace(study, flights=flights, notices=notices)


def with_changed_flights[S: Study](study: S, change: FlightChange, place: Place) -> S:
    match change:
        case Delay(delay=names) | Cancel(cancel=names) | Move(move=names):
            chosen = flights_meant(study, names, change)
        case _:
            chosen = flights_meant(study, change.flights, change)
    if not chosen:
        return replace(study, notices=(*study.notices, f"{place}: no such flight leaves at those times."))
    changed = {n: _changed(study.flights[n], change, study.terminal) for n in chosen}
    flights = (changed.get(number, flight) for number, flight in enumerate(study.flights))
    study = replace(study, flights=tuple(filter(None, flights)))
    if isinstance(change, Move):
        require_routes(study.layout, study.cohorts)
    return study


def _changed(flight: Flight, change: FlightChange, terminal: Terminal) -> Flight | None:
    match change:
        case Cancel():
            return None
        case Delay(announced=time() | datetime() as announced):
            return _with_announcement(flight, announced, 60 * change.minutes)
        case Delay():
            return flight._replace(delay_s=flight.delay_s + 60 * change.minutes)
        case Grow():
            return flight._replace(growth=flight.growth * (1 + change.grow))
        case ShiftShowUp():
            return flight._replace(earlier_s=flight.earlier_s + 60 * change.show_up_earlier_min)
        case Move(zone=str() as name):
            return _at_gates(flight._replace(moved_to=zone_named(name, terminal)), terminal, change.gate)
        case Move():
            gates = {terminal.facilities[index].id for index in terminal.of_kind(GATE)}
            moved = _at_gates(flight, terminal, change.gate)
            return moved._replace(allowed=(flight.allowed - gates) | (moved.allowed & gates))


def _with_announcement(flight: Flight, announced: time | datetime, by_s: float) -> Flight:
    """Returns the flight with an announced delay. A daily time is the last such before the flight's own."""
    zone = cast(ZoneInfo, flight.scheduled.tzinfo)
    if isinstance(announced, time):
        leaves = local_time(flight.actual_s, zone)
        day = leaves.date() if announced < leaves.time() else leaves.date() - timedelta(1)
        announced = datetime.combine(day, announced)
    at_s = moment_s(announced, zone)
    if at_s >= flight.expected_s(at_s):
        raise InputError(
            f"{flight.name} has {'arrived' if flight.is_arrival else 'left'} by {announced:%Y-%m-%d %H:%M}.",
            "Announce the delay earlier, or leave that flight out with 'from'.",
        )
    return flight._replace(announcements=tuple(sorted([*flight.announcements, (at_s, by_s)])))


def _at_gates(flight: Flight, terminal: Terminal, gates: Sequence[str]) -> Flight:
    """Returns the flight with the facilities that some gates, the rules and its zone give it."""
    flight = flight._replace(gate=gates[0] if gates else "")
    return flight._replace(allowed=allowed_facilities(terminal, flight, {GATE: "|".join(gates)}))


def _sector(terminal: Terminal, new: NewFlight) -> str:
    if new.sector:
        return terminal.sector(new.sector).id
    alike = [sector.id for sector in terminal.sectors if sector.international == new.international]
    if len(alike) != 1 and len(terminal.sectors) > 1:
        raise InputError(
            "the flight's 'sector' is open.", choices("", [sector.id for sector in terminal.sectors])
        )
    return alike[0] if alike else terminal.sectors[0].id
