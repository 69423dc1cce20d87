"""Plots of a scenario against the baseline."""

from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from terminal_sim.domain.counts import Measure
from terminal_sim.metrics.intervals import interval_90
from terminal_sim.planning.options.ranking import Ranking
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report.drawing import BLACK, BLUE, GREY, ORANGE, edges, embedded, figure, time_axis
from terminal_sim.report.wait_changes import wait_changes_min, wait_in
from terminal_sim.report.whatif_options import label_of

PANELS = 4
MARGIN_S = 3600
HALF_A_DAY_S = 43_200


@embedded
def over_time(whatif: WhatIf, name: str, truth: WhatIf | None) -> Figure:
    """Draws waits and occupancy, where and when the scenario changes them most."""
    baseline = whatif.baseline
    run = whatif.runs[name]
    areas, whole = run.mean.areas, run.mean.bins
    changes = run.mean.occupancy - baseline.mean.widened(areas).occupancy
    when = _while_changed(changes, whole.step_s)
    bins = replace(whole, start_s=whole.starts_s[when][0], size=len(whole.starts_s[when]))
    times = (edges(bins)[:-1] + edges(bins)[1:]) / 2

    by_wait = wait_changes_min(whatif, name).abs().max(axis=1).sort_values(ascending=False, kind="stable")
    shown: dict[Measure, list[int]] = {
        "wait": [areas.index(area) for area in by_wait.index[: np.clip((by_wait >= 0.1).sum(), 1, PANELS)]],
        "occupancy": _most_changed(changes),
    }
    drawn = figure(5)
    parts = drawn.subfigures(2, 1, squeeze=False).flat
    for part, (measure, rows) in zip(parts, shown.items(), strict=True):
        panels = part.subplots(1, len(rows), sharey=measure == "wait", squeeze=False)[0]
        for axes, row in zip(panels, rows, strict=True):
            for side, colour, dashes, label in (
                (baseline, BLUE, "--", "Baseline"),
                (run, ORANGE, "-", "Scenario"),
            ):
                days = [day.measures.widened(areas).where_known(measure) for day in side.replications]
                mean = side.mean.widened(areas).where_known(measure)[row, when]
                low, high = interval_90(np.array([day[row, when] for day in days]), mean)
                axes.fill_between(times, low, high, color=colour, alpha=0.2, linewidth=0)
                axes.plot(times, mean, dashes, color=colour, linewidth=1.3, label=label)
                if run.study.terminal.has_arrivals:  # a flight's waits may all lie in one interval
                    _mark_lone_points(axes, times, mean, (low, high), colour)
            if truth is not None:
                true = truth.runs[name].mean.where_known(measure)[row, when]
                axes.plot(times, true, ":", color=BLACK, label="Hidden truth")
            axes.set_title(areas[row])
            time_axis(axes, bins)
            axes.tick_params(labelsize=8)
        for axes in panels:
            axes.set_ylim(0, max(1, axes.get_ylim()[1]))
        wait = wait_in(run.study.terminal, areas[rows[0]]).capitalize()
        panels[0].set_ylabel(f"{wait}, minutes" if measure == "wait" else "People in the area")
    if whole.days[0] != whole.days[-1]:
        drawn.suptitle(f"From {bins.starts[0]:%Y-%m-%d %H:%M}", x=0.01, ha="left", size=10)
    drawn.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return drawn


def _mark_lone_points(
    axes: Axes, times: np.ndarray, mean: np.ndarray, band: tuple[np.ndarray, np.ndarray], colour: str
) -> None:
    """Draws the values with a gap on both sides, which no line or band would show."""
    is_gap = np.pad(np.isnan(mean), 1, constant_values=True)
    is_lone = ~is_gap[1:-1] & is_gap[:-2] & is_gap[2:]
    low, high = band
    axes.vlines(times[is_lone], low[is_lone], high[is_lone], color=colour, alpha=0.25, linewidth=4)
    axes.plot(times[is_lone], mean[is_lone], "o", color=colour, markersize=3)


def _while_changed(changes: np.ndarray, step_s: float) -> slice:
    """Returns the intervals around the greatest change.

    Over several days, waits for the morning's opening would set the scale.
    """
    sizes = np.abs(changes).max(axis=0)
    margin = max(1, round(MARGIN_S / step_s))
    felt = np.flatnonzero(sizes >= 0.1 * sizes.max())
    felt = felt[np.abs(felt - sizes.argmax()) * step_s <= HALF_A_DAY_S]
    return slice(max(0, felt[0] - margin), felt[-1] + 1 + margin)


def _most_changed(changes: np.ndarray) -> list[int]:
    """Returns the rows of the areas that change most.

    It passes over one that only repeats another, as a pier repeats its gates.
    """
    rows: list[int] = []
    for row in np.argsort(-np.abs(changes).max(axis=1), kind="stable").tolist():
        distances = np.linalg.norm(changes[rows] - changes[row], axis=1)
        if len(rows) < PANELS and (distances >= 0.15 * np.linalg.norm(changes[row])).all():
            rows.append(row)
    return rows


@embedded
def cost_and_service(ranking: Ranking) -> Figure:
    """Draws each option's shortfall beside its yearly cost."""
    options = ranking.options
    drawn = figure(0.9 + 0.35 * len(options))
    titles = {"shortfall": "Shortfall, passengers a day", "cost_per_year": "Yearly cost"}
    colours = [BLUE] + [GREY] * (len(options) - 1)
    panels = drawn.subplots(1, 2, sharey=True)
    for axes, (column, title) in zip(panels, titles.items(), strict=True):
        bars = axes.barh(range(len(options)), options[column], color=colours)
        axes.bar_label(bars, fmt="{:z,.0f}", padding=3)
        axes.set_title(title)
        axes.set_xticks([])
        axes.margins(x=0.2)
        axes.spines["bottom"].set_visible(False)
    panels[0].set_yticks(range(len(options)), [label_of(option) for option in options["option"]])
    panels[0].invert_yaxis()
    return drawn
