"""The hidden truths, and how their counts are spoiled. Nothing may be tuned on `SCORED`."""

from typing import NamedTuple

import numpy as np

from terminal_sim.behaviour.prior import prior_mean, sample_prior
from terminal_sim.behaviour.rewards import Actions, RewardTable

UNLIKELY_STRETCH = 2.0
SENSOR_ERROR = 0.1
KINDS = ("likely",) * 4 + ("stretched",) * 2 + ("foreign",) * 2 + ("noisy",) * 2 + ("half",) * 2


class Truth(NamedTuple):
    """
    likely     a draw from the prior
    stretched  a draw from the prior, twice as far from its mean
    foreign    of a form that the prior lacks: see `_foreign`
    noisy      likely, but each count is off by a further 10%, and is then rounded to whole people
    half       likely, but only ten areas of the 21 are counted
    """

    kind: str
    seed: int

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.seed}"

    def rewards(self, actions: Actions) -> RewardTable:
        rng = np.random.default_rng([self.seed, 0])
        if self.kind == "foreign":
            return _foreign(actions, rng)
        drawn, mean = (
            RewardTable.from_parameters(actions, sample_prior(actions, rng, 1)[0]),
            prior_mean(actions),
        )
        stretch = UNLIKELY_STRETCH if self.kind == "stretched" else 1.0
        mu, sigma = (
            mean.mu + stretch * (drawn.mu - mean.mu),
            mean.sigma * (drawn.sigma / mean.sigma) ** stretch,
        )
        return RewardTable(actions, mu, sigma)

    def as_counted(self, occupancy: np.ndarray) -> np.ndarray:
        """No search is told of the sensors' error."""
        rng, counts = np.random.default_rng([self.seed, 1]), occupancy.copy()
        if self.kind == "noisy":
            counts = np.round(counts * rng.lognormal(-(SENSOR_ERROR**2) / 2, SENSOR_ERROR, counts.shape))
        if self.kind == "half":
            counts[rng.permutation(len(counts))[len(counts) // 2 :]] = np.nan
        return counts


def _foreign(actions: Actions, rng: np.random.Generator) -> RewardTable:
    """Actions share nothing, and only the worst level of free time or queue is felt."""
    mu, sigma = [], []
    for action in actions:
        is_hurried, is_crowded = (action.states[:, -2:] == 0).T
        liking = rng.uniform(-6, 3) if action.is_stop else rng.uniform(-3, 3)
        mu.append(liking - rng.uniform(0, 8) * is_hurried - rng.uniform(0, 6) * is_crowded)
        sigma.append(np.full(len(action.states), rng.uniform(2, 7)))
    return RewardTable(actions, np.concatenate(mu, dtype=np.float32), np.concatenate(sigma, dtype=np.float32))


SCORED = tuple(Truth(kind, 301 + number) for number, kind in enumerate(KINDS))
TUNING = tuple(Truth(kind, first + number) for first in (201, 101) for number, kind in enumerate(KINDS))
