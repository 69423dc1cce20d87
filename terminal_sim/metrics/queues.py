"""How each facility's queue fared: waits, queue length and utilisation, by the hour and as a whole."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.steps import over_intervals
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NEVER, World
from terminal_sim.metrics.queue_tally import Sum, tally_belts, tally_queues
from terminal_sim.metrics.tally import binned_sums
from terminal_sim.metrics.wait_figures import WaitFigures, WaitTally, ratio
from terminal_sim.metrics.waits import Waits, in_intervals, interval_of, visits_of

QUARTERS = 4


class Queues(NamedTuple):
    """Matrices by [facility, interval]. The waits are those of everyone who `queued`, and NaN without any."""

    passengers: np.ndarray
    """Those whose wait began there and then, so that each counts once."""
    queued: np.ndarray
    """Everyone who stood in the queue at some moment of the interval."""
    never_served: np.ndarray
    mean_wait_min: np.ndarray
    p95_wait_min: np.ndarray
    max_wait_min: np.ndarray
    within_target: np.ndarray
    """The share who were served within their kind of facility's `target_min`."""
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
        terminal = study.terminal
        self.hours = study.time_bins(60)
        self.quarters = replace(self.hours, step_s=3600 / QUARTERS, size=QUARTERS * self.hours.size)
        self.servers = np.array([over_intervals(steps, self.hours)[0] for steps in capacities(study)])
        self._target_share = np.array([[terminal.standard(f.kind).target_share] for f in terminal.facilities])

    def misses_target(self, within_target: np.ndarray) -> np.ndarray:
        """Returns by [facility, hour] whether too few were served in time. An empty hour misses nothing."""
        return within_target < self._target_share - 1e-9

    def misses_in(self, waits: Waits) -> np.ndarray:
        """Returns the same from a whole run's waits, without the work of the other figures."""
        entries, hours = in_intervals(waits, self.hours)
        cells = np.ravel_multi_index((waits.facility[entries], hours), self.servers.shape)
        people = waits.people[entries]
        queued = np.bincount(cells, people, self.servers.size)
        in_time = np.bincount(cells, people * waits.is_within_target[entries], self.servers.size)
        return self.misses_target(ratio(in_time, queued).reshape(self.servers.shape))


class QueueReading:
    """Reads one run, a chunk at a time. An hour's waits are kept until no later chunk can have any in it."""

    def __init__(self, meter: QueueMeter) -> None:
        self._meter = meter
        self._facilities = len(meter.servers)
        self._cells = np.zeros((self._facilities, 1 + meter.quarters.size, len(Sum)))
        self._by_hour = WaitTally(meter.servers.size)
        self._by_facility = WaitTally(self._facilities)
        self._began = np.zeros(meter.servers.size)
        self._most = np.zeros(meter.servers.shape)
        self._spans = np.zeros((4, 0))
        """The facility, start, end and people of each stay in a queue."""
        self._hours_done = 0

    def add(self, world: World, waits: Waits) -> None:
        meter = self._meter
        binned = binned_sums(self._cells, meter.quarters, world)
        tally_queues(visits_of(world), world.facilities, binned)
        if world.clock["pending_s"] == NEVER:  # the last chunk knows every flight's belt
            tally_belts(world.flights, binned)

        entries, hours = in_intervals(waits, meter.hours)
        self._by_hour.add(self._group(hours, waits.facility[entries]), waits, entries)
        firsts = np.flatnonzero(waits.is_first)
        self._by_facility.add(waits.facility[firsts], waits, firsts)
        first_hours = interval_of(waits.start_s[firsts], meter.hours)
        first_groups = self._group(first_hours, waits.facility[firsts])
        self._began += np.bincount(first_groups, waits.people[firsts], len(self._began))

        stood = np.flatnonzero(waits.start_s < waits.end_s)
        spans = [waits.facility[stood], waits.start_s[stood], waits.end_s[stood], waits.people[stood]]
        self._spans = np.hstack([self._spans, spans])
        if (end := int(self._hours(world.clock["pending_s"]))) > self._hours_done:
            self._finish(self._hours_done, end)

    def hourly(self) -> Queues:
        def by_facility(by_group: np.ndarray) -> np.ndarray:
            return by_group.reshape(-1, self._facilities).T

        waits = WaitFigures(*map(by_facility, self._by_hour.figures()))
        sums = self._cells[:, 1:].reshape(self._facilities, -1, QUARTERS, len(Sum)).sum(axis=2)
        return _queues(by_facility(self._began), waits, sums, self._most, self._meter.servers, hours=1)

    def whole(self) -> Queues:
        """Returns the figures with the period as their one interval. A wait counts where it began."""
        waits = WaitFigures(*(values[:, None] for values in self._by_facility.figures()))
        sums = self._cells[:, 1:].sum(axis=1, keepdims=True)
        most = self._most.max(axis=1, keepdims=True)
        server_hours = self._meter.servers.sum(axis=1, keepdims=True)
        return _queues(waits.queued, waits, sums, most, server_hours, self._meter.hours.size)

    def spilled(self) -> np.ndarray:
        """Returns by [facility, quarter of an hour] how many queue outside the facility's area on average."""
        return self._cells[:, 1:, Sum.SPILLED_S] / self._meter.quarters.step_s

    def _group(self, hours: np.ndarray, facility: np.ndarray) -> np.ndarray:
        """The groups run through the hours in order, so that the early ones can be finished first."""
        return hours * self._facilities + facility

    def _hours(self, moments_s: np.ndarray) -> np.ndarray:
        """Returns each moment's hour of the period: -1 before it, and the number of its hours after it."""
        bins = self._meter.hours
        return np.floor((moments_s - bins.start_s) / bins.step_s).clip(-1, bins.size).astype(int)

    def _finish(self, first: int, end: int) -> None:
        self._by_hour.finish(end * self._facilities)
        self._most[:, first:end] = self._longest_queues(first, end)
        self._spans = self._spans[:, self._hours(self._spans[2]) >= end]
        self._hours_done = end

    def _longest_queues(self, first: int, end: int) -> np.ndarray:
        """Returns by [facility, hour] the most who queued at once.

        Two further columns hold all that happens before and after those hours.
        """
        facility, start_s, end_s, people = self._spans
        rows = np.tile(facility.astype(int), 2)
        moments_s = np.concatenate([end_s, start_s])
        steps = np.concatenate([-people, people])
        width = end - first + 2
        cells = rows * width + (self._hours(moments_s) - first + 1).clip(0, width - 1)
        net = np.bincount(cells, steps, self._facilities * width)
        order = np.lexsort((moments_s, rows.astype(np.int16)))  # so small a type sorts far faster
        most = net.cumsum() - net
        np.maximum.at(most, cells[order], steps[order].cumsum().astype(most.dtype))
        return most.reshape(-1, width)[:, 1:-1]


def _queues(
    passengers: np.ndarray,
    waits: WaitFigures,
    cells: np.ndarray,
    most: np.ndarray,
    server_hours: np.ndarray,
    hours: int,
) -> Queues:
    sums = np.moveaxis(cells, -1, 0)
    return Queues(
        passengers=passengers,
        **waits._asdict(),
        mean_queue=sums[Sum.QUEUED_S] / 3600 / hours,
        max_queue=most,
        # A closing server finishes its passenger.
        utilisation=np.minimum(1, ratio(sums[Sum.SERVING_S] / 3600, server_hours)),
        server_hours=server_hours,
        stay_min=ratio(sums[Sum.STAYED_S], sums[Sum.STAYS]) / 60,
    )
