"""Which rows below a header are records, and which are totals, headings or notes."""

import re
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from calibration.errors import InputError, Place, some
from terminal_sim.io.profiles.proposer import is_format
from terminal_sim.io.profiles.words import is_blank
from terminal_sim.io.tabular.sheets import Sheet

_TIMES = ("std", "sta", "time", "start", "end", "minutes", "date")
"""The first of these columns that a table has says when a record is."""
_NAMES = ("flight", "area", "facility")

_TOTAL = re.compile(r"(grand |sub ?)?(totals?|sum|summe|gesamt|합계|合计|合計):?", re.IGNORECASE)
_TOTAL_WORD = re.compile(r"\b((sub)?totals?|sum|average)\b", re.IGNORECASE)
_TIME = re.compile(r"\d[-\d/.]+[ T]\d\d?:\d\d\S*")
_NUMBER = re.compile(r"[-\d\s.,'%]+")
_FIGURE = re.compile(r"\W*\d")


def rows_below(
    path: Path, sheet: Sheet, start: int, report: Callable[[InputError], None]
) -> dict[int, list[str]]:
    """Returns by row the cells of each that is neither empty nor the header again, and reports faults."""
    header = sheet.lines[start] if sheet.lines else []
    separator = sheet.separator
    rows = {}
    too_long = []
    for row, line in enumerate(sheet.lines[start + 1 :], start + 2):
        if not any(line) or line == header:
            continue
        if any(line[len(header) :]):
            too_long.append(row)
            continue
        if separator and any("\n" in cell and cell.count(separator) >= len(header) - 1 for cell in line):
            raise InputError("a quote opens here and swallows later rows.", "Close it.", Place(path, row))
        rows[row] = line + [""] * (len(header) - len(line)) if len(line) < len(header) else line
    if too_long:
        also = f", as in row {some(map(str, too_long[1:]))} too" if too_long[1:] else ""
        remedy = f"Put quotes round a value that holds '{separator}'."
        report(InputError(f"more cells than the header has{also}.", remedy, Place(path, too_long[0])))
    return rows


def totals_and_notes(
    rows: Mapping[int, list[str]], positions: Mapping[str, int], figures: Collection[str]
) -> dict[int, list[str]]:
    """Returns the rows that are no records.

    'Total North' is a total only in a row without a time, since an area or a flight may be called so.
    In a table without times or names, any figure in a column of `figures` makes a record, however incomplete.
    """
    of_figures = [positions[column] for column in figures if column in positions]
    of_times = [positions[column] for column in _TIMES if column in positions]
    of_labels = [positions[column] for column in (*_TIMES, *_NAMES) if column in positions] or [0]

    def is_total_or_note(line: list[str]) -> bool:
        filled = [cell for cell in line if cell]
        if of_figures and any(_FIGURE.match(line[position]) for position in of_figures):
            return any(map(_TOTAL.fullmatch, filled))
        time = line[of_times[0]] if of_times else ""
        if len(filled) == 1 < len(line):
            lacks_only_counts = "time" in positions and "area" not in positions and _TIME.fullmatch(time)
            return not lacks_only_counts
        if of_times and (not _has_digit(time) or _TOTAL_WORD.search(time)):
            is_units = all(is_blank(cell) or is_format(cell) for cell in filled)
            if is_units or any(map(_TOTAL_WORD.search, filled)):
                return True
        if "flight" in positions and _has_digit(line[positions["flight"]]) and time:
            return False
        if any(map(_TOTAL.fullmatch, filled)):
            return True
        return not any(line[position] for position in of_labels) and all(map(_NUMBER.fullmatch, filled))

    return {row: line for row, line in rows.items() if is_total_or_note(line)}


def _has_digit(cell: str) -> bool:
    return any(map(str.isdigit, cell))
