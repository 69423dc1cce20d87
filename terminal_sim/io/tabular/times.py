"""A column of times, in which the cells help to read each other."""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from calibration.errors import InputError
from terminal_sim.io.profiles.profile import LOCAL
from terminal_sim.io.tabular.clocks import (
    DAY,
    Written,
    has_clock,
    length_between,
    parse_moment,
    parse_range,
    parse_usual,
    without_clock,
)
from terminal_sim.io.tabular.dates import read_dates
from terminal_sim.io.tabular.numeric_times import with_ordinary_times
from terminal_sim.io.tabular.tables import Table

_RANGE_OR_OFFSET = re.compile(r"(?P<date>.+[\sT])?(?P<start>\d\d:?\d\d)-(?P<end>\d\d:?\d\d)")
_WITH_ZONE_NAME = re.compile(r"(?P<time>.*\d:\d\d(?: ?[AP]M)?) (?P<name>(?!GMT)[A-Z]{1,3}[TZ]|MSK)(?<!LT)")
_YEAR_LAST = re.compile(r"^(\w{3} \w{3} \d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$")
"""Programs write times such as Sat Mar 14 06:10:00 CET 2026."""
_DATE_ALONE = re.compile(r"\d+([-/.])\d+\1\d+")
_PLACEHOLDER_DATES = {"1899-12-30", "1899-12-31", "1900-01-01", "1970-01-01", "0001-01-01"}
"""Databases put these before a time that has no date."""


def read_times(table: Table, column: str, *, bare_hours: bool = False) -> list[Written]:
    """Return a column's times. One without a date of its own takes that in the column `date`.

    `bare_hours` is for tables of intervals. There 6 is 06:00, and 06:00-05:00 is a range.
    """
    cells = with_ordinary_times(table, column, bare_hours=bare_hours)
    cells = _without_zone_names(table, _with_year_in_date(cells))
    distinct = dict.fromkeys(cells)
    with_offsets = _cells_with_offsets(table, cells, of_intervals=bare_hours)
    has_dated_clocks = any(has_clock(cell) and without_clock(cell) for cell in distinct)
    last_hour = 24 if table.separator else 47  # a workbook's sums of times run on past midnight

    def read(cell: str) -> tuple[Written, Written | None]:
        if usual := parse_usual(cell):
            return usual, None
        if not cell:
            raise InputError("the time is missing.", "Fill it in, or delete the row if it is a total.")
        if cell not in with_offsets and (start_and_end := parse_range(cell)):
            return start_and_end
        if has_dated_clocks and _DATE_ALONE.fullmatch(cell):  # spreadsheets leave out midnight
            return Written(cell, timedelta()), None
        return parse_moment(cell, last_hour), None

    times = _without_placeholder_dates(_with_lengths(table, table.parse(cells, read)))
    if table.timezone:
        times = [time._replace(zone=table.timezone) for time in times]
    beside = table.parse(table.cells("date"), without_clock)
    return [time if time.date else time._replace(date=day) for time, day in zip(times, beside, strict=True)]


def dates_of(table: Table, times: Sequence[Written]) -> list[date]:
    return read_dates(table, [time.date for time in times])


def localised(day: date, time: Written, zone: ZoneInfo) -> datetime:
    """Return a time on the clocks of a zone. If those skip it, it is left as it is written."""
    written = datetime(day.year, day.month, day.day) + time.clock
    if time.offset is not None:
        return (written - time.offset).replace(tzinfo=UTC).astimezone(zone)
    return written.replace(tzinfo=time.zone or zone).astimezone(zone)


def is_skipped(local: datetime) -> bool:
    """Return whether the clocks go forward past this time."""
    return local.astimezone(UTC).astimezone(local.tzinfo).time() != local.time()


def refuse_skipped(table: Table, times: Sequence[datetime]) -> None:
    for record, local in enumerate(times):
        if is_skipped(local):
            cause = f"the clocks in {local.tzinfo} skip {local:%Y-%m-%d %H:%M}."
            raise table.error(record, cause, "Correct the time.")


def _with_year_in_date(cells: list[str]) -> list[str]:
    moved = {cell: match.expand(r"\1 \3 \2") for cell in set(cells) if (match := _YEAR_LAST.match(cell))}
    return [moved.get(cell, cell) for cell in cells]


