"""The tables that a report shows of one run."""

import pandas as pd

from terminal_sim.planning.run import Run
from terminal_sim.report import arrivals_tables
from terminal_sim.report.document import Tables
from terminal_sim.report.places import area_name, facility_name
from terminal_sim.report.run_findings import varied_and_kept
from terminal_sim.report.service import worst_levels
from terminal_sim.report.words import WHOLE_PERSON, ReportTable, clock_of, shown

MOST_ROWS = 8
MOST_FACILITIES = 30


def for_planners(run: Run) -> Tables:
    """Returns the run's own tables that every workbook with a run has."""
    names = ("facilities", "hourly", "level_of_service", "missed", "by_flight")
    return {name: getattr(run, name) for name in names}


def queues(run: Run) -> ReportTable:
    """Returns the desks and lanes, in the terminal's order.

    Of very many, it has those with the longest waits.
    """
    table = run.facilities.iloc[run.study.terminal.desks_and_lanes]
    table = table.loc[table["p95_wait_min"].fillna(0).nlargest(MOST_FACILITIES).index.sort_values()]
    columns = {
        "passengers": ("Passengers", ",.0f"),
        "mean_wait_min": ("Mean wait, min", ".1f"),
        "p95_wait_min": ("95% wait under, min", ".1f"),
        "max_wait_min": ("Longest wait, min", ".0f"),
        "within_target": ("Within target", ".0%"),
        "never_served": ("Never served", ",.0f"),
        "max_queue": ("Longest queue", ",.0f"),
        "utilisation": ("Time busy", ".0%"),
        "server_hours": ("Hours open, all added up", ",.0f"),
    }
    terminal = run.study.terminal
    rows = [
        [
            facility_name(terminal, row["facility"]),
            *(shown(row[name], pattern) for name, (_, pattern) in columns.items()),
        ]
        for _, row in table.iterrows()
    ]
    return ReportTable(["Desks and lanes", *(header for header, _ in columns.values())], rows)


def of_arrivals(run: Run) -> list[ReportTable]:
    """Returns the tables of belts and arriving flights, if the terminal has arrivals."""
    if not run.study.terminal.has_arrivals:
        return []
    return [arrivals_tables.belts(run), arrivals_tables.slowest_arrivals(run)]


def missed(run: Run) -> ReportTable:
    """Returns the flights that most passengers miss. Missed connections have a table of their own."""
    clock = clock_of(run.mean.bins)
    is_shown = (run.missed["passengers"] >= WHOLE_PERSON) & (run.missed.get("inbound", "") == "")
    worst = run.missed[is_shown].sort_values("passengers", ascending=False, kind="stable")
    rows = [
        (row.flight, f"{row.std:{clock}}", row.cause, f"{row.passengers:,.1f}")
        for row in worst.head(MOST_ROWS).itertuples()
    ]
    title = "Most missed, apart from connections" if "inbound" in run.missed else "Flight most missed"
    return ReportTable((title, "Departure", "Cause", "Passengers"), rows, text_columns=3)


def crowding(run: Run, baseline: Run | None = None) -> ReportTable:
    """Returns the areas that are below the optimum Level of Service for longest."""
    worst = worst_levels(run)
    worst = worst[worst["poor_hours"] > 0].sort_values("poor_hours", ascending=False, kind="stable")
    clock = clock_of(run.mean.bins)
    before = worst_levels(baseline or run)["poor_hours"]
    rows = []
    for area, hour in worst.head(MOST_ROWS).iterrows():
        in_baseline = [str(before.get(area, 0))] if baseline else []
        at_worst = f"{hour['level']}, busiest at {hour['time']:{clock}}"
        rows.append(
            [area_name(run.study.terminal, str(area)), at_worst, *in_baseline, str(hour["poor_hours"])]
        )
    headers = ["Hours below optimum: baseline", "Scenario"] if baseline else ["Hours below optimum"]
    return ReportTable(["Level of Service", "At its worst", *headers], rows, text_columns=2)


def by_capacity(run: Run, sensitivity: pd.DataFrame) -> ReportTable:
    """Returns one scenario's figures, with a column for each capacity.

    What comes out the same in all is left out.
    """
    rows = []
    hidden = ["scenario", "capacity", *([] if run.study.terminal.has_departures else ["missed"])]
    for name in sensitivity.dropna(axis=1).columns.drop(hidden, errors="ignore"):
        if name == "missed":
            label = "Passengers who miss their flight"
            pattern = ",.0f"
        elif name.endswith("_within_target"):
            label = f"Within target at {name.removesuffix('_within_target')}"
            pattern = ".0%"
        elif name.endswith("_p95_wait_min"):
            label = f"The {name.removesuffix('_p95_wait_min')} wait that 95% stay under, minutes"
            pattern = ".1f"
        else:
            label = f"Mean {name.removesuffix('_wait_min')} wait, minutes"
            pattern = ".1f"
        values = [shown(value, pattern) for value in sensitivity[name]]
        if len(set(values)) > 1 or name == "missed":
            rows.append([label, *values])
    if sensitivity.empty:
        return ReportTable((), [])
    varied, _ = varied_and_kept(run)
    return ReportTable((f"If the capacity of {varied} is", "20% less", "As assumed", "20% more"), rows)
