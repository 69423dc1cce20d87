"""Which rows of a schedule are arrivals."""

import re
from bisect import bisect
from typing import Final

from calibration.errors import InputError, Place, some
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.airports import cells_naming
from terminal_sim.io.flights.columns import has_word, is_header_of, sample
from terminal_sim.io.profiles.words import is_blank, squeeze
from terminal_sim.io.tabular.tables import Table

ARRIVAL: Final = "arrival"
DEPARTURE: Final = "departure"
TURNAROUND: Final = "turnaround"
MOVEMENT = "movement"
"""The column that holds each record's direction once that is settled, if the terminal has arrivals."""


def are_arrivals(table: Table) -> list[bool]:
    """Returns which records have been settled to be arrivals."""
    return [movement == ARRIVAL for movement in table.cells(MOVEMENT)]


def with_direction(table: Table) -> Table:
    """Returns the table with a flag such as Is arrival as its directions, or asks about an unread column."""
    if "direction" in table.columns or table.is_stated("direction"):
        return _with_flags_as_directions(table)
    for position, (header, cells) in enumerate(table.others):
        if _flagged_directions(table, header, cells) and len(set(cells)) > 1:
            return _with_flags_as_directions(table.adopting("direction", position).mapped("direction"))
    _ask_about_unread_direction(table)
    return table


def _ask_about_unread_direction(table: Table) -> None:
    table.ask_about_unread(re.compile(_pattern(table, "arrivals"), re.IGNORECASE).fullmatch, "direction")
    pairs = [set(pair.split()) for pair in table.words.lists["direction_pairs"]]
    for header, cells in table.others:
        values = {cell.casefold() for cell in sample(cells)}
        if not header or values not in pairs:
            continue
        proposed = None
        if has_word(header, table.words.lists["gate"]):
            proposed = "none"
        elif all(table.words.meaning("direction", cell) for cell in values):
            proposed = header
        cause = f"'{header}' is not read, but may tell arrivals from departures."
        table.ask_column(cause, "direction", [header], proposed)


def _pattern(table: Table, direction: str) -> str:
    return "|".join(table.words.lists[direction])


def _with_flags_as_directions(table: Table) -> Table:
    directions = _flagged_directions(table, table.headers.get("direction", ""), table.cells("direction"))
    return table.with_columns(direction=directions) if directions else table


def _flagged_directions(table: Table, header: str, cells: list[str]) -> list[str]:
    """Returns the directions that yes and no stand for under a header such as Arrival, or else nothing."""
    for direction, opposite in (("arrival", "departure"), ("departure", "arrival")):
        if re.fullmatch(rf"(is)?({_pattern(table, f'{direction}s')})(flag)?", squeeze(header)):
            flags = {cell: table.words.meaning("flag", cell) for cell in set(cells) if not is_blank(cell)}
            if flags and all(flags.values()):
                meant = {cell: direction if flag == "yes" else opposite for cell, flag in flags.items()}
                has_no = "no" in flags.values()  # If not, an empty cell is the no.
                return [meant.get(cell, "" if has_no else opposite) for cell in cells]
    return []


def read_directions(table: Table, terminal: Terminal) -> list[str]:
    """Returns whether each row is an arrival, a departure or both, and asks where nothing shows it.

    The row's own word comes first, then its airports, the times that it has, its heading and the headers.
    """
    directions = table.meanings("direction", unknown=ARRIVAL)
    if all(directions):
        return directions
    said = zip(table.cells("status"), table.cells("remarks"), strict=True)
    by_status = [ARRIVAL if ARRIVAL in map(str.casefold, cells) else "" for cells in said]
    evidence = [
        by_status,
        _directions_by_route(table, terminal.airport),
        _directions_by_times(table),
        _directions_by_heading(table),
    ]
    if not {ARRIVAL, DEPARTURE} <= set(directions):
        evidence.append([_direction_by_headers(table)] * len(table))
    if not {"sta", "std"} <= table.columns.keys():
        evidence.append(_directions_by_far_end(table, terminal))
    directions = [next(filter(None, row), "") for row in zip(directions, *evidence, strict=True)]
    if not all(directions):
        _ask_about_directions(table, terminal, [not direction for direction in directions])
    return directions


def _ask_about_directions(table: Table, terminal: Terminal, unsettled: list[bool]) -> None:
    has_both_times = {"sta", "std"} <= table.columns.keys()
    cause = (
        f"nothing shows whether the flights are arrivals or departures, in row {table.rows_of(unsettled)}."
    )
    remedy = "Or add a column 'direction' with A or D."
    if has_both_times:
        cause += " A turnaround is an aircraft's arrival here and its next departure."
    if {"origin", "destination"} <= table.columns.keys():
        own = f", in place of {terminal.airport}" if terminal.airport else ""
        remedy += f" If each row is a route, write your airport's code as 'airport' in terminal.yaml{own}."
    choices = [DEPARTURE, ARRIVAL, *([TURNAROUND] if has_both_times else [])]
    table.ask(cause, ("defaults", "direction"), choices, record=unsettled.index(True), remedy=remedy)
    table.stop_if_open()


