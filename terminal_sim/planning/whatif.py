"""Scenarios against the baseline, in pairs: the same passengers and preferences in each."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibration.errors import InputError, Message, Setting
from calibration.storage.writing import PathLike
from calibration.workers import Progress, Workers, quiet, require_seed_and_workers
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.study import Study, require_study
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.io.fits import load_fit
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.metrics.intervals import ENOUGH_FOR_90, interval_90
from terminal_sim.metrics.measures import Measures
from terminal_sim.metrics.queues import Queues
from terminal_sim.metrics.tables import pooled
from terminal_sim.metrics.wait_figures import ratio
from terminal_sim.planning.options.costs import Terms
from terminal_sim.planning.options.ranking import Ranking, rank
from terminal_sim.planning.run import MAX_KEPT_CELLS, Run, bins_for, kept_cells, run_varied_days
from terminal_sim.planning.sensitivity import sensitivity
from terminal_sim.scenarios.applying import with_room_for, with_scenario
from terminal_sim.scenarios.scenario import Scenario

WHOLE = "(terminal)"
"""In the column `area`, for the figures that concern every passenger."""
MAX_COMPARED_CELLS = 2 * MAX_KEPT_CELLS
"""Of the baseline and all scenarios together."""


@dataclass(frozen=True, eq=False, repr=False)
class WhatIf:
    """What `whatif` returns.

    Attributes:
        comparison: The `baseline`, the `value` and their `difference`, by `scenario`, `area` and `measure`.
            `low` and `high` are the ends of the difference's 90% interval.
        runs: The `Run` of each scenario and of the baseline, by name.
        sensitivity: The waits and missed flights if the desks and lanes whose `capacity` is only assumed have
            0.8, 1 and 1.2 times as much. It is empty if there are none.
        notices: What the user should know about the inputs.
        ranking: The scenarios as options, if they were ranked. It has the name that is `recommended`, and the
            data frames `options`, `pairs` and `flips.table`.
    """

    command = "whatif"

    comparison: pd.DataFrame
    runs: dict[str, Run]
    sensitivity: pd.DataFrame
    notices: tuple[str, ...]
    ranking: Ranking | None = None

    @property
    def baseline(self) -> Run:
        return self.runs["baseline"]

    @property
    def scenarios(self) -> list[str]:
        return self.comparison["scenario"].unique().tolist()

    def figures(self, scenario: str) -> pd.DataFrame:
        """Returns one scenario's part of the comparison, indexed by area and measure."""
        rows = self.comparison[self.comparison["scenario"] == scenario]
        return rows.drop(columns="scenario").set_index(["area", "measure"])


