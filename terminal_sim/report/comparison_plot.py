"""Observed beside simulated: the counts of one place as dots, on the line of the model."""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Measure
from terminal_sim.report.document import Picture
from terminal_sim.report.drawing import BLACK, BLUE, ORANGE, add_legend, is_flat, middles, plot, time_axis
from terminal_sim.report.words import UNITS

HEADROOM = 1.5
MANY_DOTS = 150


class Compared(NamedTuple):
    """One place's counts and what stands beside them, by interval. NaN is a gap."""

    place: str
    measure: Measure
    bins: TimeBins
    observed: np.ndarray
    simulated: np.ndarray
    band: tuple[np.ndarray, np.ndarray] | None = None
    """Where nine simulated days in ten fall."""
    rule: np.ndarray | None = None
    """The mean of the earlier weeks."""


def observed_and_simulated(
    compared: Compared, description: str, *, label: str = "Simulated", is_panel: bool = False
) -> Picture | None:
    """Return the plot, or None if neither the counts nor the model ever change."""
    if is_flat(compared.observed) and is_flat(compared.simulated):
        return None
    return plot(lambda figure: _draw(figure, compared, label), description, 2.7, is_panel=is_panel)


def _draw(figure: Figure, compared: Compared, label: str) -> None:
    times = middles(compared.bins)
    axes = figure.add_subplot(title=compared.place, ylabel=UNITS[compared.measure].capitalize())
    if compared.band:
        axes.fill_between(times, *compared.band, color=BLUE, alpha=0.2, linewidth=0, label="Range")
    axes.plot(times, compared.simulated, color=BLUE, linewidth=1.3, label=label)
    if compared.rule is not None and not np.isnan(compared.rule).all():
        axes.plot(times, compared.rule, "--", color=ORANGE, linewidth=1, label="Mean of earlier weeks")
    observed = compared.observed
    axes.plot(
        times, observed, ".", color=BLACK, markersize=3 if len(times) > MANY_DOTS else 4, label="Counted"
    )
    axes.set_ylim(0)
    top = _usual_top(compared)
    if (is_above := observed > top).any():
        spikes = f"Counted, up to {observed[is_above].max():,.0f}"
        axes.plot(times[is_above], [top] * is_above.sum(), "^", color=BLACK, clip_on=False, label=spikes)
        axes.set_ylim(0, top)
    axes.margins(x=0.01)
    time_axis(axes, compared.bins, most_ticks=max(5, round(figure.get_figwidth())))
    add_legend(figure, axes)


def _usual_top(compared: Compared) -> float:
    """Returns a height that clears the model, and all counts but the spikes."""
    highest = compared.band[1] if compared.band else compared.simulated
    counts = compared.observed[compared.observed > 0]
    return HEADROOM * max(np.nan_to_num(highest).max(), np.quantile(counts, 0.98) if counts.size else 0)
