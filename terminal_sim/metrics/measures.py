"""The measures by area and interval: occupancy, throughput and wait."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Measure, long_table
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NEVER, World
from terminal_sim.jit import Records
from terminal_sim.metrics.binning import Bins
from terminal_sim.metrics.move_tally import MOVE_SUMS, include_inner_areas, occupancy_and_exits, tally_moves
from terminal_sim.metrics.packing import Filing, packed
from terminal_sim.metrics.visit_tally import VISIT_SUMS, tally_visits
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

        def mean(matrices: Iterator[np.ndarray]) -> np.ndarray:
            return reduce(np.add, matrices) / len(runs)

        waiters = mean(run.waiters for run in runs)
        return replace(
            runs[0],
            occupancy=mean(run.occupancy for run in runs),
            throughput=mean(run.throughput for run in runs),
            waiters=waiters,
            wait=np.nan_to_num(ratio(mean(run.wait * run.waiters for run in runs), waiters)),
        )


class AreaSums(NamedTuple):
    """What a `Meter` has counted of one run so far."""

    of_moves: Records
    of_visits: Records


class Meter:
    """Measures runs of one terminal in one set of time bins, and their occupancy in any further bins."""

    def __init__(self, study: Study, bins: TimeBins, *further_bins: TimeBins) -> None:
        self.bins = bins
        self._layout = packed(study.layout)
        self._areas = tuple(study.terminal.area_index)
        edges_s = [np.append(own.starts_s, own.end_s) for own in (bins, *further_bins)]
        self._edges_s = np.unique(np.concatenate([[-NEVER], *edges_s]))
        self.background = np.array([area.background for area in study.terminal.areas], float)
        include_inner_areas(self.background.reshape(-1, 1), self._layout.nested)

    def measure(self, world: World) -> Measures:
        """Measures a run that has reached the last bin."""
        return measure_run([self], [world])[0]

    def measure_recent(self, world: World) -> Measures:
        """Does the same without going through the moves, or the ended visits, of the time before the bins.

        The run must be in one piece.
        """
        moves = moves_of(world)
        recent = moves[np.searchsorted(moves["time_s"], self._edges_s[1]) :]
        visits = visits_of(world)
        if not (self._layout.facilities["filing"] == Filing.FLIGHT).any():  # a departure follows its waits
            visits = visits.take(np.flatnonzero(visits["left_s"] >= self.bins.start_s))
        sums = self.blank()
        self._add(sums, world, recent, visits)

        sizes = world.passengers["size"]
        at_start = sums.of_moves["net_entries"][0]
        at_start += _people_in(world.passengers["area"], sizes, len(at_start))
        at_start -= _people_in(recent["target"], sizes[recent["passenger"]], len(at_start))
        at_start += _people_in(recent["source"], sizes[recent["passenger"]], len(at_start))
        return self.read(sums)

    def blank(self) -> AreaSums:
        return AreaSums(
            np.zeros((len(self._edges_s) - 1, len(self._areas) + 1), MOVE_SUMS),
            np.zeros((self.bins.size, len(self._areas)), VISIT_SUMS),
        )

    def add(self, sums: AreaSums, world: World) -> None:
        """Counts a chunk of a run in."""
        self._add(sums, world, moves_of(world), visits_of(world))

    def read(self, sums: AreaSums) -> Measures:
        occupancy, throughput = self._occupancy_and_exits(sums, self.bins)
        with_facility = self._layout.facilities["area"]
        throughput[with_facility] = sums.of_visits["served"].T[with_facility]
        waiters, waited_s = (sums.of_visits[name].T.astype(float, "C") for name in ("waiters", "waited_s"))
        for values in (waiters, waited_s):
            include_inner_areas(values, self._layout.nested)
        wait_min = waited_s / 60 / np.maximum(1, waiters)
        return Measures(self.bins, self._areas, occupancy, throughput, waiters, wait_min)

    def occupancy(self, sums: AreaSums, bins: TimeBins) -> np.ndarray:
        """Returns it by [area, interval] in one of the further sets of bins."""
        return self._occupancy_and_exits(sums, bins)[0]

    def _add(self, sums: AreaSums, world: World, moves: Records, visits: Records) -> None:
        layout, passengers = self._layout, world.passengers
        now_s = float(world.clock["now_s"])
        tally_moves(moves, passengers["size"].copy(), layout.enclosing, self._edges_s, now_s, sums.of_moves)
        tally_visits(
            visits, passengers, world.flights, layout.facilities, Bins.of(self.bins), now_s, sums.of_visits
        )

    def _occupancy_and_exits(self, sums: AreaSums, bins: TimeBins) -> tuple[np.ndarray, np.ndarray]:
        people, exits = occupancy_and_exits(sums.of_moves, self._edges_s, self._layout.nested, Bins.of(bins))
        people += self.background[:, None]
        return people, exits


def _people_in(areas: np.ndarray, sizes: np.ndarray, count: int) -> np.ndarray:
    """Returns how many of some parties are in each of so many areas, of which the first is OUTSIDE."""
    return np.bincount(1 + areas, sizes, count).astype(np.int32)


def measure_run(meters: Sequence[Meter], chunks: Iterable[World]) -> list[Measures]:
    """Returns what each meter measures of one run. Those with the same bins share the work."""
    distinct = {meter.bins: meter for meter in meters}
    pairs = [(meter, meter.blank()) for meter in distinct.values()]
    for chunk in chunks:
        for meter, sums in pairs:
            meter.add(sums, chunk)
    measured = {meter.bins: meter.read(sums) for meter, sums in pairs}
    return [measured[meter.bins] for meter in meters]
