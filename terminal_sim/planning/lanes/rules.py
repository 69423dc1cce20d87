"""Three rules for what a pool needs. Each has a level of caution, which is raised until the target is met.

backlog     ours: over any stretch of time, enough servers for the work that a busy day brings in it
Erlang C    each hour, enough for a steady queue at the rate that a busy day has in that hour
constant    one number of servers all day
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slower parts when they are first used
from numpy.lib.stride_tricks import sliding_window_view

from terminal_sim.domain.standards import Standard
from terminal_sim.planning.lanes.pools import Group, Pool
from terminal_sim.planning.lanes.supply import SLOTS_AN_HOUR, Supply

STRETCHES = (1, 2, 3, 4, 6, 8, 12)
"""In slots."""


class Need(NamedTuple):
    """The servers from one slot on, each times its weight, must add up to at least so much."""

    first_slot: int
    weights: np.ndarray
    """[own facility, slot from the first on]"""
    least: float
    urgency: float = 1
    """How many times as much as usual a shortfall costs."""
    is_of_capacity: bool = False
    """Whether the servers count by the work that they do, which may grow less than their number."""


type Rule = Callable[[Pool, Group, Supply, Standard, int], Iterator[Need]]


def backlog(pool: Pool, group: Group, supply: Supply, standard: Standard, level: int) -> Iterator[Need]:
    """Yields the need for enough servers to do the work of each stretch of time.

    In a queue that is first come, first served, nobody waits longer than the target if the work that came in
    every stretch is done by its end plus the target. Those with priority who come during that further time
    are served first, so their work counts too.
    """
    slots = supply.slots
    is_in_use = pool.is_in_use(group)
    service_s = supply.service_s[list(pool.facilities)]
    served_in_a_slot = np.where(pool.mask(group)[:, None], slots.step_s / service_s, 0)
    grace_slots = min(SLOTS_AN_HOUR, 60 * standard.target_min / slots.step_s)
    overtaking = _in_following_slots(pool.priority_work[group], grace_slots)
    for length in (length for length in STRETCHES if length <= slots.size):
        stretch_work = sliding_window_view(pool.work[group], length, axis=1).sum(axis=2)
        stretch_work += overtaking[:, length - 1 :]
        least = _busy_day(stretch_work, deviations=2 + level / 2)
        shares_of_slots = (length + grace_slots - np.arange(np.ceil(length + grace_slots))).clip(max=1)
        for first in np.flatnonzero(is_in_use[: len(least)]).tolist():
            served = served_in_a_slot[:, first : first + len(shares_of_slots)]
            yield Need(first, served * shares_of_slots[: served.shape[1]], least[first], is_of_capacity=True)


def erlang_c(pool: Pool, group: Group, supply: Supply, standard: Standard, level: int) -> Iterator[Need]:
    loads, services_s = _hourly_loads(pool, group, supply, deviations=level / 2)
    by_hour = [
        erlang_servers(load, service_s, 60 * standard.target_min, standard.target_share)
        for load, service_s in zip(loads, services_s, strict=True)
    ]
    return _capacity_of(pool, group, np.repeat(by_hour, SLOTS_AN_HOUR))


def constant(pool: Pool, group: Group, supply: Supply, _standard: Standard, level: int) -> Iterator[Need]:
    """Yields the need for one number of servers all day.

    At night, when hardly anyone comes, it needs no more than any other rule.
    """
    loads, _ = _hourly_loads(pool, group, supply, deviations=0)
    servers = np.ceil(loads.max() * (0.7 + level / 10))
    return _capacity_of(pool, group, servers)


RULES: dict[str, Rule] = {"backlog": backlog, "Erlang C": erlang_c, "constant": constant}


def at_least(
    pool: Pool, facilities: Sequence[int], servers: np.ndarray, urgency: float = 1
) -> Iterator[Need]:
    """Yields the needs for so many servers in each slot, between some of a pool's facilities."""
    weights = pool.mask(facilities).astype(float)[:, None]
    for slot in np.flatnonzero(servers).tolist():
        yield Need(slot, weights, float(servers[slot]), urgency)


def erlang_servers(load: float, service_s: float, target_s: float, share: float) -> int:
    """Returns the fewest servers with which, in an M/M/c queue, that share wait no longer than the target."""
    if load < 1e-3:
        return 0
    servers = np.arange(int(load) + 1, int(load + 10 * load**0.5) + 20)
    blocked = scipy.stats.poisson.pmf(servers, load) / scipy.stats.poisson.cdf(servers, load)
    delayed = blocked / (1 - load / servers * (1 - blocked))
    too_long = delayed * np.exp(-(servers - load) * target_s / service_s)
    return int(servers[np.argmax(too_long <= max(1e-6, 1 - share))])


def _capacity_of(pool: Pool, group: Group, servers: np.ndarray) -> Iterator[Need]:
    """Yields the needs for the capacity of so many servers at their usual pace, while the group is in use."""
    for need in at_least(pool, group, np.where(pool.is_in_use(group), servers, 0)):
        yield need._replace(is_of_capacity=True)


def _in_following_slots(work: np.ndarray, slots: float) -> np.ndarray:
    """Returns by [day, slot] the work that comes in so many slots after it, the last of them in part."""
    following = np.zeros_like(work)
    for ahead in range(1, int(np.ceil(slots)) + 1):
        following[:, :-ahead] += min(1, slots - ahead + 1) * work[:, ahead:]
    return following


def _busy_day(work: np.ndarray, deviations: float) -> np.ndarray:
    """Returns the work so many standard deviations above the mean.

    It uses square roots, which are nearly normal.
    """
    return (np.sqrt(work).mean(axis=0) + deviations * np.sqrt(work).std(axis=0)) ** 2


def _hourly_loads(
    pool: Pool, group: Group, supply: Supply, deviations: float
) -> tuple[np.ndarray, np.ndarray]:
    """Returns by hour how many servers the work keeps busy, and their service time."""
    work = pool.work[group]
    weights = pool.users[pool.mask(group)] + 1e-9
    by_slot_s = np.average(supply.service_s[list(group)], axis=0, weights=weights)
    service_s = by_slot_s.reshape(-1, SLOTS_AN_HOUR).mean(axis=1)
    hourly_work = work.reshape(len(work), -1, SLOTS_AN_HOUR).sum(axis=2)
    return _busy_day(hourly_work, deviations) * service_s / 3600, service_s
