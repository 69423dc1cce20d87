"""The default search: latent diffusion conditioned on the residual matrix Q - Q*, not only on its norm.

One number says how wrong a candidate is; the matrix says where.

1. The residuals of the nearer candidates of all rounds so far are reduced to their principal components.
2. The latents are regressed on those. The regression proposes the next round.
3. After the last round, a diffusion model learns what the regression leaves. Asked for a zero residual, the
   two together give the ensemble and its centre.

Training on proposals drawn from that ensemble would count the observations once more in every round, and
make it too sure of itself. So proposals ask instead for residuals that are still wider than the noise.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calibration.posterior import DiffusionPosterior, GaussianPosterior
from calibration.regression import Regression
from calibration.result import NetworkReport
from calibration.rounding import ranking
from calibration.searcher import Evaluations, Searcher

MOST_CANDIDATES = 8000
SAMPLES_FOR_MEAN = 250
FIRST_PROPOSED_ROUNDS = 3


@dataclass(kw_only=True)
class ResidualDiffusion(Searcher):
    gives_ensemble: bool = True
    blends: bool = True
    components: int = 150
    noise_widths: float = 1.5
    """How many standard deviations of the noise the residuals asked of proposals keep."""
    nearest_share: float = 0.7
    """The share of all candidates to learn from, since the regression holds best near the observations."""
    caution: float = 4.0
    """For the answer, not for proposals. A wrong model's errors do not average out as a sensor's do."""
    directions: int = 12
    """The most that the diffusion model shapes."""
    uses_network: bool = True
    """Without it, the answer is the regression's Gaussian. The rounds are the same."""

    def start(self, dimensions: int, seed: int) -> Self:
        self._posterior: GaussianPosterior | None = None
        self._latest: dict[tuple[int, int, float], Regression] = {}
        return super().start(dimensions, seed)

    def draws_from_prior(self, number: int) -> bool:
        """The first round does, and later every third, so that the log can answer for other observations."""
        return number == 0 or (number > FIRST_PROPOSED_ROUNDS and number % 3 == 1)

    def propose(self, rng: np.random.Generator) -> np.ndarray:
        line = self.regression()
        narrowing = np.minimum(1, self.noise_widths * line.noise(self.repeats))
        return GaussianPosterior(line, rng).sample(
            narrowing * rng.choice(line.components, self.round_size), rng
        )

    def train(self, rng: np.random.Generator) -> NetworkReport | None:
        line = self.regression(self.caution)
        if not self.uses_network:
            self._posterior = GaussianPosterior(line, rng)
            return None
        self._posterior = posterior = DiffusionPosterior(line, self.directions, rng, self.device)
        self._mean = posterior.mean(SAMPLES_FOR_MEAN, rng)
        return posterior.report

    def draft(self) -> np.ndarray:
        if isinstance(self._posterior, DiffusionPosterior):
            return self._mean
        return self.regression(self.caution).centre

    def correct(self, tried: Evaluations) -> np.ndarray:
        return self.regression(self.caution).corrected(self.draft(), tried)

    def ensemble(self, size: int, rng: np.random.Generator) -> np.ndarray:
        posterior = self._posterior or GaussianPosterior(self.regression(self.caution), rng)
        return posterior.sample(np.zeros((size, len(posterior.line.gain))), rng)

    def regression(self, caution: float = 1) -> Regression:
        """Returns the regression on all that it has been told. The latest one is kept for the next call."""
        key = (len(self.rounds), len(self.checks), caution)
        if key not in self._latest:
            self._latest.clear()
            self._latest[key] = self._regress(caution)
        return self._latest[key]

    def _regress(self, caution: float) -> Regression:
        latents, residuals, _, _ = self.pooled()
        wanted = min(max(self.round_size, int(self.nearest_share * len(latents))), MOST_CANDIDATES)
        weights = self.weights()
        nearest = ranking(np.linalg.norm(residuals * weights, axis=1))[:wanted]
        residuals = residuals[nearest]
        return Regression(latents[nearest], residuals, self.components, caution, weights)
