"""What a search is given, and what it learns as it goes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from calibration.prior import Prior


@dataclass(frozen=True, eq=False, kw_only=True)
class Problem:
    """A simulator, and the observations that it should reproduce.

    Attributes:
        prior: Samples parameters. That should cost next to nothing: a search draws thousands.
        simulate: Given [candidate, parameter] and a seed for each, returns [candidate, ...], where each
            output has the shape of `observed`. It may run the candidates side by side.
        observed: Any array, with NaN for a gap.
        transform: Evens out the noise of outputs before they are compared: `np.sqrt` for counts.
        importance: By parameter, how much a change of one unit matters. It decides what the encoder
            keeps when there are more parameters than latent dimensions.
    """

    prior: Prior
    simulate: Callable[[np.ndarray, np.ndarray], np.ndarray]
    observed: np.ndarray
    transform: Callable[[np.ndarray], np.ndarray] = np.asarray
    importance: np.ndarray | None = None


class Evaluations(NamedTuple):
    """Candidates that have been simulated. Gaps are left out."""

    latents: np.ndarray
    residuals: np.ndarray
    """[candidate, cell]: Q - Q*, after the problem's transform."""
    delta_q: np.ndarray
    """The Frobenius norm of Q - Q* itself."""


class Log(NamedTuple):
    """All that a method may learn from. Methods keep no state of their own between rounds."""

    rounds: list[Evaluations]
    checks: list[Evaluations]
    """Each is one estimate on several seeds. The first is the prior's mean."""

    def pooled(self) -> Evaluations:
        return Evaluations(*map(np.concatenate, zip(*self.rounds, strict=True)))


class Belief(Protocol):
    """What a method makes of a log, in the latent space."""

    def propose(self, size: int) -> np.ndarray:
        """Candidates for the next round."""

    def ensemble(self, size: int) -> np.ndarray:
        """The answer so far, with at most this many members."""

    def estimate(self, try_out: Callable[[np.ndarray], Evaluations]) -> np.ndarray:
        """The one candidate that stands for the ensemble. `try_out` runs a draft on several seeds."""
