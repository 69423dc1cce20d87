"""One searcher against one hidden truth."""

import time
from functools import cache
from pathlib import Path

import numpy as np
from truths import Truth

import terminal_sim as ts
from calibration.dparmg import ResidualDiffusion
from calibration.searcher import Searcher
from terminal_sim.behaviour.rewards import actions_of
from terminal_sim.engine.draws import key_of
from terminal_sim.fitting.calibrate import calibrate_with
from terminal_sim.paper.referee import SCENARIOS, SCORING_RUNS, Referee


@cache
def referee_of(truth: Truth, runs: int) -> Referee:
    study = ts.load_study("shuangliu")
    return Referee(study, truth.rewards(actions_of(study.layout)), truth.seed, workers=1, runs=runs)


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
    """On one core. The default and its ablations hold time out, as in the product. The rest see it all."""
    referee = referee_of(truth, runs)
    counts = referee.counts(truth.as_counted(referee.observe()))
    started = time.process_time()
    calibration = calibrate_with(
        searcher,
        referee.study,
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
    central = {scenario: referee.run(fit.central, scenario) for scenario in SCENARIOS}
    coverage, width = (
        referee.coverage(fit.ensemble) if with_coverage and len(fit.ensemble) > 1 else (np.nan, np.nan)
    )
    return {
        "whatif_error": referee.whatif_error(central),
        "behaviour_error": referee.behaviour_error(central["baseline"]),
        "coverage": coverage,
        "width": width,
        "seconds": seconds,
        "out_of_reach": len(calibration.out_of_reach),
    }
