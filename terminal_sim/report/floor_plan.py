"""The terminal file, drawn: each area where it says, and the links between them."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from terminal_sim.domain.parts import STOP_KINDS, Area
from terminal_sim.domain.terminal import Terminal
from terminal_sim.report.drawing import BLACK, BLUE, GREY, ORANGE, WIDTH_IN, as_svg, figure

MARKS = {
    "Desks": ("s", BLUE),
    "Checkpoint": ("D", ORANGE),
    "Gate": ("^", BLACK),
    "Food, shop or restroom": ("o", GREY),
    "Hall or corridor": ("o", "white"),
}
MOST_DETAILED = 40
"""With more areas than this, labels give only the id."""


def floor_plan(terminal: Terminal) -> bytes:
    return as_svg(lambda: _draw(terminal))


def _draw(terminal: Terminal) -> Figure:
    at = {area.id: (area.x_m, area.y_m) for area in terminal.areas}
    width_m, height_m = np.ptp(list(at.values()), axis=0) + 1
    drawn = figure(float(np.clip(WIDTH_IN * height_m / width_m, 7, 11)))
    axes = drawn.add_subplot(xlabel="x_m", ylabel="y_m")
    for link in terminal.links:
        start, end = np.array([at[link.start], at[link.end]])
        axes.plot(
            *np.transpose([start, end]), color=BLACK if link.one_way else "#bbbbbb", linewidth=1, zorder=1
        )
        if link.one_way:
            axes.annotate(
                "",
                (start + end) / 2,
                start,
                arrowprops={"arrowstyle": "-|>", "color": BLACK},
                size=16,
                zorder=1,
            )
    for area in terminal.areas:
        marker, colour = MARKS[_role(terminal, area)]
        axes.plot(*at[area.id], marker, color=colour, markeredgecolor=BLACK, markersize=10)
        own = [f"{f.servers} × {f.kind}" for f in terminal.facilities if f.area == area.id]
        axes.annotate(
            "\n".join([area.id, *own[:3] * (len(at) <= MOST_DETAILED)]),
            at[area.id],
            (0, -9),
            textcoords="offset points",
            ha="center",
            va="top",
            size=7.5,
            bbox={"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.5},
        )
    axes.margins(0.08)
    key = [
        Line2D([], [], marker=m, color=c, markeredgecolor=BLACK, linestyle="", label=name)
        for name, (m, c) in MARKS.items()
    ]
    drawn.legend(
        handles=[*key, Line2D([], [], color=BLACK, label="One-way link")], loc="outside lower center", ncols=6
    )
    return drawn


def _role(terminal: Terminal, area: Area) -> str:
    kinds = {facility.kind for facility in terminal.facilities if facility.area == area.id}
    if kinds & {stage.process for stage in terminal.stages if stage.one_way}:
        return "Checkpoint"
    if kinds & set(terminal.queue_kinds):
        return "Desks"
    return (
        "Gate"
        if "gate" in kinds
        else "Food, shop or restroom"
        if kinds & set(STOP_KINDS)
        else "Hall or corridor"
    )
