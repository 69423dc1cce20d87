"""A lane plan, in sentences and tables."""

from collections.abc import Iterator

import pandas as pd

from calibration.errors import some
from terminal_sim.domain.parts import Stage
from terminal_sim.domain.terminal import Terminal
from terminal_sim.planning.lanes.choice import EVERYTHING_OPEN, RULES
from terminal_sim.planning.plan import Plan
from terminal_sim.report import connections, run_findings, run_tables
from terminal_sim.report.places import facility_name, unit_of
from terminal_sim.report.words import (
    ReportTable,
    amount,
    clock_of,
    in_hours,
    in_minutes,
    listed,
    minutes,
    with_unit,
)

MISSED = "Passengers who miss their flight"
LABELS = {EVERYTHING_OPEN: "Everything open"} | dict(
    zip(RULES, ("First plan", "Second plan", "Third plan", "Fourth plan"), strict=True)
)


def findings(plan: Plan) -> list[str]:
    """Return the paragraphs that open the details."""
    run = plan.run
    scenario = run_findings.naming_scenario("The plan is made for the scenario", run)
    sentences = [
        _targets(plan),
        scenario if run.scenario.changes else "",
        run_findings.who_came(run, f"Of the period's {run.totals['passengers']:,.0f} passengers"),
        _missed(plan),
        connections.of_run(run),
        _beside_others(plan),
    ]
    return list(filter(None, sentences))


def caveats(plan: Plan) -> list[str]:
    """Say what the plan takes for granted, and what it leaves as it is."""
    sentences = [_of_pace(plan), _not_planned(plan), *run_findings.left_out(plan.run)]
    if plan.settings["expected_day"]:
        sentences.insert(0, "The plan is made for the expected demand, and leaves no room for a busier day.")
    return list(filter(None, sentences))


def unit_at(terminal: Terminal, facility_id: str) -> str:
    """Return the word for what opens at a facility."""
    return unit_of(terminal, terminal.facilities[terminal.facility_index[facility_id]].kind)


def units_of(plan: Plan) -> str:
    """Return what the plan opens, such as "desks and lanes"."""
    return listed([f"{unit}s" for unit in _units(plan)])


def kind_of_hours(plan: Plan) -> str:
    """Return the unit of the plan's hours: "lane-hours" if it opens only lanes, and so on."""
    first, *others = _units(plan)
    return f"hours of open {units_of(plan)}" if others else f"{first}-hours"


def _units(plan: Plan) -> list[str]:
    return list(dict.fromkeys(unit_of(plan.run.study.terminal, kind) for kind in plan.settings["kinds"]))


def rules(plan: Plan) -> ReportTable:
    stages = planned_stages(plan)
    has_departures = plan.run.study.terminal.has_departures
    rows = [
        [
            f"{LABELS[row['rule']]} (chosen)" if row["is_chosen"] else LABELS[row["rule"]],
            *(in_hours(row[f"{stage.id}_server_hours"]) for stage in stages),
            in_hours(row["server_hours"]),
            *([amount(row["missed"])] if has_departures else []),
            f"{row['runs_on_target']:.0%}{'' if row['is_met'] else ', too few'}",
        ]
        for _, row in plan.rules.iterrows()
    ]
    hours = (f"Hours: {stage.id}" for stage in stages)
    missed = [MISSED] if has_departures else []
    return ReportTable(["Plan", *hours, "Hours in all", *missed, "Days on target"], rows)


def weak_hours(plan: Plan) -> ReportTable:
    clock = clock_of(plan.slots)
    rows = [
        (
            facility_name(plan.run.study.terminal, row["facility"]),
            f"{row['time']:{clock}}",
            amount(row["server_hours"]),
            minutes(row["p95_wait_min"]),
            f"{row['runs_on_target']:.0%}",
        )
        for _, row in weakest_hours(plan).head(run_tables.MOST_ROWS).iterrows()
    ]
    return ReportTable(
        ("Weakest hours", "From", "Open", "95% wait under, min", "Days on target"),
        rows,
        text_columns=2,
    )


def planned_stages(plan: Plan) -> list[Stage]:
    return [stage for stage in plan.run.study.terminal.stages if stage.process in plan.settings["kinds"]]


