"""The report of an opening plan."""

from terminal_sim.domain.study import Study
from terminal_sim.planning.plan import Plan
from terminal_sim.report import connections, plan_findings, plan_plots, plan_roster, run_tables
from terminal_sim.report.document import Picture, Report, Section
from terminal_sim.report.executive_summary import ExecutiveSummary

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
        answer, *others = plan_findings.of_plan(self.result)
        return ExecutiveSummary(
            question="How many desks and lanes should be open, and when?",
            warnings=self.result.run.preferences.warnings,
            answer=answer,
            findings=tuple(others),
        )

    def picture(self) -> None:
        return None

    def details(self) -> list[Section]:
        beside = Section("Beside everything open", [METHOD], tables=[plan_findings.rules(self.result)])
        return [*self._beside_today(), self._plan(), self._outcome(), beside]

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
        staff = Picture(plan_plots.staff(roster, today, plan.slots), "The staff needed and at work over time")
        rules = plan_roster.rules_of_roster(plan)
        return [
            Section("The roster", [rules], [staff], [plan_roster.costs(roster, today)]),
            beside,
            Section("The shifts", tables=[plan_roster.shifts(roster)]),
        ]

    def _plan(self) -> Section:
        settings = self.result.settings
        units = "desks, lanes and booths" if self.study.terminal.has_arrivals else "desks and lanes"
        sentences = [
            f"The plots show the {units} that are open in each quarter of an hour.",
            f"Once opened, one stays open for at least {settings['min_open_min']:g} minutes.",
        ]
        for kind, most in settings["max_staff"].items():
            where = "" if kind == "all" else f" at {kind}"
            sentences.append(f"At most {most:g} staff work at one time{where}.")
        if settings["expected_day"]:
            sentences.append("It is made for the expected demand, and leaves no room for a busier day.")
        picture = Picture(plan_plots.servers(self.result), f"The {units} open at each place over time")
        return Section("The plan", [" ".join(sentences)], [picture])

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
        days = f"Means over {len(run.replications)} simulated days on which the plan was not made."
        return Section("What passengers get", [days], tables=tables)


REPORT = PlanReport
