"""Which rows of a schedule are departures with passengers from this airport."""

import re
from bisect import bisect

from calibration.errors import InputError, Message, Place, some
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.aircraft import AircraftTypes
from terminal_sim.io.flights.airports import names_airport
from terminal_sim.io.flights.columns import has_word, sample
from terminal_sim.io.profiles.questions import skip_setting
from terminal_sim.io.profiles.words import is_blank, squeeze
from terminal_sim.io.tabular.tables import Table

_ARRIVALS = r"arr|arriv(als?|ing)|inbound"
_DEPARTURES = r"dep|depart\w+|outbound"


def departures(table: Table, terminal: Terminal, aircraft: AircraftTypes) -> Table:
    """Returns the rows that bring passengers here, with a notice for each reason to skip others."""
    table = table.skipping(_are_arrivals(table, terminal.airport), "as arrivals")
    _ask_about_unread_direction(table)
    table = _from_this_airport(table, terminal.airport)
    table = table.skipping(_are_cargo(table), "as cargo")
    table = table.skipping(_carry_nobody(table), "as flights without passengers, by their service type")
    types = {cell: aircraft.find(cell) for cell in set(table.cells("aircraft")) if not is_blank(cell)}
    seatless = {cell for cell, found in types.items() if found and not found.seats}
    table = table.skipping(
        (cell in seatless for cell in table.cells("aircraft")), "as freighters, buses or trains"
    )
    return _noting_terminals(table)


def _are_arrivals(table: Table, airport: str) -> list[bool]:
    """A row is an arrival by its own column, by the heading above it, or by being bound for this airport."""
    directions = table.meanings("direction", unknown="arrival")
    if all(directions):
        return [direction == "arrival" for direction in directions]
    places = {*table.cells("origin"), *table.cells("destination")}
    ours = {cell for cell in places if names_airport(cell, airport)}
    has_both = {"arrival", "departure"} <= set(directions)
    unsettled = []
    evidence = zip(
        _directions_by_heading(table), table.cells("origin"), table.cells("destination"), strict=True
    )
    for record, (heading, origin, destination) in enumerate(evidence):
        if directions[record]:
            continue
        if heading == "arrival" or (destination in ours and origin not in ours):
            directions[record] = "arrival"
        elif has_both and not heading and origin not in ours:
            unsettled.append(record)
    if unsettled:
        rows = some(str(table.rows[record]) for record in unsettled)
        cause = f"'{table.headers['direction']}' is empty in row {rows}, which may be arrivals or departures."
        table.ask(cause, ("defaults", "direction"), ["departure", "arrival"], record=unsettled[0])
    return [direction == "arrival" for direction in directions]


def _directions_by_heading(table: Table) -> list[str]:
    """A heading Arrivals holds until one that speaks of departures."""
    sections = {0: ""}
    left_out = "|".join([*table.words.lists["cancelled"], r"cargo\w*", r"freight\w*"])
    for row, text in table.headings.items():
        words = text.casefold().strip(" :*-=")
        words = re.sub(r"\b((excluding|except|without|no) arrivals|\w+ times?|times? of \w+)\b", "", words)
        if re.search(rf"\b({_DEPARTURES})\b", words):
            sections[row] = "" if re.search(rf"\b({_ARRIVALS})\b", words) else "departure"
        elif re.fullmatch(rf"({_ARRIVALS})( flights)?", words):
            sections[row] = "arrival"
        elif re.search(rf"\b({_ARRIVALS})\b|^({left_out})( flights)?$", words):
            cause = f"'{text}' may head flights that bring no departing passengers."
            remedy = "Delete this row, and any such flights below it."
            table.report(InputError(cause, remedy, Place(table.path, row=row)))
    starts = list(sections)
    return [sections[starts[bisect(starts, row) - 1]] for row in table.rows]


