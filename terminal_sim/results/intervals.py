"""The one kind of interval that we report."""

import numpy as np

ENOUGH_FOR_90 = 19


def interval_90(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Along the first axis, the range that holds a further sample nine times in ten.

    Where rare values pull the mean outside that range, it is stretched to include the mean.
    """
    low, high = np.quantile(samples, [0.05, 0.95], axis=0, method="weibull")
    mean = samples.mean(axis=0)
    return np.minimum(low, mean), np.maximum(high, mean)
