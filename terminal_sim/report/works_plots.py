"""The harm of some works, drawn."""

import math
from collections.abc import Iterable
from datetime import date

from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from terminal_sim.planning.works.works import Works
from terminal_sim.report.drawing import BLUE, GREY, ORANGE, embedded, figure


@embedded
def harm_by_day(answer: Works) -> Figure:
    by_scenario = answer.days.groupby("scenario", sort=False)
    season = [*answer.days["date"], *answer.barred]
    first, last = dates.date2num([min(season), max(season)])
    drawn = figure(0.6 + 2.2 * len(by_scenario))
    for number, (name, days) in enumerate(by_scenario, 1):
        title = f"Further passengers over the target on each day, with {name}"
        axes = drawn.add_subplot(len(by_scenario), 1, number, title=title)
        _shade(axes, days.loc[days["is_chosen"], "date"], ORANGE, "The best weeks")
        _shade(axes, answer.barred, GREY, "Blackout")
        axes.bar(dates.date2num(list(days["date"])), days["passengers_over_target"], color=BLUE)
        axes.set_xlim(first - 1, last + 1)
        axes.set_ylim(top=max(1, axes.get_ylim()[1]))
        axes.set_xticks(range(int(first), int(last) + 1, 7 * math.ceil((last - first + 1) / 70)))
        axes.xaxis.set_major_formatter(dates.DateFormatter("%d %b"))
    drawn.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return drawn


def _shade(axes: Axes, days: Iterable[date], colour: str, label: str) -> None:
    for count, day in enumerate(map(dates.date2num, days)):
        axes.axvspan(
            day - 0.5, day + 0.5, color=colour, alpha=0.25, linewidth=0, label="" if count else label
        )
