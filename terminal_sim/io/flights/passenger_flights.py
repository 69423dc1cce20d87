"""Which rows of a schedule are flights with passengers at this airport."""

import re

from calibration.errors import Message, some
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.aircraft import AircraftTypes
from terminal_sim.io.flights.airports import cells_naming, country_of, names_airport
from terminal_sim.io.flights.columns import has_word, sample
from terminal_sim.io.flights.directions import find_arrivals, with_direction
from terminal_sim.io.flights.movements import movements
from terminal_sim.io.profiles.questions import skip_setting
from terminal_sim.io.profiles.words import is_blank, squeeze
from terminal_sim.io.tabular.tables import Table

LEAST_SHARE_FROM_HERE = 0.05
"""An unread column that names this airport more rarely may hold the other ends of a few round trips."""


def passenger_flights(table: Table, terminal: Terminal, aircraft: AircraftTypes) -> Table:
    """Returns the rows that bring passengers here, with a notice for each reason to skip others."""
    table = with_direction(table)
    if terminal.has_arrivals:
        _ask_about_unread_origin(table, terminal.airport)
        table = movements(table, terminal)
    else:
        table = table.skipping(find_arrivals(table, terminal.airport), "as arrivals")
        _ask_about_unread_origin(table, terminal.airport)
        table = _from_this_airport(table, terminal.airport)
    table = table.skipping(_are_cargo(table), "as cargo")
    table = table.skipping(_carry_nobody(table), "as flights without passengers, by their service type")
    types = {cell: aircraft.find(cell) for cell in set(table.cells("aircraft")) if not is_blank(cell)}
    seatless = {cell for cell, found in types.items() if found and not found.seats}
    table = table.skipping(
        (cell in seatless for cell in table.cells("aircraft")), "as freighters, buses or trains"
    )
    remarked = (cell.casefold() in table.words.lists["without_passengers"] for cell in table.cells("remarks"))
    table = table.skipping(remarked, "as flights without passengers, by their remark")
    _ask_about_unread_service(table)
    return _noting_terminals(table)


def _ask_about_unread_origin(table: Table, airport: str) -> None:
    """Asks about unread columns that name this airport in some rows and other airports in the rest."""
    if "origin" in table.columns or not airport:
        return
    headers = []
    for header, cells in table.others:
        if not header or not all(len(cell) >= 3 for cell in sample(cells)):
            continue
        elsewhere = [cell for cell in sample(cells) if not names_airport(cell, airport)]
        if 2 * len(list(filter(country_of, elsewhere))) <= len(elsewhere):
            continue
        ours = cells_naming(cells, airport)
        if sum(cell in ours for cell in cells) >= LEAST_SHARE_FROM_HERE * len(cells):
            headers.append(header)
    if headers:
        cause = (
            f"'{headers[0]}' is not read, but names {airport} and other airports. "
            "Which column says where the flights leave from?"
        )
        table.ask_column(cause, "origin", headers)


def _from_this_airport(table: Table, airport: str) -> Table:
    cells = table.cells("origin")
    origins = {squeeze(cell): cell for cell in dict.fromkeys(cells) if not is_blank(cell)}
    ours = cells_naming(cells, airport)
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


def _ask_about_unread_service(table: Table) -> None:
    """Asks about an unread column by which a flight that would bring passengers has none."""
    lists = table.words.lists
    telling = {*lists["without_passengers"], *lists["freight"]}
    letters_without = set(lists["service_letters_without_passengers"])
    letters = {*letters_without, *lists["service_letters_with_passengers"]}
    sizes = zip(table.cells("seats"), table.cells("passengers"), strict=True)
    filled = table.take([record for record, cells in enumerate(sizes) if "0" not in cells])
    for header, cells in filled.others:
        if not header or has_word(header, [*lists["gate"], "stand", "apron"]):
            continue
        has_letters = 2 * cells.count("J") > len(cells) and set(sample(cells)) <= letters
        for cell in dict.fromkeys(cells):
            if cell.casefold() in telling or (has_letters and cell in letters_without):
                cause = f"'{cell}' under '{header}', which is not read, may be a flight without passengers."
                filled.ask_column(cause, "service", [header], proposed=header, record=cells.index(cell))
                return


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
