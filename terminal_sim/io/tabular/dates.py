"""Dates as people write them. What could be read in two ways is a question."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import cast

from calibration.errors import InputError
from terminal_sim.io.profiles.profile import DateOrder
from terminal_sim.io.profiles.words import is_blank
from terminal_sim.io.tabular.calendar_names import languages_of_weekdays, month_number
from terminal_sim.io.tabular.tables import Table

YEARS = range(1971, 2200)
DATE_PARTS = {"year": ["year"], "month": ["month"], "day": ["day of month", "day"]}
DAY_ZERO = date(1899, 12, 30)
"""The day from which spreadsheets count."""
DAY_NUMBERS = range(36_526, 73_051)
"""Those of the years 2000 to 2099."""

_ORDER = ("date_order",)
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first")
_YEAR_FIRST = re.compile(r"(?P<year>\d{4})(?:[-/. ] ?|年)(?P<month>\d\d?)(?:[-/. ] ?|月)(?P<day>\d\d?)[.日]?")
_YEAR_FIRST_COMPACT = re.compile(r"(?P<year>\d{4})(?P<month>[01]\d)(?P<day>\d\d)(\.0+)?")
_YEAR_LAST = re.compile(
    r"(?P<first>\d\d?)(?P<mark>[-/. ]) ?(?P<second>\d\d?)(?P=mark) ?(?P<year>\d{4}|\d\d)\.?"
)
_YEAR_LAST_COMPACT = re.compile(r"(?P<first>\d\d)(?P<mark>)(?P<second>\d\d)(?P<year>20\d\d)")
_WORD = re.compile(r"[^\W\d_]+")
_FILLERS = {"st", "nd", "rd", "th", "of", "the", "er", "de", "del", "den", "feira"}
_OPEN_ENDS = {"00xxx00", "open", "open end", "open-ended", "ufn", "until further notice", "indefinite"}


def with_date(table: Table) -> Table:
    """Return the table with `date` made from `year`, `month` and `day`, if it has those in its place."""
    if "date" in table.columns or "day" not in table.columns:
        return table
    if "month" not in table.columns:  # a column called Day holds either dates or weekdays
        holds_dates = re.search(r"\d", table.cells("day")[0])
        return table.with_columns(date=table.cells("day")) if holds_dates else table
    table.require("year")
    dates = []
    for cells in zip(*(table.cells(part) for part in DATE_PARTS), strict=True):
        year, month, day = (cell.removesuffix(".0") for cell in cells)
        century = "20" if len(year) == 2 else ""
        dates.append(f"{century}{year}-{month}-{day}")
    return table.with_columns(date=dates)


def read_dates(table: Table, cells: Sequence[str]) -> list[date]:
    """Return the date in each record's cell. If no cell shows whether the day comes first, that is asked."""
    order = _order_of(table, cells)
    dates = table.parse(cells, lambda cell: parse_date(cell, order))
    if not table.separator:
        _refuse_swapped_dates(table, cells, dict(zip(cells, dates, strict=True)))
    return dates


def parse_date(cell: str, order: DateOrder = "day-first") -> date:
    """Return the date in a cell such as 2026-03-14, 14/03/26, Sat 14 March 2026, 14MAR26 or 46095."""
    if not cell:
        raise InputError("the date is missing.", "Put it before the time, or in a column called 'date'.")
    try:
        found = _date(cell, order)
    except (ValueError, OverflowError):
        when = f" when read {order}" if _year_last(cell) else ""
        raise InputError(f"'{cell}' is not a date{when}.", "Write it like 2026-03-14.") from None
    if found.year not in YEARS:
        raise InputError(f"the date '{cell}' is not between {YEARS[0]} and {YEARS[-1]}.", "Correct the year.")
    return found


def is_date(cell: str) -> bool:
    """Return whether a cell is a date alone, with the day or the month first."""
    for order in _ORDERS:
        with suppress(InputError):
            return bool(parse_date(cell, order))
    return False


def is_open_end(cell: str) -> bool:
    """Return whether a period's last day says that it has none, as 00XXX00 and 9999-12-31 do."""
    if is_blank(cell) or cell.casefold() in _OPEN_ENDS or cell == "2958465":  # the day number of 9999-12-31
        return True
    day = re.sub(r"[\sT]\d\d?:\d\d.*", "", cell)
    for order in _ORDERS:
        with suppress(ValueError, OverflowError):
            found = _date(day, order)
            return found.year > YEARS[-1] and (
                found.year % 1000 == 999 or (found.month, found.day) == (12, 31)
            )
    return False


