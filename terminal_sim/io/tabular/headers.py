"""Finding a table's header: its sheet, its row, and the place of each known column in it."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from calibration.errors import InputError, some
from terminal_sim.io.files import split_sheet
from terminal_sim.io.tabular.sheets import Sheet, read_sheets

HEADER_WITHIN_ROWS = 30

type ColumnNames = Mapping[str, Sequence[str]]
"""By column, the headers that it usually has. Of two in one file, the one listed first wins."""


def squeeze(name: str) -> str:
    """What two headers share if they differ only in letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold()) or name


def header_index(sheet: Sheet, score: Callable[[list[str]], int]) -> int:
    """Of the line with the best score. Of equals, the first that has several cells."""
    top = sheet.lines[:HEADER_WITHIN_ROWS] or [[]]
    return max(range(len(top)), key=lambda row: (score(top[row]), min(2, sum(map(bool, top[row])))))


def choose_sheet(path: Path, score: Callable[[list[str]], int]) -> tuple[Sheet, tuple[str, ...]]:
    sheets = read_sheets(path)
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


def positions_in(path: Path, row: int, header: list[str], aliases: ColumnNames) -> dict[str, int]:
    squeezed, positions = [squeeze(cell) for cell in header], dict[str, int]()
    for column, names in aliases.items():
        free = [name for name in names if name and squeeze(name) in squeezed]
        if name := next(
            (one for one in free if squeezed.index(squeeze(one)) not in positions.values()), None
        ):
            if squeezed.count(squeeze(name)) > 1:
                raise InputError(f"{path}, row {row}: two columns are called '{name}'. Rename one.")
            positions[column] = squeezed.index(squeeze(name))
    return positions
