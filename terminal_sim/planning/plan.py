"""The fewest lane-hours and desk-hours that meet a waiting target."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from calibration.errors import InputError, Message, Setting, require_range, require_whole
from calibration.storage.writing import PathLike
from calibration.workers import Progress, Workers, quiet, require_seed_and_workers
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.capacity import with_plan
from terminal_sim.domain.clock import DAY_S, TimeBins
from terminal_sim.domain.demand import CountError
from terminal_sim.domain.errors import choices
from terminal_sim.domain.fitted_pace import usual_openings
from terminal_sim.domain.hours import Opening
from terminal_sim.domain.study import Study, require_study
from terminal_sim.domain.values import spelling
from terminal_sim.engine.preferences import Preferences, preferences_for
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.terminal.plan_table import plan_table
from terminal_sim.metrics.replication import Replication
from terminal_sim.planning.lanes.choice import Chooser
from terminal_sim.planning.lanes.days import Days
from terminal_sim.planning.lanes.draft import PlanLimits
from terminal_sim.planning.lanes.planner import Planner
from terminal_sim.planning.lanes.survey import survey
from terminal_sim.planning.roster.comparison import Comparison, RosterTerms, compare
from terminal_sim.planning.roster.inputs import read_inputs
from terminal_sim.planning.roster.roster import Roster
from terminal_sim.planning.run import MAX_REPLICATIONS, Run, bins_for, most_replications, run_varied_days
from terminal_sim.planning.sensitivity import sensitivity
from terminal_sim.scenarios.applying import with_room_for, with_scenario

MAX_DAYS = 32
MOST_ABSENCE = 0.5
MISSES_TARGET = "This plan misses its target."


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """What `plan` returns.

    Attributes:
        openings: The `servers` to open at each `facility` from `start` to `end`. If the plan misses its
            target, a `warning` says so in each row.
        rules: By `rule`: its `server_hours`, also by stage; those who `missed` their flight; the share
            of fresh `runs_on_target`; whether that `is_met`; and whether the rule's plan `is_chosen`.
            Everything open has a row too, unless it breaks a limit on staff.
        everything_open: That row, in any case.
        run: The chosen plan on those fresh days.
        sensitivity: The waits if the assumed capacities are a fifth lower or higher, as `whatif` gives them.
        comparison: The plan beside today's hours, with the rosters of both. It is None unless `shifts` or
            `today` is given.
        notices: What the user should know about the inputs.
    """

    command = "plan"

    openings: pd.DataFrame
    rules: pd.DataFrame
    everything_open: pd.Series
    run: Run
    sensitivity: pd.DataFrame
    notices: tuple[str, ...]
    slots: TimeBins
    servers: pd.DataFrame
    usual: pd.DataFrame
    """Both are [planned facility, slot]: the plan, and the servers without one."""
    settings: dict[str, Any]
    comparison: Comparison | None
    inputs: dict[str, str]
    """The fingerprints of the files of shifts and of today's plan."""

    @property
    def roster(self) -> Roster | None:
        """The cheapest shifts that cover the plan, if `shifts` is given."""
        return self.comparison.roster if self.comparison else None

    @property
    def chosen(self) -> pd.Series:
        return self.rules[self.rules["is_chosen"]].iloc[0]

    @property
    def is_met(self) -> bool:
        """Whether enough fresh runs met the target at every planned facility in every hour."""
        return bool(self.chosen["is_met"])