def is_serial(cell: str) -> bool:
    """Return whether a cell is a date as a spreadsheet stores it, such as 46095 or 46095.25."""
    return bool(re.fullmatch(r"\d{5}([.,]\d+)?", cell)) and int(cell[:5]) in DAY_NUMBERS


def _order_of(table: Table, cells: Sequence[str]) -> DateOrder:
    if table.profile.date_order:
        return table.profile.date_order
    matches = {cell: match for cell in dict.fromkeys(cells) if (match := _year_last(cell))}
    if shown := _order_shown(matches.values()):
        table.reading.propose(_ORDER, shown)
        return shown
    if _ORDER in table.reading.proposals:  # as another column has shown
        return cast(DateOrder, table.reading.proposals[_ORDER])
    for cell, match in matches.items():
        if match["mark"] != "." and int(match["first"]) != int(match["second"]):
            likely_first = sorted(_ORDERS, key=lambda order: _months_spanned(matches.values(), order))
            cause = f"the date '{cell}' can be read two ways."
            table.ask(cause, _ORDER, likely_first, record=cells.index(cell))
            return likely_first[0]
    return "day-first"


def _months_spanned(matches: Collection[re.Match[str]], order: DateOrder) -> int:
    part = "first" if order == "month-first" else "second"
    months = [12 * _year(match["year"]) + int(match[part]) for match in matches]
    return max(months) - min(months)


def _order_shown(matches: Collection[re.Match[str]]) -> DateOrder | None:
    """Return whether the day or the month comes first, if some date gives it away."""
    for match in matches:
        if int(match["first"]) > 12:
            return "day-first"
        if int(match["second"]) > 12:
            return "month-first"
    return None


def _refuse_swapped_dates(table: Table, cells: Sequence[str], dates: dict[str, date]) -> None:
    """A spreadsheet that expects the other order swaps day and month where it can. The rest stay text."""
    texts = [day for cell, day in dates.items() if _year_last(cell)]
    converted = {cell: day for cell, day in dates.items() if _YEAR_FIRST.fullmatch(cell)}
    if not texts or any(day.day <= 12 for day in texts) or any(day.day > 12 for day in converted.values()):
        return
    as_read = [*texts, *converted.values()]
    swapped = [*texts, *(date(day.year, day.day, day.month) for day in converted.values())]
    if max(as_read) - min(as_read) > max(swapped) - min(swapped) + timedelta(20):
        cell = next(cell for cell, day in converted.items() if day.day != day.month)
        cause = (
            f"the spreadsheet seems to have swapped the day and the month of {cell}, as later days are text."
        )
        remedy = "Use the CSV file that the workbook was made from, or make all its dates real ones."
        raise table.error(cells.index(cell), cause, remedy)


def _date(cell: str, order: str) -> date:
    if is_serial(cell):
        return DAY_ZERO + timedelta(int(cell[:5]))
    digits = _without_weekday(cell)
    if match := _YEAR_FIRST.fullmatch(digits) or _YEAR_FIRST_COMPACT.fullmatch(digits):
        return date(int(match["year"]), int(match["month"]), int(match["day"]))
    if match := _year_last(cell):
        if order == "month-first":
            return date(_year(match["year"]), int(match["first"]), int(match["second"]))
        return date(_year(match["year"]), int(match["second"]), int(match["first"]))
    return _date_in_words(cell)


def _year_last(cell: str) -> re.Match[str] | None:
    digits = _without_weekday(cell)
    return _YEAR_LAST.fullmatch(digits) or _YEAR_LAST_COMPACT.fullmatch(digits)


def _without_weekday(cell: str) -> str:
    words = _WORD.findall(cell.casefold())
    may_be_all_digits = len(re.findall(r"\d+", cell)) not in (0, 2)  # with two, the word is the month
    if len(words) == 1 and may_be_all_digits and any(languages_of_weekdays(words)):
        return _WORD.sub("", cell).strip(" .,()")
    return cell


def _date_in_words(cell: str) -> date:
    """Return a date with its month's name, such as Saturday, 14th March 2026."""
    day, year = re.findall(r"\d+", cell)
    words = [word for word in _WORD.findall(cell.casefold()) if word not in _FILLERS]
    # A weekday stands first, and some are spelled like a month: mar. 14 avril 2026.
    for word in reversed(words):
        if month := month_number(word):
            words.remove(word)
            break
    else:
        raise ValueError(cell)
    if ":" in cell or len(words) > 1 or not any(languages_of_weekdays(words)):
        raise ValueError(cell)
    if len(day) == 4:
        day, year = year, day
    return date(_year(year), month, int(day))


def _year(digits: str) -> int:
    return int(digits) + 2000 if len(digits) == 2 else int(digits)
