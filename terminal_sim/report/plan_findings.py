"""A lane plan, in sentences and tables."""

import pandas as pd

from calibration.errors import some
from terminal_sim.domain.parts import Stage
from terminal_sim.planning.lanes.choice import EVERYTHING_OPEN, RULES
from terminal_sim.planning.plan import Plan
from terminal_sim.report import connections, plan_roster, run_findings, run_tables
from terminal_sim.report.words import ReportTable, clock_of, in_hours, listed

SERVER_NAMES = {"immigration": "booth", "transfer-security": "lane"}
LABELS = {EVERYTHING_OPEN: "Everything open"} | dict(
    zip(RULES, ("First plan", "Second plan", "Third plan", "Fourth plan"), strict=True)
)


def of_plan(plan: Plan) -> list[str]:
    run = plan.run
    roster = plan_roster.of_roster(plan)
    sentences = [
        *([*roster, _verdict(plan)] if plan.is_met else [_verdict(plan), *roster]),
        run_findings.naming_scenario("The plan is made for the scenario", run)
        if run.scenario.changes
        else "",
        _hours(plan),
        *plan_roster.of_today(plan),
        _of_pace(plan),
        run_findings.who_came(run, f"Of the period's {run.totals['passengers']:,.0f} passengers"),
        _missed(plan),
        connections.of_run(run),
        _beside_others(plan),
        _outside_hours(plan),
        _not_planned(plan),
        *run_findings.left_out(run),
        run_findings.of_capacity(run, plan.sensitivity, [stage.id for stage in _stages(plan)]),
    ]
    return list(filter(None, sentences))


def rules(plan: Plan) -> ReportTable:
    stages = _stages(plan)
    has_departures = plan.run.study.terminal.has_departures
    rows = [
        [
            f"{LABELS[row['rule']]} (chosen)" if row["is_chosen"] else LABELS[row["rule"]],
            *(in_hours(row[f"{stage.id}_server_hours"]) for stage in stages),
            in_hours(row["server_hours"]),
            *([f"{row['missed']:,.1f}"] if has_departures else []),
            f"{row['runs_on_target']:.0%}{'' if row['is_met'] else ', too few'}",
        ]
        for _, row in plan.rules.iterrows()
    ]
    hours = (f"Hours: {stage.id}" for stage in stages)
    missed = ["Missed flights"] if has_departures else []
    return ReportTable(["Plan", *hours, "Hours in all", *missed, "Days on target"], rows)


def weak_hours(plan: Plan) -> ReportTable:
    clock = clock_of(plan.slots)
    rows = [
        (
            row.facility,
            f"{row.time:{clock}}",
            f"{row.server_hours:.1f}",
            f"{row.p95_wait_min:.1f}",
            f"{row.runs_on_target:.0%}",
        )
        for row in _weakest(plan).head(run_tables.MOST_ROWS).itertuples()
    ]
    servers = "Open" if plan.run.study.terminal.has_arrivals else "Desks or lanes open"
    return ReportTable(
        ("Weakest hours", "From", servers, "95% wait under, min", "Days on target"),
        rows,
        text_columns=2,
    )


def _stages(plan: Plan) -> list[Stage]:
    return [stage for stage in plan.run.study.terminal.stages if stage.process in plan.settings["kinds"]]


def _weakest(plan: Plan) -> pd.DataFrame:
    hourly = plan.run.hourly
    weak = hourly[hourly["facility"].isin(plan.servers.index) & (hourly["runs_on_target"] < 1)]
    return weak.sort_values("runs_on_target", kind="stable")


def _is_used(plan: Plan, stage: Stage) -> bool:
    return plan.run.totals[f"{stage.id}_passengers"] > 0


def _verdict(plan: Plan) -> str:
    used = {
        stage.id: plan.run.study.terminal.standard(stage.process)
        for stage in _stages(plan)
        if _is_used(plan, stage)
    }
    unused = [stage for stage in _stages(plan) if stage.id not in used]
    of_unused = "".join(f" {run_findings.of_unused(plan.run, stage)}" for stage in unused)
    if not used:
        return f"There is nothing to plan.{of_unused}"
    target = listed(
        [f"{s.target_share:.0%} within {s.target_min:g} minutes at {name}" for name, s in used.items()]
    )
    held = f"It held at every facility in every hour on {_days_on_target(plan, plan.chosen)}"
    if plan.is_met:
        return f"The plan meets the target of {target}. {held} that it was not made on.{of_unused}"
    worst = _weakest(plan).drop_duplicates("facility")
    clock = clock_of(plan.slots)
    where = some((f"{row.facility} from {row.time:{clock}}" for row in worst.itertuples()), 3)
    return (
        f"This plan MISSES the target of {target}. {held}, "
        f"where {plan.settings['confidence']:.0%} are needed. It fails most at {where}. "
        f"{_why_missed(plan)}{of_unused}"
    )


