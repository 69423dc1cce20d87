"""Which rows of a schedule are departures with passengers, and on which days they fly."""

import calendar
import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from itertools import pairwise

from _plumbing.errors import InputError, some
from terminal_sim.study.cells import yes_or_no
from terminal_sim.study.dates import read_dates
from terminal_sim.study.documents import spelling
from terminal_sim.study.tables import Table, is_blank
from terminal_sim.study.terminal import Terminal
from terminal_sim.study.times import (
    DAY,
    Written,
    dates_of,
    localised,
    read_times,
    refuse_skipped,
    without_clock,
)

MAX_FLIGHTS = 2_000_000


def departures(table: Table, terminal: Terminal) -> Table:
    """Without the rows that bring no passengers to this terminal, and with a notice for each reason."""
    table = table.skipping(table.parse(table.cells("direction"), _is_arrival), "as arrivals")
    origins = {spelling(cell): cell for cell in table.cells("origin") if not is_blank(cell)}
    if len(origins) > 1 and spelling(terminal.airport) not in origins:
        raise InputError(
            f"{table.path}: the flights leave from {some(origins.values())}. Name yours as 'airport' in "
            f'terminal.yaml, or pass --skip "{table.headers["origin"]}" to keep them all.'
        )
    if len(origins) > 1:
        others = (spelling(cell) != spelling(terminal.airport) for cell in table.cells("origin"))
        table = table.skipping(others, "as from another airport")
    table = table.skipping(_flagged(table, "cargo", "cargo|freight", "aircraft", "service"), "as cargo")
    table = table.skipping(
        _flagged(table, "cancelled", r"cancel|^(cnl|cxl|cnx)d?$", "status"), "as cancelled"
    )
    if not len(table):
        raise InputError(f"{table.path}: every flight is cancelled, cargo or an arrival. Add a departure.")
    return table


def dated(table: Table, terminal: Terminal, days: Sequence[date]) -> tuple[Table, list[datetime]]:
    """A record for each flight on each of its days. A schedule without dates flies on `days`."""
    times, zone = read_times(table, "std"), terminal.timezone
    for record, time in enumerate(times):
        if time.length:
            raise table.error(record, f"'{table.cells('std')[record]}' is a range. Give one time.")
    if "date" in table.columns or any(time.date for time in times):
        scheduled = [localised(*pair, zone) for pair in zip(dates_of(table, times), times, strict=True)]
        refuse_skipped(table, scheduled)
        return table, scheduled

    if table.columns.keys() & {"valid_from", "valid_to"}:
        table.require("valid_from")
        table.require("valid_to")
        ends = read_dates(
            table.take([*range(len(table))] * 2),
            [without_clock(cell) for cell in table.cells("valid_from") + table.cells("valid_to")],
        )
        spans = list(zip(ends[: len(table)], ends[len(table) :], strict=True))
    elif days:
        spans = [(days[0], days[-1])] * len(table)
        table, times = _past_midnight(table, times)
    else:
        raise InputError(
            f"{table.path}: the flights have no date. Pass --from with their day, like 2026-03-14, "
            "and --to if they fly every day until then."
        )
    for record, (first, last) in enumerate(spans):
        if last < first:
            raise table.error(record, "the flight's last day is before its first. Swap them.")
    if sum((last - first).days + 1 for first, last in spans) > MAX_FLIGHTS:
        raise InputError(f"{table.path} makes over {MAX_FLIGHTS:,} flights. Look for a mistyped year.")
    weekdays = table.parse(table.cells("weekdays" if "weekdays" in table.columns else "day"), _weekdays)
    flown = [
        (record, day)
        for record, (first, last) in enumerate(spans)
        for day in (first + timedelta(number) for number in range((last - first).days + 1))
        if day.isoweekday() in weekdays[record]
    ]
    if not flown:
        raise InputError(f"{table.path}: no flight operates on those weekdays. Change --from and --to.")
    return table.take([record for record, _ in flown]), [localised(day, times[n], zone) for n, day in flown]


def _flagged(table: Table, column: str, words: str, *texts: str) -> list[bool]:
    """By its own column, or by a word in others."""
    flags = yes_or_no(table, column, yes=("c", "canceled", "freight", "freighter"), no=("pax", "passenger"))
    return [
        flag or any(re.search(words, cell.casefold()) for cell in cells)
        for flag, *cells in zip(flags, *map(table.cells, texts), strict=True)
    ]


def _is_arrival(cell: str) -> bool:
    if re.fullmatch(r"a|arr|arriv\w+|in(bound)?", cell.casefold()):
        return True
    if re.fullmatch(r"d|dep|depart\w+|out(bound)?", cell.casefold()) or is_blank(cell):
        return False
    raise ValueError(f"'{cell}' is neither an arrival nor a departure. Write A or D.")


def _past_midnight(table: Table, times: list[Written]) -> tuple[Table, list[Written]]:
    """A board in order of time that ends with 23:55 and 00:20 has run into the next day."""
    drops = [n for n, (one, after) in enumerate(pairwise(times), 1) if after.clock < one.clock]
    if len(drops) != 1 or times[-1].clock > times[0].clock:
        return table, times
    if times[drops[0] - 1].clock - times[drops[0]].clock < DAY / 2:
        return table, times
    later = [time._replace(clock=time.clock + DAY) for time in times[drops[0] :]]
    notice = (
        f"from row {table.rows[drops[0]]} on, the flights are taken to leave after midnight, a day later."
    )
    return table.noting(notice), times[: drops[0]] + later


def _weekdays(cell: str) -> set[int]:
    """1.3.5.7, 'Mon, Wed' or Mon-Fri. Monday is 1."""
    text, names = cell.casefold(), [name.casefold() for name in calendar.day_abbr]
    if text in ("", "daily"):
        return set(range(1, 8))
    if re.fullmatch(r"[1-7]-[1-7]", text) and text[0] < text[2]:
        raise ValueError(f"the weekdays '{cell}' can be read two ways. List each, as in 12345.")
    for number, name in enumerate(names, 1):
        text = re.sub(rf"\b{name}[a-z]*", f"<{number}>", text)
    text = re.sub(
        r"<(\d)>\s*(?:[-–]|to)\s*<(\d)>",
        lambda span: ("1234567" * 2)[int(span[1]) - 1 :][: (int(span[2]) - int(span[1])) % 7 + 1],
        text,
    )
    digits = re.findall("[1-7]", text)
    if re.search(r"[^0-7<>\s.,/_-]", text) or not digits or len(set(digits)) < len(digits):
        raise ValueError(f"'{cell}' are no weekdays. Write them like 1.3.5.7 or Mon, Wed, with Monday as 1.")
    return set(map(int, digits))
