"""The plan beside what opens today, each with its roster, on the same simulated days."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from calibration.workers import Progress
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.shifts import Shift
from terminal_sim.domain.steps import over_intervals
from terminal_sim.domain.study import Study
from terminal_sim.planning.lanes.choice import ChosenPlan, share_on_target
from terminal_sim.planning.lanes.days import Days
from terminal_sim.planning.lanes.draft import PlanLimits
from terminal_sim.planning.lanes.supply import most_in_slots
from terminal_sim.planning.lanes.survey import Survey
from terminal_sim.planning.roster.roster import Roster, roster_for
from terminal_sim.planning.roster.staffing import servers_with

PLAN, ROSTER, TODAY = "plan", "roster", "today"


class RosterTerms(NamedTuple):
    """What a roster is made of."""

    shifts: Sequence[Shift]
    absence: float
    kinds: Sequence[str]


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The plan beside today's hours.

    Attributes:
        outcomes: By `case`, its `server_hours`, those who `missed` their flight and the share of
            `runs_on_target`. The cases are the "plan", what its "roster" can open, and "today".
        servers_today: By [planned facility, slot].
        roster: That of the plan. It and `roster_today` are None without shifts.
    """

    outcomes: pd.DataFrame
    servers_today: pd.DataFrame
    roster: Roster | None
    roster_today: Roster | None


def compare(
    choice: ChosenPlan,
    today: Study,
    terms: RosterTerms,
    days: Days,
    survey: Survey,
    limits: PlanLimits,
    progress: Progress,
) -> Comparison:
    """Covers the plan and today's hours with shifts, and runs both on the days that confirmed the plan."""
    slots = days.supply.slots
    fresh = days.fresh(len(choice.run.replications))

    def outcome(study: Study, task: str) -> dict[str, float]:
        trials = days.trials(days.preferences.simulator(study), fresh, task, progress)
        steps = capacities(study)
        open_slots = sum(over_intervals(steps[index], slots)[0].sum() for index in days.planned)
        return {
            "server_hours": round(float(open_slots) * slots.step_s / 3600, 6),
            "missed": float(np.mean([trial.missed for trial in trials])),
            "runs_on_target": share_on_target(np.array([trial.misses_target for trial in trials])),
        }

    chosen = choice.rules[choice.rules["is_chosen"]].iloc[0]
    outcomes = {PLAN: chosen[["server_hours", "missed", "runs_on_target"]].to_dict()}
    servers_today = most_in_slots(capacities(today), slots)
    roster = roster_today = None
    if terms.shifts:
        given = days, terms.kinds, terms.shifts, terms.absence
        roster = roster_for(choice.servers, *given, "Choosing shifts", progress)
        roster_today = roster_for(servers_today, *given, "Choosing shifts for today's hours", progress)
        present = {kind: (1 - terms.absence) * roster.at_work.loc[kind].to_numpy() for kind in terms.kinds}
        staffed = servers_with(present, choice.servers, days, survey, limits)
        outcomes[ROSTER] = outcome(days.with_plan(staffed), "Confirming the roster with its breaks")
    outcomes[TODAY] = outcome(today, "Simulating today's hours")
    names = [days.study.terminal.facilities[index].id for index in days.planned]
    return Comparison(
        pd.DataFrame({"case": case} | figures for case, figures in outcomes.items()),
        pd.DataFrame(servers_today[days.planned], names),
        roster,
        roster_today,
    )
