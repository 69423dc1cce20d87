"""On which days the flights of a schedule fly."""

import calendar
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import chain, pairwise

from calibration.errors import InputError, Message, Place, Setting, separated
from terminal_sim.domain.errors import errors_at
from terminal_sim.domain.offsets import ADD_TIMEZONE, require_own_times_on_one_clock
from terminal_sim.domain.study import MAX_DAYS
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.columns import has_word, headers_holding, holds_date, sample
from terminal_sim.io.flights.directions import ARRIVAL, MOVEMENT
from terminal_sim.io.flights.overnight import days_later
from terminal_sim.io.profiles.questions import column_setting, skip_setting
from terminal_sim.io.profiles.words import is_blank
from terminal_sim.io.tabular.clocks import DAY, Written, without_clock
from terminal_sim.io.tabular.dates import is_open_end, read_dates
from terminal_sim.io.tabular.tables import Table
from terminal_sim.io.tabular.time_zones import have_offsets, require_known_zone
from terminal_sim.io.tabular.times import dates_of, localised, read_times, refuse_skipped
from terminal_sim.io.tabular.weekdays import weekdays_of, with_marked_weekdays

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
    """Returns a record for each flight on each of its days. A schedule without dates flies on `days`."""
    _require_few_enough(table, len(table))
    times = read_times(table, "std")
    table = _on_one_clock(table, times, terminal)
    for record, time in enumerate(times):
        if time.length:
            raise table.error(record, f"'{table.cells('std')[record]}' is a range.", "Give one time.")
    if table.columns.keys() & {"arrival_days_later", "departure_days_later"}:
        lags = days_later(table)
        times = [time._replace(clock=time.clock + lag * DAY) for time, lag in zip(times, lags, strict=True)]
    validity = [column for column in ("valid_from", "valid_to") if column in table.columns]
    if "date" in table.columns or any(time.date for time in times):
        if validity:
            raise _dated_twice(table, validity)
        pairs = zip(_scheduled_dates(table, times), times, strict=True)
        scheduled = [localised(day, time, terminal.timezone) for day, time in pairs]
        refuse_skipped(table, scheduled)
        return table.ignoring("weekdays"), scheduled

    table = with_marked_weekdays(table)
    _stop_for_unread_days(table, has_validity=bool(validity))
    if validity:
        table, spans = _periods(table, days)
    elif days:
        spans = [(days[0], days[-1])] * len(table)
        for direction in dict.fromkeys(table.cells(MOVEMENT)):
            table, times = _past_midnight(table, times, direction)
    else:
        remedy = Message(
            "Pass {} with their day, like 2026-03-14, and {} if they fly every day until then.",
            Setting("first_day"),
            Setting("last_day"),
        )
        raise InputError("the flights have no date.", remedy, Place(table.path))
    flown = _flown(table, spans)
    if not table.columns.keys() & {"weekdays", "day"} and len(flown) > len(table):
        period = "of its validity" if validity else f"from {days[0]} to {days[-1]}"
        table = table.noting(f"no column gives weekdays, so each flight is taken to fly every day {period}.")
    scheduled = [localised(day, times[record], terminal.timezone) for record, day in flown]
    return table.take([record for record, _ in flown]), scheduled


def _on_one_clock(table: Table, times: Sequence[Written], terminal: Terminal) -> Table:
    """Return the table with `has_offsets`, once its times can be compared with the terminal's own."""
    table = replace(table, has_offsets=have_offsets(table, times)[0])
    require_known_zone(table, times, terminal, flights_have_offsets=table.has_offsets)
    with errors_at(Place(table.path)):
        require_own_times_on_one_clock(terminal, flights_have_offsets=table.has_offsets)
    if table.has_offsets and not terminal.has_timezone:
        return table.noting(f"all results are in UTC, as terminal.yaml has no 'timezone'. {ADD_TIMEZONE}")
    return table


def _scheduled_dates(table: Table, times: Sequence[Written]) -> list[date]:
    """Returns each flight's date. One that is taken from its actual departure may lie across midnight."""
    dates = dates_of(table, times)
    if "arrival_date" in table.columns or not has_word(
        table.headers.get("date", ""), table.words.lists["unscheduled"]
    ):
        return dates
    cells = table.cells("date")
    for record, (cell, time) in enumerate(zip(cells, times, strict=True)):
        if clock := re.search(r"(\d\d?):(\d\d)", cell):
            late = timedelta(hours=int(clock[1]), minutes=int(clock[2])) - time.clock
            if without_clock(cell) == time.date:
                dates[record] += timedelta(round(late / DAY))
    return dates


