"""Options in the order of the rule, with their service, costs and years of capacity."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from calibration.errors import some
from calibration.workers import Progress, Workers
from terminal_sim.planning.options.costs import Terms, bill, days_in
from terminal_sim.planning.options.flips import Flips, flip_points
from terminal_sim.planning.options.rule import (
    NEGLIGIBLE_SHARE,
    as_good_as_the_best,
    beyond_allowance,
    difference,
    in_order,
)
from terminal_sim.planning.options.stakes import kinds_at_stake
from terminal_sim.planning.options.years import years_of_capacity
from terminal_sim.planning.run import Run
from terminal_sim.planning.targets import facilities_with_targets
from terminal_sim.scenarios.scenario import Scenario


@dataclass(frozen=True, eq=False, repr=False)
class Ranking:
    """A what-if's scenarios as options, of which `baseline` is to do nothing. Passengers are for one day.

    Attributes:
        options: A row for each, the recommended one first.
        pairs: For each two, the `difference` in their shortfalls with its 90% interval, and `is_clear`.
        flips: Where the recommendation flips, if that was asked for.
        base: The scenario that lies under all of them.
        kinds: Those of the desks, lanes and belts that the options change.
        negligible: The difference in the shortfall below which two options serve alike.
    """

    options: pd.DataFrame
    pairs: pd.DataFrame
    flips: Flips | None
    base: Scenario
    terms: Terms
    kinds: tuple[str, ...]
    negligible: float
    notices: tuple[str, ...]

    @property
    def recommended(self) -> str:
        return self.options["option"].iloc[0]


def rank(
    runs: Mapping[str, Run],
    base: Scenario,
    terms: Terms,
    *,
    with_flips: bool,
    workers: Workers,
    progress: Progress,
) -> Ranking:
    """Returns the ranking of runs that were made on the same days. The first is the baseline."""
    baseline = runs["baseline"]
    days = days_in(baseline)
    passengers = baseline.totals["passengers"] / days
    shortfalls = {name: shortfalls_of(run) / days for name, run in runs.items()}
    bills = {name: bill(run, baseline, terms) for name, run in runs.items()}
    order = in_order(shortfalls, {name: own.price() for name, own in bills.items()}, passengers)
    level = as_good_as_the_best(shortfalls, passengers)
    kinds = kinds_at_stake(baseline.study, (run.study for run in runs.values()))

    rows = [
        {
            "rank": number,
            "option": name,
            "serves_as_well_as_best": name in level,
            "shortfall": shortfalls[name].mean(),
            **_service(runs[name], days),
            **bills[name]._asdict(),
            "cost_per_year": bills[name].per_year,
        }
        for number, name in enumerate(order, 1)
    ]
    options = pd.DataFrame(rows)
    if terms.growth and kinds:
        options = options.join(years_of_capacity(runs, kinds, terms.growth, workers, progress), on="option")
    pairs = pd.DataFrame(
        [
            (first, second, *difference(shortfalls[first], shortfalls[second], passengers))
            for first, second in combinations(order, 2)
        ],
        columns=["option", "other", "difference", "low", "high", "is_clear"],
    )
    flips = flip_points(runs, shortfalls, passengers, bills, kinds, workers, progress) if with_flips else None
    return Ranking(
        options, pairs, flips, base, terms, tuple(kinds), NEGLIGIBLE_SHARE * passengers, _unpriced(runs)
    )


def shortfalls_of(run: Run) -> np.ndarray:
    """Returns the shortfall of each of a run's replications."""
    terminal = run.study.terminal
    return np.array(
        [beyond_allowance(terminal, day.hourly).sum() + day.totals["missed"] for day in run.replications]
    )


def _service(run: Run, days: int) -> dict[str, object]:
    """Returns the parts of the shortfall, the facility with the most of it, and the time spent in queues."""
    terminal = run.study.terminal
    rows = facilities_with_targets(terminal)
    beyond = np.mean([beyond_allowance(terminal, day.hourly).sum(axis=1) for day in run.replications], axis=0)
    queued_min = np.mean(
        [np.nansum((day.whole.mean_wait_min * day.whole.queued)[rows]) for day in run.replications]
    )
    return {
        "beyond_allowance": beyond.sum() / days,
        "missed": run.totals["missed"] / days,
        "worst_facility": terminal.facilities[beyond.argmax()].id if beyond.any() else None,
        "mean_wait_min": queued_min / max(1, run.totals["passengers"]),
    }


def _unpriced(runs: Mapping[str, Run]) -> tuple[str, ...]:
    free = [f"'{name}'" for name, run in runs.items() if run.scenario.changes and not run.scenario.costs]
    if not free:
        return ()
    return (f"No `cost` is stated for {some(free)}, so no capital or running cost is counted there.",)
