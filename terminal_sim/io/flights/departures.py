"""Which rows of a schedule are departures with passengers from this airport."""

import re
from bisect import bisect

from calibration.errors import InputError, some
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.tabular.cells import yes_or_no
from terminal_sim.io.tabular.tables import Table, column_option, is_blank, skip_option, squeeze

_ARRIVAL = r"arr|arriv(als?|ing)|inbound"
_DEPARTURE = r"dep|depart\w+|outbound"
_CANCELLED = r"cancel\w*|(cnl|cxl)d?|cnxd|cxx|canx|annul\w+|anulado|geannuleerd|gestrichen|取消"
_SAYS_CANCELLED = rf"(flight )?({_CANCELLED})( ?[-:(,/]\D*| (due|by|because) .*)?"
"""A reason may follow the word, but no date: that may be one day of a season."""
_CARGO = r"cargo|freight"


def departures(table: Table, terminal: Terminal) -> tuple[Table, Table]:
    """Return the rows that bring passengers to this terminal, with a notice for each reason to skip others.

    The second table still has the cancelled flights.
    """
    names_origin = "origin" in table.columns
    table = _with_direction(_with_airports(table))
    table = table.skipping(_arrivals(table, terminal), "as arrivals")
    _refuse_arriving(table)
    if not names_origin:
        _refuse_turnarounds(table, terminal)
    table = _from_this_airport(table, terminal)
    listed = table.skipping(_cargo(table), "as cargo")
    table = listed.skipping(are_cancelled(listed), "as cancelled")
    if not len(table):
        raise InputError(f"{table.path}: every flight is cancelled, cargo or an arrival. Add a departure.")
    for column, words in (("status", _SAYS_CANCELLED), ("direction", _ARRIVAL)):
        table.refuse_ignored(re.compile(words, re.IGNORECASE).fullmatch, column)
    return table, listed


def _with_airports(table: Table) -> Table:
    """From and To are airports unless they hold dates or times."""
    for header, column in (("from", "origin"), ("to", "destination")):
        table = table.adopting_if(header, column, lambda cell: not re.search(r"\d\d", cell))
    return table


def _with_direction(table: Table) -> Table:
    """A column called Type holds either kinds of service, or Arrival and Departure."""
    kinds = {cell.casefold() for cell in table.cells("service") if not is_blank(cell)}
    if "direction" in table.columns or not kinds:
        return table
    if kinds <= {"a", "d"} or any(re.search(rf"\b({_ARRIVAL})\b", kind) for kind in kinds):
        return table.ignoring("service").adopting("direction", len(table.others))
    return table


def _arrivals(table: Table, terminal: Terminal) -> list[bool]:
    """By their own column, by the heading above them, or by their being bound for this airport."""
    if not any(map(is_blank, table.cells("direction"))):
        return table.parse(table.cells("direction"), _is_arrival)
    ours = squeeze(terminal.airport)
    seeming = (
        is_under or (bool(ours) and squeeze(destination) == ours != squeeze(origin))
        for is_under, origin, destination in zip(
            _under_arrivals(table), table.cells("origin"), table.cells("destination"), strict=True
        )
    )
    directions = [
        cell if not is_blank(cell) else "A" if seems else "D"
        for cell, seems in zip(table.cells("direction"), seeming, strict=True)
    ]
    return table.parse(directions, _is_arrival)


def _is_arrival(cell: str) -> bool:
    if re.fullmatch(r"a|arr|arriv\w+|in(bound)?", cell.casefold()):
        return True
    if re.fullmatch(rf"d|out|{_DEPARTURE}", cell.casefold()) or is_blank(cell):
        return False
    raise ValueError(f"'{cell}' is neither an arrival nor a departure. Write A or D.")


