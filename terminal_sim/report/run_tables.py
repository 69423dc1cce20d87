"""The tables that a report shows of one run."""

import pandas as pd

from terminal_sim.domain.standards import LEVELS, SUB_OPTIMUM
from terminal_sim.planning.run import Run
from terminal_sim.report.run_findings import varied_and_kept
from terminal_sim.report.words import WHOLE_PERSON, ReportTable, clock_of, shown

MOST_ROWS = 8
MOST_FACILITIES = 30
FEW_PEOPLE = 5


def queues(run: Run) -> ReportTable:
    """Returns the desks and lanes, in the terminal's order.

    Of very many, it has those with the longest waits.
    """
    table = run.facilities.iloc[run.study.terminal.desks_and_lanes]
    table = table.loc[table["p95_wait_min"].fillna(0).nlargest(MOST_FACILITIES).index.sort_values()]
    columns = {
        "passengers": ("Passengers", ",.0f"),
        "mean_wait_min": ("Mean wait, min", ".1f"),
        "p95_wait_min": ("95% wait under", ".1f"),
        "max_wait_min": ("Longest", ".1f"),
        "within_target": ("Within target", ".1%"),
        "never_served": ("Never served", ",.0f"),
        "max_queue": ("Longest queue", ",.0f"),
        "utilisation": ("Busy", ".0%"),
        "server_hours": ("Hours open", ",.1f"),
    }
    rows = [
        [row["facility"], *(shown(row[name], pattern) for name, (_, pattern) in columns.items())]
        for _, row in table.iterrows()
    ]
    return ReportTable(["", *(header for header, _ in columns.values())], rows)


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
    poor = _below_optimum(run)
    clock = clock_of(run.mean.bins)
    before = _below_optimum(baseline or run)["area"].value_counts()
    rows = []
    for area, hours in poor["area"].value_counts().head(MOST_ROWS).items():
        own = poor[poor["area"] == area]
        level = max(own["level"], key=LEVELS.index)
        worst = own.loc[own.loc[own["level"] == level, "concerned"].idxmax(), "time"]
        in_baseline = [str(before.get(area, 0))] if baseline else []
        rows.append([area, f"{level}, busiest at {worst:{clock}}", *in_baseline, str(hours)])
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
            pattern = ".1%"
        elif name.endswith("_p95_wait_min"):
            label = f"95th-percentile {name.removesuffix('_p95_wait_min')} wait, minutes"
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


def _below_optimum(run: Run) -> pd.DataFrame:
    """Returns the hours that concern more than a stray passenger, with how many are present or queue."""
    hours = run.level_of_service
    hours = hours.assign(concerned=hours[["people", "queued"]].max(axis=1))
    return hours[hours["level"].isin(LEVELS[SUB_OPTIMUM:]) & (hours["concerned"] >= FEW_PEOPLE)]
