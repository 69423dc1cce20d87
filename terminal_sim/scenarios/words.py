"""A scenario's changes as sentences, with each name replaced by the facilities that it means."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime, time

from calibration.errors import some
from terminal_sim.domain.hours import Within
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.rules import Deboarding
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import Frozen, spelling
from terminal_sim.scenarios.changes import (
    EVERY_FLIGHT,
    AddArea,
    AddFacility,
    AddFlight,
    AddLink,
    Cancel,
    ChangeDeboarding,
    ChangeFacility,
    Close,
    CloseLink,
    Delay,
    DelayBags,
    Grow,
    Limit,
    Move,
    OfServers,
    Open,
    Resize,
    Service,
    SetShares,
    ShiftShowUp,
)
from terminal_sim.scenarios.flight_changes import FlightChange, only_direction
from terminal_sim.scenarios.flight_names import without_direction
from terminal_sim.scenarios.scenario import Scenario
from terminal_sim.scenarios.server_changes import facilities_meant, server_rules

MOST_NAMES = 10


def changes_in_words(
    scenario: Scenario, amended: Terminal, names: Mapping[str, str] | None = None
) -> list[str]:
    """Return a sentence for each change.

    Args:
        scenario: The one whose changes are put into words.
        amended: The terminal with the scenario's additions.
        names: By id, what to call a place. By default that is its id.
    """
    return [f"{_words(listed.change, amended, names or {})}." for listed in scenario.changes]


def _words(change: Frozen, terminal: Terminal, names: Mapping[str, str]) -> str:
    match change:
        case Close() | Open() | Resize() | Limit():
            return _of_servers(change, terminal, names) + _when(change)
        case Service():
            how_long = (
                f"{change.factor:g} times as long" if change.factor else f"{change.service_s:g} seconds"
            )
            places = _places(facilities_meant(terminal, change.service), names)
            if change.groups:
                return f"Serving {groups_in_words(change.groups)} takes {how_long} at {places}"
            if all(terminal.is_belt(f.kind) for f in facilities_meant(terminal, change.service)):
                return f"Delivering a flight's bags takes {how_long} at {places}{_when(change)}"
            return f"Serving a passenger takes {how_long} at {places}{_when(change)}"
        case ChangeFacility():
            places = _places(facilities_meant(terminal, change.change_facility), names)
            return f"At {places}, {_of_settings(change)}"
        case CloseLink():
            start, end = (names.get(area, area) for area in change.close_link)
            return f"The link between {start} and {end} is closed{_when(change)}"
        case AddFlight(add_flight=new):
            noun = "arrival" if new.std is None else "flight"
            return f"The {noun} {new.flight} is added, with {new.seats:,} seats, at {_time(new.when)}"
        case AddArea():
            return f"The area {change.add_area.id} is added"
        case AddLink(add_link=link):
            start, end = (names.get(area, area) for area in (link.start, link.end))
            return f"A link from {start} to {end} is added"
        case AddFacility(add_facility=added):
            return (
                f"The facility {added.id} is added, of the kind {added.kind} and the size {added.servers:,}"
            )
    if isinstance(change, FlightChange.__value__):
        return _of_flights(change, terminal)
    raise TypeError(f"{type(change).__name__} has no words")


def groups_in_words(groups: Sequence[str]) -> str:
    """Return words for the passengers who belong to any of the groups."""
    return f"{' or '.join(map(repr, groups))} passengers"


def deboarding_in_words(deboarding: Deboarding, keys: Collection[str]) -> str:
    """Return what some of its keys say, as the end of a sentence that begins with "Passengers get off"."""
    by_key = {
        "by": "by bus" if deboarding.by == "bus" else "on foot",
        "doors": f"through {deboarding.doors} door{'s' if deboarding.doors > 1 else ''}",
        "per_door_min": f"at {round(deboarding.per_door_min, 1):g} a minute for each door",
        "bus_passengers": f"with {deboarding.bus_passengers:,} in a bus",
        "bus_every_min": f"with a bus every {deboarding.bus_every_min:g} minutes",
        "after_min": f"with the first coming in {deboarding.after_s / 60:g} minutes after the arrival",
    }
    return ", ".join(words for key, words in by_key.items() if key in keys)


def _of_settings(change: ChangeFacility) -> str:
    parts = []
    if change.only_for is not None:
        who = f"only {groups_in_words(change.only_for)} are" if change.only_for else "everyone is"
        parts.append(f"{who} let in")
    if change.priority_for is not None:
        who = f"{groups_in_words(change.priority_for)} go" if change.priority_for else "nobody goes"
        parts.append(f"{who} first")
    if change.rejects is not None:
        parts.append(f"{100 * change.rejects:g}% are rejected")
    return ", and ".join(parts)


def _of_servers(change: OfServers, terminal: Terminal, names: Mapping[str, str]) -> str:
    rules = server_rules(change, terminal)
    facilities = [facility for group, _, _ in rules for facility in group]
    places = _places(facilities, names)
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


def _of_flights(change: FlightChange, terminal: Terminal) -> str:
    flights = _flights(change, terminal)
    match change:
        case Delay():
            news = f", as announced at {_time(change.announced)}" if change.announced else ""
            return f"There is a delay of {change.minutes:g} minutes for {flights}{news}"
        case Cancel():
            return f"The scenario cancels {flights}"
        case Move():
            zones = [f"the zone {change.zone}"] if change.zone else []
            return f"The scenario moves {flights} to {some([*zones, *change.gate, *change.use])}"
        case Grow():
            more = f"{100 * abs(change.grow):g}% {'more' if change.grow >= 0 else 'fewer'}"
            return f"There are {more} passengers on {flights}"
        case ShiftShowUp(show_up_earlier_min=minutes):
            earlier = "earlier" if minutes >= 0 else "later"
            return f"Passengers come {abs(minutes):g} minutes {earlier} for {flights}"
        case SetShares():
            shares = " and ".join(f"{100 * share:g}% are '{name}'" for name, share in change.share.items())
            return f"Of the passengers on {flights}, {shares}"
        case DelayBags(bags_later_min=minutes):
            return (
                f"Bags come {abs(minutes):g} minutes {'later' if minutes >= 0 else 'earlier'} for {flights}"
            )
        case ChangeDeboarding(deboarding=deboarding):
            how = deboarding_in_words(deboarding, deboarding.model_fields_set)
            return f"Passengers of {flights} get off {how}"


def _flights(change: FlightChange, terminal: Terminal) -> str:
    match change:
        case Delay(delay=names) | Cancel(cancel=names) | Move(move=names):
            pass
        case _:
            names = change.flights
    if EVERY_FLIGHT in map(spelling, names):
        direction = only_direction(change) if terminal.has_arrivals else None
        flights = f"all {direction or 'flight'}s"
    else:
        flights = some((_flight_name(name, terminal) for name in names), MOST_NAMES)
    return f"{flights} scheduled{_when(change)}" if _when(change) else flights


def _flight_name(name: str, terminal: Terminal) -> str:
    """Return a name as it reads in a sentence: `all arrivals` for `arrivals`, and a sector with `flights`."""
    rest, direction = without_direction(name)
    if direction and rest == EVERY_FLIGHT:
        return f"all {direction}s"
    if name.partition(" ")[0] in ("airline", "gate", "sector", "zone") and " " in name and not direction:
        return f"the flights of the {name}"
    is_sector = spelling(name) in (spelling(sector.id) for sector in terminal.sectors)
    return f"{name} flights" if is_sector else name


def _places(facilities: Iterable[Facility], names: Mapping[str, str]) -> str:
    *others, last = places = [names.get(facility.id, facility.id) for facility in facilities]
    return f"{', '.join(others)} and {last}" if 1 < len(places) <= MOST_NAMES else some(places, MOST_NAMES)


def _when(window: Within) -> str:
    if isinstance(window.start, time) or isinstance(window.end, time):
        end = _time(window.end) if window.end and window.end != time() else "midnight"
        return f" from {_time(window.start or time())} to {end} each day"
    start = f" from {_time(window.start)}" if window.start else ""
    return start + (f" until {_time(window.end)}" if window.end else "")


def _time(when: time | datetime) -> str:
    return f"{when:%H:%M on %Y-%m-%d}" if isinstance(when, datetime) else f"{when:%H:%M}"
