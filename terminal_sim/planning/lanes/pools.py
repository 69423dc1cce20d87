"""Which facilities share passengers, and how much work comes to them in each quarter of an hour."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from terminal_sim.engine.state import NEVER, Outcome, World
from terminal_sim.jit import Records
from terminal_sim.metrics.waits import interval_of, visits_of
from terminal_sim.planning.choices import Choice, pools_among
from terminal_sim.planning.lanes.supply import SLOTS_AN_HOUR, Supply

type Group = tuple[int, ...]
"""Facilities that serve the same people, so that one can do another's work."""

FEW_PASSENGERS = 0.5
"""With fewer in a quarter of an hour, a group is not kept open for passengers who could go elsewhere."""
OFTEN = 0.05
"""An hour that misses the target on this share of the days, with everything open, cannot be relied on."""


class Work(NamedTuple):
    """What came on one day. Matrices are by [facility, slot]."""

    work: np.ndarray
    """By the slot in which a wait began, in mean service times: a slow passenger counts for more than one."""
    priority_work: np.ndarray
    """The part of it that goes ahead of the others."""
    users: np.ndarray
    """People, as opposed to parties."""
    started: np.ndarray
    """How many services began."""
    came: dict[Choice, np.ndarray]
    """By slot, whether anyone with that choice joined a queue or got to its front."""
    misses_target: np.ndarray
    """[facility, hour]"""


@dataclass(frozen=True, eq=False)
class Pool:
    """Facilities of one kind whose queues spill into each other, with what came when all were open.

    Passengers choose for themselves, and cannot be sent to e-gates because the booths are full. So each
    group is planned for the work that it got.
    """

    facilities: tuple[int, ...]
    work: dict[Group, np.ndarray]
    priority_work: dict[Group, np.ndarray]
    """Both are [day, slot]."""
    came: dict[Choice, np.ndarray]
    """By slot, on any day."""
    users: np.ndarray
    """[own facility, slot]: how many took it, on average."""
    overloaded: np.ndarray
    """[own facility, slot]: in the hours in which the target often failed, the most services that began."""
    fails_anyway: np.ndarray
    """By day, whether it missed the target in any hour."""

    def mask(self, facilities: Sequence[int]) -> np.ndarray:
        return np.isin(self.facilities, facilities)

    def is_in_use(self, group: Group) -> np.ndarray:
        return self.users[self.mask(group)].sum(axis=0) >= FEW_PASSENGERS


def work_in(
    world: World, supply: Supply, servers: np.ndarray, planned: Sequence[int], misses_target: np.ndarray
) -> Work:
    """Returns the work of a day on which so many servers were open, by [facility, slot].

    Whoever is rejected brings work twice: to the facility that rejects them, and to the one that serves them.
    """
    slots = supply.slots
    visits = visits_of(world)
    is_in_period = (visits["joined_s"] < NEVER) & (
        np.minimum(visits["started_s"], visits["left_s"]) >= slots.start_s
    )
    visits = visits[np.isin(visits["facility"], planned) & is_in_period]
    has_started = visits["started_s"] < NEVER
    joined = interval_of(visits["joined_s"], slots)
    started = interval_of(np.where(has_started, visits["started_s"], visits["joined_s"]), slots)

    cells = world.passengers["passenger_class"][visits["passenger"]], visits["facility"]
    further_members = world.facilities["party_factor"][visits["facility"]] * (visits["size"] - 1)
    work = world.service_factors[cells] * (1 + further_members)  # for those who were not served
    has_priority = world.has_priority[cells]
    served = np.flatnonzero(visits["served_s"] < NEVER)
    where, when = visits["facility"][served], started[served]
    usual_s = supply.service_s[where, when] * supply.slowdown(where, servers[where, when])
    work[served] = (visits["served_s"][served] - visits["started_s"][served]) / usual_s
    stayed = visits["outcome"] != Outcome.CHOSE_AGAIN
    since_s = np.where(visits["waited_before_s"] > 0, visits["first_joined_s"], visits["joined_s"])

    def by_facility(slot: np.ndarray, weights: np.ndarray) -> np.ndarray:
        cells = np.ravel_multi_index((visits["facility"], slot), supply.usual.shape)
        return np.bincount(cells, weights, supply.usual.size).reshape(supply.usual.shape)

    began = interval_of(since_s, slots)
    return Work(
        work=by_facility(began, np.where(stayed, work, 0)),
        priority_work=by_facility(began, np.where(stayed & has_priority, work, 0)),
        users=by_facility(began, np.where(stayed, visits["size"], 0)),
        started=by_facility(started, has_started),
        came=_came(world, visits, [joined, started], slots.size),
        misses_target=misses_target,
    )


def _came(world: World, visits: Records, slots: list[np.ndarray], size: int) -> dict[Choice, np.ndarray]:
    """Returns by choice and slot whether anyone came. `slots` has each visit's slot at some of its moments.

    Anyone who may use an e-gate may be rejected, and then has only the booths to choose from.
    """
    came: dict[Choice, np.ndarray] = defaultdict(lambda: np.zeros(size, bool))
    legs = np.ravel_multi_index(
        (world.passengers["route"][visits["passenger"]], visits["stage"]), world.legs.shape
    )
    by_leg = np.zeros((world.legs.size, size), bool)
    for at_moment in slots:
        by_leg[legs, at_moment] = True
    for number in np.flatnonzero(by_leg.any(axis=1)):
        leg = world.legs.ravel()[number]
        choice = world.choices[leg["first"] : leg["end"]]
        once_rejected = choice[world.facilities["rejects"][choice] == 0]
        for facilities in (choice, once_rejected):
            came[tuple(facilities.tolist())][by_leg[number]] = True
    return dict(came)


def pools_of(days: Sequence[Work]) -> list[Pool]:
    """Returns the pools that the passengers of some days make, with their work."""
    choices = sorted({choice for day in days for choice in day.came})
    pools = pools_among(choices)
    return [_pool(own, [choice for choice in choices if choice[0] in own], days) for own in pools]


def _pool(facilities: tuple[int, ...], choices: list[Choice], days: Sequence[Work]) -> Pool:
    rows = list(facilities)
    groups: dict[tuple[Choice, ...], list[int]] = defaultdict(list)
    for facility in facilities:
        groups[tuple(choice for choice in choices if facility in choice)].append(facility)
    fails_often = np.mean([day.misses_target[rows].any(axis=0) for day in days], axis=0) >= OFTEN
    most_started = np.max([day.started[rows] for day in days], axis=0)
    return Pool(
        facilities,
        work={tuple(own): np.array([day.work[own].sum(axis=0) for day in days]) for own in groups.values()},
        priority_work={
            tuple(own): np.array([day.priority_work[own].sum(axis=0) for day in days])
            for own in groups.values()
        },
        came={
            choice: np.any([day.came[choice] for day in days if choice in day.came], axis=0)
            for choice in choices
        },
        users=np.mean([day.users[rows] for day in days], axis=0),
        overloaded=np.where(fails_often.repeat(SLOTS_AN_HOUR), most_started, 0).astype(int),
        fails_anyway=np.array([day.misses_target[rows].any() for day in days]),
    )
