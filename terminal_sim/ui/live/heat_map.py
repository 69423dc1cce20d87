"""Areas against time, as far as the model has come, and what was counted."""

import base64
import io

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.image import imsave

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Counts, Measure
from terminal_sim.model import TerminalModel
from terminal_sim.report.markup import macro_renderer, shortened
from terminal_sim.report.words import UNITS

DAY_S = 86_400
COLOURS = colormaps["Blues"].with_extremes(bad="#f0f0f0")
LABEL_LETTERS = 15

_render = macro_renderer("terminal_sim.ui.live", "panels.html")


def heat_maps(model: TerminalModel, observed: tuple[Counts, ...]) -> str:
    """Returns a map of each counts file beside the simulation's, and of occupancy if none holds it."""
    maps = [_heat_map(model, counts) for counts in observed]
    if not any(counts.measure == "occupancy" for counts in observed):
        maps.insert(0, _heat_map(model, None))
    return "".join(maps)


def _heat_map(model: TerminalModel, counts: Counts | None) -> str:
    measure: Measure = counts.measure if counts else "occupancy"
    interval_min = counts.bins.step_s / 60 if counts else 5
    origin = counts.bins.starts[0] if counts else None
    whole = model.study.time_bins(interval_min, counts.bins.start_s if counts else None)
    simulated = model.measured(measure, interval_min, origin)
    simulated = simulated[list(counts.areas)] if counts else simulated
    a_day = max(1, int(DAY_S // whole.step_s))
    first = max(0, len(simulated) - 1) // a_day * a_day if whole.size > 1.5 * a_day else 0
    size = min(whole.size - first, a_day) if whole.size > 1.5 * a_day else whole.size
    bins = TimeBins(whole.start_s + first * whole.step_s, whole.step_s, size, whole.zone)

    panels = {"Simulated": _on(bins, whole, simulated.to_numpy().T)}
    if counts:
        panels["Counted"] = _on(bins, counts.bins, counts.known)
    top = float(np.fmax.reduce(list(panels.values()), axis=None, initial=1))
    labels = [shortened(area, LABEL_LETTERS) for area in simulated.columns]
    hours = np.flatnonzero(np.diff(bins.hours, prepend=-1))
    return _render(
        "heat_map",
        unit=f"{UNITS[measure].capitalize()}, every {interval_min:g} min",
        panels={name: _image(np.sqrt(values / top)) for name, values in panels.items()},
        areas=labels,
        left=10 + 5.8 * max(map(len, labels)),
        now=(model.now.timestamp() - bins.start_s) / (bins.end_s - bins.start_s),
        ticks=[
            (n / size, f"{bins.starts[n]:%H:%M}") for n in hours[:: -(-len(hours) // 5)] if n < 0.92 * size
        ],
        scale=_image(np.linspace(0, 1, 32)[None]),
        top=top,
        latest=_latest(simulated, panels, len(simulated) - 1 - first, bins) if counts else None,
    )


def _on(bins: TimeBins, own: TimeBins, values: np.ndarray) -> np.ndarray:
    """Returns the value that holds in the middle of each interval, or NaN."""
    columns = ((bins.starts_s + bins.step_s / 2 - own.start_s) // own.step_s).astype(int)
    is_known = (columns >= 0) & (columns < values.shape[1])
    found = np.full((len(values), bins.size), np.nan)
    found[:, is_known] = values[:, columns[is_known]]
    return found


def _latest(
    simulated: pd.DataFrame, panels: dict[str, np.ndarray], column: int, bins: TimeBins
) -> tuple[str, list[tuple[str, float, float]]] | None:
    """Returns the last full interval, in numbers."""
    if column < 0:
        return None
    rows = zip(simulated.columns, panels["Simulated"][:, column], panels["Counted"][:, column], strict=True)
    return f"{bins.starts[column]:%H:%M}", [row for row in rows if not np.isnan(row[2])]


def _image(shares: np.ndarray) -> str:
    """Returns an image with a pixel for each cell."""
    png = io.BytesIO()
    imsave(png, COLOURS(shares), format="png")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
