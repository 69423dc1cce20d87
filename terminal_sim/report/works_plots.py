"""The harm of some works, by day and by place and hour."""

import math
from collections.abc import Iterable
from datetime import date

import pandas as pd
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from terminal_sim.planning.works.works import Works
from terminal_sim.report.document import Cell, HeatMap, Picture, Shade
from terminal_sim.report.drawing import BLUE, GREEN, GREY, add_legend, is_flat, is_narrow, plot
from terminal_sim.report.maps import AMBER, MOST_PLACES, RED
from terminal_sim.report.markup import shortened
from terminal_sim.report.words import WHOLE_PERSON, about

PANEL_IN = 2.1
SOME = Shade("Some more wait too long", AMBER, hatching=1)
MOST = Shade("The worst hours", RED, hatching=2)


def harm_by_day(works: Works) -> Picture | None:
    """Return the harm that the works would do on each day of the season, unless all days are alike."""
    harms = works.days["passengers_over_target"]
    if harms.abs().max() < WHOLE_PERSON or is_flat(harms.to_numpy()):
        return None
    by_scenario = works.days.groupby("scenario", sort=False)
    season = [*works.days["date"], *works.barred]
    first, last = map(int, dates.date2num([min(season), max(season)]))

    def draw(figure: Figure) -> None:
        panels = figure.subplots(len(by_scenario), squeeze=False, sharey=True).ravel()
        most_ticks = 4 if is_narrow(figure) else 10
        weeks_a_tick = math.ceil((last - first + 1) / (7 * most_ticks))
        for axes, (name, days) in zip(panels, by_scenario, strict=True):
            _shade(axes, days.loc[days["is_chosen"], "date"], GREEN, "The best dates")
            _shade(axes, works.barred, GREY, "No works allowed")
            axes.bar(dates.date2num(list(days["date"])), days["passengers_over_target"], color=BLUE)
            axes.set_title(f"Passengers harmed by '{shortened(str(name), 20)}'")
            axes.set_xlim(first - 1, last + 1)
            axes.set_xticks(range(first, last + 1, 7 * weeks_a_tick))
            axes.xaxis.set_major_formatter(dates.DateFormatter("%d %b"))
        add_legend(figure, panels[0])

    description = "How many more passengers would wait too long or miss their flight, with works on each day."
    return plot(draw, description, 0.4 + PANEL_IN * len(by_scenario))


def _shade(axes: Axes, days: Iterable[date], colour: str, label: str) -> None:
    for count, day in enumerate(map(dates.date2num, days)):
        axes.axvspan(
            day - 0.5, day + 0.5, color=colour, alpha=0.25, linewidth=0, label="" if count else label
        )


def long_waits(by_place_and_hour: pd.DataFrame) -> HeatMap | None:
    """Return the long waits that the works add, or None if they add none in any place and hour."""
    added = by_place_and_hour.where(by_place_and_hour >= 1).dropna(how="all")
    if added.empty:
        return None
    added = added.loc[added.sum(axis=1).nlargest(MOST_PLACES).index]
    used = added.dropna(axis=1, how="all").columns
    hours = range(used.min(), used.max() + 1)
    most = added.max(axis=None)

    def cell(waits: float) -> Cell | None:
        return None if math.isnan(waits) else Cell(about(waits), MOST if waits > most / 2 else SOME)

    rows = [(str(place), [cell(own[hour]) for hour in hours]) for place, own in added.iterrows()]
    shades = {own.shade for _, cells in rows for own in cells if own}
    return HeatMap(
        "How many more passengers wait longer than the target, by place and hour, on all days of the works.",
        [f"{hour:02}" for hour in hours],
        rows,
        [shade for shade in (SOME, MOST) if shade in shades],
    )
