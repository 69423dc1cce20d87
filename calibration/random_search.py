"""The best of many draws from the prior."""

from dataclasses import dataclass

import numpy as np

from calibration.rounding import ranking
from calibration.searcher import Searcher


@dataclass(kw_only=True)
class RandomSearch(Searcher):
    latent_size: int | None = 16

    def propose(self, rng: np.random.Generator) -> np.ndarray:
        return rng.standard_normal((self.round_size, self.dimensions))

    def draft(self) -> np.ndarray:
        tried = self.pooled()
        return tried.latents[ranking(tried.distances)[0]]
