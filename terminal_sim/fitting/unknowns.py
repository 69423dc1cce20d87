"""What a search varies, as named blocks of one vector.

rewards    the coefficients from which the prior builds a reward table
service    for each unknown service time, the logarithm of a factor on its first guess
demand     factors on the number of passengers and on how early they come
sensors    detection shares, backgrounds and offsets

Every parameter is standard normal under the prior, apart from service times and a whole table's cells.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import Field

from calibration.autoencoder import Autoencoder
from calibration.rounding import eigenvectors
from terminal_sim.behaviour.prior import RewardPrior, prior_mean, prior_of, sample_prior
from terminal_sim.behaviour.rewards import Actions, RewardTable
from terminal_sim.domain.demand import DemandFactors
from terminal_sim.domain.sensor_errors import SensorError
from terminal_sim.domain.study import Study
from terminal_sim.domain.values import Frozen
from terminal_sim.engine.candidate import Candidate
from terminal_sim.engine.simulator import ServiceTimes
from terminal_sim.fitting.sensor_prior import SensorPrior

SERVICE_SD = 0.4
"""Nine first guesses in ten are taken to be within a factor of two."""
DEMAND_SD = 0.15
"""Of the logarithm of a factor on the assumed demand."""
DECIMALS = 4


class Blocks(Frozen):
    """What is unknown besides the service times, which the terminal file names.

    Attributes:
        rewards: `cells` varies every cell of the table, as the paper's search without an encoder does.
        demand: The fields of `DemandFactors` that are unknown, each with the spread of its logarithm.
        behind_demand: The areas whose throughput the demand was fitted to. If there are fewer passengers
            than that fit found, these sensors count as many too many.
    """

    rewards: Literal["coefficients", "cells"] = "coefficients"
    demand: dict[str, float] = Field(default={})
    behind_demand: tuple[str, ...] = ()
    sensors: SensorPrior = SensorPrior()


def first_guesses_s(study: Study) -> ServiceTimes:
    return {facility.id: facility.service_s for facility in study.terminal.facilities if facility.fit_service}


@dataclass(frozen=True)
class Unknowns:
    actions: Actions
    guesses_s: ServiceTimes
    blocks: Blocks
    service_sd: float = SERVICE_SD

    @cached_property
    def _rewards(self) -> RewardPrior:
        return prior_of(self.actions)

    @cached_property
    def sizes(self) -> dict[str, int]:
        """The number of parameters in each block, in the order of the vector."""
        return {
            "rewards": self._rewards.cells if self.blocks.rewards == "cells" else self._rewards.size,
            "service": len(self.guesses_s),
            "demand": len(self.blocks.demand),
            "sensors": self.blocks.sensors.size,
        }

    @cached_property
    def _other_sds(self) -> np.ndarray:
        """The prior's standard deviation of each parameter after the rewards."""
        others = self.sizes["demand"] + self.sizes["sensors"]
        return np.concatenate([np.full(self.sizes["service"], self.service_sd), np.ones(others)])

    def prior(self, rng: np.random.Generator, size: int) -> np.ndarray:
        if self.blocks.rewards == "cells":
            rewards = sample_prior(self.actions, rng, size)
        else:
            rewards = rng.standard_normal((size, self.sizes["rewards"]))
        others = self._other_sds * rng.standard_normal((size, len(self._other_sds)))
        return np.hstack([rewards, others], dtype=rewards.dtype)

    @property
    def defaults(self) -> np.ndarray:
        """The parameters of the default assumptions, which are the prior's mean."""
        parameters = np.zeros(sum(self.sizes.values()))
        if self.blocks.rewards == "cells":
            parameters[: self.sizes["rewards"]] = self._rewards.parameters(np.zeros(self._rewards.size))
        return parameters

    def decode(self, parameters: np.ndarray) -> Candidate:
        """Returns the candidate, rounded so that it is exactly the same on every processor."""
        ends = np.cumsum(list(self.sizes.values()))
        rewards, service, demand, sensors = np.split(parameters.round(DECIMALS), ends[:-1])
        if self.blocks.rewards == "coefficients":
            rewards = self._rewards.parameters(rewards)
        service_factors = dict(zip(self.guesses_s, _factors(service), strict=True))
        demand_sds = np.array(list(self.blocks.demand.values()))
        factors = DemandFactors(**dict(zip(self.blocks.demand, _factors(demand_sds * demand), strict=True)))
        errors = dict(self.blocks.sensors.errors(sensors))
        for area in self.blocks.behind_demand:
            error = errors.get(("throughput", area), SensorError())
            errors["throughput", area] = error._replace(
                share=round(error.share / factors.passengers, DECIMALS)
            )
        return Candidate(
            RewardTable.from_parameters(self.actions, rewards),
            {name: guess_s * service_factors[name] for name, guess_s in self.guesses_s.items()},
            factors,
            errors,
        )

    def autoencoder(self, reads: np.ndarray, reward_latents: int) -> Autoencoder:
        """Returns the combinations of coefficients that matter the most, and a latent for each other unknown.

        Args:
            reads: How often passengers read each row of the reward table.
            reward_latents: The most combinations to keep.
        """
        gram = self._rewards.gram(self._importance(reads))
        directions = eigenvectors(gram, least_share=1e-9, most=reward_latents)[1]
        encoder = np.ascontiguousarray(directions)
        decoder = np.ascontiguousarray(directions.T)
        return Autoencoder(self.defaults, np.arange(len(encoder)), encoder, decoder, self._other_sds)

    def _importance(self, reads: np.ndarray) -> np.ndarray:
        """Returns the weight of the squared change in each cell of the table.

        Rows matter by how often passengers read them, and every facility as much as any other.
        """
        by_action = np.unique([action.facility for action in self.actions], return_inverse=True)[1]
        facilities = by_action.repeat([len(action.states) for action in self.actions])
        weights = reads / np.maximum(1, np.bincount(facilities, reads))[facilities]
        # A step in log sigma moves a reward about sigma times as far as the same step in mu.
        return np.concatenate([weights, weights * np.square(prior_mean(self.actions).sigma, dtype=float)])


def _factors(logs: np.ndarray) -> list[float]:
    return np.exp(logs.clip(-3, 3), dtype=np.float64).round(DECIMALS).tolist()
