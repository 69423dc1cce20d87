"""Wide files with several columns for each area, such as North In and North Out, or North Lane 1."""

import re
from collections.abc import Callable
from dataclasses import replace

from calibration.errors import some
from terminal_sim.io.counts.measures import VALUE_COLUMNS
from terminal_sim.io.profiles.proposer import propose_columns, words_in
from terminal_sim.io.tabular.tables import Table

_BREAK = re.compile(r"[\s_:/|-]+")


def with_a_record_for_each_area(table: Table, is_area: Callable[[str], bool]) -> Table:
    """Returns the table with a column `area`, if its headers begin with the names of several areas."""
    parts = {header: split for header, _ in table.others if (split := _area_and_rest(header, is_area))}
    areas = list(dict.fromkeys(area for area, _ in parts.values()))
    has_twins = len(parts) < sum(header in parts for header, _ in table.others)
    if len(areas) < 2 or has_twins or table.columns.keys() & set(VALUE_COLUMNS):
        return table
    if all(_names_a_device(rest, table) for _, rest in parts.values()):
        table = table.melted(parts.__contains__, "area", "count")
        pairs = [parts[header] for header in table.cells("area")]
        return table.with_columns(area=[area for area, _ in pairs], device=[rest for _, rest in pairs])

    cells = {parts[header]: own for header, own in table.others if header in parts}
    if unread := [header or "(no header)" for header, _ in table.others if header not in parts]:
        table = table.noting(f"left out the columns that name no area: {some(unread, 12)}.")
    empty = [""] * len(table)
    records = [(record, area) for record in range(len(table)) for area in areas]
    names = list(dict.fromkeys(rest for _, rest in cells))
    others = [(name, [cells.get((area, name), empty)[record] for record, area in records]) for name in names]
    table = table.take([record for record, _ in records]).with_columns(area=[area for _, area in records])
    table = replace(table, others=others)
    for column, name in propose_columns(names, table.words, table.profile).items():
        if column in VALUE_COLUMNS:
            table = table.adopting(column, [header for header, _ in table.others].index(name)).mapped(column)
            if without := [area for area in areas if (area, name) not in cells]:
                table = table.noting(
                    f"no column '{name}' is there for {some(without)}. "
                    "If it has another name there, call it alike for all areas."
                )
    return table


def _area_and_rest(header: str, is_area: Callable[[str], bool]) -> tuple[str, str] | None:
    """Returns the longest name of an area that a header begins with, and what follows it."""
    for gap in reversed(list(_BREAK.finditer(header))):
        if is_area(header[: gap.start()]):
            return header[: gap.start()], header[gap.end() :]
    return None


def _names_a_device(text: str, table: Table) -> bool:
    """Returns whether a text is like Lane 1 or Door A."""
    words = words_in(text)
    return len(words) == 2 and words[0] in table.words.columns["device"] and len(words[1]) <= 2
