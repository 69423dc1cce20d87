"""Plots of a calibration."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from terminal_sim.domain.counts import Counts
from terminal_sim.domain.terminal import Terminal
from terminal_sim.fitting.demand.outcome import DemandFit
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.report.comparison_plot import Compared, observed_and_simulated
from terminal_sim.report.document import Picture
from terminal_sim.report.drawing import (
    BLACK,
    BLUE,
    GREY,
    add_legend,
    edges,
    is_flat,
    is_narrow,
    plot,
    time_axis,
)
from terminal_sim.report.fit_errors import Stretch
from terminal_sim.report.fit_findings import STOP_PHRASES
from terminal_sim.report.markup import shortened
from terminal_sim.report.places import area_name, facility_name
from terminal_sim.report.words import UNITS, day_in_words

MOST_ROWS = 40
NAME_LETTERS, NAME_LETTERS_ON_PHONE = 30, 18
FEWEST_LETTERS = 6
BAR_BELOW = {"location": "bottom", "pad": 0.01}
PANEL_HEIGHT_IN = 2.6


def one_place(calibration: Calibration, stretch: Stretch, *, is_panel: bool = False) -> Picture | None:
    """Return one area's counts beside the fit's, or None if neither changes."""
    counts, simulated = calibration.compared[stretch.pair]
    place = area_name(calibration.study.terminal, counts.areas[stretch.row])
    compared = Compared(
        place, counts.measure, counts.bins, counts.values[stretch.row], simulated[stretch.row]
    )
    description = f"Counted and simulated at {place} on {day_in_words(counts.bins.starts[0].date())}."
    return observed_and_simulated(compared, description, is_panel=is_panel)


def heat_maps(terminal: Terminal, counts: Counts, simulated: np.ndarray) -> Picture:
    """Return the counts beside the fit's. Of many areas, only the busiest are shown."""
    rows = np.sort(np.argsort(-np.nansum(counts.values, axis=1))[:MOST_ROWS])
    areas = [counts.areas[row] for row in rows]
    height_in = 1.3 + 0.2 * max(len(rows), 6)

    def draw(figure: Figure) -> None:
        on_phone = is_narrow(figure)
        figure.set_figheight(2 * height_in - 0.6 if on_phone else height_in)
        panels = figure.subplots(*((2, 1) if on_phone else (1, 2)), sharey=True)
        norm = PowerNorm(0.5, 0, max(1, np.nanmax(counts.values), simulated.max()))
        extent = (*edges(counts.bins)[[0, -1]], len(rows) - 0.5, -0.5)
        colours = colormaps["viridis"].with_extremes(bad="#dddddd")
        for axes, title, values in zip(
            panels, ("Counted", "Simulated"), (counts.values, simulated), strict=True
        ):
            image = axes.imshow(
                values[rows], cmap=colours, norm=norm, aspect="auto", interpolation="none", extent=extent
            )
            axes.set_title(title)
            time_axis(axes, counts.bins, most_ticks=4 if on_phone else 5)
        letters = NAME_LETTERS_ON_PHONE if on_phone else NAME_LETTERS
        panels[0].set_yticks(range(len(rows)), [_label(terminal, area, letters) for area in areas])
        scale: dict[str, Any] = BAR_BELOW if on_phone else {"aspect": max(8, len(rows))}
        figure.colorbar(image, ax=panels, label=UNITS[counts.measure].capitalize(), **scale)

    day = day_in_words(counts.bins.starts[0].date())
    description = f"All counted places on {day}. Grey cells have no count: a gap, or a closed place."
    return plot(draw, description, height_in)


def _label(terminal: Terminal, area: str, letters: int) -> str:
    """Returns an area's name in so many letters. What is cut is not its id, which tells it from others."""
    name = area_name(terminal, area)
    ending = f" ({area})"
    if name.endswith(ending) and letters - len(ending) >= FEWEST_LETTERS:
        return shortened(name.removesuffix(ending), letters - len(ending)) + ending
    return name if shortened(name, letters) == name else shortened(area, letters)


def progress(history: pd.DataFrame, noise_floor: float) -> Picture | None:
    """Return the search's ΔQ round by round, or None if that never changed."""

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel="Simulations spent", ylabel="ΔQ")
        axes.plot(history["simulations"], history["delta_q"], "o-", color=BLUE, label="The estimate")
        axes.axhline(noise_floor, color=BLACK, linestyle="--", linewidth=1, label="Noise floor")
        axes.set_xlim(0)
        axes.set_ylim(0, 1.1 * max(history["delta_q"].max(), noise_floor))
        add_legend(figure, axes)

    if is_flat(history["delta_q"].to_numpy()):
        return None
    return plot(
        draw, "The estimate's ΔQ on fresh seeds, as the search went on.", PANEL_HEIGHT_IN, is_panel=True
    )


