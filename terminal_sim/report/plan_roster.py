"""A plan's roster, and the plan beside today's hours, in sentences and tables."""

from typing import Any

import pandas as pd

from terminal_sim.planning.plan import Plan
from terminal_sim.planning.roster.comparison import PLAN, ROSTER, TODAY, Comparison
from terminal_sim.planning.roster.roster import Roster
from terminal_sim.report.plan_findings import MISSED, days_on_target
from terminal_sim.report.summary import rows_of
from terminal_sim.report.words import ReportTable, amount, counted, in_hours, listed

MOST_SHIFT_ROWS = 60


def files(plan: Plan) -> dict[str, pd.DataFrame]:
    """Returns the tables that are written, by name."""
    comparison = plan.comparison
    if comparison is None:
        return {}
    if comparison.roster is None or comparison.roster_today is None:
        return {"beside_today": comparison.outcomes}
    rosters = {ROSTER: comparison.roster, TODAY: comparison.roster_today}
    costs = pd.concat({case: roster.by_kind for case, roster in rosters.items()}, names=["case"])
    return {
        "roster": comparison.roster.shifts,
        "roster_today": comparison.roster_today.shifts,
        "roster_costs": costs.reset_index(0),
        "beside_today": comparison.outcomes,
    }


def figures(comparison: Comparison) -> dict[str, Any]:
    """Returns the headline figures, for summary.json."""
    rosters = {"roster": comparison.roster, "roster_today": comparison.roster_today}
    costs = {
        name: {"cost": roster.cost, "bound": roster.bound, "by_kind": rows_of(roster.by_kind)}
        for name, roster in rosters.items()
        if roster
    }
    return {"beside_today": rows_of(comparison.outcomes), **costs}


def of_cost(roster: Roster) -> str:
    """Say what the roster costs, and how near that is to the least."""
    if roster.shifts.empty:
        return "The plan needs no staff, so its roster has no shifts."
    excess = roster.cost / roster.bound - 1
    nights = " in which nobody stays through an idle night" if roster.is_split else ""
    bound = f"No roster of these shifts{nights} covers the plan for less."
    if money(roster.bound) != money(roster.cost):
        bound = (
            f"No roster of these shifts{nights} can cover the plan for less than {money(roster.bound)}, "
            f"so this one is at most {max(excess, 0.001):.1%} dearer than the cheapest."
        )
    return (
        f"The roster costs {money(roster.cost)}, for {counted(roster.shifts['people'].sum(), 'shift')} "
        f"with {in_hours(roster.by_kind['paid_hours'].sum())} paid hours. {bound}"
    )


def of_service(plan: Plan, comparison: Comparison) -> str:
    """Say what passengers get from the roster."""
    absence = plan.settings["absence"]
    allowance = f"with {100 * absence:g}% of them absent" if absence else "if nobody is absent"
    shortfall = f" That is too few, since {plan.settings['confidence']:.0%} are needed."
    return (
        f"Every quarter of an hour has the staff that the plan needs, during breaks too, {allowance}. "
        "Simulated with its breaks, and with spare staff opening what more they can, the roster holds the "
        f"target on {_days(plan, comparison, ROSTER)}.{'' if is_enough(plan, comparison) else shortfall}"
    )


def is_enough(plan: Plan, comparison: Comparison) -> bool:
    """Return whether the roster holds the target on enough days."""
    return bool(outcome(comparison, ROSTER)["runs_on_target"] >= plan.settings["confidence"] - 1e-9)


def of_today(plan: Plan) -> list[str]:
    """Says how today's hours compare, in hours, in service and in cost."""
    comparison = plan.comparison
    if comparison is None:
        return []
    hours = {case: in_hours(outcome(comparison, case)["server_hours"]) for case in (PLAN, TODAY)}
    sentences = [
        f"Today's hours, as {_source(plan)} them, add up to {hours[TODAY]} against the plan's {hours[PLAN]}, "
        f"and hold the target on {_days(plan, comparison, TODAY)}."
    ]
    roster, today = comparison.roster, comparison.roster_today
    if roster and today and today.cost:
        more = roster.cost - today.cost
        change = f"{money(abs(more))} {'more' if more > 0 else 'less'} ({abs(more) / today.cost:.1%})"
        sentences.append(
            f"Covered with the same shifts they cost {money(today.cost)}, "
            f"so the new roster costs {change if round(more, 2) else 'the same'}."
        )
    if "openings" in plan.run.study.inputs and "today" not in plan.inputs:
        sentences.append(
            "The plan could open no more than that opening plan. To let it, give the file as today's plan "
            "instead."
        )
    return [" ".join(sentences)]


