"""Plots of a scenario against the baseline."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report.drawing import BLACK, BLUE, ORANGE, edges, embedded, figure, time_axis
from terminal_sim.report.findings import wait_changes_min
from terminal_sim.results.intervals import interval_90
from terminal_sim.study.counts import Measure

PANELS = 4


@embedded
def over_time(whatif: WhatIf, name: str, truth: WhatIf | None) -> Figure:
    """Waits and occupancy, each in the areas where the scenario changes them most."""
    baseline, run = whatif.baseline, whatif.runs[name]
    areas, grid = run.mean.areas, run.mean.grid
    by_wait = (
        wait_changes_min(whatif, name).abs().max(axis=1).sort_values(ascending=False, kind="stable").index
    )
    shown: dict[Measure, list[int]] = {
        "wait": [areas.index(area) for area in by_wait[:PANELS]],
        "occupancy": _most_changed(run.mean.occupancy - baseline.mean.occupancy),
    }
    drawn = figure(5)
    for part, (measure, rows) in zip(drawn.subfigures(2, 1, squeeze=False).flat, shown.items(), strict=True):
        panels = part.subplots(1, len(rows), sharey=measure == "wait", squeeze=False)[0]
        for axes, row in zip(panels, rows, strict=True):
            _band(axes, baseline, measure, row, BLUE, "Baseline")
            _band(axes, run, measure, row, ORANGE, "Scenario")
            if truth is not None:
                axes.plot(
                    _middles(run),
                    truth.runs[name].mean.of(measure)[row],
                    ":",
                    color=BLACK,
                    label="Hidden truth",
                )
            axes.set_title(areas[row])
            time_axis(axes, grid)
            axes.tick_params(labelsize=8)
        for axes in panels:
            axes.set_ylim(0, max(1, axes.get_ylim()[1]))
        panels[0].set_ylabel("Wait, minutes" if measure == "wait" else "People in the area")
    drawn.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return drawn


def _most_changed(changes: np.ndarray) -> list[int]:
    """Passing over an area that only repeats one already taken, as a pier repeats its gates."""
    rows: list[int] = []
    for row in np.argsort(-np.abs(changes).max(axis=1), kind="stable").tolist():
        distances = np.linalg.norm(changes[rows] - changes[row], axis=1)
        if len(rows) < PANELS and (distances >= 0.15 * np.linalg.norm(changes[row])).all():
            rows.append(row)
    return rows


def _band(axes: Axes, run: Run, measure: Measure, row: int, colour: str, label: str) -> None:
    low, high = interval_90(np.array([one.measures.of(measure)[row] for one in run.replications]))
    axes.fill_between(_middles(run), low, high, color=colour, alpha=0.2, linewidth=0)
    axes.plot(_middles(run), run.mean.of(measure)[row], color=colour, linewidth=1.3, label=label)


def _middles(run: Run) -> np.ndarray:
    bounds = edges(run.mean.grid)
    return (bounds[:-1] + bounds[1:]) / 2
