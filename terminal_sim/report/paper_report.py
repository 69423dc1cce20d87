"""The paper's experiment, in sentences, tables and plots."""

from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from terminal_sim.experiments.comparison import FIGURE_4_SLICES, MODELS, PUBLISHED, Experiment
from terminal_sim.experiments.evaluator import SCENARIOS
from terminal_sim.report.drawing import BLACK, BLUE, GREY, ORANGE, edges, embedded, figure, time_axis

MARKS = {
    "M": (BLACK, "_"),
    "M1": ("#009E73", "s"),
    "M2": (GREY, "v"),
    "M3": ("#CC79A7", "^"),
    "M4": (ORANGE, "D"),
    "default": (BLUE, "o"),
}


def parts(experiment: Experiment) -> dict[str, Any]:
    table = experiment.table_2.set_index(["model", "scenario"])

    def rows(models: Any, cell: Any) -> list[tuple[str, list[str]]]:
        return [(model, [cell(model, scenario) for scenario in SCENARIOS]) for model in models]

    def spread(*columns: str) -> Any:
        return lambda *key: "{:,.0f} ({:,.0f} to {:,.0f})".format(*table.loc[key, list(columns)])

    def ratio(model: str, scenario: str) -> str:
        ours = "{:.2f} ({:.2f} to {:.2f})".format(*experiment.over_m4(model, scenario))
        published = PUBLISHED.loc[scenario]
        return f"{ours}; paper {published[model] / published['M4']:.2f}" if model in published else ours

    return {
        "models": MODELS,
        "scenarios": [f"{number}: {name}" for number, name in enumerate(SCENARIOS, 1)],
        "delta_q": rows(MODELS, spread("delta_q", "low", "high")),
        "ratios": rows([model for model in MODELS if model != "M4"], ratio),
        "errors": rows(list(MODELS)[1:], spread("whatif_error", "whatif_low", "whatif_high")),
        "accuracy": _accuracy(experiment),
        "densities": [
            (number, name, _densities(experiment, name)) for number, name in enumerate(SCENARIOS, 6)
        ],
    }


@embedded
def _accuracy(experiment: Experiment) -> Figure:
    drawn = figure(3.6)
    table = experiment.figure_4
    panels = drawn.subplots(1, len(SCENARIOS), sharey=True)
    places = np.arange(len(FIGURE_4_SLICES))
    for number, (axes, scenario) in enumerate(zip(panels, SCENARIOS, strict=True), 1):
        for shift, (model, (colour, marker)) in zip(
            np.linspace(-0.3, 0.3, len(MARKS)), MARKS.items(), strict=True
        ):
            rows = table[(table["model"] == model) & (table["scenario"] == scenario)]
            axes.vlines(places + shift, rows["low"], rows["high"], color=colour, linewidth=1)
            label = "R* with other draws" if model == "M" else model
            size = 9 if model == "M" else 4.5
            axes.plot(
                places + shift, rows["accuracy"], marker, color=colour, markersize=size, mew=1.5, label=label
            )
        axes.set(title=f"Scenario {number}: {scenario}", xlabel="Interval, of 10", ylim=(0, 1.03))
        axes.set_xticks(places, [str(interval) for interval in FIGURE_4_SLICES])
    panels[0].set_ylabel("Passengers in the right area")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    drawn.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(MARKS))
    return drawn


@embedded
def _densities(experiment: Experiment, scenario: str) -> Figure:
    """Draws each model's occupancy and, since those look alike, its difference from M's."""
    drawn = figure(6.6)
    bins = experiment.bins
    true = experiment.occupancy["M", scenario]
    upper, lower = drawn.subplots(2, len(MODELS), sharex=True, sharey=True)
    values = np.array([experiment.occupancy[model, scenario] for model in MODELS])
    reach = max(1, np.quantile(np.abs(values - true), 0.995))
    shared = {
        "aspect": "auto",
        "interpolation": "none",
        "extent": (*edges(bins)[[0, -1]], len(true) - 0.5, -0.5),
    }
    for model, occupancy, above, below in zip(MODELS, values, upper, lower, strict=True):
        level = above.imshow(occupancy, norm=PowerNorm(0.5, 0, values.max()), **shared)
        change = below.imshow(occupancy - true, cmap="PuOr_r", vmin=-reach, vmax=reach, **shared)
        above.set_title(model)
        below.set_title(f"{model} − M")
        time_axis(below, bins)
        below.tick_params(axis="x", labelsize=7, labelrotation=90)
    for axes in (upper[0], lower[0]):
        axes.set_yticks(range(len(true)), list(experiment.study.terminal.area_index), size=7)
    drawn.colorbar(level, ax=upper, label="People in the area", pad=0.01)
    drawn.colorbar(change, ax=lower, label="Difference", extend="both", pad=0.01)
    return drawn
