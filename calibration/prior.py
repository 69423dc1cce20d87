"""A prior is anything that can be sampled. Searches use only its mean and covariance."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

type Prior = Callable[[np.random.Generator, int], np.ndarray]
"""Given a generator and a number of samples, returns [sample, parameter]."""


def normal_prior(mean: ArrayLike, sd: ArrayLike) -> Prior:
    """Returns a prior of independent normal parameters. Put a bounded one on a log or logit scale."""
    means, sds = np.broadcast_arrays(np.atleast_1d(mean), sd)
    if means.ndim > 1:
        raise ValueError("mean and sd each take a number for each parameter, not a matrix")
    return lambda rng, size: rng.normal(means, sds, (size, len(means)))
