"""What every plot shares: the style, the time axis, and embedding in a page."""

import base64
import io
import threading
import warnings
from collections.abc import Callable
from functools import wraps

import matplotlib as mpl
import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from terminal_sim.domain.clock import TimeBins

# From Okabe and Ito's palette, which the colour-blind can tell apart.
BLUE, ORANGE, GREY, BLACK = "#0072B2", "#D55E00", "#8a8a8a", "#111111"
WIDTH_IN = 10.0

STYLE = {
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "sans-serif"],
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a $ in an area's name is a $
    "svg.fonttype": "none",  # the browser draws text, in any script
    "svg.hashsalt": "terminal-sim",
}


_styling = threading.RLock()
"""matplotlib's style is the whole process's, and the page makes reports on several threads."""


def as_svg(draw: Callable[[], Figure]) -> bytes:
    svg = io.BytesIO()
    with _styling, mpl.rc_context(STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing")
        draw().savefig(svg, format="svg", metadata={"Date": None})
    return svg.getvalue()


def data_address(svg: bytes) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(svg).decode()


def embedded[**P](draw: Callable[P, Figure]) -> Callable[P, str]:
    """Make a function that draws a figure return it as a data address for an <img>."""

    @wraps(draw)
    def address(*args: P.args, **kwargs: P.kwargs) -> str:
        return data_address(as_svg(lambda: draw(*args, **kwargs)))

    return address


def figure(height_in: float) -> Figure:
    return Figure(figsize=(WIDTH_IN, height_in), layout="constrained")


def edges(bins: TimeBins) -> np.ndarray:
    """Returns the intervals' bounds, in matplotlib's days."""
    return (bins.start_s + bins.step_s * np.arange(bins.size + 1)) / 86_400


def time_axis(axes: Axes, bins: TimeBins, most_ticks: int = 5) -> None:
    locator = dates.AutoDateLocator(tz=bins.zone, minticks=2, maxticks=most_ticks)
    pattern = "%H:%M" if bins.size * bins.step_s <= 90_000 else "%d %b\n%H:%M"
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(dates.DateFormatter(pattern, tz=bins.zone))
