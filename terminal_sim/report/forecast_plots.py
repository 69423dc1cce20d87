"""The next hours as pictures."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from terminal_sim.domain.clock import TimeBins
from terminal_sim.planning.forecast.outcome import Forecast, SensorForecast
from terminal_sim.report.drawing import BLACK, BLUE, GREY, ORANGE, WIDTH_IN, edges, embedded, time_axis
from terminal_sim.report.words import UNITS

GREEN = "#009E73"
COLUMNS = 2


@embedded
def waits(forecast: Forecast, titles: dict[int, str]) -> Figure:
    """Draws the wait that each facility's target is about, and what the change of lanes would leave of it."""
    terminal = forecast.study.terminal
    bins = forecast.gauge.quarters
    drawn, panels = _panels(list(titles.values()), bins)
    for axes, index in zip(panels, titles, strict=True):
        facility = terminal.facilities[index]
        standard = terminal.standard(facility.kind)
        own = forecast.queues[forecast.queues["facility"] == facility.id]
        _draw_band(axes, edges(bins), own.filter(like="percentile_wait_min").to_numpy().T)
        if forecast.remedy:
            changed = np.median(forecast.remedy.queues.percentile_wait_min[:, index], axis=0)
            label = "With the change of lanes"
            axes.stairs(changed, edges(bins), baseline=None, color=GREEN, ls=":", linewidth=2, label=label)
        axes.axhline(standard.target_min, color=ORANGE, linestyle="--", label="Target")
        axes.set(ylabel=f"{standard.target_share:.0%} wait at most (min)", ylim=0)
    return _with_legend(drawn, panels)


@embedded
def readings(now_s: float, sensors: Sequence[tuple[str, SensorForecast, int]]) -> Figure:
    """Draws some sensors' counts until now and their forecast, given each one's title and row."""
    drawn, panels = _panels([title for title, _, _ in sensors], sensors[0][1].counts.bins)
    for axes, (_, (counts, band), row) in zip(panels, sensors, strict=True):
        bounds = edges(counts.bins)
        first = int((now_s - counts.bins.start_s) // counts.bins.step_s)
        _draw_band(axes, bounds[first:], np.array(band)[:, row, first:])
        axes.plot((bounds[:-1] + bounds[1:]) / 2, counts.values[row], ".", color=BLACK, label="Counted")
        axes.axvline(now_s / 86_400, color=GREY, linewidth=1, label="Now")
        axes.set(ylabel=UNITS[counts.measure].capitalize(), ylim=0, xlim=bounds[[0, -1]])
    return _with_legend(drawn, panels)


def _panels(titles: Sequence[str], bins: TimeBins) -> tuple[Figure, list[Axes]]:
    columns = min(COLUMNS, len(titles))
    rows = math.ceil(len(titles) / columns)
    drawn = Figure((WIDTH_IN, 0.5 + 2.2 * rows))  # with fixed margins, since working them out is slow
    margin = 0.3 / drawn.get_figheight()
    drawn.subplots_adjust(left=0.07, right=0.98, top=1 - margin, bottom=2.3 * margin, hspace=0.4, wspace=0.2)
    panels = [drawn.add_subplot(rows, columns, n, title=title) for n, title in enumerate(titles, 1)]
    for axes in panels:
        time_axis(axes, bins, most_ticks=7)
    return drawn, panels


def _draw_band(axes: Axes, bounds: np.ndarray, band: np.ndarray) -> None:
    middle, low, high = band
    axes.stairs(high, bounds, baseline=low, fill=True, color=BLUE, alpha=0.2, label="Nine days in ten")
    axes.stairs(middle, bounds, baseline=None, color=BLUE, linewidth=1.5, label="Forecast")


def _with_legend(drawn: Figure, panels: Sequence[Axes]) -> Figure:
    drawn.legend(*panels[0].get_legend_handles_labels(), loc="lower center", ncols=4)
    return drawn
