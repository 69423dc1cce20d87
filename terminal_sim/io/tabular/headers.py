"""Finding a table's header: its sheet, its row, and the place of each known column in it."""

from collections.abc import Callable

from terminal_sim.io.tabular.sheets import Sheet

HEADER_WITHIN_ROWS = 30


def header_index(sheet: Sheet, score: Callable[[list[str]], int]) -> int:
    """Of the line with the best score. Of equals, the first that has several cells."""
    top = sheet.lines[:HEADER_WITHIN_ROWS] or [[]]
    return max(range(len(top)), key=lambda row: (score(top[row]), min(2, sum(map(bool, top[row])))))


def best_sheets(sheets: list[Sheet], score: Callable[[list[str]], int]) -> list[Sheet]:
    """Returns the sheets whose headers have the best score, or just the first if none has any."""
    scores = [max(map(score, sheet.lines[:HEADER_WITHIN_ROWS]), default=0) for sheet in sheets]
    if not max(scores):
        return sheets[:1]
    return [sheet for sheet, own in zip(sheets, scores, strict=True) if own == max(scores)]
