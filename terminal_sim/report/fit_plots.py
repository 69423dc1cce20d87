"""Plots of a calibration."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from terminal_sim.domain.counts import Counts
from terminal_sim.fitting.demand.outcome import DemandFit
from terminal_sim.report.drawing import BLACK, BLUE, GREY, edges, embedded, figure, time_axis
from terminal_sim.report.fit_findings import STOP_PHRASES
from terminal_sim.report.words import UNITS

MOST_ROWS = 60


@embedded
def heat_maps(counts: Counts, simulated: np.ndarray) -> Figure:
    """Draws the counts beside the fit's. Of many areas, only the busiest are shown."""
    rows = np.sort(np.argsort(-np.nansum(counts.values, axis=1))[:MOST_ROWS])
    drawn = figure(1.3 + 0.2 * max(len(rows), 6))
    panels = drawn.subplots(1, 2, sharey=True)
    norm = PowerNorm(0.5, 0, max(1, np.nanmax(counts.values), simulated.max()))
    extent = (*edges(counts.bins)[[0, -1]], len(rows) - 0.5, -0.5)
    colours = colormaps["viridis"].with_extremes(bad="#dddddd")
    for axes, title, values in zip(
        panels, ("Observed", "Simulated with the fit"), (counts.values, simulated), strict=True
    ):
        image = axes.imshow(
            values[rows], cmap=colours, norm=norm, aspect="auto", interpolation="none", extent=extent
        )
        axes.set_title(f"{title}, {counts.bins.days[0]}")
        time_axis(axes, counts.bins)
    panels[0].set_yticks(range(len(rows)), [counts.areas[row] for row in rows])
    drawn.colorbar(image, ax=panels, label=UNITS[counts.measure].capitalize(), aspect=max(8, len(rows)))
    return drawn


@embedded
def progress(history: pd.DataFrame, noise_floor: float) -> Figure:
    drawn = figure(3)
    axes = drawn.subplots()
    axes.plot(
        history["simulations"], history["delta_q"], "o-", color=BLUE, label="The estimate, on fresh seeds"
    )
    axes.axhline(noise_floor, color=BLACK, linestyle="--", linewidth=1, label="Noise floor")
    axes.set(xlabel="Simulations spent", ylabel="ΔQ", xlim=(0, None))
    axes.set_ylim(0, 1.3 * max(history["delta_q"].max(), noise_floor, 1))
    axes.legend(loc="upper right", ncols=2)
    return drawn


@embedded
def behaviour(table: pd.DataFrame, truth: pd.Series | None) -> Figure:
    table = table.head(MOST_ROWS)
    drawn = figure(1.1 + 0.32 * len(table))
    axes = drawn.subplots()
    rows = np.arange(len(table))
    for prefix, shift, colour, label in (
        ("prior_", -0.17, GREY, "Before the counts"),
        ("", 0.17, BLUE, "With the fit"),
    ):
        axes.hlines(rows + shift, table[f"{prefix}low"], table[f"{prefix}high"], color=colour, linewidth=2.5)
        axes.plot(table[f"{prefix}share"], rows + shift, "s" if prefix else "o", color=colour, label=label)
    if truth is not None:
        axes.plot(
            truth.to_numpy(),
            rows + 0.17,
            "|",
            color=BLACK,
            markersize=16,
            markeredgewidth=1.5,
            label="Hidden truth",
        )
    names = zip(table["kind"], table["facility"], strict=True)
    axes.set_yticks(
        rows, [f"{kind} at {facility}" if facility else STOP_PHRASES[kind] for kind, facility in names]
    )
    verdicts = axes.secondary_yaxis("right")
    verdicts.set_yticks(
        rows,
        np.select(
            [~table["is_a_choice"], table["determined"]], ["no choice", "determined"], "not determined"
        ),
    )
    verdicts.tick_params(length=0)
    verdicts.spines["right"].set_visible(False)
    axes.set(xlim=(0, 1.02), ylim=(len(table) - 0.4, -0.6), xlabel="Share of passengers")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    drawn.legend(loc="outside upper center", ncols=3)
    return drawn


@embedded
def demand(fit: DemandFit) -> Figure:
    bins = fit.catchment.counts.bins
    table = pd.DataFrame(
        {"counted": fit.catchment.totals, "expected": fit.expected}, index=[bins.days, bins.hours]
    )
    hourly = table.dropna().groupby(level=[0, 1]).sum()
    drawn = figure(3)
    by_day, by_hour, show_up = drawn.subplots(1, 3, width_ratios=[4, 3, 3])
    for axes, sums in ((by_day, hourly.groupby(level=0).sum()), (by_hour, hourly.groupby(level=1).mean())):
        axes.plot(sums.index, sums["counted"], "o", color=BLACK, markersize=3, label="Counted")
        axes.plot(sums.index, sums["expected"], "-" if len(sums) > 1 else "_", color=BLUE, label="Fitted")
        axes.set_ylim(0, 1.1 * sums.to_numpy().max())
    days = hourly.index.unique(0)
    ticks = days[:: max(1, len(days) // 4 + 1)]
    by_day.set_xticks(ticks, [f"{day:%d %b}" for day in ticks])
    by_day.set_title(f"{fit.catchment.name}: passengers a day")
    by_day.legend(loc="lower left", ncols=2)
    by_hour.set(title="Passengers an hour, on average", xlabel="Hour", xticks=range(0, 25, 6))

    hours = sorted({flight.scheduled.hour for flight in fit.catchment.flights})
    low, median, high = np.array(
        [np.quantile(fit.demand.show_up(h).quantiles_s() / 60, [0.1, 0.5, 0.9]) for h in hours]
    ).T
    show_up.fill_between(hours, low, high, color=BLUE, alpha=0.2, linewidth=0, label="8 in 10")
    show_up.plot(hours, median, ".-", color=BLUE, label="Median")
    show_up.set(
        title="Show-up, minutes early", xlabel="Hour of departure", xticks=range(0, 25, 6), ylim=(0, None)
    )
    show_up.legend(loc="lower left", ncols=2)
    return drawn
