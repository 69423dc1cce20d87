"""A terminal's capacity, drawn."""

import math
from collections.abc import Sequence

from matplotlib import dates
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from terminal_sim.planning.capacity.capacity import Capacity, FacilityCapacity
from terminal_sim.planning.capacity.design_day import DesignDay
from terminal_sim.report.drawing import BLACK, BLUE, GREY, ORANGE, edges, embedded, figure, time_axis


@embedded
def growth_until_full(answer: Capacity, facilities: Sequence[FacilityCapacity]) -> Figure:
    drawn = figure(1.2 + 0.28 * len(facilities))
    axes = drawn.add_subplot(xlabel="Traffic at which it is full, as a share of today's")
    bars = axes.barh(
        [own.facility.id for own in facilities],
        [own.factor for own in facilities],
        color=[ORANGE if own.is_bottleneck else BLUE for own in facilities],
    )
    if answer.growth is not None:
        years = [answer.full_in_year(own.factor) for own in facilities]
        first = answer.design_day.day.year
        axes.bar_label(bars, ["" if year is None else str(first + year) for year in years], padding=4)
    axes.axvline(1, color=BLACK, linestyle="--", linewidth=1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlim(0, 1.08 * max(1, *(own.factor for own in facilities)))
    axes.invert_yaxis()
    return drawn


@embedded
def demand_and_limit(answer: Capacity, facilities: Sequence[FacilityCapacity]) -> Figure:
    columns = min(2, len(facilities))
    rows = math.ceil(len(facilities) / columns)
    drawn = figure(0.6 + 1.8 * rows)
    for number, own in enumerate(facilities, 1):
        axes = drawn.add_subplot(rows, columns, number, title=own.facility.id)
        label = "Passengers who come in the next 60 minutes"
        axes.stairs(own.hourly, edges(answer.steps), fill=True, color=BLUE, alpha=0.75, label=label)
        axes.axhline(own.limit_60_min, color=BLACK, linestyle="--", label="Limit for 60 minutes")
        axes.set_ylim(0, 1.1 * max(1, own.limit_60_min, own.peak_60_min))
        axes.margins(x=0)
        time_axis(axes, answer.steps, most_ticks=9)
    drawn.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return drawn


@embedded
def passengers_by_day(design_day: DesignDay) -> Figure:
    drawn = figure(2.4)
    axes = drawn.add_subplot(title="Passengers on each day of the schedule")
    axes.bar(dates.date2num(list(design_day.by_day)), list(design_day.by_day.values()), color=GREY)
    axes.bar(dates.date2num(design_day.day), design_day.passengers, color=ORANGE, label="The design day")
    axes.xaxis.set_major_locator(dates.DayLocator(interval=math.ceil(len(design_day.by_day) / 9)))
    axes.xaxis.set_major_formatter(dates.DateFormatter("%d %b"))
    axes.margins(x=0.01)
    drawn.legend(loc="outside upper right")
    return drawn
