"""A counts file in any of its shapes, as one record for each sensor and interval.

long        a row for each time and area
wide        a row for each time, and a column for each area
matrix      a row for each area or day, and a column for each time
one sensor  a row for each time; the user names the area
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.errors import InputError, choices
from terminal_sim.domain.counts import Measure
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import spelling
from terminal_sim.io.counts.measures import VALUE_COLUMNS, read_values, without_columns
from terminal_sim.io.counts.times import moments_of, stated_length, step_of
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.words import words_for
from terminal_sim.io.tabular.dates import with_date
from terminal_sim.io.tabular.foreign_times import refuse_foreign_times
from terminal_sim.io.tabular.tables import Table, column_option, read_table, skip_option, squeeze
from terminal_sim.io.tabular.times import dates_of, is_skipped, is_time, localised, read_times, refuse_skipped


class Sensor(NamedTuple):
    area: int
    part: str = ""
    """Its name, if it is one of several whose counts add up."""


class Records(NamedTuple):
    """Of one measure in one file."""

    measure: Measure
    step_s: float
    frame: pd.DataFrame
    """`area`, `part`, `moment_s`, `value`, and the `file` and `row` that each came from."""
    table: Table


def read_count_table(path: Path, study: LoadedStudy, importer: Importer) -> Table:
    """With the columns `time` or `end`, and `area` unless the file is one sensor's."""
    sensors = _sensors(study.terminal)
    words = words_for("counts")
    of_time = {
        squeeze(n)
        for c in ("time", "end", "date")
        for n in (*words.columns[c], *importer.profiles.given.columns.get(c, ()))
    }

    def headings(line: list[str]) -> int:
        has_time = bool(of_time.intersection(map(squeeze, line)))
        areas = sum(spelling(cell) in sensors for cell in line) if has_time else 0
        return areas + max(0, len(_time_headers(line, has_time)) - 1)

    table = with_date(read_table(path, words, importer, headings))
    if times := _time_headers([header for header, _ in table.others], "date" in table.columns):
        if "area" not in table.columns and table.others[0][0] not in times:
            table = table.with_columns(area=table.others[0][1]).without_other(0)
        table = _melted(table, times.__contains__, "time")
    elif "area" not in table.columns and any(spelling(header) in sensors for header, _ in table.others):
        table = _melted(table, lambda header: spelling(header) in sensors, "area")
    if not table.columns.keys() & {"time", "end"} and any(map(is_time, table.cells("date"))):
        table = table.with_columns(time=table.cells("date"))
    table.require("time", "end")
    table = table.skipping(map(table.profile.skips, table.cells("area")), "as asked")
    if not len(table):
        raise InputError(f"{path}: every sensor in it is skipped. Skip fewer.")
    return table


def as_one_sensor(table: Table, area: str | None, terminal: Terminal) -> Table:
    """Its values are under a known name, or else in the only other column."""
    if not table.columns.keys() & VALUE_COLUMNS.keys() and len(table.others) == 1:
        [(header, cells)] = table.others
        table = replace(table.with_columns(count=cells), headers=table.headers | {"count": header}, others=[])
    asks = [] if area else ["--area with its area"]
    if not table.columns.keys() & VALUE_COLUMNS.keys():
        header = next((header for header, _ in table.others if header), "HEADER")
        asks.append(f"{column_option('count', header)} or the like")
    if asks:
        raise table.header_error(
            "no column is called 'area' or is named after one" if not area else "no column is called 'count'",
            f"If the file is one sensor's, pass {', and '.join(asks)}.",
        )
    if spelling(area or "") not in _sensors(terminal):
        raise InputError(f"--area: unknown area '{area}'. {choices(area or '', terminal.area_index)}")
    return table.with_columns(area=[area or ""] * len(table))


def read_records(table: Table, measure: Measure, study: LoadedStudy, interval_min: float | None) -> Records:
    """The table has one column of values."""
    terminal = study.terminal
    table, values = read_values(table, measure)
    written = read_times(table, "time" if "time" in table.columns else "end", bare_hours=True)
    refuse_foreign_times(table, written, terminal, flights_have_offsets=study.has_offsets)
    times = [
        localised(*pair, terminal.timezone) for pair in zip(dates_of(table, written), written, strict=True)
    ]
    length = stated_length(table, written, times)
    is_padding = np.array([is_skipped(time) for time in times]) & ~(values > 0)
    if "time" in table.columns:
        table, values = table.skipping(is_padding, "an hour that the clocks leave out"), values[~is_padding]
        times = [time for time, skipped in zip(times, is_padding, strict=True) if not skipped]
        refuse_skipped(table, times)

    known = _sensors(terminal)
    sensors = table.parse(table.cells("area"), lambda cell: _sensor(cell, known, terminal))
    moments_s = moments_of(times, sensors)
    step_s = step_of(table, moments_s, [sensor.area for sensor in sensors], length, interval_min)
    frame = pd.DataFrame(sensors).assign(
        moment_s=moments_s - (0 if "time" in table.columns else step_s),
        value=values,
        file=str(table.path),
        row=table.rows,
    )
    return Records(measure, step_s, frame, table.noting_ignored())


def _melted(table: Table, is_wanted: Callable[[str], bool], header_as: str) -> Table:
    """A column of values beside the areas or times, such as their total, belongs to none of them."""
    beside = [column for column in VALUE_COLUMNS if column in table.columns]
    others = [*table.others, *((table.headers[column], table.columns[column]) for column in beside)]
    return replace(without_columns(table, beside), others=others).melted(is_wanted, header_as, "count")


def _sensors(terminal: Terminal) -> dict[str, Sensor]:
    """By every name that means one: an area's id, name and sensors, and the id of its only facility."""
    names = Counter(spelling(area.name) for area in terminal.areas)
    facilities = Counter(facility.area for facility in terminal.facilities)
    areas = list(enumerate(terminal.areas))
    return (
        {spelling(area.name): Sensor(n) for n, area in areas if area.name and names[spelling(area.name)] == 1}
        | {
            spelling(f.id): Sensor(terminal.area_index[f.area])
            for f in terminal.facilities
            if facilities[f.area] == 1
        }
        | {
            spelling(one): Sensor(n, one * (len(area.sensors) > 1))
            for n, area in areas
            for one in area.sensors
        }
        | {spelling(area.id): Sensor(n) for n, area in areas}
    )


def _sensor(cell: str, known: dict[str, Sensor], terminal: Terminal) -> Sensor:
    if spelling(cell) not in known:
        raise ValueError(
            f"unknown area '{cell}'. {choices(cell, terminal.area_index)} Or list it under an area's "
            f"'sensors' in terminal.yaml, or pass {skip_option(cell)}."
        )
    return known[spelling(cell)]


def _time_headers(line: list[str], has_date: bool) -> list[str]:
    """The headers of a matrix: times side by side. Beside a column of dates, bare hours will do."""
    hours = [cell for cell in line if re.fullmatch(r"\d\d?", cell)]
    if has_date and len(hours) > 2 and {*np.diff([int(hour) for hour in hours])} == {1}:
        return hours
    at = [n for n, cell in enumerate(line) if is_time(cell) or re.fullmatch(r"\d+([-/.])\d+\1\d+", cell)]
    times = [line[n] for n in at]
    is_data = any(re.fullmatch(r"[\d.,]+", cell) for cell in line if cell not in times)
    return (
        times if len(at) > 1 and at[-1] - at[0] < len(at) and any(map(is_time, times)) and not is_data else []
    )
