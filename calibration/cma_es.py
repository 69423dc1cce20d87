"""CMA-ES, by the cma package. A round is a generation."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from calibration.rounding import ranking
from calibration.searcher import Evaluations, Searcher


@dataclass(kw_only=True)
class CovarianceAdaptation(Searcher):
    round_size: int = 14
    latent_size: int | None = 32
    shares_seeds: bool = True
    step_size: float = 0.25
    """At the start, in the prior's standard deviations."""
    averaged_share: float = 0.25
    """The estimate is the average of the means of this share of the generations, the latest ones."""

    def start(self, dimensions: int, seed: int) -> Self:
        with warnings.catch_warnings(action="ignore"):  # about its plots
            import cma

        self._rng = np.random.default_rng(seed)
        options = {
            "popsize": self.round_size,
            "randn": self._normal_draws,
            "seed": np.nan,  # leaves numpy's global generator alone
            "verbose": -9,
            # By default, many dimensions or a small generation bring mirrored pairs of candidates. Those must
            # be told in their places, which cannot be done here, where any candidate may fail.
            "AdaptSigma": cma.sigma_adaptation.CMAAdaptSigmaCSA,
            "CMA_mirrors": 0,
        }
        # The package needs two dimensions. A spare one does no harm.
        self._strategy = cma.CMAEvolutionStrategy(np.zeros(max(2, dimensions)), self.step_size, options)
        self._generation = np.array(self._strategy.ask())
        self._means = [np.zeros(dimensions)]
        return super().start(dimensions, seed)

    def tell(self, evaluations: Evaluations) -> None:
        """Missing candidates are made up by copies of the worst. If most are missing, nothing is learned."""
        super().tell(evaluations)
        order = ranking(evaluations.distances)
        if 2 * len(order) >= self.round_size:
            order = np.pad(order, (0, self.round_size - len(order)), mode="edge")
            self._generation[:, : self.dimensions] = evaluations.latents[order]
            self._strategy.tell(list(self._generation), list(range(self.round_size)), check_points=False)
            self._means.append(self._strategy.mean[: self.dimensions].copy())
        self._generation = np.array(self._strategy.ask())

    def first_round(self, from_prior: np.ndarray) -> np.ndarray:
        return self._generation[:, : self.dimensions].copy()

    def propose(self, rng: np.random.Generator) -> np.ndarray:
        return self._generation[:, : self.dimensions].copy()

    def draft(self) -> np.ndarray:
        return np.mean(self._means[-max(1, int(self.averaged_share * len(self._means))) :], axis=0)

    def _normal_draws(self, count: int, dimensions: int) -> np.ndarray:
        """Return draws z in the basis of the covariance's eigenvectors B.

        The package's step B D z then becomes B D Bᵀ z, which is the same whichever B a processor finds.
        """
        return self._rng.standard_normal((count, dimensions)) @ self._strategy.sm.B
