"""A scenario's changes as sentences, with each name replaced by the facilities that it means."""

from collections.abc import Iterable, Sequence
from datetime import datetime, time

from calibration.errors import some
from terminal_sim.domain.hours import Within
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import Frozen, spelling
from terminal_sim.scenarios.changes import (
    EVERY_FLIGHT,
    AddArea,
    AddFacility,
    AddFlight,
    AddLink,
    Cancel,
    Close,
    CloseLink,
    Delay,
    Grow,
    Limit,
    Move,
    OfServers,
    Open,
    Resize,
    Service,
    ShiftShowUp,
)
from terminal_sim.scenarios.scenario import Scenario
from terminal_sim.scenarios.server_changes import facilities_meant, server_rules

MOST_NAMES = 10


def changes_in_words(scenario: Scenario, amended: Terminal) -> list[str]:
    """Return a sentence for each change. The terminal is the one with the scenario's additions."""
    return [f"{_words(listed.change, amended)}." for listed in scenario.changes]


def _words(change: Frozen, terminal: Terminal) -> str:
    match change:
        case Close() | Open() | Resize() | Limit():
            return _of_servers(change, terminal) + _when(change)
        case Service():
            how_long = (
                f"{change.factor:g} times as long" if change.factor else f"{change.service_s:g} seconds"
            )
            places = _ids(facilities_meant(terminal, change.service))
            return f"Serving a passenger takes {how_long} at {places}{_when(change)}"
        case CloseLink(close_link=(start, end)):
            return f"The link between {start} and {end} is closed{_when(change)}"
        case AddFlight(add_flight=new):
            noun = "arrival" if new.std is None else "flight"
            return f"The {noun} {new.flight} is added, with {new.seats:,} seats, at {_time(new.when)}"
        case AddArea():
            return f"The area {change.add_area.id} is added"
        case AddLink():
            return f"A link from {change.add_link.start} to {change.add_link.end} is added"
        case AddFacility(add_facility=added):
            return (
                f"The facility {added.id} is added, of the kind {added.kind} and the size {added.servers:,}"
            )
        case _:
            return _of_flights(change)


def _of_servers(change: OfServers, terminal: Terminal) -> str:
    rules = server_rules(change, terminal)
    facilities = [facility for group, _, _ in rules for facility in group]
    places = _ids(facilities)
    servers = rules[0][1]
    each = "each of " if len(rules) > 1 else ""
    if not servers:
        return f"Nothing is open at {places}"
    match change:
        case Open():
            number = "the usual number" if change.servers is None else f"exactly {servers:,}"
            hours = "Within the opening hours" if change.keep_hours else "Whatever the opening hours"
            return f"{hours}, {number} will be open at {each}{places}"
        case Resize() if all(servers >= facility.servers for facility in facilities):
            return f"Within the opening hours, {servers:,} will be open at {each}{places}"
        case Resize() if any(servers >= facility.servers for facility in facilities):
            return f"The size of each of {places} becomes {servers:,}"
        case _:
            together = " together" if len(facilities) > len(rules) else ""
            return f"At most {servers:,} may be open at {each}{places}{together}"


def _of_flights(change: Frozen) -> str:
    match change:
        case Delay():
            news = f", as announced at {_time(change.announced)}" if change.announced else ""
            return (
                f"There is a delay of {change.minutes:g} minutes for {_flights(change.delay, change)}{news}"
            )
        case Cancel():
            return f"The scenario cancels {_flights(change.cancel, change)}"
        case Move():
            places = [f"the zone {change.zone}"] if change.zone else []
            return f"The scenario moves {_flights(change.move, change)} to {some([*places, *change.gate])}"
        case Grow():
            more = f"{100 * abs(change.grow):g}% {'more' if change.grow >= 0 else 'fewer'}"
            return f"There are {more} passengers on {_flights(change.flights, change)}"
        case ShiftShowUp(show_up_earlier_min=minutes):
            earlier = "earlier" if minutes >= 0 else "later"
            return (
                f"Passengers come {abs(minutes):g} minutes {earlier} for {_flights(change.flights, change)}"
            )
    raise TypeError(f"{type(change).__name__} is no change to flights")


def _flights(names: Sequence[str], window: Within) -> str:
    is_all = EVERY_FLIGHT in map(spelling, names)
    flights = "all flights" if is_all else some(names, MOST_NAMES)
    return f"{flights} scheduled{_when(window)}" if _when(window) else flights


def _ids(facilities: Iterable[Facility]) -> str:
    *others, last = ids = [facility.id for facility in facilities]
    return f"{', '.join(others)} and {last}" if 1 < len(ids) <= MOST_NAMES else some(ids, MOST_NAMES)


def _when(window: Within) -> str:
    if isinstance(window.start, time) or isinstance(window.end, time):
        end = _time(window.end) if window.end and window.end != time() else "midnight"
        return f" from {_time(window.start or time())} to {end} each day"
    start = f" from {_time(window.start)}" if window.start else ""
    return start + (f" until {_time(window.end)}" if window.end else "")


def _time(when: time | datetime) -> str:
    return f"{when:%H:%M on %Y-%m-%d}" if isinstance(when, datetime) else f"{when:%H:%M}"
