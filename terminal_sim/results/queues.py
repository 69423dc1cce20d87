"""How each facility's queue fared: waits, queue length and utilisation, by the hour and as a whole."""

from typing import NamedTuple

import numpy as np

from terminal_sim.engine.state import World
from terminal_sim.results.queue_tally import Sum, tally_queues
from terminal_sim.results.tally import sheet_of
from terminal_sim.results.waits import WaitCounts, Waits, visits_of
from terminal_sim.study.capacity import capacities, over_intervals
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
    """Measures runs of one study by the hour."""

    def __init__(self, study: Study) -> None:
        standards = [study.terminal.standard(facility.kind) for facility in study.terminal.facilities]
        self.grid = study.grid(60)
        self.servers = np.array([over_intervals(steps, self.grid)[0] for steps in capacities(study)])
        self._targets_s = np.array([60.0 * standard.target_min for standard in standards])
        self._target_share = np.array([[standard.target_share] for standard in standards])

    def blank(self) -> np.ndarray:
        return np.zeros((len(self.servers), 1 + self.grid.size, len(Sum)))

    def add(self, cells: np.ndarray, world: World) -> None:
        tally_queues(visits_of(world), self._targets_s, sheet_of(cells, self.grid, world))

    def misses_in(self, world: World) -> np.ndarray:
        self.add(cells := self.blank(), world)
        return self.misses_target(cells)

    def misses_target(self, cells: np.ndarray) -> np.ndarray:
        """[facility, hour]"""
        return ratio(cells[:, 1:, Sum.WITHIN_TARGET], cells[:, 1:, Sum.WAITERS]) < self._target_share - 1e-9


class QueueReading:
    """Of one run, a piece at a time. Percentiles and peaks do not add up, so an hour's waits are kept until
    no later piece can have any in it."""

    def __init__(self, meter: QueueMeter) -> None:
        self._meter, self.cells = meter, meter.blank()
        self._p95_s, self._most = np.zeros((2, *meter.servers.shape))
        self._by_hour, self._by_facility = WaitCounts(), WaitCounts()
        self._spans = np.zeros((3, 0))
        """The facility, start and end of each stay in a queue."""
        self._hours_done = 0

    def add(self, world: World, waits: Waits) -> None:
        self._meter.add(self.cells, world)
        hours = self._hours(waits.since_s)
        facility, wait_s = waits.facility[hours >= 0], waits.wait_s[hours >= 0]
        self._by_hour.add(hours[hours >= 0] * len(self.cells) + facility, wait_s)
        self._by_facility.add(facility, wait_s)
        visits = visits_of(world)
        left_s = np.minimum(np.minimum(visits["started_s"], visits["left_s"]), world.clock["now_s"])
        queued = np.flatnonzero(visits["joined_s"] < left_s)
        spans = [visits["facility"][queued], visits["joined_s"][queued], left_s[queued]]
        self._spans = np.hstack([self._spans, spans])
        if (end := int(self._hours(world.clock["pending_s"]))) > self._hours_done:
            self._finish(self._hours_done, end)

    def hourly(self) -> Queues:
        return _queues(self.cells[:, 1:], self._p95_s, self._most, self._meter.servers)

    def whole(self) -> Queues:
        """With the period as its one interval."""
        sums, longest_s = self.cells[:, 1:].sum(axis=1), self.cells[:, 1:, Sum.LONGEST_WAIT_S].max(axis=1)
        sums[:, Sum.LONGEST_WAIT_S] = longest_s
        p95_s, servers = self._by_facility.p95_s(sums[:, Sum.WAITERS], longest_s), self._meter.servers
        most, server_hours = self._most.max(axis=1, keepdims=True), servers.sum(axis=1, keepdims=True)
        return _queues(sums[:, None], p95_s[:, None], most, server_hours, self._meter.grid.size)

    def _hours(self, moments_s: np.ndarray) -> np.ndarray:
        """-1 before the period, and the number of hours after it."""
        grid = self._meter.grid
        return np.floor((moments_s - grid.start_s) / grid.step_s).clip(-1, grid.size).astype(int)

    def _finish(self, first: int, end: int) -> None:
        facilities, sums = len(self.cells), self.cells[:, 1 + first : 1 + end].T
        waiters, longest_s = sums[Sum.WAITERS].ravel(), sums[Sum.LONGEST_WAIT_S].ravel()
        p95_s = self._by_hour.take(end * facilities).p95_s(waiters, longest_s, first * facilities)
        self._p95_s[:, first:end] = p95_s.reshape(-1, facilities).T
        self._most[:, first:end] = self._longest_queues(first, end)
        self._spans, self._hours_done = self._spans[:, self._hours(self._spans[2]) >= end], end

    def _longest_queues(self, first: int, end: int) -> np.ndarray:
        """Two further columns hold all that happens before and after those hours."""
        facility, start_s, end_s = self._spans
        rows, moments_s = np.tile(facility.astype(int), 2), np.concatenate([end_s, start_s])
        width, steps = end - first + 2, np.repeat([-1, 1], len(facility))
        cells = rows * width + (self._hours(moments_s) - first + 1).clip(0, width - 1)
        net, order = np.bincount(cells, steps, len(self.cells) * width), np.lexsort((moments_s, rows))
        most = net.cumsum() - net
        np.maximum.at(most, cells[order], steps[order].cumsum().astype(most.dtype))
        return most.reshape(-1, width)[:, 1:-1]


def _queues(
    cells: np.ndarray, p95_s: np.ndarray, most: np.ndarray, server_hours: np.ndarray, hours: int = 1
) -> Queues:
    sums = np.moveaxis(cells, -1, 0)
    waiters = sums[Sum.WAITERS].copy()
    return Queues(
        passengers=waiters,
        mean_wait_min=ratio(sums[Sum.WAITED_S], waiters) / 60,
        p95_wait_min=np.where(waiters > 0, p95_s / 60, np.nan),
        max_wait_min=np.where(waiters > 0, sums[Sum.LONGEST_WAIT_S] / 60, np.nan),
        within_target=ratio(sums[Sum.WITHIN_TARGET], waiters),
        mean_queue=sums[Sum.QUEUED_S] / 3600 / hours,
        max_queue=most,
        # A closing server finishes its passenger.
        utilisation=np.minimum(1, ratio(sums[Sum.SERVING_S] / 3600, server_hours)),
        server_hours=server_hours,
        stay_min=ratio(sums[Sum.STAYED_S], sums[Sum.STAYS]) / 60,
    )


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)
