"""Which column of a schedule is which, where the header alone does not say."""

import re
from collections.abc import Callable, Iterable
from itertools import filterfalse, islice

from calibration.errors import Message
from terminal_sim.io.flights.aircraft import is_aircraft
from terminal_sim.io.profiles.proposer import likeness, without_format, words_in
from terminal_sim.io.profiles.questions import column_setting
from terminal_sim.io.profiles.words import is_blank, squeeze
from terminal_sim.io.tabular.clocks import is_time, without_clock
from terminal_sim.io.tabular.dates import is_open_end, is_serial, parse_date, with_date
from terminal_sim.io.tabular.tables import Table

CELLS_JUDGED = 50

_NAMES = ("flight", "arrival_flight")
_TIMES = ("std", "sta")
_SIZES = ("seats", "aircraft", "passengers", "arrival_passengers")


def with_needed_columns(table: Table) -> Table:
    """Returns the table with a flight, a time and a size for each row, or stops with a question for each."""
    table = with_date(_with_type_column(_with_from_and_to(_with_destination(table))))
    if "sta" in table.words.columns:
        table = _with_arrivals_columns(table)
    if not table.columns.keys() & _TIMES and any(map(is_time, sample(table.cells("date")))):
        table = table.with_columns(std=table.cells("date"))
    has_name = bool(table.columns.keys() & _NAMES)
    has_time = bool(table.columns.keys() & _TIMES)
    if not has_name:
        _ask_for(table, "flight", lambda cell: re.fullmatch(r"(\w{2,3} ?)?\d{1,4}[A-Z]?", cell))
    if not has_time:
        _ask_for(table, "std", lambda cell: is_time(cell) or re.fullmatch(r"\d?\d[0-5]\d", cell))
    has_size = bool(table.columns.keys() & _SIZES)
    if not has_size:
        _ask_for_size(table)
    _refuse_types_as_seats(table)
    if not (has_name and has_time and has_size):
        table.stop_if_open()
    return table.skipping(_are_notes(table), "as notes, since they have no flight, time or size")


def _with_arrivals_columns(table: Table) -> Table:
    """A column Arrival may hold times. A file without a scheduled time may still have an expected one."""
    table = _adopting_if(table, "arrival", "sta", is_time)
    for column in ("eta", "ata"):
        if not table.columns.keys() & _TIMES and is_header_of(table, column, "arrival"):
            table = table.noting(
                f"no column has the scheduled times, so '{table.headers[column]}' stands for them."
            )
            table = table.renaming(column, "sta")
    return table


def _are_notes(table: Table) -> list[bool]:
    columns = map(table.cells, (*_NAMES, *_TIMES, *_SIZES))
    return [not any(cells) for cells in zip(*columns, strict=True)]


def sample(cells: list[str]) -> list[str]:
    """Returns the first distinct cells that are filled, by which a column is judged."""
    return list(islice(filterfalse(is_blank, dict.fromkeys(cells)), CELLS_JUDGED))


def has_word(header: str, words: Iterable[str]) -> bool:
    return not set(words_in(header)).isdisjoint(words)


def is_header_of(table: Table, column: str, direction: str) -> bool:
    """Returns whether a column's header, or an unread header, speaks of this direction alone."""
    header = table.headers.get(column, "" if column in table.words.columns else column)
    words = " ".join(words_in(without_format(header)))
    named = [
        own
        for own in ("arrival", "departure")
        if any(re.search(rf"\b{start}", words) for start in table.words.lists[f"{own}_headers"])
    ]
    return named == [direction]


def holds_date(cell: str) -> bool:
    """Returns whether a cell is a date, with or without a time. Of bare numbers, only 20260314 is one."""
    text = without_clock(cell)
    if re.fullmatch(r"\d\d?([-/.])\d\d?\1\d\d(\d\d)?", text):
        return True
    if re.fullmatch(r"[\d.,]+", text) and not re.fullmatch(r"20\d{6}", text):
        return False
    try:
        parse_date(text)
    except ValueError:
        return False
    return True


def headers_holding(table: Table, column: str, fits: Callable[[str], object]) -> list[str]:
    """Returns the unread headers most of whose cells fit a column, with the likeliest first."""
    headers = []
    for header, cells in table.others:
        judged = sample(cells)
        if header and 2 * len(list(filter(fits, judged))) > len(judged):
            headers.append(header)
    unscheduled = table.words.lists["unscheduled"]
    usual = table.words.columns[column]
    return sorted(headers, key=lambda header: (has_word(header, unscheduled), -likeness(header, usual)))


