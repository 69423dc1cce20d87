"""Plots of a scenario's effects against the baseline, and of options' service and cost."""

import textwrap
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from terminal_sim.domain.clock import TimeBins
from terminal_sim.metrics.intervals import interval_90
from terminal_sim.planning.options.ranking import Ranking
from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report.document import Picture
from terminal_sim.report.drawing import (
    BLACK,
    BLUE,
    GREY,
    ORANGE,
    add_legend,
    is_narrow,
    middles,
    plot,
    time_axis,
)
from terminal_sim.report.effects.effect import Effect
from terminal_sim.report.markup import shortened
from terminal_sim.report.places import area_name, wait_in
from terminal_sim.report.service import is_cut_short
from terminal_sim.report.whatif_options import label_of
from terminal_sim.report.words import about, capitalised, day_in_words

HEIGHT_IN = 2.6
BAR_WIDTH_DAYS = 0.4 / 24
TITLE_LETTERS = 42
MARGIN_S = 5400
HALF_A_DAY_S = 43_200
BANDS = "Lines are averages, and nine in ten simulations fall within the bands."
CUT_SHORT = "Waits count only until the period ends, which is why they seem to shrink towards it."


class Shown(NamedTuple):
    """An effect, and the scenario that has it."""

    scenario: str
    effect: Effect


def main_picture(whatif: WhatIf, shown: Sequence[Shown], truth: WhatIf | None = None) -> Picture:
    """Return a few effects over time, side by side or, on a phone, below each other."""

    def draw(figure: Figure) -> None:
        shape = (len(shown), 1) if is_narrow(figure) else (1, len(shown))
        figure.set_figheight(HEIGHT_IN + (shape[0] - 1) * (HEIGHT_IN - 0.4))
        panels = figure.subplots(*shape, squeeze=False).ravel()
        for axes, own in zip(panels, shown, strict=True):
            _draw(axes, whatif, own, truth)
        add_legend(figure, max(panels, key=lambda axes: len(axes.lines)))

    bands = BANDS if any(own.effect.area for own in shown) else "The bars are averages."
    return plot(draw, f"Where and when the change is largest. {bands}{_caveat(whatif, shown)}", HEIGHT_IN)


def panel(whatif: WhatIf, shown: Shown, truth: WhatIf | None = None) -> Picture:
    """Return one effect over time."""

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot()
        _draw(axes, whatif, shown, truth)
        add_legend(figure, axes)

    caption = f"{capitalised(shown.effect.clause)}.{_caveat(whatif, [shown])}"
    return plot(draw, caption, HEIGHT_IN, is_panel=True)


def _caveat(whatif: WhatIf, shown: Sequence[Shown]) -> str:
    """Returns the end of a caption, if the period cuts some of the waits short."""
    for scenario, effect in shown:
        if (
            effect.area
            and effect.measure == "wait"
            and is_cut_short(whatif.runs[scenario], effect.area).any()
        ):
            return f" {CUT_SHORT}"
    return ""


def _draw(axes: Axes, whatif: WhatIf, shown: Shown, truth: WhatIf | None) -> None:
    run = whatif.runs[shown.scenario]
    effect = shown.effect
    whole = run.mean.bins if effect.area else run.study.time_bins(60)
    before, after = (_mean(side, run, effect) for side in (whatif.baseline, run))
    when = _while_changed(np.nan_to_num(after) - np.nan_to_num(before), whole.step_s)
    bins = replace(whole, start_s=whole.starts_s[when][0], size=len(whole.starts_s[when]))
    times = middles(bins)
    for side, mean, colour, dashes, label in (
        (whatif.baseline, before[when], BLUE, "--", "Without the scenario"),
        (run, after[when], ORANGE, "-", "With it"),
    ):
        if effect.area:
            axes.plot(times, mean, dashes, color=colour, linewidth=1.5, label=label)
            _draw_band(axes, times, _by_day(side, run, effect)[:, when], mean, colour)
        else:
            width = BAR_WIDTH_DAYS if side is run else -BAR_WIDTH_DAYS  # to either side of the hour's middle
            axes.bar(times, mean, width, align="edge", color=colour, fill=side is run, ec=colour, label=label)
    if truth is not None:
        true = _mean(truth.runs[shown.scenario], run, effect)
        axes.plot(times, true[when], ":", color=BLACK, label="Hidden truth")
    _label(axes, whatif, shown, bins)