def whatif(
    study: LoadedStudy,
    scenarios: PathLike | Sequence[PathLike | Sequence[PathLike]],
    *,
    base: PathLike | Sequence[PathLike] | None = None,
    growth: float | None = None,
    staff_cost: float = 0,
    discount: float = 0.05,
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

    Each replication takes the next member of the fit's ensemble, fresh passengers, and a demand that varies
    from day to day as much as the counts did. The interval is the range in which nine in ten of such days
    fall, so it holds both chance and doubt about the fit.

    The scenarios are also ranked as options if any states a `cost`, or if `base`, `growth` or `staff_cost` is
    given. The arguments that are not described here are those of `run`.

    Args:
        scenarios: Names of the study's scenarios, or scenario files. "a+b" or an inner list combines several.
        base: A scenario that applies to the baseline and to every option, such as year ten's traffic.
        growth: The yearly growth of traffic, like 0.04, for the years of capacity that each option buys.
        staff_cost: The cost of one staff hour.
        discount: The interest at which an option's capital is spread over its life.
        vary_capacity: Whether to find the `sensitivity` or, for options, the flip points. Leaving them out
            saves about two thirds of the time.
    """
    require_study(study)
    require_seed_and_workers(seed, workers)
    asked = _distinct(study, [scenarios] if isinstance(scenarios, str | os.PathLike) else scenarios)
    terms = Terms(growth, discount, staff_cost)
    is_ranked = are_options(asked.values(), base, growth, staff_cost)
    if is_ranked:
        _require_ranking(asked, replications)
    under_all = study.scenario(base)
    if under_all.changes:
        study = with_scenario(with_room_for(study, [under_all]), under_all)
    study = with_room_for(study, asked.values())
    fit = load_fit(fit) if isinstance(fit, str | os.PathLike) else fit
    every = {"baseline": study.scenario(None)} | asked
    changed = {name: with_scenario(study, scenario) for name, scenario in every.items()}
    _require_room(changed.values(), interval_min, replications)
    preferences = {name: preferences_for(own, fit, rewards) for name, own in changed.items()}
    # All are made before any is run, so that a scenario with too many passengers is refused at once.
    simulators = {name: preferences[name].simulator(own) for name, own in changed.items()}
    runs = {
        name: run_varied_days(
            simulators[name],
            scenario,
            preferences[name],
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
        notices += (f"With fewer than {ENOUGH_FOR_90} simulations, fewer than nine in ten fall in a range.",)
    comparison = pd.concat([_compare(runs["baseline"], runs[name]) for name in asked], ignore_index=True)
    by_capacity = pd.DataFrame({"scenario": []})
    if is_ranked:
        ranking = rank(runs, under_all, terms, with_flips=vary_capacity, workers=workers, progress=progress)
        return WhatIf(comparison, runs, by_capacity, notices + ranking.notices, ranking)
    if vary_capacity:
        by_scenario = {name: sensitivity(run, workers, progress) for name, run in runs.items()}
        by_capacity = pd.concat(by_scenario, names=["scenario"]).reset_index(level=0)
    return WhatIf(comparison, runs, by_capacity.reset_index(drop=True), notices)


def are_options(scenarios: Iterable[Scenario], base: object, growth: float | None, staff_cost: float) -> bool:
    """Returns whether a what-if with these arguments ranks its scenarios."""
    return bool(base or growth or staff_cost) or any(scenario.costs for scenario in scenarios)


def _require_room(studies: Iterable[Study], interval_min: float, replications: int) -> None:
    """Refuses more runs than can be kept, of one study or of all together."""
    cells = sum(kept_cells(own, bins_for(own, interval_min, replications)) for own in studies)
    if replications * cells > MAX_COMPARED_CELLS:
        remedy = "Compare fewer at once, or use fewer {} or a longer {}."
        raise InputError(
            f"Together, the scenarios make over {MAX_COMPARED_CELLS:,} counts.",
            Message(remedy, Setting("replications"), Setting("interval_min")),
        )


def _require_ranking(asked: Mapping[str, Scenario], replications: int) -> None:
    if replications == 1:
        raise InputError(
            "Options cannot be told apart on one simulated day.",
            Message("Use {}.", Setting("replications", 40)),
        )
    if asked.keys() == {"baseline"}:
        raise InputError(
            "There is no option but to do nothing.", Message("Name another with {}.", Setting("scenarios"))
        )


def _distinct(study: LoadedStudy, names: Sequence[PathLike | Sequence[PathLike]]) -> dict[str, Scenario]:
    scenarios: dict[str, Scenario] = {}
    for scenario in map(study.scenario, names):
        first = scenarios.setdefault(scenario.name.casefold(), scenario)
        if [listed.change for listed in first.changes] != [listed.change for listed in scenario.changes]:
            raise InputError(f"Two scenarios are called '{scenario.name}'.", "Rename one file.")
    if not scenarios:
        raise InputError("There is no scenario to compare.", Message("Pass {}.", Setting("scenarios")))
    return {scenario.name: scenario for scenario in scenarios.values()}


def _figures(
    measures: Measures, facilities: Queues, totals: Mapping[str, float], study: Study
) -> dict[tuple[str, str], float]:
    """Returns one run's figures, or several runs' means, by area and measure."""
    by_area = {
        "occupancy": measures.occupancy.mean(axis=1),
        "peak_occupancy": measures.occupancy.max(axis=1),
        "throughput": measures.throughput.sum(axis=1),
        "wait_min": ratio((measures.wait * measures.waiters).sum(axis=1), measures.waiters.sum(axis=1)),
        "peak_wait_min": np.where(measures.is_busy, measures.wait, 0).max(axis=1),
    }
    by_facility = {name: values[:, 0] for name, values in facilities._asdict().items() if name != "queued"}
    figures = {(WHOLE, name): value for name, value in totals.items()}
    for places, by_place in ((measures.areas, by_area), (study.terminal.facility_index, by_facility)):
        for row, place in enumerate(places):
            figures |= {(place, name): values[row] for name, values in by_place.items()}
    return figures


def _by_day(run: Run) -> pd.DataFrame:
    return pd.DataFrame(
        [_figures(day.measures, day.whole, day.totals, run.study) for day in run.replications]
    )


def _means(run: Run, by_day: pd.DataFrame) -> pd.Series:
    """Returns the figures of the run's own tables. A peak is each day's own, averaged."""
    whole = pooled([day.whole for day in run.replications])
    means = pd.Series(_figures(run.mean, whole, run.totals, run.study)).set_axis(by_day.columns)
    is_peak = [measure.startswith("peak_") and place != WHOLE for place, measure in by_day.columns]
    return means.mask(is_peak, by_day.mean())


def _compare(baseline: Run, other: Run) -> pd.DataFrame:
    """Returns a scenario's rows of the comparison. What it adds is empty in the baseline.

    At a place that nobody uses, the waits are 0, as in wait.csv. A share within target, or a wait of a whole
    stage, means nothing without passengers, and then has no row.
    """
    days_before = _by_day(baseline)
    days_after = _by_day(other)
    before = _means(baseline, days_before)
    after = _means(other, days_after)
    columns = days_after.columns
    before = before.reindex(columns)
    days_before = days_before.reindex(columns=columns)
    can_be_zero = [place != WHOLE and measure != "within_target" for place, measure in columns]
    for means, days in ((before, days_before), (after, days_after)):
        is_unused = means.isna().to_numpy() & can_be_zero
        means[is_unused] = 0.0
        days.loc[:, is_unused] = 0.0
    low, high = interval_90((days_after - days_before).to_numpy(), (after - before).to_numpy())
    table = pd.DataFrame(
        {
            "scenario": other.scenario.name,
            "area": [place for place, _ in columns],
            "measure": [measure for _, measure in columns],
            "baseline": before.to_numpy(),
            "value": after.to_numpy(),
            "difference": (after - before).to_numpy(),
            "low": low,
            "high": high,
        }
    )
    return table.dropna(subset="difference")
