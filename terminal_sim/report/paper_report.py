"""The paper's experiment, in sentences, tables and plots."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from terminal_sim.experiments.comparison import FIGURE_4_SLICES, MODELS, PUBLISHED, Experiment
from terminal_sim.experiments.evaluator import SCENARIOS
from terminal_sim.report.document import Picture, Section
from terminal_sim.report.drawing import (
    BLACK,
    BLUE,
    GREY,
    ORANGE,
    add_legend,
    edges,
    is_narrow,
    middles,
    plot,
    time_axis,
)
from terminal_sim.report.places import area_name
from terminal_sim.report.words import ReportTable

PHONE_ROW_IN = 2.7
MARKS = {
    "M": (BLACK, "_"),
    "M1": ("#009E73", "s"),
    "M2": (GREY, "v"),
    "M3": ("#CC79A7", "^"),
    "M4": (ORANGE, "D"),
    "default": (BLUE, "o"),
}


def sections(experiment: Experiment) -> list[Section]:
    """Return the paper's table and figures, as this experiment gives them."""
    fitted = (
        "All are fitted in scenario 1 alone. Brackets and bars are 90% confidence intervals for the mean "
        "over the seeds."
    )
    trajectories = (
        "This is the share of passengers who are in the same area as under R*, in the middle of a tenth of "
        "the run. They come at the same times, with other tastes and service times. So even R* itself falls "
        "short of 100%."
    )
    accuracy = plot(partial(_accuracy, experiment), "Each model's trajectory accuracy.", 3.6)
    models = [f"{model}: {description}." for model, description in MODELS.items()]
    found = [
        Section("The models", [fitted], bullets=models),
        _table_2(experiment),
        Section("Figure 4: trajectory accuracy", [trajectories], [accuracy]),
    ]
    for number, scenario in enumerate(SCENARIOS, 6):
        description = "Mean occupancy by area and time for each model, and its difference from M's."
        picture = plot(partial(_densities, experiment, scenario), description, 6.6)
        found.append(Section(f"Figure {number}: flow density, {scenario}", pictures=[picture]))
    return found


def most_changed_area(experiment: Experiment) -> Picture:
    """Return the truth and two methods' predictions, where the last closure adds most people."""
    scenario = SCENARIOS[-1]
    occupancy = experiment.occupancy
    row = int((occupancy["M", scenario] - occupancy["M", SCENARIOS[0]]).max(axis=1).argmax())
    terminal = experiment.study.terminal
    place = area_name(terminal, terminal.areas[row].id)
    lines = {"M": ("Hidden truth", ":"), "M4": ("The paper's method", "-"), "default": ("The default", "--")}

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(title=place, ylabel="People")
        for model, (label, dashes) in lines.items():
            people = occupancy[model, scenario][row]
            axes.plot(middles(experiment.bins), people, dashes, color=MARKS[model][0], label=label)
        axes.set_ylim(0)
        time_axis(axes, experiment.bins, most_ticks=6)
        add_legend(figure, axes)

    return plot(draw, f"Predicted and true, where '{scenario}' adds most people.", 2.7)


def _table_2(experiment: Experiment) -> Section:
    scores = experiment.table_2.set_index(["model", "scenario"])
    headers = ["Model", *(f"{number}: {name}" for number, name in enumerate(SCENARIOS, 1))]

    def table(models: Iterable[str], cell: Callable[[str, str], str]) -> list[ReportTable]:
        rows = [[model, *(cell(model, scenario) for scenario in SCENARIOS)] for model in models]
        return [ReportTable(headers, rows)]

    def spread(columns: list[str], model: str, scenario: str) -> str:
        return "{:,.0f} ({:,.0f} to {:,.0f})".format(*scores[columns].loc[[(model, scenario)]].iloc[0])

    def ratio(model: str, scenario: str) -> str:
        ours = "{:.2f} ({:.2f} to {:.2f})".format(*experiment.over_m4(model, scenario))
        published = PUBLISHED.loc[scenario]
        return f"{ours}; paper {published[model] / published['M4']:.2f}" if model in published else ours

    ratios = Section(
        "As a multiple of M4's",
        ["The terminal is a reconstruction, so only these ratios can be compared with the paper's."],
        tables=table([model for model in MODELS if model != "M4"], ratio),
    )
    noiseless = Section(
        "Without the noise",
        ["This is the distance from M's mean occupancy, on shared seeds. The paper does not report it."],
        tables=table(list(MODELS)[1:], partial(spread, ["whatif_error", "whatif_low", "whatif_high"])),
    )
    return Section(
        "Table 2: ΔQ",
        [
            "ΔQ is the distance between one run and Q*. No model can expect to beat M, whose ΔQ is the "
            "noise floor."
        ],
        tables=table(MODELS, partial(spread, ["delta_q", "low", "high"])),
        subsections=[ratios, noiseless],
    )


def _accuracy(experiment: Experiment, drawn: Figure) -> None:
    table = experiment.figure_4
    on_phone = is_narrow(drawn)
    if on_phone:
        drawn.set_figheight(PHONE_ROW_IN * len(SCENARIOS) + 0.6)
    panels = drawn.subplots(*((len(SCENARIOS), 1) if on_phone else (1, len(SCENARIOS))), sharey=True)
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
    for axes in panels if on_phone else panels[:1]:
        axes.set_ylabel("Passengers in the right area")
    panels[0].yaxis.set_major_formatter(PercentFormatter(1))
    columns = len(MARKS) // 2 if on_phone else len(MARKS)
    drawn.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=columns)


def _densities(experiment: Experiment, scenario: str, drawn: Figure) -> None:
    """Draws each model's occupancy and, since those look alike, its difference from M's.

    A model has a column, or on a phone a row.
    """
    bins = experiment.bins
    true = experiment.occupancy["M", scenario]
    on_phone = is_narrow(drawn)
    if on_phone:
        drawn.set_figheight(PHONE_ROW_IN * len(MODELS) + 0.8)
    panels = drawn.subplots(*((len(MODELS), 2) if on_phone else (2, len(MODELS))), sharex=True, sharey=True)
    of_levels, of_changes = panels.T if on_phone else panels
    values = np.array([experiment.occupancy[model, scenario] for model in MODELS])
    reach = max(1, np.quantile(np.abs(values - true), 0.995))
    shared = {
        "aspect": "auto",
        "interpolation": "none",
        "extent": (*edges(bins)[[0, -1]], len(true) - 0.5, -0.5),
    }
    for model, occupancy, of_level, of_change in zip(MODELS, values, of_levels, of_changes, strict=True):
        level = of_level.imshow(occupancy, norm=PowerNorm(0.5, 0, values.max()), **shared)
        change = of_change.imshow(occupancy - true, cmap="PuOr_r", vmin=-reach, vmax=reach, **shared)
        of_level.set_title(model)
        of_change.set_title(f"{model} − M")
    for axes in panels[-1]:
        time_axis(axes, bins)
        axes.tick_params(axis="x", labelsize=7, labelrotation=90)
    for axes in panels[:, 0]:
        axes.set_yticks(range(len(true)), list(experiment.study.terminal.area_index), size=7)
    scale: dict[str, Any] = {"location": "top", "aspect": 12, "pad": 0.005} if on_phone else {"pad": 0.01}
    drawn.colorbar(level, ax=of_levels, label="People in the area", **scale)
    drawn.colorbar(change, ax=of_changes, label="Difference", extend="both", **scale)
