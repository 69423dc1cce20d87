"""The plans side by side on fresh days, and the choice between them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from calibration.workers import Progress
from terminal_sim.planning.lanes.days import Days, Trial, tolerated_loss
from terminal_sim.planning.lanes.planner import avoidable_misses
from terminal_sim.planning.lanes.pools import Pool
from terminal_sim.planning.lanes.survey import Survey

EVERYTHING_OPEN = "everything open"
MOST_FRESH_DAYS = 400
DOUBT = 0.1
"""How often a plan that fails half as often again as it may would be allowed to look as good by chance."""


class Comparison(NamedTuple):
    rules: pd.DataFrame
    """A row for each plan that may be chosen."""
    everything_open: pd.Series
    days: int


def compare(
    days: Days,
    survey: Survey,
    plans: Mapping[str, np.ndarray],
    replications: int,
    confidence: float,
    progress: Progress,
) -> Comparison:
    """Runs the plans and everything open on fresh days, and chooses one of the plans.

    While the chosen plan may have met its target only by luck, the days are doubled.
    """
    tried = {**plans, EVERYTHING_OPEN: survey.available}
    trials: dict[str, list[Trial]] = {rule: [] for rule in tried}
    count = replications
    while True:
        fresh = days.fresh(count)[len(trials[EVERYTHING_OPEN]) :]
        for rule, servers in tried.items():
            trials[rule] += days.trials(servers, fresh, f"Confirming on fresh days: {rule}", progress)
        rows = pd.DataFrame(
            {"rule": rule}
            | _server_hours(days, servers)
            | _outcome(trials[rule], trials[EVERYTHING_OPEN], survey.pools, confidence)
            for rule, servers in tried.items()
        )
        rules = _with_choice(rows[rows["rule"].isin(list(plans))])
        chosen = rules[rules["is_chosen"]].iloc[0]
        if 2 * count > MOST_FRESH_DAYS or not _may_be_luck(chosen, count, confidence):
            return Comparison(rules, rows.iloc[-1], count)
        count *= 2


def _may_be_luck(plan: pd.Series, count: int, confidence: float) -> bool:
    failures = round((1 - plan["runs_on_target"]) * count)
    return plan["is_met"] and scipy.special.bdtr(failures, count, 1.5 * (1 - confidence)) > DOUBT


def _with_choice(rules: pd.DataFrame) -> pd.DataFrame:
    """Marks the leanest plan that does what can be done, or else the one that loses the fewest passengers."""
    is_met, is_as_good = rules["is_met"], rules["is_as_good_as_open"]
    ranked = rules.round({"missed": 0}).sort_values(["missed", "hours_off_target", "server_hours"])
    for is_adequate in (is_met & is_as_good, is_met, is_as_good):
        if is_adequate.any():
            ranked = rules[is_adequate].sort_values("server_hours", kind="stable")
            break
    return rules.assign(is_chosen=rules.index == ranked.index[0])


def _server_hours(days: Days, servers: np.ndarray) -> dict[str, float]:
    """Counts what the plan's file holds, in which a closure may cut into a slot."""
    terminal = days.study.terminal
    by_facility = np.zeros(len(servers))
    for opening in days.openings(servers):
        hours = (opening.end_s - opening.start_s) / 3600
        by_facility[terminal.facility_index[opening.facility]] += opening.servers * hours
    by_stage = {
        f"{stage.id}_server_hours": by_facility[terminal.of_kind(stage.process)].sum()
        for stage in terminal.stages
        if set(terminal.of_kind(stage.process)) & set(days.planned)
    }
    return {"server_hours": by_facility.sum(), **by_stage}


def _outcome(
    trials: Sequence[Trial], everything_open: Sequence[Trial], pools: Sequence[Pool], confidence: float
) -> dict[str, float | bool]:
    pairs = list(zip(trials, everything_open, strict=True))
    on_target = np.mean([not trial.misses_target.any() for trial in trials])
    keeps_up = np.mean([not avoidable_misses(trial, other, pools).any() for trial, other in pairs])
    more_missed = np.array([trial.missed - other.missed for trial, other in pairs])
    standard_error = more_missed.std() / np.sqrt(len(pairs))
    loses_more = more_missed.mean() - standard_error > tolerated_loss(everything_open)
    return {
        "missed": float(np.mean([trial.missed for trial in trials])),
        "runs_on_target": float(on_target),
        "hours_off_target": float(np.mean([trial.misses_target.sum() for trial in trials])),
        "is_met": bool(on_target >= confidence - 1e-9),
        "is_as_good_as_open": bool(keeps_up >= confidence - 1e-9 and not loses_more),
    }
