"""A counts file in any of its shapes, as one record for each sensor and interval.

long        a row for each time and area
wide        a row for each time, and a column for each area
matrix      a row for each area or day, and a column for each time
one sensor  a row for each time; the user names the area
"""

import re
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from _plumbing.errors import InputError, choices
from terminal_sim.study.cells import numbers
from terminal_sim.study.counts import MEASURES, Measure
from terminal_sim.study.dates import DATE_PARTS, with_date
from terminal_sim.study.documents import spelling
from terminal_sim.study.study import Study
from terminal_sim.study.tables import Table, read_table, squeeze
from terminal_sim.study.terminal import Terminal
from terminal_sim.study.times import (
    DAY,
    Written,
    dates_of,
    is_skipped,
    is_time,
    length_between,
    localised,
    read_times,
    refuse_skipped,
)

MAX_COUNT = 10_000_000
TWO_HOURS = timedelta(hours=2)
"""An interval this near to a change of the clocks may seem to have another length."""

COLUMNS = {
    "time": [
        *("timestamp", "date time", "time", "start", "start time", "interval start", "from time", "from"),
        *("hour", "hour of day", "hour beginning", "period", "interval", "time slot"),
    ],
    "end": ["end", "end time", "interval end", "to time", "to", "hour ending"],
    "date": ["date"],
    **DATE_PARTS,
    "area": ["area", "checkpoint", "location", "sensor", "facility", "zone"],
    "occupancy": ["occupancy"],
    "throughput": ["throughput"],
    "wait": ["wait min", "wait minutes", "wait time min", "wait time minutes", "wait", "wait time"],
    "wait_s": ["wait s", "wait seconds", "wait time s", "wait time seconds"],
    "count": ["count", "passengers", "pax", "people", "total", "total pax", "value"],
}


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


def read_count_table(path: Path, study: Study) -> Table:
    """With the columns `time` or `end`, and `area` unless the file is one sensor's."""
    sensors, reading = _sensors(study.terminal), study.reading
    of_time = {
        squeeze(n) for c in ("time", "end", "date") for n in (*COLUMNS[c], *reading.columns.get(c, ()))
    }

    def headings(line: list[str]) -> int:
        has_time = bool(of_time.intersection(map(squeeze, line)))
        areas = sum(spelling(cell) in sensors for cell in line) if has_time else 0
        return areas + max(0, len(_time_headers(line, has_time)) - 1)

    table = with_date(read_table(path, COLUMNS, reading, headings))
    if times := _time_headers([header for header, _ in table.others], "date" in table.columns):
        if "area" not in table.columns and table.others[0][0] not in times:
            table = table.with_columns(area=table.others[0][1]).without_other(0)
        table = table.melted(times.__contains__, "time", "count")
    elif "area" not in table.columns and any(spelling(header) in sensors for header, _ in table.others):
        table = table.melted(lambda header: spelling(header) in sensors, "area", "count")
    if not table.columns.keys() & {"time", "end"} and any(map(is_time, table.cells("date"))):
        table = table.with_columns(time=table.cells("date"))
    table.require("time", "end")
    table = table.skipping(map(reading.skips, table.cells("area")), "as asked")
    if not len(table):
        raise InputError(f"{path}: every sensor in it is skipped. Skip fewer.")
    return table


def as_one_sensor(table: Table, area: str | None, terminal: Terminal) -> Table:
    """Its values are under a known name, or else in the only other column."""
    if not table.columns.keys() & {*MEASURES, "wait_s", "count"} and len(table.others) == 1:
        table = table.with_columns(count=table.others[0][1])
    asks = [] if area else ["--area with its area"]
    if not table.columns.keys() & {*MEASURES, "wait_s", "count"}:
        asks.append(f'--column count="{table.others[0][0] if table.others else "HEADER"}" or the like')
    if asks:
        raise table.header_error(
            "no column is called 'area' or is named after one" if not area else "no column is called 'count'",
            f"If the file is one sensor's, pass {', and '.join(asks)}.",
        )
    if spelling(area or "") not in _sensors(terminal):
        raise InputError(f"--area: unknown area '{area}'. {choices(area or '', terminal.area_index)}")
    return table.with_columns(area=[area or ""] * len(table))


def named_measures(table: Table) -> list[Measure]:
    return [one for one in MEASURES if one in table.columns or (one == "wait" and "wait_s" in table.columns)]


