"""When each count was taken: on which clock, and over how long an interval."""

from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from calibration.errors import InputError
from terminal_sim.io.tabular.tables import Table, column_option
from terminal_sim.io.tabular.times import DAY, Written, length_between, read_times

TWO_HOURS = timedelta(hours=2)
"""An interval this near to a change of the clocks may seem to have another length."""


def stated_length(table: Table, starts: list[Written], times: list[datetime]) -> timedelta | None:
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
                f"{column_option('end', table.headers.get('time', 'HEADER'))}.",
            )
        if length != usual and (time - TWO_HOURS).utcoffset() == (time + TWO_HOURS).utcoffset():
            raise table.error(
                record, "this interval is not as long as the others. Give it a file of its own."
            )
    return usual


def moments_of(times: list[datetime], sensors: Sequence[Hashable]) -> np.ndarray:
    """When the clocks go back, a sensor's second 01:00 is the later one."""
    seen, moments_s = set(), []
    for time, sensor in zip(times, sensors, strict=True):
        moments_s.append((time.replace(fold=1) if (sensor, time.timestamp()) in seen else time).timestamp())
        seen.add((sensor, moments_s[-1]))
    return np.array(moments_s)


def step_of(
    table: Table,
    moments_s: np.ndarray,
    areas: list[int],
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
    for _, times_s in pd.Series(moments_s).groupby(areas) if not length else ():
        own_gaps_s = np.diff(np.unique(times_s))
        if len(own_gaps_s) >= 3 and step_s < own_gaps_s.min() == np.median(own_gaps_s) < 86_400:
            raise table.error(
                times_s.index[0],
                f"this area is counted every {own_gaps_s.min() / 60:g} minutes, not every {step_s / 60:g}. "
                "Give each interval a file of its own, and drop --interval.",
            )
    return step_s
