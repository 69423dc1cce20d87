"""Which flights a change means."""

import re
from collections.abc import Sequence

from calibration.errors import InputError, some
from terminal_sim.domain.errors import choices
from terminal_sim.domain.flights import Direction, flight_key
from terminal_sim.domain.hours import Within
from terminal_sim.domain.names import Meaning, ambiguity, likeliest
from terminal_sim.domain.rules import fits_any
from terminal_sim.domain.study import Study
from terminal_sim.domain.values import spelling
from terminal_sim.scenarios.changes import EVERY_FLIGHT

DIRECTIONS: dict[str, Direction] = {
    "arrival": "arrival",
    "arrivals": "arrival",
    "departure": "departure",
    "departures": "departure",
}


def flights_meant(study: Study, names: Sequence[str], window: Within) -> set[int]:
    """Return the numbers of the flights that one of the names means, and that are scheduled in the window."""
    spans_s = list(window.spans_s(study.days, study.terminal.timezone))
    is_in_window = study.flight_times.scheduled_in(spans_s)
    return {number for name in names for number in _named(study, name) if is_in_window[number]}


def without_direction(name: str) -> tuple[str, Direction | None]:
    """Return a name without a last word such as `arrivals`, and the direction which that word means."""
    rest, _, last = name.rpartition(" ")
    direction = DIRECTIONS.get(spelling(last))
    return (rest.strip() or EVERY_FLIGHT, direction) if direction else (name, None)


def _named(study: Study, name: str) -> Sequence[int]:
    """Return the flights that a name means. It is refused if, say, a flight and a gate are so called."""
    flights = study.flights
    if spelling(name) == EVERY_FLIGHT:
        return range(len(flights))
    meanings = _meanings(study, name)
    if not study.terminal.has_arrivals:  # with departures alone, a zone called like a sector is the zone
        meanings = [own for own in meanings if own.category not in ("sector", "airline")] or meanings
    if not meanings:
        category, _, rest = name.partition(" ")
        meanings = [meaning for meaning in _meanings(study, rest) if meaning.category == spelling(category)]
    rest, direction = without_direction(name)
    if direction and (not meanings or (rest == EVERY_FLIGHT and study.terminal.has_arrivals)):
        return [number for number in _named(study, rest) if flights[number].direction == direction]
    if not meanings:
        terminal = study.terminal
        known = [EVERY_FLIGHT, *(("arrivals", "departures") if terminal.has_arrivals else ())]
        known += [*terminal.zones, *(flight.name for flight in flights), *(f.sector for f in flights)]
        raise InputError(
            f"'{name}' is no flight in the period, nor a zone, gate, sector or airline with one.",
            choices(name, dict.fromkeys(known)),
        )
    first, *others = likeliest(name, meanings)
    if others:
        listed = {
            meaning.full_name: some(dict.fromkeys(flights[number].name for number in meaning.members))
            for meaning in (first, *others)
        }
        raise ambiguity(name, listed)
    return first.members


def _meanings(study: Study, name: str) -> list[Meaning[int]]:
    """Return the flights so called, with * for anything; and those of a zone, gate, sector or airline."""
    terminal = study.terminal
    flights = list(enumerate(study.flights))
    pattern = re.compile(re.escape(flight_key(name)).replace(r"\*", ".*"))
    places = {f.id for f in terminal.facilities_named(name)} if terminal.has_facility(name) else set()
    zones = {zone for zone in terminal.zones if spelling(zone) == spelling(name)}
    gates = (name,) if terminal.rules else ()
    found = {
        "flight": [number for number, flight in flights if pattern.fullmatch(flight_key(flight.name))],
        "zone": [number for number, flight in flights if (flight.moved_to or flight.zone) in zones],
        "gate": [n for n, flight in flights if flight.allowed & places or fits_any(flight.gate, gates)],
        "sector": [number for number, flight in flights if spelling(flight.sector) == spelling(name)],
        "airline": [
            number for number, flight in flights if name and spelling(flight.airline) == spelling(name)
        ],
    }
    return [Meaning(category, name, tuple(numbers)) for category, numbers in found.items() if numbers]
