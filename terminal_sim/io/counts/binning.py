"""One device's readings or events, as a value for each interval. NaN is an interval without a value."""

from zoneinfo import ZoneInfo

import numpy as np

from calibration.errors import InputError, Place
from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.study import MAX_CELLS

MISSED_EVENTS = 10
"""A log is cut off if its pace would have put this many events into the silence at its start or end."""
BREAK_S = 3 * 3600
BUSY_EVENTS = 50
"""Traffic tapers off before a real silence. So many events in the last quarter of an hour show a break."""


def require_few_counts(bins: TimeBins, sensors: int, place: Place) -> None:
    """Refuses a value for each sensor and interval, before that takes the memory."""
    if bins.size * sensors > MAX_CELLS:
        raise InputError(f"it makes over {MAX_CELLS:,} counts.", "Use longer intervals or fewer days.", place)


def numbered_intervals(moments_s: np.ndarray, step_s: float, zone: ZoneInfo) -> tuple[TimeBins, np.ndarray]:
    """Returns the intervals from the first of some starts to the last, and the number of each start's own."""
    start_s = float(moments_s.min())
    numbers = np.round((moments_s - start_s) / step_s).astype(int)
    return TimeBins(start_s, step_s, int(numbers.max()) + 1, zone), numbers


def mean_by_interval(moments_s: np.ndarray, levels: np.ndarray, bins: TimeBins) -> np.ndarray:
    """Returns the mean of each interval's readings of a level, such as a wait."""
    sums, readings = _sums(moments_s, levels, bins)
    return np.divide(sums, readings, out=np.full(bins.size, np.nan), where=readings > 0)


def sum_by_interval(starts_s: np.ndarray, counts: np.ndarray, step_s: float, bins: TimeBins) -> np.ndarray:
    """Returns the sums of counts over shorter intervals of `step_s`, where none of them is missing."""
    sums, parts = _sums(starts_s, counts, bins)
    return np.where(parts == round(bins.step_s / step_s), sums, np.nan)


def events_by_interval(moments_s: np.ndarray, people: np.ndarray, bins: TimeBins) -> np.ndarray:
    """Returns the people of each interval's events. A quiet interval is a zero."""
    return _sums(moments_s, people, bins)[0]


def cut_off(moments_s: np.ndarray, bins: TimeBins) -> np.ndarray:
    """Returns which intervals hold only some of their events, as the log starts or ends in busy traffic."""
    first_s, last_s = moments_s.min(), moments_s.max()
    events_at_start = np.sum(moments_s < first_s + bins.step_s)
    events_at_end = np.sum(moments_s > last_s - bins.step_s)
    is_cut = np.zeros(bins.size, dtype=bool)
    is_cut[0] = events_at_start * (first_s - bins.start_s) / bins.step_s >= MISSED_EVENTS
    is_cut[-1] |= events_at_end * (bins.end_s - last_s) / bins.step_s >= MISSED_EVENTS
    return is_cut


def breaks(moments_s: np.ndarray) -> list[tuple[float, float]]:
    """Returns the start and end of each long silence that begins in busy traffic."""
    moments_s = np.sort(moments_s)
    found = []
    for last in np.flatnonzero(np.diff(moments_s) >= BREAK_S):
        if last + 1 - np.searchsorted(moments_s, moments_s[last] - 900) >= BUSY_EVENTS:
            found.append((float(moments_s[last]), float(moments_s[last + 1])))
    return found


def _sums(moments_s: np.ndarray, values: np.ndarray, bins: TimeBins) -> tuple[np.ndarray, np.ndarray]:
    """Returns the sum and the number of each interval's values."""
    is_filled = ~np.isnan(values)
    intervals = ((moments_s[is_filled] - bins.start_s) // bins.step_s).astype(int)
    sums = np.bincount(intervals, weights=values[is_filled], minlength=bins.size)
    return sums.astype(float), np.bincount(intervals, minlength=bins.size)
