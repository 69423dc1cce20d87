"""A plan on fresh days beside everything open, and the choice of the plan that is written."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from calibration.workers import Progress
from terminal_sim.metrics.replication import Replication
from terminal_sim.planning.lanes.days import Days, EverythingOpen, Trial, more_missed, tolerated_loss
from terminal_sim.planning.lanes.planner import Planner, avoidable_misses
from terminal_sim.planning.lanes.survey import Survey
from terminal_sim.planning.run import Run

RULES = ("backlog", "backlog, more cautious", "backlog, still more cautious", "backlog, most cautious")
"""The names of the plans, each of which is made only if the one before it is not confirmed."""
EVERYTHING_OPEN = "everything open"
MOST_FRESH_DAYS = 400
DOUBT = 0.1
"""How often a plan that fails half as often again as it may would be allowed to look as good by chance."""


type OnFreshDays = Callable[[np.ndarray, int, Sequence[Replication]], Run]
"""Runs a plan on so many fresh days, of which it is given those that have been run already."""


class FreshDays(NamedTuple):
    """What passengers got from a plan, without the large tables of its run."""

    servers: np.ndarray
    misses: np.ndarray
    """[day, facility, hour]: whether a planned facility missed its target."""
    missed: np.ndarray
    """By day, the passengers who missed their flight."""


class Confirmation(NamedTuple):
    """How a plan did on the fresh days."""

    fresh: FreshDays
    figures: dict[str, float | bool]
    everything_open: dict[str, float | bool]
    avoidable: np.ndarray
    """[facility, hour]: whether it ever missed the target where everything open met it."""
    loses_more: bool


class ChosenPlan(NamedTuple):
    rules: pd.DataFrame
    """A row for each plan that may be chosen."""
    everything_open: pd.Series
    servers: np.ndarray
    run: Run


class Chooser:
    """Confirms plans on fresh days. A run can keep `most_days` of those."""

    def __init__(
        self,
        days: Days,
        survey: Survey,
        on_fresh_days: OnFreshDays,
        confidence: float,
        most_days: int,
        progress: Progress,
    ) -> None:
        self._days = days
        self._survey = survey
        self._on_fresh_days = on_fresh_days
        self._most_days = min(MOST_FRESH_DAYS, most_days)
        self._confidence = confidence
        self._everything_open = EverythingOpen(days, survey.available, progress)
        self._latest: tuple[np.ndarray, Run] | None = None
        """The servers that were last run, and their run. A run of many days is large, so no other is kept."""

    def choose(self, planner: Planner, replications: int, *, may_open_everything: bool) -> ChosenPlan:
        """Confirms ever more cautious plans until one does what can be done, and returns the best."""
        last = self._confirm(planner.first_plan(), replications)
        tried = {RULES[0]: last}
        for rule in RULES[1:]:
            if _is_adequate(last):
                break
            servers = planner.more_cautious_plan(last.avoidable, loses_more=last.loses_more)
            if not np.array_equal(servers, last.fresh.servers):
                last = tried[rule] = self._confirm(servers, len(last.fresh.missed))
        if not last.figures["is_met"]:  # the report then says how often everything open meets the target
            tried = {rule: self._judge(own.fresh, on_all_days=True) for rule, own in tried.items()}
            *_, last = tried.values()
        rows = [{"rule": rule} | own.figures for rule, own in tried.items()]
        everything_open = {"rule": EVERYTHING_OPEN} | last.everything_open
        rules = _with_choice(pd.DataFrame([*rows, everything_open] if may_open_everything else rows))
        rule = rules.loc[rules["is_chosen"], "rule"].iloc[0]
        if rule == EVERYTHING_OPEN:
            available = self._survey.available
            run = self._run(available, len(last.fresh.missed))
            return ChosenPlan(rules, pd.Series(everything_open), available, run)
        chosen = tried[rule]
        beside = pd.Series({"rule": EVERYTHING_OPEN} | chosen.everything_open)
        servers = chosen.fresh.servers
        return ChosenPlan(rules, beside, servers, self._run(servers, len(chosen.fresh.missed)))

    def _run(self, servers: np.ndarray, count: int) -> Run:
        """Returns a plan's run on so many fresh days. It simulates those that the latest run lacks."""
        earlier: Sequence[Replication] = ()
        if self._latest and np.array_equal(servers, self._latest[0]):
            earlier = self._latest[1].replications[:count]
            if len(self._latest[1].replications) == count:
                return self._latest[1]
        self._latest = None  # which frees its memory for the next
        self._latest = servers, self._on_fresh_days(servers, count, earlier)
        return self._latest[1]

    def _fresh_days(self, servers: np.ndarray, count: int) -> FreshDays:
        days = self._run(servers, count).replications
        is_planned = np.isin(np.arange(len(servers)), self._days.planned)[:, None]
        misses = np.array([day.misses_target & is_planned for day in days])
        return FreshDays(servers, misses, np.array([day.totals["missed"] for day in days]))

    def _confirm(self, servers: np.ndarray, count: int) -> Confirmation:
        """Runs a plan on fresh days, and on twice as many while it may have met its target only by luck."""
        confirmation = self._judge(self._fresh_days(servers, count))
        failures = round((1 - confirmation.figures["runs_on_target"]) * count)
        may_be_luck = scipy.special.bdtr(failures, count, 1.5 * (1 - self._confidence)) > DOUBT
        if confirmation.figures["is_met"] and may_be_luck and 2 * count <= self._most_days:
            return self._confirm(servers, 2 * count)
        return confirmation

    def _judge(self, plan: FreshDays, *, on_all_days: bool = False) -> Confirmation:
        """Sets a plan's fresh days beside everything open.

        Unless it is run `on_all_days`, everything open is run on the paired days and on those on which the
        plan missed the target. It is taken to meet the target on the others.
        """
        days = self._days
        servers, misses, missed = plan
        figures = self._figures(servers, misses, float(missed.mean()))
        fresh = days.fresh(len(misses))
        is_off_target = misses.any(axis=(1, 2))
        paired = self._everything_open.on(fresh[: days.paired_days])
        is_compared = is_off_target | (np.arange(len(fresh)) < len(paired)) | on_all_days
        compared = np.flatnonzero(is_compared).tolist()
        trials = self._everything_open.on([fresh[number] for number in compared])
        by_day: dict[int, Trial] = dict(zip(compared, trials, strict=True))

        open_misses = np.zeros_like(misses)
        avoidable = np.zeros_like(misses)
        for number, trial in by_day.items():
            open_misses[number] = trial.misses_target
            avoidable[number] = avoidable_misses(misses[number], trial, self._survey.pools)
        more = more_missed(missed, is_off_target, by_day)
        standard_error = more.std() / np.sqrt(len(more))
        loses_more = bool(more.mean() - standard_error > tolerated_loss(paired))
        figures["is_as_good_as_open"] = self._is_enough(share_on_target(avoidable)) and not loses_more
        open_missed = max(0.0, float(missed.mean() - more.mean()))
        beside = self._figures(self._survey.available, open_misses, open_missed)
        beside["is_as_good_as_open"] = True
        return Confirmation(plan, figures, beside, avoidable.any(axis=0), loses_more)

    def _figures(self, servers: np.ndarray, misses: np.ndarray, missed: float) -> dict[str, float | bool]:
        return _server_hours(self._days, servers) | {
            "missed": round(missed, 6),
            "runs_on_target": share_on_target(misses),
            "hours_off_target": float(misses.sum(axis=(1, 2)).mean()),
            "is_met": self._is_enough(share_on_target(misses)),
        }

    def _is_enough(self, share_of_days: float) -> bool:
        return share_of_days >= self._confidence - 1e-9


def share_on_target(misses: np.ndarray) -> float:
    """Returns the share of days without any of the misses, which are by [day, facility, hour]."""
    return float(np.mean(~misses.any(axis=(1, 2))))


def _is_adequate(plan: Confirmation) -> bool:
    """Returns whether the plan does what everything open can do."""
    could_meet_target = plan.everything_open["is_met"]
    return bool(plan.figures["is_as_good_as_open"] and (plan.figures["is_met"] or not could_meet_target))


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
