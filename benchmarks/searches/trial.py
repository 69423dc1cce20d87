"""One searcher against one hidden truth. A script needs only `problem_of` and `score`, or else `trial`."""

import inspect
import time
from pathlib import Path

from problem import problem_of
from scores import score
from truths import Truth

import terminal_sim as ts
from calibration import Searcher
from calibration.dparmg import ResidualDiffusion
from terminal_sim.fitting.calibrate import calibrate_with

DEFAULT_BUDGET: int = inspect.signature(ts.calibrate).parameters["budget"].default


def trial(
    truth: Truth,
    method: str,
    searcher: Searcher,
    budget: int = DEFAULT_BUDGET,
    *,
    seed: int = 0,
    log_folder: Path | None = None,
) -> dict[str, float]:
    """Calibrates on one core, and returns the fit's scores and the seconds that calibrating took.

    The default and its ablation hold time out, as in the product. The rest see it all.
    """
    study, counts = problem_of(truth)
    started = time.process_time()
    calibration = calibrate_with(
        searcher,
        study,
        (counts,),
        budget=budget,
        method=method,
        hold_out=isinstance(searcher, ResidualDiffusion),
        seed=truth.seed_for("search", seed),
        log_folder=log_folder,
        workers=1,
    )
    seconds = time.process_time() - started  # the wall time on a core that nothing else wants
    return score(truth, calibration.fit) | {"seconds": seconds}
