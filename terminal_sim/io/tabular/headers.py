"""Finding a table's header: its sheet, its row, and the place of each known column in it."""

import shlex
from collections.abc import Callable
from pathlib import Path

from calibration.errors import InputError, some
from terminal_sim.io.files import split_sheet
from terminal_sim.io.tabular.sheets import Sheet

HEADER_WITHIN_ROWS = 30


def header_index(sheet: Sheet, score: Callable[[list[str]], int]) -> int:
    """Of the line with the best score. Of equals, the first that has several cells."""
    top = sheet.lines[:HEADER_WITHIN_ROWS] or [[]]
    return max(range(len(top)), key=lambda row: (score(top[row]), min(2, sum(map(bool, top[row])))))


def choose_sheet(
    path: Path, sheets: list[Sheet], score: Callable[[list[str]], int]
) -> tuple[Sheet, tuple[str, ...]]:
    sheets = [sheet for sheet in sheets if any(map(any, sheet.lines))] or sheets[:1]
    scores = [max(map(score, sheet.lines[:HEADER_WITHIN_ROWS]), default=0) for sheet in sheets]
    best = [sheet for sheet, own in zip(sheets, scores, strict=True) if own == max(scores)]
    if len(best) > 1 and max(scores):
        example = shlex.quote(f"{split_sheet(path)[0]}#{best[0].name}")
        raise InputError(
            f"{path}: the sheets {some(sheet.name for sheet in best)} would all do. "
            f"Name one, as in {example}."
        )
    others = [sheet.name for sheet in sheets if sheet is not best[0]]
    return best[0], (f"{path.name}: read the sheet {best[0].name}, and not {some(others)}.",) * bool(others)