def _ask_about_unread_direction(table: Table) -> None:
    if "direction" in table.columns:
        return
    table.ask_about_unread(re.compile(_ARRIVALS, re.IGNORECASE).fullmatch, "direction")
    for header, cells in table.others:
        if header and {cell.casefold() for cell in sample(cells)} in ({"a", "d"}, {"i", "o"}, {"in", "out"}):
            cause = f"'{header}' is not read, but may tell arrivals from departures."
            is_place = has_word(header, table.words.lists["gate"])
            table.ask_column(cause, "direction", [header], proposed="none" if is_place else header)


def _from_this_airport(table: Table, airport: str) -> Table:
    cells = table.cells("origin")
    origins = {squeeze(cell): cell for cell in dict.fromkeys(cells) if not is_blank(cell)}
    ours = {cell for cell in set(cells) if names_airport(cell, airport)}
    if len(origins) <= 1:
        if airport and origins and not ours:
            return table.noting(
                f"the flights from {some(origins.values())} are taken to leave from {airport}, "
                "the 'airport' in terminal.yaml."
            )
        return table
    header = table.headers["origin"]
    found = f"'{header}' holds {some(origins.values())}"
    keep_all = Message("If every row leaves from here, pass {}.", skip_setting(header))
    if not ours:
        cause = f"{found}, and none is {airport}, the 'airport' in terminal.yaml."
        if not airport:
            cause = f"{found}. Name yours as 'airport' in terminal.yaml, or say which rows to keep."
        table.ask(cause, ("keep", header), list(origins.values()), _hub(table), remedy=keep_all)
        return table
    if squeeze(header) == "from" and not ours.issuperset(origins.values()):
        # Where a row holds an arrival and the next departure, From is where the aircraft came from.
        cause = f"{found}. It may be where the flights leave from, or where their aircraft came from."
        table.ask_column(cause, "origin", [header])
    return table.skipping(
        (not is_blank(cell) and cell not in ours for cell in cells), "as from another airport"
    )


def _hub(table: Table) -> str | None:
    """Returns the one airport that every row leaves from or is bound for, if there is such a one."""
    routes = set(zip(table.cells("origin"), table.cells("destination"), strict=True))
    hubs = set(table.cells("origin")).intersection(*routes) - {""}
    return hubs.pop() if len(hubs) == 1 else None


def _are_cargo(table: Table) -> list[bool]:
    flags = table.meanings("cargo", unknown="yes")
    return [
        flag == "yes" or _says_cargo(aircraft) or _says_cargo(service)
        for flag, aircraft, service in zip(
            flags, table.cells("aircraft"), table.cells("service"), strict=True
        )
    ]


def _says_cargo(cell: str) -> bool:
    text = cell.casefold()
    return ("cargo" in text or "freight" in text) and not re.search("passenger|pax", text)


def _carry_nobody(table: Table) -> list[bool]:
    """IATA's letters count only where they are evident, since P and C also stand for passengers and cargo."""
    cells = table.cells("service")
    letters = {cell.upper() for cell in cells}
    header = table.headers.get("service", "")
    names_service = has_word(header, ["service", "svc", "stc"])
    may_be_initials = "P" in letters and letters <= {"P", "C", "F", ""}
    known: dict[str, str] = {}
    if "J" in letters or has_word(header, ["iata"]) or (names_service and not may_be_initials):
        known |= dict.fromkeys(table.words.lists["service_letters_with_passengers"], "passengers")
        known |= dict.fromkeys(table.words.lists["service_letters_without_passengers"], "no passengers")
    spelled_out = table.with_columns(service=[known.get(cell.upper(), cell) for cell in cells])
    return [meaning == "no passengers" for meaning in spelled_out.meanings("service", "no passengers")]


def _noting_terminals(table: Table) -> Table:
    for header, cells in table.others:
        if (
            has_word(header, ["terminal", "term"])
            and not has_word(header, ["arr", "arrival"])
            and len(sample(cells)) > 1
        ):
            return table.noting(
                f"the flights of all terminals under '{header}' are counted: {some(sample(cells))}. "
                "To keep only some, list them under 'keep' in the import profile."
            )
    return table
