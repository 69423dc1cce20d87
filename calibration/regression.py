"""The linear part of the default search, which is the whole of an ensemble Kalman update."""

import numpy as np

from calibration.rounding import eigenvectors, ranking
from calibration.searcher import Evaluations

CANDIDATES_PER_COMPONENT = 6
MISMATCHES = np.append(0, np.logspace(-6, 0, 40))
"""The variances to try, as shares of the first component's."""


class Regression:
    """Of latents on the principal components of their residuals, each scaled to unit variance.

    Attributes:
        components: [candidate, component]. A zero residual is a row of zeros.
        gain: [component, latent]
        centre: The latents to expect at a zero residual.
        mismatch: By component, the standard deviation of what the observations have and no simulation does.
    """

    def __init__(
        self,
        latents: np.ndarray,
        residuals: np.ndarray,
        most_components: int,
        caution: float = 1,
        weights: np.ndarray | float = 1.0,
    ) -> None:
        """`caution` multiplies the variance of the mismatch, and `weights` each summary."""
        self.latents = latents
        self._weights = weights
        self.residuals = residuals = residuals * weights
        count = min(most_components, max(1, len(latents) // CANDIDATES_PER_COMPONENT))
        sizes, directions = principal_axes(residuals - residuals.mean(axis=0), count)
        kept = sizes > 1e-6 * np.linalg.norm(residuals)
        variances = sizes[kept] ** 2 / len(latents)
        self._basis = directions[kept].T / np.sqrt(variances)
        self.components = residuals @ self._basis
        mean = self.components.mean(axis=0)
        self.mismatch = np.sqrt(caution * _mismatch(variances, mean, len(latents)) / variances)
        self.gain = (self.components - mean).T @ latents / len(latents) / (1 + self.mismatch[:, None] ** 2)
        self.centre = latents.mean(axis=0) - mean @ self.gain

    def noise(self, repeats: np.ndarray | None) -> np.ndarray:
        """Returns by component how far the observations would be from a run of the truth."""
        chance = 0 if repeats is None else (repeats * self._weights @ self._basis).var(axis=0, ddof=1)
        return np.sqrt(chance + self.mismatch**2)

    def corrected(self, draft: np.ndarray, tried: Evaluations) -> np.ndarray:
        """Returns an estimate of the centre, corrected by its own runs.

        Good candidates lie along a curved ridge, and their centre lies off it. One step goes back.

        It aims at the residual that candidates around the centre have on average. Aiming at zero would
        fit the observations' own noise. If they lie in separate groups, the nearest of them must serve.
        """
        norms = np.linalg.norm(self.residuals, axis=1)
        own = tried.residuals * self._weights
        if not len(own) or np.linalg.norm(own.mean(axis=0)) > 1.01 * np.median(norms):
            return self.latents[ranking(norms)[0]]
        mean = self.latents.mean(axis=0)
        sizes, directions = principal_axes(self.latents - mean)
        lever = directions.T @ (directions @ (self.centre - mean) / sizes**2)
        aim = (1 / len(self.latents) + (self.latents - mean) @ lever) @ self.components
        return draft + (aim - own.mean(axis=0) @ self._basis) @ self.gain


def principal_axes(rows: np.ndarray, most: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    """Returns the largest singular values that are not zero, and their directions as rows."""
    is_wide = rows.shape[1] > len(rows)
    squares, vectors = eigenvectors(rows @ rows.T if is_wide else rows.T @ rows, least_share=1e-12, most=most)
    sizes = np.sqrt(squares)
    return sizes, (vectors / sizes).T @ rows if is_wide else vectors.T


def _mismatch(variances: np.ndarray, offsets: np.ndarray, candidates: int) -> float:
    """Returns the variance that, added to every component, makes the observations most likely.

    Sensors err and models are wrong. Without it, a small error along a component in which simulations
    hardly vary would be read as strong evidence.
    """
    if not len(variances):
        return 0.0
    tried = variances[0] * MISMATCHES
    totals = variances * (1 + len(variances) / candidates) + tried[:, None]
    return tried[(np.log(totals) + offsets**2 * variances / totals).sum(axis=1).argmin()]
