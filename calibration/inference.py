"""Simulate once, ask often: the log of one search answers for other observations of the same simulator."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from calibration.dparmg import ResidualDiffusion
from calibration.errors import Setting, require_whole
from calibration.identity import identity_of
from calibration.log import Log, LogError
from calibration.problem import Problem
from calibration.result import Inference
from calibration.runner import Runner
from calibration.search import LEAST_SUCCESSES
from calibration.storage.writing import PathLike
from calibration.threads import one_thread

FREE_TO_DIFFER = ("observed", "transform", "latent_size", "seed")


def infer(
    problem: Problem,
    log: PathLike | Log,
    *,
    members: int = 100,
    seed: int = 0,
    device: str = "cpu",
    inputs: Mapping[str, str | float] | None = None,
) -> Inference:
    """Find parameters for a problem's observations from an earlier search's simulations, and make none.

    Only the rounds that were drawn from the prior are used, since the others lean towards the earlier
    observations. The answer is therefore less sharp than that of a search of its own.

    Args:
        problem: As in the earlier search, but for `observed`, which may have other values and other gaps.
        log: The `log_folder` of a search by `dparmg`. Nothing in it is changed.
        members: The size of the ensemble.
        seed: The number that decides every random draw.
        device: `cpu` or `cuda`, for training and sampling the diffusion model.
        inputs: The `inputs` of the earlier search.
    """
    require_whole(Setting("members"), members, 1, 10**6)
    require_whole(Setting("seed"), seed, 0, 2**64)
    problem = replace(problem, held_out=None)
    problem._require_observations()
    if not isinstance(log, Log):
        log = Log.of(Path(log), identity_of(problem, {"method": "dparmg"}, inputs), ignoring=FREE_TO_DIFFER)
    assert log.space is not None
    method = ResidualDiffusion().on(device)
    proposed = [round_ for round_ in log.rounds if not round_.is_check]
    from_prior = [round_ for number, round_ in enumerate(proposed) if method.draws_from_prior(number)]
    if log.format == 1:  # it drew only its first round from the prior
        from_prior = proposed[:1]
    checks = [round_ for round_ in log.rounds if round_.is_check]
    if any(output.shape != problem._seen.shape for round_ in from_prior[:1] for output in round_.outputs):
        raise LogError(f"The simulations in {log.folder} do not have the shape of these observations.")
    with one_thread():
        runner = Runner(problem, method, log.space, seed)
        if sum(len(runner.successes(round_)) for round_ in from_prior) < LEAST_SUCCESSES:
            raise LogError(f"{log.folder} holds too few simulations.", "Let its search go on first.")
        searcher = runner.searcher([*from_prior, *checks], is_blind=False)
        rng = np.random.default_rng(seed)
        network = searcher.train(rng)
        lowest, highest = runner.extremes(log.rounds)
        return Inference(
            ensemble=runner.ensemble(searcher, members, rng),
            central=log.space.decode(searcher.draft()),
            lowest=lowest,
            highest=highest,
            network=network,
        )
