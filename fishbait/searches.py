"""The search that the paper leaves open: the same grid through `calibration`, at a fraction of the runs."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr

import calibration
from fishbait.batch import run_batch
from fishbait.contest import Contest
from fishbait.grid import Designer, Effort
from fishbait.world import Hunger

NEAR_ENOUGH = 0.01


def on_grid(parameters: np.ndarray, values: Sequence[float]) -> np.ndarray:
    """Returns the grid's values for standard normal parameters, which make every value equally likely."""
    return np.sort(values)[np.minimum(ndtr(parameters) * len(values), len(values) - 1).astype(int)]


def utility(designer: Designer, horizon: int, values: Sequence[float]) -> Callable[..., np.ndarray]:
    """Returns the score for a search. One evaluation is one run."""

    def score(parameters: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        world = designer.world
        learning = designer.learning
        rewards = on_grid(parameters, values)
        meals = run_batch(rewards, seeds, horizon, world=world, learning=learning, workers=designer.workers)
        return meals[:, 0] @ designer.objective

    return score


def compare(grid: Contest, effort: Effort) -> pd.DataFrame:
    """Returns for each search the first budget whose answer is within 1% of the grid's best, or NaN.

    No search sees the grid's results, or the fresh seeds on which both are judged.
    """
    designer = grid.designer
    prior = calibration.normal_prior(np.zeros(len(Hunger)), 1)

    @cache
    def judged(horizon: int, rewards: tuple[float, ...]) -> float:
        meals = replace(designer, horizons=np.array([horizon])).rescore(np.array(rewards), effort.runs)
        return float((meals @ designer.objective).mean())

    def trial(index: int, method: str, repeat: int) -> dict[str, object]:
        horizon = int(designer.horizons[index])
        best = judged(horizon, tuple(grid.ranking.winners[index]))
        score = utility(designer, horizon, effort.values)
        seed = int(np.random.default_rng([designer.seed, 2, repeat]).integers(2**32))
        with tempfile.TemporaryDirectory() as log:  # in which each budget extends the last
            for budget in sorted(effort.budgets):
                found = calibration.maximise(
                    prior, score, method=method, budget=budget, seed=seed, log_folder=log
                )
                rewards = on_grid(found.parameters, effort.values)
                reached = judged(horizon, tuple(rewards))
                if is_near := reached >= best - NEAR_ENOUGH * abs(best):
                    break
        return {
            "horizon": horizon,
            "method": method,
            "repeat": repeat,
            "evaluations": budget if is_near else np.nan,
            "utility": reached,
            "grid_utility": best,
        } | dict(zip(("fish", "bait", "hungry"), rewards, strict=True))

    count = len(designer.horizons)
    indices = dict.fromkeys((max(0, count * 2 // 5 - 1), count - 1))  # two fifths of the way, and the last
    trials = list(product(indices, calibration.METHODS, range(effort.repeats)))
    rows = []
    for arguments in trials:
        rows.append(trial(*arguments))
        designer.progress("Comparing the searches", len(rows), len(trials))
    return pd.DataFrame(rows)


def medians(trials: pd.DataFrame) -> pd.DataFrame:
    """Returns the medians by horizon and method. One is missing unless over half came near enough."""
    groups = trials["evaluations"].fillna(np.inf).groupby([trials.horizon, trials.method], sort=False)
    median = groups.quantile(0.5, interpolation="higher").replace(np.inf, np.nan)
    reached = groups.agg(lambda needed: np.isfinite(needed).sum())
    return pd.DataFrame({"median_evaluations": median, "reached": reached, "of": groups.size()}).reset_index()
