"""What a change does to the flights: it adds, delays, cancels, moves, fills or unloads them."""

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
from terminal_sim.domain.passengers import SHARE_TOLERANCE, TraitValue, trait_shares
from terminal_sim.domain.routing import deboarding_of, require_route, require_routes, zone_named
from terminal_sim.domain.rules import Deboarding
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.scenarios.changes import (
    Cancel,
    ChangeDeboarding,
    Delay,
    DelayBags,
    Grow,
    Move,
    NewFlight,
    SetShares,
    ShiftShowUp,
)
from terminal_sim.scenarios.flight_moves import at_gates, moved, using
from terminal_sim.scenarios.flight_names import flights_meant

type FlightChange = Delay | Cancel | Move | Grow | ShiftShowUp | SetShares | DelayBags | ChangeDeboarding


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
    direction: Direction = "arrival" if new.std is None else "departure"
    others_zones = {flight.zone for flight in schedule if flight.direction == direction}
    if not own_zone and others_zones and all(others_zones):
        raise InputError("every other flight has a 'zone'.", choices("", terminal.zones))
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
    first = using(at_gates(first, terminal, new.gate), terminal, new.use)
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
    """Returns the study with a change made to those of the named flights to which it can apply."""
    _require_applicable(change, study.terminal)
    match change:
        case Delay(delay=names) | Cancel(cancel=names) | Move(move=names):
            chosen = flights_meant(study, names, change)
        case _:
            chosen = flights_meant(study, change.flights, change)
    if direction := only_direction(change):
        chosen = {number for number in chosen if study.flights[number].direction == direction}
    if not chosen:
        absent = f"{direction or 'flight'} is scheduled" if study.terminal.has_arrivals else "flight leaves"
        return replace(study, notices=(*study.notices, f"{place}: no such {absent} at those times."))
    changed = {n: _changed(study.flights[n], change, study.terminal) for n in chosen}
    flights = (changed.get(number, flight) for number, flight in enumerate(study.flights))
    study = replace(study, flights=tuple(filter(None, flights)))
    if isinstance(change, Move | SetShares):
        require_routes(study.layout, study.cohorts)
    return study


def only_direction(change: FlightChange) -> Direction | None:
    """Returns the direction of the flights that a change concerns, or None if it concerns both."""
    if isinstance(change, DelayBags | ChangeDeboarding):
        return "arrival"
    return "departure" if isinstance(change, ShiftShowUp) else None


def _require_applicable(change: FlightChange, terminal: Terminal) -> None:
    match change:
        case DelayBags() if not any(map(terminal.is_belt, terminal.processes)):
            raise InputError("the terminal has no reclaim for arriving bags.", "Add one to terminal.yaml.")
        case ChangeDeboarding() if not terminal.has_arrivals:
            raise InputError("the terminal has no arrivals.", "Add such a passenger type to terminal.yaml.")
        case SetShares(share=shares):
            values = [name for trait in terminal.traits.values() for name in trait]
            for name in shares:
                if name not in values:
                    raise InputError(f"'{name}' is no value of a trait.", choices(name, values))
            for name, trait in terminal.traits.items():
                total = sum(shares.get(value, 0) for value in trait)
                is_short = shares.keys() >= trait.keys() and total < 1 - SHARE_TOLERANCE
                if is_short or total > 1 + SHARE_TOLERANCE:
                    raise InputError(f"the shares of '{name}' add up to {total:g}.", "Make it 1.")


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
        case Move():
            return moved(flight, change, terminal)
        case SetShares():
            return _with_shares(flight, change.share, terminal)
        case DelayBags():
            return flight._replace(bags_later_s=flight.bags_later_s + 60 * change.bags_later_min)
        case ChangeDeboarding():
            return _with_deboarding(flight, change.deboarding, terminal)


def _with_shares(flight: Flight, wanted: dict[str, float], terminal: Terminal) -> Flight:
    """Returns the flight with other shares. Values that are not named keep the proportions that they had."""
    given = dict(flight.trait_shares)
    for trait in terminal.traits.values():
        if wanted.keys() & trait.keys():
            present = zip(trait, trait_shares(trait, flight.sector, given), strict=True)
            own_trait = {name: TraitValue(share={flight.sector: share}) for name, share in present}
            given |= zip(trait, trait_shares(own_trait, flight.sector, wanted), strict=True)
    return flight._replace(trait_shares=tuple(given.items()))


def _with_deboarding(flight: Flight, wanted: Deboarding, terminal: Terminal) -> Flight:
    """Returns the flight with another way of getting off. A door's first minute is not a bus's."""
    given = wanted.model_dump(exclude_unset=True)
    if "by" in given and wanted.by != deboarding_of(terminal, flight).by:
        given.setdefault("after_min", None)
    return flight._replace(deboarding=(*flight.deboarding, *given.items()))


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


def _sector(terminal: Terminal, new: NewFlight) -> str:
    if new.sector:
        return terminal.sector(new.sector).id
    alike = [sector.id for sector in terminal.sectors if sector.international == new.international]
    if len(alike) != 1 and len(terminal.sectors) > 1:
        raise InputError(
            "the flight's 'sector' is open.", choices("", [sector.id for sector in terminal.sectors])
        )
    return alike[0] if alike else terminal.sectors[0].id
