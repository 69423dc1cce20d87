"""The next hours as pictures. Their margins are fixed, since working them out is slow."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from terminal_sim.domain.clock import TimeBins
from terminal_sim.planning.forecast.outcome import Forecast, SensorForecast
from terminal_sim.report.document import Picture
from terminal_sim.report.drawing import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    edges,
    is_flat,
    is_narrow,
    plot,
    time_axis,
)
from terminal_sim.report.markup import shortened
from terminal_sim.report.words import UNITS

HEIGHT_IN = 2.5
LEFT_IN, RIGHT_IN, TOP_IN, BOTTOM_IN = 0.5, 0.25, 0.28, 0.85
TITLE_LETTERS = 24


def waits(forecast: Forecast, index: int, name: str, *, is_panel: bool = True) -> Picture | None:
    """Return the wait that a facility's target is about, and what the change of lanes would leave of it."""
    terminal = forecast.study.terminal
    facility = terminal.facilities[index]
    standard = terminal.standard(facility.kind)
    bins = forecast.gauge.quarters
    own = forecast.queues[forecast.queues["facility"] == facility.id]
    band = own.filter(like="percentile_wait_min").to_numpy().T
    if is_flat(band):
        return None

    def draw(figure: Figure) -> None:
        axes = _panel(figure, f"Minutes of waiting at {shortened(name, TITLE_LETTERS)}", bins)
        _draw_band(axes, edges(bins), band)
        if forecast.remedy:
            changed = np.median(forecast.remedy.queues.percentile_wait_min[:, index], axis=0)
            axes.stairs(
                changed, edges(bins), baseline=None, color=GREEN, ls=":", lw=2, label="With more open"
            )
        axes.axhline(standard.target_min, color=ORANGE, linestyle="--", label="Target")
        axes.set(ylim=0, xlim=edges(bins)[[0, -1]])
        _add_legend(figure, axes)

    description = f"The wait that {100 * standard.target_share:g}% of those in the queue do not exceed."
    return plot(draw, description, HEIGHT_IN, is_panel=is_panel)


def queue(forecast: Forecast, index: int, name: str) -> Picture | None:
    """Return the people in a facility's queue. It can grow where all wait alike, as when it is shut."""
    own = forecast.queues[forecast.queues["facility"] == forecast.study.terminal.facilities[index].id]
    band = own[["queue", "queue_low", "queue_high"]].to_numpy().T
    bounds = edges(forecast.gauge.quarters)
    if is_flat(band):
        return None

    def draw(figure: Figure) -> None:
        axes = _panel(figure, f"People waiting at {shortened(name, TITLE_LETTERS)}", forecast.gauge.quarters)
        _draw_band(axes, bounds, band)
        axes.set(ylim=0, xlim=bounds[[0, -1]])
        _add_legend(figure, axes)

    return plot(draw, "The queue at the start of each quarter of an hour.", HEIGHT_IN)


def readings(now_s: float, name: str, sensor: SensorForecast, row: int) -> Picture | None:
    """Return the counts until now of the sensor in one row, and their forecast."""
    counts = sensor.counts
    bounds = edges(counts.bins)
    first = int((now_s - counts.bins.start_s) // counts.bins.step_s)
    band = np.array(sensor.band)[:, row, first:]
    if is_flat(np.append(counts.values[row], band)):
        return None

    def draw(figure: Figure) -> None:
        axes = _panel(figure, shortened(name, 2 * TITLE_LETTERS), counts.bins)
        _draw_band(axes, bounds[first:], band)
        axes.plot((bounds[:-1] + bounds[1:]) / 2, counts.values[row], ".", color=BLACK, label="Counted")
        axes.axvline(now_s / 86_400, color=GREY, linewidth=1, label="Now")
        axes.set(ylim=0, xlim=bounds[[0, -1]])
        _add_legend(figure, axes)

    return plot(draw, f"The {UNITS[counts.measure]}, so far and from now on.", HEIGHT_IN, is_panel=True)


def _panel(figure: Figure, title: str, bins: TimeBins) -> Axes:
    width_in, height_in = figure.get_size_inches()
    figure.set_layout_engine("none")
    box = LEFT_IN, BOTTOM_IN, width_in - LEFT_IN - RIGHT_IN, height_in - BOTTOM_IN - TOP_IN
    axes = figure.add_axes(tuple(np.divide(box, [width_in, height_in] * 2)), title=title)
    time_axis(axes, bins, most_ticks=5 if is_narrow(figure) else 9)
    return axes


def _draw_band(axes: Axes, bounds: np.ndarray, band: np.ndarray) -> None:
    middle, low, high = band
    axes.stairs(middle, bounds, baseline=None, color=BLUE, linewidth=1.5, label="Forecast")
    axes.stairs(high, bounds, baseline=low, fill=True, color=BLUE, alpha=0.2, label="Range")


def _add_legend(figure: Figure, axes: Axes) -> None:
    columns = 2 if is_narrow(figure) else 4
    figure.legend(
        *axes.get_legend_handles_labels(), loc="lower center", ncols=columns, borderpad=0, labelspacing=0.2
    )