def _label(axes: Axes, whatif: WhatIf, shown: Shown, bins: TimeBins) -> None:
    run = whatif.runs[shown.scenario]
    terminal = run.study.terminal
    effect = shown.effect
    title = "Missed flights, by hour of departure"
    unit = "Passengers"
    if effect.area:
        title = area_name(terminal, effect.area)
        unit = {
            "wait": f"{wait_in(terminal, effect.area).capitalize()}, minutes",
            "occupancy": "People",
            "throughput": f"Passengers in {bins.step_s / 60:g} min",
        }[effect.measure]
    lines = [f"With '{shown.scenario}'"] if len(whatif.scenarios) > 1 else []
    lines = [shortened(line, TITLE_LETTERS) for line in (*lines, title)]
    axes.set_title("\n".join(lines), fontweight="bold")
    axes.set_ylabel(unit)
    axes.set_ylim(0, max(1, axes.get_ylim()[1]))
    time_axis(axes, bins, most_ticks=6)
    if run.mean.bins.days[0] != run.mean.bins.days[-1]:
        axes.set_xlabel(f"From {day_in_words(bins.starts[0].date())}")


def _mean(side: Run, run: Run, effect: Effect) -> np.ndarray:
    """Returns the effect's measure over time on one side. The scenario's `run` may have more areas."""
    if effect.area:
        mean = side.mean.widened(run.mean.areas)
        values = mean.where_known(effect.measure)
        if effect.measure == "wait":  # the few who come before a place opens would set the scale
            values = np.where(mean.is_busy, values, np.nan)
        return values[mean.areas.index(effect.area)]
    hours = sorted(start.replace(tzinfo=None) for start in run.study.time_bins(60).starts)
    missed = np.zeros(len(hours))
    for departure, passengers in zip(side.missed["std"], side.missed["passengers"], strict=True):
        earlier = bisect_right(hours, departure.replace(tzinfo=None))
        missed[max(0, earlier - 1)] += passengers
    return missed


def _by_day(side: Run, run: Run, effect: Effect) -> np.ndarray:
    areas = run.mean.areas
    row = areas.index(effect.area)
    return np.array(
        [day.measures.widened(areas).where_known(effect.measure)[row] for day in side.replications]
    )


def _draw_band(axes: Axes, times: np.ndarray, days: np.ndarray, mean: np.ndarray, colour: str) -> None:
    """Draws the range, and the values with a gap on both sides, which no line or band would show."""
    low, high = interval_90(np.where(np.isnan(mean), np.nan, days), mean)
    axes.fill_between(times, low, high, color=colour, alpha=0.2, linewidth=0)
    is_gap = np.pad(np.isnan(mean), 1, constant_values=True)
    is_lone = ~is_gap[1:-1] & is_gap[:-2] & is_gap[2:]
    axes.vlines(times[is_lone], low[is_lone], high[is_lone], color=colour, alpha=0.25, linewidth=4)
    face = colour if colour == ORANGE else "white"  # hollow for the baseline, whose line is dashed
    axes.plot(times[is_lone], mean[is_lone], "o", color=colour, markerfacecolor=face, markersize=4)


def _while_changed(changes: np.ndarray, step_s: float) -> slice:
    """Returns the intervals around the greatest change.

    Over several days, waits for the morning's opening would set the scale.
    """
    sizes = np.abs(changes)
    margin = max(1, round(MARGIN_S / step_s))
    felt = np.flatnonzero(sizes >= 0.1 * sizes.max())
    felt = felt[np.abs(felt - sizes.argmax()) * step_s <= HALF_A_DAY_S]
    return slice(max(0, felt[0] - margin), felt[-1] + 1 + margin)


def cost_and_service(ranking: Ranking) -> list[Picture]:
    """Return each option's shortfall and its yearly cost, but for one that is the same for all."""
    options = ranking.options
    titles = {"shortfall": "Shortfall, in passengers a day", "cost_per_year": "Yearly cost"}
    names = [textwrap.fill(shortened(label_of(option), 32), 16) for option in options["option"]]

    def bars(column: str) -> Picture:
        def draw(figure: Figure) -> None:
            axes = figure.add_subplot()
            colours = [BLUE] + [GREY] * (len(options) - 1)
            drawn = axes.barh(range(len(options)), options[column], color=colours)
            axes.bar_label(drawn, list(map(about, options[column])), padding=3)
            axes.set(title=titles[column], xticks=[])
            axes.set_yticks(range(len(options)), names)
            axes.invert_yaxis()
            axes.margins(x=0.35)
            axes.spines["bottom"].set_visible(False)

        description = f"{titles[column]}. The recommended option is at the top."
        return plot(draw, description, 0.6 + 0.4 * len(options), is_panel=True)

    return [bars(column) for column in titles if options[column].round().nunique() > 1]
