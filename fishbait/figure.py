"""The paper's Figure 2."""

import io

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

# From Okabe and Ito's palette, which the colour-blind can tell apart.
BLUE, ORANGE, GREEN, PINK = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
CONTESTANTS = {"internal": ("best internal", GREEN), "confounded": ("best confounded", PINK)}
MEALS = {"fish": ("fish", BLUE), "bait": ("bait", ORANGE), "hungry": ("hungry", "grey")}
AGENTS = {"before": ("best just before the switch", ORANGE), "after": ("best just after", BLUE)}

PANELS = {
    "a": ("Utility of the best reward for each horizon", "Mean utility", CONTESTANTS),
    "b": ("Where the utility comes from", "Share from bait", CONTESTANTS),
    "c": ("Two agents, one from each side of the switch", "Mean utility so far", AGENTS),
    "d": ("The best internal rewards: finalists that tie", "Reward", MEALS),
    "e": ("The best confounded reward", "Reward", MEALS),
}


def figure_2(panels: dict[str, pd.DataFrame]) -> Figure:
    figure = Figure(figsize=(15, 8.5), layout="constrained")
    axes = dict(zip("abcdef", figure.subplots(2, 3).flat, strict=True))
    for letter, (title, quantity, lines) in PANELS.items():
        if letter == "c" and panels["c"]["before"].equals(panels["c"]["after"]):
            title = "One agent, since there is no switch"
            lines = {"before": ("the nearest winner", BLUE)}
        for column, (label, colour) in lines.items():
            draw = _ranges if lines is MEALS else _line
            draw(axes[letter], panels[letter], column, label, colour)
        _label(axes[letter], f"({letter}) {title}", "Step" if letter == "c" else "Horizon", quantity)
    for letter in "de":  # as the grid is: fine near zero
        axes[letter].set_yscale("symlog", linthresh=0.1)
        ticks = [-1, -0.3, -0.1, -0.05, 0, 0.05, 0.1, 0.3, 1]
        axes[letter].set_yticks(ticks, [f"{tick:g}" for tick in ticks])
        axes[letter].set_ylim(-1.3, 3.5)
        axes[letter].legend(frameon=False, loc="upper center", ncols=3)

    switches = panels["f"].astype(float)
    axes["f"].plot(
        switches.epsilon, switches.crossover, "o", color="black", label="first horizon that fishes"
    )
    _line(axes["f"], switches.rename(columns={"epsilon": "horizon"}), "break_even", "break-even", GREEN)
    _label(axes["f"], "(f) The switch, by how much the agent explores", "Epsilon", "Horizon")
    axes["f"].xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes["f"].yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    figure.supxlabel("On fresh seeds. Bands in (a), (c) and (f) are 90% intervals.", fontsize=10)
    return figure


def as_png(figure: Figure) -> bytes:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=110)
    return png.getvalue()


def _line(axes: Axes, table: pd.DataFrame, column: str, label: str, colour: str) -> None:
    axes.plot(table.horizon, table[column], color=colour, label=label)
    if f"{column}_low" in table:
        low, high = table[f"{column}_low"], table[f"{column}_high"]
        axes.fill_between(table.horizon, low, high, color=colour, alpha=0.2, linewidth=0)


def _ranges(axes: Axes, table: pd.DataFrame, column: str, label: str, colour: str) -> None:
    """Draws the ranges side by side. Which of the ties came first is chance, so the winner is not marked."""
    at = table.horizon + (list(MEALS).index(column) - 1) * 0.3 * table.horizon.max() / len(table)
    low, high = table[f"{column}_low"], table[f"{column}_high"]
    axes.vlines(at, low, high, color=colour, linewidth=1.5, label=label)
    axes.plot([*at, *at], [*low, *high], ".", color=colour, markersize=4)


def _label(axes: Axes, title: str, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up)
    axes.set_title(title, loc="left", fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.legend(frameon=False)
