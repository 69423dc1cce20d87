"""The measures by area and interval: occupancy, throughput and wait."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Measure, long_table
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import World
from terminal_sim.jit import Records
from terminal_sim.metrics.floor import floor_of
from terminal_sim.metrics.tally import CELL, binned_sums, tally
from terminal_sim.metrics.wait_figures import ratio
from terminal_sim.metrics.waits import visits_of

MATRICES = ("occupancy", "throughput", "waiters", "wait")
QUIET_SHARE = 0.05
"""Of the arrivals in an area's busiest interval."""


@dataclass(frozen=True, eq=False)
class Measures:
    """Matrices by [area, interval]. An area includes those inside it."""

    bins: TimeBins
    areas: tuple[str, ...]
    occupancy: np.ndarray
    """People, averaged over the interval, with the background count."""
    throughput: np.ndarray
    """Services completed in an area with a facility; exits from any other."""
    waiters: np.ndarray
    """People who began to queue, however briefly."""
    wait: np.ndarray
    """Their mean wait in minutes, and zero where nobody came."""

    @property
    def is_busy(self) -> np.ndarray:
        """All but the quietest intervals, when the wait is that of a few who came before opening."""
        return self.waiters >= QUIET_SHARE * self.waiters.max(axis=1, keepdims=True)

    def of(self, measure: Measure) -> np.ndarray:
        return getattr(self, measure)

    def where_known(self, measure: Measure) -> np.ndarray:
        """Returns a measure with NaN for the wait of an interval in which nobody began to queue."""
        return np.where(self.waiters > 0, self.wait, np.nan) if measure == "wait" else self.of(measure)

    def widened(self, areas: tuple[str, ...]) -> "Measures":
        """Returns the measures with the areas that a scenario adds after these, which are empty here."""
        rows = ((0, len(areas) - len(self.areas)), (0, 0))
        return Measures(self.bins, areas, **{name: np.pad(getattr(self, name), rows) for name in MATRICES})

    def to_frame(self, measure: Measure) -> pd.DataFrame:
        return long_table(self.bins, self.areas, measure, self.of(measure))

    @staticmethod
    def mean(runs: Sequence["Measures"]) -> "Measures":
        """Returns the runs' mean. The wait weighs each passenger alike, so a run without any adds no zero."""
        means = {name: np.mean([getattr(run, name) for run in runs], axis=0) for name in MATRICES}
        waited_min = np.mean([run.wait * run.waiters for run in runs], axis=0)
        means["wait"] = np.nan_to_num(ratio(waited_min, means["waiters"]))
        return Measures(runs[0].bins, runs[0].areas, **means)


class Meter:
    """Measures runs of one terminal in one set of time bins."""

    def __init__(self, study: Study, bins: TimeBins) -> None:
        self.bins = bins
        layout = study.layout
        self._floor = floor_of(study)
        self._areas = tuple(layout.terminal.area_index)
        self._includes = self._floor.within.T.astype(float)
        self.background = self._includes @ [area.background for area in layout.terminal.areas]
        self._has_facility = np.isin(np.arange(len(self._areas)), layout.front)

    def measure(self, world: World, visits: Records | None = None) -> Measures:
        """Measures a run that has reached the last bin.

        Visits that ended before the first may be left out.
        """
        cells = self.blank()
        self.add(cells, world, visits)
        return self.read(cells)

    def blank(self) -> Records:
        return np.zeros((len(self._areas), 1 + self.bins.size), CELL)

    def add(self, cells: Records, world: World, visits: Records | None = None) -> None:
        """Count a chunk of a run in."""
        if visits is None:
            visits = visits_of(world)
        outside = np.full(len(world.passengers), -1)
        tally(self._floor, visits, outside, binned_sums(cells, self.bins, world))

    def read(self, cells: Records) -> Measures:
        present = cells["net_entries"].cumsum(axis=1)[:, :-1] + cells["net_presence"][:, 1:]
        cells = cells[:, 1:]
        waiters = self._includes @ cells["waiters"]
        return Measures(
            self.bins,
            self._areas,
            occupancy=np.where(present > 1e-9, present, 0) + self.background[:, None],
            throughput=np.where(self._has_facility[:, None], cells["served"], cells["exits"]).astype(float),
            waiters=waiters,
            wait=self._includes @ cells["waited_s"] / 60 / np.maximum(1, waiters),
        )


def measure_run(meters: Sequence[Meter], chunks: Iterable[World]) -> list[Measures]:
    """Returns what each meter measures of one run."""
    pairs = [(meter, meter.blank()) for meter in meters]
    for chunk in chunks:
        for meter, cells in pairs:
            meter.add(cells, chunk)
    return [meter.read(cells) for meter, cells in pairs]
