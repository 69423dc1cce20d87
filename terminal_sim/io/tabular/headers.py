"""Finding a table's header: its sheet and its row."""

from collections import Counter
from collections.abc import Callable

from terminal_sim.io.profiles.words import squeeze
from terminal_sim.io.tabular.sheets import Sheet

HEADER_WITHIN_ROWS = 30


def header_index(sheet: Sheet, score: Callable[[list[str]], int]) -> int:
    """Returns the index of the line with the best score. Of equals, it is the first with several cells."""
    top = sheet.lines[:HEADER_WITHIN_ROWS] or [[]]
    return max(range(len(top)), key=lambda row: (score(top[row]), min(2, sum(map(bool, top[row])))))


def best_sheets(sheets: list[Sheet], score: Callable[[list[str]], int]) -> list[Sheet]:
    """Returns the sheets whose headers have the best score, or just the first if none has any."""
    scores = [max(map(score, sheet.lines[:HEADER_WITHIN_ROWS]), default=0) for sheet in sheets]
    if not max(scores):
        return sheets[:1]
    return [sheet for sheet, own in zip(sheets, scores, strict=True) if own == max(scores)]


def numbered(header: list[str]) -> list[str]:
    """Returns a header in which names that stand several times are told apart, as Time #1 and Time #2."""
    totals = Counter(map(squeeze, header))
    seen: Counter[str] = Counter()
    names = []
    for name in header:
        seen[squeeze(name)] += 1
        names.append(f"{name} #{seen[squeeze(name)]}" if name and totals[squeeze(name)] > 1 else name)
    return names
