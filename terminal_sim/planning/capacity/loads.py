"""What comes to each facility on a simulated day, and how well those who share a choice are served."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.parts import GATE, Facility
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.engine.state import NEVER, NOBODY, Outcome, World
from terminal_sim.metrics.measures import Meter, measure_run
from terminal_sim.metrics.waits import in_intervals, interval_of, visits_of, waits_of

STEP_MIN = 5
"""A rolling quarter of an hour, or hour, moves on by so much."""
FEW_PASSENGERS = 0.5
"""An hour in which fewer wait too long, on an average day, has not missed its target."""
QUIET_HOUR = 20
"""An hour with fewer passengers may have as many long waits as one with so many. Otherwise the last two in a
queue, who reach into the next hour, would make a terminal full."""

type Choice = tuple[int, ...]
"""The facilities between which some passengers may choose."""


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
    queued: dict[Choice, np.ndarray]
    late: dict[Choice, np.ndarray]
    """Both are by hour: how many with that choice stood in a queue, and how many of them for too long."""
    queued_at: np.ndarray
    late_at: np.ndarray
    """The same by [facility, hour]."""

    def rolling(self, facility: int, minutes: int) -> np.ndarray:
        """Returns by step how many come to a facility in so many minutes from then on."""
        steps = minutes // STEP_MIN
        return np.convolve(self.came[facility], np.ones(steps))[steps - 1 :]

    def peak(self, facility: int, minutes: int) -> tuple[float, slice]:
        """Returns the most who come to a facility in so many minutes, and the steps in which they do."""
        rolling = self.rolling(facility, minutes)
        first = int(rolling.round(6).argmax())
        return float(rolling[first]), slice(first, first + minutes // STEP_MIN)


def mean_loads(days: Sequence[Loads]) -> Loads:
    """Returns the loads of an average day."""

    def mean_by_choice(by_day: list[dict[Choice, np.ndarray]]) -> dict[Choice, np.ndarray]:
        choices = sorted({choice for day in by_day for choice in day})
        return {
            choice: np.sum([day[choice] for day in by_day if choice in day], axis=0) / len(days)
            for choice in choices
        }

    return Loads(
        came=np.mean([day.came for day in days], axis=0),
        served=np.mean([day.served for day in days], axis=0),
        service_s=np.mean([day.service_s for day in days], axis=0),
        people=np.mean([day.people for day in days], axis=0),
        deliveries=np.mean([day.deliveries for day in days], axis=0),
        delivery_s=np.mean([day.delivery_s for day in days], axis=0),
        queued=mean_by_choice([day.queued for day in days]),
        late=mean_by_choice([day.late for day in days]),
        queued_at=np.mean([day.queued_at for day in days], axis=0),
        late_at=np.mean([day.late_at for day in days], axis=0),
    )


def target_wait_s(terminal: Terminal, kind: str) -> float:
    """Returns the longest wait that is within a kind of facility's target.

    Everyone at a gate joins its queue when boarding opens. So unless the terminal file gives gates a target,
    theirs is to have boarded by the time that boarding closes.
    """
    target_min = terminal.standard(kind).target_min
    given = terminal.standards.get(kind)
    if kind == GATE and not (given and "target_min" in given.model_fields_set):
        target_min = max(target_min, terminal.boarding.opens_min - terminal.boarding.closes_min)
    return 60 * target_min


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
        self._targets_s = np.array([target_wait_s(terminal, f.kind) for f in terminal.facilities])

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

        waits = waits_of(self._study, world)
        waits = waits.only(np.flatnonzero(world.facilities["kind_bit"][waits.facility] == 0))
        late = waits.people * (waits.is_never_served | (waits.wait_s > self._targets_s[waits.facility]))
        entries, hours = in_intervals(waits, self.hours)

        def by_hour(groups: np.ndarray, count: int, people: np.ndarray) -> np.ndarray:
            cells = groups[entries] * self.hours.size + hours
            return np.bincount(cells, people[entries], count * self.hours.size).reshape(count, -1)

        stages = world.legs.shape[1]
        stage = waits.number % stages  # a wait for a process is numbered by its passenger and its stage
        legs = world.passengers["route"][waits.passenger] * stages + stage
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
            queued=_by_choice(world, taken, by_hour(legs, world.legs.size, waits.people)),
            late=_by_choice(world, taken, by_hour(legs, world.legs.size, late)),
            queued_at=by_hour(waits.facility, len(self._areas), waits.people),
            late_at=by_hour(waits.facility, len(self._areas), late),
        )


def _by_choice(world: World, legs: np.ndarray, by_leg: np.ndarray) -> dict[Choice, np.ndarray]:
    """Returns the sums over those of some legs that offer the same facilities."""
    sums: dict[Choice, np.ndarray] = {}
    for number, leg in zip(legs, world.legs.ravel()[legs], strict=True):
        choice = tuple(sorted(world.choices[leg["first"] : leg["end"]].tolist()))
        sums[choice] = sums.get(choice, 0) + by_leg[number]
    return sums


class Strain(NamedTuple):
    """How near those with one choice come to their standard, at the worst time of the day."""

    excess: float
    """Above 0, the standard is missed. It is a share: of the passengers, or of the places."""
    is_of_space: bool
    time_s: float


def strain_on(choice: Choice, loads: Loads, terminal: Terminal, meter: LoadMeter) -> Strain:
    """Returns the worse of a choice's waits, by the hour, and its space, by the quarter of an hour.

    The target is missed only if it is missed both for those with the choice, wherever they went, and at one
    of its facilities, for everyone there.
    """
    nobody = np.zeros(meter.hours.size)
    allowed_share = 1 - terminal.standard(terminal.facilities[choice[0]].kind).target_share

    def excess(late: np.ndarray, queued: np.ndarray) -> np.ndarray:
        passengers = np.maximum(QUIET_HOUR, queued)
        return (late - np.maximum(FEW_PASSENGERS, allowed_share * passengers)) / passengers

    rows = list(choice)
    at_worst = excess(loads.late_at[rows], loads.queued_at[rows]).max(axis=0)
    too_late = np.minimum(excess(loads.late.get(choice, nobody), loads.queued.get(choice, nobody)), at_worst)
    of_waits = Strain(float(too_late.max()), False, meter.hours.starts_s[too_late.argmax()])

    one_in_each_area = list({terminal.facilities[index].area: index for index in choice}.values())
    places = sum(places_at(terminal, terminal.facilities[index]) for index in one_in_each_area)
    too_many = loads.people[one_in_each_area].sum(axis=0) / places - 1
    of_space = Strain(float(too_many.max()), True, meter.quarters.starts_s[too_many.argmax()])
    return of_space if of_space.excess > of_waits.excess else of_waits