def _dated_twice(table: Table, validity: Sequence[str]) -> InputError:
    skips = separated([skip_setting(table.headers.get(column, column)) for column in validity], " ")
    remedy = Message("If each row is one departure, pass {}.", skips)
    if header := table.headers.get("date"):
        setting = column_setting("valid_from", header) if validity == ["valid_to"] else skip_setting(header)
        remedy = Message("{} If it is a season's, pass {}.", remedy, setting)
    return table.header_error("the flights have both a date and a period of validity", remedy)


def _stop_for_unread_days(table: Table, *, has_validity: bool) -> None:
    """Flights are not repeated daily while a heading or an unread column seems to give their days."""
    asked = len(table.reading.questions)
    for row, text in table.headings.items():
        names_weekday = re.match(rf"(?i){_WEEKDAY}\b(?! (?!departures|flights)[a-z]{{4}})", text)
        if row > table.header_row and (_DATE.search(text) or names_weekday):
            cause = f"'{text}' seems to give the day of the flights below it."
            remedy = "Put each flight's day in a column called 'date' or 'weekdays', and delete this row."
            table.report(InputError(cause, remedy, Place(table.path, row=row)))
    if not table.columns.keys() & {"weekdays", "day"}:
        table.ask_about_unread(_WEEKDAYS.fullmatch, "weekdays")
    if not has_validity:
        _ask_about_unread_dates(table)
    if len(table.reading.questions) > asked:
        table.stop_if_open()


def _ask_about_unread_dates(table: Table) -> None:
    headers = headers_holding(table, "date", lambda cell: holds_date(cell) and _seems_date(cell))
    likely = [header for header in headers if not has_word(header, table.words.lists["unscheduled"])]
    if len(likely) != 1 or "weekdays" in table.columns:
        table.ask_about_unread(_seems_date, "date", "valid_from", "valid_to")
        return
    cells = next(cells for header, cells in table.others if header == likely[0])
    first = sample(cells)[0]
    cause = f"'{first}' stands under '{likely[0]}', which is not read, and the flights have no other date."
    table.ask_column(cause, "date", headers, proposed=likely[0], record=cells.index(first))


def _seems_date(cell: str) -> bool:
    return bool(_DATE.match(cell)) and not _WEEKDAYS.fullmatch(cell)


def _periods(table: Table, days: Sequence[date]) -> tuple[Table, list[Span]]:
    """Returns each row's first and last day. An open end reaches as far as `days` or any row does."""
    table.require_all(["valid_from"], ["valid_to"])
    cells = [without_clock(cell) for cell in table.cells("valid_from") + table.cells("valid_to")]
    closed = [position for position, cell in enumerate(cells) if not is_open_end(cell)]
    # The two columns are read as one, since either may settle the date order.
    records = table.take([position % len(table) for position in closed])
    ends = dict(zip(closed, read_dates(records, [cells[position] for position in closed]), strict=True))
    firsts = [ends.get(record) for record in range(len(table))]
    lasts = [ends.get(len(table) + record) for record in range(len(table))]
    if days:  # a last day such as 2099-12-31 stands for an open end
        horizon = days[-1] + timedelta(MAX_DAYS)
        lasts = [None if last and last > horizon else last for last in lasts]
    for column, own, setting in (("valid_from", firsts, "first_day"), ("valid_to", lasts, "last_day")):
        if not days and not any(own):
            remedy = Message(
                "Pass {} and {} with the days to study.", Setting("first_day"), Setting("last_day")
            )
            raise table.error(0, f"no flight has a {setting.replace('_', ' ')} under '{column}'.", remedy)
    known = [*filter(None, firsts), *filter(None, lasts), *days]
    earliest, latest = min(known), max(known)
    if rows := table.rows_of(first is None for first in firsts):
        table = table.noting(f"the flights without a first day fly from {earliest}: row {rows}.")
    if rows := table.rows_of(last is None for last in lasts):
        table = table.noting(f"the flights without a last day fly until {latest}: row {rows}.")
    if table.has_offsets and days:  # their days are not the terminal's
        earliest, latest = earliest - DAY, latest + DAY
    spans = [(first or earliest, last or latest) for first, last in zip(firsts, lasts, strict=True)]
    table.parse(spans, _require_in_order)
    return table, spans


