"""The measures by area and interval: occupancy, throughput and wait."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Measure, long_table
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.packing import pack_areas, pack_within
from terminal_sim.engine.state import World
from terminal_sim.jit import Records
from terminal_sim.metrics.tally import CELL, QUEUE_SENSOR, Filing, binned_sums, tally_moves, tally_visits
from terminal_sim.metrics.wait_figures import ratio
from terminal_sim.metrics.waits import moves_of, visits_of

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
    """People whose wait, however brief, is filed there. By default that is where and when it began."""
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
        self._within = pack_within(layout.terminal)
        self._outer = pack_areas(layout.terminal)["outer"].copy()
        self._sensors = _queue_sensors(layout.terminal)
        self._areas = tuple(layout.terminal.area_index)
        self._includes = self._within.T.astype(float)
        self.background = self._includes @ [area.background for area in layout.terminal.areas]
        self._has_facility = np.isin(np.arange(len(self._areas)), layout.front)

    def measure(self, world: World) -> Measures:
        """Measures a run that has reached the last bin."""
        cells = self.blank()
        self.add(cells, world)
        return self.read(cells)

    def measure_recent(self, world: World) -> Measures:
        """Does the same without going through the moves, or the ended visits, of the time before the bins.

        The run must be in one piece.
        """
        moves = moves_of(world)
        recent = moves[np.searchsorted(moves["time_s"], self.bins.start_s) :]
        visits = visits_of(world)
        if not (self._sensors["filing"] == Filing.FLIGHT).any():  # a departure comes after its waits
            visits = visits.take(np.flatnonzero(visits["left_s"] >= self.bins.start_s))
        cells = self.blank()
        self._add(cells, world, recent, visits)
        sizes = world.passengers["size"][recent["passenger"]]
        came_in, went_out = (
            np.bincount(1 + recent[end], sizes, 1 + len(cells))[1:] for end in ("target", "source")
        )
        passengers = world.areas["people"] - np.round(self.background)
        cells["net_entries"][:, 0] = passengers - self._includes @ (came_in - went_out)
        return self.read(cells)

    def blank(self) -> Records:
        return np.zeros((len(self._areas), 1 + self.bins.size), CELL)

    def add(self, cells: Records, world: World) -> None:
        """Counts a chunk of a run in."""
        self._add(cells, world, moves_of(world), visits_of(world))

    def _add(self, cells: Records, world: World, moves: Records, visits: Records) -> None:
        binned = binned_sums(cells, self.bins, world)
        tally_moves(moves, world.passengers, self._outer, self._within, binned)
        tally_visits(
            visits, world.passengers, world.flights, self._sensors, float(world.clock["now_s"]), binned
        )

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


def _queue_sensors(terminal: Terminal) -> Records:
    """Returns by facility where and how its waits are reported."""
    rows = [
        (
            terminal.area_index[facility.area],
            Filing[(terminal.area_setting(facility.area, "waits_filed_under") or "joining").upper()],
            bool(terminal.area_setting(facility.area, "waits_include_deboarding")),
        )
        for facility in terminal.facilities
    ]
    return np.array(rows, QUEUE_SENSOR)


def measure_run(meters: Sequence[Meter], chunks: Iterable[World]) -> list[Measures]:
    """Returns what each meter measures of one run."""
    pairs = [(meter, meter.blank()) for meter in meters]
    for chunk in chunks:
        for meter, cells in pairs:
            meter.add(cells, chunk)
    return [meter.read(cells) for meter, cells in pairs]
