"""A lane plan, drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from terminal_sim.domain.clock import TimeBins
from terminal_sim.planning.heaviest_day import LONGEST_DAY_H
from terminal_sim.planning.plan import Plan
from terminal_sim.planning.roster.roster import Roster
from terminal_sim.report.document import Cell, HeatMap, Picture, Shade
from terminal_sim.report.drawing import (
    BLACK,
    BLUE,
    ORANGE,
    add_legend,
    edges,
    is_flat,
    is_narrow,
    plot,
    time_axis,
    wide_plot,
)
from terminal_sim.report.maps import AMBER, MID_BLUE, MOST_PLACES, RED
from terminal_sim.report.markup import shortened
from terminal_sim.report.places import facility_name
from terminal_sim.report.plan_findings import unit_at, units_of
from terminal_sim.report.words import day_in_words

PANEL_IN = 1.9
HELD = Shade("Open, and the target holds", MID_BLUE)
SOMETIMES_MISSED = Shade("Target missed on some days", AMBER, hatching=1)
OFTEN_MISSED = Shade("Target missed on too many days", RED, hatching=2)


def is_one_day(plan: Plan) -> bool:
    return plan.run.study.time_bins(60).size <= LONGEST_DAY_H


def varying(plan: Plan) -> list[str]:
    """Return the facilities at which the plan opens more at some times than at others."""
    return [str(name) for name, own in plan.servers.iterrows() if not is_flat(own.to_numpy(float))]


def open_over_time(plan: Plan, facilities: Sequence[str], *, is_panel: bool = False) -> Picture:
    """Return how many are open at some facilities in each quarter of an hour, beside the usual number."""
    terminal = plan.run.study.terminal
    today = plan.comparison.servers_today if plan.comparison else plan.usual
    bounds = edges(plan.slots)

    def draw(figure: Figure) -> None:
        shape = (len(facilities), 1) if is_narrow(figure) else (1, len(facilities))
        figure.set_figheight(0.4 + PANEL_IN * shape[0])
        panels = figure.subplots(*shape, squeeze=False, sharey=True).ravel()
        for axes, name in zip(panels, facilities, strict=True):
            axes.stairs(plan.servers.loc[name], bounds, fill=True, color=BLUE, alpha=0.75, label="Plan")
            usual = plan.usual.loc[name]
            axes.stairs(usual, bounds, baseline=None, color=BLACK, linestyle="--", label="Usually available")
            if not today.equals(plan.usual):
                axes.stairs(today.loc[name], bounds, baseline=None, color=ORANGE, label="Today")
            place = shortened(facility_name(terminal, name), 26)
            axes.set_title(f"{unit_at(terminal, name).capitalize()}s open at {place}")
            _counts_over_time(figure, axes, plan.slots)
        add_legend(figure, panels[0])

    description = "How many to open in each quarter of an hour."
    height_in = 0.4 + PANEL_IN
    if not is_one_day(plan):
        return wide_plot(draw, description, height_in)
    return plot(draw, description, height_in, is_panel=is_panel)


def open_by_hour(plan: Plan) -> HeatMap | None:
    """Return the most that are open by place and hour, shaded where the target is missed.

    Of several days it shows the one on which the plan fails most or else opens most, and the like of many
    places. It is None if nothing opens and nothing fails.
    """
    hours = _hours_of(plan)
    hours = hours[(hours["open"] > 0) | (hours["failing"] > 0)]
    if hours.empty:
        return None
    times = plan.run.study.time_bins(60).starts
    description = f"The most {units_of(plan)} that are open in each hour"
    if not is_one_day(plan):
        days = hours["hour"].map(lambda hour: times[hour].date())
        day = _worst_first(hours, days)[0]
        hours = hours[days == day]
        description += f", on {day_in_words(day)}, the plan's {'busiest' if plan.is_met else 'worst'} day"
    places = _worst_first(hours, hours["facility"])
    if len(places) > MOST_PLACES:
        description += f", at {MOST_PLACES} of the {len(places)} places"
    columns = range(hours["hour"].min(), hours["hour"].max() + 1)
    cells = {(row["facility"], row["hour"]): _cell(plan, row) for _, row in hours.iterrows()}
    rows = [
        (facility_name(plan.run.study.terminal, name), [cells.get((name, column)) for column in columns])
        for name in plan.servers.index
        if name in places[:MOST_PLACES]
    ]
    used = {cell.shade for _, own in rows for cell in own if cell}
    legend = [shade for shade in (HELD, SOMETIMES_MISSED, OFTEN_MISSED) if shade in used]
    return HeatMap(f"{description}.", [f"{times[column]:%H}" for column in columns], rows, legend)


def _hours_of(plan: Plan) -> pd.DataFrame:
    """Returns by facility and hour the most that are `open`, and the share of days that are `failing`.

    A plan that meets its target is allowed its few bad days, so those do not count.
    """
    run = plan.run
    hourly = run.hourly.assign(hour=run.hourly.index // len(run.study.terminal.facilities))
    hourly = hourly[hourly["facility"].isin(plan.servers.index)]
    hour_of_slot = ((plan.slots.starts_s - run.study.time_bins(60).start_s) // 3600).astype(int)
    most = plan.servers.T.groupby(hour_of_slot).max().reindex(np.unique(hourly["hour"]), fill_value=0)
    opened = most.stack().loc[pd.MultiIndex.from_frame(hourly[["hour", "facility"]])].to_numpy()
    return hourly.assign(open=opened, failing=0 if plan.is_met else 1 - hourly["runs_on_target"].fillna(1))


def _worst_first(hours: pd.DataFrame, groups: pd.Series) -> list[Any]:
    sums = hours.groupby(groups)[["failing", "open"]].sum()
    return sums.sort_values(["failing", "open"], ascending=False, kind="stable").index.tolist()


def _cell(plan: Plan, hour: pd.Series) -> Cell:
    shade = SOMETIMES_MISSED if hour["failing"] else HELD
    if hour["failing"] > 1 - plan.settings["confidence"] + 1e-9:
        shade = OFTEN_MISSED
    return Cell(f"{hour['open']:.0f}", shade)


def staff(plan: Plan, roster: Roster, today: Roster, kind: str) -> Picture | None:
    """Return the staff of one kind who are needed and at work over time, unless none of that varies."""
    needed = roster.needed.loc[kind]
    lines = [("Today", today.at_work.loc[kind], ORANGE), ("Roster", roster.at_work.loc[kind], BLACK)]
    if all(is_flat(own.to_numpy(float)) for own in (needed, *(at_work for _, at_work, _ in lines))):
        return None

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(title=f"Staff at {shortened(kind, 30)}")
        axes.stairs(needed, edges(plan.slots), fill=True, color=BLUE, alpha=0.75, label="Needed")
        for label, at_work, colour in lines:
            axes.stairs(at_work, edges(plan.slots), baseline=None, color=colour, label=label)
        _counts_over_time(figure, axes, plan.slots)
        add_legend(figure, axes)

    description = "The staff whom the plan needs, and those at work in the roster and for today's hours."
    if not is_one_day(plan):
        return wide_plot(draw, description, 0.4 + PANEL_IN)
    return plot(draw, description, 0.4 + PANEL_IN, is_panel=len(roster.needed) > 1)


def _counts_over_time(figure: Figure, axes: Axes, slots: TimeBins) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.set_ylim(0, max(1.1, axes.get_ylim()[1]))
    axes.margins(x=0)
    time_axis(axes, slots, most_ticks=5 if is_narrow(figure) else 7)
