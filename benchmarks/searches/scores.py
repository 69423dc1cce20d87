"""How well a fit predicts two closures that it has never seen."""

import hashlib
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import numpy as np
from problem import INTERVAL_MIN, SHUANGLIU, one_morning
from scipy.spatial.distance import pdist
from scipy.stats import gmean
from truths import TrueSimulator, Truth

import terminal_sim as ts
from terminal_sim.behaviour.fit import Fit
from terminal_sim.engine.preferences import Preferences, preferences_for
from terminal_sim.engine.state import World
from terminal_sim.experiments.cache import cached_result
from terminal_sim.experiments.evaluator import CLOSURES
from terminal_sim.metrics.intervals import ENOUGH_FOR_90, interval_90
from terminal_sim.metrics.measures import Meter
from terminal_sim.scenarios.applying import with_scenario

CENTRAL_RUNS = 24
MEMBER_RUNS = 8
"""A member is compared with the truth on these first seeds alone, so both are as much subject to chance."""
CACHE_FOLDER = Path(__file__).parents[2] / "out" / "truths"

type Run = Callable[[int], World]
"""It takes a seed."""


def score(truth: Truth, fit: Fit | Path | None, cache_folder: Path = CACHE_FOLDER) -> dict[str, float]:
    """Returns the scores of a fit, or of its folder. Without one, they are the default assumptions'."""
    with warnings.catch_warnings(action="ignore", category=ts.FitWarning):
        preferences = preferences_for(one_morning(truth), fit, None)
    closures = [_closure(truth, name, cache_folder).score(preferences) for name in CLOSURES]
    whatif_errors, energy_scores, coverages, widths = zip(*closures, strict=True)
    return {
        "whatif_error": float(gmean(whatif_errors)),
        "energy_score": float(gmean(energy_scores)),
        "coverage": float(np.mean(coverages)),
        "width": float(np.mean(widths)),
    }


def energy_score(members: np.ndarray, true: np.ndarray) -> float:
    """Returns the members' mean distance from the truth, less half their mean distance from each other."""
    errors = (members - true).reshape(len(members), -1)
    spread = pdist(errors).mean() if len(members) > 1 else 0
    return float(np.linalg.norm(errors, axis=1).mean() - spread / 2)


def coverage_and_width(members: np.ndarray, true: np.ndarray) -> tuple[float, float]:
    """Returns how often the 90% intervals hold the truth, and their mean width. One member has none."""
    if len(members) == 1:
        return np.nan, np.nan
    low, high = interval_90(members)
    return float(np.mean((low <= true) & (true <= high))), float(np.mean(high - low))


class Closure:
    """The bundled morning in one scenario, with the truth's and the default assumptions' runs of it."""

    def __init__(self, truth: Truth, name: str, cache_folder: Path) -> None:
        morning = one_morning(truth)
        self._study = with_scenario(morning, ts.load_study(SHUANGLIU).scenario(name))
        self._meter = Meter(morning, morning.time_bins(INTERVAL_MIN))
        self._seeds = [truth.seed_for("scoring", number) for number in range(CENTRAL_RUNS)]
        defaults = preferences_for(morning, None, None)
        run_defaults = partial(defaults.central.run, defaults.simulator(self._study))
        folder = cache_folder / truth.name
        self._true = self._stored(TrueSimulator(truth, self._study).run, folder / name / "true.json")
        self._assumed = self._stored(run_defaults, folder / name / "assumed.json")

    def score(self, preferences: Preferences) -> tuple[float, float, float, float]:
        """Returns the what-if error, the energy score, the coverage and the width."""
        simulator = preferences.simulator(self._study)
        central = self._runs(partial(preferences.central.run, simulator), CENTRAL_RUNS)
        true = self._true.mean(axis=0)
        error = np.linalg.norm(central.mean(axis=0) - true) / np.linalg.norm(
            self._assumed.mean(axis=0) - true
        )

        by_member = [central]  # a method without an ensemble has no other
        if len(preferences.ensemble) > 1:
            ensemble = preferences.ensemble[:ENOUGH_FOR_90]
            by_member = [self._runs(partial(member.run, simulator), MEMBER_RUNS) for member in ensemble]
        members = np.array([runs[:MEMBER_RUNS].mean(axis=0) for runs in by_member])
        true = self._true[:MEMBER_RUNS].mean(axis=0)
        energy = energy_score(members, true) / np.linalg.norm(self._assumed[:MEMBER_RUNS].mean(axis=0) - true)
        has_passengers = true > self._meter.background[:, None] + 1e-9  # empty cells are too easy
        coverage, width = coverage_and_width(members[:, has_passengers], true[has_passengers])
        return float(error), float(energy), coverage, width

    def _runs(self, run: Run, runs: int) -> np.ndarray:
        """Returns the occupancy by [run, area, interval] on so many of the seeds."""
        return np.array([self._meter.measure(run(seed)).occupancy for seed in self._seeds[:runs]])

    def _stored(self, run: Run, path: Path) -> np.ndarray:
        """Returns the runs on all seeds. The first is always made, to see if the simulator has changed."""
        inputs = {"first run": hashlib.sha256(self._runs(run, 1).tobytes()).hexdigest()}
        return np.array(cached_result(path, inputs, lambda: self._runs(run, CENTRAL_RUNS).tolist()))


_closure = cache(Closure)
