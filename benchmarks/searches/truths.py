"""The hidden truths: how their passengers behave, and how they are counted. Tune nothing on `SCORED`."""

from dataclasses import dataclass, replace

import logit
import numpy as np
from hidden_rewards import disturbed_paper_rewards, likely_rewards

from terminal_sim.behaviour.rewards import Actions, RewardTable, actions_of
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import World

FAMILIES = ("likely", "shares", "half", "paper", "logit", "shapes")
DESKS_AND_LANES = ("Q11", "Q12", "Q13", "Q14", "Q15", "Q16")
SERVICE_SD = 0.2
LEAST_CAPACITY = 0.9
"""Of what the first guesses give a kind of facility. With less, even an ordinary morning jams."""
SHAPES = ({"distribution": "fixed"}, {"distribution": "exponential"}, {"service_cv": 1.5})
MEDIAN_SHARE = 0.6
SHARE_SD = 0.3


@dataclass(frozen=True)
class Truth:
    """What really happens in the terminal. Its family says how that departs from the product's model.

    likely  Its rewards are of the prior's form. So are those of all other families but `paper`.
    shares  It differs from `likely` only in that `sees_shares` is set.
    half    Ten areas of the 21 are counted.
    paper   Its rewards are R*, with each action scaled and shifted.
    logit   Passengers choose by `logit.choose`.
    shapes  Service times have other distributions than the study states.
    """

    family: str
    seed: int
    sees_shares: bool = False
    """Whether each area's sensor sees an unknown share of the people in it, and a background."""
    most_background: float = 3.0
    unknown_services: tuple[str, ...] = DESKS_AND_LANES

    def __post_init__(self) -> None:
        if self.family not in FAMILIES:
            raise ValueError(f"the family must be one of {', '.join(FAMILIES)}, not {self.family!r}")

    @property
    def name(self) -> str:
        return f"{self.family}-{self.seed}"

    def seed_for(self, *purpose: str | int) -> int:
        return int(key_of(self.seed, *purpose)) >> 1

    def rng_for(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(self.seed_for(purpose))

    def rewards(self, actions: Actions) -> RewardTable:
        draw = disturbed_paper_rewards if self.family == "paper" else likely_rewards
        return draw(actions, self.rng_for("rewards"))

    def service_s(self, terminal: Terminal) -> dict[str, float]:
        """Returns the true times of the facilities whose times the study only guesses."""
        rng = self.rng_for("service times")
        unknown = [facility for facility in terminal.facilities if facility.id in self.unknown_services]
        true_s = {}
        for kind in dict.fromkeys(facility.kind for facility in unknown):
            of_kind = [facility for facility in unknown if facility.kind == kind]
            capacities = [facility.servers / facility.service_s for facility in of_kind]
            factors = rng.lognormal(0, SERVICE_SD, len(of_kind))
            while np.average(1 / factors, weights=capacities) < LEAST_CAPACITY:
                factors = rng.lognormal(0, SERVICE_SD, len(of_kind))
            for facility, factor in zip(of_kind, factors.tolist(), strict=True):
                true_s[facility.id] = round(facility.service_s * factor, 2)
        return true_s

    def terminal(self, stated: Terminal) -> Terminal:
        """Returns the terminal with its true service times, and their true shapes."""
        changes = {name: {"service_s": true_s} for name, true_s in self.service_s(stated).items()}
        rng = self.rng_for("shapes")
        kinds = dict.fromkeys(facility.kind for facility in stated.facilities)
        shapes = {kind: SHAPES[rng.integers(len(SHAPES))] for kind in kinds if self.family == "shapes"}
        facilities = tuple(
            facility.model_copy(update=changes.get(facility.id, {}) | shapes.get(facility.kind, {}))
            for facility in stated.facilities
        )
        return stated.model_copy(update={"facilities": facilities})

    def as_counted(self, occupancy: np.ndarray) -> np.ndarray:
        """Returns what the sensors report of an occupancy by [area, interval]. It is NaN without one."""
        counts = occupancy.round(3)
        if self.sees_shares:
            rng = self.rng_for("sensors")
            by_area = (len(counts), 1)
            shares = np.minimum(1, rng.lognormal(np.log(MEDIAN_SHARE), SHARE_SD, by_area))
            backgrounds = rng.uniform(0, self.most_background, by_area)
            people = np.floor(counts + rng.random(counts.shape)).astype(int)  # rounded without bias
            counts = (rng.binomial(people, shares) + rng.poisson(backgrounds, counts.shape)).astype(float)
        if self.family == "half":
            uncounted = self.rng_for("areas").permutation(len(counts))[len(counts) // 2 :]
            counts[uncounted] = np.nan
        return counts


class TrueSimulator:
    """Runs a study as it really goes."""

    def __init__(self, truth: Truth, study: Study) -> None:
        self._truth = truth
        self._simulator = Simulator(replace(study, layout=lay_out(truth.terminal(study.terminal))))
        self._rewards = truth.rewards(actions_of(study.layout))

    def run(self, seed: int) -> World:
        if self._truth.family != "logit":
            return self._simulator.run(self._rewards, seed)
        world = self._simulator.start(self._rewards, seed)
        return logit.play(world, self._simulator.study.end_s, np.random.default_rng(seed))


def _truths(first_seed: int, each: int) -> tuple[Truth, ...]:
    """Returns so many truths of each family. In the last four families, every other one has shares."""
    truths = []
    for family in FAMILIES:
        for number in range(each):
            sees_shares = family == "shares" or (family != "likely" and number % 2 == 1)
            truths.append(Truth(family, first_seed + len(truths), sees_shares))
    return tuple(truths)


SCORED = _truths(first_seed=1001, each=4)
TUNING = _truths(first_seed=2001, each=2)
