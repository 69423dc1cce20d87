"""Scenarios against the baseline, in pairs: the same passengers and preferences in each."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from _plumbing.errors import InputError
from _plumbing.workers import Progress, Workers, quiet, require_seed_and_workers
from _plumbing.writing import PathLike
from terminal_sim.fitting.fit import Fit, load_fit
from terminal_sim.fitting.preferences import preferences_for
from terminal_sim.planning.run import Run, run_real_days
from terminal_sim.planning.sensitivity import sensitivity
from terminal_sim.results.intervals import ENOUGH_FOR_90, interval_90
from terminal_sim.results.replication import Replication
from terminal_sim.study.altering import under, with_room_for
from terminal_sim.study.scenario import Scenario
from terminal_sim.study.study import Study, require_study

WHOLE = "(terminal)"
"""In the column `area`, for the figures that concern every passenger."""


@dataclass(frozen=True, eq=False, repr=False)
class WhatIf:
    """What `whatif` returns.

    Attributes:
        comparison: `scenario`, `area`, `measure`, `baseline`, `value`, `difference`, and the `low` and
            `high` ends of the 90% interval of the paired difference.
        runs: By scenario, with the baseline.
        sensitivity: By `scenario` and `capacity`, the waits and missed flights if the desks and lanes whose
            capacity is only assumed have 0.8, 1 and 1.2 times as much. Empty if there are none.
        notices: What the user should know about the inputs.
    """

    comparison: pd.DataFrame
    runs: dict[str, Run]
    sensitivity: pd.DataFrame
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
    scenarios: PathLike | Sequence[PathLike | Sequence[PathLike]],
    *,
    fit: Fit | PathLike | None = None,
    rewards: PathLike | None = None,
    replications: int = 40,
    vary_capacity: bool = True,
    interval_min: float = 5,
    seed: int = 0,
    workers: Workers = None,
    progress: Progress = quiet,
) -> WhatIf:
    """Predict what each scenario changes.

    Each replication takes the next member of the fit's ensemble, fresh passengers, and a day that strays
    from the fitted demand as far as real ones did. The interval is the range in which nine in ten of
    such days fall, so it holds both chance and doubt about the fit.

    `scenarios` are names of the study's, or scenario files; "a+b" or a list combines several. Without
    `vary_capacity` there is no `sensitivity`, which saves two thirds of the time. The other arguments are
    those of `run`.
    """
    require_study(study)
    require_seed_and_workers(seed, workers)
    asked = _distinct(study, [scenarios] if isinstance(scenarios, str | os.PathLike) else scenarios)
    study = with_room_for(study, asked.values())
    fit = load_fit(fit) if isinstance(fit, str | os.PathLike) else fit
    every = {"baseline": study.scenario(None)} | asked
    changed = {name: under(study, scenario) for name, scenario in every.items()}
    runs = {
        name: run_real_days(
            changed[name],
            scenario,
            preferences_for(changed[name], fit, rewards),
            replications=replications,
            interval_min=interval_min,
            seed=seed,
            workers=workers,
            task=f"Simulating {name}",
            progress=progress,
        )
        for name, scenario in every.items()
    }
    notices = tuple(dict.fromkeys(notice for run in runs.values() for notice in run.notices))
    if replications < ENOUGH_FOR_90:
        notices += (f"With fewer than {ENOUGH_FOR_90} replications the intervals hold less than 90%.",)
    comparison = pd.concat([_compare(runs["baseline"], runs[name]) for name in asked], ignore_index=True)
    doubts = {name: sensitivity(run, workers, progress) for name, run in runs.items() if vary_capacity}
    by_capacity = (
        pd.concat(doubts, names=["scenario"]).reset_index(level=0)
        if doubts
        else pd.DataFrame({"scenario": []})
    )
    return WhatIf(comparison, runs, by_capacity.reset_index(drop=True), notices)


def _distinct(study: Study, names: Sequence[PathLike | Sequence[PathLike]]) -> dict[str, Scenario]:
    scenarios: dict[str, Scenario] = {}
    for scenario in map(study.scenario, names):
        first = scenarios.setdefault(scenario.name.casefold(), scenario)
        if [one.change for one in first.changes] != [one.change for one in scenario.changes]:
            raise InputError(f"Two scenarios are called '{scenario.name}'. Rename one file.")
    if not scenarios:
        raise InputError("There is no scenario to compare. Pass --scenario.")
    return {scenario.name: scenario for scenario in scenarios.values()}


def _figures(replication: Replication, facilities: Sequence[str]) -> dict[tuple[str, str], float]:
    measures = replication.measures
    by_area = {
        "occupancy": measures.occupancy.mean(axis=1),
        "peak_occupancy": measures.occupancy.max(axis=1),
        "throughput": measures.throughput.sum(axis=1),
        "wait_min": (measures.wait * measures.waiters).sum(axis=1)
        / np.maximum(1, measures.waiters.sum(axis=1)),
        "peak_wait_min": (measures.wait * measures.is_busy).max(axis=1),
    }
    by_facility = {
        name: np.nan_to_num(values[:, 0], nan=name == "within_target")
        for name, values in replication.whole._asdict().items()
    }
    return (
        {(WHOLE, name): value for name, value in replication.totals.items()}
        | {(area, name): by_area[name][row] for row, area in enumerate(measures.areas) for name in by_area}
        | {(one, name): by_facility[name][row] for row, one in enumerate(facilities) for name in by_facility}
    )


def _compare(baseline: Run, other: Run) -> pd.DataFrame:
    """What a scenario adds is empty in the baseline."""
    before, after = (
        pd.DataFrame([_figures(one, list(run.study.terminal.facility_index)) for one in run.replications])
        for run in (baseline, other)
    )
    before = before.reindex(columns=after.columns, fill_value=0.0)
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
