"""Headers of several rows, in which a group such as North stands above its columns In and Out."""

import re
from collections import Counter
from collections.abc import Collection

from terminal_sim.io.profiles.words import squeeze
from terminal_sim.io.tabular.headers import HEADER_WITHIN_ROWS
from terminal_sim.io.tabular.sheets import Sheet

_VALUE = re.compile(r"[\d.,]+")


def with_joined_header(sheet: Sheet, time_headers: Collection[str], stated: Collection[str]) -> Sheet:
    """Returns the sheet with each column's names in one row, as in North In.

    Args:
        time_headers: The header's main row has one of these.
        stated: The headers that the user has named. A header is left as it is if one of them would be lost.
    """
    top = sheet.lines[:HEADER_WITHIN_ROWS]
    width = max(map(len, top), default=0)
    top = [line + [""] * (width - len(line)) for line in top]
    times = (
        (row, n)
        for row, line in enumerate(top)
        for n, cell in enumerate(line)
        if squeeze(cell) in time_headers
    )
    start, time = next(times, (0, None))
    if time is None:
        return sheet
    end = start + 1
    while end < len(top) and _continues(top[end], top[start], time):
        end += 1
    if end > start + 1 and _has_groups(top[start], top[start + 1]):
        header = _joined(top[start:end])
    elif start and (header := _with_twins_told_apart(top[start - 1], top[start])) != top[start]:
        start, end = start - 1, start + 1
    else:
        return sheet
    lost = {squeeze(cell) for line in top[start:end] for cell in line} - set(map(squeeze, header))
    if not lost.isdisjoint(stated):
        return sheet
    parts = sheet.lines[start:end]  # They may stand again on each page.
    lines = [[] if line in parts else line for line in sheet.lines]
    lines[start] = header
    return sheet._replace(lines=lines)


def _continues(line: list[str], main: list[str], time: int) -> bool:
    """Returns whether a row holds names and no time. A merged cell stands in each of its rows."""
    names = [cell for cell in line if cell]
    return line[time] in ("", main[time]) and len(names) > 1 and not any(map(_VALUE.fullmatch, names))


def _has_groups(upper: list[str], lower: list[str]) -> bool:
    groups = [group for group, name in zip(_spread(upper), lower, strict=True) if group and name]
    return len(set(groups)) < len(groups)


def _spread(line: list[str]) -> list[str]:
    """Returns a row in which each name also fills the empty cells to its right."""
    spread: list[str] = []
    for cell in line:
        spread.append(cell or (spread[-1] if spread else ""))
    return spread


def _joined(lines: list[list[str]]) -> list[str]:
    """Returns each column's group and its own name, which is the lowest."""
    header = []
    for group, cells in zip(_spread(lines[0]), zip(*lines, strict=True), strict=True):
        name = next(filter(None, reversed(cells)), "")
        header.append(name if name in ("", group) else f"{group} {name}".strip())
    return header


def _with_twins_told_apart(upper: list[str], main: list[str]) -> list[str]:
    """Returns a header with the groups before the names that stand twice, if they then all differ."""
    how_often = Counter(filter(None, main))
    pairs = zip(_spread(upper), main, strict=True)
    header = [f"{group} {name}".strip() if how_often[name] > 1 else name for group, name in pairs]
    names = [name for name in header if name]
    return header if len(set(names)) == len(names) else main