def _directions_by_route(table: Table, airport: str) -> list[str]:
    """In a list of routes, one between two other airports passes for a departure, and is skipped later."""
    routes = list(zip(table.cells("origin"), table.cells("destination"), strict=True))
    ours = cells_naming(set().union(*routes), airport)

    has_routes = bool(ours) and not {"arrival_flight", "sta", "std"} <= table.columns.keys()

    def direction(origin: str, destination: str) -> str:
        if destination in ours and origin not in ours:
            return ARRIVAL
        is_elsewhere = has_routes and not is_blank(origin) and not is_blank(destination)
        return DEPARTURE if origin in ours or is_elsewhere else ""

    return [direction(*route) for route in routes]


def _directions_by_times(table: Table) -> list[str]:
    """Where a file has both times, a row with only one is of that direction."""
    if not {"sta", "std"} <= table.columns.keys():
        return [""] * len(table)
    if "arrival_flight" in table.columns:
        return [TURNAROUND] * len(table)
    by_filled = {(True, False): ARRIVAL, (False, True): DEPARTURE}
    times = zip(table.cells("sta"), table.cells("std"), strict=True)
    return [by_filled.get((not is_blank(sta), not is_blank(std)), "") for sta, std in times]


def _direction_by_headers(table: Table) -> str:
    """Returns the direction of a file whose only scheduled time is plainly of one direction."""
    if "std" not in table.columns:
        return ARRIVAL
    if "sta" in table.columns:
        return ""
    if is_header_of(table, "std", DEPARTURE):
        return DEPARTURE
    return ARRIVAL if is_header_of(table, "std", ARRIVAL) else ""


def _directions_by_far_end(table: Table, terminal: Terminal) -> list[str]:
    """A row that gives only its origin is an arrival. So is any other, if the terminal has no departures."""
    directions = []
    for origin, destination in zip(table.cells("origin"), table.cells("destination"), strict=True):
        if is_blank(origin) and is_blank(destination):
            directions.append("" if terminal.has_departures or "direction" in table.columns else ARRIVAL)
        elif is_blank(origin) != is_blank(destination) and "direction" not in table.columns:
            directions.append(DEPARTURE if is_blank(origin) else ARRIVAL)
        else:
            directions.append("")
    return directions


def find_arrivals(table: Table, airport: str) -> list[bool]:
    """Returns the rows that a terminal without arrivals skips. Any other is taken for a departure.

    A row is an arrival by its own column, the heading above it, its times or its destination.
    """
    directions = table.meanings("direction", unknown="arrival")
    if all(directions):
        return [direction == "arrival" for direction in directions]
    places = {*table.cells("origin"), *table.cells("destination")}
    ours = cells_naming(places, airport)
    has_both = {"arrival", "departure"} <= set(directions)
    unsettled = []
    evidence = zip(
        _directions_by_heading(table), table.cells("origin"), table.cells("destination"), strict=True
    )
    only_arriving = _with_only_arrival_time(table)
    for record, (heading, origin, destination) in enumerate(evidence):
        if directions[record]:
            continue
        if heading == "arrival" or record in only_arriving or (destination in ours and origin not in ours):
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
    reads_arrivals = "sta" in table.words.columns
    arrivals = _pattern(table, "arrivals")
    departures = _pattern(table, "departures")
    left_out = "|".join([*table.words.lists["cancelled"], r"cargo\w*", r"freight\w*"])
    for row, text in table.headings.items():
        words = text.casefold().strip(" :*-=")
        words = re.sub(r"\b((excluding|except|without|no) arrivals|\w+ times?|times? of \w+)\b", "", words)
        if re.search(rf"\b({departures})\b", words):
            sections[row] = "" if re.search(rf"\b({arrivals})\b", words) else "departure"
        elif re.fullmatch(rf"({arrivals})( flights)?", words) or (
            reads_arrivals and re.search(rf"\b({arrivals})\b", words) and not re.search(left_out, words)
        ):
            sections[row] = "arrival"
        elif re.search(rf"\b({arrivals})\b|^({left_out})( flights)?$", words):
            cause = (
                f"'{text}' may head flights that bring no {'' if reads_arrivals else 'departing '}passengers."
            )
            remedy = "Delete this row, and any such flights below it."
            table.report(InputError(cause, remedy, Place(table.path, row=row)))
    starts = list(sections)
    return [sections[starts[bisect(starts, row) - 1]] for row in table.rows]


def _with_only_arrival_time(table: Table) -> set[int]:
    """Returns the records with an STA and no STD. One with a destination is a departure without its time."""
    return {
        record
        for header, cells in table.others
        if squeeze(header) in ("sta", "sibt")
        for record, (sta, *departure) in enumerate(
            zip(cells, table.cells("std"), table.cells("destination"), strict=True)
        )
        if not is_blank(sta) and all(map(is_blank, departure))
    }
