"""Algorithm 1 of the DPARMG paper, to the letter. Comments give its line numbers.

The search loop supplies the rest: the initial dataset of random candidates (1), the rounds (3), and
decoding, simulating and adding the results to the dataset (7 to 9).
"""

import numpy as np

from calibration.diffusion import Diffusion
from calibration.problem import Log

ALPHA = 0.05
"""The paper's "small positive number", as a share of the least ΔQ so far."""


class Algorithm1:
    def __init__(self, log: Log, rng: np.random.Generator) -> None:
        self._dataset = log.pooled()
        self._rng = rng

    def propose(self, size: int) -> np.ndarray:
        latents, _, delta_q = self._dataset
        mean, sd = latents.mean(axis=0), latents.std(axis=0)
        unit = delta_q.mean() or 1.0
        model = Diffusion((latents - mean) / sd, delta_q[:, None] / unit - 1, self._rng)  # 4
        asked = ALPHA * delta_q.min() * (1 - self._rng.random((size, 1)))  # 5: 0 < ΔQ' <= alpha
        return mean + sd * model.sample(asked / unit - 1)  # 6

    def ensemble(self, size: int) -> np.ndarray:
        return self._dataset.latents[[self._dataset.delta_q.argmin()]]  # 11

    def estimate(self, try_out: object) -> np.ndarray:
        return self.ensemble(1)[0]
