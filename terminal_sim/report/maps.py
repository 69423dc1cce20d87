"""The two maps of a run: its waits by place and hour, and its floor plan by Level of Service."""

import pandas as pd

from terminal_sim.domain.standards import LEVELS, OVER_DESIGN, SUB_OPTIMUM
from terminal_sim.planning.heaviest_day import LONGEST_DAY_H
from terminal_sim.planning.run import Run
from terminal_sim.report.document import Cell, HeatMap, Picture, Shade
from terminal_sim.report.floor_plan.shaded import shaded_plan
from terminal_sim.report.places import facility_name
from terminal_sim.report.service import busy_hours, worst_levels
from terminal_sim.report.words import clock_of, day_in_words

MOST_PLACES = 12
PALE_BLUE, MID_BLUE, AMBER, RED = "#eef4f9", "#b9d7ea", "#f9cf7a", "#ee8f6e"

SHORT = Shade("Hardly any wait", PALE_BLUE)
ON_TARGET = Shade("Target met", MID_BLUE)
TOO_EARLY = Shade("Only a few wait long, who came before it opened", "#e3e5e8")
OFF_TARGET = Shade("Target missed", AMBER, hatching=1)
FAR_OFF_TARGET = Shade("Most wait longer than the target", RED, hatching=2)

LEVEL_SHADES = dict(
    zip(
        LEVELS,
        (
            Shade("Over-design: room to spare", PALE_BLUE),
            Shade("Optimum", MID_BLUE),
            Shade("Sub-optimum: crowded, or a long wait", AMBER, hatching=1),
            Shade("Under-provided: both, or passengers are not served", RED, hatching=2),
        ),
        strict=True,
    )
)


def wait_map(run: Run) -> HeatMap | None:
    """Return the mean waits by place and hour, or None if nobody waits as much as a minute.

    Of several days it shows the one with the longest wait, and of many places those with the longest waits.
    """
    hours = busy_hours(run)
    if not (hours["mean_wait_min"].round() >= 1).any():
        return None
    times = run.study.time_bins(60).starts
    description = "The mean wait in minutes, by place and hour"
    if len(times) > LONGEST_DAY_H:
        day = times[hours["hour"][hours["mean_wait_min"].idxmax()]].date()
        hours = hours[[times[column].date() == day for column in hours["hour"]]]
        description += f", on {day_in_words(day)}, which has the longest wait"
    longest = hours.groupby("facility")["mean_wait_min"].max()
    shown = longest[longest.round() >= 1].nlargest(MOST_PLACES).index
    if len(longest) > len(shown):
        description += ". The places that are left out have shorter waits"
    hours = hours[hours["facility"].isin(shown)]
    columns = range(hours["hour"].min(), hours["hour"].max() + 1)
    cells = {(row["facility"], row["hour"]): _cell(row) for _, row in hours.iterrows()}
    terminal = run.study.terminal
    rows = [
        (facility_name(terminal, name), [cells.get((name, column)) for column in columns])
        for name in terminal.facility_index
        if name in shown
    ]
    used = {cell.shade for _, own in rows for cell in own if cell}
    return HeatMap(
        f"{description}. An hour is blank if hardly anyone queues in it.",
        [f"{times[column]:%H}" for column in columns],
        rows,
        [shade for shade in (SHORT, ON_TARGET, TOO_EARLY, OFF_TARGET, FAR_OFF_TARGET) if shade in used],
    )


def _cell(hour: pd.Series) -> Cell:
    text = f"{hour['mean_wait_min']:.0f}"
    if hour["misses_target"]:
        return Cell(text, FAR_OFF_TARGET if hour["within_target"] < 0.5 else OFF_TARGET)
    if text == "0":
        return Cell(text, SHORT)
    return Cell(text, TOO_EARLY if hour["too_early"] else ON_TARGET)


def level_of_service_plan(run: Run, baseline: Run | None = None) -> Picture:
    """Return the floor plan with each area at its worst Level of Service. The key has a baseline's too."""
    terminal = run.study.terminal
    worst = worst_levels(run)
    before = worst_levels(baseline)["level"] if baseline else worst["level"]
    clock = clock_of(run.mean.bins)
    shades = []
    remarks = []
    for area in terminal.area_index:
        level = worst["level"].get(area, LEVELS[OVER_DESIGN])
        level_before = before.get(area, LEVELS[OVER_DESIGN])
        remark = "" if level == level_before == LEVELS[OVER_DESIGN] else level
        if LEVELS.index(level) >= SUB_OPTIMUM:
            remark += f" at {worst['time'][area]:{clock}}"
        if level != level_before:
            remark += f", against {level_before} in the baseline"
        shades.append(LEVEL_SHADES[level])
        remarks.append(remark)
    description = "Each area in its worst hour, by Level of Service, which grades space and waiting together."
    return shaded_plan(terminal, shades, remarks, list(LEVEL_SHADES.values()), description)
