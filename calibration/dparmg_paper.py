"""Algorithm 1 of the DPARMG paper, to the letter. Comments give its line numbers.

The search loop supplies the rest: the initial dataset of random candidates (1), the rounds (3), and
decoding, simulating and adding the results to the dataset (7 to 9).
"""

from dataclasses import dataclass

import numpy as np

from calibration.rounding import ranking
from calibration.searcher import Searcher


@dataclass(kw_only=True)
class Algorithm1(Searcher):
    round_size: int = 150
    latent_size: int | None = 16
    alpha: float = 0.05
    """The paper's "small positive number", as a share of the least ΔQ so far."""

    def propose(self, rng: np.random.Generator) -> np.ndarray:
        from calibration.diffusion import Diffusion  # torch takes seconds to import

        latents, _, _, delta_q = self.pooled()
        mean = latents.mean(axis=0)
        sd = latents.std(axis=0)
        unit = delta_q.mean() or 1.0
        model = Diffusion((latents - mean) / sd, delta_q[:, None] / unit - 1, rng, self.device)  # 4
        asked = self.alpha * delta_q.min() * (1 - rng.random((self.grown_size(), 1)))  # 5: 0 < ΔQ' <= alpha
        return mean + sd * model.sample(asked / unit - 1)  # 6

    def draft(self) -> np.ndarray:
        dataset = self.pooled()
        return dataset.latents[ranking(dataset.delta_q)[0]]  # 11
