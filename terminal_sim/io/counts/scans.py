"""Logs with a row for each scan, or for each person who passed: which of the rows count."""

import numpy as np
import pandas as pd

from calibration.errors import Message, separated
from terminal_sim.io.counts.devices import Device
from terminal_sim.io.counts.measures import VALUE_COLUMNS, columns_of_numbers
from terminal_sim.io.counts.times import is_grid
from terminal_sim.io.profiles.profile import SKIP_ROWS
from terminal_sim.io.profiles.proposer import words_in
from terminal_sim.io.profiles.questions import column_setting
from terminal_sim.io.profiles.words import is_blank, matches
from terminal_sim.io.tabular.tables import MOST_VALUES_ASKED, Table

SCAN_COLUMNS = ("result", "passenger")
SAME_VISIT_S = 6 * 3600
"""A boarding pass that an area sees again within this time is a repeated scan."""


def with_scans_found(table: Table, moments_s: np.ndarray) -> Table:
    """Returns the table with the shape `scans` if it has no values, and its times are those of a log."""
    has_values = bool(table.columns.keys() & set(VALUE_COLUMNS))
    if table.profile.shape or has_values or table.profile.measure in ("wait", "occupancy"):
        return table
    numbers = columns_of_numbers(table)
    is_irregular = not is_grid(moments_s)
    if is_irregular and not numbers and _has_headers_of_a_log(table):
        return table.proposing(("shape",), "scans")
    if numbers and not is_irregular:
        return table
    settings = separated([column_setting("count", header) for header in numbers], " or ")
    table.ask(
        "no column says what was counted. Is each row the scan of one person?",
        ("shape",),
        proposed="scans",
        remedy=Message("If a column holds the counts or waits, pass {}.", settings) if numbers else "",
    )
    return table.assuming(("shape",), "scans")


def with_a_person_for_each_scan(table: Table) -> Table:
    """Returns the table with a column `throughput`, unless a column gives the people of each scan."""
    if table.columns.keys() & {"throughput", "in", "out"}:
        return table
    if "count" in table.columns and "count" in table.headers:
        return table.renaming("count", "throughput")
    return table.with_columns(throughput=["1"] * len(table)).noting("each row is taken for one person.")


def ask_about_results(table: Table) -> None:
    """Asks whether a scan counts, for each result that does not plainly say that it was accepted."""

    def is_rejected(cell: str) -> bool:
        return any(matches(cell, pattern) for pattern in table.words.lists["rejected"])

    if "result" not in table.columns:
        table.ask_about_unread(is_rejected, "result")
        return
    results = dict.fromkeys(table.cells("result"))
    unclear = [cell for cell in results if not is_blank(cell) and not table.words.meaning("result", cell)]
    for cell in unclear[:MOST_VALUES_ASKED]:
        cause = f"some scans have the result '{cell}'. Did those people pass?"
        table.ask_value("result", cell, cause, ["accepted"], SKIP_ROWS if is_rejected(cell) else None)


def repeated_scans(table: Table, moments_s: np.ndarray, devices: list[Device]) -> tuple[Table, np.ndarray]:
    """Returns which scans are left out as repeats, and the table with a notice about them.

    Two people can pass one reader in one second, so equal rows alone are no repeats.
    """
    scans = pd.DataFrame(
        {
            "area": [device.area for device in devices],
            "direction": table.cells("direction"),
            "passenger": table.cells("passenger"),
            "moment_s": moments_s,
        }
    )
    in_order = scans.sort_values("moment_s", kind="stable")
    since_last_s = in_order.groupby(["area", "direction", "passenger"])["moment_s"].diff().sort_index()
    is_named = ~scans["passenger"].map(is_blank)
    is_repeat = ((since_last_s < SAME_VISIT_S) & is_named).to_numpy() | _pasted_again(table, moments_s)
    if not is_repeat.any():
        return table, is_repeat
    if table.profile.repeated_scans is None:
        cause = f"this scan repeats an earlier one, as {is_repeat.sum():,} do in all. Do the repeats count?"
        table.ask(cause, ("repeated_scans",), ["skip", "count"], "skip", int(is_repeat.argmax()))
    if table.profile.repeated_scans == "count":
        return table, np.zeros_like(is_repeat)
    return table.noting(f"skipped as repeated scans: row {table.rows_of(is_repeat)}."), is_repeat


def _has_headers_of_a_log(table: Table) -> bool:
    """Returns whether a header speaks of scans, or no column is left that could hold a reading."""
    headers = [*table.headers.values(), *(header for header, _ in table.others)]
    words = {word for header in headers for word in words_in(header)}
    return not table.others or not words.isdisjoint(table.words.lists["log"])


def _pasted_again(table: Table, moments_s: np.ndarray) -> np.ndarray:
    """Returns which rows equal one further up, with other times between, as where two exports overlap."""
    cells = [*table.columns.values(), *(cells for _, cells in table.others)]
    stretches = np.cumsum(np.diff(moments_s, prepend=np.nan) != 0)
    first_stretch: dict[tuple[str, ...], int] = {}
    rows = zip(zip(*cells, strict=True), stretches, strict=True)
    return np.array([first_stretch.setdefault(row, stretch) != stretch for row, stretch in rows])
