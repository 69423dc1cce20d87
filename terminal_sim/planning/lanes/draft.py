"""A plan in the making: the rule's needs, and the two ways to make them more generous."""

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from calibration.workers import in_parallel, on_this_machine
from terminal_sim.domain.capacity import DECIMALS
from terminal_sim.domain.standards import Standard
from terminal_sim.planning.lanes import integer_program
from terminal_sim.planning.lanes.days import Days
from terminal_sim.planning.lanes.long_periods import solve_in_parts
from terminal_sim.planning.lanes.pools import Pool
from terminal_sim.planning.lanes.rules import (
    CAUTION_STEP,
    MOST_CAUTION,
    Need,
    at_least,
    backlog,
    first_caution,
)
from terminal_sim.planning.lanes.supply import SLOT_MIN, SLOTS_AN_HOUR
from terminal_sim.planning.lanes.survey import Survey, attended

ATTENDED_URGENCY = 1000
"""Short of staff, a stage's only server counts for more than any number of further ones elsewhere."""
NEIGHBOUR_SLOTS = 1.5
"""A server at another facility of the pool helps about as much as one at the queue's own, so much earlier."""
CURVE_POINTS = 8


class PlanLimits(NamedTuple):
    min_open_min: float
    caps: Mapping[str, float]
    """Staff, by kind of facility. The kind "all" is all of them together."""

    def staff(self, days: Days) -> np.ndarray:
        """Returns by [cap, facility] how much of each cap an open server takes."""
        facilities = days.study.terminal.facilities
        staff = np.zeros((len(self.caps), len(facilities)))
        for row, kind in enumerate(self.caps):
            capped = [index for index in days.planned if kind in ("all", facilities[index].kind)]
            staff[row, capped] = [facilities[index].staff for index in capped]
        return staff

    def spare_staff(self, days: Days, servers: np.ndarray) -> np.ndarray:
        """Returns by [cap, slot] how many a plan leaves, which is negative where it breaks the cap."""
        return np.array(list(self.caps.values()))[:, None] - self.staff(days) @ servers + 1e-9

    def has_staff_for_another(self, days: Days, servers: np.ndarray) -> np.ndarray:
        """Returns by [facility, slot] whether one more server would keep within every cap."""
        staff = self.staff(days)[:, :, None]
        return ((self.spare_staff(days, servers)[:, None] >= staff) | (staff == 0)).all(axis=0)


