"""Checks of a fit against its counts, each with a null distribution from fresh runs.

If the fit were the truth, the counts would be one more run of it. So the distances among its own runs show
how far from it the counts may lie by chance. Most of ΔQ is chance from one interval to the next, which hides
both gains and faults. These distances are therefore between smoothed readings, as the search compares them.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import stats
from scipy.spatial.distance import pdist

from calibration import Problem
from calibration.rounding import ranking
from terminal_sim.domain.counts import Measure
from terminal_sim.fitting.sample import Sample
from terminal_sim.metrics.intervals import ENOUGH_FOR_90

MEMBER_FALSE_ALARMS = 0.001
TINY = 1e-9


class MeasureCheck(NamedTuple):
    """How near a fit comes to the counts of one measure.

    Attributes:
        error_ratio: The counts' distance from the fit's mean, over the usual distance of one of its runs.
        p_value: The chance that a run of the fit lies as far from that mean as the counts do.
    """

    measure: Measure
    error_ratio: float
    p_value: float


class Distances:
    """Turns readings into smoothed residuals, over all cells or those of one measure."""

    def __init__(self, problem: Problem, sample: Sample) -> None:
        self._problem = problem
        self._measures = sample.measures
        self.measures: list[Measure] = list(
            dict.fromkeys(self._measures[~np.isnan(sample.observed)].tolist())
        )

    def residuals(self, readings: np.ndarray, measure: Measure | None = None) -> np.ndarray:
        """Returns [run, summary] for readings by [run, cell]."""
        problem = self._problem
        by_cell = np.nan_to_num(problem.transform(readings) - problem.transform(problem.observed))
        if measure:
            by_cell *= self._measures == measure
        return problem.summarise(by_cell) if problem.summarise else by_cell

    def from_counts(self, readings: np.ndarray, measure: Measure | None = None) -> np.ndarray:
        return np.linalg.norm(self.residuals(readings, measure), axis=1)


def check_measures(distances: Distances, runs: np.ndarray) -> tuple[MeasureCheck, ...]:
    """Returns a check of each measure, the worst first, given a fit's readings with the sensors' noise."""

    def checks() -> Iterator[MeasureCheck]:
        for measure in distances.measures:
            residuals = distances.residuals(runs, measure)
            mean = residuals.mean(axis=0)
            # Each run is measured from the mean of the others, as the counts are from that of all.
            null = np.linalg.norm(residuals - mean, axis=1) * len(runs) / (len(runs) - 1)
            logs = np.log(null + TINY)
            excess = np.log(np.linalg.norm(mean) + TINY) - logs.mean()
            score = excess / (logs.std(ddof=1) * np.sqrt(1 + 1 / len(runs)) + TINY)
            yield MeasureCheck(measure, float(np.exp(excess)), float(stats.t.sf(score, len(runs) - 1)))

    return tuple(sorted(checks(), key=lambda check: -round(check.error_ratio, 6)))


def chance_of_no_gain(distances: Distances, of_fit: np.ndarray, of_defaults: np.ndarray) -> float:
    """Returns the p-value of the claim that the fit's runs are no nearer to the counts than the defaults'."""
    fit, defaults = (np.log(distances.from_counts(runs) + TINY) for runs in (of_fit, of_defaults))
    error = np.sqrt(fit.var(ddof=1) / len(fit) + defaults.var(ddof=1) / len(defaults)) + TINY
    return float(stats.t.sf((defaults.mean() - fit.mean()) / error, len(fit) - 1))


def matching_members(distances: Distances, of_members: np.ndarray, of_central: np.ndarray) -> np.ndarray:
    """Returns the members whose run could have given the counts of every measure.

    A true member's run is as far from the counts as two of the fit's runs are from each other. Where even the
    central estimate's runs are further, as with an imperfect model, they set the standard. If too few pass,
    the nearest make up the number.
    """
    scores = []
    for measure in distances.measures:
        residuals = distances.residuals(of_central, measure)
        by_chance = np.log(pdist(residuals) + TINY)
        usual = max(by_chance.mean(), np.log(np.linalg.norm(residuals, axis=1) + TINY).mean())
        own = np.log(distances.from_counts(of_members, measure) + TINY)
        scores.append((own - usual) / (by_chance.std() + TINY))
    worst = np.max(scores, axis=0)
    passes = np.count_nonzero(worst <= stats.t.isf(MEMBER_FALSE_ALARMS, len(of_central) - 1))
    return np.sort(ranking(worst)[: max(passes, ENOUGH_FOR_90)])
