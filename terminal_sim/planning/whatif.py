"""Scenarios against the baseline, in pairs: the same passengers and preferences in each."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from terminal_sim.engine.state import World
from terminal_sim.errors import InputError
from terminal_sim.files import PathLike
from terminal_sim.fitting.fit import Fit
from terminal_sim.fitting.preferences import preferences_for
from terminal_sim.planning.run import Replication, Run, replicate, replication_seed
from terminal_sim.results.intervals import ENOUGH_FOR_90, interval_90
from terminal_sim.results.visits import visit_table
from terminal_sim.study.scenario import Scenario
from terminal_sim.study.study import Study
from terminal_sim.workers import Progress, quiet, require_seed_and_workers

WHOLE = "(terminal)"
"""In the column `area`, for the figures that concern every passenger."""


@dataclass(frozen=True, eq=False, repr=False)
class WhatIf:
    """What `whatif` returns.

    Attributes:
        comparison: `scenario`, `area`, `measure`, `baseline`, `value`, `difference`, and the `low` and
            `high` ends of the 90% interval of the paired difference.
        runs: By scenario, with the baseline.
        notices: What the user should know about the inputs.
    """

    comparison: pd.DataFrame
    runs: dict[str, Run]
    notices: tuple[str, ...]

    @property
    def baseline(self) -> Run:
        return self.runs["baseline"]

    @property
    def scenarios(self) -> list[str]:
        return self.comparison["scenario"].unique().tolist()

    def figures(self, scenario: str) -> pd.DataFrame:
        """One scenario's part of the comparison, indexed by area and measure."""
        rows = self.comparison[self.comparison["scenario"] == scenario]
        return rows.drop(columns="scenario").set_index(["area", "measure"])


def whatif(
    study: Study,
    scenarios: PathLike | Sequence[PathLike],
    *,
    fit: Fit | PathLike | None = None,
    rewards: PathLike | None = None,
    replications: int = 40,
    interval_min: float = 5,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = quiet,
) -> WhatIf:
    """Predict what each scenario changes.

    Each replication takes the next member of the fit's ensemble, fresh passengers, and a day that strays
    from the fitted demand as far as real ones did. The interval is the range in which nine in ten of
    such days fall, so it holds both chance and doubt about the fit.

    `scenarios` are names of the study's, or scenario files. The other arguments are those of `run`.
    """
    require_seed_and_workers(seed, workers)
    asked = _distinct(study, [scenarios] if isinstance(scenarios, str | os.PathLike) else scenarios)
    preferences = preferences_for(study, fit, rewards)
    settings = {
        "seed": seed,
        "replications": replications,
        "interval_min": interval_min,
        "engine": "compiled",
    }

    def run_scenario(scenario: Scenario) -> Run:
        simulator = preferences.simulator(study, scenario)

        def simulate(number: int) -> World:
            table = preferences.ensemble[number % len(preferences.ensemble)]
            return simulator.run(table, replication_seed(seed, number), real_days=True)

        done = replicate(
            study, simulate, replications, interval_min, workers, f"Simulating {scenario.name}", progress
        )
        return Run(study, scenario, preferences, done, settings, lambda: visit_table(simulator, simulate(0)))

    runs = {name: run_scenario(one) for name, one in ({"baseline": study.scenario(None)} | asked).items()}
    notices = tuple(dict.fromkeys(notice for run in runs.values() for notice in run.notices))
    if replications < ENOUGH_FOR_90:
        notices += (f"With fewer than {ENOUGH_FOR_90} replications the intervals hold less than 90%.",)
    comparison = pd.concat([_compare(runs["baseline"], runs[name]) for name in asked], ignore_index=True)
    return WhatIf(comparison, runs, notices)


def _distinct(study: Study, names: Sequence[PathLike]) -> dict[str, Scenario]:
    scenarios: dict[str, Scenario] = {}
    for scenario in map(study.scenario, names):
        if scenarios.setdefault(scenario.name.casefold(), scenario).changes != scenario.changes:
            raise InputError(f"Two scenarios are called '{scenario.name}'. Rename one file.")
    if not scenarios:
        raise InputError("There is no scenario to compare. Pass --scenario.")
    return {scenario.name: scenario for scenario in scenarios.values()}


def _figures(replication: Replication) -> dict[tuple[str, str], float]:
    measures = replication.measures
    by_area = {
        "occupancy": measures.occupancy.mean(axis=1),
        "peak_occupancy": measures.occupancy.max(axis=1),
        "throughput": measures.throughput.sum(axis=1),
        "wait_min": (measures.wait * measures.waiters).sum(axis=1)
        / np.maximum(1, measures.waiters.sum(axis=1)),
        "peak_wait_min": measures.busy_wait.max(axis=1),
    }
    figures = {(WHOLE, name): value for name, value in replication.totals.items() if name != "passengers"}
    return figures | {
        (area, name): by_area[name][row] for row, area in enumerate(measures.areas) for name in by_area
    }


def _compare(baseline: Run, other: Run) -> pd.DataFrame:
    before, after = (pd.DataFrame(map(_figures, run.replications)) for run in (baseline, other))
    low, high = interval_90((after - before).to_numpy())
    return pd.DataFrame(
        {
            "scenario": other.scenario.name,
            "area": [area for area, _ in before],
            "measure": [measure for _, measure in before],
            "baseline": before.mean().to_numpy(),
            "value": after.mean().to_numpy(),
            "difference": (after - before).mean().to_numpy(),
            "low": low,
            "high": high,
        }
    )
