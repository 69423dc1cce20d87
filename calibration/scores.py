"""Searching for the greatest score, where there is nothing to reproduce."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from calibration.identity import identity_of
from calibration.log import Log, Round
from calibration.methods import chosen
from calibration.prior import Prior
from calibration.problem import Problem
from calibration.result import Failure
from calibration.rounding import ranking
from calibration.runner import Runner
from calibration.score_methods import SCORE_SEARCHERS
from calibration.search import HopelessError, Loop, Purpose, latent_space
from calibration.searcher import Evaluations, Searcher
from calibration.storage.writing import PathLike, reserved
from calibration.threads import one_thread
from calibration.workers import Progress, quiet

FINAL_SHARE = 0.2
"""Of the budget, for the finalists: the greatest of many noisy scores is too good."""
FINALISTS = 8


@dataclass(frozen=True, eq=False)
class Best:
    """What `maximise` found.

    Attributes:
        parameters: The parameters of the best candidate.
        score: Its mean on seeds that had no part in choosing it.
        failures: The simulations that raised an exception or returned NaN.
    """

    parameters: np.ndarray
    score: float
    failures: tuple[Failure, ...]


def maximise(
    prior: Prior,
    score: Callable[[np.ndarray, np.ndarray], np.ndarray],
    *,
    method: str = "dparmg",
    budget: int = 1000,
    latent_size: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    log_folder: PathLike | None = None,
    inputs: Mapping[str, str | float] | None = None,
    progress: Progress = quiet,
) -> Best:
    """Search for the parameters whose mean score is greatest.

    `score` is given [candidate, parameter] and a seed for each, and returns a number for each, which may be
    noisy. The other arguments are those of `calibrate`. A log keeps all but the finalists' runs.
    """
    searcher = chosen(SCORE_SEARCHERS, method, budget, latent_size, seed).on(device)
    problem = Problem(prior=prior, simulate=score, observed=np.zeros(()))
    settings = {"goal": "score", "method": method, "latent_size": latent_size, "seed": seed}
    with reserved(log_folder) as folder:
        log = Log(folder, identity_of(problem, settings, inputs))
        return _search_for_best(
            problem, searcher, log, budget, seed, lambda spent: progress("Searching", spent, budget)
        )


def _search_for_best(
    problem: Problem, method: Searcher, log: Log, budget: int, seed: int, progress: Callable[[int], None]
) -> Best:
    with one_thread():
        runner = _ScoreRunner(problem, method, latent_space(problem, method, log, seed), seed)
        loop = Loop(runner, log, progress)
        final_runs = int(FINAL_SHARE * budget)
        loop.play(budget - final_runs)
        searcher = runner.searcher(loop.rounds, is_blind=False)
        rounds = list(loop.rounds)
        tried = searcher.pooled()
        finalists = [searcher.draft(), *tried.latents[ranking(tried.distances)]]
        distinct = {latent.tobytes(): latent for latent in finalists}
        finalists = list(distinct.values())[: min(FINALISTS, final_runs // 3)]
        rng = np.random.default_rng([seed, Purpose.CONCLUSION])

        def mean_score(latent: np.ndarray, seeds: np.ndarray) -> float:
            spent = sum(len(round_.outputs) for round_ in rounds)
            rounds.append(Round(True, np.tile(latent, (len(seeds), 1)), seeds))
            runner.play(rounds[-1], len(seeds), lambda done: progress(spent + done))
            return float(np.nan_to_num(-runner.delta_q(rounds[-1]), nan=-np.inf))

        each = final_runs // (len(finalists) + 1)
        shared, fresh = np.split(rng.integers(2**32, size=final_runs - each * (len(finalists) - 1)), [each])
        scores = np.array([mean_score(latent, shared) for latent in finalists])
        best = finalists[ranking(-scores)[0]]
        score = mean_score(best, fresh)
        failures = tuple(failure for round_ in rounds for failure in runner.failures(round_))
        if score == -np.inf:
            raise HopelessError(f"The best candidate failed on fresh seeds: {failures[-1].reason}")
        return Best(runner.space.decode(best), score, failures)


class _ScoreRunner(Runner):
    def evaluate(self, round_: Round, *, is_blind: bool = False) -> Evaluations:
        latents, scores, _, _ = super().evaluate(round_)
        return Evaluations(latents, scores, -scores.ravel(), -scores.ravel())
