"""The queues at desks and lanes from now on, and whether they meet their targets."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.study import Study
from terminal_sim.engine.state import Status, World
from terminal_sim.metrics.wait_figures import ratio
from terminal_sim.metrics.waits import Waits, in_intervals, waits_of

QUARTER_S = 900


class QueueFigures(NamedTuple):
    """One run's figures by [facility, interval], or several runs' by [run, facility, interval]."""

    people: np.ndarray
    """Those in the queue at the start of each quarter of an hour."""
    wait_min: np.ndarray
    """The mean wait of those who join in each quarter or, if nobody does, of any who stand in the queue."""
    percentile_wait_min: np.ndarray
    """The whole wait that the target's share of all who stand in the queue in a quarter do not exceed."""
    within_target: np.ndarray
    """By hour, the share of all who stand in the queue whose whole wait is within the target, or NaN."""
    misses_target: np.ndarray

    @staticmethod
    def of_all(runs: Sequence["QueueFigures"]) -> "QueueFigures":
        return QueueFigures(*(np.array(figure) for figure in zip(*runs, strict=True)))


class QueueGauge:
    """Reads the queues between two moments. The hours are the clock's, and the first counts from now."""

    def __init__(self, study: Study, now_s: float, end_s: float) -> None:
        terminal = study.terminal
        self.end_s = end_s
        self.quarters = TimeBins.covering(now_s, end_s, QUARTER_S, terminal.timezone, now_s)
        self.hours = TimeBins.covering(now_s, end_s, 3600, terminal.timezone)
        self.hour_edges_s = np.append(self.hours.starts_s, end_s).clip(now_s)
        self._study = replace(study, start_s=now_s)
        self._target_share = np.array([[terminal.standard(f.kind).target_share] for f in terminal.facilities])
        self._has_target = np.isin(np.arange(len(terminal.facilities)), terminal.desks_and_lanes)

    def read(self, world: World) -> QueueFigures:
        waits = waits_of(self._study, world)
        is_real = world.passengers["status"][waits.passenger] != Status.REMOVED
        waits = waits.only(is_real & (waits.start_s < self.end_s) & self._has_target[waits.facility])
        entries, hours = in_intervals(waits, self.hours)
        queued = waits.only(entries)
        within_target = ratio(
            self._sums(queued, hours, queued.is_within_target, self.hours),
            self._sums(queued, hours, 1, self.hours),
        )
        misses_target = within_target < self._target_share - 1e-9
        waits_min = (self._wait_min(waits), self._percentile_wait_min(waits))
        return QueueFigures(self._people(waits), *waits_min, within_target, misses_target)

    def _people(self, waits: Waits) -> np.ndarray:
        with_end = replace(self.quarters, size=self.quarters.size + 1)
        joined, left = (
            self._sums(waits, np.searchsorted(self.quarters.starts_s, moments_s), 1, with_end)
            for moments_s in (waits.start_s, waits.end_s)
        )
        return (joined - left).cumsum(axis=1)[:, :-1]

    def _wait_min(self, waits: Waits) -> np.ndarray:
        joining = waits.only(waits.is_first & (waits.start_s >= self.quarters.start_s))
        quarters = ((joining.start_s - self.quarters.start_s) // QUARTER_S).astype(int)
        of_joining = self._mean_wait_min(joining, quarters)
        entries, quarters = in_intervals(waits, self.quarters)
        of_queued = self._mean_wait_min(waits.only(entries), quarters)
        return np.nan_to_num(np.where(np.isnan(of_joining), of_queued, of_joining))

    def _mean_wait_min(self, waits: Waits, quarters: np.ndarray) -> np.ndarray:
        waited_min = self._sums(waits, quarters, waits.wait_s / 60, self.quarters)
        return ratio(waited_min, self._sums(waits, quarters, 1, self.quarters))

    def _percentile_wait_min(self, waits: Waits) -> np.ndarray:
        by_length = waits.only(np.argsort(waits.wait_s))
        entries, quarters = in_intervals(by_length, self.quarters)
        queued = by_length.only(entries)
        people = self._sums(queued, quarters, 1, self.quarters)
        order = np.argsort(queued.facility * self.quarters.size + quarters, kind="stable")
        in_earlier_cells = people.cumsum().reshape(people.shape) - people
        ranks = in_earlier_cells + np.ceil(self._target_share * people - 1e-9).clip(1)
        chosen = np.searchsorted(queued.people[order].cumsum(), ranks)
        return np.where(people > 0, np.append(queued.wait_s[order], 0)[chosen] / 60, 0)

    def _sums(self, waits: Waits, columns: np.ndarray, each: np.ndarray | int, bins: TimeBins) -> np.ndarray:
        """Returns by [facility, interval] the sum of a value over the people."""
        facilities = len(self._has_target)
        sums = np.bincount(waits.facility * bins.size + columns, waits.people * each, facilities * bins.size)
        return sums.reshape(facilities, bins.size)
