"""Time. Inside the program a moment is seconds since 1970; users read and write local time."""

import math
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

import numpy as np

HOUR_S = 3600
DAY_S = 24 * HOUR_S


def moment_s(local: datetime, zone: ZoneInfo) -> float:
    """Returns a local time, or one with an offset of its own, as a moment.

    A time that the clocks skip is the moment at which they do, so that later times never come earlier.
    """
    local = local if local.tzinfo else local.replace(tzinfo=zone)
    by_old_clock_s, by_new_clock_s = (local.replace(fold=fold).timestamp() for fold in (0, 1))
    if by_old_clock_s <= by_new_clock_s:
        return local.timestamp()
    new_offset = local.replace(fold=1).utcoffset()
    seconds = range(int(by_new_clock_s), int(by_old_clock_s) + 1)

    def has_changed(second: int) -> bool:
        return datetime.fromtimestamp(second, local.tzinfo).utcoffset() == new_offset

    return seconds[bisect_left(seconds, True, key=has_changed)]


def midnight_s(day: date, zone: ZoneInfo) -> float:
    return moment_s(datetime.combine(day, time()), zone)


def local_time(moment: float, zone: ZoneInfo) -> datetime:
    return datetime.fromtimestamp(moment, zone)


def local_times(moments_s: Iterable[float], zone: ZoneInfo) -> list[datetime]:
    """Returns the moments as local times, with their UTC offsets only if the clocks change on the way."""
    times = [local_time(moment, zone) for moment in moments_s]
    if len({local.utcoffset() for local in times}) > 1:
        return times
    return [local.replace(tzinfo=None) for local in times]


def span_in_words(start_s: float, end_s: float, zone: ZoneInfo) -> str:
    return " to ".join(f"{local_time(moment, zone):%Y-%m-%d %H:%M}" for moment in (start_s, end_s))


def days_between(first: date, last: date) -> list[date]:
    return [first + timedelta(days) for days in range((last - first).days + 1)]


@dataclass(frozen=True)
class TimeBins:
    """Consecutive intervals of one length."""

    start_s: float
    step_s: float
    size: int
    zone: ZoneInfo

    @classmethod
    def covering(
        cls, start_s: float, end_s: float, step_s: float, zone: ZoneInfo, origin_s: float | None = None
    ) -> "TimeBins":
        """Returns the fewest bins that cover a span and line up with a moment: by default, local midnight."""
        origin_s = midnight_s(local_time(start_s, zone).date(), zone) if origin_s is None else origin_s
        first_s = origin_s + (start_s - origin_s) // step_s * step_s
        return cls(first_s, step_s, math.ceil((end_s - first_s) / step_s), zone)

    @property
    def end_s(self) -> float:
        return self.start_s + self.size * self.step_s

    @property
    def starts_s(self) -> np.ndarray:
        return self.start_s + self.step_s * np.arange(self.size)

    @cached_property
    def starts(self) -> list[datetime]:
        return local_times(self.starts_s, self.zone)

    @cached_property
    def days(self) -> np.ndarray:
        """Each interval's local date."""
        return np.array([start.date() for start in self.starts], dtype="datetime64[D]")

    @cached_property
    def hours(self) -> np.ndarray:
        """Each interval's local hour."""
        return np.array([start.hour for start in self.starts])
