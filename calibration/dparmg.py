"""The default search: latent diffusion conditioned on the residual matrix Q - Q*, not only on its norm.

One number says how wrong a candidate is; the matrix says where. Each round:

1. The residuals of the nearer candidates of all rounds so far are reduced to their principal components.
2. The latents are regressed on those, and a diffusion model learns what the regression leaves.
3. Asked for a zero residual, the two together give the ensemble.

Training on proposals drawn from that ensemble would count the observations once more in every round, and
make it too sure of itself. So proposals ask instead for residuals that are still wider than the noise.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from calibration.diffusion import Diffusion
from calibration.regression import Regression, principal_axes
from calibration.rounding import ranking
from calibration.searcher import Evaluations, Searcher

MOST_CANDIDATES = 4000

type Sampler = Callable[[np.ndarray], np.ndarray]


@dataclass(kw_only=True)
class ResidualDiffusion(Searcher):
    gives_ensemble: bool = True
    blends: bool = True
    components: int = 100
    noise_widths: float = 1.5
    """How many standard deviations of the noise the residuals asked of proposals keep."""
    nearest_share: float = 0.7
    """The share of all candidates to learn from, since the regression holds best near the observations."""
    caution: float = 8.0
    """For the answer, not for proposals. A wrong model's errors do not average out as a sensor's do."""

    def propose(self, rng: np.random.Generator) -> np.ndarray:
        line = self.regression()
        narrowing = np.minimum(1, self.noise_widths * line.noise(self.repeats))
        return self._sample(line, narrowing * rng.choice(line.components, self.round_size), rng)

    def draft(self) -> np.ndarray:
        return self.regression(self.caution).centre

    def correct(self, tried: Evaluations) -> np.ndarray:
        return self.regression(self.caution).corrected(tried)

    def ensemble(self, size: int, rng: np.random.Generator) -> np.ndarray:
        line = self.regression(self.caution)
        return self._sample(line, np.zeros((size, len(line.gain))), rng)

    def regression(self, caution: float = 1) -> Regression:
        latents, residuals, _, _ = self.pooled()
        wanted = min(max(self.round_size, int(self.nearest_share * len(latents))), MOST_CANDIDATES)
        nearest = ranking(np.linalg.norm(residuals, axis=1))[:wanted]
        return Regression(latents[nearest], residuals[nearest], self.components, caution)

    def learn(self, data: np.ndarray, conditions: np.ndarray, rng: np.random.Generator) -> Sampler:
        return Diffusion(data, conditions, rng, self.device).sample

    def _sample(self, line: Regression, asked: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        as_observed = line.components + line.mismatch * rng.standard_normal(line.components.shape)
        left = line.latents - line.centre - as_observed @ line.gain
        sizes, directions = principal_axes(left)
        # Whitened, what is left has unit variance; colouring it again allows for the fitted coefficients.
        whitened = left @ directions.T / sizes * np.sqrt(len(left))
        colour = sizes[:, None] * directions / np.sqrt(len(left) - len(line.gain) - 1)
        scale = np.hypot(1, line.mismatch)
        sample = self.learn(whitened, as_observed / scale, rng)
        return line.centre + asked @ line.gain + sample(asked / scale) @ colour
