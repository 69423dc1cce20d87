"""Dates as people write them. What could be read in two ways is refused."""

import calendar
import re
from collections.abc import Sequence
from datetime import date, datetime

from dateutil import parser

from terminal_sim.io.tabular.tables import DateOrder, Table

YEARS = range(1971, 2200)
DATE_PARTS = {"year": ["year"], "month": ["month"], "day": ["day of month", "day"]}

_YEAR_FIRST = re.compile(r"(\d{4})([-/.]?)(\d\d?)\2(\d\d?)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d)")
_WEEKDAY = re.compile(rf"^({'|'.join(calendar.day_abbr)})[a-z]*[.,]*\s+", re.IGNORECASE)


def with_date(table: Table) -> Table:
    """With the column `date` made from `year`, `month` and `day`, if the file has those in its place."""
    if "date" in table.columns or "day" not in table.columns:
        return table
    if "month" not in table.columns:  # a column called Day holds either dates or weekdays
        return (
            table.with_columns(date=table.cells("day")) if re.search(r"\d", table.cells("day")[0]) else table
        )
    table.require("year")
    parts = zip(*(table.cells(part) for part in DATE_PARTS), strict=True)
    return table.with_columns(date=["-".join(cell.removesuffix(".0") for cell in cells) for cells in parts])


def read_dates(table: Table, cells: Sequence[str]) -> list[date]:
    cells = table.parse(cells, lambda cell: _WEEKDAY.sub("", cell))
    order = table.date_order or _date_order(cells)
    return table.parse(cells, lambda cell: _date(cell, order))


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
    refuse_serial(cell)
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


def is_serial(cell: str) -> bool:
    """Whether a cell is a date or time as a spreadsheet stores it."""
    return bool(re.fullmatch(r"\d{5}([.,]\d+)?|0[.,]\d{3,}", cell))


def refuse_serial(cell: str) -> None:
    if is_serial(cell):
        raise ValueError(f"'{cell}' is a spreadsheet's day number. Format the column as a date or time.")


def _date_in_words(cell: str) -> date:
    """14 March 2026. Two defaults show whether the parser had to fill in a part."""
    one, other = (parser.parse(cell, default=datetime(2000 + n, n, n)).date() for n in (1, 3))
    if one != other or not re.search("[A-Za-z]{3}", cell):
        raise ValueError(cell)
    return one