def read_records(table: Table, measure: Measure, terminal: Terminal, interval_min: float | None) -> Records:
    """The values are in the measure's own column if there is one, and otherwise in `count`."""
    in_seconds = measure == "wait" and "wait_s" in table.columns
    column = "wait_s" if in_seconds else measure if measure in table.columns else "count"
    if column == "wait" and "min" not in table.headers[column].casefold():
        table = table.noting(f"'{table.headers[column]}' is taken to be in minutes.")
    values = np.array(numbers(table, column, 0, MAX_COUNT)) / (60 if in_seconds else 1)
    if np.isnan(values).all():
        raise InputError(f"{table.path}: every count is empty. Fill some in.")

    written = read_times(table, "time" if "time" in table.columns else "end", bare_hours=True)
    times = [
        localised(*pair, terminal.timezone) for pair in zip(dates_of(table, written), written, strict=True)
    ]
    length = _stated_length(table, written, times)
    is_padding = np.array([is_skipped(time) for time in times]) & ~(values > 0)
    if "time" in table.columns:
        table, values = table.skipping(is_padding, "an hour that the clocks leave out"), values[~is_padding]
        times = [time for time, skipped in zip(times, is_padding, strict=True) if not skipped]
        refuse_skipped(table, times)

    known = _sensors(terminal)
    sensors = table.parse(table.cells("area"), lambda cell: _sensor(cell, known, terminal))
    moments_s = _moments(times, sensors)
    step_s = _step(table, moments_s, sensors, length, interval_min)
    frame = pd.DataFrame(sensors).assign(
        moment_s=moments_s - (0 if "time" in table.columns else step_s),
        value=values,
        file=str(table.path),
        row=table.rows,
    )
    return Records(measure, step_s, frame, table)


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
            f"'sensors' in terminal.yaml, or pass --skip \"{cell}\"."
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


def _stated_length(table: Table, starts: list[Written], times: list[datetime]) -> timedelta | None:
    """Of the intervals, if ranges or a column of ends tell it."""
    lengths = [start.length for start in starts]
    if "time" in table.columns and "end" in table.columns:
        ends = read_times(table, "end", bare_hours=True)
        lengths = [length_between(start, end) for start, end in zip(starts, ends, strict=True)]
    usual = Counter(lengths).most_common(1)[0][0]
    for record, (start, length, time) in enumerate(zip(starts, lengths, times, strict=True)):
        if "time" in table.columns and start.clock >= DAY and not length:
            raise table.error(
                record,
                "an interval cannot start at 24:00. If the times are the intervals' ends, pass "
                f'--column end="{table.headers.get("time", "HEADER")}".',
            )
        if length != usual and (time - TWO_HOURS).utcoffset() == (time + TWO_HOURS).utcoffset():
            raise table.error(
                record, "this interval is not as long as the others. Give it a file of its own."
            )
    return usual


def _moments(times: list[datetime], sensors: list[Sensor]) -> np.ndarray:
    """When the clocks go back, a sensor's second 01:00 is the later one."""
    seen, moments_s = set(), []
    for time, sensor in zip(times, sensors, strict=True):
        moments_s.append((time.replace(fold=1) if (sensor, time.timestamp()) in seen else time).timestamp())
        seen.add((sensor, moments_s[-1]))
    return np.array(moments_s)


def _step(
    table: Table,
    moments_s: np.ndarray,
    sensors: list[Sensor],
    length: timedelta | None,
    asked_min: float | None,
) -> float:
    if asked_min is not None and not 1 / 60 <= asked_min <= 1440:
        raise InputError(f"--interval must be between a second and a day (1440), not {asked_min:g}.")
    step_s = length.total_seconds() if length else round(60 * (asked_min or 0))
    if asked_min and step_s != round(60 * asked_min):
        raise InputError(f"{table.path} has intervals of {step_s / 60:g} minutes. Drop --interval.")
    gaps_s, how_often = np.unique(np.diff(np.unique(moments_s)), return_counts=True)
    if not step_s and not len(gaps_s):
        raise InputError(f"{table.path} has only one time, so its interval is unknown. Pass --interval.")
    step_s = float(step_s or gaps_s[how_often.argmax()])
    offsets_s, how_often = np.unique(moments_s % step_s, return_counts=True)
    if len(offsets_s) > 1:
        raise table.error(
            int(np.argmax(moments_s % step_s != offsets_s[how_often.argmax()])),
            f"the time does not fit intervals of {step_s / 60:g} minutes. Correct it, or pass --interval.",
        )
    for _, times_s in pd.Series(moments_s).groupby([sensor.area for sensor in sensors]) if not length else ():
        own_gaps_s = np.diff(np.unique(times_s))
        if len(own_gaps_s) >= 3 and step_s < own_gaps_s.min() == np.median(own_gaps_s) < 86_400:
            raise table.error(
                times_s.index[0],
                f"this area is counted every {own_gaps_s.min() / 60:g} minutes, not every {step_s / 60:g}. "
                "Give each interval a file of its own, and drop --interval.",
            )
    return step_s
