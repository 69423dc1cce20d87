"""A lane plan, in sentences and tables."""

import pandas as pd

from _plumbing.errors import some
from terminal_sim.planning.plan import Plan
from terminal_sim.report import run_tables
from terminal_sim.report.words import Table, clock_of, listed
from terminal_sim.study.parts import Stage


def of_plan(plan: Plan) -> list[str]:
    capacity = run_tables.capacity_in_words(plan.sensitivity, [stage.id for stage in _stages(plan)])
    return [
        _verdict(plan),
        _hours(plan),
        _beside_others(plan),
        *_outside_hours(plan),
        *[capacity] * bool(capacity),
    ]


def rules(plan: Plan) -> Table:
    stages = _stages(plan)
    rows = [
        [
            f"{row['rule']}{' (chosen)' * row['is_chosen']}",
            *(f"{row[f'{stage.id}_server_hours']:,.1f}" for stage in stages),
            f"{row['server_hours']:,.1f}",
            f"{row['missed']:,.1f}",
            f"{row['runs_on_target']:.0%}{'' if row['is_met'] else ', too few'}",
        ]
        for _, row in plan.rules.iterrows()
    ]
    hours = (f"Hours: {stage.id}" for stage in stages)
    return Table(["Rule", *hours, "Hours in all", "Missed flights", "Runs on target"], rows)


def weak_hours(plan: Plan) -> Table:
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
    return Table(
        ("Weakest hours", "From", "Servers open", "95% wait under, min", "Runs on target"),
        rows,
        text_columns=2,
    )


def _stages(plan: Plan) -> list[Stage]:
    return [stage for stage in plan.run.study.terminal.stages if stage.process in plan.settings["kinds"]]


def _weakest(plan: Plan) -> pd.DataFrame:
    hourly = plan.run.hourly
    weak = hourly[hourly["facility"].isin(plan.servers.index) & (hourly["runs_on_target"] < 1)]
    return weak.sort_values("runs_on_target", kind="stable")


def _verdict(plan: Plan) -> str:
    standards = {stage.id: plan.run.study.terminal.standard(stage.process) for stage in _stages(plan)}
    target = listed(
        [f"{s.target_share:.0%} within {s.target_min:g} minutes at {name}" for name, s in standards.items()]
    )
    runs = len(plan.run.replications)
    held = (
        f"at every facility in every hour in {plan.chosen['runs_on_target'] * runs:.0f} of {runs} fresh runs"
    )
    if plan.is_met:
        return f"The plan meets the target of {target}. It held {held}."
    worst, clock = _weakest(plan).drop_duplicates("facility"), clock_of(plan.slots)
    where = some((f"{row.facility} from {row.time:{clock}}" for row in worst.itertuples()), 3)
    remedies = ["allow more staff"] * bool(plan.settings["max_staff"])
    remedies += ["let facilities open outside their hours"] * plan.settings["keep_hours"]
    remedies += ["shorten the least opening time"] * (plan.settings["min_open_min"] > 60)
    return (
        f"The target of {target} cannot be met. The best plan held {held}, "
        f"where {plan.settings['confidence']:.0%} are needed. It fails most at {where}. "
        f"To meet it, {listed([*remedies, 'add servers', 'ease the target'], 'or')}."
    )


def _hours(plan: Plan) -> str:
    terminal, parts = plan.run.study.terminal, []
    for stage in _stages(plan):
        own = [terminal.facilities[index].id for index in terminal.of_kind(stage.process)]
        hours, usual = (
            table.loc[own].sum() * plan.slots.step_s / 3600 for table in (plan.servers, plan.usual)
        )
        noun = "lane" if stage.one_way else "desk"
        parts.append(
            f"{hours.sum():,.0f} {noun}-hours at {stage.id} "
            f"(everything open would be {usual.sum():,.0f}), "
            f"with at most {plan.servers.loc[own].sum().max()} open at once"
        )
    return f"It takes {listed(parts)}. On average {plan.chosen['missed']:,.1f} passengers miss their flight."


def _beside_others(plan: Plan) -> str:
    others = [
        f"the {row.rule} rule takes {row.server_hours:,.0f}{'' if row.is_met else ' and misses the target'}"
        for row in plan.rules.itertuples()
        if not row.is_chosen
    ]
    return f"That is {plan.chosen['server_hours']:,.0f} hours in all, where {listed(others)}."


def _outside_hours(plan: Plan) -> list[str]:
    slots = ((plan.servers > 0) & (plan.usual == 0)).sum(axis=1)
    extra = [f"{name} for {count * plan.slots.step_s / 3600:g} h" for name, count in slots.items() if count]
    return [
        f"So that nobody finds everything closed, it opens {some(extra)} outside the usual hours."
    ] * bool(extra)