def _under_arrivals(table: Table) -> list[bool]:
    """A heading Arrivals holds until one that speaks of departures."""
    sections = {0: False}
    for row, text in table.headings.items():
        words = text.casefold().strip(" :*-=")
        words = re.sub(r"\b((excluding|except|without|no) arrivals|\w+ times?|times? of \w+)\b", "", words)
        if re.search(rf"\b({_DEPARTURE})\b", words):
            sections[row] = False
        elif re.fullmatch(rf"({_ARRIVAL})( flights)?", words):
            sections[row] = True
        elif re.search(rf"\b({_ARRIVAL})\b|^({_CANCELLED}|({_CARGO})\w*)( flights)?$", words):
            raise InputError(
                f"{table.path}, row {row}: '{text}' may head flights that bring no departing passengers. "
                "Delete this row, and any such flights below it."
            )
    starts = list(sections)
    return [sections[starts[bisect(starts, row) - 1]] for row in table.rows]


def _refuse_arriving(table: Table) -> None:
    """A status such as Inbound may mean an arrival, or a departure whose aircraft is on its way."""
    for column in ("status", "remarks"):
        for record, (cell, direction) in enumerate(
            zip(*map(table.cells, (column, "direction")), strict=True)
        ):
            if is_blank(direction) and re.fullmatch(
                rf"{_ARRIVAL}|arrived|landed", cell.casefold().strip(" *.!")
            ):
                header = table.headers[column]
                raise table.error(
                    record,
                    f"'{cell}' under '{header}' leaves open whether the flight departs from here. "
                    "Write A or D in a column A/D, or empty this cell if it does.",
                )


def _refuse_turnarounds(table: Table, terminal: Terminal) -> None:
    """Where a row holds an arrival and the next departure, From is where the aircraft came from."""
    origins = {squeeze(cell): cell for cell in table.cells("origin") if not is_blank(cell)}
    if len(origins) > 1:
        header, ours = (
            table.headers["origin"],
            terminal.airport or "the 'airport' that terminal.yaml should name",
        )
        raise table.header_error(
            f"'{header}' holds {some(origins.values())}",
            f"If every row leaves from here, pass {skip_option(header)}. To keep only those from {ours}, "
            f"pass {column_option('origin', header)}.",
        )


def _from_this_airport(table: Table, terminal: Terminal) -> Table:
    ours = squeeze(terminal.airport)
    origins = {squeeze(cell): cell for cell in table.cells("origin") if not is_blank(cell)}
    if len(origins) > 1 and ours not in origins:
        raise InputError(
            f"{table.path}: the flights leave from {some(origins.values())}. Name yours as 'airport' in "
            f"terminal.yaml, or pass {skip_option(table.headers['origin'])} to keep them all."
        )
    if len(origins) > 1:
        others = (not is_blank(cell) and squeeze(cell) != ours for cell in table.cells("origin"))
        return table.skipping(others, "as from another airport")
    if ours and origins and ours not in origins:
        return table.noting(
            f"the flights from {some(origins.values())} are taken to leave from {terminal.airport}, "
            "the 'airport' in terminal.yaml."
        )
    return table


def _cargo(table: Table) -> list[bool]:
    flags = yes_or_no(table, "cargo", yes=("c", "freight", "freighter"), no=("pax", "passenger"))
    return [
        flag or bool(re.search(_CARGO, f"{aircraft} {service}".casefold()))
        for flag, aircraft, service in zip(flags, *map(table.cells, ("aircraft", "service")), strict=True)
    ]


def are_cancelled(table: Table) -> list[bool]:
    """Return, by record, whether a flag, a status or a remark says that the flight is cancelled."""
    flags = yes_or_no(table, "cancelled", yes=("c", "canceled"))
    said = (table.parse(table.cells(column), _says_cancelled) for column in ("status", "remarks"))
    in_short = (cell.casefold() == "cnx" for cell in table.cells("status"))  # elsewhere, it is Chiang Mai
    return [any(own) for own in zip(flags, in_short, *said, strict=True)]


def _says_cancelled(cell: str) -> bool:
    text = cell.casefold().strip(" *.!")
    if re.fullmatch(_SAYS_CANCELLED, text):
        return True
    if re.search(rf"(?<!\bnot )\b({_CANCELLED})\b", text):
        raise ValueError(f"'{cell}' leaves open whether the flight operates. Write Cancelled, or nothing.")
    return False
