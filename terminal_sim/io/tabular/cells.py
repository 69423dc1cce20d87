"""Numbers, durations and flags as people write them. What could be read in two ways is a question."""

import math
import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from calibration.errors import InputError
from terminal_sim.io.profiles.words import is_blank
from terminal_sim.io.tabular.sheets import MergedNumber
from terminal_sim.io.tabular.tables import Table

_TWO_WAY_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}%?")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")
_EXPONENT = r"(?:[eE][+-]?\d+)?"
_NUMBERS = {
    "point": re.compile(rf"[+-]?(?=\.?\d)(\d*|[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d*)?{_EXPONENT}"),
    "comma": re.compile(rf"[+-]?(?=,?\d)(\d*|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d*)?{_EXPONENT}"),
}
"""By its decimal mark, the pattern of a number."""

_AMOUNT = r"\d+(?:\.\d+)?"
_WITH_COLONS = re.compile(r"(?:(?P<d>\d+) days?,? )?(?P<h>\d+):(?P<m>[0-5]\d):(?P<s>[0-5]\d(?:\.\d+)?)")
_WITH_ONE_COLON = re.compile(r"(?P<larger>\d+):(?P<smaller>[0-5]\d(?:\.\d+)?)")
_WITH_UNITS = re.compile(
    rf"""(?=.*[a-z]) p? (?:(?P<d>{_AMOUNT}) \s* d(?:ays?)?)? [\st]*
    (?:(?P<h>{_AMOUNT}) \s* (?:h|hrs?|hours?)\.?)? \s*
    (?:(?P<m>{_AMOUNT}) \s* (?:m|mins?|minutes?|minuten|$)\.?)? \s*
    (?:(?P<s>{_AMOUNT}) \s* (?:s|se[ck]s?|seconds?|sekunden|$)\.?)?""",
    re.VERBOSE,
)
_MINUTES_IN = {"d": 1440, "h": 60, "m": 1, "s": 1 / 60}

type Colon = Literal["h:mm", "m:ss"]


class Durations(NamedTuple):
    values: list[float]
    unit_is_certain: bool
    """Whether the cells carry their unit. Then `values` are minutes, and otherwise the numbers as written."""


def numbers(table: Table, column: str, low: float, high: float) -> list[float]:
    """Return a column of numbers within limits. An empty cell is NaN, and 85% is 0.85."""
    cells = _with_merged_cells(table, column)
    tidied = {cell: _tidied(cell) for cell in dict.fromkeys(cells)}
    decimal_mark = _decimal_mark(table, column, tidied, high)

    def read(cell: str) -> float:
        if is_blank(cell):
            return math.nan
        value = _number(tidied[cell], decimal_mark)
        if value is None:
            raise InputError(f"{column} '{cell}' is not a number.", "Correct it.")
        _require_within(column, cell, value, low, high)
        return value

    return table.parse(cells, read)


def shares(table: Table, column: str) -> list[float]:
    """Return a column of shares, which are written as 0.85 or 85%, or as 85 throughout."""
    values = numbers(table, column, 0, 100)
    cells = table.cells(column)
    in_percent = any(value > 2 and "%" not in cell for value, cell in zip(values, cells, strict=True))
    for record, (value, cell) in enumerate(zip(values, cells, strict=True)):
        if in_percent and "%" not in cell:
            if 0 < value <= 2:
                cause = f"{column} is {cell}, while other rows are in percent."
                raise table.error(record, cause, "Write all like 85%.")
            values[record] = value / 100
        elif value > 1:
            raise table.error(record, f"{column} is {cell}, more than full.", "Write it like 0.85 or 85%.")
    return values


def durations(table: Table, column: str, low: float, high: float, colon: Colon | None = None) -> Durations:
    """Return a column of durations such as 00:04:30, 4 min 30 s or PT4M30S, or else of plain numbers.

    `colon` says what 4:30 is if neither the profile nor the header does. Without it, that is asked.
    """
    if not any(re.search(r"\d\s*[:dhms]", cell, re.IGNORECASE) for cell in set(table.cells(column))):
        return Durations(numbers(table, column, low, high), unit_is_certain=False)
    cells = table.cells(column)
    if colon is None and _may_be_typed_as_minutes(cells):
        cells = [cell.removesuffix(":00") for cell in cells]
    colon = _colon(table, column, cells, colon)

    def read(cell: str) -> float:
        if is_blank(cell):
            return math.nan
        minutes = _minutes(cell, colon)
        if minutes is None:
            remedy = "Write it like 00:04:30 or 4.5 min, or write all of the column as plain numbers."
            raise InputError(f"{column} '{cell}' is not a duration.", remedy)
        if low < 0 and not table.separator and ":" in cell and 22 * 60 <= minutes < 24 * 60:
            cause = f"{column} is {cell}, which is also how a workbook gives a time below zero."
            raise InputError(cause, "Format the column as [h]:mm, or write it in minutes.")
        _require_within(column, cell, minutes, low, high)
        return minutes

    return Durations(table.parse(cells, read), unit_is_certain=True)


