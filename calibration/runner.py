"""Simulates rounds, and tells a searcher how their outputs compare with the observations."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce

import numpy as np

from calibration.autoencoder import Autoencoder
from calibration.comparison import Comparison, compare
from calibration.errors import ClusterError
from calibration.log import Round
from calibration.problem import Problem
from calibration.result import Failure
from calibration.searcher import Evaluations, Searcher

BATCH = 32


class Runner:
    def __init__(self, problem: Problem, method: Searcher, space: Autoencoder, seed: int) -> None:
        self.problem = problem
        self.method = method
        self.space = space
        self.seed = seed
        self._comparisons: dict[Round, Comparison] = {}

    def searcher(self, rounds: list[Round], *, is_blind: bool) -> Searcher:
        """Returns a new searcher that has been told these rounds. A blind one sees no held-out cell."""
        searcher = replace(self.method).start(self.space.latent_size, self.seed)
        for round_ in rounds:
            self.tell(searcher, round_, is_blind=is_blind)
        return searcher

    def tell(self, searcher: Searcher, round_: Round, *, is_blind: bool) -> None:
        evaluations = self.evaluate(round_, is_blind=is_blind)
        if round_.is_check and len(evaluations.latents) > 1:
            searcher.checks.append(evaluations.residuals)
        elif not round_.is_check and len(evaluations.latents):
            searcher.tell(evaluations)

    def play(self, round_: Round, size: int, progress: Callable[[int], None]) -> None:
        """Simulate until the round has so many outputs."""
        while len(round_.outputs) < size:
            first = len(round_.outputs)
            batch = first // BATCH
            end = min(size, BATCH * (batch + max(1, self.problem.batch_size // BATCH)))
            batches = [self._parameters(round_, number) for number in range(batch, (end - 1) // BATCH + 1)]
            parameters = np.concatenate(batches)[first % BATCH :][: end - first]
            outputs, errors = self._simulate(parameters, round_.seeds[first:end])
            round_.errors |= {first + row: reason for row, reason in errors.items()}
            round_.outputs = [*round_.outputs, *outputs]
            progress(end)

    def successes(self, round_: Round) -> np.ndarray:
        """Returns the rows of the round that can be compared with the observations."""
        return self._compared(round_).successes

    def evaluate(self, round_: Round, *, is_blind: bool = False) -> Evaluations:
        """Returns how far a round's outputs are from the observations, or from those not held out."""
        comparison = self._compared(round_)
        return comparison.blind if is_blind else comparison.whole

    def delta_q(self, check: Round) -> float:
        """Returns the mean over a round's runs, or NaN if they all failed."""
        distances = self.evaluate(check).delta_q
        return float(distances.mean()) if len(distances) else np.nan

    def extremes(self, rounds: list[Round]) -> tuple[np.ndarray, np.ndarray]:
        """Returns by cell the least and the most that any simulation gave."""
        lowest = reduce(np.minimum, (self._compared(round_).lowest for round_ in rounds))
        highest = reduce(np.maximum, (self._compared(round_).highest for round_ in rounds))
        return lowest, highest

    def ensemble(self, searcher: Searcher, members: int, rng: np.random.Generator) -> np.ndarray:
        """Returns a searcher's ensemble as parameters."""
        latents = searcher.ensemble(members, rng)
        if not searcher.gives_ensemble:
            return self.space.decode(latents)
        return self.space.fill_in(latents, self.problem.prior(rng, len(latents)))

    def failures(self, round_: Round) -> Iterator[Failure]:
        failed = np.setdiff1d(np.arange(len(round_.outputs)), self.successes(round_))
        for batch in np.unique(failed // BATCH):
            parameters = self._parameters(round_, batch)
            for row in failed[failed // BATCH == batch]:
                reason = round_.errors.get(row, "the output, transformed, is not finite")
                yield Failure(parameters[row % BATCH].copy(), int(round_.seeds[row]), reason)

    def _compared(self, round_: Round) -> Comparison:
        """Compares a round once, and again only if it has grown."""
        if round_ not in self._comparisons or self._comparisons[round_].size != len(round_.outputs):
            self._comparisons[round_] = compare(self.problem, round_)
        return self._comparisons[round_]

    def _parameters(self, round_: Round, batch: int) -> np.ndarray:
        """Decodes a whole batch, so that the parameters do not depend on where a budget or a kill cut it."""
        rows = slice(batch * BATCH, (batch + 1) * BATCH)
        latents = round_.latents[rows]
        if round_.is_check or not self.method.gives_ensemble:
            return self.space.decode(latents)
        return self.space.fill_in(
            latents, self.problem.prior(np.random.default_rng(round_.seeds[rows]), len(latents))
        )

    def _simulate(self, parameters: np.ndarray, seeds: np.ndarray) -> tuple[np.ndarray, dict[int, str]]:
        """If a batch raises an exception, its candidates are run one by one, to find those at fault."""
        shape = (len(seeds), *self.problem._seen.shape)
        try:
            returned = self.problem.simulate(parameters.copy(), seeds.copy())
        except ClusterError:
            raise
        except Exception as error:
            if len(seeds) == 1:
                return np.full(shape, np.nan), {0: f"{type(error).__name__}: {error}"}
            singles = [self._simulate(parameters[[row]], seeds[[row]]) for row in range(len(seeds))]
            errors = {row: reasons[0] for row, (_, reasons) in enumerate(singles) if reasons}
            return np.concatenate([output for output, _ in singles]), errors
        if np.shape(returned) != shape:
            raise ValueError(f"simulate returned shape {np.shape(returned)}, not {shape}")
        return np.array(returned, float), {}
