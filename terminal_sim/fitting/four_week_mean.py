"""The planner's own rule: the mean of the same weekday and time in the four weeks before the period."""

from dataclasses import replace

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Counts
from terminal_sim.sensors.errors import without_spikes

WEEKS = 4
WEEK = pd.Timedelta(days=7)


def weeks_before(counts: Counts) -> np.ndarray:
    """Return [week, area, interval]: the count at the same weekday and time, with the latest week first.

    It is NaN where that week has no count.
    """
    weeks = np.full((WEEKS, *counts.values.shape), np.nan)
    times = _clock_times(counts.bins)
    earlier = counts.before
    while earlier is not None:
        # The hour that repeats when the clocks go back gets the mean of its two counts.
        known = pd.DataFrame(earlier.known.T).groupby(_clock_times(earlier.bins)).mean()
        in_first_week = times[0] + (times - times[0]) % WEEK
        for week in range(WEEKS):
            found = known.reindex(in_first_week - (week + 1) * WEEK).to_numpy().T
            weeks[week] = np.where(np.isnan(found), weeks[week], found)
        earlier = earlier.before
    return weeks


def without_earlier_spikes(counts: Counts) -> Counts:
    """Returns the counts with gaps in the place of the earlier weeks' spikes."""
    if counts.before is None:
        return counts
    return replace(counts, before=without_earlier_spikes(without_spikes(counts.before)))


def four_week_mean(weeks: np.ndarray) -> np.ndarray:
    """Return [area, interval]: the mean of those of `weeks_before` that were counted, or else NaN."""
    return np.ma.masked_invalid(weeks).mean(axis=0).filled(np.nan)


def split(counts: Counts, moment_s: float) -> tuple[Counts | None, Counts | None]:
    """Return the counts before a moment and those from then on, where there are any."""
    column = int(np.searchsorted(counts.bins.starts_s, moment_s))
    earlier, later = (
        None if np.isnan(counts.values[:, columns]).all() else counts.part(columns)
        for columns in (slice(column), slice(column, None))
    )
    if later:
        later = replace(later, before=earlier or counts.before)
    return earlier, later


def _clock_times(bins: TimeBins) -> pd.DatetimeIndex:
    return pd.DatetimeIndex([start.replace(tzinfo=None) for start in bins.starts])
