"""A lane plan, drawn."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from terminal_sim.domain.clock import TimeBins
from terminal_sim.planning.plan import Plan
from terminal_sim.planning.roster.roster import Roster
from terminal_sim.report.drawing import BLACK, BLUE, ORANGE, edges, embedded, figure, time_axis

MOST_PANELS = 24


@embedded
def servers(plan: Plan) -> Figure:
    names = plan.servers.index[:MOST_PANELS]
    columns = 2 if len(names) > 3 and plan.slots.size <= 120 else 1
    rows = math.ceil(len(names) / columns)
    drawn = figure(0.6 + 1.5 * rows)
    for number, name in enumerate(names, 1):
        axes = drawn.add_subplot(rows, columns, number, title=name)
        axes.stairs(
            plan.servers.loc[name],
            edges(plan.slots),
            fill=True,
            color=BLUE,
            alpha=0.75,
            label="Open in the plan",
        )
        axes.stairs(
            plan.usual.loc[name],
            edges(plan.slots),
            baseline=None,
            color=BLACK,
            linestyle="--",
            label="Usually available",
        )
        if plan.comparison and not plan.comparison.servers_today.equals(plan.usual):
            today = plan.comparison.servers_today.loc[name]
            axes.stairs(today, edges(plan.slots), baseline=None, color=ORANGE, label="Open today")
        _counts_over_time(axes, plan.slots)
    drawn.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return drawn


@embedded
def staff(roster: Roster, today: Roster, slots: TimeBins) -> Figure:
    kinds = roster.needed.index
    drawn = figure(0.6 + 1.8 * len(kinds))
    for number, kind in enumerate(kinds, 1):
        axes = drawn.add_subplot(len(kinds), 1, number, title=f"Staff at {kind}")
        axes.stairs(roster.needed.loc[kind], edges(slots), fill=True, color=BLUE, alpha=0.75, label="Needed")
        for own, color, label in ((today, ORANGE, "At work today"), (roster, BLACK, "At work in the roster")):
            axes.stairs(own.at_work.loc[kind], edges(slots), baseline=None, color=color, label=label)
        _counts_over_time(axes, slots)
    drawn.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return drawn


def _counts_over_time(axes: Axes, slots: TimeBins) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.set_ylim(0, max(1.1, axes.get_ylim()[1]))
    axes.margins(x=0)
    time_axis(axes, slots, most_ticks=9)
