"""Missed connections, with both flights named, in sentences and as a table."""

import pandas as pd

from terminal_sim.planning.run import Run
from terminal_sim.report.words import WHOLE_PERSON, ReportTable, clock_of, listed, people

FEW_PASSENGERS = 0.05
"""A mean below this would be written as 0.0."""
MOST_INBOUND, MOST_ONWARD, MOST_ROWS = 3, 8, 24
CONNECTION = ["inbound", "flight", "std"]


def of_run(run: Run) -> str:
    """Says how many miss their connection, and between which flights."""
    if not run.study.terminal.types_of("connecting") or not run.totals["connecting"]:
        return ""
    missed = run.totals["missed_connections"]
    if missed < WHOLE_PERSON:
        return "Hardly anyone misses a connection." if missed else "Nobody misses a connection."
    opening = (
        f"Missed connections number {people(missed)}, among {run.totals['connecting']:,.0f} who connect."
    )
    return " ".join(
        [opening, *_by_inbound(_missed(run), "Of those from {inbound}, {number} miss {flights}.")]
    )


def of_scenario(run: Run, baseline: Run) -> str:
    """Names the inbound flights from which more miss their connection, and the flights that they miss."""
    more = _missed(run).sub(_missed(baseline), fill_value=0)
    return " ".join(_by_inbound(more, "Of those from {inbound}, {number} more miss {flights}."))


def table(run: Run, baseline: Run | None = None) -> ReportTable:
    """Returns the connections that are missed most or, beside a baseline, that are missed more than in it."""
    missed = _missed(run)
    before = _missed(baseline).reindex(missed.index, fill_value=0) if baseline else 0 * missed
    worst = (missed - before).round(6).sort_values(ascending=False, kind="stable")
    by_size = _rows(run).sort_values("passengers", ascending=False, kind="stable")
    causes = by_size.groupby(CONNECTION)["cause"].first()
    clock = clock_of(run.mean.bins)
    rows = []
    for key in worst[worst >= FEW_PASSENGERS].head(MOST_ROWS).index:
        inbound, flight, departure = key
        numbers = [before[key], missed[key]] if baseline else [missed[key]]
        rows.append([inbound, flight, f"{departure:{clock}}", causes[key], *(f"{n:,.1f}" for n in numbers)])
    headers = ["Passengers: baseline", "Scenario"] if baseline else ["Passengers"]
    return ReportTable(["Missed connections from", "To", "Departure", "Main cause", *headers], rows, 4)


def _rows(run: Run) -> pd.DataFrame:
    """Returns the rows of the missed flights that concern those who came on another flight."""
    missed = run.missed if "inbound" in run.missed else run.missed.assign(inbound="")
    return missed[missed["inbound"] != ""].astype({"passengers": float})


def _missed(run: Run) -> pd.Series:
    return _rows(run).groupby(CONNECTION)["passengers"].sum()


def _by_inbound(missed: pd.Series, pattern: str) -> list[str]:
    """Returns a sentence for each inbound flight that loses many. A flight's days count together."""
    by_names = missed.groupby(["inbound", "flight"]).sum().round(6)
    by_names = by_names[by_names >= FEW_PASSENGERS].sort_values(ascending=False, kind="stable")
    totals = by_names.groupby("inbound").sum().sort_values(ascending=False, kind="stable")
    totals = totals[totals >= WHOLE_PERSON]
    sentences = []
    for inbound, total in totals.head(MOST_INBOUND).items():
        onward = by_names[inbound]
        flights = [f"{flight} ({people(count)})" for flight, count in onward.head(MOST_ONWARD).items()]
        if len(onward) == 1:
            flights = [onward.index[0]]
        if len(onward) > MOST_ONWARD:
            flights.append(f"other flights ({people(onward.iloc[MOST_ONWARD:].sum())})")
        sentences.append(pattern.format(inbound=inbound, number=people(total), flights=listed(flights)))
    if len(totals) > MOST_INBOUND:
        sentences.append("Other inbound flights lose fewer, and missed.csv names them all.")
    return sentences
