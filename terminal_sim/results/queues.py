"""How each facility's queue fared: waits, queue length and utilisation, by the hour and as a whole."""

from typing import NamedTuple

import numpy as np

from terminal_sim.engine.state import NEVER, World
from terminal_sim.results.waits import Waits, visits_of
from terminal_sim.study.capacity import capacities, over_intervals
from terminal_sim.study.clock import Grid
from terminal_sim.study.study import Study


class Queues(NamedTuple):
    """Matrices by [facility, interval]. A wait counts when it began. Where none did, waits are NaN."""

    passengers: np.ndarray
    mean_wait_min: np.ndarray
    p95_wait_min: np.ndarray
    max_wait_min: np.ndarray
    within_target: np.ndarray
    """The share who waited no longer than their kind of facility's `target_min`."""
    mean_queue: np.ndarray
    max_queue: np.ndarray
    utilisation: np.ndarray
    """The share of the open servers' time spent serving."""
    server_hours: np.ndarray
    stay_min: np.ndarray
    """From being served to leaving: the time spent in a shop, at a desk or in a lane."""


class QueueMeter:
    """Measures runs of one study on one grid."""

    def __init__(self, study: Study, grid: Grid) -> None:
        standards = [study.terminal.standard(facility.kind) for facility in study.terminal.facilities]
        self.grid = grid
        self._target_s = np.array([60 * standard.target_min for standard in standards])
        self._target_share = np.array([[standard.target_share] for standard in standards])
        self._servers = np.array([over_intervals(steps, grid)[0] for steps in capacities(study)])

    def measure(self, world: World, waits: Waits) -> Queues:
        visits, now_s = visits_of(world), world.clock["now_s"]
        cells, wait_s = self._cells(waits.facility, waits.since_s), waits.wait_s
        passengers = self._sums(cells)

        queue_left_s = np.minimum(np.minimum(visits["started_s"], visits["left_s"]), now_s)
        queued = np.flatnonzero(visits["joined_s"] < queue_left_s)
        in_queue = (visits["facility"][queued], visits["joined_s"][queued], queue_left_s[queued])
        busy = self._mean_number(
            visits["facility"], visits["started_s"], np.minimum(visits["served_s"], now_s)
        )
        done = np.flatnonzero((visits["served_s"] < NEVER) & (visits["left_s"] < NEVER))
        stays = self._cells(visits["facility"][done], visits["started_s"][done])
        stay_s = self._sums(stays, visits["left_s"][done] - visits["started_s"][done])
        p95_s, max_s = self._quantiles(cells, wait_s, passengers, (0.95, 1))
        return Queues(
            passengers=passengers,
            mean_wait_min=ratio(self._sums(cells, wait_s), passengers) / 60,
            p95_wait_min=p95_s / 60,
            max_wait_min=max_s / 60,
            within_target=self.within_target(waits),
            mean_queue=self._mean_number(*in_queue),
            max_queue=self._most(*in_queue),
            utilisation=np.minimum(1, ratio(busy, self._servers)),  # a closing server finishes its passenger
            server_hours=self._servers * self.grid.step_s / 3600,
            stay_min=ratio(stay_s, self._sums(stays)) / 60,
        )

    def within_target(self, waits: Waits) -> np.ndarray:
        cells = self._cells(waits.facility, waits.since_s)
        return ratio(self._sums(cells, waits.wait_s <= self._target_s[waits.facility]), self._sums(cells))

    def misses_target(self, within_target: np.ndarray) -> np.ndarray:
        return within_target < self._target_share - 1e-9

    def _cells(self, facility: np.ndarray, moments_s: np.ndarray) -> np.ndarray:
        """Flat indices into [facility, 1 + interval + 1], whose ends hold all before and after the grid."""
        column = np.floor((moments_s - self.grid.start_s) / self.grid.step_s + 1).clip(0, self.grid.size + 1)
        return facility * (self.grid.size + 2) + column.astype(int)

    def _with_ends(self, cells: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        shape = (len(self._servers), self.grid.size + 2)
        return np.bincount(cells, weights, shape[0] * shape[1]).reshape(shape).astype(float)

    def _sums(self, cells: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        return self._with_ends(cells, weights)[:, 1:-1]

    def _quantiles(
        self, cells: np.ndarray, wait_s: np.ndarray, passengers: np.ndarray, shares: tuple[float, ...]
    ) -> list[np.ndarray]:
        """The least wait that each share did not exceed. Most waits are nil, and need no sorting."""
        cells, wait_s = cells[wait_s > 0], wait_s[wait_s > 0]
        ordered_s = np.append(wait_s[np.lexsort((wait_s, cells))], 0)
        counts = self._with_ends(cells)
        ends = counts.cumsum().reshape(counts.shape)[:, 1:-1]
        found = []
        for share in shares:
            longer = passengers - np.ceil(share * passengers - 1e-9)
            rows = np.where(longer < counts[:, 1:-1], ends - 1 - longer, -1).astype(int)
            found.append(np.where(passengers > 0, ordered_s[rows], np.nan))
        return found

    def _mean_number(self, facility: np.ndarray, start_s: np.ndarray, end_s: np.ndarray) -> np.ndarray:
        """How many spans are under way, averaged over each interval."""
        is_span, total = start_s < end_s, np.zeros(self._servers.shape)
        for moments_s, sign in ((start_s[is_span], 1), (end_s[is_span], -1)):
            cells = self._cells(facility[is_span], moments_s)
            remaining = 1 - (moments_s - self.grid.start_s) / self.grid.step_s % 1
            total += sign * (self._with_ends(cells).cumsum(axis=1)[:, :-2] + self._sums(cells, remaining))
        return np.where(total > 1e-9, total, 0)

    def _most(self, facility: np.ndarray, start_s: np.ndarray, end_s: np.ndarray) -> np.ndarray:
        """The most spans that are under way at once in each interval."""
        facilities, moments_s = np.tile(facility, 2), np.concatenate([end_s, start_s])
        cells, steps = self._cells(facilities, moments_s), np.repeat([-1, 1], len(facility))
        order, net = np.lexsort((moments_s, facilities)), self._with_ends(cells, steps)
        most = net.cumsum(axis=1) - net
        np.maximum.at(most.ravel(), cells[order], steps[order].cumsum())
        return most[:, 1:-1]


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)
