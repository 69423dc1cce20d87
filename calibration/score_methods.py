"""The methods, for a plain score. Their distances are minus the score, and have no zero to aim at."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri

from calibration.cma_es import CovarianceAdaptation
from calibration.dparmg_paper import Algorithm1
from calibration.eki import EnsembleKalman
from calibration.random_search import RandomSearch
from calibration.rounding import ranking
from calibration.searcher import Evaluations, Searcher


@dataclass(kw_only=True)
class RankDiffusion(Searcher):
    """Diffusion conditioned on a candidate's rank, and asked for the first.

    Ranks make it blind to the score's scale. It learns from the best so far, in whose own spread it works,
    so it narrows as they do.
    """

    round_size: int = 100
    latent_size: int | None = 32
    elite: int = 40
    widening: float = 1.3

    def propose(self, rng: np.random.Generator) -> np.ndarray:
        from calibration.diffusion import Diffusion  # torch takes seconds to import

        latents, _, distances, _ = self.pooled()
        best = latents[ranking(distances)[: self.elite]]
        if len(best) < 8:
            return rng.standard_normal((self.round_size, self.dimensions))
        mean = best.mean(axis=0)
        sd = best.std(axis=0) + 1e-6
        ranks = ndtri((np.arange(len(best))[:, None] + 0.5) / len(best))
        model = Diffusion((best - mean) / sd, ranks, rng, self.device)
        return mean + self.widening * sd * model.sample(np.full((self.grown_size(), 1), ranks.min()))

    def draft(self) -> np.ndarray:
        latents, _, distances, _ = self.pooled()
        return latents[ranking(distances)[0]]


@dataclass(kw_only=True)
class Restarting(CovarianceAdaptation):
    """A score may have several peaks, so CMA-ES begins again, each time with twice as large a generation."""

    step_size: float = 1.0
    generations: int = 15

    def start(self, dimensions: int, seed: int) -> Self:
        self._seed = seed
        self._age = 0
        return super().start(dimensions, seed)

    def tell(self, evaluations: Evaluations) -> None:
        super().tell(evaluations)
        self._age += 1
        if self._age >= self.generations + self.dimensions**2 // 4:
            rounds = self.rounds
            self.round_size = min(2 * self.round_size, 500)
            self.start(self.dimensions, self._seed + 1).rounds = rounds


class _AimingAtTheBest(Searcher):
    """For methods that need observations: the best score so far stands in for them."""

    def pooled(self) -> Evaluations:
        latents, _, distances, _ = super().pooled()
        shortfall = distances - distances.min()
        return Evaluations(latents, shortfall[:, None], shortfall, shortfall)


class _Algorithm1(_AimingAtTheBest, Algorithm1):
    pass


class _Kalman(_AimingAtTheBest, EnsembleKalman):
    pass


SCORE_SEARCHERS: dict[str, Searcher] = {
    "dparmg": RankDiffusion(),
    "dparmg-paper": _Algorithm1(),
    "cma": Restarting(),
    "eki": _Kalman(round_size=100, gives_ensemble=False),
    "random": RandomSearch(),
}
