"""When each count was taken: on which clock, and over how long an interval."""

import re
from collections import Counter
from collections.abc import Hashable, Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from _plumbing.errors import InputError
from terminal_sim.study.tables import Table, squeeze
from terminal_sim.study.times import DAY, Written, length_between, read_times

TWO_HOURS = timedelta(hours=2)
"""An interval this near to a change of the clocks may seem to have another length."""

_UTC = re.compile(r"(?<!o)(utc|gmt|zulu|\(z\))(?P<shift>.*[1-9])?", re.IGNORECASE)
"""Also within a word, as in TimeUTC, but not in OutCount."""


def written_times(table: Table, column: str) -> list[Written]:
    """Under a header that says UTC, a time without an offset of its own is in UTC."""
    times = read_times(table, column, bare_hours=True)
    if all(time.offset is not None for time in times) or not _says_utc(table):
        return times
    return [time._replace(offset=time.offset or timedelta()) for time in times]


def refuse_zone_column(table: Table, zone: ZoneInfo) -> None:
    """A column of time zones is not read, so it must not say UTC of a terminal that lies elsewhere."""
    for header, cells in table.others:
        for record, cell in enumerate(cells) if squeeze(header) in ("timezone", "tz") else ():
            if _UTC.search(cell) and cell != zone.key:
                raise table.error(
                    record,
                    f"'{header}' says {cell}, but times without an offset are read in {zone}. Write the "
                    f'offset after each time, as in 06:00Z or 06:00+01:00, and pass --skip "{header}".',
                )


def _says_utc(table: Table) -> bool:
    headers = [table.headers.get(column, "") for column in ("time", "end", "date")]
    found = list(filter(None, map(_UTC.search, headers)))
    # UTC+1 may or may not follow summer time.
    if found and (any(one["shift"] for one in found) or "local" in "".join(headers).casefold()):
        raise table.header_error(
            f"'{found[0].string}' leaves the times' offset in doubt",
            "If they are the terminal's local times, take UTC or GMT out of the header. "
            "Otherwise write the offset after each, as in 06:00Z or 06:00+01:00.",
        )
    return bool(found)


def stated_length(table: Table, starts: list[Written], times: list[datetime]) -> timedelta | None:
    """Of the intervals, if ranges or a column of ends tell it."""
    lengths = [start.length for start in starts]
    if "time" in table.columns and "end" in table.columns:
        ends = written_times(table, "end")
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
