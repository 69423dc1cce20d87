"""When each count was taken: on which clock, and over how long an interval."""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.errors import InputError, Message, Place, Setting
from terminal_sim.domain.clock import DAY_S
from terminal_sim.io.profiles.questions import column_setting
from terminal_sim.io.tabular.clocks import DAY, Written, length_between
from terminal_sim.io.tabular.tables import Table
from terminal_sim.io.tabular.times import read_times

TWO_HOURS = timedelta(hours=2)
"""An interval this near to a change of the clocks may seem to have another length."""
CLOCKS_WENT_BACK = timedelta(minutes=20)
"""In the hour that comes twice, a log that steps back by this much has begun it again."""
USUAL_STEPS_S = (60, 120, 300, 600, 900, 1200, 1800, 3600)
STEPS_FOR_READINGS_S = (900, 1800, 3600)
"""Irregular readings get the shortest of these intervals that usually holds one."""
MOST_REPEATED_SHARE = 0.05
"""Of the rows in a file of intervals."""
JITTER_SHARE = 0.1
MOST_JITTER_S = 60
"""A time is on the grid if it misses it by less than this share of an interval, and by less than this."""


class Timing(NamedTuple):
    """How a file's records lie in time."""

    moments_s: np.ndarray
    own_step_s: float | None
    """The distance between the records, or None if they come at irregular times."""
    step_s: float
    """The length of the intervals that are made of them."""


def stated_length(table: Table, starts: list[Written], times: list[datetime]) -> timedelta | None:
    """Returns the length of the intervals, if ranges or a column of ends tell it."""
    lengths = [start.length for start in starts]
    if "time" in table.columns and "end" in table.columns:
        ends = read_times(table, "end", bare_hours=True)
        lengths = [length_between(start, end) for start, end in zip(starts, ends, strict=True)]
    [(usual, how_often)] = Counter(lengths).most_common(1)
    if 2 * how_often < len(lengths) and not is_grid(np.array([time.timestamp() for time in times])):
        return None  # Each row is one person's start and end.
    for record, (start, length, time) in enumerate(zip(starts, lengths, times, strict=True)):
        if "time" in table.columns and start.clock >= DAY and not length and not table.profile.shape:
            ends_setting = column_setting("end", table.headers.get("time", "HEADER"))
            remedy = Message("If the times are the intervals' ends, pass {}.", ends_setting)
            raise table.error(record, "an interval cannot start at 24:00.", remedy)
        if length != usual and (time - TWO_HOURS).utcoffset() == (time + TWO_HOURS).utcoffset():
            raise table.error(
                record, "this interval is not as long as the others.", "Give it a file of its own."
            )
    return usual


def moments_of(times: list[datetime], sensors: Sequence[Hashable], *, may_coincide: bool) -> np.ndarray:
    """Returns the times as moments. When the clocks go back, a sensor's second 01:00 is the later one.

    Args:
        may_coincide: Whether a sensor can have two records at one moment, as a log of scans can.
    """
    moments_s = np.array([time.timestamp() for time in times])
    twice = [
        record for record, time in enumerate(times) if time.utcoffset() != time.replace(fold=1).utcoffset()
    ]
    if np.sum(np.diff(moments_s) < 0) > np.sum(np.diff(moments_s) > 0):  # The newest row comes first.
        twice.reverse()
    seen = set()
    latest: dict[Hashable, datetime] = {}
    stepped_back = set()
    for record in twice:
        time = times[record]
        night = (sensors[record], time.date())
        if latest.get(night, time) - time >= CLOCKS_WENT_BACK:
            stepped_back.add(night)
        if night in stepped_back or ((night, time) in seen and not may_coincide):
            moments_s[record] = time.replace(fold=1).timestamp()
        seen.add((night, time))
        latest[night] = time
    return moments_s


def is_grid(moments_s: np.ndarray) -> bool:
    """Returns whether the times could be those of intervals of five minutes or more."""
    step_s = _commonest_gap_s(moments_s)
    return step_s is None or (step_s % 300 == 0 and bool(_fit(moments_s, step_s).all()))


def timing_of(
    table: Table,
    moments_s: np.ndarray,
    devices: Sequence[Hashable],
    length: timedelta | None,
    all_s: np.ndarray,
) -> Timing:
    """Returns the timing of the records that are used. `all_s` has the times of the file's other rows too."""
    asked_s = _asked_step_s(table)
    if table.profile.shape == "scans":
        return Timing(moments_s, None, asked_s or STEPS_FOR_READINGS_S[0])
    if length:
        own_s = length.total_seconds()
        if asked_s and asked_s % own_s:
            remedy = Message("Drop {}, or give a multiple of that.", Setting("interval_min"))
            raise InputError(f"its intervals are {own_s / 60:g} minutes long.", remedy, Place(table.path))
        if not (fits := _fit(moments_s, own_s)).all():
            cause = f"the time does not fit intervals of {own_s / 60:g} minutes."
            raise table.error(int(fits.argmin()), cause, "Correct it.")
        return Timing(moments_s, own_s, asked_s or own_s)
    _refuse_uneven_days(table, moments_s)
    if asked_s and _fit(moments_s, asked_s).all():
        return Timing(moments_s, asked_s, asked_s)
    usual_s = _commonest_gap_s(all_s)
    if usual_s is None:
        table.ask("the file has only one time, so its interval is unknown.", ("interval_min",))
        return Timing(moments_s, 3600, 3600)  # to find the other questions
    if usual_s < 300 and _share_repeated(moments_s, devices) > MOST_REPEATED_SHARE:  # A row is one person.
        return Timing(moments_s, None, asked_s or STEPS_FOR_READINGS_S[0])
    if _fit(moments_s, usual_s).all() and _is_regular(all_s, usual_s):
        return _regular(moments_s, usual_s, asked_s)
    pause_s = _usual_pause_s(moments_s, devices)
    nearest_s = min(USUAL_STEPS_S, key=lambda step_s: abs(step_s - pause_s))
    on_grid_s = _without_jitter(moments_s, nearest_s)
    if on_grid_s is not None:
        return _regular(on_grid_s, nearest_s, asked_s)
    fitting_s = next(
        (step_s for step_s in STEPS_FOR_READINGS_S if step_s >= pause_s), STEPS_FOR_READINGS_S[-1]
    )
    return Timing(moments_s, None, asked_s or fitting_s)


