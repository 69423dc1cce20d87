"""What a search is given."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calibration.prior import Prior


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """A simulator, and the observations that it should reproduce.

    Attributes:
        prior: A function that draws parameters. It should cost next to nothing, as a search draws thousands.
        simulate: Given [candidate, parameter] and a seed for each, returns [candidate, ...], where each
            output has the shape of `observed`. It may run the candidates side by side. A candidate for
            which it raises an exception or returns NaN is recorded and skipped.
        observed: Any array, with NaN or a mask for a gap.
        transform: Evens out the noise of outputs before they are compared: `np.sqrt` for counts. It
            keeps their shape, [candidate, ...].
        summarise: Reduces residuals, [candidate, ...] with zeros in the gaps, to [candidate, summary], for
            example by smoothing over time. It should be linear. By default every cell is a summary.
        importance: By parameter, how much a change of one unit matters. It decides what the encoder
            keeps when there are more parameters than latent dimensions.
        held_out: True for the cells that no round may learn from. They test the estimate, and only
            then join the others in the final one.
        batch_size: How many candidates `simulate` gets at once, if a round has so many. It is rounded
            down to a multiple of 32, and is at least that. No result depends on it.
    """

    prior: Prior
    simulate: Callable[[np.ndarray, np.ndarray], np.ndarray]
    observed: np.ndarray
    transform: Callable[[np.ndarray], np.ndarray] = np.asarray
    summarise: Callable[[np.ndarray], np.ndarray] | None = None
    importance: np.ndarray | None = None
    held_out: np.ndarray | None = None
    batch_size: int = 32

    @cached_property
    def _observed(self) -> np.ndarray:
        return np.ma.asarray(self.observed, float).filled(np.nan)

    @cached_property
    def _seen(self) -> np.ndarray:
        return ~np.isnan(self._observed)

    def _transformed(self, outputs: np.ndarray) -> np.ndarray:
        with np.errstate(all="ignore"):  # the caller looks for what is not finite
            return np.asarray(self.transform(outputs))

    @cached_property
    def _for_testing(self) -> np.ndarray:
        return self._seen & np.asarray(self.held_out, bool)

    @cached_property
    def _for_learning(self) -> np.ndarray:
        return self._seen & ~self._for_testing

    def _require_observations(self) -> None:
        if self.held_out is not None and np.shape(self.held_out) != np.shape(self.observed):
            raise ValueError("held_out must have the shape of observed")
        if not self._for_learning.any():
            raise ValueError("nothing was observed, or all of it is held out")
        transformed = self._transformed(self._observed[None])[0]
        if not np.isfinite(transformed[self._seen]).all():
            raise ValueError("the observations, transformed, are not all finite. Mark a gap with NaN")
