"""How each facility's queue fared: waits, queue length and utilisation, by the hour and as a whole."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.steps import over_intervals
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NEVER, World
from terminal_sim.metrics.binning import Bins
from terminal_sim.metrics.longest_queues import LongestQueues
from terminal_sim.metrics.packing import packed
from terminal_sim.metrics.queue_tally import QueueSums, tally_belts, tally_queues
from terminal_sim.metrics.wait_figures import WaitFigures, WaitTally, ratio
from terminal_sim.metrics.waits import Waits, in_intervals, visits_of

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
        self.facilities = packed(study.layout).facilities
        self.hours = study.time_bins(60)
        self.quarters = replace(self.hours, step_s=3600 / QUARTERS, size=QUARTERS * self.hours.size)
        self.servers = np.array([over_intervals(steps, self.hours)[0] for steps in capacities(study)])

    def misses_target(self, within_target: np.ndarray) -> np.ndarray:
        """Returns by [facility, hour] whether too few were served in time. An empty hour misses nothing."""
        return within_target < self.facilities["target_share"][:, None] - 1e-9

    def misses_in(self, waits: Waits) -> np.ndarray:
        """Returns the same from a whole run's waits, without the work of the other figures."""
        entries, hours = in_intervals(waits, self.hours)
        cells = waits.facility[entries] * self.hours.size + hours
        people = waits.people[entries]
        queued = np.bincount(cells, people, self.servers.size)
        in_time = np.bincount(cells, people * waits.is_within_target[entries], self.servers.size)
        return self.misses_target(ratio(in_time, queued).reshape(self.servers.shape))


class QueueReading:
    """Reads one run, a chunk at a time. An hour's waits are kept until no later chunk can have any in it."""

    def __init__(self, meter: QueueMeter) -> None:
        self._meter = meter
        self._hours, self._quarters = Bins.of(meter.hours), Bins.of(meter.quarters)
        facilities = len(meter.facilities)
        stays, stayed_s, queued_s, serving_s = np.zeros((4, meter.hours.size, facilities))
        spilled_s = np.zeros((meter.quarters.size, facilities))
        self._sums = QueueSums(stays, stayed_s, queued_s, serving_s, spilled_s)
        self._by_hour = WaitTally(meter.servers.size)
        self._by_facility = WaitTally(facilities)
        self._longest = LongestQueues(self._hours, facilities)
        self._hours_done = 0

    def add(self, world: World, waits: Waits) -> None:
        hours, facilities = self._hours, self._meter.facilities
        now_s, pending_s = float(world.clock["now_s"]), float(world.clock["pending_s"])
        tally_queues(visits_of(world), facilities, hours, self._quarters, now_s, self._sums)
        if pending_s == NEVER:  # the last chunk knows every flight's belt
            tally_belts(world.flights, hours, now_s, self._sums.serving_s)
        self._by_hour.add_by_interval(waits, hours)
        self._by_facility.add_once(waits, np.arange(len(facilities), dtype=np.int32))
        self._longest.add(waits)

        end = int(min((pending_s - hours.start_s) / hours.step_s, hours.size))
        if end > self._hours_done:
            self._by_hour.finish(end * len(facilities))
            self._longest.finish(end)
            self._hours_done = end

    def hourly(self) -> Queues:
        waits = WaitFigures(*(values.reshape(self._hours.size, -1).T for values in self._by_hour.figures()))
        sums = QueueSums(*(values.T for values in self._sums))
        return _queues(waits, sums, self._longest.most.T, self._meter.servers, hours=1)

    def whole(self) -> Queues:
        """Returns the figures with the period as their one interval. A wait counts where it began."""
        waits = WaitFigures(*(values[:, None] for values in self._by_facility.figures()))
        sums = QueueSums(*(values.sum(axis=0)[:, None] for values in self._sums))
        most = self._longest.most.max(axis=0)[:, None]
        return _queues(waits, sums, most, self._meter.servers.sum(axis=1, keepdims=True), self._hours.size)

    def spilled(self) -> np.ndarray:
        """Returns by [facility, quarter of an hour] how many queue outside the facility's area on average."""
        return self._sums.spilled_s.T / self._quarters.step_s


def _queues(
    waits: WaitFigures, sums: QueueSums, most: np.ndarray, server_hours: np.ndarray, hours: int
) -> Queues:
    return Queues(
        **waits._asdict(),
        mean_queue=sums.queued_s / 3600 / hours,
        max_queue=most,
        # A closing server finishes its passenger.
        utilisation=np.minimum(1, ratio(sums.serving_s / 3600, server_hours)),
        server_hours=server_hours,
        stay_min=ratio(sums.stayed_s, sums.stays) / 60,
    )
