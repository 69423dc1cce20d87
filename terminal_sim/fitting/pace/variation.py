"""How much of a pace fit's error is the pace of a day, that of an hour, or the sensor's noise.

The slopes say how far a change of pace would move each reading. So errors that a whole day shares are its
pace, and errors that grow with the slope are the hour's. What is left is noise in the reading.
"""

from typing import NamedTuple

import numpy as np

from terminal_sim.domain.demand import CountError
from terminal_sim.domain.sensor_errors import ReadingNoise
from terminal_sim.fitting.demand.residuals import ITS_WEIGHT_IN_DAYS, USUAL_DAY_SD
from terminal_sim.metrics.intervals import Z_90

MOST_SD = 0.5
DECIMALS = 3


class Residuals(NamedTuple):
    """By reading of one sensor."""

    errors_min: np.ndarray
    simulated_min: np.ndarray
    days: np.ndarray
    slopes: np.ndarray
    """[reading, hour of the day]: of the reading, by the logarithm of that hour's service time."""


def variation_of(residuals: Residuals) -> tuple[CountError, ReadingNoise]:
    """Returns the pace's variation and the sensor's noise, such that 90% intervals hold 90% of readings."""
    from scipy.optimize import nnls  # slow to import, and a plain run needs none

    errors, simulated, days, slopes = residuals
    by_day = slopes.sum(axis=1)
    terms = np.column_stack([np.square(slopes).sum(axis=1), np.maximum(simulated, 0.1)])
    floor = 0.01 * np.mean(errors**2) + 1e-6
    variances = np.full(len(errors), 100 * floor)
    day_variance = 0.0
    for _ in range(5):  # each reading is weighed by the error to expect of it
        day_variance = _day_variance(errors, by_day, variances, days)
        own = errors**2 - day_variance * by_day**2
        weights = 1 / (variances + day_variance * by_day**2)
        parts = nnls(weights[:, None] * terms, weights * own)[0]
        variances = terms @ parts + floor
    scores = np.abs(errors) / np.sqrt(variances + day_variance * by_day**2)
    scale = (np.quantile(scores, 0.9) / Z_90) ** 2  # real errors have longer tails than normal ones
    day_sd, hour_sd = np.sqrt(scale * np.array([day_variance, parts[0]])).clip(max=MOST_SD).round(DECIMALS)
    return CountError(day_sd=day_sd, hour_sd=hour_sd), ReadingNoise(
        counting=round(scale * parts[1], DECIMALS)
    )


def _day_variance(errors: np.ndarray, slopes: np.ndarray, variances: np.ndarray, days: np.ndarray) -> float:
    """Returns the variance of the days' paces, from how much two readings of one day err alike."""
    numbers = np.unique(days, return_inverse=True)[1]

    def over_pairs(values: np.ndarray) -> float:
        return float(np.square(np.bincount(numbers, values)).sum() - np.square(values).sum())

    shown = over_pairs(errors * slopes / variances) / max(over_pairs(slopes**2 / variances), 1e-9)
    free_days = numbers.max()
    total = free_days * np.clip(shown, 0, MOST_SD**2) + ITS_WEIGHT_IN_DAYS * USUAL_DAY_SD**2
    return float(total / (free_days + ITS_WEIGHT_IN_DAYS))
