"""The report of an opening plan, and of its roster if it has one."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import local_time
from terminal_sim.domain.study import Study
from terminal_sim.planning.plan import Plan
from terminal_sim.planning.roster.comparison import ROSTER, TODAY
from terminal_sim.planning.roster.roster import Roster
from terminal_sim.report import (
    basis,
    connections,
    maps,
    plan_findings,
    plan_plots,
    plan_roster,
    prediction_basis,
    run_findings,
    run_tables,
    service,
    trust,
)
from terminal_sim.report.basis import Row
from terminal_sim.report.document import Illustration, Report, Result, Section, Tables
from terminal_sim.report.executive_summary import ExecutiveSummary, KeyFigure, first_few
from terminal_sim.report.key_figures import (
    daily_totals,
    hourly_wait_figure,
    people_figure,
    usual_figures,
)
from terminal_sim.report.places import facility_name
from terminal_sim.report.plan_findings import days_on_target, kind_of_hours, units_of
from terminal_sim.report.plan_roster import money
from terminal_sim.report.summary import rows_of
from terminal_sim.report.words import about, capitalised, clock_of, counted, in_hours, listed, percent

MOST_IN_PICTURE, MOST_PANELS = 2, 24
FEW_HOURS = 10
INPUT_LABELS = {"shifts": "Kinds of shift", "today": "Today's opening plan"}
METHOD = (
    "The plan keeps up with a busy day's work over every stretch of time. It was made more cautious until it "
    "met the target on trial days, and was then run on fresh ones. If it failed there, a more cautious one "
    "was tried. Everything open is chosen if no plan does as well. Where the plan is confirmed, the figures "
    "for everything open are estimated from some of the same days."
)


class PlanReport(Report[Plan]):
    def __init__(self, result: Plan) -> None:
        super().__init__(result)
        self.title = "Opening plan" if result.is_met else "Opening plan that misses its target"

    @property
    def study(self) -> Study:
        return self.result.run.study

    def summarise(self) -> ExecutiveSummary:
        plan = self.result
        run = plan.run
        scenario = f" with '{run.scenario.name}'" if run.scenario.changes else ""
        ending = "when, and in which shifts" if plan.roster else "and when"
        stages = [stage.id for stage in plan_findings.planned_stages(plan)]
        costs = [*plan_findings.hours(plan), *plan_roster.of_today(plan)]
        findings = plan_findings.findings(plan)
        if plan.roster:
            costs.insert(0, plan_roster.of_cost(plan.roster))
        if plan.comparison and self._roster:
            findings.insert(1, plan_roster.of_service(plan, plan.comparison))
        has_varied_days = not plan.settings["expected_day"]
        return ExecutiveSummary(
            question=f"How many {units_of(plan)} should be open{scenario}, {ending}?",
            warnings=run.preferences.warnings,
            answer=self._answer(),
            key_figures=first_few(self._key_figures(), usual_figures(run)),
            confidence=trust.confidence(len(run.replications), run.preferences),
            actions=tuple(filter(None, self._actions())),
            costs=tuple(costs),
            caveats=(*trust.caveats(run, has_varied_days=has_varied_days), *plan_findings.caveats(plan)),
            would_change=tuple(filter(None, [run_findings.of_capacity(run, plan.sensitivity, stages)])),
            findings=tuple(findings),
        )

    def picture(self) -> Illustration | None:
        if self._in_picture:
            return plan_plots.open_over_time(self.result, self._in_picture)
        return plan_plots.open_by_hour(self.result)

    def details(self) -> list[Section]:
        return [self._plan(), *self._beside_today(), self._outcome()]

    def appendix(self) -> list[Section]:
        method = Section("How the plan was chosen", [METHOD], tables=[plan_findings.rules(self.result)])
        return [method, trust.TERMS]

    def basis(self) -> list[Row]:
        plan = self.result
        run = plan.run
        planned = f"For {listed(plan.settings['kinds'])}, in place of the hours below."
        rows = [prediction_basis.of_scenario(run.scenario, run.study), ("Opening plan", "Planned", planned)]
        for name, read in plan.inputs.items():
            rows.append((INPUT_LABELS[name], basis.GIVEN, f"From {basis.file_name(read)}."))
        return prediction_basis.of_prediction(run.study, run.preferences, rows)

    def figures(self) -> dict[str, Any]:
        plan = self.result
        run = plan.run
        made_by = prediction_basis.made_by(run.preferences, [run.scenario])
        made_by["inputs"] |= plan.inputs
        targets = {
            kind: self.study.terminal.standard(kind).model_dump(include={"target_min", "target_share"})
            for kind in plan.settings["kinds"]
        }
        rules = rows_of(plan.rules)
        chosen = next(rule for rule in rules if rule["is_chosen"])
        return {
            **run.settings,
            **made_by,
            **plan.settings,
            "scenario": run.scenario.name,
            "targets": targets,
            **{name: value for name, value in chosen.items() if name != "is_chosen"},
            **(plan_roster.figures(plan.comparison) if plan.comparison else {}),
            "rules": rules,
        }

    def tables(self) -> Tables:
        plan = self.result
        sensitivity = {"sensitivity": plan.sensitivity} if len(plan.sensitivity) else {}
        return {**plan_roster.files(plan), "openings": plan.openings, "rules": plan.rules, **sensitivity}

    def sheets(self) -> Tables:
        plan = self.result
        by_slot = plan.servers.T.set_axis(pd.Index(plan.slots.starts, name="time"))
        servers = by_slot.reset_index(allow_duplicates=True)
        return {**self.tables(), "servers": servers, **run_tables.for_planners(plan.run)}

    def parts(self) -> Mapping[str, Result]:
        return {"run": self.result.run}

    @property
    def _roster(self) -> Roster | None:
        """The roster, if it has any shift."""
        roster = self.result.roster
        return roster if roster and len(roster.shifts) else None

    @property
    def _is_roster_short(self) -> bool:
        comparison = self.result.comparison
        return bool(comparison and self._roster and not plan_roster.is_enough(self.result, comparison))

    @cached_property
    def _in_picture(self) -> list[str]:
        """The facilities of a plan that is small enough to be drawn whole. One that fails needs the map."""
        plan = self.result
        opened = [name for name in plan.servers.index if plan.servers.loc[name].any()]
        is_small = len(opened) <= MOST_IN_PICTURE and plan_plots.is_one_day(plan)
        return opened if plan.is_met and is_small and opened == plan_plots.varying(plan) else []

    def _answer(self) -> str:
        plan = self.result
        needed = f"where {percent(plan.settings['confidence'])} are needed"
        if not plan.is_met:
            return (
                f"This plan MISSES the target for waiting, above all at {self._worst_failure()}: it holds "
                f"everywhere on {days_on_target(plan, plan.chosen)} simulated days, {needed}."
            )
        if not plan_findings.used_stages(plan):
            return f"There is nothing to plan, since no passenger reaches the {units_of(plan)}."
        if plan.comparison and self._is_roster_short:
            held = days_on_target(plan, plan_roster.outcome(plan.comparison, ROSTER))
            return (
                "This roster misses the target for waiting, although its plan meets it: it holds everywhere "
                f"on {held} simulated days, {needed}."
            )
        hours = f"{_rounded_hours(plan.chosen)} {kind_of_hours(plan)}"
        opening = f"The plan meets the target for waiting with {hours}"
        if roster := self._roster:
            shifts = counted(roster.shifts["people"].sum(), "shift")
            opening = f"The roster costs {money(roster.cost)}, for {shifts} that meet the target for waiting"
        return f"{opening}, and the busiest place is {self._peak()}."

    def _worst_failure(self) -> str:
        """Names the facility with the weakest hour, and its hours that fail too often or else that one."""
        plan = self.result
        weak = plan_findings.weakest_hours(plan)
        own = weak[weak["facility"] == weak["facility"].iloc[0]]
        failing = own[own["runs_on_target"] < plan.settings["confidence"] - 1e-9]
        times = (failing.sort_index() if len(failing) else own.head(1))["time"].tolist()
        place = facility_name(self.study.terminal, own["facility"].iloc[0])
        return f"{place} {service.hours_in_words(plan.run, times)}"

    def _peak(self) -> str:
        """Says where the most are open at once, and the first stretch of time in which they are."""
        plan = self.result
        terminal = self.study.terminal
        name = str(plan.servers.max(axis=1).idxmax())
        opened = plan.servers.loc[name].to_numpy()
        slots = np.flatnonzero(np.diff(opened == opened.max(), prepend=False, append=False))[:2]
        first, end = (local_time(plan.slots.start_s + n * plan.slots.step_s, plan.slots.zone) for n in slots)
        when = service.from_and_to(first, end, clock_of(plan.slots))
        unit = plan_findings.unit_at(terminal, name)
        return f"{facility_name(terminal, name)}, with {counted(int(opened.max()), unit)} open {when}"

    def _key_figures(self) -> Iterator[KeyFigure]:
        plan = self.result
        comparison = plan.comparison
        other = plan_roster.outcome(comparison, TODAY) if comparison else plan.everything_open
        whose = "with today's hours" if comparison else "with everything open"
        worked = plan_roster.outcome(comparison, ROSTER) if comparison and self._roster else plan.chosen
        if plan_findings.used_stages(plan):
            yield KeyFigure(
                label=f"Simulated days on which the {'roster' if self._roster else 'plan'} holds the target",
                value=days_on_target(plan, worked),
                comparison=f"against {days_on_target(plan, other)} {whose}",
            )
        if comparison and comparison.roster_today and self._roster:
            today = f"against {money(comparison.roster_today.cost)} {whose}"
            yield KeyFigure(label="The roster's cost", value=money(self._roster.cost), comparison=today)
        yield KeyFigure(
            label=f"{capitalised(kind_of_hours(plan))} in the plan",
            value=_rounded_hours(plan.chosen),
            comparison=f"against {_rounded_hours(other)} {whose}",
        )
        yield from self._longest_wait()
        if self.study.terminal.has_departures:
            beside = f"against {about(other['missed'])} {whose}"
            yield people_figure("Passengers who miss their flight", daily_totals(plan.run, "missed"), beside)

    def _longest_wait(self) -> Iterator[KeyFigure]:
        run = self.result.run
        hours = service.busy_hours(run)
        hours = hours[hours["facility"].isin(self.result.servers.index)]
        if len(hours):
            worst = hours.iloc[hours["mean_wait_min"].argmax()]
            yield hourly_wait_figure(run, worst, "the plan's longest mean wait,")

    def _actions(self) -> Iterator[str]:
        plan = self.result
        opening = f"open the {units_of(plan)} at the times that openings.csv gives"
        if not plan.is_met:
            yield plan_findings.why_missed(plan)
            yield f"If you must work this plan, {opening}, and expect long waits at {self._worst_failure()}."
        elif not plan_findings.used_stages(plan):
            yield "Check the period, the schedule and any closures, if you expected passengers here."
        elif self._is_roster_short:
            yield "Add staff to the shifts of roster.csv, or make the plan again with a higher confidence."
        elif self._roster:
            yield f"Work the shifts of roster.csv, and {opening}."
        else:
            yield f"{capitalised(opening)}."
        yield plan_findings.left_shut(plan)
        yield plan_findings.outside_hours(plan)

    def _beside_today(self) -> list[Section]:
        plan = self.result
        comparison = plan.comparison
        if comparison is None:
            return []
        days = f"Each row is for the same {len(plan.run.replications)} simulated days."
        beside = Section("Beside today's hours", [days], tables=[plan_roster.outcomes(plan, comparison)])
        roster, today = comparison.roster, comparison.roster_today
        if roster is None or today is None:
            return [beside]
        staff = [plan_plots.staff(plan, roster, today, kind) for kind in roster.needed.index]
        rules = plan_roster.rules_of_roster(plan)
        return [
            Section("The roster", [rules], staff, [plan_roster.costs(roster, today)]),
            beside,
            Section("The shifts", tables=[plan_roster.shifts(roster)]),
        ]

    def _plan(self) -> Section:
        plan = self.result
        settings = plan.settings
        sentences = [f"Whatever is opened stays open for at least {settings['min_open_min']:g} minutes."]
        for kind, most in settings["max_staff"].items():
            where = "" if kind == "all" else f" at {kind}"
            sentences.append(f"At most {most:g} staff work at one time{where}.")
        drawn = [] if self._in_picture else plan_plots.varying(plan)[:MOST_PANELS]
        if len(drawn + self._in_picture) < plan.servers.any(axis=1).sum():
            sentences.append("Not every place has a plot here, and openings.csv has them all.")
        panels = [plan_plots.open_over_time(plan, [name], is_panel=True) for name in drawn]
        return Section("The plan", [" ".join(sentences)], panels)

    def _outcome(self) -> Section:
        plan = self.result
        run = plan.run
        tables = [
            run_tables.queues(run),
            plan_findings.weak_hours(plan),
            *run_tables.of_arrivals(run),
            run_tables.crowding(run),
            connections.table(run),
            run_tables.missed(run),
            run_tables.by_capacity(run, plan.sensitivity),
        ]
        days = f"These are means over {len(run.replications)} simulated days on which the plan was not made."
        return Section("What passengers get", [days], [maps.wait_map(run)], tables)


def _rounded_hours(row: pd.Series) -> str:
    """Returns the hours of a plan, whole unless they are few. The costs and the tables have them exactly."""
    hours = row["server_hours"]
    return in_hours(hours if hours < FEW_HOURS else round(hours))


REPORT = PlanReport
