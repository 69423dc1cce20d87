"""The search loop that every method shares: propose, simulate, learn, and check on fresh seeds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist

from calibration.autoencoder import Autoencoder
from calibration.dparmg import ResidualDiffusion
from calibration.dparmg_paper import Algorithm1
from calibration.problem import Belief, Evaluations, Log, Problem
from calibration.threads import one_thread

LEAST_BUDGET = 40
ROUNDS = 4
BATCH = 32


class Method(NamedTuple):
    learn: Callable[[Log, np.random.Generator], Belief]
    fills_in: bool
    """Whether its candidates draw from the prior what their latents leave open."""
    drafts: int
    """How often it tries out a draft of each estimate."""


_METHODS = {
    "dparmg": Method(ResidualDiffusion, fills_in=True, drafts=1),
    "dparmg-paper": Method(Algorithm1, fills_in=False, drafts=0),
}
METHODS = tuple(_METHODS)


class Checkpoint(NamedTuple):
    """The estimate after so many simulations, and its mean ΔQ on fresh seeds."""

    simulations: int
    delta_q: float


@dataclass(frozen=True, eq=False)
class Result:
    """What `calibrate` found.

    Attributes:
        ensemble: [member, parameter]. Their spread is the doubt that the observations leave.
        central: The one estimate: the ensemble's mean, corrected by its own residual. For
            `dparmg-paper`, the ensemble's only member.
        history: Starts with the prior's mean and ends with `central`.
        noise_floor: The mean ΔQ between two runs of `central`: what a perfect fit would score.
        simulated: The mean output of `central`, in the shape of the observations.
        failures: How many simulations returned NaN, and were left out.
    """

    ensemble: np.ndarray
    central: np.ndarray
    history: tuple[Checkpoint, ...]
    noise_floor: float
    simulated: np.ndarray
    failures: int

    @property
    def delta_q(self) -> float:
        return self.history[-1].delta_q


def calibrate(
    problem: Problem,
    *,
    method: str = "dparmg",
    budget: int = 1000,
    members: int = 100,
    latent_size: int = 128,
    seed: int = 0,
    progress: Callable[[int], None] | None = None,
) -> Result:
    """Search for parameters whose output is like the observations.

    Args:
        problem: The prior, the simulator and the observations.
        method: One of `METHODS`.
        budget: How many simulations to spend, checks included.
        members: The size of the ensemble.
        latent_size: The most dimensions to search.
        seed: Decides every draw, the simulations' seeds too.
        progress: Told how many simulations have been spent.
    """
    if method not in _METHODS:
        raise ValueError(f"unknown method {method!r}: use one of {', '.join(METHODS)}")
    if budget < LEAST_BUDGET:
        raise ValueError(f"the budget must be at least {LEAST_BUDGET} simulations")
    if np.isnan(problem.observed).all():
        raise ValueError("nothing was observed")
    repeats, rounds = min(max(3, budget // 125), 16), min(ROUNDS, budget // 40)
    # The prior's mean is checked first. The last check, which is the one reported, is twice the size.
    for_checks = repeats * (2 + rounds * (1 + _METHODS[method].drafts))
    sizes = [len(part) for part in np.array_split(range(budget - for_checks), rounds)]
    with one_thread():
        rng = np.random.default_rng([seed, 0])
        coder = Autoencoder.train(problem.prior, problem.importance, latent_size, rng)
        search = _Search(problem, _METHODS[method], coder, progress)
        search.check(np.zeros(coder.latent_size), repeats, rng)
        latents = coder.encode(problem.prior(rng, sizes[0]))
        for number, next_size in enumerate([*sizes[1:], 0], 1):
            rng = np.random.default_rng([seed, number])
            belief = search.play_round(latents, rng)
            estimate = belief.estimate(partial(search.try_out, repeats=repeats, rng=rng))
            outputs = search.check(estimate, repeats if next_size else 2 * repeats, rng)
            if next_size:
                latents = belief.propose(next_size)
        return Result(
            ensemble=search.decode(belief.ensemble(members), rng),
            central=coder.decode(estimate),
            history=tuple(search.history),
            noise_floor=float(pdist(outputs[:, search.seen]).mean()),
            simulated=outputs.mean(axis=0),
            failures=search.failures,
        )


class _Search:
    """Spends simulations, and keeps the log."""

    def __init__(
        self, problem: Problem, method: Method, coder: Autoencoder, progress: Callable[[int], None] | None
    ) -> None:
        self.problem, self.method, self.coder, self.progress = problem, method, coder, progress
        self.seen = ~np.isnan(problem.observed)
        self.log = Log([], [])
        self.history: list[Checkpoint] = []
        self.spent = self.failures = 0

    def decode(self, latents: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.coder.sample(latents, rng) if self.method.fills_in else self.coder.decode(latents)

    def play_round(self, latents: np.ndarray, rng: np.random.Generator) -> Belief:
        self.log.rounds.append(self._evaluate(latents, lambda batch: self.decode(batch, rng), rng)[0])
        return self.method.learn(self.log, rng)

    def try_out(self, latent: np.ndarray, repeats: int, rng: np.random.Generator) -> Evaluations:
        return self._evaluate(np.tile(latent, (repeats, 1)), self.coder.decode, rng)[0]

    def check(self, latent: np.ndarray, repeats: int, rng: np.random.Generator) -> np.ndarray:
        """Score an estimate on fresh seeds, since the least of many noisy scores is too good."""
        evaluations, outputs = self._evaluate(np.tile(latent, (repeats, 1)), self.coder.decode, rng)
        self.log.checks.append(evaluations)
        self.history.append(Checkpoint(self.spent, float(evaluations.delta_q.mean())))
        return outputs

    def _evaluate(
        self, latents: np.ndarray, decode: Callable[[np.ndarray], np.ndarray], rng: np.random.Generator
    ) -> tuple[Evaluations, np.ndarray]:
        problem, batches = self.problem, []
        for batch in np.split(latents, range(BATCH, len(latents), BATCH)):
            batches.append(
                np.asarray(problem.simulate(decode(batch), rng.integers(2**32, size=len(batch))), float)
            )
            if batches[-1].shape != (len(batch), *self.seen.shape):
                raise ValueError(
                    f"simulate returned shape {batches[-1].shape}, not {(len(batch), *self.seen.shape)}"
                )
            self.spent += len(batch)
            if self.progress:
                self.progress(self.spent)
        outputs = np.concatenate(batches)
        cells, observed = outputs[:, self.seen], np.asarray(problem.observed)[self.seen]
        residuals = problem.transform(cells) - problem.transform(observed)
        good = np.isfinite(residuals).all(axis=1)
        self.failures += int(np.sum(~good))
        if good.sum() < 2:
            raise RuntimeError(f"{np.sum(~good)} of {len(good)} simulations in a row returned NaN")
        delta_q = np.linalg.norm(cells - observed, axis=1)
        return Evaluations(latents[good], residuals[good], delta_q[good]), outputs[good]
