"""Carries forward what the members still get wrong of a sensor's latest readings.

The readings are taken for the members' mean, plus their spread, plus a misfit that lasts some hours, plus one
that is new in each reading. The next readings are then conditioned on the last, as in a Gaussian process. The
sizes of the two misfits are weighed by how well they explain today's readings.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from terminal_sim.metrics.intervals import Z_90
from terminal_sim.planning.forecast.history import LASTING_S, Misfit

TAPER_S = 2 * 3600
"""The members' correlation between readings further apart is mostly chance, and fades over this time."""
MOST_READINGS = 24
LOG_FACTORS = np.arange(-4, 5.0)
"""On each misfit's variance."""
DOUBT = {True: 0.7, False: 2.0}
"""The standard deviation of those logarithms, by whether earlier days have measured the misfit."""
LEAST_SHARE, LEAST_VARIANCE = 0.25, 1e-4


class Band(NamedTuple):
    """A forecast with its 90% interval."""

    middle: np.ndarray
    low: np.ndarray
    high: np.ndarray


def corrected(
    runs: np.ndarray, counted: np.ndarray, starts_s: np.ndarray, misfit: Misfit, noise_variance: np.ndarray
) -> Band:
    """Returns the forecast of one sensor's scaled readings. Where it has counts, it means nothing.

    Args:
        runs: The members' readings by [member, interval].
        counted: With the usual misfit taken off. NaN where there is no count to go by.
        starts_s: Of the intervals.
        misfit: The sensor's.
        noise_variance: That of its readings according to the fit, by interval.
    """
    mean = runs.mean(axis=0)
    deviations = (runs - mean) / np.sqrt(len(runs) - 1)
    spread = np.sum(deviations**2, axis=0)
    is_idle = (runs == 0).all(axis=0)
    known = np.flatnonzero(~np.isnan(counted) & ~(is_idle & (counted + misfit.usual == 0)))[-MOST_READINGS:]
    apart_s = np.abs(np.subtract.outer(starts_s[known], starts_s))
    of_members = deviations[:, known].T @ deviations * np.exp(-apart_s / TAPER_S)

    lasting, passing, log_weights = _sizes(misfit, float(np.median(spread)), float(noise_variance.mean()))
    onward = of_members + lasting[:, None, None] * np.exp(-apart_s / LASTING_S)
    new_in_each = passing[:, None] + noise_variance
    covariance = onward[:, :, known] + new_in_each[:, known, None] * np.eye(len(known))
    residuals = (counted - mean)[known]
    inverse = np.linalg.inv(covariance)
    log_weights = log_weights - (np.linalg.slogdet(covariance)[1] + inverse @ residuals @ residuals) / 2
    weights = np.exp(log_weights - log_weights.max())
    weights /= weights.sum()

    gains = inverse @ onward
    shifts = residuals @ gains
    variances = spread * (1 + 1 / len(runs)) + lasting[:, None] + new_in_each - np.sum(gains * onward, axis=1)
    shift = weights @ shifts
    sd = np.sqrt(weights @ (variances + (shifts - shift) ** 2))
    middle = mean + misfit.usual + shift
    band = np.array([middle, middle - Z_90 * sd, middle + Z_90 * sd])
    # Where no member has anyone, only a sensor that has been reading something there will go on doing so.
    if not (is_idle[known]).any():
        band[:, is_idle] = 0
    return Band(*band)


def _sizes(misfit: Misfit, spread: float, noise: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Returns pairs of variances of the lasting and the passing misfit, and the logarithm of their prior.

    The misfit of earlier days includes what the members' spread and the sensor's noise now account for.
    """
    usual = np.array([misfit.lasting_variance, misfit.passing_variance])
    if misfit.is_measured:
        usual = np.maximum(usual - [spread / 2, spread / 2 + noise], LEAST_SHARE * usual) + LEAST_VARIANCE
    logs = np.array(list(product(LOG_FACTORS, repeat=2)))
    lasting, passing = (usual * np.exp(logs)).T
    return lasting, passing, -np.sum(logs**2, axis=1) / (2 * DOUBT[misfit.is_measured] ** 2)