def refuse_irregular(table: Table, timing: Timing) -> None:
    """Refuses counts of people over intervals whose lengths are not known."""
    if timing.own_step_s:
        return
    step_s = _asked_step_s(table) or _commonest_gap_s(timing.moments_s) or timing.step_s
    table.ask(
        f"the time does not fit intervals of {step_s / 60:g} minutes. "
        "Does each row hold the people of one moment, or a counter's total so far?",
        ("shape",),
        ["scans", "running-totals"],
        record=int(_fit(timing.moments_s, step_s).argmin()),
        remedy=Message("If each row is an interval, correct the time or {}.", Setting("interval_min")),
    )
    table.stop_if_open()


def refuse_sparse_areas(table: Table, timing: Timing, areas: list[int], step_s: float) -> None:
    """Refuses an area that is counted less often than the others, which would else seem full of gaps."""
    for _, moments_s in pd.Series(timing.moments_s).groupby(areas):
        gaps_s = np.diff(np.unique(moments_s))
        if len(gaps_s) >= 3 and step_s < gaps_s.min() == np.median(gaps_s) < DAY_S:
            raise table.error(
                moments_s.index[0],
                f"this area is counted every {gaps_s.min() / 60:g} minutes, not every {step_s / 60:g}.",
                Message("Give each interval a file of its own, and drop {}.", Setting("interval_min")),
            )


def _refuse_uneven_days(table: Table, moments_s: np.ndarray) -> None:
    """Refuses daily counts across a change of the clocks, which would pass for readings of single moments."""
    unique_s = np.unique(moments_s)
    gaps_s = np.diff(unique_s)
    extra_s = np.abs(gaps_s - DAY_S * np.round(gaps_s / DAY_S))
    is_daily = (gaps_s > DAY_S / 2).all() and set(extra_s) <= {0, 1800, 3600}
    if is_daily and extra_s.any():
        record = int(np.flatnonzero(moments_s == unique_s[extra_s.argmax() + 1])[0])
        raise table.error(
            record,
            "the counts are daily, and the day before is not 24 hours long, as when the clocks change.",
            "Keep only the days on one side of it, or give hourly counts.",
        )


def _asked_step_s(table: Table) -> float | None:
    asked_min = table.profile.interval_min
    return None if asked_min is None else float(round(60 * asked_min))


def _regular(moments_s: np.ndarray, own_step_s: float, asked_s: float | None) -> Timing:
    """Returns the timing of regular records, which count as irregular if they do not fill the intervals."""
    step_s = asked_s or own_step_s
    return Timing(moments_s, None if step_s % own_step_s else own_step_s, step_s)


def _commonest_gap_s(moments_s: np.ndarray) -> float | None:
    gaps_s, how_often = np.unique(np.diff(np.unique(moments_s)), return_counts=True)
    return float(gaps_s[how_often.argmax()]) if len(gaps_s) else None


def _fit(moments_s: np.ndarray, step_s: float) -> np.ndarray:
    """Returns which times lie on the grid that most of them lie on."""
    offsets_s, how_often = np.unique(moments_s % step_s, return_counts=True)
    return moments_s % step_s == offsets_s[how_often.argmax()]


def _is_regular(moments_s: np.ndarray, step_s: float) -> bool:
    """Returns whether a step is the file's own. Any times fit a step of a second, and two fit their gap."""
    gaps_s = np.diff(np.unique(moments_s))
    is_round = step_s % 300 == 0 or (len(gaps_s) == 1 and step_s in (60, 120, 180))
    return bool(is_round or (len(gaps_s) > 1 and np.mean(gaps_s == step_s) > 0.5))


def _share_repeated(moments_s: np.ndarray, devices: Sequence[Hashable]) -> float:
    """Returns the share of the records that have the device and time of an earlier one."""
    return 1 - len(set(zip(devices, moments_s, strict=True))) / len(moments_s)


def _usual_pause_s(moments_s: np.ndarray, devices: Sequence[Hashable]) -> float:
    """Returns the median time between two readings of one device."""
    readings = pd.DataFrame({"device": devices, "moment_s": moments_s}).drop_duplicates()
    pauses_s = readings.sort_values("moment_s").groupby("device")["moment_s"].diff().dropna()
    return float(pauses_s.median()) if len(pauses_s) else 0


def _without_jitter(moments_s: np.ndarray, step_s: float) -> np.ndarray | None:
    """Returns the times on their grid if all miss it by only a moment, as those of a polled device do."""
    tick_s = math.gcd(int(step_s), 900)  # Every time zone's hours begin on a quarter of an hour.
    on_grid_s = np.round(moments_s / tick_s) * tick_s
    is_near = np.abs(on_grid_s - moments_s) < min(JITTER_SHARE * step_s, MOST_JITTER_S)
    return on_grid_s if is_near.all() and _fit(on_grid_s, step_s).all() else None
