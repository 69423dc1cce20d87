"""The kinds of shift, from a table with a row for each."""

import math
import re
from pathlib import Path

from terminal_sim.domain.shifts import Shift
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.words import words_for
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.tables import Table

MOST_SHIFTS = 20
SHORTEST_H, LONGEST_H = 1, 24
SHORTEST_BREAK_MIN = 5
"""A smaller number is likely to be in hours."""
MOST_COST = 1e7


def read_shifts(path: Path, importer: Importer) -> tuple[list[Shift], Table]:
    """Returns the distinct kinds of shift, and the table with its notices. An empty break is none."""
    table = read_table(path, words_for("shifts"), importer)
    table.require_all(["length_h"], ["break_min"], ["cost_per_h"])
    table = table.with_columns(
        length_h=[_from_clock(cell, 60) for cell in table.cells("length_h")],
        break_min=[_from_clock(cell, 1) for cell in table.cells("break_min")],
    )
    lengths_h = numbers(table, "length_h", SHORTEST_H, LONGEST_H)
    breaks_min = [0 if math.isnan(cell) else cell for cell in numbers(table, "break_min", 0, 60 * LONGEST_H)]
    costs = numbers(table, "cost_per_h", 0, MOST_COST)
    shifts: dict[Shift, None] = {}
    for record, (length_h, break_min, cost) in enumerate(zip(lengths_h, breaks_min, costs, strict=True)):
        if fault := _fault(length_h, break_min, cost):
            table.report(table.error(record, *fault))
            continue
        shifts[Shift(round(60 * length_h), round(break_min), cost)] = None
        if len(shifts) > MOST_SHIFTS:
            raise table.error(record, f"there are over {MOST_SHIFTS} kinds of shift.", "Keep the usual ones.")
    table.stop_if_open()
    return list(shifts), table.noting_ignored()


def _from_clock(cell: str, unit_min: int) -> str:
    """Returns a duration such as 7:30 as a number of the unit, and any other cell as it is."""
    if clock := re.fullmatch(r"(\d\d?):([0-5]\d)(:00)?", cell):
        return f"{(60 * int(clock[1]) + int(clock[2])) / unit_min:.4f}"
    return cell


def _fault(length_h: float, break_min: float, cost: float) -> tuple[str, str] | None:
    """Returns what is wrong with a row, and its remedy."""
    if math.isnan(length_h):
        return "the shift has no length.", "Give its hours, with the break."
    if not cost > 0:
        return "the shift has no cost.", "Give what a paid hour costs, or 1 to count paid hours."
    if 0 < break_min < SHORTEST_BREAK_MIN:
        return f"the break is only {break_min:g} minutes.", "Give it in minutes, or 0 for none."
    if break_min > 60 * length_h / 3:
        return (
            f"a break of {break_min:g} minutes is over a third of a shift of {length_h:g} hours.",
            "Give the length in hours, with the break, and the break in minutes.",
        )
    return None
