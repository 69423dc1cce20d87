"""How many passengers are badly served on each day of a season, with some works and without."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from itertools import batched
from typing import NamedTuple

import numpy as np

from calibration.workers import Workers, in_parallel
from terminal_sim.domain.clock import midnight_s
from terminal_sim.domain.flight_times import ARRIVALS_STAY_S
from terminal_sim.domain.study import Study
from terminal_sim.engine.candidate import Candidate
from terminal_sim.engine.preferences import Preferences
from terminal_sim.engine.state import Status, World
from terminal_sim.planning.run import replication_seed
from terminal_sim.planning.targets import waits_at_stages

HOURS = 24


class Variant(NamedTuple):
    """The terminal with some works in place on every day, or with none."""

    study: Study
    preferences: Preferences


class Harm(NamedTuple):
    """Passengers, by [replication, day]. A passenger belongs to the day of their flight."""

    over_target: np.ndarray
    """Those who wait longer than the target anywhere, or miss their flight. Each counts once."""
    missed: np.ndarray
    passengers: np.ndarray
    late: np.ndarray
    """[replication, day, facility, hour]: the waits beyond the target, by when they began."""

    def beyond(self, other: "Harm") -> "Harm":
        """Returns the difference from the same days and passengers without works."""
        return Harm(
            self.over_target - other.over_target,
            self.missed - other.missed,
            self.passengers,
            self.late - other.late,
        )

    def on(self, day: int) -> "Harm":
        return Harm(*(values[:, day] for values in self))


def simulate_days(
    variants: Sequence[Variant], days: Sequence[date], numbers: range, seed: int, workers: Workers
) -> list[Harm]:
    """Returns each variant's harm on some consecutive days.

    A replication has the same passengers, preferences and level of demand in each, as in `whatif`.
    """
    zone = variants[0].study.terminal.timezone
    edges_s = np.array([midnight_s(day, zone) for day in (*days, days[-1] + timedelta(1))])
    lead_s = max(variant.study.longest_lead_s for variant in variants)
    simulators = []
    for study, preferences in variants:
        span_s = max(study.start_s, edges_s[0] - lead_s), min(study.end_s, edges_s[-1] + ARRIVALS_STAY_S)
        simulators.append(preferences.simulator(study.during([span_s])))

    def simulate(task: tuple[int, Candidate, int]) -> Harm:
        row, member, own_seed = task
        simulator = simulators[row]
        chunks = member.in_chunks(simulator, own_seed, varied_days=True)
        return _harm_in(chunks, simulator.study, edges_s)

    tasks = [
        (row, variant.preferences.member(number), replication_seed(seed, number))
        for row, variant in enumerate(variants)
        for number in numbers
    ]
    by_variant = batched(in_parallel(simulate, tasks, workers), len(numbers))
    return [Harm(*map(np.array, zip(*runs, strict=True))) for runs in by_variant]


def _harm_in(chunks: Iterable[World], study: Study, edges_s: np.ndarray) -> Harm:
    """Returns one run's harm, on the days between some midnights."""
    terminal = study.terminal
    days = len(edges_s) - 1
    day_of_flight = np.searchsorted(edges_s, [flight.scheduled_s for flight in study.by_time], "right") - 1
    over_target, missed, passengers = np.zeros((3, days))
    late = np.zeros((days, len(terminal.facilities), HOURS), np.float32)
    for world in chunks:
        day = day_of_flight[world.passengers["flight"]]
        is_counted = (day >= 0) & (day < days) & (world.passengers["status"] > Status.EXPECTED)
        waits = waits_at_stages(study, world)
        waits = waits.only(np.flatnonzero(~waits.is_within_target & is_counted[waits.passenger]))
        has_missed = is_counted & (world.passengers["status"] == Status.MISSED)
        is_over = has_missed.copy()
        is_over[waits.passenger] = True
        for sums, is_among in ((over_target, is_over), (missed, has_missed), (passengers, is_counted)):
            sums += np.bincount(day[is_among], world.passengers["size"][is_among], days)
        waits = waits.only(np.flatnonzero(waits.is_first))
        own_day = day[waits.passenger]
        hour = ((waits.start_s - edges_s[own_day]) // 3600).astype(int).clip(0, HOURS - 1)
        np.add.at(late, (own_day, waits.facility, hour), waits.people)
        del world
    return Harm(over_target, missed, passengers, late)


def with_facilities_of(harm: Harm, study: Study) -> Harm:
    """Returns the harm with no waits at the facilities that a scenario has added to make a study."""
    added = len(study.terminal.facilities) - harm.late.shape[-2]
    return harm._replace(late=np.pad(harm.late, [(0, 0), (0, 0), (0, added), (0, 0)]))
