"""One measure of a file as series: a value for each device and interval, whatever a row stands for."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.errors import InputError, Message, Place
from terminal_sim.domain.counts import Measure
from terminal_sim.domain.study import Study
from terminal_sim.io.counts import shapes
from terminal_sim.io.counts.devices import ask_about_unnamed_devices, place_of
from terminal_sim.io.counts.in_and_out import from_in_and_out
from terminal_sim.io.counts.measures import IN_AND_OUT
from terminal_sim.io.counts.records import Records
from terminal_sim.io.counts.times import Timing, refuse_irregular, refuse_sparse_areas, timing_of
from terminal_sim.io.counts.waits import read_waits, with_bands_asked_about, without_zeros_while_closed
from terminal_sim.io.profiles.questions import skip_setting
from terminal_sim.io.profiles.words import is_blank
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.tables import MOST_FAULTS_LISTED, Table

MAX_COUNT = 10_000_000
MAX_RUNNING_TOTAL = 10_000_000_000
NO_READING = ("-1", "-1.0", "-9", "-99", "-999", "-9999")
"""What devices write when they have no value."""


class Series(NamedTuple):
    measure: Measure
    step_s: float
    frame: pd.DataFrame
    """It has `area`, `device`, `moment_s` and `value`, and the `file` and `row` that each came from."""
    records: Records
    has_shares_by_door: bool
    """Whether it is an occupancy of which each device has the share that came in by its door."""


def read_series(
    records: Records, measure: Measure, columns: tuple[str, ...], study: Study, until_s: float | None = None
) -> Series:
    """Returns the series of a measure, from its column or from the people who went in and out.

    With `until_s`, a row whose interval ends later has no say in what the rows stand for.
    """
    table = records.table
    terminal = study.terminal
    counters = list(zip(records.devices, table.cells("direction"), strict=True))
    timing = timing_of(table, records.moments_s, counters, records.length, records.all_moments_s)
    frames = []
    for column in columns:
        table, values = _read_values(table, column, measure)
        frame = pd.DataFrame(records.devices, columns=["area", "device"])
        frames.append(
            frame.assign(moment_s=timing.moments_s, value=values, file=str(table.path), row=table.rows)
        )

    is_averaged_anyway = measure == "wait" and columns != ("count",) and not timing.own_step_s
    if table.profile.shape != "scans" and not is_averaged_anyway:
        ask_about_unnamed_devices(table, frames[0], is_polled=not timing.own_step_s)

    complete = frames
    if until_s is not None and "time" in table.columns:
        complete = [frame[frame["moment_s"] + (timing.own_step_s or 0) <= until_s] for frame in frames]
    shape: shapes.RowShape = "readings"
    if measure == "throughput" or columns == IN_AND_OUT:
        table = shapes.with_running_totals_found(
            table, columns, complete, timing, terminal, is_live=until_s is not None
        )
        shape = table.profile.shape or "intervals"
    if shape != "running-totals":
        _refuse_huge_counts(complete)
        _refuse_unfit_times(table, records, timing, shape)
    if not timing.own_step_s:
        table = table.proposing(("interval_min",), timing.step_s / 60)
    shift_s = _shift_s(records, timing, shape)
    frames = [frame.assign(moment_s=frame["moment_s"] + shift_s) for frame in frames]

    if shape in ("intervals", "readings") and timing.own_step_s == timing.step_s and len(frames) == 1:
        [frame] = frames
    else:
        binned = [shapes.Binned.of(frame, shape, timing, terminal) for frame in frames]
        if shape != "intervals" or timing.own_step_s != timing.step_s:
            table = table.noting(binned[-1].in_words())
        if columns == IN_AND_OUT:
            table, result = from_in_and_out(table, measure, binned[0], binned[1], study)
        else:
            [result] = binned
        frame = result.to_frame()
    records = replace(records, table=table.noting_ignored())
    has_shares_by_door = columns == IN_AND_OUT and measure == "occupancy"
    return Series(measure, timing.step_s, frame, records, has_shares_by_door)


def _read_values(table: Table, column: str, measure: Measure) -> tuple[Table, np.ndarray]:
    """Returns a column's values, with waits in minutes, and the table with any notice."""
    table = _asking_about_words(table, column, measure)
    if measure == "wait":
        table = without_zeros_while_closed(with_bands_asked_about(table, column), column)
        table, values = read_waits(table, column)
    else:
        values = np.array(numbers(table, column, 0, MAX_RUNNING_TOTAL))
    if np.isnan(values).all():
        remedy: str | Message = "Fill some in."
        if column in table.headers:
            remedy = Message("Fill some in, or pass {}.", skip_setting(table.headers[column]))
        raise InputError(
            f"every {'wait' if measure == 'wait' else 'count'} is empty.", remedy, Place(table.path)
        )
    return table, values


def _asking_about_words(table: Table, column: str, measure: Measure) -> Table:
    """Asks about the cells such as -1 and Closed, and returns the table with those empty."""
    cells = table.cells(column)
    words = [
        cell
        for cell in dict.fromkeys(cells)
        if cell in NO_READING or (cell.replace(" ", "").isalpha() and not is_blank(cell))
    ]
    if not 0 < len(words) <= MOST_FAULTS_LISTED:
        return table
    for cell in words:
        cause = f"{measure} is {cell} here. Does that mean that there was no reading?"
        table.ask_value(column, cell, cause, ["n/a", "0"], "n/a")
    if all(cell in words or is_blank(cell) for cell in cells):
        table.stop_if_open()
    return table.with_columns(**{column: ["" if cell in words else cell for cell in cells]})


def _refuse_huge_counts(frames: list[pd.DataFrame]) -> None:
    for frame in frames:
        if len(huge := frame[frame["value"] > MAX_COUNT]):
            cause = f"{huge['value'].iloc[0]:,.0f} is outside 0 to {MAX_COUNT:,}."
            raise InputError(cause, "Correct it.", place_of(huge.iloc[0]))


def _refuse_unfit_times(table: Table, records: Records, timing: Timing, shape: shapes.RowShape) -> None:
    if shape == "intervals":
        refuse_irregular(table, timing)
    if timing.own_step_s and not records.length:
        needed_s = timing.step_s if shape == "readings" else timing.own_step_s
        refuse_sparse_areas(table, timing, [device.area for device in records.devices], needed_s)


def _shift_s(records: Records, timing: Timing, shape: shapes.RowShape) -> float:
    """Returns what moves a row's time to its interval's start or, for a running total, to its end."""
    has_starts = "time" in records.table.columns
    if shape == "running-totals":
        return records.length.total_seconds() if records.length and has_starts else 0
    return 0 if has_starts else -(timing.own_step_s or 0)
