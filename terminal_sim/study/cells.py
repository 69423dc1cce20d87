"""Numbers, dates and times as people write them. What could be read in two ways is refused."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from dateutil import parser

from terminal_sim.study.tables import Table, is_blank

type DateOrder = Literal["day-first", "month-first"]

YEARS = range(1971, 2200)

_TWO_WAY_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_RANGE = re.compile(r"(^|\s)(\d\d?:\d\d\s*[-–]\s*\d\d?:\d\d|\d{4}\s*[-–]\s*\d{4})$")
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<offset>z|utc|[+-]\d\d:?\d\d)?$",
    re.IGNORECASE,
)


def numbers(table: Table, column: str, low: float, high: float) -> list[float]:
    """A column of numbers within limits. An empty cell is NaN, and 85% is 0.85."""
    cells = [re.sub(r"[\s'’]", "", cell).replace("−", "-") for cell in table.cells(column)]  # noqa: RUF001
    decimal = _decimal_mark(cells) or ("." if table.separator == "," else None)

    def read(cell: str) -> float:
        if is_blank(cell):
            return math.nan
        if decimal is None and _TWO_WAY_NUMBER.fullmatch(cell):
            raise ValueError(f"{column} '{cell}' can be read two ways. Write it without a thousands mark.")
        point, group = (",", ".") if decimal == "," else (".", ",")
        whole = rf"(\d*|[1-9]\d{{0,2}}(\{group}\d{{3}})+)"
        if not re.fullmatch(rf"[+-]?(?=\{point}?\d){whole}(\{point}\d*)?([eE][+-]?\d+)?%?", cell):
            raise ValueError(f"{column} '{cell}' is not a number. Correct it.")
        value = float(cell.rstrip("%").replace(group, "").replace(point, ".")) / (100 if "%" in cell else 1)
        if value < 0 <= low:
            raise ValueError(f"{column} is {cell}, and cannot be negative. Correct it.")
        if not low <= value <= high:
            raise ValueError(f"{column} is {cell}, outside {low:,.10g} to {high:,.10g}. Correct it.")
        return value

    return table.parse(cells, read)


def _decimal_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark, if some cell gives it away."""
    for cell in cells:
        marks = re.findall(r"[.,]", cell)
        if marks and not _TWO_WAY_NUMBER.fullmatch(cell):
            groups_only = len(marks) > 1 and len(set(marks)) == 1
            return {".": ",", ",": "."}[marks[0]] if groups_only else marks[-1]
    return None


def yes_or_no(table: Table, column: str) -> list[bool]:
    def read(cell: str) -> bool:
        word = re.sub(r"[.,]0+$", "", cell.casefold())
        if word in ("1", "true", "yes", "y", "x", column):
            return True
        if word in ("0", "false", "no", "n") or is_blank(word):
            return False
        raise ValueError(f"{column} '{cell}' is neither yes nor no. Write 1 or 0.")

    return table.parse(table.cells(column), read)


def local_times(table: Table, column: str, zone: ZoneInfo, order: DateOrder | None) -> list[datetime]:
    """A column of local times. One that has no date of its own takes it from the column `date`."""
    parts = table.parse(table.cells(column), _split)
    dates = [
        own or _split_off_clock(other) for (own, _, _), other in zip(parts, table.cells("date"), strict=True)
    ]
    order = order or _date_order(dates)
    days = table.parse(dates, lambda cell: _date(cell, order))
    times = []
    for record, (day, (_, clock, offset)) in enumerate(zip(days, parts, strict=True)):
        written = datetime(day.year, day.month, day.day) + clock
        if offset is not None:
            times.append((written - offset).replace(tzinfo=UTC).astimezone(zone))
            continue
        local = written.replace(tzinfo=zone)
        if local.astimezone(UTC).astimezone(zone).replace(tzinfo=None) != written:
            raise table.error(
                record, f"the clocks in {zone} skip {written:%Y-%m-%d %H:%M}. Correct the time."
            )
        times.append(local)
    return times


def _split_off_clock(cell: str) -> str:
    return _CLOCK.sub("", cell).rstrip("Tt ,-_")


def _split(cell: str) -> tuple[str, timedelta, timedelta | None]:
    """A cell's date (still as text), its time of day, and its UTC offset."""
    _refuse_serial(cell)
    if _RANGE.search(cell):
        raise ValueError(
            f"'{cell}' is a range. Give only its start or, for a UTC offset, write 06:00:00-07:00."
        )
    match = _CLOCK.search(re.sub(r"^(\d\d?)(\d\d)$", r"\1:\2", cell) if len(cell) > 2 else cell)
    if match is None:
        raise ValueError(f"'{cell}' is not a time of day. Write it like 06:10.")
    hour, minute, second = (int(match[name] or 0) for name in ("hour", "minute", "second"))
    if (hour, minute, second) > (24, 0, 0) or max(minute, second) > 59 or (match["half"] and hour > 12):
        raise ValueError(f"'{cell}' is not a time of day. Write it like 06:10.")
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "p" else 0)
    offset = None
    if match["offset"]:
        offset = (
            timedelta() if match["offset"].isalpha() else datetime.strptime(match["offset"], "%z").utcoffset()
        )
    return _split_off_clock(match.string), timedelta(hours=hour, minutes=minute, seconds=second), offset


def _date_order(dates: Sequence[str]) -> DateOrder | None:
    """Whether the day or the month comes first, if some date gives it away."""
    for match in filter(None, map(_YEAR_LAST.fullmatch, dict.fromkeys(dates))):
        if int(match[1]) > 12 or (match[2] == "." and int(match[3]) <= 12):
            return "day-first"
        if int(match[3]) > 12:
            return "month-first"
    return None


def _date(cell: str, order: DateOrder | None) -> date:
    if not cell:
        raise ValueError("the date is missing. Put it before the time, or in a column called 'date'.")
    _refuse_serial(cell)
    year_last = _YEAR_LAST.fullmatch(cell)
    if year_last and order is None and int(year_last[1]) != int(year_last[3]):
        raise ValueError(
            f"the date '{cell}' can be read two ways. Pass --date-order day-first or month-first, "
            "or write dates like 2026-03-14."
        )
    try:
        if year_last:
            first, second, year = (int(year_last[group]) for group in (1, 3, 4))
            month, day = (first, second) if order == "month-first" else (second, first)
            found = date(year + 2000 if year < 100 else year, month, day)
        elif year_first := _YEAR_FIRST.fullmatch(cell):
            found = date(*(int(year_first[group]) for group in (1, 3, 4)))
        else:
            found = _date_in_words(cell)
    except (ValueError, OverflowError):
        also = f" when read {order}" if year_last and order else ""
        raise ValueError(f"'{cell}' is not a date{also}. Write it like 2026-03-14.") from None
    if found.year not in YEARS:
        raise ValueError(f"the date '{cell}' is not between {YEARS[0]} and {YEARS[-1]}. Correct the year.")
    return found


def _refuse_serial(cell: str) -> None:
    if re.fullmatch(r"\d{5}([.,]\d+)?|0[.,]\d{3,}", cell):
        raise ValueError(f"'{cell}' is a spreadsheet's day number. Format the column as a date or time.")


def _date_in_words(cell: str) -> date:
    """14 March 2026. Two defaults show whether the parser had to fill in a part."""
    one, other = (parser.parse(cell, default=datetime(2000 + n, n, n)).date() for n in (1, 3))
    if one != other or not re.search("[A-Za-z]{3}", cell):
        raise ValueError(cell)
    return one
