"""Simulated days on which plans are tried, and what a plan's passengers get on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from calibration.workers import Progress, Workers, quiet, repeat
from terminal_sim.domain.capacity import most_servers, with_plan
from terminal_sim.domain.hours import Opening
from terminal_sim.domain.steps import Steps, at
from terminal_sim.domain.study import Study
from terminal_sim.engine.candidate import Candidate
from terminal_sim.engine.preferences import Preferences
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import Status, World
from terminal_sim.metrics.queues import QueueMeter
from terminal_sim.metrics.waits import Waits, in_intervals, waits_of
from terminal_sim.planning.lanes.supply import Supply, supply_of
from terminal_sim.planning.run import replication_seed

MORE_MISSED, SHARE_MORE_MISSED, MORE_MISSED_A_PASSENGER = 0.5, 0.05, 1e-4
"""Any queue costs the last comers their flight. So a plan may lose a few more than everything open: half a
passenger, and a twentieth of those whom everything open loses, and one in ten thousand of all."""
PAIRED_PASSENGERS, FEWEST_PAIRED_DAYS = 500_000, 20
"""Two runs of the same days differ little by chance, so days with so many passengers in all compare them."""


class Day(NamedTuple):
    """A simulated day, which any plan can be tried on."""

    member: Candidate
    seed: int


class Trial(NamedTuple):
    """What passengers got from one plan on one day."""

    misses_target: np.ndarray
    """[facility, hour], and false for those that are not planned."""
    late: sparse.csr_array
    """[facility, slot]: how many stood in the queue who were not served within the target."""
    lost_s: sparse.csr_array
    """[facility, slot]: the waits of those in the queue who went on to miss their flight."""
    missed: int
    passengers: int


@dataclass(frozen=True, eq=False)
class Days:
    """Tries plans, which are servers by [facility, slot]. Only the rows in `planned` mean anything."""

    study: Study
    preferences: Preferences
    planned: list[int]
    keep_hours: bool
    seed: int
    workers: Workers

    def for_purpose(self, purpose: str, numbers: Sequence[int]) -> list[Day]:
        return [Day(self.preferences.member(n), int(key_of(self.seed, purpose, n))) for n in numbers]

    def fresh(self, count: int) -> list[Day]:
        """Returns the days that `run_varied_days` takes, on which no plan is made."""
        return [Day(self.preferences.member(n), replication_seed(self.seed, n)) for n in range(count)]

    def trials(
        self, simulator: Simulator, days: Sequence[Day], task: str = "", progress: Progress = quiet
    ) -> list[Trial]:
        """Returns what passengers get in a simulator of the study with other opening hours."""
        judge = _Judge(self.study, self.planned, self.meter, self.supply)

        def trial(day: Day) -> Trial:
            return judge.trial_in(day.member.run(simulator, day.seed, varied_days=True))

        return repeat(trial, days, self.workers, task, progress)

    def openings(self, servers: np.ndarray) -> Iterator[Opening]:
        """Yields each planned facility's whole period, closures too, which may cut into a slot."""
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

    def simulator(self, servers: np.ndarray) -> Simulator:
        return self.preferences.simulator(self.with_plan(servers))

    @cached_property
    def supply(self) -> Supply:
        return supply_of(self.preferences.applied_to(self.study), self.preferences.central.service_s)

    @cached_property
    def paired_days(self) -> int:
        """On so many days a plan is run beside everything open, even if it meets the target."""
        passengers = max(1, self.preferences.simulator(self.study).expected_passengers)
        return max(FEWEST_PAIRED_DAYS, round(PAIRED_PASSENGERS / passengers))

    @cached_property
    def meter(self) -> QueueMeter:
        return QueueMeter(self.study)

    @cached_property
    def _ceilings(self) -> list[Steps]:
        return most_servers(self.study, keep_hours=self.keep_hours)


class _Judge(NamedTuple):
    """Reads what passengers got on a day. It goes to a cluster's workers, and so holds no fit."""

    study: Study
    planned: list[int]
    meter: QueueMeter
    supply: Supply

    def trial_in(self, world: World) -> Trial:
        waits = waits_of(self.study, world)
        passengers = world.passengers
        waits = waits.only(np.flatnonzero(np.isin(waits.facility, self.planned)))
        is_counted = world.flights["in_period"][passengers["flight"]]
        has_missed = is_counted & (passengers["status"] == Status.MISSED)
        late = waits.only(np.flatnonzero(~waits.is_within_target))
        lost = waits.only(np.flatnonzero(has_missed[waits.passenger]))
        return Trial(
            misses_target=self.meter.misses_in(waits),
            late=self._by_slot(late, late.people.astype(float)),
            lost_s=self._by_slot(lost, lost.people * lost.wait_s),
            missed=int(passengers["size"][has_missed].sum()),
            passengers=int(passengers["size"][is_counted].sum()),
        )

    def _by_slot(self, waits: Waits, weights: np.ndarray) -> sparse.csr_array:
        entries, slots = in_intervals(waits, self.supply.slots)
        return sparse.csr_array((weights[entries], (waits.facility[entries], slots)), self.supply.usual.shape)


class EverythingOpen:
    """What everything open gives on some days. Each is simulated only once it is asked for."""

    def __init__(self, days: Days, available: np.ndarray, progress: Progress) -> None:
        self._days = days
        self._simulator = days.simulator(available)
        self._progress = progress
        self._by_seed: dict[int, Trial] = {}

    def on(self, days: Sequence[Day]) -> list[Trial]:
        new = [day for day in days if day.seed not in self._by_seed]
        if new:
            trials = self._days.trials(self._simulator, new, "Trying everything open", self._progress)
            self._by_seed |= {day.seed: trial for day, trial in zip(new, trials, strict=True)}
        return [self._by_seed[day.seed] for day in days]


def more_missed(missed: np.ndarray, is_off_target: np.ndarray, beside: Mapping[int, Trial]) -> np.ndarray:
    """Returns by day how many more miss their flight under a plan than with everything open.

    Everything open is `beside` it on every day that is off target, and on some others. Those others stand for
    the days on which it was not run.
    """
    compared = np.array(list(beside))
    more = np.zeros(len(missed))
    more[compared] = missed[compared] - [trial.missed for trial in beside.values()]
    ordinary = compared[~is_off_target[compared]]
    more[np.setdiff1d(np.arange(len(missed)), compared)] = more[ordinary].mean() if len(ordinary) else 0
    return more


def tolerated_loss(everything_open: Sequence[Trial]) -> float:
    """Returns how many more passengers a plan may lose on an average day than everything open does."""
    missed = np.mean([trial.missed for trial in everything_open])
    passengers = np.mean([trial.passengers for trial in everything_open])
    return float(MORE_MISSED + SHARE_MORE_MISSED * missed + MORE_MISSED_A_PASSENGER * passengers)
