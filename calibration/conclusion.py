"""From rounds to a result, scored on fresh seeds: the least of many noisy scores is too good."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate

import numpy as np
from scipy.optimize import nnls
from scipy.spatial.distance import pdist

from calibration.log import Round
from calibration.result import Checkpoint, HeldOut, Result
from calibration.runner import Runner
from calibration.searcher import Evaluations, Searcher


def final_checks(runner: Runner) -> int:
    """Returns how many estimates `conclude` tries out. The last, which is the one reported, counts double."""
    for_each_estimate = 1
    if runner.method.gives_ensemble:
        for_each_estimate += 1  # its draft
    if runner.method.blends:
        for_each_estimate += 1  # its corrected draft
    estimates = 2 if runner.problem._for_testing.any() else 1
    return 1 + estimates * for_each_estimate


def conclude(
    runner: Runner,
    rounds: list[Round],
    repeats: int,
    members: int,
    rng: np.random.Generator,
    progress: Callable[[int], None],
) -> Result:
    problem = runner.problem
    space = runner.space
    checks = list[Round]()
    training_rng, ensemble_rng = rng.spawn(2)  # so that two methods' members can be compared in pairs

    def try_out(latent: np.ndarray, times: int = repeats) -> Round:
        spent = sum(len(round_.outputs) for round_ in rounds + checks)
        checks.append(Round.repeating(latent, times, rng))
        runner.play(checks[-1], times, lambda done: progress(spent + done))
        return checks[-1]

    def outputs_of(check: Round) -> np.ndarray:
        """Returns [run, ...] for the runs that did not fail."""
        return np.array(check.outputs)[runner.successes(check)]

    def delta_q_on_held_out(check: Round) -> float:
        differences = (outputs_of(check) - problem._observed)[:, problem._for_testing]
        return _mean(np.linalg.norm(differences, axis=1))

    def estimate(searcher: Searcher, *, is_blind: bool) -> np.ndarray:
        evaluate = partial(runner.evaluate, is_blind=is_blind)
        draft = searcher.draft()
        if not searcher.gives_ensemble:
            return draft
        tried = evaluate(try_out(draft))
        corrected = searcher.correct(tried)
        if not searcher.blends:
            return corrected
        earlier = [evaluate(round_) for round_ in rounds if round_.is_check]
        estimates = [*earlier, tried, evaluate(try_out(corrected))]
        known = [evaluations for evaluations in estimates if len(evaluations.latents)]
        return _best_mixture(known) if known else corrected

    held_out = None
    if problem._for_testing.any():
        blind = try_out(estimate(runner.searcher(rounds, is_blind=True), is_blind=True))
        floor = _mean(pdist(outputs_of(blind)[:, problem._for_testing]))
        held_out = HeldOut(delta_q_on_held_out(blind), floor, delta_q_on_held_out(rounds[0]))

    searcher = runner.searcher(rounds, is_blind=False)
    network = searcher.train(training_rng)
    central = estimate(searcher, is_blind=False)
    ensemble = runner.ensemble(searcher, members, ensemble_rng)
    final = try_out(central, 2 * repeats)

    played = rounds + checks
    outputs = outputs_of(final)
    lowest, highest = runner.extremes(played)
    return Result(
        ensemble=ensemble,
        central=space.decode(central),
        history=tuple(
            Checkpoint(spent, runner.delta_q(round_))
            for round_, spent in zip(
                played, accumulate(len(round_.outputs) for round_ in played), strict=True
            )
            if round_.is_check and round_.outputs and round_ not in checks[:-1]
        ),
        noise_floor=_mean(pdist(outputs[:, problem._seen])),
        simulated=outputs.mean(axis=0) if len(outputs) else np.full(outputs.shape[1:], np.nan),
        lowest=lowest,
        highest=highest,
        network=network,
        held_out=held_out,
        failures=tuple(failure for round_ in played for failure in runner.failures(round_)),
    )


def _best_mixture(estimates: list[Evaluations]) -> np.ndarray:
    """Returns the weighted mean whose residual should be least.

    A correction that overshoots is thus cut short.
    """
    residuals = np.array([evaluations.residuals.mean(axis=0) for evaluations in estimates]).T
    # A further equation asks that the weights add up to one.
    equations = np.vstack([np.full(len(estimates), np.linalg.norm(residuals) or 1), residuals])
    weights = nnls(equations, np.append(equations[0, 0], np.zeros(len(residuals))))[0]
    return weights / weights.sum() @ [evaluations.latents[0] for evaluations in estimates]


def _mean(values: np.ndarray) -> float:
    """Returns the mean, or NaN if every run failed."""
    return float(values.mean()) if len(values) else np.nan
