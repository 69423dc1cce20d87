"""A forecast beside the counts."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from terminal_sim.fitting.accuracy import Forecast
from terminal_sim.report.drawing import BLACK, BLUE, ORANGE, edges, embedded, figure, time_axis
from terminal_sim.report.words import UNITS

WEEK_S = 7 * 86_400
HEADROOM = 1.5


@embedded
def first_week(forecast: Forecast) -> Figure:
    bins = replace(forecast.bins, size=min(forecast.bins.size, int(WEEK_S // forecast.bins.step_s)))
    times = (edges(bins)[:-1] + edges(bins)[1:]) / 2
    drawn = figure(3)
    axes = drawn.add_subplot(title=forecast.name, ylabel=UNITS[forecast.measure].capitalize())
    if forecast.interval:
        low, high = (end[: bins.size] for end in forecast.interval)
        axes.fill_between(times, low, high, color=BLUE, alpha=0.2, linewidth=0, label="90% interval")
    axes.plot(times, forecast.mean[: bins.size], color=BLUE, linewidth=1.2, label="Forecast")
    if not np.isnan(forecast.rule).all():
        axes.plot(
            times,
            forecast.rule[: bins.size],
            "--",
            color=ORANGE,
            linewidth=1,
            label="Mean of the earlier weeks",
        )
    counted = forecast.counted[: bins.size]
    axes.plot(times, counted, ".", color=BLACK, markersize=4, label="Counted")
    axes.set_ylim(0)
    top = _usual_top(forecast, bins.size)
    if (is_above := counted > top).any():
        label = f"Counted, up to {counted[is_above].max():,.0f}"
        axes.plot(times[is_above], np.full(is_above.sum(), top), "^", color=BLACK, clip_on=False, label=label)
        axes.set_ylim(0, top)
    axes.margins(x=0.01)
    time_axis(axes, bins, most_ticks=9)
    drawn.legend(loc="outside lower center", ncols=5)
    return drawn


def _usual_top(forecast: Forecast, size: int) -> float:
    """Returns a height that clears the forecast of the first intervals, and all counts but the spikes."""
    highest = forecast.interval[1] if forecast.interval else forecast.mean
    usual_count = np.nanquantile(forecast.counted[forecast.counted > 0], 0.98)
    return HEADROOM * max(np.nan_to_num(highest[:size]).max(), usual_count)
