"""What comes to each facility on a simulated day, and how well those who share a choice are served."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.parts import GATE, Facility
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.state import NEVER, NOBODY, Outcome, World
from terminal_sim.metrics.measures import Meter, measure_run
from terminal_sim.metrics.waits import in_intervals, interval_of, visits_of
from terminal_sim.planning.choices import Choice
from terminal_sim.planning.targets import waits_at_stages

STEP_MIN = 5
"""A rolling quarter of an hour, or hour, moves on by so much."""


class Counted(IntEnum):
    """Who is counted in an hour, to judge its waits."""

    QUEUED = 0
    """Everyone who stood in the queue at some moment of it, as in a run's `hourly`."""
    QUEUED_TOO_LONG = 1
    JOINED = 2
    """Those whose wait began in it, so that each counts once a day."""
    JOINED_AND_WAITED_TOO_LONG = 3


class Loads(NamedTuple):
    """One simulated day, or the mean of several."""

    came: np.ndarray
    """[facility, step]: the passengers who joined its queue and did not leave that for another."""
    served: np.ndarray
    service_s: np.ndarray
    """Both are [facility, step]: of those, how many were served, and the time that they took in all."""
    people: np.ndarray
    """[facility, quarter of an hour]: the mean number in its area."""
    deliveries: np.ndarray
    delivery_s: np.ndarray
    """Both are by facility: the flights whose bags its belts deliver, and the time that those take in all."""
    waits_by_choice: dict[Choice, np.ndarray]
    """[Counted, hour], for those with that choice, wherever they went."""
    waits_by_facility: np.ndarray
    """[facility, Counted, hour]"""

    def waits_of_choice(self, choice: Choice) -> np.ndarray:
        return self.waits_by_choice.get(choice, np.zeros(self.waits_by_facility.shape[1:]))

    def rolling(self, facility: int, minutes: int) -> np.ndarray:
        """Returns by step how many come to a facility in so many minutes from then on."""
        steps = minutes // STEP_MIN
        return np.convolve(self.came[facility], np.ones(steps))[steps - 1 :]

    def peak(self, facility: int, minutes: int) -> tuple[float, slice]:
        """Returns the most who come to a facility in so many minutes, and the steps in which they do."""
        rolling = self.rolling(facility, minutes)
        first = int(rolling.round(6).argmax())
        return float(rolling[first]), slice(first, first + minutes // STEP_MIN)


def mean_loads(days: Sequence[Loads], weights: Sequence[int] | None = None) -> Loads:
    """Returns the loads of an average day."""

    def mean(values: Iterable[np.ndarray]) -> np.ndarray:
        return np.average(list(values), axis=0, weights=weights)

    choices = sorted({choice for day in days for choice in day.waits_by_choice})
    return Loads(
        came=mean(day.came for day in days),
        served=mean(day.served for day in days),
        service_s=mean(day.service_s for day in days),
        people=mean(day.people for day in days),
        deliveries=mean(day.deliveries for day in days),
        delivery_s=mean(day.delivery_s for day in days),
        waits_by_choice={choice: mean(day.waits_of_choice(choice) for day in days) for choice in choices},
        waits_by_facility=mean(day.waits_by_facility for day in days),
    )


def places_at(terminal: Terminal, facility: Facility) -> float:
    """Returns how many people a gate room or a reclaim hall holds at its standard of space.

    A queue for desks or lanes can go on outside its area, so those have no such limit.
    """
    band = terminal.standard(facility.kind).m2_per_person
    if not (facility.kind == GATE or terminal.is_belt(facility.kind)) or not band or not band[0]:
        return np.inf
    return terminal.areas[terminal.area_index[facility.area]].floor_m2 / band[0]


class LoadMeter:
    """Reads runs of one study."""

    def __init__(self, study: Study) -> None:
        terminal = study.terminal
        self._study = study
        self.hours = study.time_bins(60)
        self.quarters = replace(self.hours, step_s=900, size=4 * self.hours.size)
        self.steps = replace(self.hours, step_s=60 * STEP_MIN, size=60 // STEP_MIN * self.hours.size)
        self._meter = Meter(study, self.quarters)
        self._areas = [terminal.area_index[facility.area] for facility in terminal.facilities]

    def read(self, world: World) -> Loads:
        visits = visits_of(world)
        joined_s, facility, size = visits["joined_s"], visits["facility"], visits["size"]
        stayed = (joined_s >= self.steps.start_s) & (joined_s < NEVER)
        stayed &= visits["outcome"] != Outcome.CHOSE_AGAIN
        came = np.flatnonzero(stayed)
        served = np.flatnonzero(stayed & (visits["served_s"] < NEVER))
        shape = len(self._areas), self.steps.size

        def by_step(rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
            cells = np.ravel_multi_index((facility[rows], interval_of(joined_s[rows], self.steps)), shape)
            return np.bincount(cells, weights, np.prod(shape)).reshape(shape)

        waits = waits_at_stages(self._study, world)
        entries, hours = in_intervals(waits, self.hours)
        has_joined = waits.is_first[entries] & (hours == interval_of(waits.start_s[entries], self.hours))
        queued = waits.people[entries]
        too_long = np.where(waits.is_within_target[entries], 0, queued)
        counted = queued, too_long, np.where(has_joined, queued, 0), np.where(has_joined, too_long, 0)

        def by_hour(groups: np.ndarray, count: int) -> np.ndarray:
            """Returns the people by [group, Counted, hour]."""
            cells = groups[entries] * self.hours.size + hours
            sums = [np.bincount(cells, people, count * self.hours.size) for people in counted]
            return np.stack([own.reshape(count, -1) for own in sums], axis=1)

        legs = world.passengers["route"][waits.passenger] * world.legs.shape[1] + waits.stage
        taken = np.flatnonzero(np.bincount(legs))
        delivered = world.flights[(world.flights["belt"] != NOBODY) & world.flights["in_period"]]
        delivery_s = delivered["last_bag_s"] - delivered["first_bag_s"]
        return Loads(
            came=by_step(came, size[came]),
            served=by_step(served, size[served]),
            service_s=by_step(served, visits["served_s"][served] - visits["started_s"][served]),
            people=measure_run([self._meter], [world])[0].occupancy[self._areas],
            deliveries=np.bincount(delivered["belt"], minlength=len(self._areas)),
            delivery_s=np.bincount(delivered["belt"], delivery_s, len(self._areas)),
            waits_by_choice=_by_choice(world, taken, by_hour(legs, world.legs.size)),
            waits_by_facility=by_hour(waits.facility, len(self._areas)),
        )


def _by_choice(world: World, legs: np.ndarray, by_leg: np.ndarray) -> dict[Choice, np.ndarray]:
    """Returns the sums over those of some legs that offer the same facilities."""
    sums: dict[Choice, np.ndarray] = {}
    for number, leg in zip(legs, world.legs.ravel()[legs], strict=True):
        choice = tuple(sorted(world.choices[leg["first"] : leg["end"]].tolist()))
        sums[choice] = sums.get(choice, 0) + by_leg[number]
    return sums
