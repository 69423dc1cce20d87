"""Ensemble Kalman inversion.

The answer is a full update of the latest ensemble. The updates before it only bring that ensemble near. Their
noise is inflated, so that together they count the observations less than half a time more.
"""

from dataclasses import dataclass

import numpy as np

from calibration.regression import Regression
from calibration.searcher import Evaluations, Searcher


@dataclass(kw_only=True)
class EnsembleKalman(Searcher):
    gives_ensemble: bool = True
    components: int = 100
    inflation: float = 4.0
    """Of the noise's variance in the first update. It grows with the square of the round's number."""

    def propose(self, rng: np.random.Generator) -> np.ndarray:
        line = self._regression()
        # Each simulation has brought one share of noise with it.
        added = line.noise(self.repeats) * np.sqrt(self.inflation * len(self.rounds) ** 2 - 1)
        return self._updated(line, self.grown_size(), np.hypot(line.mismatch, added), rng)

    def draft(self) -> np.ndarray:
        return self._regression().centre

    def correct(self, tried: Evaluations) -> np.ndarray:
        return self._regression().corrected(self.draft(), tried)

    def ensemble(self, size: int, rng: np.random.Generator) -> np.ndarray:
        line = self._regression()
        return self._updated(line, min(size, len(line.latents)), line.mismatch, rng)

    def _regression(self) -> Regression:
        """Regresses on the latest round. One that is short is filled up from the one before."""
        size = max(self.round_size, *(len(round_.latents) for round_ in self.rounds))
        latents, residuals, _, _ = (column[-size:] for column in self.pooled())
        return Regression(latents, residuals, self.components, weights=self.weights())

    def _updated(
        self, line: Regression, size: int, noise: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Returns z - C_zy (C_yy + noise²)⁻¹ (y - y* + a draw of the noise) for so many members."""
        members = np.resize(rng.permutation(len(line.latents)), size)
        innovations = line.components[members] + noise * rng.standard_normal((size, len(noise)))
        return line.latents[members] - innovations * (1 + line.mismatch**2) / (1 + noise**2) @ line.gain
