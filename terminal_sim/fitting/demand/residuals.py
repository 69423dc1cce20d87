"""How much the counts differ from what the schedule leads one to expect."""

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.demand import CountError

USUAL_DAY_SD = 0.08
ITS_WEIGHT_IN_DAYS = 2
"""What is assumed of the error per day until there are enough days to tell."""
ALL_HOURS_WEIGHT_IN_DAYS = 3
"""Each hour of the day has an error of its own, drawn towards that of all hours."""
QUIET_SHARE = 0.05
"""Of the mean hour. Where less is expected, a relative error means nothing."""


def count_error(
    bins: TimeBins, observed: np.ndarray, expected: np.ndarray, *, was_fitted: bool
) -> CountError:
    """Returns the relative error per day and per hour, less the part that is Poisson chance."""
    hours = _by_hour(bins, observed, expected).query("expected > 0 and not is_quiet")
    days = hours.groupby(level=0).sum().query("observed > 0")
    if days.empty:
        return CountError()
    level = days.observed / days.expected
    excess = np.average(np.log(level) ** 2 - 1 / days.observed, weights=days.expected) * len(days)
    fitted_weekdays = days.index.day_of_week.nunique() if was_fitted else 0
    free_days = len(days) - fitted_weekdays
    day_variance = (max(0, excess) + ITS_WEIGHT_IN_DAYS * USUAL_DAY_SD**2) / (free_days + ITS_WEIGHT_IN_DAYS)

    levelled = hours.expected.mul(level, level=0).dropna()
    beyond_chance = (hours.observed - levelled) ** 2 - levelled
    overall = max(0, beyond_chance.sum() / (levelled**2).sum())
    own = (beyond_chance / levelled**2).clip(upper=4).groupby(level=1)
    by_hour = (own.sum() + ALL_HOURS_WEIGHT_IN_DAYS * overall) / (own.count() + ALL_HOURS_WEIGHT_IN_DAYS)
    variances = np.append(by_hour.reindex(range(24), fill_value=overall).clip(lower=0), overall)
    *hourly_sd, hour_sd = np.sqrt(np.log1p(variances)).clip(max=1).round(4)
    day_sd = round(min(1, day_variance**0.5), 4)
    return CountError(day_sd=day_sd, hour_sd=hour_sd, hourly_sd=tuple(hourly_sd))


def unscheduled(bins: TimeBins, observed: np.ndarray, expected: np.ndarray) -> pd.Series:
    """Returns by hour of the day how many are counted when hardly anyone is expected, such as staff."""
    quiet = _by_hour(bins, observed, expected).query("is_quiet")
    beyond = (quiet.observed - quiet.expected).clip(lower=0).groupby(level=1)
    return (beyond.sum() / (beyond.count() + 1)).reindex(range(24), fill_value=0)


def _by_hour(bins: TimeBins, observed: np.ndarray, expected: np.ndarray) -> pd.DataFrame:
    frame = pd.DataFrame({"observed": observed, "expected": expected}, index=[bins.days, bins.hours])
    hours = frame.dropna().groupby(level=[0, 1]).sum()
    return hours.assign(is_quiet=hours.expected < QUIET_SHARE * hours.expected.mean())
