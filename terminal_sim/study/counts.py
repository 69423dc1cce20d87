"""Observed counts: one measure, for some areas, at one interval."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pandas as pd

from terminal_sim.errors import InputError, choices, some
from terminal_sim.files import PathLike, fingerprint
from terminal_sim.study.cells import local_times, numbers
from terminal_sim.study.clock import Grid, span_in_words
from terminal_sim.study.documents import spelling
from terminal_sim.study.hours import Opening
from terminal_sim.study.study import MAX_CELLS, Study
from terminal_sim.study.tables import Table, read_table
from terminal_sim.study.terminal import Terminal

type Measure = Literal["occupancy", "throughput", "wait"]
type Missing = Literal["gap", "closed"]

MEASURES: tuple[Measure, ...] = get_args(Measure.__value__)
VALUE_COLUMN: dict[Measure, str] = {"occupancy": "occupancy", "throughput": "throughput", "wait": "wait_min"}
MAX_COUNT = 10_000_000

COLUMNS = {
    "time": ["timestamp", "date time", "time", "start", "interval start", "hour"],
    "date": ["date"],
    "area": ["area", "checkpoint", "location", "sensor", "facility"],
    "occupancy": ["occupancy"],
    "throughput": ["throughput"],
    "wait": ["wait_min", "wait minutes"],
    "count": ["count", "passengers", "pax", "people", "total", "value"],
}


@dataclass(frozen=True, eq=False, repr=False)
class Counts:
    """Made by `read_counts`."""

    name: str
    measure: Measure
    grid: Grid
    areas: tuple[str, ...]
    values: np.ndarray
    """[area, interval]. NaN where nothing was counted."""
    closed: np.ndarray
    """[area, interval]. True where a missing count means that the facility was shut."""
    missing: Missing = "gap"
    sha256: str = ""
    notices: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Counts of {self.measure}: {len(self.areas)} areas, {self.grid.size:,} intervals>"

    def to_frame(self) -> pd.DataFrame:
        """What was read, as `time`, `area` and the measure. Gaps are left out."""
        return long_table(self.grid, self.areas, self.measure, self.values).dropna(ignore_index=True)

    def openings(self, terminal: Terminal) -> Iterator[Opening]:
        """The opening hours that the counts reveal, if a missing one means closed."""
        if self.missing != "closed":
            return
        starts_s, step_s = self.grid.starts_s, self.grid.step_s
        for facility in terminal.facilities:
            if facility.area in self.areas:
                row = self.areas.index(facility.area)
                for start_s in starts_s[self.closed[row]]:
                    yield Opening(facility.id, start_s, start_s + step_s, 0)
                for start_s in starts_s[self.values[row] > 0]:
                    yield Opening(
                        facility.id, start_s, start_s + step_s, facility.servers, only_while="closed"
                    )


def long_table(grid: Grid, areas: tuple[str, ...], measure: Measure, values: np.ndarray) -> pd.DataFrame:
    """An [area, interval] matrix in the shape of a counts file."""
    index = pd.MultiIndex.from_product([grid.starts, areas], names=["time", "area"])
    return pd.DataFrame({VALUE_COLUMN[measure]: values.T.ravel()}, index=index).reset_index()


def read_counts(
    path: PathLike,
    study: Study,
    *,
    measure: Measure | None = None,
    missing: Missing = "gap",
    interval_min: float | None = None,
) -> Counts:
    """Read a counts file, and keep what falls in the study's period on days with flights.

    Args:
        path: A CSV file with a row for each time and area. A time is its interval's start.
        study: The study whose areas were counted.
        measure: What was counted. Needed only if the header does not say.
        missing: Whether a missing count is a `gap` or means that the facility was `closed`.
        interval_min: The interval's length. By default, the usual distance between two times.
    """
    if measure not in (None, *MEASURES):
        raise InputError(f"--measure cannot be '{measure}'. {choices('', MEASURES)}")
    if missing not in ("gap", "closed"):
        raise InputError(f"--missing must be gap or closed, not '{missing}'.")
    terminal = study.terminal
    table = read_table(Path(path), COLUMNS, required=[["time"], ["area"], [*MEASURES, "count"]])
    if all(re.fullmatch(r"[01]?\d|2[0-3]", cell) for cell in table.cells("time")):  # bare hours
        table = replace(
            table, columns=table.columns | {"time": [f"{cell}:00" for cell in table.cells("time")]}
        )
    column, measure = _value_column(table, measure)
    values = numbers(table, column, 0, MAX_COUNT)
    if np.isnan(values).all():
        raise InputError(f"{path}: every count is empty. Fill some in.")
    rows = table.parse(table.cells("area"), lambda cell: _area(cell, terminal))
    moments_s = _moments(table, local_times(table, "time", terminal.timezone, study.date_order), rows)
    step_s = _step(table, moments_s, rows, interval_min)

    kept = (moments_s >= study.start_s - step_s) & (moments_s < study.end_s)
    if not kept.any():
        raise _no_overlap(table, moments_s, study)
    start_s = moments_s[kept].min()
    grid = Grid(start_s, step_s, round((moments_s[kept].max() - start_s) / step_s) + 1, terminal.timezone)
    if grid.size * len(terminal.areas) > MAX_CELLS:
        raise InputError(f"{path} makes over {MAX_CELLS:,} counts. Use longer intervals or fewer days.")
    matrix = np.full((len(terminal.areas), grid.size), np.nan)
    columns = np.round((moments_s[kept] - start_s) / step_s).astype(int)
    matrix[np.array(rows)[kept], columns] = np.array(values)[kept]

    notices = list(table.notices)
    scheduled = _on_days_with_flights(grid, study)
    counted_days = grid.days[(grid.starts_s >= study.start_s) & ~np.isnan(matrix).all(axis=0)]
    if unscheduled := np.setdiff1d(counted_days, grid.days[scheduled]).astype(str).tolist():
        notices.append(f"{table.path.name}: left out, as no flights are listed: {some(unscheduled)}.")
    matrix[:, ~scheduled] = np.nan
    counted = ~np.isnan(matrix).all(axis=1)
    if not counted.any() or not _with_passengers(grid, study)[~np.isnan(matrix).all(axis=0)].any():
        raise _no_overlap(table, moments_s, study)
    if missing == "closed":  # an area that is counted only outside the period was shut throughout it
        counted[rows] = True
    areas = tuple(area.id for area, has_counts in zip(terminal.areas, counted, strict=True) if has_counts)
    counts = Counts(
        name=table.path.name,
        measure=measure,
        grid=grid,
        areas=areas,
        values=matrix[counted],
        closed=np.zeros((len(areas), grid.size), dtype=bool),
        sha256=fingerprint(table.path),
        notices=tuple(notices),
    )
    return _with_closures(counts, terminal, scheduled) if missing == "closed" else counts


def _value_column(table: Table, asked: Measure | None) -> tuple[str, Measure]:
    """The column with the values, and what they measure. A header that says so has the last word."""
    named = [measure for measure in MEASURES if measure in table.columns]
    if asked in named and asked is not None:
        return asked, asked
    if asked and "count" in table.columns:
        return "count", asked
    if asked:
        raise InputError(f"{table.path}: the header says {named[0]}, and --measure says {asked}. Drop one.")
    if len(named) == 1:
        return named[0], named[0]
    cause = "has several measures" if named else "does not say what was counted"
    raise InputError(f"{table.path}: the header {cause}. Pass --measure occupancy, throughput or wait.")


def _area(cell: str, terminal: Terminal) -> int:
    for index, area in enumerate(terminal.areas):
        if spelling(area.id) == spelling(cell):
            return index
    raise ValueError(f"unknown area '{cell}'. {choices(cell, terminal.area_index)}")


def _moments(table: Table, times: list[datetime], areas: list[int]) -> np.ndarray:
    """Each record's moment. When the clocks go back, an area's second 01:00 is the later one."""
    seen: dict[tuple[int, float], int] = {}
    for record, (time, area) in enumerate(zip(times, areas, strict=True)):
        moment = time.timestamp()
        if (area, moment) in seen:
            moment = time.replace(fold=1).timestamp()
        if (first := seen.setdefault((area, moment), record)) != record:
            raise table.error(record, f"this area and time are in row {table.rows[first]} too. Keep one.")
    return np.array([moment for _, moment in seen])


def _step(table: Table, moments_s: np.ndarray, areas: list[int], interval_min: float | None) -> float:
    gaps_s, how_often = np.unique(np.diff(np.unique(moments_s)), return_counts=True)
    if interval_min is None and not len(gaps_s):
        raise InputError(f"{table.path} has only one time, so its interval is unknown. Pass --interval.")
    if interval_min is not None and not 1 / 60 <= interval_min <= 1440:
        raise InputError(f"--interval must be between a second and a day (1440), not {interval_min:g}.")
    step_s = float(gaps_s[how_often.argmax()] if interval_min is None else round(60 * interval_min))
    offsets_s, how_often = np.unique(moments_s % step_s, return_counts=True)
    if len(offsets_s) > 1:
        raise table.error(
            int(np.argmax(moments_s % step_s != offsets_s[how_often.argmax()])),
            f"the time does not fit intervals of {step_s / 60:g} minutes. Correct it, or pass --interval.",
        )
    for area, times_s in pd.Series(moments_s).groupby(areas):
        own_gaps_s = np.diff(np.sort(times_s))
        if (
            len(own_gaps_s) >= 3
            and own_gaps_s.min() > step_s
            and np.median(own_gaps_s) == own_gaps_s.min() < 86_400
        ):
            raise table.error(
                areas.index(area),
                f"this area is counted every {own_gaps_s.min() / 60:g} minutes, not every {step_s / 60:g}. "
                "Give each interval a file of its own, and drop --interval.",
            )
    return step_s


def _on_days_with_flights(grid: Grid, study: Study) -> np.ndarray:
    """Intervals in the period, on a day when someone on a listed flight can be in the terminal."""
    days = grid.days
    in_period = grid.starts_s + grid.step_s > study.start_s
    listed = np.array(sorted({flight.scheduled.date() for flight in study.flights}), dtype=days.dtype)
    return in_period & (np.isin(days, listed) | _with_passengers(grid, study))


def _with_passengers(grid: Grid, study: Study) -> np.ndarray:
    lead_s = study.longest_lead_s
    first = np.sort([flight.scheduled_s - lead_s for flight in study.flights])
    last = np.sort([flight.departure_s for flight in study.flights])
    return np.searchsorted(first, grid.starts_s + grid.step_s) > np.searchsorted(last, grid.starts_s)


def _no_overlap(table: Table, moments_s: np.ndarray, study: Study) -> InputError:
    zone = study.terminal.timezone
    counted = span_in_words(moments_s.min(), moments_s.max(), zone)
    flown = span_in_words(study.flights[0].scheduled_s, study.flights[-1].scheduled_s, zone)
    return InputError(
        f"{table.path}: the counts ({counted}) do not overlap the flights ({flown}). "
        "Pass --flights for the same days, and check --from and --to."
    )


def _with_closures(counts: Counts, terminal: Terminal, scheduled: np.ndarray) -> Counts:
    """Missing means closed, but not for a day without any count: that is a lost report."""
    days = counts.grid.days
    reported = np.isin(days, days[~np.isnan(counts.values).all(axis=0)])
    can_close = np.isin(counts.areas, [facility.area for facility in terminal.facilities])
    notices = counts.notices
    if lost := np.unique(days[scheduled & ~reported]).astype(str).tolist():
        notices += (
            f"{counts.name}: taken as gaps, not as closed, as they have no count at all: {some(lost)}.",
        )
    closed = np.isnan(counts.values) & np.outer(can_close, reported & scheduled)
    return replace(counts, closed=closed, missing="closed", notices=notices)