class Draft:
    """Holds a plan in `servers`, by [facility, slot]. After any change, `solve` brings that up to date."""

    def __init__(self, days: Days, survey: Survey, limits: PlanLimits, failure_rate: float) -> None:
        self._days = days
        self._limits = limits
        self._pools, self._available = survey
        standards = {pool: self._standard(pool) for pool in self._pools}
        self._cautions = dict.fromkeys(self._pools, first_caution(standards, days.supply, failure_rate))
        self._floor = np.zeros_like(self._available)
        """The least that each facility opens, whatever the rule says."""
        self._group_floors = {
            group: np.zeros(self._available.shape[1], int) for pool in self._pools for group in pool.work
        }
        """The same for each group, so that a facility is not relieved at its neighbours' cost."""
        for pool in self._pools:
            rows = list(pool.facilities)
            self._floor[rows] = np.minimum(pool.overloaded, self._available[rows])
        self._changed = set(self._pools)
        self.pool_of = {facility: pool for pool in self._pools for facility in pool.facilities}
        self.servers = np.zeros_like(self._available)
        self.solve()

    def solve(self) -> None:
        """Solves the pools that have changed: one by one, unless they share a limit on staff.

        A pool that was only relieved is not solved again, unless there is such a limit. It just opens more.
        """
        caps = list(self._limits.caps.values())
        least_slots = max(1, math.ceil(self._limits.min_open_min / SLOT_MIN))
        changed = [pool for pool in self._pools if pool in self._changed]
        changed.sort(key=lambda pool: -len(pool.facilities))  # the slowest starts first
        jobs = [self._pools] if caps and changed else [[pool] for pool in changed]

        def solve(pools: list[Pool]) -> list[np.ndarray]:
            tasks = [self._task(pool) for pool in pools]
            if caps:
                return integer_program.solve(tasks, least_slots, caps)
            return [solve_in_parts(task, least_slots) for task in tasks]

        solutions = in_parallel(solve, jobs, on_this_machine(self._days.workers))
        for pools, solution in zip(jobs, solutions, strict=True):
            for pool, servers in zip(pools, solution, strict=True):
                self.servers[list(pool.facilities)] = servers
        self._changed.clear()
        if not caps:
            relieved = np.maximum(self.servers, self._floor)
            self.servers = integer_program.without_narrow_peaks(relieved, self._available, least_slots)
        has_staff = self._limits.has_staff_for_another(self._days, self.servers)
        self._has_room = has_staff & (self.servers < self._available) & (self.servers >= self._floor)

    def raise_caution(self, pool: Pool) -> bool:
        """Makes the rule more cautious all day. Returns whether it could."""
        if self._cautions[pool] >= MOST_CAUTION:
            return False
        self._cautions[pool] += CAUTION_STEP
        self._changed.add(pool)
        return True

    def can_relieve(self, facility: int, hour: int) -> bool:
        """Returns whether the facility's pool could open more in that hour or the one before."""
        pool = self.pool_of.get(facility)
        return pool is not None and self._has_room[list(pool.facilities), _up_to(hour)].any()

    def opens_more(self, before: np.ndarray, facility: int, hour: int) -> bool:
        """Returns whether any of the facility's pool has gained a server in that hour or the one before."""
        pool = self.pool_of.get(facility)
        return bool(pool and (self.servers > before)[list(pool.facilities), _up_to(hour)].any())

    def relieve(self, facility: int, hour: int, trouble: np.ndarray) -> None:
        """Opens more, as near as can be to the hour's worst `trouble`, which is the facility's by slot."""
        pool = self.pool_of[facility]
        slots = np.arange(self.servers.shape[1])
        in_hour = np.where(slots // SLOTS_AN_HOUR == hour, trouble, 0)
        worst = np.flatnonzero(in_hour >= in_hour.max() / 2)
        rows = np.array(pool.facilities)
        window = slots[_up_to(hour)]
        distances = (
            np.abs(window[:, None] - worst).min(axis=1)
            + np.where(rows == facility, 0, NEIGHBOUR_SLOTS)[:, None]
        )
        distances[~self._has_room[np.ix_(rows, window)]] = np.inf
        nearest_rows, nearest_slots = np.nonzero(distances == distances.min())
        cells = rows[nearest_rows], window[nearest_slots]
        more = np.maximum(1, self.servers[cells] // 10)
        self._floor[cells] = np.minimum(self.servers[cells] + more, self._available[cells])
        relieved = np.maximum(self.servers, self._floor)
        for group in pool.work:
            own = list(group)
            least = self._group_floors[group]
            raised = cells[1][np.isin(cells[0], own)]
            least[raised] = relieved[own].sum(axis=0)[raised]
        if self._limits.caps:
            self._changed.add(pool)

    def _task(self, pool: Pool) -> integer_program.Task:
        rows = list(pool.facilities)
        groups = [np.flatnonzero(pool.mask(group)) for group in pool.work]
        staff = self._limits.staff(self._days)[:, rows]
        curves = {
            row: self._capacity_curve(facility)
            for row, facility in enumerate(pool.facilities)
            if self._days.supply.elasticity[facility] < 1
        }
        return integer_program.Task(
            list(self._needs(pool)), self._available[rows], pool.users, groups, staff, curves
        )

    def _capacity_curve(self, facility: int) -> list[tuple[float, float]]:
        """Returns numbers of servers from none to the most, each with its capacity."""
        most = max(1, self._available[facility].max())
        servers = np.unique([0, *np.geomspace(1, most, CURVE_POINTS).round()])
        capacity = self._days.supply.capacity(facility, servers).round(DECIMALS)
        return list(zip(servers.tolist(), capacity.tolist(), strict=True))

    def _standard(self, pool: Pool) -> Standard:
        terminal = self._days.study.terminal
        return terminal.standard(terminal.facilities[pool.facilities[0]].kind)

    def _needs(self, pool: Pool) -> Iterator[Need]:
        for group in pool.work:
            yield from backlog(pool, group, self._days.supply, self._standard(pool), self._cautions[pool])
            yield from at_least(pool, group, np.maximum(self._group_floors[group], pool.is_in_use(group)))
        for choice, came in pool.came.items():
            yield from at_least(pool, choice, attended(came), ATTENDED_URGENCY)
        for facility in pool.facilities:
            yield from at_least(pool, [facility], self._floor[facility])


def _up_to(hour: int) -> slice:
    """Returns the slots of an hour and of the one before, in which a queue may have built up."""
    return slice(max(0, hour - 1) * SLOTS_AN_HOUR, (hour + 1) * SLOTS_AN_HOUR)
