"""Turnarounds: rows that hold an aircraft's arrival and its next departure."""

import re

from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.columns import headers_holding, is_header_of, sample
from terminal_sim.io.flights.directions import ARRIVAL, DEPARTURE, MOVEMENT, TURNAROUND
from terminal_sim.io.profiles.words import is_blank, squeeze
from terminal_sim.io.tabular.headers import numbered
from terminal_sim.io.tabular.tables import Table

_OF_THE_ARRIVAL = ("origin", "arrival_days_later")
_OF_THE_DEPARTURE = ("destination", "departure_days_later", "passengers", "connecting", "delay_min")


def split_turnarounds(table: Table, terminal: Terminal) -> Table:
    """Returns the table with two records for each turnaround, or one if it has only one of its times."""
    table.require_all(["sta"], ["std"])
    _ask_about_arrivals_columns(table)
    for column in ("ata", "eta"):
        if not table.is_stated(column) and not is_header_of(table, column, ARRIVAL):
            table = table.ignoring(column)  # it could be either flight's
    halves = []
    for record, (movement, sta, std) in enumerate(
        zip(*map(table.cells, (MOVEMENT, "sta", "std")), strict=True)
    ):
        if movement != TURNAROUND:
            halves.append((record, movement, False))
            continue
        if not is_blank(sta):
            halves.append((record, ARRIVAL, True))
        if not is_blank(std) or is_blank(sta):
            halves.append((record, DEPARTURE, True))
    split = table.take([record for record, _, _ in halves])
    split = split.with_columns(**{MOVEMENT: [direction for _, direction, _ in halves]})
    for other, columns in ((DEPARTURE, _OF_THE_ARRIVAL), (ARRIVAL, _OF_THE_DEPARTURE)):
        foreign = [is_half and direction == other for _, direction, is_half in halves]
        for column in split.columns.keys() & columns:
            cells = ["" if flag else cell for flag, cell in zip(foreign, split.cells(column), strict=True)]
            split = split.with_columns(**{column: cells})
    rows = table.rows_of(movement == TURNAROUND for movement in table.cells(MOVEMENT))
    notice = f"read as an arrival and a departure each: row {rows}."
    if len(terminal.sectors) > 1 and "arrival_sector" not in table.columns:
        notice += " If their sectors are given and differ, add a column 'arrival_sector'."
    return split.noting(notice)


def _ask_about_arrivals_columns(table: Table) -> None:
    """Asks for the arrival's own number and passengers, where the file may have them under other headers."""
    record = table.cells(MOVEMENT).index(TURNAROUND)
    if "arrival_flight" not in table.columns:
        names = _candidates(table, "arrival_flight", r"(?![A-Z]\d+$)([A-Z]\w|\d[A-Z])[A-Z]? ?\d{1,4}[A-Z]?")
        if names:
            cause = "this row holds an arrival and a departure. Which column names the arriving flight?"
            table.ask_column(cause, "arrival_flight", names, record=record)
    for column in ("passengers", "connecting"):
        twin = f"arrival_{column}"
        if twin in table.columns or not sample(table.cells(column)) or column not in table.headers:
            continue
        counts = _candidates(table, twin, r"\d{1,3}(\.0)?")
        if counts or not is_header_of(table, column, DEPARTURE):
            cause = (
                f"this row holds an arrival and a departure, and '{table.headers[column]}' is taken as the "
                "departure's. Which column is the arrival's? With none, the terminal's usual share holds."
            )
            table.ask_column(cause, twin, counts, record=record)


def _candidates(table: Table, column: str, pattern: str) -> list[str]:
    """Returns the unread headers whose cells fit, numbered where the file has them twice."""
    unread = {squeeze(own) for own in headers_holding(table, column, re.compile(pattern).fullmatch)}
    header = list(table.reading.header)
    return [
        name
        for own, name in zip(header, numbered(header), strict=True)
        if squeeze(own) in unread and name not in table.headers.values()
    ]
