"""What every plot shares: the style, the time axis, and embedding in a page."""

import io
import threading
import warnings
from collections.abc import Callable, Iterable, Sequence
from typing import cast

import matplotlib as mpl
import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.container import BarContainer
from matplotlib.figure import Figure

from terminal_sim.domain.clock import TimeBins
from terminal_sim.report.document import Picture
from terminal_sim.report.markup import data_address, shortened

# From Okabe and Ito's palette, which the colour-blind can tell apart.
BLUE, ORANGE, GREY, BLACK = "#0072B2", "#D55E00", "#8a8a8a", "#111111"
GREEN = "#009E73"
WIDTH_IN, PHONE_WIDTH_IN = 10.0, 4.0
FLAT_SHARE = 0.02
"""A line that varies by less than this share of its height looks flat."""

STYLE = {
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "sans-serif"],
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # which saves looking for whatever a title might run into
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in an area's name is a $
    "svg.fonttype": "none",  # the browser draws text, in any script
    "svg.hashsalt": "terminal-sim",
}


_styling = threading.RLock()
"""matplotlib's style is the whole process's, and the page makes reports on several threads."""


def plot(
    draw: Callable[[Figure], None], description: str, height_in: float, *, is_panel: bool = False
) -> Picture:
    """Return a picture that is legible on any screen. `draw` is given an empty figure.

    A panel is drawn once, at a phone's width. Any other is drawn at the page's width too.
    """
    on_phone = _drawn(draw, PHONE_WIDTH_IN, height_in)
    if is_panel:
        return Picture(on_phone, description, is_panel=True)
    return Picture(_drawn(draw, WIDTH_IN, height_in), description, phone_address=on_phone)


def wide_plot(draw: Callable[[Figure], None], description: str, height_in: float) -> Picture:
    """Return a picture with too much in it for a phone's width. It scrolls there, and so stays legible."""
    return Picture(_drawn(draw, WIDTH_IN, height_in), description)


def _drawn(draw: Callable[[Figure], None], width_in: float, height_in: float) -> str:
    svg = io.BytesIO()
    with _styling, mpl.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width_in, height_in), layout="constrained")
        draw(figure)
        for axes in figure.axes:
            axes.spines[:].set_in_layout(False)  # they lie within their ticks, and are slow to measure
        FigureCanvasSVG(figure).print_svg(svg, metadata={"Date": None})  # savefig would draw it twice
    return data_address(svg.getvalue())


def is_narrow(drawn: Figure) -> bool:
    """Return whether a figure is for a phone, on which plots stand below each other and not side by side."""
    return drawn.get_figwidth() < WIDTH_IN


def is_flat(values: np.ndarray) -> bool:
    """Return whether a plot of some values would be a flat line, or empty."""
    known = values[~np.isnan(values)]
    return not known.size or bool(np.ptp(known) <= FLAT_SHARE * np.abs(known).max())


def add_legend(drawn: Figure, axes: Axes) -> None:
    """Put the legend of one plot above the figure, in as many columns as fit."""
    handles, labels = axes.get_legend_handles_labels()
    fits_a_row = not is_narrow(drawn) or sum(len(label) + 6 for label in labels) <= 48
    columns = len(labels) if fits_a_row else 2
    drawn.legend(handles, labels, loc="outside upper right", ncols=columns, columnspacing=1, handlelength=1.5)


def named_bars(
    axes: Axes, names: Sequence[str], lengths: Iterable[float], colours: Sequence[str]
) -> BarContainer:
    """Draw a bar for each name, from the top down. A phone has no room beside a bar, so its name is above."""
    rows = range(len(names))
    axes.set_ylim(len(names) - 0.5, -0.8)
    if not is_narrow(cast(Figure, axes.figure)):
        axes.set_yticks(rows, [shortened(name, 60) for name in names])
        return axes.barh(rows, list(lengths), height=0.6, color=colours)
    axes.set_yticks([])
    by_row = axes.get_yaxis_transform()
    for row, name in enumerate(names):
        axes.text(0.01, row - 0.26, shortened(name, 54), fontsize=9, transform=by_row, in_layout=False)
    return axes.barh(rows, list(lengths), height=0.36, color=colours)


def edges(bins: TimeBins) -> np.ndarray:
    """Returns the intervals' bounds, in matplotlib's days."""
    return (bins.start_s + bins.step_s * np.arange(bins.size + 1)) / 86_400


def middles(bins: TimeBins) -> np.ndarray:
    """Returns the intervals' middles, in matplotlib's days."""
    return (edges(bins)[:-1] + edges(bins)[1:]) / 2


def time_axis(axes: Axes, bins: TimeBins, most_ticks: int = 5) -> None:
    locator = dates.AutoDateLocator(tz=bins.zone, minticks=2, maxticks=most_ticks)
    pattern = "%H:%M" if bins.size * bins.step_s <= 90_000 else "%d %b\n%H:%M"
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.DateFormatter(pattern, tz=bins.zone))
