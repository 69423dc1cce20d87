"""From a search's result to its verdict."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist

from calibration import Problem, Result
from terminal_sim.behaviour.verdict import Verdict, is_lower, is_near, reproduces_counts
from terminal_sim.domain.counts import Measure
from terminal_sim.fitting.demand.outcome import DemandFit
from terminal_sim.fitting.diagnostics import BEYOND_UNITS
from terminal_sim.fitting.sample import Day

COMPARING_RUNS = 8
"""Of the fit, and as many of the default assumptions, on the same fresh seeds."""
CLEAR_GAIN = 0.25
"""By how much the fit's smoothed error must be below that of the defaults, as a share of the noise."""
FAR_OFF = 2
"""One measure's distance from its counts, as a multiple of its own noise."""


class Comparison(NamedTuple):
    """What fresh runs of the fit and of the default assumptions show.

    Most of ΔQ is chance from one interval to the next, which hides both gains and faults. So these
    distances are between smoothed counts, as the search compares them.

    Attributes:
        of_fit: The mean distance of the fit's runs from the counts.
        of_defaults: The same for the default assumptions.
        noise: The mean distance between two runs of the fit.
        unmatched: Of several measures, those that the fit is far from.
    """

    of_fit: float
    of_defaults: float
    noise: float
    unmatched: tuple[Measure, ...]

    @property
    def beats_defaults(self) -> bool:
        return self.of_defaults - self.of_fit > CLEAR_GAIN * self.noise


def compare(
    problem: Problem,
    sample: Sequence[Day],
    fitted: np.ndarray,
    defaults: np.ndarray,
    rng: np.random.Generator,
) -> Comparison:
    """Run the fitted and the default parameters afresh, and return how far each is from the counts."""
    seeds = rng.integers(2**32, size=COMPARING_RUNS)
    outputs = problem.simulate(np.tile(fitted, (len(seeds), 1)), seeds)
    of_fit = _smoothed_residuals(problem, outputs)
    of_defaults = _smoothed_residuals(problem, problem.simulate(np.tile(defaults, (len(seeds), 1)), seeds))
    return Comparison(
        of_fit=_mean_length(of_fit),
        of_defaults=_mean_length(of_defaults),
        noise=float(pdist(of_fit).mean()),
        unmatched=_unmatched(sample, problem.observed, outputs),
    )


def _smoothed_residuals(problem: Problem, outputs: np.ndarray) -> np.ndarray:
    by_cell = np.nan_to_num(problem.transform(outputs) - problem.transform(problem.observed))
    return problem.summarise(by_cell) if problem.summarise else by_cell


def _mean_length(rows: np.ndarray) -> float:
    return float(np.linalg.norm(rows, axis=1).mean())


def _unmatched(sample: Sequence[Day], observed: np.ndarray, outputs: np.ndarray) -> tuple[Measure, ...]:
    """Judge each of several measures alone. In one distance, hundreds of people drown minutes of waiting."""
    parts = [sensor.counts for day in sample for sensor in day.sensors]
    measures = list(dict.fromkeys(part.measure for part in parts))
    by_cell = np.concatenate([np.full(part.values.size, part.measure) for part in parts])

    def is_far_off(measure: Measure) -> bool:
        cells = (by_cell == measure) & ~np.isnan(observed)
        counted = observed[cells]
        simulated = outputs[:, cells]
        distance = _mean_length(np.sqrt(simulated) - np.sqrt(counted))
        matters = (np.abs(simulated.mean(axis=0) - counted) > BEYOND_UNITS).any()
        return bool(matters and distance > FAR_OFF * pdist(np.sqrt(simulated)).mean())

    return tuple(filter(is_far_off, measures)) if len(measures) > 1 else ()


def judge(
    result: Result,
    comparison: Comparison,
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
        beats_defaults=comparison.beats_defaults and is_lower(delta_q, noise_floor, default_delta_q),
        is_close=is_near(comparison.of_fit, comparison.noise),
        holds_on_held_out_time=is_near(held_out.delta_q, held_out.noise_floor) if held_out else None,
        unmatched=comparison.unmatched,
        out_of_reach=tuple(out_of_reach["area"].unique()),
        unexplained=tuple(area for demand in doubtful for area in demand.catchment.areas),
    )


def _known(figure: float) -> float | None:
    """Return None for NaN, which JSON lacks. A figure is NaN if all of its runs failed."""
    return None if math.isnan(figure) else figure
