"""The tables that a report adds for a terminal with arrivals."""

from terminal_sim.domain.standards import LEVELS
from terminal_sim.planning.run import Run
from terminal_sim.report.places import facility_name
from terminal_sim.report.service import levels_in
from terminal_sim.report.words import ReportTable, clock_of, shown

MOST_FLIGHTS = 8


def reclaim_halls(run: Run) -> dict[str, tuple[float, str]]:
    """Returns for each area with belts its least space for a person, and its worst Level of Service."""
    terminal = run.study.terminal
    areas = dict.fromkeys(
        facility.area for facility in terminal.facilities if terminal.is_belt(facility.kind)
    )
    halls = {}
    for area in areas:
        hours = levels_in(run, area)
        halls[area] = hours["m2_per_person"].min(), max(hours["level"], key=LEVELS.index)
    return halls


def belts(run: Run) -> ReportTable:
    """Returns the waits for bags at each reclaim, and how its hall fares in its worst hour."""
    terminal = run.study.terminal
    columns = {
        "passengers": ("Passengers", ",.0f"),
        "mean_wait_min": ("Mean wait, min", ".1f"),
        "p95_wait_min": ("95% wait under", ".1f"),
        "within_target": ("Within target", ".0%"),
        "max_queue": ("Most waiting", ",.0f"),
        "utilisation": ("Belts busy", ".0%"),
    }
    halls = reclaim_halls(run)
    rows = []
    for facility, (_, row) in zip(terminal.facilities, run.facilities.iterrows(), strict=True):
        if terminal.is_belt(facility.kind):
            space_m2, level = halls[facility.area]
            figures = (shown(row[name], pattern) for name, (_, pattern) in columns.items())
            rows.append([facility_name(terminal, facility.id), *figures, shown(space_m2, ",.1f"), level])
    headers = [header for header, _ in columns.values()]
    return ReportTable(["Waiting for bags", *headers, "Least m² a person", "Worst Level of Service"], rows)


def slowest_arrivals(run: Run) -> ReportTable:
    """Returns the arriving flights whose passengers queue longest."""
    flights = run.by_flight[(run.by_flight["direction"] == "arrival") & (run.by_flight["passengers"] > 0)]
    columns = {
        "delay_min": ("Late, min", "z,.0f"),
        "passengers": ("Passengers", ",.0f"),
        "mean_wait_min": ("Mean time in queues, min", ".1f"),
    }
    if reclaim_halls(run):
        columns["bag_wait_min"] = ("Mean wait for bags", ".1f")
    clock = clock_of(run.mean.bins)
    slowest = flights.sort_values("mean_wait_min", ascending=False, kind="stable").head(MOST_FLIGHTS)
    rows = [
        [
            row["flight"],
            f"{row['time']:{clock}}",
            *(shown(row[name], how) for name, (_, how) in columns.items()),
        ]
        for _, row in slowest.iterrows()
    ]
    headers = [header for header, _ in columns.values()]
    return ReportTable(["Arrivals that queue longest", "Scheduled", *headers], rows, text_columns=2)
