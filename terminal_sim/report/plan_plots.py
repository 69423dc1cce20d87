"""A lane plan, drawn."""

import math

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from terminal_sim.planning.lanes.plan import Plan
from terminal_sim.report.drawing import BLACK, BLUE, edges, embedded, figure, time_axis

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
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        axes.set_ylim(0, max(1.1, axes.get_ylim()[1]))
        axes.margins(x=0)
        time_axis(axes, plan.slots, most_ticks=9)
    drawn.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return drawn
