"""The intervals that we report."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

ENOUGH_FOR_90 = 19
Z_90 = 1.645
"""A normal 90% interval reaches so many standard deviations to each side."""


def interval_90(samples: np.ndarray, mean: ArrayLike | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Returns, along the first axis, the range that holds a further sample nine times in ten.

    Samples that are NaN are left out. Where rare values pull the mean outside that range, it is stretched to
    include the mean, which may be given if it is not the samples' plain one.
    """
    ordered = np.sort(samples, axis=0)
    known = np.count_nonzero(~np.isnan(ordered), axis=0)
    if mean is None:
        mean = np.nansum(ordered, axis=0) / np.where(known > 0, known, np.nan)
    low, high = _quantile(ordered, known, 0.05), _quantile(ordered, known, 0.95)
    return np.fmin(low, mean), np.fmax(high, mean)


def _quantile(ordered: np.ndarray, known: np.ndarray, share: float) -> np.ndarray:
    """This is numpy's method "weibull". Its `nanquantile` takes each column in turn, which is too slow."""
    rank = np.clip(share * (known + 1) - 1, 0, np.maximum(known - 1, 0))
    below, above = (
        np.take_along_axis(ordered, np.asarray(rounded, int)[None], axis=0)[0]
        for rounded in (np.floor(rank), np.ceil(rank))
    )
    return below + (above - below) * (rank % 1)


def mean_with_interval(samples: ArrayLike) -> tuple[float, float, float]:
    """Returns the mean of independent repetitions, and Student's 90% confidence interval."""
    values = np.asarray(samples, float)
    half = stdtrit(len(values) - 1, 0.95) * values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean()), float(values.mean() - half), float(values.mean() + half)
