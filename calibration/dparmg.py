"""The default search: latent diffusion conditioned on the residual matrix Q - Q*, not only on its norm.

One number says how wrong a candidate is; the matrix says where. Each round:

1. The residuals of the nearer candidates so far are reduced to their principal components.
2. The latents are regressed on those, and a diffusion model learns what the regression leaves.
3. Asked for a zero residual, the two together give the ensemble.

Training on proposals drawn from that ensemble would count the observations once more in every round,
and make it too sure of itself. So proposals ask instead for residuals that are still several times as
wide as the simulator's noise. They then hardly favour any candidate that the data could accept.
"""

from collections.abc import Callable

import numpy as np

from calibration.diffusion import Diffusion
from calibration.problem import Evaluations, Log

COMPONENTS = 32
NOISE_WIDTHS = 2.5
"""How many standard deviations of the noise the residuals asked of proposals keep."""
NEAREST_SHARE = 0.6
"""The share of all candidates to learn from, since the regression holds best near the observations."""


class ResidualDiffusion:
    def __init__(self, log: Log, rng: np.random.Generator) -> None:
        self._rng = rng
        latents, residuals, _ = log.pooled()
        wanted = max(len(log.rounds[0].latents), int(NEAREST_SHARE * len(latents)))
        nearest = np.argsort(np.linalg.norm(residuals, axis=1))[:wanted]
        latents, residuals = latents[nearest], residuals[nearest]
        self._basis = _principal_components(residuals, min(COMPONENTS, len(latents) // 6))
        self._summaries = residuals @ self._basis
        noise = (log.checks[-1].residuals @ self._basis).std(axis=0, ddof=1)
        self._narrowing = np.minimum(1, NOISE_WIDTHS * noise / self._summaries.std(axis=0))

        design = np.column_stack([np.ones(len(latents)), self._summaries])
        self._coefficients = np.linalg.lstsq(design, latents)[0]
        left, sizes, directions = np.linalg.svd(latents - design @ self._coefficients, full_matrices=False)
        kept = sizes > 1e-8 * sizes[0]
        # Whitened, what is left has unit variance; colouring it again allows for the fitted coefficients.
        self._colour = sizes[kept, None] * directions[kept] / np.sqrt(len(latents) - design.shape[1])
        self._diffusion = Diffusion(left[:, kept] * np.sqrt(len(latents)), self._summaries, rng)

    def propose(self, size: int) -> np.ndarray:
        return self._sample(self._narrowing * self._rng.choice(self._summaries, size))

    def ensemble(self, size: int) -> np.ndarray:
        return self._sample(np.zeros((size, self._summaries.shape[1])))

    def estimate(self, try_out: Callable[[np.ndarray], Evaluations]) -> np.ndarray:
        """Good candidates lie along a curved ridge, and their mean lies off it. One more step goes back."""
        mean = self.ensemble(1000).mean(axis=0)
        return mean - try_out(mean).residuals.mean(axis=0) @ self._basis @ self._coefficients[1:]

    def _sample(self, asked: np.ndarray) -> np.ndarray:
        linear_part = self._coefficients[0] + asked @ self._coefficients[1:]
        return linear_part + self._diffusion.sample(asked) @ self._colour


def _principal_components(residuals: np.ndarray, most: int) -> np.ndarray:
    """[cell, component], scaled to give each component unit variance. A zero residual stays zero."""
    _, sizes, directions = np.linalg.svd(residuals - residuals.mean(axis=0), full_matrices=False)
    kept = np.flatnonzero(sizes > 1e-8 * np.linalg.norm(residuals))[:most]
    return directions[kept].T / sizes[kept] * np.sqrt(len(residuals))
