"""On which days the flights of a schedule fly."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import pairwise

from calibration.errors import InputError
from terminal_sim.domain.offsets import ADD_TIMEZONE, require_own_times_on_one_clock
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.tabular.dates import is_serial, read_dates
from terminal_sim.io.tabular.foreign_times import have_offsets, refuse_foreign_times
from terminal_sim.io.tabular.tables import Table, column_option, skip_option
from terminal_sim.io.tabular.times import (
    DAY,
    Written,
    dates_of,
    localised,
    read_times,
    refuse_skipped,
    without_clock,
)
from terminal_sim.io.tabular.weekdays import read_weekdays, with_marked_weekdays

MAX_FLIGHTS = 2_000_000

_MONTH = f"({'|'.join([*calendar.month_name[1:], *calendar.month_abbr[1:]])})"
_WEEKDAY = f"({'|'.join([*calendar.day_name, *calendar.day_abbr])})"
_DATE = re.compile(
    r"\b(\d{4}([-/.])\d\d?\2\d|\d\d?([-/.])\d\d?\3\d\d|20\d{6}\b"  # 2026-03-14, 14.03.26, 20260314
    rf"|\d\d?(st|nd|rd|th)?\W*{_MONTH}(\b|\d)|{_MONTH}\W+\d)",  # 14MAR26, March 14
    re.IGNORECASE,
)
_WEEKDAYS = re.compile(
    rf"(?=.*[1-7])[-._01][-._02][-._03][-._04][-._05][-._06][-._07]|12345|daily|{_WEEKDAY}(\W+{_WEEKDAY})+",
    re.IGNORECASE,
)

type Span = tuple[date, date]


def dated(table: Table, terminal: Terminal, days: Sequence[date]) -> tuple[Table, list[datetime]]:
    """A record for each flight on each of its days. A schedule without dates flies on `days`."""
    times, zone = read_times(table, "std"), terminal.timezone
    table = _on_one_clock(table, times, terminal)
    for record, time in enumerate(times):
        if time.length:
            raise table.error(record, f"'{table.cells('std')[record]}' is a range. Give one time.")
    for header, column in (("from", "valid_from"), ("to", "valid_to")):
        table = table.adopting_if(header, column, lambda cell: _DATE.match(cell) or is_serial(cell))
    validity = [column for column in ("valid_from", "valid_to") if column in table.columns]
    if "date" in table.columns or any(time.date for time in times):
        if validity:
            raise _dated_twice(table, validity)
        scheduled = [localised(*pair, zone) for pair in zip(dates_of(table, times), times, strict=True)]
        refuse_skipped(table, scheduled)
        return table.ignoring("weekdays"), scheduled

    table = with_marked_weekdays(table)
    _refuse_unread_days(table, has_validity=bool(validity))
    if validity:
        spans = _validity(table)
    elif days:
        spans = [(days[0], days[-1])] * len(table)
        table, times = _past_midnight(table, times)
    else:
        raise InputError(
            f"{table.path}: the flights have no date. Pass --from with their day, like 2026-03-14, "
            "and --to if they fly every day until then."
        )
    flown = _flown(table, spans)
    if not table.columns.keys() & {"weekdays", "day"} and len(flown) > len(table):
        period = "of its validity" if validity else f"from {days[0]} to {days[-1]}"
        table = table.noting(f"no column gives weekdays, so each flight is taken to fly every day {period}.")
    return table.take([record for record, _ in flown]), [localised(day, times[n], zone) for n, day in flown]


def _on_one_clock(table: Table, times: Sequence[Written], terminal: Terminal) -> Table:
    """Return the table with `has_offsets`, once its times can be compared with the terminal's own."""
    table = replace(table, has_offsets=have_offsets(table, times)[0])
    refuse_foreign_times(table, times, terminal, flights_have_offsets=table.has_offsets)
    try:
        require_own_times_on_one_clock(terminal, flights_have_offsets=table.has_offsets)
    except ValueError as error:
        raise InputError(f"{table.path}: {error}") from None
    if table.has_offsets and not terminal.has_timezone:
        return table.noting(f"all results are in UTC, as terminal.yaml has no 'timezone'. {ADD_TIMEZONE}")
    return table


def _dated_twice(table: Table, validity: Sequence[str]) -> InputError:
    skips = " ".join(skip_option(table.headers[column]) for column in validity)
    remedy = f"If each row is one departure, pass {skips}."
    if header := table.headers.get("date"):
        option = column_option("valid_from", header) if validity == ["valid_to"] else skip_option(header)
        remedy += f" If it is a season's, pass {option}."
    return table.header_error("the flights have both a date and a period of validity", remedy)


def _refuse_unread_days(table: Table, *, has_validity: bool) -> None:
    """Flights are not repeated daily while a heading or an ignored column seems to give their days."""
    for row, text in table.headings.items():
        if row > table.header_row and (
            _DATE.search(text) or re.match(rf"(?i){_WEEKDAY}\b(?! (?!departures|flights)[a-z]{{4}})", text)
        ):
            raise InputError(
                f"{table.path}, row {row}: '{text}' seems to give the day of the flights below it. "
                "Put each flight's day in a column called 'date' or 'weekdays', and delete this row."
            )
    if not table.columns.keys() & {"weekdays", "day"}:
        table.refuse_ignored(_WEEKDAYS.fullmatch, "weekdays")
    if not has_validity:
        table.refuse_ignored(_DATE.match, "date", "valid_from", "valid_to")


def _validity(table: Table) -> list[Span]:
    table.require("valid_from")
    table.require("valid_to")
    ends = read_dates(
        table.take([*range(len(table))] * 2),
        [without_clock(cell) for cell in table.cells("valid_from") + table.cells("valid_to")],
    )
    spans = list(zip(ends[: len(table)], ends[len(table) :], strict=True))
    for record, (first, last) in enumerate(spans):
        if last < first:
            raise table.error(record, "the flight's last day is before its first. Swap them.")
    return spans


def _flown(table: Table, spans: list[Span]) -> list[tuple[int, date]]:
    """Each record with each day of its span that is one of its weekdays."""
    if sum((last - first).days + 1 for first, last in spans) > MAX_FLIGHTS:
        raise InputError(f"{table.path} makes over {MAX_FLIGHTS:,} flights. Look for a mistyped year.")
    header = table.headers.get("weekdays", "")
    if header.casefold().startswith("freq") and all(len(cell) < 2 for cell in table.cells("weekdays")):
        raise table.header_error(
            f"'{header}' may hold weekdays, or flights a week",
            "List each flight's days, with Monday as 1, in a column called 'weekdays'.",
        )
    weekdays = table.parse(table.cells("weekdays" if "weekdays" in table.columns else "day"), read_weekdays)
    flown = [
        (record, day)
        for record, (first, last) in enumerate(spans)
        for day in (first + timedelta(number) for number in range((last - first).days + 1))
        if day.isoweekday() in weekdays[record]
    ]
    if not flown:
        raise InputError(f"{table.path}: no flight operates on those weekdays. Change --from and --to.")
    return flown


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
