"""Which facilities share passengers, and how much work comes to them in each quarter of an hour."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx
import numpy as np

from terminal_sim.engine.simulator import ServiceTimes
from terminal_sim.engine.state import NEVER, World
from terminal_sim.results.waits import visits_of
from terminal_sim.study.capacity import Steps, at, most_servers, over_intervals, service_times
from terminal_sim.study.clock import Grid
from terminal_sim.study.study import Study

type Choice = tuple[int, ...]
"""The facilities between which some passengers may choose."""


class Supply(NamedTuple):
    """Matrices by [facility, slot]."""

    slots: Grid
    usual: np.ndarray
    """The most servers that it has in the slot, by its own hours and the scenario."""
    possible: np.ndarray
    """The same, if it could also open outside its hours."""
    service_s: np.ndarray


class Work(NamedTuple):
    """Of one run."""

    by_choice: dict[Choice, np.ndarray]
    """By slot of arrival, in mean service times: a slow passenger counts for more than one."""
    users: np.ndarray
    """[facility, slot]"""


@dataclass(frozen=True, eq=False)
class Pool:
    """Facilities of one kind whose queues spill into each other."""

    facilities: Choice
    work: dict[Choice, np.ndarray]
    """[run, slot]: that of everyone who can go nowhere else. The whole pool is one of the choices."""
    users: np.ndarray
    """[own facility, slot]: how many took it when everything was open."""

    def mask(self, choice: Choice) -> np.ndarray:
        return np.isin(self.facilities, choice)


def ceilings(study: Study, *, keep_hours: bool) -> list[Steps]:
    """By facility, the most that it may open, moment by moment. A scenario's closure holds in any case."""
    return most_servers(study, keep_hours=keep_hours)


def supply_of(study: Study, slots: Grid, fitted_s: ServiceTimes) -> Supply:
    facilities = study.terminal.facilities
    usual, extended = (
        -np.array(
            [over_intervals((at_s, -servers), slots)[1] for at_s, servers in ceilings(study, keep_hours=keep)]
        )
        for keep in (True, False)
    )
    middles_s = slots.starts_s + slots.step_s / 2
    service_s = [
        at(service_times(study, f.id), middles_s) @ [1, fitted_s.get(f.id, f.service_s)] for f in facilities
    ]
    return Supply(slots, usual, np.where(usual > 0, usual, extended), np.array(service_s))


def work_in(world: World, supply: Supply, planned: Sequence[int]) -> Work:
    slots, visits = supply.slots, visits_of(world)
    joined_s = visits["joined_s"]
    visits = visits[
        np.isin(visits["facility"], planned) & (slots.start_s <= joined_s) & (joined_s < slots.end_s)
    ]
    slot = ((visits["joined_s"] - slots.start_s) // slots.step_s).astype(int)
    served = visits["served_s"] < NEVER
    work = np.full(len(visits), 1e-6)  # whoever gave up or moved on took no time, but did come
    work[served] = visits["served_s"][served] - visits["started_s"][served]
    work /= supply.service_s[visits["facility"], slot]

    by_choice: dict[Choice, np.ndarray] = {}
    legs = world.passengers["route"][visits["passenger"]] * world.legs.shape[1] + visits["stage"]
    for number in np.unique(legs):
        leg, own = world.legs.ravel()[number], legs == number
        choice = tuple(world.choices[leg["first"] : leg["end"]].tolist())
        by_choice[choice] = by_choice.get(choice, 0) + np.bincount(slot[own], work[own], slots.size)
    users = np.zeros(supply.usual.shape)
    np.add.at(users, (visits["facility"], slot), 1)
    return Work(by_choice, users)


def pools_of(runs: Sequence[Work]) -> list[Pool]:
    choices = sorted({choice for run in runs for choice in run.by_choice})
    sharing, users = nx.Graph(), np.mean([run.users for run in runs], axis=0)
    for choice in choices:
        nx.add_path(sharing, choice)

    def confined_to(choice: Choice) -> np.ndarray:
        return np.array(
            [
                sum(
                    (work for own, work in run.by_choice.items() if set(own) <= set(choice)),
                    np.zeros(users.shape[1]),
                )
                for run in runs
            ]
        )

    pools = []
    for members in sorted(tuple(sorted(group)) for group in nx.connected_components(sharing)):
        own = dict.fromkeys([*(choice for choice in choices if choice[0] in members), members])
        pools.append(Pool(members, {choice: confined_to(choice) for choice in own}, users[list(members)]))
    return pools