def weakest_hours(plan: Plan) -> pd.DataFrame:
    hourly = plan.run.hourly
    weak = hourly[hourly["facility"].isin(plan.servers.index) & (hourly["runs_on_target"] < 1)]
    return weak.sort_values("runs_on_target", kind="stable")


def used_stages(plan: Plan) -> list[Stage]:
    """Return the planned stages at which anyone queues."""
    return [stage for stage in planned_stages(plan) if plan.run.totals[f"{stage.id}_passengers"] > 0]


def _targets(plan: Plan) -> str:
    terminal = plan.run.study.terminal
    used = used_stages(plan)
    sentences = [
        run_findings.of_unused(plan.run, stage) for stage in planned_stages(plan) if stage not in used
    ]
    if not used:
        return " ".join(sentences)
    standards = {stage.id: terminal.standard(stage.process) for stage in used}
    targets = [
        f"{100 * own.target_share:g}% within {in_minutes(own.target_min)} at {name}"
        for name, own in standards.items()
    ]
    held = (
        f"The target is {listed(targets)}. It held at every facility in every hour on "
        f"{days_on_target(plan, plan.chosen)} simulated days that the plan was not made on."
    )
    return " ".join([held, *sentences])


def days_on_target(plan: Plan, row: pd.Series) -> str:
    """Return a row's share of days on target as "76 of 80"."""
    days = len(plan.run.replications)
    return f"{row['runs_on_target'] * days:.0f} of {days}"


def why_missed(plan: Plan) -> str:
    """Say why the plan misses its target, and what would meet it."""
    held = f"{days_on_target(plan, plan.everything_open)} simulated days"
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


def hours(plan: Plan) -> Iterator[str]:
    """Yield the hours that the plan takes: in all if it has several stages, and then at each."""
    terminal = plan.run.study.terminal
    if len(planned_stages(plan)) > 1:
        yield (
            f"In all, the plan has {in_hours(plan.chosen['server_hours'])} {kind_of_hours(plan)}, and "
            f"everything open would be {in_hours(plan.everything_open['server_hours'])}."
        )
    for stage in planned_stages(plan):
        facilities = [terminal.facilities[index] for index in terminal.of_kind(stage.process)]
        own = [facility.id for facility in facilities]
        rejecting = [facility_name(terminal, facility.id) for facility in facilities if facility.rejects]
        included = f", those of {some(rejecting)} included" if rejecting else ""
        column = f"{stage.id}_server_hours"
        noun = unit_of(terminal, stage.process)
        yield (
            f"It takes {in_hours(plan.chosen[column])} {noun}-hours at {stage.id}{included} "
            f"(everything open would be {in_hours(plan.everything_open[column])}), "
            f"with at most {plan.servers.loc[own].sum().max()} open at once."
        )


def _of_pace(plan: Plan) -> str:
    """Says where fewer servers are each faster, since the plan's savings there rest on that."""
    terminal = plan.run.study.terminal
    shares = [
        f"{0.5**own.pace.elasticity:.0%} of the work at {facility_name(terminal, own.id)}"
        for own in terminal.facilities
        if own.id in plan.servers.index and own.pace.elasticity < 1
    ]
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
        f"On average {amount(plan.chosen['missed'])} passengers miss their flight, "
        f"and with everything open {amount(plan.everything_open['missed'])} would."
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


def left_shut(plan: Plan) -> str:
    """Say which places the plan never opens although they usually do, if any."""
    is_left_shut = ~plan.servers.any(axis=1) & plan.usual.any(axis=1)
    names = [facility_name(plan.run.study.terminal, name) for name in is_left_shut.index[is_left_shut]]
    return f"The plan keeps {some(names)} shut throughout." if names and used_stages(plan) else ""


def outside_hours(plan: Plan) -> str:
    """Say where the plan opens outside the usual hours, if anywhere."""
    extra_hours = ((plan.servers > 0) & (plan.usual == 0)).sum(axis=1) * plan.slots.step_s / 3600
    extra = [
        f"{facility_name(plan.run.study.terminal, str(name))} for {with_unit(in_hours(own), 'hour')}"
        for name, own in extra_hours.items()
        if own
    ]
    if not extra:
        return ""
    return f"So that nobody finds everything closed, open {some(extra)} outside the usual hours."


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