def _ask_for(table: Table, column: str, fits: Callable[[str], object]) -> None:
    """Asks which header is a column that the table lacks, and offers those whose cells would do."""
    headers = headers_holding(table, column, fits)
    likely = [header for header in headers if not has_word(header, table.words.lists["unscheduled"])]
    table.ask(
        table.header_error(f"no column is called '{column}'", "").cause,
        ("columns", column),
        headers or [header for header, cells in table.others if header and any(cells)],
        proposed=likely[0] if len(likely) == 1 else None,
        remedy="Or add such a column.",
    )


def _ask_for_size(table: Table) -> None:
    if types := [header for header, cells in table.others if header and _holds_types(cells)]:
        cause = (
            f"no column is called 'seats' or 'aircraft', and '{types[0]}' seems to hold types of aircraft."
        )
        table.ask(cause, ("columns", "aircraft"), types, proposed=types[0])
        return
    counts = headers_holding(table, "seats", lambda cell: re.fullmatch(r"[1-9]\d\d?(\.0)?", cell))
    header = counts[0] if len(counts) == 1 else "ITS HEADER"
    settings = [column_setting(column, header) for column in ("seats", "passengers", "aircraft")]
    table.ask(
        table.header_error("no column is called 'seats', 'passengers' or 'aircraft'", "").cause,
        ("defaults", "seats"),
        remedy=Message(
            "That gives every flight the same seats. If a column has one of the three, pass {}, {} or {}.",
            *settings,
        ),
    )


def _holds_types(cells: list[str]) -> bool:
    """Returns whether most cells are types of aircraft, of which some could be no number of seats."""
    judged = sample(cells)
    types = list(filter(is_aircraft, judged))
    is_evident = any(re.search("[A-Za-z]", cell) or re.match(r"7\d\d", cell) for cell in types)
    return is_evident and 2 * len(types) > len(judged)


def _refuse_types_as_seats(table: Table) -> None:
    if "seats" in table.headers and table.is_stated("seats") and _holds_types(table.cells("seats")):
        header = table.headers["seats"]
        remedy = Message("Pass {} instead.", column_setting("aircraft", header))
        table.report(table.header_error(f"'{header}' holds types of aircraft, not seats", remedy))


def airports_column(table: Table, column: str) -> str | None:
    """Returns the column of airports whose usual header the user has named as another column, if any."""
    header = squeeze(table.headers.get(column, ""))
    ends = ["destination", "other_airport", *(["origin"] if "sta" in table.words.columns else [])]
    short = {"to": "destination", "from": "origin"} if "origin" in ends else {}
    return next((end for end in ends if header in map(squeeze, table.words.columns[end])), short.get(header))


def _with_destination(table: Table) -> Table:
    """The airports are still read as such where the user has them tell the sectors."""
    for column in ("sector", "international"):
        end = airports_column(table, column)
        is_needed = column not in table.profile.values or "sta" in table.words.columns
        if end and end not in table.columns and is_needed:
            table = table.with_columns(**{end: table.as_written(column)})
    return table


def _with_from_and_to(table: Table) -> Table:
    """From and To are a period if they hold dates, and airports unless they hold times."""
    for header, column in (("from", "valid_from"), ("to", "valid_to")):
        table = _adopting_if(table, header, column, _is_period_end)
    for header, column in (("from", "origin"), ("to", "destination")):
        table = _adopting_if(table, header, column, lambda cell: not re.search(r"\d\d", cell))
    return table


def _is_period_end(cell: str) -> bool:
    return is_serial(cell) or holds_date(cell) or is_open_end(cell)


def _adopting_if(table: Table, header: str, column: str, fits: Callable[[str], object]) -> Table:
    if column in table.columns or table.is_stated(column):
        return table
    for position, (own, cells) in enumerate(table.others):
        if squeeze(own) == header and sample(cells) and all(map(fits, sample(cells))):
            return table.adopting(column, position).mapped(column)
    return table


def _with_type_column(table: Table) -> Table:
    """A column called Type may hold kinds of service, but also directions, aircraft or sectors."""
    cells = sample(table.cells("service"))
    if not cells or table.is_stated("service") or has_word(table.headers.get("service", ""), ["service"]):
        return table
    words = {cell.casefold() for cell in cells}
    if words <= {"d", "i", "dom", "int", "intl", "domestic", "international"} and words != {"d"}:
        column = "international"
    elif all(table.words.meaning("direction", cell) for cell in cells):
        column = "direction"
    elif any(cell.casefold() not in ("cargo", "freighter") and is_aircraft(cell) for cell in cells):
        column = "aircraft"
    else:
        return table
    if column in table.columns or table.is_stated(column):
        return table.ignoring("service")
    return table.renaming("service", column).mapped(column)
