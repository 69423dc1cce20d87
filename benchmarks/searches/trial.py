"""One searcher against one hidden truth."""

import time
from functools import cache
from pathlib import Path

import numpy as np
from truths import Truth

import terminal_sim as ts
from calibration import Searcher
from calibration.dparmg import ResidualDiffusion
from terminal_sim.behaviour.rewards import actions_of
from terminal_sim.engine.random_streams import key_of
from terminal_sim.experiments.evaluator import SCENARIOS, SCORING_RUNS, Evaluator
from terminal_sim.fitting.calibrate import calibrate_with


@cache
def evaluator_of(truth: Truth, runs: int) -> Evaluator:
    study = ts.load_study("shuangliu")
    return Evaluator(study, truth.rewards(actions_of(study.layout)), truth.seed, workers=1, runs=runs)


def trial(
    truth: Truth,
    name: str,
    searcher: Searcher,
    budget: int,
    *,
    seed: int = 0,
    log_folder: Path | None = None,
    runs: int = SCORING_RUNS,
    with_coverage: bool = True,
) -> dict[str, float]:
    """Scores a searcher on one core.

    The default and its ablations hold time out, as in the product. The rest see it all.
    """
    evaluator = evaluator_of(truth, runs)
    counts = evaluator.counts(truth.as_counted(evaluator.observe()))
    started = time.process_time()
    calibration = calibrate_with(
        searcher,
        evaluator.study,
        (counts,),
        budget=budget,
        method=name,
        hold_out=isinstance(searcher, ResidualDiffusion),
        seed=int(key_of(truth.seed, seed, "search")) >> 1,
        log_folder=log_folder,
        workers=1,
    )
    seconds = time.process_time() - started  # the wall time on a core that nothing else wants
    fit = calibration.fit
    central = {scenario: evaluator.run(fit.central, scenario) for scenario in SCENARIOS}
    coverage, width = (
        evaluator.coverage(fit.ensemble) if with_coverage and len(fit.ensemble) > 1 else (np.nan, np.nan)
    )
    return {
        "whatif_error": evaluator.whatif_error(central),
        "behaviour_error": evaluator.behaviour_error(central["baseline"]),
        "coverage": coverage,
        "width": width,
        "seconds": seconds,
        "out_of_reach": len(calibration.out_of_reach),
    }
