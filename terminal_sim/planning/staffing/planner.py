"""From a rule to a plan that holds: solve, simulate, and raise the caution of each pool that fails."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy

from _plumbing.workers import Progress, Workers, in_parallel, repeat
from terminal_sim.engine.draws import key_of
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import World
from terminal_sim.fitting.preferences import Preferences
from terminal_sim.fitting.unknowns import Candidate
from terminal_sim.planning.staffing import shifts
from terminal_sim.planning.staffing.pools import (
    Choice,
    Pool,
    Supply,
    Work,
    ceilings,
    pools_of,
    supply_of,
    work_in,
)
from terminal_sim.planning.staffing.rules import RULES, at_least
from terminal_sim.results.queues import QueueMeter
from terminal_sim.results.totals import totals
from terminal_sim.study.capacity import Steps, at, with_plan
from terminal_sim.study.hours import Opening
from terminal_sim.study.study import Study

SLOT_MIN = 15
SLOTS_AN_HOUR = 60 // SLOT_MIN
SURVEY_DAYS, TRIAL_DAYS, BATCH = 40, 80, 4
SPARE = 0.7
"""Of the failures that are allowed, this share is kept in hand for days that were not tried."""
HIGHEST_LEVEL = 24
ATTENDED_URGENCY = 100
"""Short of staff, a stage's only server counts for more than any number of further ones elsewhere."""
EARLY_SLOTS, LATE_SLOTS, NIGHT_SLOTS = 2, 1, 4
"""Something is open from this long before anyone came in the survey, until this long after, and through any
lull shorter than a night. One passenger at a closed door would fail the hour."""


type Job = tuple[tuple[Pool, int], ...]
"""Pools that are solved together, each with its level of caution."""


class Day(NamedTuple):
    """A real day, which any plan can be tried on."""

    member: Candidate
    seed: int

    def run(self, simulator: Simulator) -> World:
        return self.member.run(simulator, self.seed, real_days=True)


class Outcome(NamedTuple):
    """Of a plan on fresh days."""

    misses_target: np.ndarray
    """[day, planned facility, hour]"""
    missed: float


