"""Carries forward what the members still get wrong of each sensor's latest readings.

The readings are taken for the members' middle, plus their spread, plus a misfit that lasts some hours, plus
one that is new in each reading. The next readings are then conditioned on the last, as in a Gaussian process.
The sizes of the two misfits are weighed by how well they explain today's readings of all sensors of a kind.
"""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from terminal_sim.metrics.intervals import Z_90
from terminal_sim.planning.forecast.history import Misfit, lasting_correlations, passing_factors

TAPER_S = 2 * 3600
"""The members' correlation between readings further apart is mostly chance, and fades over this time."""
MOST_READINGS = 24
SIZES = np.array(list(product(np.arange(-3, 4.0), repeat=2)))
"""The logarithms of the factors on the two misfits' variances that are tried, in standard deviations."""
DOUBT = {True: 0.7, False: 2.0}
"""That standard deviation, by whether earlier days have measured the misfit."""
PRIOR_SENSORS, POOLING_ROUNDS = 2, 10
"""Against what today's sensors say of the sizes, the prior counts as so many further sensors."""
LEAST_SHARE, LEAST_VARIANCE = 0.25, 1e-4


class Band(NamedTuple):
    """A forecast with its 90% interval."""

    middle: np.ndarray
    low: np.ndarray
    high: np.ndarray


class Conditioned(NamedTuple):
    """One sensor's scaled readings given its counts, for each of the `SIZES` of its misfits."""

    likelihoods: np.ndarray
    middles: np.ndarray
    """By [size, interval], as are the variances. Where there are counts, they mean nothing."""
    variances: np.ndarray
    is_empty: np.ndarray
    """By interval, whether it will surely read nothing."""


def conditioned(
    runs: np.ndarray, counted: np.ndarray, step_s: float, misfit: Misfit, noise_variance: np.ndarray
) -> Conditioned:
    """Returns what to expect of one sensor's scaled readings.

    Args:
        runs: The members' readings by [member, interval].
        counted: With the usual misfit taken off. NaN where there is no count to go by.
        step_s: The length of the intervals.
        misfit: The sensor's.
        noise_variance: That of its readings according to the fit, by interval.
    """
    quarter = len(runs) // 4
    middle = np.sort(runs, axis=0)[quarter : len(runs) - quarter].mean(axis=0)  # a few jams do not move it
    spread = runs.var(axis=0, ddof=1)
    is_idle = (runs == 0).all(axis=0)
    known = np.flatnonzero(~np.isnan(counted) & ~(is_idle & (counted + misfit.usual == 0)))[-MOST_READINGS:]

    lasting, new_in_each = _variances(misfit, spread, noise_variance, is_idle)
    of_misfit = lasting[:, None, None] * lasting_correlations(misfit.busyness, step_s, known)
    onward = _covariances(runs, known, step_s) + of_misfit
    covariance = onward[:, :, known] + new_in_each[:, known, None] * np.eye(len(known))
    residuals = (counted - middle)[known]
    inverse = np.linalg.inv(covariance)
    log_likelihoods = -(np.linalg.slogdet(covariance)[1] + inverse @ residuals @ residuals) / 2
    gains = inverse @ onward
    before = spread * (1 + 1 / len(runs)) + lasting[:, None] + new_in_each
    return Conditioned(
        likelihoods=np.exp(log_likelihoods - log_likelihoods.max()),
        middles=middle + misfit.usual + residuals @ gains,
        variances=before - np.sum(gains * onward, axis=1),
        # Where no member has anyone, only a sensor that has been reading something there will go on doing so.
        is_empty=is_idle & ~is_idle[known].any(),
    )


def bands_of(sensors: Sequence[Conditioned]) -> Band:
    """Returns the forecast of some sensors of one kind, by [sensor, interval].

    How likely each size of the misfits is among them is found by expectation-maximisation.
    """
    prior = np.exp(-np.sum(SIZES**2, axis=1) / 2)
    prior /= prior.sum()
    likelihoods = np.array([sensor.likelihoods for sensor in sensors])
    shares = prior
    for _ in range(POOLING_ROUNDS):
        weights = likelihoods * shares
        weights /= weights.sum(axis=1, keepdims=True)
        shares = PRIOR_SENSORS * prior + weights.sum(axis=0)

    bands = []
    for sensor, own in zip(sensors, weights, strict=True):
        middle = own @ sensor.middles
        sd = np.sqrt(own @ (sensor.variances + (sensor.middles - middle) ** 2))
        bands.append(np.where(sensor.is_empty, 0, [middle, middle - Z_90 * sd, middle + Z_90 * sd]))
    return Band(*np.swapaxes(bands, 0, 1))


def _covariances(runs: np.ndarray, known: np.ndarray, step_s: float) -> np.ndarray:
    """Returns the members' covariances by [known interval, interval].

    So few members make any one correlation uncertain. All that are equally far apart are therefore averaged.
    """
    sds = runs.std(axis=0, ddof=1)
    scores = (runs - runs.mean(axis=0)) / np.maximum(sds, 1e-9)
    intervals = runs.shape[1]
    by_lag = np.fft.irfft(np.abs(np.fft.rfft(scores, 2 * intervals)) ** 2).sum(axis=0)
    lags = np.abs(np.subtract.outer(known, np.arange(intervals)))
    correlations = by_lag[lags] / max(by_lag[0], 1e-9) * np.exp(-lags * step_s / TAPER_S)
    return correlations * np.outer(sds[known], sds)


def _variances(
    misfit: Misfit, spread: np.ndarray, noise: np.ndarray, is_idle: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Returns the variance of the lasting misfit by size, and that which is new by [size, interval].

    The misfit of earlier days includes the members' spread and the sensor's noise, so neither is added to it.
    """
    usual = np.array([misfit.lasting_variance, misfit.passing_variance])
    if misfit.is_measured and not is_idle.all():
        usual = np.maximum(usual - np.median(spread[~is_idle]) / 2, LEAST_SHARE * usual)
        usual_noise = noise[~is_idle].mean()
        explained = min(usual_noise, (1 - LEAST_SHARE) * usual[1])
        noise = noise * explained / max(usual_noise, 1e-12)
        usual[1] -= explained
    usual = np.maximum(usual, LEAST_VARIANCE)
    lasting, passing = (usual * np.exp(DOUBT[misfit.is_measured] * SIZES)).T
    return lasting, (passing[:, None] + noise) * passing_factors(misfit.busyness)
