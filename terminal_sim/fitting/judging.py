"""From a search's result to its verdict."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from calibration import Problem, Result
from terminal_sim.fitting.outcome import DemandFit
from terminal_sim.fitting.verdict import Verdict, is_lower, is_near, reproduces_counts

COMPARING_RUNS = 8
"""Of the fit, and as many of the default assumptions, on the same fresh seeds."""
CLEAR_GAIN = 0.25
"""By how much the fit's smoothed error must be below that of the defaults, as a share of the noise."""


class SmoothedErrors(NamedTuple):
    """Mean distances between smoothed counts, as the search compares them.

    Most of ΔQ is chance from one interval to the next, which hides both gains and faults. Smoothing takes
    that away.
    """

    of_fit: float
    of_defaults: float
    noise: float
    """Between two runs of the fit."""

    @property
    def beats_defaults(self) -> bool:
        return self.of_defaults - self.of_fit > CLEAR_GAIN * self.noise


def smoothed_errors(
    problem: Problem, fitted: np.ndarray, defaults: np.ndarray, rng: np.random.Generator
) -> SmoothedErrors:
    """Run the fitted and the default parameters afresh, and return how far each is from the counts."""
    seeds = rng.integers(2**32, size=COMPARING_RUNS)

    def residuals(parameters: np.ndarray) -> np.ndarray:
        outputs = problem.simulate(np.tile(parameters, (len(seeds), 1)), seeds)
        by_cell = np.nan_to_num(problem.transform(outputs) - problem.transform(problem.observed))
        return problem.summarise(by_cell) if problem.summarise else by_cell

    of_fit = residuals(fitted)
    of_defaults = residuals(defaults)
    return SmoothedErrors(
        of_fit=float(np.linalg.norm(of_fit, axis=1).mean()),
        of_defaults=float(np.linalg.norm(of_defaults, axis=1).mean()),
        noise=float(pdist(of_fit).mean()),
    )


def judge(
    result: Result,
    smoothed: SmoothedErrors,
    out_of_reach: pd.DataFrame,
    demand_fits: Sequence[DemandFit],
    *,
    simulations: int,
    budget: int,
    was_stopped: bool,
) -> Verdict:
    """Return the checks that a search's result passes and fails."""
    delta_q = result.delta_q
    noise_floor = result.noise_floor
    default_delta_q = result.history[0].delta_q
    held_out = result.held_out
    doubtful = [demand for demand in demand_fits if demand.is_doubtful]
    return Verdict(
        simulations=simulations,
        budget=budget,
        was_stopped=was_stopped and simulations < budget,
        delta_q=_known(delta_q),
        noise_floor=_known(noise_floor),
        default_delta_q=_known(default_delta_q),
        reproduces_counts=reproduces_counts(delta_q, noise_floor, default_delta_q),
        beats_defaults=smoothed.beats_defaults and is_lower(delta_q, noise_floor, default_delta_q),
        is_close=is_near(smoothed.of_fit, smoothed.noise),
        holds_on_held_out_time=is_near(held_out.delta_q, held_out.noise_floor) if held_out else None,
        out_of_reach=tuple(out_of_reach["area"].unique()),
        unexplained=tuple(area for demand in doubtful for area in demand.catchment.areas),
    )


def _known(figure: float) -> float | None:
    """Return None for NaN, which JSON lacks. A figure is NaN if all of its runs failed."""
    return None if math.isnan(figure) else figure