@dataclass(frozen=True, eq=False)
class Planner:
    """Plans are servers by [facility, slot]. Only the rows in `planned` mean anything."""

    study: Study
    preferences: Preferences
    planned: list[int]
    least_slots: int
    caps: Mapping[str, float]
    """Staff, by kind of facility. The kind "all" is all of them together."""
    keep_hours: bool
    confidence: float
    seed: int
    workers: Workers
    progress: Progress
    _misses_at_most: dict[int, np.ndarray] = field(default_factory=dict)
    _solved: dict[tuple[str, Job], list[shifts.Shifts]] = field(default_factory=dict)

    def plan_by(self, rule: str) -> np.ndarray:
        """A day that has passed is not tried again under a more cautious plan."""
        levels, task = dict.fromkeys(self.pools, 0), f"Trying plans by the {rule} rule"
        servers, is_short = self._solve(rule, levels)
        failed: dict[int, set[Pool]] = {}
        self.progress(task, 0, TRIAL_DAYS)
        for tried in range(BATCH, TRIAL_DAYS + 1, BATCH):
            failed |= self._failures(servers, is_short, range(tried - BATCH, tried))
            while len(failed) > (1 - SPARE) * (1 - self.confidence) * TRIAL_DAYS:
                blame = Counter(pool for pools in failed.values() for pool in self.pools if pool in pools)
                raisable = [pool for pool, _ in blame.most_common() if levels[pool] < HIGHEST_LEVEL]
                if not raisable:
                    break
                for pool in raisable:
                    levels[pool] += blame[pool] == blame[raisable[0]]
                servers, is_short = self._solve(rule, levels)
                failed = self._failures(servers, is_short, list(failed))
            self.progress(task, tried, TRIAL_DAYS)
        return servers

    def confirm(self, servers: np.ndarray, seeds: Sequence[int], task: str) -> Outcome:
        """On the days that `run_real_days` would take, but without its measures, which take as long again."""
        simulator, meter = self.preferences.simulator(self.with_plan(servers)), self._meter

        def judge(day: Day) -> tuple[np.ndarray, float]:
            world = day.run(simulator)
            return meter.misses_in(world), totals(simulator.study.terminal, [world])["missed"]

        days = [Day(self.preferences.member(number), seed) for number, seed in enumerate(seeds)]
        misses, missed = zip(*repeat(judge, days, self.workers, task, self.progress), strict=True)
        return Outcome(np.array(misses)[:, self.planned], float(np.mean(missed)))

    def openings(self, servers: np.ndarray) -> Iterator[Opening]:
        """Each planned facility's whole period, closed stretches too. A closure may cut into a slot."""
        slots = self.supply.slots
        for index in self.planned:
            ceiling = self._ceilings[index]
            edges_s = np.union1d([*slots.starts_s, slots.end_s], ceiling[0].clip(slots.start_s, slots.end_s))
            counts = np.minimum(at((slots.starts_s, servers[index]), edges_s[:-1]), at(ceiling, edges_s[:-1]))
            for first, end in pairwise([*np.flatnonzero(np.diff(counts, prepend=-1)), len(counts)]):
                name = self.study.terminal.facilities[index].id
                yield Opening(name, float(edges_s[first]), float(edges_s[end]), int(counts[first]))

    def with_plan(self, servers: np.ndarray) -> Study:
        return with_plan(self.study, self.openings(servers))

    @cached_property
    def supply(self) -> Supply:
        hours = self.study.grid(60)
        slots = replace(hours, step_s=60 * SLOT_MIN, size=hours.size * SLOTS_AN_HOUR)
        return supply_of(self.study, slots, self.preferences.central.service_s)

    @property
    def pools(self) -> list[Pool]:
        return self._survey[0]

    @property
    def available(self) -> np.ndarray:
        return self._survey[1]

    @cached_property
    def _ceilings(self) -> list[Steps]:
        return ceilings(self.study, keep_hours=self.keep_hours)

    @cached_property
    def _survey(self) -> tuple[list[Pool], np.ndarray]:
        """From days with everything open that may be. A stage that opens early sends its passengers on
        early, so the later ones are then surveyed again."""
        terminal, study, available = self.study.terminal, self.study, self.supply.usual
        stages = [
            rows for kind in terminal.queue_kinds if set(rows := terminal.of_kind(kind)) & set(self.planned)
        ]
        earlier = [row for rows in stages[:-1] for row in rows]
        for _ in stages:
            pools, surveyed = self._pools_in(study), available
            available = self._extended(surveyed, pools)
            if (available == surveyed)[earlier].all():
                break
            study = self.with_plan(available)
        return pools, available

    def _pools_in(self, study: Study) -> list[Pool]:
        simulator, supply, planned = self.preferences.simulator(study), self.supply, self.planned

        def work(day: Day) -> Work:
            return work_in(day.run(simulator), supply, planned)

        days = self._days("survey", range(SURVEY_DAYS))
        return pools_of(repeat(work, days, self.workers, "Surveying the work", self.progress))

    def _extended(self, available: np.ndarray, pools: Sequence[Pool]) -> np.ndarray:
        """Where passengers would find everything closed, the facility whose hours are nearest opens too."""
        usual, possible = self.supply.usual, self.supply.possible
        available, slots = available.copy(), np.arange(usual.shape[1])
        for pool in pools if not self.keep_hours else ():
            for choice, work in pool.work.items():
                rows = list(choice)
                distances = [
                    scipy.ndimage.distance_transform_edt(np.append(row, 0) == 0)[:-1] for row in usual[rows]
                ]
                nearest = np.array(rows)[np.where(possible[rows] > 0, distances, np.inf).argmin(axis=0)]
                shut = _attended(work) & ~available[rows].any(axis=0)
                available[nearest[shut], slots[shut]] = possible[nearest[shut], slots[shut]]
        return available

    def _solve(self, rule: str, levels: Mapping[Pool, int]) -> tuple[np.ndarray, np.ndarray]:
        """The plan, and by [facility, hour] whether its pool is short of servers then or just before."""
        servers, is_short = np.zeros_like(self.available), np.zeros(self.available.shape, bool)

        def solve(job: Job) -> list[shifts.Shifts]:
            tasks = [self._task(pool, rule, level) for pool, level in job]
            return shifts.solve(tasks, self.least_slots, list(self.caps.values()))

        groups = [self.pools] if self.caps else [[pool] for pool in self.pools]
        jobs = [tuple((pool, levels[pool]) for pool in group) for group in groups if group]
        new = [job for job in jobs if (rule, job) not in self._solved]
        if len(new) == 1 and not self.caps and self.workers != 1:  # an idle core tries the likely next one
            new.append(tuple((pool, level + 1) for pool, level in new[0]))
        solutions = in_parallel(solve, new, None if isinstance(self.workers, str) else self.workers)
        self._solved.update(zip(((rule, job) for job in new), solutions, strict=True))
        found = [one for job in jobs for one in self._solved[rule, job]]
        for pool, one in zip(self.pools, found, strict=True):
            servers[list(pool.facilities)], is_short[list(pool.facilities)] = one.servers, one.is_short
        hours = is_short.reshape(len(servers), -1, SLOTS_AN_HOUR).any(axis=2)
        return servers, scipy.ndimage.binary_dilation(hours, np.ones((1, 3))) & bool(self.caps)

    def _task(self, pool: Pool, rule: str, level: int) -> shifts.Task:
        terminal, rows = self.study.terminal, list(pool.facilities)
        own = [terminal.facilities[index] for index in rows]
        needs = list(RULES[rule](pool, self.supply, terminal.standard(own[0].kind), level))
        attended: dict[Choice, np.ndarray] = {choice: _attended(work) for choice, work in pool.work.items()}
        for index, facility, users in zip(rows, own, pool.users, strict=True):
            if facility.only_for:  # a fast track is a promise, although its passengers could go elsewhere
                attended.setdefault((index,), (users >= 0.5) & (self.available[index] > 0))
        for choice, slots in attended.items():
            can_open = self.available[list(choice)].any(axis=0)
            needs.append(at_least(pool, choice, 1.0 * (slots & can_open))._replace(urgency=ATTENDED_URGENCY))
        staff = np.array([[f.staff * (kind in ("all", f.kind)) for f in own] for kind in self.caps])
        return shifts.Task(needs, self.available[rows], pool.users, staff)

    def _failures(
        self, servers: np.ndarray, is_short: np.ndarray, days: Sequence[int]
    ) -> dict[int, set[Pool]]:
        """By day, the pools that miss the target in an hour in which more caution could help."""
        missed = {day: one & ~is_short for day, one in self._misses(servers, days).items()}
        unknown = [day for day in days if missed[day].any() and day not in self._misses_at_most]
        self._misses_at_most.update(self._misses(self.available, unknown))
        failures = {}
        for day in (day for day in days if missed[day].any()):
            hopeless = self._misses_at_most[day]
            rows = {pool: list(pool.facilities) for pool in self.pools}
            failures[day] = {
                p for p, own in rows.items() if (missed[day][own] & ~hopeless[own].any(axis=0)).any()
            }
        return {day: pools for day, pools in failures.items() if pools}

    def _misses(self, servers: np.ndarray, days: Sequence[int]) -> dict[int, np.ndarray]:
        """By day, [facility, hour]."""
        if not days:
            return {}
        simulator, meter = self.preferences.simulator(self.with_plan(servers)), self._meter
        tried = self._days("trial", days)
        misses = in_parallel(lambda day: meter.misses_in(day.run(simulator)), tried, self.workers)
        return dict(zip(days, misses, strict=True))

    @cached_property
    def _meter(self) -> QueueMeter:
        return QueueMeter(self.study)

    def _days(self, purpose: str, numbers: Sequence[int]) -> list[Day]:
        return [Day(self.preferences.member(one), int(key_of(self.seed, purpose, one))) for one in numbers]


def least_slots(minutes: float) -> int:
    return max(1, math.ceil(minutes / SLOT_MIN))


def _attended(work: np.ndarray) -> np.ndarray:
    """By slot, whether something has to be open."""
    came = np.pad(work.any(axis=0), NIGHT_SLOTS + EARLY_SLOTS)
    widened = np.any([np.roll(came, shift) for shift in range(-EARLY_SLOTS, LATE_SLOTS + 1)], axis=0)
    margin = NIGHT_SLOTS + EARLY_SLOTS
    return scipy.ndimage.binary_closing(widened, np.ones(NIGHT_SLOTS + 1))[margin:-margin]