def _days_on_target(plan: Plan, row: pd.Series) -> str:
    days = len(plan.run.replications)
    return f"{row['runs_on_target'] * days:.0f} of {days} simulated days"


def _why_missed(plan: Plan) -> str:
    held = _days_on_target(plan, plan.everything_open)
    if plan.everything_open["is_met"]:
        return (
            "The target cannot be met by any plan that was found within the limit on staff. "
            f"With everything open it holds on {held}. To meet it, allow more staff or ease the target."
        )
    remedies = ["add capacity", "ease the target"]
    if plan.settings["keep_hours"]:
        remedies.insert(0, "let facilities open outside their hours")
    if "openings" in plan.run.study.inputs:
        remedies.insert(0, "plan without your opening plan, which is the most that may open")
    with_staff = " You may also have to allow more staff." if plan.settings["max_staff"] else ""
    return (
        f"The target cannot be met even with everything open, which holds it on {held}. "
        f"To meet it, {listed(remedies, 'or')}.{with_staff}"
    )


def _hours(plan: Plan) -> str:
    terminal = plan.run.study.terminal
    parts = []
    for stage in _stages(plan):
        facilities = [terminal.facilities[index] for index in terminal.of_kind(stage.process)]
        own = [facility.id for facility in facilities]
        rejecting = [facility.id for facility in facilities if facility.rejects]
        included = f", those of {some(rejecting)} included" if rejecting else ""
        column = f"{stage.id}_server_hours"
        noun = SERVER_NAMES.get(stage.process, "lane" if stage.one_way else "desk")
        parts.append(
            f"It takes {in_hours(plan.chosen[column])} {noun}-hours at {stage.id}{included} "
            f"(everything open would be {in_hours(plan.everything_open[column])}), "
            f"with at most {plan.servers.loc[own].sum().max()} open at once."
        )
    return " ".join(parts)


def _of_pace(plan: Plan) -> str:
    """Says where fewer servers are each faster, since the plan's savings there rest on that."""
    planned = (f for f in plan.run.study.terminal.facilities if f.id in plan.servers.index)
    shares = [f"{0.5**f.pace.elasticity:.0%} of the work at {f.id}" for f in planned if f.pace.elasticity < 1]
    if not shares:
        return ""
    return (
        "The plan takes it that capacity falls less than the number open: half as many still do "
        f"{listed(shares)}. That is least certain for numbers far from the usual ones."
    )


def _missed(plan: Plan) -> str:
    if not plan.run.study.terminal.has_departures:
        return ""
    return (
        f"On average {plan.chosen['missed']:,.1f} passengers miss their flight, "
        f"and with everything open {plan.everything_open['missed']:,.1f} would."
    )


def _beside_others(plan: Plan) -> str:
    """Names the leaner plans that were not confirmed."""
    leaner = plan.rules[plan.rules["server_hours"] < plan.chosen["server_hours"]]
    sentences = [
        f"A leaner plan of {in_hours(row['server_hours'])} hours {_flaw(plan, row)}."
        for _, row in leaner.iterrows()
    ]
    if plan.chosen["rule"] == EVERYTHING_OPEN:
        sentences.insert(0, "The plan has everything open.")
    return " ".join(sentences)


def _flaw(plan: Plan, row: pd.Series) -> str:
    if plan.is_met and not row["is_met"]:
        return f"held the target on only {row['runs_on_target']:.0%} of the days"
    return "did worse than everything open"


def _outside_hours(plan: Plan) -> str:
    slots = ((plan.servers > 0) & (plan.usual == 0)).sum(axis=1)
    extra = [f"{name} for {count * plan.slots.step_s / 3600:g} h" for name, count in slots.items() if count]
    if not extra:
        return ""
    return f"So that nobody finds everything closed, it opens {some(extra)} outside the usual hours."


def _not_planned(plan: Plan) -> str:
    """Names the stages that keep their usual hours, and says so if they miss their own target."""
    terminal = plan.run.study.terminal
    days = plan.run.replications
    others = [stage for stage in terminal.queue_stages if stage.process not in plan.settings["kinds"]]
    if not others:
        return ""
    sentences = [f"The plan leaves the hours of {listed([stage.id for stage in others])} as they are."]
    for stage in others:
        rows = terminal.of_kind(stage.process)
        if failed := sum(bool(day.misses_target[rows].any()) for day in days):
            sentences.append(
                f"The {stage.id} stage misses its own target on {failed} of the {len(days)} days."
            )
    return " ".join(sentences)