def _without_zone_names(table: Table, cells: list[str]) -> list[str]:
    """Return the times without abbreviations such as CST, which name no one zone. The profile must do so."""
    matches = {cell: match for cell in dict.fromkeys(cells) if (match := _WITH_ZONE_NAME.fullmatch(cell))}
    if matches and table.profile.timezone is None:
        cell = next(iter(matches))
        table.ask(
            f"'{cell}' names the time zone {matches[cell]['name']}.",
            ("timezone",),
            [LOCAL],
            record=cells.index(cell),
            remedy="If that is not the terminal's own, answer with a zone such as Europe/Zurich.",
        )
    return [matches[cell]["time"] if cell in matches else cell for cell in cells]


def _with_lengths(table: Table, spans: Sequence[tuple[Written, Written | None]]) -> list[Written]:
    """Return the starts, each with its length if it has an end. An end's own date may add whole days."""
    times = [start._replace(length=length_between(start, end)) if end else start for start, end in spans]
    dated = {record: end for record, (_, end) in enumerate(spans) if end and end.date}
    if not dated:
        return times
    written = [*(times[record] for record in dated), *dated.values()]
    days = dates_of(table.take([*dated, *dated]), written)
    for (record, end), first_day, last_day in zip(dated.items(), days, days[len(dated) :], strict=False):
        start = times[record]
        exact = last_day - first_day + end.clock - start.clock
        if exact < timedelta():
            raise table.error(record, "the end is before the start.", "Correct one of them.")
        within_a_day = length_between(start, end)
        whole_days = max(0, round((exact - within_a_day) / DAY))
        times[record] = start._replace(length=within_a_day + whole_days * DAY)
    return times


def _without_placeholder_dates(times: list[Written]) -> list[Written]:
    dates = {time.date for time in times}
    if len(dates) == 1 and dates <= _PLACEHOLDER_DATES:
        return [time._replace(date="") for time in times]
    # In a workbook, 1900-01-01 06:10 is the same number as 30:10.
    clocks = {time.clock for time in times}
    if dates == {""} and min(clocks) >= DAY and max(clocks) >= DAY + timedelta(hours=6):
        return [time._replace(clock=time.clock - DAY) for time in times]
    return times


def _cells_with_offsets(table: Table, cells: Sequence[str], of_intervals: bool) -> set[str]:
    """Return the cells like 06:00-07:00 whose second part is an offset from UTC, and not a range's end."""
    matches = {cell: match for cell in dict.fromkeys(cells) if (match := _RANGE_OR_OFFSET.fullmatch(cell))}
    if not matches:
        return set()
    meaning = table.profile.time_after_dash or _meaning_of_dash(matches.values(), of_intervals)
    if meaning is None:
        cell = next(iter(matches))
        cause = f"'{cell}' is a range or has a UTC offset."
        table.ask(cause, ("time_after_dash",), ["end", "offset"], record=cells.index(cell))
        meaning = "end" if of_intervals else "offset"
    return set(matches) if meaning == "offset" else set()


def _meaning_of_dash(matches: Collection[re.Match[str]], of_intervals: bool) -> str | None:
    """A range's end moves with its start, and an offset stays. Return None if the cells do not show which."""
    pairs = {(int(match["start"].replace(":", "")), int(match["end"].replace(":", ""))) for match in matches}
    starts = {start for start, _ in pairs}
    ends = {end for _, end in pairs}
    dates = {match["date"] or "" for match in matches}
    summer_and_winter = {min(ends), min(ends) + 100}
    could_be_offsets = ends <= summer_and_winter and max(ends) <= 1200 and min(ends) % 100 in (0, 30)
    if not could_be_offsets or (of_intervals and dates == {""}):
        return "end"
    rises = all(start < end for start, end in pairs)
    if rises and 1 < len(pairs) == len(starts) == len(ends):
        return "end"
    is_iso = any(date.endswith("T") for date in dates)
    if is_iso or not (of_intervals or rises):
        return "offset"
    is_offset_everywhere = len(starts) > len(ends) and not (rises and of_intervals)
    return "offset" if is_offset_everywhere else None
