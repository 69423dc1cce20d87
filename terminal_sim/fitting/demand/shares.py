"""How much each area's share of a catchment varies, whatever the total does.

The model is that of `SensorNoise`: each area's usual share is multiplied by a factor for the day and one for
the hour, and the shares are then scaled to add up to one. For small factors, an area's surplus over its usual
share is linear in their logarithms. Its variance is then linear in theirs, which least squares finds.
"""

import numpy as np
import pandas as pd
import scipy

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.demand import CountError
from terminal_sim.fitting.demand.residuals import ALL_HOURS_WEIGHT_IN_DAYS

PULL_TOGETHER = 0.05
"""How firmly the areas are held to one variance. It decides only what counts cannot, as between two areas."""


def share_errors(bins: TimeBins, by_area: np.ndarray) -> list[CountError]:
    """Returns each area's error per day and per hour beyond chance, from counts by [area, interval]."""
    counted = _by_hour(bins, by_area)
    usual = _usual_shares(counted)
    if usual.empty:
        return [CountError()] * len(by_area)
    days, hours = (usual.index.get_level_values(level).to_numpy() for level in ("day", "hour"))
    people = counted.loc[usual.index].to_numpy()
    shares = usual.to_numpy()
    expected = people.sum(axis=1, keepdims=True) * shares
    surplus = people - expected
    beyond_chance = surplus**2 - expected * (1 - shares)
    # By [hour, area, other area]: the people that the area gains as the other's logarithm rises.
    slopes = expected[:, :, None] * (np.eye(len(by_area)) - shares[:, None, :])

    variance = _variances((slopes**2).sum(axis=0), beyond_chance.sum(axis=0))
    day_variance = _variances(_between_hours(slopes, days), _between_hours(surplus, days)).clip(max=variance)
    by_hour = np.outer(_hourly_scales(hours, beyond_chance, slopes**2 @ variance), variance)
    hours_in_a_count = max(1, bins.step_s / 3600)
    hour_sd = _as_sd((variance - day_variance) * hours_in_a_count)
    hourly_sd = _as_sd((by_hour - day_variance) * hours_in_a_count)
    return [
        CountError(day_sd=day_sd, hour_sd=hour_sd[area], hourly_sd=tuple(hourly_sd[:, area]))
        for area, day_sd in enumerate(_as_sd(day_variance))
    ]


def _by_hour(bins: TimeBins, by_area: np.ndarray) -> pd.DataFrame:
    """Returns the counts by day and hour, without the intervals in which any area has a gap."""
    index = pd.MultiIndex.from_arrays([bins.days, bins.hours], names=["day", "hour"])
    return pd.DataFrame(by_area.T, index).dropna().groupby(["day", "hour"]).sum()


def _usual_shares(counted: pd.DataFrame) -> pd.DataFrame:
    """Returns each hour's shares on the other days on which the same areas were in use at that hour.

    An hour without such a day is left out, and so is one with a single area in use.
    """
    shared = counted[(counted > 0).sum(axis=1) > 1]
    is_in_use = [shared[area] > 0 for area in shared]
    on_other_days = shared.groupby(["hour", *is_in_use]).transform("sum") - shared
    return on_other_days.div(on_other_days.sum(axis=1), axis=0).dropna()


def _between_hours(values: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Returns the sum of the products of any two hours of a day, which share only the day's error."""
    return sum(values[days == day].sum(axis=0) ** 2 for day in np.unique(days)) - (values**2).sum(axis=0)


def _variances(effects: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """Returns the variances for which `effects @ variances` is nearest to what each area showed."""
    sizes = effects.sum(axis=1)
    is_informed = sizes > 1e-6
    if not is_informed.any():
        return np.zeros(len(observed))
    common = observed.sum() / sizes.sum()
    relative_effects = effects[is_informed] / sizes[is_informed, None]
    relative_observed = observed[is_informed] / sizes[is_informed]
    equations = np.vstack([relative_effects, PULL_TOGETHER * np.eye(len(observed))])
    targets = np.append(relative_observed, np.full(len(observed), PULL_TOGETHER * common))
    return scipy.optimize.nnls(equations, targets)[0]


def _hourly_scales(hours: np.ndarray, observed: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Returns by hour of the day the observed variance over the predicted one, drawn towards one."""
    days = np.bincount(hours, minlength=24)
    observed_sums, predicted_sums = (
        np.bincount(hours, part.sum(axis=1), 24) for part in (observed, predicted)
    )
    own = np.divide(observed_sums, predicted_sums, out=np.ones(24), where=predicted_sums > 0)
    return (days * own + ALL_HOURS_WEIGHT_IN_DAYS) / (days + ALL_HOURS_WEIGHT_IN_DAYS)


def _as_sd(variance: np.ndarray) -> np.ndarray:
    return np.sqrt(variance.clip(0, 1)).round(4)
