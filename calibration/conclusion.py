"""From rounds to a result, scored on fresh seeds: the least of many noisy scores is too good."""

from collections.abc import Callable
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

    def noise_floor(check: Round, cells: np.ndarray) -> float:
        return _mean(pdist(runner.successes(check)[1][:, cells]))

    def estimate(searcher: Searcher, cells: np.ndarray) -> np.ndarray:
        draft = searcher.draft()
        if not searcher.gives_ensemble:
            return draft
        tried = runner.evaluate(try_out(draft), cells)
        corrected = searcher.correct(tried)
        if not searcher.blends:
            return corrected
        earlier = [runner.evaluate(round_, cells) for round_ in rounds if round_.is_check]
        estimates = [*earlier, tried, runner.evaluate(try_out(corrected), cells)]
        known = [evaluations for evaluations in estimates if len(evaluations.latents)]
        return _best_mixture(known) if known else corrected

    held_out = None
    if (cells := problem._for_testing).any():
        blind = try_out(estimate(runner.searcher(rounds, problem._for_learning), problem._for_learning))
        held_out = HeldOut(
            runner.delta_q(blind, cells), noise_floor(blind, cells), runner.delta_q(rounds[0], cells)
        )

    searcher = runner.searcher(rounds, problem._seen)
    network = searcher.train(training_rng)
    central = estimate(searcher, problem._seen)
    ensemble = runner.ensemble(searcher, members, ensemble_rng)
    final = try_out(central, 2 * repeats)

    played = rounds + checks
    outputs = runner.successes(final)[1]
    lowest, highest = runner.extremes(played)
    return Result(
        ensemble=ensemble,
        central=space.decode(central),
        history=tuple(
            Checkpoint(spent, runner.delta_q(round_, problem._seen))
            for round_, spent in zip(
                played, accumulate(len(round_.outputs) for round_ in played), strict=True
            )
            if round_.is_check and round_.outputs and round_ not in checks[:-1]
        ),
        noise_floor=noise_floor(final, problem._seen),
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
