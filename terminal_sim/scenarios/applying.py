"""A study as a scenario leaves it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, time, timedelta
from typing import cast
from zoneinfo import ZoneInfo

from calibration.errors import InputError, Place, choices, some
from terminal_sim.domain.clock import local_time, moment_s
from terminal_sim.domain.errors import errors_at
from terminal_sim.domain.flights import Flight, flight_key
from terminal_sim.domain.hours import Barrier, Override, Retiming, Within
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.offsets import require_one_clock_for
from terminal_sim.domain.study import LONGEST_LULL_DAYS, MAX_DAYS, Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import Frozen
from terminal_sim.domain.zones import allowed_facilities, require_route, zone_named
from terminal_sim.scenarios.changes import (
    AddFacility,
    AddFlight,
    Cancel,
    Delay,
    Grow,
    Move,
    NewFlight,
    ShiftShowUp,
)
from terminal_sim.scenarios.flight_names import flights_meant
from terminal_sim.scenarios.idle_changes import idle_notices
from terminal_sim.scenarios.scenario import Scenario

type FlightChange = Delay | Cancel | Move | Grow | ShiftShowUp


def with_scenario[S: Study](study: S, scenario: Scenario) -> S:
    """Returns the study as the scenario leaves it. The period stays as it is: see `with_room_for`."""
    if not scenario.changes:
        return study
    terminal = scenario.amend(study.terminal)
    effects = scenario.overrides(terminal, study.days)
    changed = replace(
        study,
        overrides=(*study.overrides, *(effect for effect in effects if isinstance(effect, Override))),
        retimings=(*study.retimings, *(effect for effect in effects if isinstance(effect, Retiming))),
        barriers=(*study.barriers, *(effect for effect in effects if isinstance(effect, Barrier))),
    )
    if terminal is not study.terminal:
        changed = _with_additions(changed, terminal)
    changed = replace(changed, notices=(*changed.notices, *idle_notices(changed, scenario)))
    for change, place, _ in scenario.changes:
        with errors_at(place):
            _require_one_clock(study, change)
            if isinstance(change, AddFlight):
                changed = _with_flight(changed, study.flights, change.add_flight, place)
            elif isinstance(change, FlightChange.__value__):
                changed = _with_changed_flights(changed, change, place)
    if not changed.flights:
        raise InputError(f"'{scenario.name}' leaves no flight.", "Cancel fewer.")
    with errors_at(Place(f"'{scenario.name}'")):
        _require_detours(changed)
    return changed


def with_room_for[S: Study](study: S, scenarios: Iterable[Scenario]) -> S:
    """Returns the study with a period that holds the scenarios' delayed and added flights and early comers.

    An end that the user has fixed stays.
    """
    spans = [with_scenario(study, scenario).flown_span_s for scenario in scenarios if scenario.changes]
    start_s = study.start_s if study.is_fixed[0] else min([study.start_s, *(start for start, _ in spans)])
    end_s = study.end_s if study.is_fixed[1] else max([study.end_s, *(end for _, end in spans)])
    added_s = max(study.start_s - start_s, end_s - study.end_s)
    if end_s - start_s > MAX_DAYS * 86_400 or added_s > LONGEST_LULL_DAYS * 86_400:
        days = (end_s - start_s) / 86_400
        raise InputError(
            f"An added flight makes the period {days:,.0f} days long.", "Look for a mistyped year."
        )
    return replace(study, start_s=start_s, end_s=end_s)


def _require_one_clock(study: Study, change: Frozen) -> None:
    times = [change.start, change.end] if isinstance(change, Within) else []
    if isinstance(change, Delay):
        times.append(change.announced)
    elif isinstance(change, AddFlight):
        times.append(change.add_flight.std)
    elif isinstance(change, AddFacility):
        times += [when for window in change.add_facility.open or () for when in (window.start, window.end)]
    require_one_clock_for(study.terminal, "a time here", times, flights_have_offsets=study.has_offsets)


def _with_additions[S: Study](study: S, terminal: Terminal) -> S:
    """Returns the study in the amended terminal.

    A limited flight may use a new facility in its zone, or beside one of that kind that it uses.
    """
    before = study.terminal
    added = terminal.facilities[len(study.terminal.facilities) :]

    def extended(zone: str, allowed: frozenset[str]) -> frozenset[str]:
        usual = {f.id for name in before.zones.get(zone, ()) for f in before.facilities_named(name)}
        in_zone = {f.id for name in terminal.zones.get(zone, ()) for f in terminal.facilities_named(name)}
        for new in added:
            own = [f for f in before.facilities if f.kind == new.kind and f.id in allowed]
            of_kind = {f.id for f in before.facilities if f.kind == new.kind}
            follows_zone = {f.id for f in own} == of_kind & usual
            if own and (any(f.area == new.area for f in own) or (follows_zone and new.id in in_zone)):
                allowed |= {new.id}
        return allowed

    limits = {key: extended(*key) for key in {(flight.zone, flight.allowed) for flight in study.flights}}
    flights = tuple(flight._replace(allowed=limits[flight.zone, flight.allowed]) for flight in study.flights)
    layout = lay_out(terminal)
    routes = [layout.route(kind, allowed) for allowed in limits.values() for kind in terminal.passenger_types]
    unused = [
        new.id
        for new in added
        if new.kind in terminal.queue_kinds
        and all(route.onward_s[terminal.facility_index[new.id]] == float("inf") for route in routes)
    ]
    notices = study.notices
    if unused:
        notices += (f"No flight may use {some(unused)}. Put it in an area that the flights' zone names.",)
    return replace(study, layout=layout, flights=flights, notices=notices)


def _with_flight[S: Study](study: S, schedule: Sequence[Flight], new: NewFlight, place: Place) -> S:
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


def _with_changed_flights[S: Study](study: S, change: FlightChange, place: Place) -> S:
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


def _require_detours(study: Study) -> None:
    """Everyone who may be in the terminal while a link is closed needs another way from their door."""
    layouts, steps = study.detours
    for (start_s, number), (end_s, _) in zip(steps, [*steps[1:], (float("inf"), 0)], strict=True):
        flights = study.during([(start_s, end_s)]).flights if number else ()
        for flight in {(f.allowed, f.international): f for f in flights}.values():
            for kind in study.terminal.passenger_types:
                usual, left = (layout.route(kind, flight.allowed) for layout in (layouts[0], layouts[number]))
                if kind.share_of(flight.international) and left.entrances != usual.entrances:
                    raise InputError(
                        f"with the link closed, '{kind.id}' passengers on {flight.name} have no way "
                        "to their gate.",
                        "Add a link for the detour, or move the flight.",
                    )