def behaviour(calibration: Calibration, truth: pd.Series | None) -> Picture | None:
    """Return the shares that are passengers' own choice, before and after the counts."""
    table = calibration.behaviour.assign(truth=np.nan if truth is None else truth.to_numpy())
    table = table[calibration.is_a_choice].head(MOST_ROWS)
    terminal = calibration.study.terminal
    names = [
        f"use {facility_name(terminal, facility)}" if facility else STOP_PHRASES[kind]
        for kind, facility in zip(table["kind"], table["facility"], strict=True)
    ]
    names = [
        f"{name} *" if is_known else name for name, is_known in zip(names, table["determined"], strict=True)
    ]

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel="Share of passengers")
        rows = np.arange(len(table))
        for prefix, shift, colour, label in (("prior_", -0.17, GREY, "Assumed"), ("", 0.17, BLUE, "Fitted")):
            axes.hlines(rows + shift, table[f"{prefix}low"], table[f"{prefix}high"], color=colour, lw=2.5)
            axes.plot(
                table[f"{prefix}share"], rows + shift, "s" if prefix else "o", color=colour, label=label
            )
        if truth is not None:
            axes.plot(table["truth"], rows + 0.17, "|", color=BLACK, ms=14, mew=1.5, label="Hidden truth")
        letters = 20 if is_narrow(figure) else 45
        axes.set_yticks(rows, [textwrap.fill(name, letters, max_lines=2, placeholder="…") for name in names])
        axes.set(xlim=(0, 1.02), ylim=(len(table) - 0.4, -0.6))
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        add_legend(figure, axes)

    description = (
        "What passengers choose, as assumed before the counts and as fitted. Each bar is the likely range. "
        "A star marks a share that the counts determined."
    )
    return plot(draw, description, 1.1 + 0.36 * len(table)) if len(table) else None


def demand(fit: DemandFit) -> list[Picture]:
    """Return the counted and fitted passengers by day and by hour, and how early they come."""
    bins = fit.catchment.counts.bins
    table = pd.DataFrame(
        {"counted": fit.catchment.totals, "expected": fit.expected}, index=[bins.days, bins.hours]
    )
    hourly = table.dropna().groupby(level=[0, 1]).sum()
    by_day = hourly.groupby(level=0).sum()
    name = fit.catchment.name

    def passengers(sums: pd.DataFrame, what: str) -> Picture:
        def draw(figure: Figure) -> None:
            axes = figure.add_subplot(title=f"Passengers {what}")
            axes.plot(sums.index, sums["counted"], "o", color=BLACK, markersize=3, label="Counted")
            axes.plot(sums.index, sums["expected"], color=BLUE, label="Fitted")
            axes.set_ylim(0, 1.1 * sums.to_numpy().max())
            if sums is by_day:
                ticks = sums.index[:: len(sums) // 4 + 1]
                axes.set_xticks(ticks, [f"{day:%d %b}" for day in ticks])
            else:
                axes.set(xlabel="Hour", xticks=range(0, 25, 6))
            add_legend(figure, axes)

        return plot(draw, f"{name}: passengers {what}.", PANEL_HEIGHT_IN, is_panel=True)

    sums = {"a day": by_day, "an hour, on average": hourly.groupby(level=1).mean()}
    pictures = [passengers(own, what) for what, own in sums.items() if not is_flat(own["counted"].to_numpy())]
    return [*pictures, *filter(None, [_show_up(fit)])]


def _show_up(fit: DemandFit) -> Picture | None:
    hours = sorted({flight.scheduled.hour for flight in fit.catchment.flights})
    low, median, high = np.array(
        [np.quantile(fit.demand.show_up(hour).quantiles_s() / 60, [0.1, 0.5, 0.9]) for hour in hours]
    ).T

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(title="Minutes before departure", xlabel="Hour of departure")
        axes.fill_between(hours, low, high, color=BLUE, alpha=0.2, linewidth=0, label="Eight in ten")
        axes.plot(hours, median, ".-", color=BLUE, label="Median")
        axes.set(xticks=range(0, 25, 6), ylim=(0, None))
        add_legend(figure, axes)

    description = f"{fit.catchment.name}: how early passengers come."
    return None if is_flat(median) else plot(draw, description, PANEL_HEIGHT_IN, is_panel=True)
