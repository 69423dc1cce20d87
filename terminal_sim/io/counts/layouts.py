"""A counts file in any of its layouts, as a table with one record for each time and sensor.

long        a row for each time and area
wide        a row for each time, and a column for each area
matrix      a row for each area or day, and a column for each time
            or a row for each time of day, and a column for each day
one sensor  a row for each time; the user names the area
"""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from calibration.errors import some
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import spelling
from terminal_sim.io.counts.area_columns import with_a_record_for_each_area
from terminal_sim.io.counts.devices import known_devices, names_an_area
from terminal_sim.io.counts.header_rows import with_joined_header
from terminal_sim.io.counts.measures import VALUE_COLUMNS
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.words import squeeze, words_for
from terminal_sim.io.tabular.clocks import has_clock, is_time, without_clock
from terminal_sim.io.tabular.dates import is_date, is_serial, with_date
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.tables import Table


def read_count_table(path: Path, terminal: Terminal, importer: Importer) -> Table:
    """Returns a table with the column `time` or `end`, and with `area` if the file names its areas."""
    known = known_devices(terminal)
    words = words_for("counts")
    time_headers = {
        squeeze(header)
        for column in ("time", "end", "date")
        for header in (*words.columns[column], *importer.profiles.given.columns.get(column, ()))
    }

    def headings(line: list[str]) -> int:
        has_time = bool(time_headers.intersection(map(squeeze, line)))
        areas = sum(spelling(cell) in known for cell in line) if has_time else 0
        return areas + max(0, len(_time_headers(line, has_time)) - 1)

    stated = {squeeze(header) for headers in importer.profiles.given.columns.values() for header in headers}
    joined = partial(with_joined_header, time_headers=time_headers, stated=stated)
    table = read_table(path, words, importer, headings, prepared=joined)
    table = _of_this_airport(_with_whole_times(with_date(table)), terminal)

    def is_area(name: str) -> bool:
        return names_an_area(table, name, known)

    for column in ("device", "result", "passenger"):
        if is_area(table.headers.get(column, "")):  # A wide file may have an area called Door.
            table = table.ignoring(column)
    headers = [header for header, _ in table.others]
    if _has_a_column_for_each_day(table):
        table = _melted(table, is_date, "date")
    elif times := _time_headers(headers, "date" in table.columns):
        if not table.columns.keys() & {"area", "device"} and headers[0] not in times:
            table = table.adopting("area", 0).mapped("area")
        table = _melted(table, times.__contains__, "time")
    elif "area" not in table.columns and any(map(is_area, headers)):
        table = _melted(table, is_area, "area").mapped("area")
    elif not table.columns.keys() & {"area", "device"}:
        table = with_a_record_for_each_area(table, is_area).mapped("area")
    if not table.columns.keys() & {"time", "end"} and any(map(is_time, table.cells("date"))):
        table = table.with_columns(time=table.cells("date"))
    table.require("time", "end")
    return table


def _with_whole_times(table: Table) -> Table:
    """Returns the table with the columns of minutes and of AM or PM joined to its times."""
    for column, time_pattern, part_pattern, spelled in (
        ("minute", r"\d\d?", r"[0-5]?\d", "{}:{:0>2}"),
        ("half_of_day", r"\d\d?(:\d\d){0,2}", r"(?i)[ap]\.?m\.?", "{} {}"),
    ):
        if column not in table.columns:
            continue
        pairs = list(zip(table.cells("time"), table.cells(column), strict=True))
        if all(re.fullmatch(time_pattern, time) and re.fullmatch(part_pattern, part) for time, part in pairs):
            table = table.with_columns(time=[spelled.format(*pair) for pair in pairs])
        else:
            table = table.ignoring(column)
    return table


def _has_a_column_for_each_day(table: Table) -> bool:
    has_times_alone = "time" in table.columns and "date" not in table.columns
    if not has_times_alone or not any(is_date(header) for header, _ in table.others):
        return False
    return not any(has_clock(cell) and without_clock(cell) for cell in set(table.cells("time")))


def _of_this_airport(table: Table, terminal: Terminal) -> Table:
    """Leaves out the rows of other airports, whose checkpoints may have the same names."""
    airports = sorted(set(table.cells("airport")) - {""})
    if len(airports) < 2:
        return table.ignoring("airport")
    own = spelling(terminal.airport or "")
    if own not in map(spelling, airports):
        cause = f"the rows are of several airports, and terminal.yaml names none of them: {some(airports)}."
        table.ask(cause, ("keep", table.headers["airport"]), airports, remedy="Or set 'airport' there.")
        table.stop_if_open()
    is_foreign = (spelling(cell) not in (own, "") for cell in table.cells("airport"))
    return table.skipping(is_foreign, "as the counts of other airports")


def _melted(table: Table, is_wanted: Callable[[str], bool], header_as: str) -> Table:
    """Returns a record for each cell. Values beside the areas or times, such as their total, are left out."""
    for column in VALUE_COLUMNS:
        table = table.ignoring(column)
    return table.melted(is_wanted, header_as, "count")


def _time_headers(line: list[str], has_date: bool) -> list[str]:
    """Returns the headers of a matrix: times side by side. Beside a column of dates, bare hours will do."""
    hours = [cell for cell in line if re.fullmatch(r"\d\d?", cell)]
    if has_date and len(hours) > 2 and {*np.diff([int(hour) for hour in hours])} == {1}:
        return hours
    serials = [cell for cell in line if is_serial(cell)]
    steps = np.diff([float(cell.replace(",", ".")) for cell in serials])
    if len(steps) and ((steps > 0) & (steps < 1)).all() and not has_date and not _has_values(line, serials):
        return serials
    positions = [
        n for n, cell in enumerate(line) if is_time(cell) or re.fullmatch(r"\d+([-/.])\d+\1\d+", cell)
    ]
    times = [line[position] for position in positions]
    are_side_by_side = len(positions) > 1 and positions[-1] - positions[0] < len(positions)
    return times if are_side_by_side and any(map(is_time, times)) and not _has_values(line, times) else []


def _has_values(line: list[str], times: list[str]) -> bool:
    return any(re.fullmatch(r"[\d.,]+", cell) for cell in line if cell not in times)
