"""What a change does to the flights: it adds, delays, cancels, moves or fills them."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import cast
from zoneinfo import ZoneInfo

from calibration.errors import InputError, Place
from terminal_sim.domain.clock import local_time, moment_s
from terminal_sim.domain.errors import choices
from terminal_sim.domain.flights import Flight, flight_key
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.zones import allowed_facilities, require_route, zone_named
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
    if isinstance(new.std, time):
        days = sorted({flight.scheduled.date() for flight in schedule})
        times = [datetime.combine(day, new.std, zone) for day in days]
    else:
        times = [new.std.astimezone(zone) if new.std.tzinfo else new.std.replace(tzinfo=zone)]
    own_zone = zone_named(new.zone, terminal)
    if not own_zone and all(flight.zone for flight in schedule):
        raise InputError("every other flight has a 'zone'.", choices("", terminal.zones))
    allowed = _allowed(terminal, own_zone, new.gate)
    require_route(study.layout, allowed, new.international)
    taken = {(flight.scheduled_s, flight_key(flight.name)) for flight in study.flights}
    if any((when.timestamp(), flight_key(new.flight)) in taken for when in times):
        raise InputError(f"{new.flight} is in the schedule already.", "Give it another name or time.")
    added = [
        Flight(new.flight, when, 0, new.seats, new.load_factor, own_zone, new.international, allowed)
        for when in times
    ]
    flights = tuple(sorted((*study.flights, *added), key=lambda flight: flight.scheduled_s))
    notices = study.notices
    if not any(map(study.departs_in_period, added)):
        notices += (f"{place}: {new.flight} leaves outside the period.",)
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
    for allowed, international in {(f.allowed, f.international) for f in changed.values() if f}:
        require_route(study.layout, allowed, international)
    flights = (changed.get(number, flight) for number, flight in enumerate(study.flights))
    return replace(study, flights=tuple(filter(None, flights)))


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
            zone = zone_named(name, terminal)
            return flight._replace(moved_to=zone, allowed=_allowed(terminal, zone, change.gate))
        case Move():
            gates = {terminal.facilities[index].id for index in terminal.of_kind("gate")}
            return flight._replace(allowed=flight.allowed - gates | _allowed(terminal, "", change.gate))


def _with_announcement(flight: Flight, announced: time | datetime, by_s: float) -> Flight:
    """Returns the flight with an announced delay. A daily time is the last such before the departure."""
    zone = cast(ZoneInfo, flight.scheduled.tzinfo)
    if isinstance(announced, time):
        leaves = local_time(flight.departure_s, zone)
        day = leaves.date() if announced < leaves.time() else leaves.date() - timedelta(1)
        announced = datetime.combine(day, announced)
    at_s = moment_s(announced, zone)
    if at_s >= flight.expected_s(at_s):
        raise InputError(
            f"{flight.name} has left by {announced:%Y-%m-%d %H:%M}.",
            "Announce the delay earlier, or leave that flight out with 'from'.",
        )
    return flight._replace(announcements=tuple(sorted([*flight.announcements, (at_s, by_s)])))


def _allowed(terminal: Terminal, zone: str, gates: Sequence[str]) -> frozenset[str]:
    return allowed_facilities(
        terminal, zone, dict.fromkeys(terminal.queue_kinds, "") | {"gate": "|".join(gates)}
    )