def _require_in_order(span: Span) -> None:
    if span[1] < span[0]:
        raise InputError("the flight's last day is before its first.", "Swap them.")


def _flown(table: Table, spans: list[Span]) -> list[tuple[int, date]]:
    """Returns each record with each day of its span that is one of its weekdays, in one of its weeks."""
    header = table.headers.get("weekdays", "")
    is_count = header.casefold().startswith("freq") and all(len(cell) < 2 for cell in table.cells("weekdays"))
    if is_count and not table.is_stated("weekdays"):
        cause = f"'{header}' may hold weekdays, or flights a week."
        advice = (
            "If it counts flights, list each flight's days, with Monday as 1, in a column called 'weekdays'."
        )
        table.ask(cause, ("columns", "weekdays"), [header], remedy=advice)
    _ask_about_empty_weekdays(table, spans)
    weekdays = weekdays_of(table, "weekdays" if "weekdays" in table.columns else "day")
    weeks_apart = table.parse(table.cells("frequency_rate"), _weeks_apart)
    series = list(map(_day_numbers, spans, weekdays, weeks_apart))
    _require_few_enough(table, sum(len(numbers) for own in series for numbers in own))
    flown = [
        (record, date.fromordinal(number))
        for record, own in enumerate(series)
        for number in sorted(chain(*own))
    ]
    if not flown:
        remedy = Message("Change {} and {}.", Setting("first_day"), Setting("last_day"))
        raise InputError("no flight operates on those weekdays.", remedy, Place(table.path))
    return flown


def _day_numbers(span: Span, weekdays: Collection[int], weeks_apart: int) -> list[range]:
    """Returns for each weekday the ordinals of the days on which a flight operates."""
    first, last = span
    starts = (first.toordinal() + (weekday - first.isoweekday()) % 7 for weekday in set(weekdays))
    return [range(start, last.toordinal() + 1, 7 * weeks_apart) for start in starts]


def _require_few_enough(table: Table, flights: int) -> None:
    if flights > MAX_FLIGHTS:
        raise InputError(
            f"{table.path} makes over {MAX_FLIGHTS:,} flights.",
            "Look for a mistyped year, or cut it to fewer days.",
        )


def _ask_about_empty_weekdays(table: Table, spans: list[Span]) -> None:
    cells = table.cells("weekdays")
    empty = [not cell and first < last for cell, (first, last) in zip(cells, spans, strict=True)]
    if any(empty) and any(cells):
        cause = f"'{table.headers['weekdays']}' is empty in row {table.rows_of(empty)}."
        table.ask(cause, ("defaults", "weekdays"), proposed="daily", record=empty.index(True))


def _weeks_apart(cell: str) -> int:
    if is_blank(cell):
        return 1
    if match := re.fullmatch(r"/?W?([1-9])(\.0)?", cell, re.IGNORECASE):
        return int(match[1])
    raise InputError(f"'{cell}' is no frequency rate.", "Write 2 for every second week, or leave it empty.")


def _past_midnight(table: Table, times: list[Written], direction: str) -> tuple[Table, list[Written]]:
    """A board in order of time that ends with 23:55 and 00:20 has run into the next day."""
    records = [record for record, own in enumerate(table.cells(MOVEMENT)) if own == direction]
    clocks = [times[record].clock for record in records]
    drops = [position for position, (before, clock) in enumerate(pairwise(clocks), 1) if clock < before]
    if len(drops) != 1 or clocks[-1] > clocks[0] or clocks[drops[0] - 1] - clocks[drops[0]] < DAY / 2:
        return table, times
    times = times.copy()
    for record in records[drops[0] :]:
        times[record] = times[record]._replace(clock=times[record].clock + DAY)
    row = table.rows[records[drops[0]]]
    verb = "arrive" if direction == ARRIVAL else "leave"
    return table.noting(
        f"from row {row} on, the flights are taken to {verb} after midnight, a day later."
    ), times