def plan(
    study: LoadedStudy,
    *,
    scenario: PathLike | Sequence[PathLike] | None = None,
    fit: Fit | PathLike | None = None,
    rewards: PathLike | None = None,
    kinds: str | Sequence[str] = (),
    target_min: float | None = None,
    target_share: float | None = None,
    confidence: float = 0.9,
    min_open_min: float = 60,
    max_staff: float | Mapping[str, float] | None = None,
    keep_hours: bool = False,
    expected_day: bool = False,
    shifts: PathLike | None = None,
    absence: float = 0,
    today: PathLike | None = None,
    replications: int = 100,
    interval_min: float = 5,
    seed: int = 0,
    workers: Workers = None,
    progress: Progress = quiet,
) -> Plan:
    """Choose how many desks and lanes to open in each quarter of an hour.

    A plan is made, mended on trial days, and confirmed on fresh varied days, as in `whatif`. If even
    everything open misses the target, the plan does about as well as that. Check `is_met` before you use it.

    Args:
        study: What `load_study` returned. A facility's `servers` are the most that it can open.
        kinds: The kinds of facility to plan. By default, every kind of desk, lane and booth is planned.
        target_min: The wait to keep to. By default, each kind's own under `standards`.
        target_share: The share of each facility's passengers in each hour who must wait no longer, such as
            0.9. By default it too is each kind's own.
        confidence: The share of runs that must meet the target everywhere.
        min_open_min: The shortest time for which a desk or lane stays open.
        max_staff: The most at work at one time: in all, or by kind of facility, where "all" is all kinds.
        keep_hours: Never open outside a facility's hours, even if passengers find everything closed.
        expected_day: Plan for the expected demand, and not for days that vary as much as the counts did.
        shifts: A table of the kinds of shift, with `length_h`, `break_min` and `cost_per_h`. The plan is then
            covered with the cheapest roster of them, and so are today's hours.
        absence: The share of the rostered staff who may be absent, such as 0.05.
        today: The opening plan that is worked today. Unlike the study's own, which is the default, it is
            only compared with, and is no limit on what may open.
        replications: The fresh runs that confirm each plan. More are added while it may pass only by luck.

    The other arguments are those of `run`.
    """
    require_study(study)
    require_seed_and_workers(seed, workers)
    require_range(Setting("confidence"), confidence, 0.5, 0.99)
    require_range(Setting("min_open_min"), min_open_min, 0, 1440)
    require_whole(Setting("replications"), replications, 10, MAX_REPLICATIONS)
    require_range(Setting("absence"), absence, 0, MOST_ABSENCE)
    if absence and shifts is None:
        raise InputError(
            Message("{} is an allowance in the roster, and there is none.", Setting("absence")),
            Message("Pass {} too.", Setting("shifts")),
        )
    inputs = read_inputs(study, shifts, today)
    chosen = study.scenario(scenario)
    changed = with_scenario(with_room_for(study, [chosen]), chosen)
    if changed.end_s - changed.start_s > MAX_DAYS * DAY_S:
        remedy = Message("Choose some with {} and {}.", Setting("first_day"), Setting("last_day"))
        raise InputError(f"One plan holds at most {MAX_DAYS} days.", remedy)
    most_days = most_replications(changed, bins_for(changed, interval_min, replications))
    asked = [kinds] if isinstance(kinds, str) else kinds
    planned_kinds = [_kind(changed, name, Setting("kinds")) for name in asked]
    planned_kinds = list(dict.fromkeys(planned_kinds or changed.terminal.queue_kinds))
    if not planned_kinds:
        raise InputError("The terminal has no desk or lane to plan.", "Add a stage with a queue.")
    changed = _with_targets(changed, planned_kinds, target_min, target_share)
    caps = _caps(changed, max_staff, planned_kinds)
    planned = [n for n, facility in enumerate(changed.terminal.facilities) if facility.kind in planned_kinds]
    preferences = preferences_for(_with_placeholder_plan(changed, planned), fit, rewards)
    if expected_day:
        calm = {
            zone: demand.model_copy(update={"error": CountError()})
            for zone, demand in preferences.demand.items()
        }
        preferences = replace(preferences, demand=calm)
    changed = _with_fitted_sizes(changed, preferences, planned)
    days = Days(changed, preferences, planned, keep_hours, seed, workers)
    limits = PlanLimits(min_open_min, caps)
    surveyed = survey(days, progress)
    planner = Planner(days, surveyed, limits, confidence, progress)

    def on_fresh_days(servers: np.ndarray, count: int, earlier: Sequence[Replication]) -> Run:
        return run_varied_days(
            days.simulator(servers),
            chosen,
            preferences,
            replications=count,
            interval_min=interval_min,
            seed=seed,
            workers=workers,
            task="Confirming the plan on fresh days",
            progress=progress,
            earlier=earlier,
        )

    may_open_everything = bool((limits.spare_staff(days, surveyed.available) >= 0).all())
    chooser = Chooser(days, surveyed, on_fresh_days, confidence, most_days, progress)
    with threadpool_limits(1):  # numpy's own threads would spin idly on the cores that the days need
        choice = chooser.choose(planner, replications, may_open_everything=may_open_everything)
        by_capacity = sensitivity(choice.run, workers, progress, days.paired_days // 2)
    rules, everything_open, servers, run = choice
    comparison = None
    if shifts is not None or today is not None:
        as_today = preferences.with_usual_servers(replace(changed, openings=inputs.today))
        terms = RosterTerms(inputs.shifts, absence, planned_kinds)
        comparison = compare(choice, as_today, terms, days, surveyed, limits, progress)
    openings = plan_table(changed, chosen, days.openings(servers))
    if not rules.loc[rules["is_chosen"], "is_met"].all():
        openings["warning"] = MISSES_TARGET
    names = [changed.terminal.facilities[index].id for index in planned]
    return Plan(
        openings=openings,
        everything_open=everything_open,
        rules=rules,
        run=run,
        sensitivity=by_capacity,
        notices=tuple(dict.fromkeys([*run.notices, *inputs.notices])),
        slots=days.supply.slots,
        servers=pd.DataFrame(servers[planned], names),
        usual=pd.DataFrame(days.supply.usual[planned], names),
        settings={
            "kinds": planned_kinds,
            "confidence": confidence,
            "min_open_min": min_open_min,
            "max_staff": caps,
            "keep_hours": keep_hours,
            "expected_day": expected_day,
            "shifts": [shift._asdict() for shift in inputs.shifts],
            "absence": absence,
        },
        comparison=comparison,
        inputs=inputs.fingerprints,
    )


def _with_placeholder_plan(study: Study, planned: Sequence[int]) -> Study:
    """Returns the study with some plan for the facilities, so that no notice says that they lack one."""
    facilities = (study.terminal.facilities[index] for index in planned)
    return with_plan(study, (Opening(f.id, study.start_s, study.end_s, f.servers) for f in facilities))


def _with_fitted_sizes[S: Study](study: S, preferences: Preferences, planned: Sequence[int]) -> S:
    """Returns the study in which a facility may open as many as in the fitted days' busiest hour."""
    usual = usual_openings(study, preferences.paces)
    larger = []
    for facility in (study.terminal.facilities[index] for index in planned):
        most = max((opening.servers for opening in usual if opening.facility == facility.id), default=0)
        if most > facility.servers:
            larger.append(Opening(facility.id, -math.inf, math.inf, most))
    return replace(study, openings=(*larger, *study.openings))


def _kind(study: Study, name: str, setting: Setting) -> str:
    terminal = study.terminal
    known = {
        spelling(known_as): stage.process
        for stage in terminal.queue_stages
        for known_as in (stage.id, stage.process)
    }
    if spelling(name) not in known:
        raise InputError(
            Message("{}: '{}' is no kind of desk or lane.", setting, name),
            choices(name, terminal.queue_kinds),
        )
    return known[spelling(name)]


def _caps(
    study: Study, max_staff: float | Mapping[str, float] | None, planned: list[str]
) -> dict[str, float]:
    if max_staff is None:
        return {}
    given = max_staff if isinstance(max_staff, Mapping) else {"all": max_staff}
    caps = {
        name if name == "all" else _kind(study, name, Setting("max_staff")): float(most)
        for name, most in given.items()
    }
    for kind, most in caps.items():
        require_range(Setting("max_staff"), most, 0, 1_000_000)
        if kind not in ("all", *planned):
            raise InputError(
                Message("{} names {}, which is not planned.", Setting("max_staff"), kind),
                Message("Add {}, or drop it.", Setting("kinds", kind)),
            )
    return caps


def _with_targets[S: Study](study: S, kinds: list[str], target_min: float | None, share: float | None) -> S:
    given = {}
    if target_min is not None:
        require_range(Setting("target_min"), target_min, 0.1, 600)
        given["target_min"] = target_min
    if share is not None:
        require_range(Setting("target_share"), share, 0.01, 1)
        given["target_share"] = share
    standards = {kind: study.terminal.standard(kind).model_copy(update=given) for kind in kinds}
    terminal = study.terminal.model_copy(update={"standards": study.terminal.standards | standards})
    return replace(study, layout=replace(study.layout, terminal=terminal))
