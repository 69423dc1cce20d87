"""A counts file in any of its layouts, as a table with one record for each time and sensor.

long        a row for each time and area
wide        a row for each time, and a column for each area
matrix      a row for each area or day, and a column for each time
one sensor  a row for each time; the user names the area
"""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from calibration.errors import InputError, Message, Place, Setting, choices, some
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import spelling
from terminal_sim.io.counts.devices import known_devices
from terminal_sim.io.counts.measures import VALUE_COLUMNS, columns_of_numbers, holds_numbers
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.questions import column_setting, listed
from terminal_sim.io.profiles.words import squeeze, words_for
from terminal_sim.io.tabular.dates import with_date
from terminal_sim.io.tabular.tables import Table, read_table
from terminal_sim.io.tabular.times import is_time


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

    table = _of_this_airport(with_date(read_table(path, words, importer, headings)), terminal)

    def is_area(name: str) -> bool:
        return spelling(table.profile.value_of("area", name)) in known

    for column in ("device", "result", "passenger"):
        if is_area(table.headers.get(column, "")):  # A wide file may have an area called Door.
            table = table.ignoring(column)
    headers = [header for header, _ in table.others]
    if times := _time_headers(headers, "date" in table.columns):
        if not table.columns.keys() & {"area", "device"} and headers[0] not in times:
            table = table.adopting("area", 0).mapped("area")
        table = _melted(table, times.__contains__, "time")
    elif "area" not in table.columns and any(map(is_area, headers)):
        table = _melted(table, is_area, "area").mapped("area")
    if "area" not in table.columns:
        table = _with_column_of_areas(table, is_area)
    if not table.columns.keys() & {"time", "end"} and any(map(is_time, table.cells("date"))):
        table = table.with_columns(time=table.cells("date"))
    table.require("time", "end")
    return table


def with_area(table: Table, terminal: Terminal) -> Table:
    """Returns the table with an area for each record, and without the sensors that are to be skipped."""
    area = table.profile.area
    if "area" not in table.columns and area:
        if spelling(area) not in known_devices(terminal):
            remedy = Message("{} Correct {}.", choices(area, terminal.area_index), Setting("area"))
            raise InputError(f"unknown area '{area}'.", remedy, Place(table.path))
        table = table.with_columns(area=[area] * len(table))
        if ("area",) not in table.reading.answers:
            table = table.noting(f"all its counts are taken for those of {area}, as its profile says.")
    elif "area" not in table.columns and "device" in table.columns:
        table = _devices_as_areas(table)
    elif "area" not in table.columns:
        _ask_for_area(table, terminal)
        table = table.with_columns(area=[terminal.areas[0].id] * len(table))  # to find the other questions
    names = list(zip(table.as_written("area"), table.cells("device"), strict=True))
    skipped = {pair for pair in set(names) if any(map(table.profile.skips, pair))}
    table = table.skipping((pair in skipped for pair in names), "as asked")
    if not len(table):
        raise InputError("every sensor in it is skipped.", "Skip fewer.", Place(table.path))
    return table


def _ask_for_area(table: Table, terminal: Terminal) -> None:
    texts = [header for header, cells in table.others if header and any(cells) and not holds_numbers(cells)]
    columns = listed([column_setting("area", header) for header in texts], " or ")
    table.ask(
        "no column is called 'area' or is named after one. If the file is one sensor's, its area is needed.",
        ("area",),
        remedy=listed(
            [
                f"The areas are: {some(terminal.area_index, 25)}.",
                Message("If a column names the areas or sensors, pass {}.", columns) if texts else "",
                "If each column is a sensor's, list the headers as the areas' 'sensors' in terminal.yaml."
                if len(columns_of_numbers(table)) > 1
                else "",
            ],
            " ",
        ),
    )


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


def _with_column_of_areas(table: Table, is_area: Callable[[str], bool]) -> Table:
    """Takes the column whose cells name the terminal's areas or sensors, whatever its header."""
    if any(map(is_area, set(table.cells("device")))):
        return _devices_as_areas(table)
    for position, (_, cells) in enumerate(table.others):
        if not holds_numbers(cells) and any(map(is_area, set(cells))):
            return table.adopting("area", position).mapped("area")
    return table


def _devices_as_areas(table: Table) -> Table:
    table = table.ignoring("device")
    return table.adopting("area", len(table.others) - 1).mapped("area")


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
    positions = [
        n for n, cell in enumerate(line) if is_time(cell) or re.fullmatch(r"\d+([-/.])\d+\1\d+", cell)
    ]
    times = [line[position] for position in positions]
    are_side_by_side = len(positions) > 1 and positions[-1] - positions[0] < len(positions)
    is_data = any(re.fullmatch(r"[\d.,]+", cell) for cell in line if cell not in times)
    return times if are_side_by_side and any(map(is_time, times)) and not is_data else []