def _with_merged_cells(table: Table, column: str) -> list[str]:
    """Return a column's cells, with a merged cell's number in each place or only in the first."""
    cells = table.cells(column)
    repeats = [record for record, cell in enumerate(cells) if isinstance(cell, MergedNumber)]
    if repeats and table.profile.merged_numbers is None:
        table.ask(
            f"{column} {cells[repeats[0]]} stands in a merged cell, which covers several values.",
            ("merged_numbers",),
            ["each", "once"],
            record=repeats[0],
            remedy="With each, it holds for each of them. With once, it is the first, and the others are 0.",
        )
    if table.profile.merged_numbers == "once":
        return ["0" if isinstance(cell, MergedNumber) else cell for cell in cells]
    return cells


def _tidied(cell: str) -> str:
    """Return a number without its spaces, and with an ordinary minus."""
    text = _SPACED_THOUSANDS.sub("", cell.replace("−", "-"))
    return re.sub(r"(?<=[+-]) | (?=%)", "", text)


def _decimal_mark(table: Table, column: str, tidied: dict[str, str], high: float) -> str:
    """Return the decimal mark by which a column's numbers such as 1.234 are read."""
    if table.profile.decimal_mark:
        return table.profile.decimal_mark
    doubtful = [cell for cell, text in tidied.items() if _TWO_WAY_NUMBER.fullmatch(text)]
    if not doubtful:
        return "point"
    shown = set()
    for text in tidied.values():
        fitting = [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(text.removesuffix("%"))]
        if len(fitting) == 1:
            shown.add(fitting[0])
    if not table.separator:  # a workbook's real numbers have a point, whatever its text has
        shown.discard("point")
    if len(shown) == 1:
        return shown.pop()
    if not shown and table.separator == ",":
        return "point"
    cell = doubtful[0]
    cause = f"{column} '{cell}' can be read two ways."
    remedy = "That is the mark before the decimals."
    record = table.cells(column).index(cell)
    table.ask(cause, ("decimal_mark",), list(_NUMBERS), record=record, remedy=remedy)
    # Reading goes on with thousands, unless there cannot be that many.
    own_mark, other_mark = ("point", "comma") if "." in cell else ("comma", "point")
    return other_mark if high >= 1000 else own_mark


def _number(text: str, decimal_mark: str) -> float | None:
    """Return the number in a text, by the other decimal mark only if it cannot be read by this one."""
    digits = text.removesuffix("%")
    for mark in (decimal_mark, *_NUMBERS):
        if _NUMBERS[mark].fullmatch(digits):
            plain = digits.replace(",", "") if mark == "point" else digits.replace(".", "").replace(",", ".")
            return float(plain) / 100 if text.endswith("%") else float(plain)
    return None


def _require_within(column: str, cell: str, value: float, low: float, high: float) -> None:
    if value < 0 <= low:
        raise InputError(f"{column} is {cell}, and cannot be negative.", "Correct it.")
    if not low <= value <= high:
        raise InputError(f"{column} is {cell}, outside {low:,.10g} to {high:,.10g}.", "Correct it.")


def _may_be_typed_as_minutes(cells: Sequence[str]) -> bool:
    """A spreadsheet takes a typed 4:30 for four and a half hours, which is no likely wait."""
    filled = {cell for cell in cells if not is_blank(cell)}
    if not all(re.fullmatch(r"\d+:\d\d:00", cell) for cell in filled):
        return False
    return any(int(cell.partition(":")[0]) >= 3 for cell in filled)


def _colon(table: Table, column: str, cells: Sequence[str], usual: Colon | None) -> Colon:
    """Return what a duration with one colon is in."""
    header = table.headers.get(column, "").casefold()
    if table.profile.duration_format:
        return table.profile.duration_format
    if re.search(r"\bh+:m+\b(?!:)", header):
        return "h:mm"
    if re.search(r"(?<!:)\b(m+|min):(s+|se[ck])\b", header):
        return "m:ss"
    doubtful = next((cell for cell in cells if _WITH_ONE_COLON.fullmatch(cell.lstrip("+-−"))), None)
    if doubtful and usual is None:
        cause = f"{column} '{doubtful}' may be hours and minutes, or minutes and seconds."
        table.ask(cause, ("duration_format",), ["m:ss", "h:mm"], record=cells.index(doubtful))
    return usual or "m:ss"


def _minutes(cell: str, colon: Colon) -> float | None:
    text = re.sub(r"(?<=\d),(?=\d{1,2}(?!\d))", ".", cell.casefold()).lstrip("+-− ")
    sign = -1 if cell.startswith(("-", "−")) else 1
    if match := _WITH_ONE_COLON.fullmatch(text):
        in_smaller_unit = 60 * int(match["larger"]) + float(match["smaller"])
        return sign * (in_smaller_unit if colon == "h:mm" else in_smaller_unit / 60)
    match = _WITH_COLONS.fullmatch(text) or _WITH_UNITS.fullmatch(text)
    if match and any(match.groups()):
        return sign * sum(float(match[unit] or 0) * minutes for unit, minutes in _MINUTES_IN.items())
    return 0 if re.fullmatch(r"0(\.0+)?", text) else None