def rules_of_roster(plan: Plan) -> str:
    shifts = [
        f"{in_hours(shift['length_min'] / 60)} hours "
        + (f"with a break of {shift['break_min']} minutes" if shift["break_min"] else "without a break")
        + f" at {money(shift['cost_per_h'])} an hour"
        for shift in plan.settings["shifts"]
    ]
    sentences = [f"A shift lasts {listed(shifts, 'or')}, and starts on a quarter of an hour."]
    if any(shift["break_min"] for shift in plan.settings["shifts"]):
        sentences.append("A break is unpaid, and lies in the middle of its shift.")
    sentences.append("Staff move freely between facilities of one kind, but never to another kind.")
    return " ".join(sentences)


def costs(roster: Roster, today: Roster) -> ReportTable:
    def cells(row: pd.Series) -> list[str]:
        return [f"{row['shifts']:,.0f}", in_hours(row["paid_hours"]), money(row["cost"])]

    new, old = (own.by_kind.set_index("kind") for own in (roster, today))
    by_label = {kind: (new.loc[kind], old.loc[kind]) for kind in new.index}
    if len(new) > 1:
        by_label["In all"] = new.sum(), old.sum()
    rows = [[label, *cells(own), money(own["bound"]), *cells(now)] for label, (own, now) in by_label.items()]
    headers = ["Shifts", "Paid hours", "Cost"]
    today_headers = (f"{header} today" for header in headers)
    return ReportTable(["Staff at", *headers, "No roster costs less than", *today_headers], rows)


def shifts(roster: Roster) -> ReportTable:
    """Returns the first shifts. Those that differ only in their breaks share a row."""
    table = roster.shifts
    clock = "%H:%M" if len({start.date() for start in table["start"]}) == 1 else "%d %B, %H:%M"
    rows = []
    for (kind, start, end), own in table.groupby(["kind", "start", "end"], sort=False):
        paused = own.dropna(subset="break_start")
        breaks = ", ".join(f"{row.people} at {row.break_start:%H:%M}" for row in paused.itertuples())
        people, cost = f"{own['people'].sum():,}", money(own["cost"].sum())
        rows.append([str(kind), f"{start:{clock}}", f"{end:%H:%M}", breaks or "None", people, cost])
    if len(rows) > MOST_SHIFT_ROWS:
        rows[MOST_SHIFT_ROWS:] = [["", "", "", "The other shifts are in roster.csv.", "", ""]]
    return ReportTable(["Staff at", "From", "To", "Breaks", "People", "Cost"], rows, text_columns=4)


def outcomes(plan: Plan, comparison: Comparison) -> ReportTable:
    labels = {
        PLAN: "The plan",
        ROSTER: "The roster, with all that its staff can open",
        TODAY: "Today's hours",
    }
    has_departures = plan.run.study.terminal.has_departures
    rows = [
        [
            labels[row["case"]],
            in_hours(row["server_hours"]),
            *([amount(row["missed"])] if has_departures else []),
            f"{row['runs_on_target']:.0%}",
        ]
        for _, row in comparison.outcomes.iterrows()
    ]
    return ReportTable(["Case", "Hours open", *([MISSED] if has_departures else []), "Days on target"], rows)


def outcome(comparison: Comparison, case: str) -> pd.Series:
    return comparison.outcomes.set_index("case").loc[case]


def _days(plan: Plan, comparison: Comparison, case: str) -> str:
    return f"{days_on_target(plan, outcome(comparison, case))} simulated days"


def _source(plan: Plan) -> str:
    if "today" in plan.inputs or "openings" in plan.run.study.inputs:
        return "your opening plan gives"
    if plan.run.preferences.paces.of(plan.run.study.terminal):
        return "the terminal file and the fitted days give"
    return "the terminal file gives"


def money(amount: float) -> str:
    return f"{amount:,.2f}".removesuffix(".00")
