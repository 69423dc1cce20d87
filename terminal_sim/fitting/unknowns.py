"""What a search varies: the reward table, then the log of a factor for each unknown service time."""

from dataclasses import dataclass

import numpy as np

from terminal_sim.behaviour.prior import prior_mean, sample_prior
from terminal_sim.behaviour.rewards import Actions, RewardTable, actions_of, rows_of
from terminal_sim.domain.study import Study
from terminal_sim.engine.candidate import Candidate
from terminal_sim.engine.simulator import ServiceTimes

SERVICE_SD = 0.4
"""Nine first guesses in ten are taken to be within a factor of two."""
SERVICE_IMPORTANCE = 30
"""High enough that the encoder gives each service time a direction of its own."""
DECIMALS = 4


@dataclass(frozen=True)
class Unknowns:
    actions: Actions
    guesses_s: ServiceTimes

    @classmethod
    def of(cls, study: Study) -> "Unknowns":
        return cls(
            actions_of(study.layout), {f.id: f.service_s for f in study.terminal.facilities if f.fit_service}
        )

    def prior(self, rng: np.random.Generator, size: int) -> np.ndarray:
        tables = sample_prior(self.actions, rng, size)
        if not self.guesses_s:
            return tables
        return np.hstack([tables, SERVICE_SD * rng.standard_normal((size, len(self.guesses_s)), np.float32)])

    @property
    def defaults(self) -> np.ndarray:
        """The parameters of the default assumptions: the prior's mean, and the first guesses."""
        table = prior_mean(self.actions)
        return np.concatenate([table.mu, np.log(table.sigma), np.zeros(len(self.guesses_s))])

    def decode(self, parameters: np.ndarray) -> Candidate:
        """Return the candidate, rounded so that it is exactly the same on every processor."""
        table, logs = np.split(parameters.round(DECIMALS), [len(parameters) - len(self.guesses_s)])
        factors = np.exp(logs.clip(-3, 3), dtype=np.float64).round(DECIMALS).tolist()
        return Candidate(
            RewardTable.from_parameters(self.actions, table),
            {name: guess_s * f for (name, guess_s), f in zip(self.guesses_s.items(), factors, strict=True)},
        )

    def importance(self, reads: np.ndarray) -> np.ndarray:
        """Returns each parameter's weight.

        Rows matter by how often passengers read them, and every facility as much as any other.
        """
        weights = reads.astype(float)
        rows = rows_of(self.actions)
        for facility in {action.facility for action in self.actions}:
            own = np.r_[tuple(span for action, span in rows.items() if action.facility == facility)]
            weights[own] /= max(1.0, weights[own].sum())
        # A step in log sigma moves a reward about sigma times as far as the same step in mu.
        for_sigma = np.sqrt(weights) * prior_mean(self.actions).sigma
        return np.concatenate([np.sqrt(weights), for_sigma, np.full(len(self.guesses_s), SERVICE_IMPORTANCE)])
