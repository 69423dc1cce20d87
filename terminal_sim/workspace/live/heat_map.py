"""Areas against time, as simulated and as counted."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.image import imsave

from terminal_sim.domain.clock import TimeBins, local_time
from terminal_sim.domain.counts import Counts, Measure
from terminal_sim.report.words import UNITS, ReportTable, shown
from terminal_sim.workspace.live.playback import Playback

COLOURS = colormaps["Blues"].with_extremes(bad="#e4e4e4")
USUAL_INTERVAL_MIN = 5
MOST_TICKS = 4
COUNTED = "Counted"


class HeatMap(NamedTuple):
    """One measure, with a panel for each run and one for the counts."""

    heading: str
    areas: list[str]
    bins: TimeBins
    runs: dict[str, np.ndarray]
    """By title, the values by [area, interval]."""
    counted: np.ndarray | None

    def picture(self) -> dict[str, Any]:
        """Returns what live_heat_map.js shows. Colours go by the square root, so that small values show."""
        panels = list(self.runs.items()) + ([] if self.counted is None else [(COUNTED, self.counted)])
        top = float(np.fmax.reduce([values for _, values in panels], axis=None, initial=1))
        bins = self.bins
        hours = np.flatnonzero(np.diff(bins.hours, prepend=-1))
        ticks = [n for n in hours[:: -(-len(hours) // MOST_TICKS)].tolist() if n < 0.9 * bins.size]
        return {
            "heading": self.heading,
            "areas": self.areas,
            "start_s": bins.start_s,
            "end_s": bins.end_s,
            "panels": [
                {"title": title, "image": _image(np.sqrt(values / top)), "is_run": row < len(self.runs)}
                for row, (title, values) in enumerate(panels)
            ],
            "ticks": [{"share": n / bins.size, "time": f"{bins.starts[n]:%H:%M}"} for n in ticks],
            "scale": _image(np.linspace(0, 1, 32)[None]),
            "marks": ["0", *(f"{value:,.0f}" if value >= 10 else f"{value:.2g}" for value in (top / 4, top))],
        }

    def latest(self, time_s: float) -> ReportTable | None:
        """Returns the last full interval in numbers, for the areas that were counted in it."""
        column = min(int((time_s - self.bins.start_s) // self.bins.step_s), self.bins.size) - 1
        if self.counted is None or column < 0:
            return None
        rows = [
            (area, *(shown(values[row, column], ",.0f") for values in (*self.runs.values(), self.counted)))
            for row, area in enumerate(self.areas)
            if not np.isnan(self.counted[row, column])
        ]
        return ReportTable((f"From {self.bins.starts[column]:%H:%M}", *self.runs, COUNTED), rows)


def heat_maps(runs: Mapping[str, Playback], observed: Sequence[Counts]) -> list[HeatMap]:
    """Returns a map for each counts file, and one of occupancy if none holds that."""
    maps = [_heat_map(runs, counts) for counts in observed]
    if not any(counts.measure == "occupancy" for counts in observed):
        maps.insert(0, _heat_map(runs, None))
    return maps


def _heat_map(runs: Mapping[str, Playback], counts: Counts | None) -> HeatMap:
    main = list(runs.values())[-1]
    measure: Measure = counts.measure if counts else "occupancy"
    interval_min = counts.bins.step_s / 60 if counts else USUAL_INTERVAL_MIN
    origin_s = counts.bins.start_s if counts else None
    origin = local_time(counts.bins.start_s, counts.bins.zone) if counts else None
    bins = main.study.time_bins(interval_min, origin_s)
    areas = list(counts.areas if counts else main.area_names)
    simulated = {}
    for title, playback in runs.items():
        table = playback.finished.measured(measure, interval_min, origin).reindex(columns=areas)
        simulated[title] = _on(bins, playback.study.time_bins(interval_min, origin_s), table.to_numpy().T)
    return HeatMap(
        f"{UNITS[measure].capitalize()}, every {interval_min:g} min",
        [main.area_names[area] for area in areas],
        bins,
        simulated,
        _on(bins, counts.bins, counts.known) if counts else None,
    )


def _on(bins: TimeBins, own: TimeBins, values: np.ndarray) -> np.ndarray:
    """Returns the value that holds in the middle of each interval, or NaN."""
    columns = ((bins.starts_s + bins.step_s / 2 - own.start_s) // own.step_s).astype(int)
    is_known = (columns >= 0) & (columns < values.shape[1])
    found = np.full((len(values), bins.size), np.nan)
    found[:, is_known] = values[:, columns[is_known]]
    return found


def _image(shares: np.ndarray) -> str:
    """Returns an image with a pixel for each cell."""
    png = io.BytesIO()
    imsave(png, COLOURS(shares), format="png")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
