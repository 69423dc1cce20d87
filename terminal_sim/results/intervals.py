"""The intervals that we report."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

ENOUGH_FOR_90 = 19


def interval_90(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along the first axis, the range that holds a further sample nine times in ten.

    Where rare values pull the mean outside that range, it is stretched to include the mean.
    """
    low, high = np.quantile(samples, [0.05, 0.95], axis=0, method="weibull")
    mean = samples.mean(axis=0)
    return np.minimum(low, mean), np.maximum(high, mean)


def mean_with_interval(samples: ArrayLike) -> tuple[float, float, float]:
    """For experiments: the mean of independent repetitions, and Student's 90% confidence interval."""
    values = np.asarray(samples, float)
    half = stdtrit(len(values) - 1, 0.95) * values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean()), float(values.mean() - half), float(values.mean() + half)
