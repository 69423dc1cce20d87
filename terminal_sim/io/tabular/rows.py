"""Which rows below a header are records, and which are totals, headings or notes."""

import re
from collections.abc import Mapping
from pathlib import Path

from calibration.errors import InputError
from terminal_sim.io.tabular.sheets import Sheet

_TIMES = ("std", "time", "start", "end", "minutes", "date")
"""The first of these columns that a table has says when a record is."""
_NAMES = ("flight", "area", "facility")

_TOTAL = re.compile(r"(grand |sub ?)?(totals?|sum):?", re.IGNORECASE)
_TOTAL_WORD = re.compile(r"\b((sub)?totals?|sum|average)\b", re.IGNORECASE)
_NUMBER = re.compile(r"[-\d\s.,'%]+")


def rows_below(path: Path, sheet: Sheet, start: int) -> dict[int, list[str]]:
    """By row, the cells of each that is neither empty nor the header again."""
    rows = {}
    for row, line in enumerate(sheet.lines[start + 1 :], start + 2):
        header, separator = sheet.lines[start], sheet.separator
        if not any(line) or line == header:
            continue
        if any(line[len(header) :]):
            raise InputError(
                f"{path}, row {row}: more cells than the header has. "
                f"Put quotes round a value that holds '{separator}'."
            )
        if separator and any("\n" in cell and cell.count(separator) >= len(header) - 1 for cell in line):
            raise InputError(f"{path}, row {row}: a quote opens here and swallows later rows. Close it.")
        rows[row] = line + [""] * (len(header) - len(line)) if len(line) < len(header) else line
    return rows


def is_total_or_note(line: list[str], positions: Mapping[str, int]) -> bool:
    """'Total North' is a total only in a row without a time, since an area or a flight may be called so."""
    filled = [cell for cell in line if cell]
    time = next((line[positions[column]] for column in _TIMES if column in positions), None)
    lacks_time = time is not None and (not any(map(str.isdigit, time)) or bool(_TOTAL_WORD.search(time)))
    if len(filled) == 1 < len(line) or (lacks_time and any(map(_TOTAL_WORD.search, filled))):
        return True
    if "flight" in positions and any(map(str.isdigit, line[positions["flight"]])) and time:
        return False
    if any(map(_TOTAL.fullmatch, filled)):
        return True
    labels = [line[positions[column]] for column in (*_TIMES, *_NAMES) if column in positions] or line[:1]
    return not any(labels) and all(map(_NUMBER.fullmatch, filled))
