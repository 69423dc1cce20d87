"""A terminal's capacity, drawn."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import dates
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from terminal_sim.domain.clock import TimeBins
from terminal_sim.planning.capacity.capacity import FacilityCapacity
from terminal_sim.planning.capacity.design_day import DesignDay
from terminal_sim.report.document import Picture
from terminal_sim.report.drawing import (
    BLACK,
    BLUE,
    GREY,
    ORANGE,
    add_legend,
    edges,
    is_flat,
    is_narrow,
    named_bars,
    plot,
    time_axis,
)
from terminal_sim.report.markup import shortened


def growth_until_full(
    facilities: Sequence[FacilityCapacity], names: Sequence[str], labels: Sequence[str]
) -> Picture:
    """Return a bar for the traffic that fills each facility, with its name and a label at its end."""
    factors = [own.factor for own in facilities]

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel="Traffic, as a share of today's")
        axes.axvspan(0, 1, color=GREY, alpha=0.15, linewidth=0)
        if not is_narrow(figure):  # on a phone the line would cross the names
            axes.axvline(1, color=BLACK, linestyle="--", linewidth=1)
        bars = named_bars(axes, names, factors, [ORANGE if own.is_bottleneck else BLUE for own in facilities])
        axes.bar_label(bars, labels, padding=4)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.set_xlim(0, 1.18 * max(1, *factors))

    description = (
        "The traffic that fills each place, and the time of day at which it first does. The grey band is "
        "today's traffic."
    )
    return plot(draw, description, 0.7 + 0.4 * len(facilities))


def demand_and_limit(own: FacilityCapacity, name: str, steps: TimeBins) -> Picture | None:
    """Return a facility's passengers through the design day, beside its limit."""
    if is_flat(own.hourly):
        return None

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(title=shortened(name, 42))
        axes.stairs(own.hourly, edges(steps), fill=True, color=BLUE, alpha=0.75)
        axes.axhline(own.limit_60_min, color=BLACK, linestyle="--")
        axes.set_ylim(0, 1.1 * max(1, own.limit_60_min, own.peak_60_min))
        axes.margins(x=0)
        time_axis(axes, steps)

    return plot(draw, "Passengers who come in the next 60 minutes, and the limit.", 2.0, is_panel=True)


def passengers_by_day(design_day: DesignDay) -> Picture | None:
    """Return the passengers of each day of the schedule, unless all days are alike."""
    passengers = np.array(list(design_day.by_day.values()))
    if is_flat(passengers):
        return None

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot()
        axes.bar(dates.date2num(list(design_day.by_day)), passengers, color=GREY)
        axes.bar(dates.date2num(design_day.day), design_day.passengers, color=ORANGE, label="The design day")
        days_a_tick = math.ceil(len(passengers) / (4 if is_narrow(figure) else 9))
        axes.xaxis.set_major_locator(dates.DayLocator(interval=days_a_tick))
        axes.xaxis.set_major_formatter(dates.DateFormatter("%d %b"))
        axes.margins(x=0.01)
        add_legend(figure, axes)

    return plot(draw, "Passengers on each day of the schedule.", 2.4)
