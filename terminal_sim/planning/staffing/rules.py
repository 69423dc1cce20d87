"""Three rules for what a pool needs. Each has a level of caution, which is raised until the target is met.

backlog     ours: over any stretch of time, enough servers for the work that a busy day brings in it
Erlang C    each hour, enough for a steady queue at the rate that a busy day has in that hour
constant    one number of servers all day
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slower parts when they are first used
from scipy import sparse

from terminal_sim.planning.staffing.pools import Choice, Pool, Supply
from terminal_sim.study.standards import Standard

STRETCHES = (1, 2, 3, 4, 6, 8, 12)
"""In slots."""


class Need(NamedTuple):
    """over @ (weights * servers).sum(axis=0) >= least, where servers are by [own facility, slot]."""

    weights: np.ndarray
    over: sparse.sparray
    least: np.ndarray
    urgency: float = 1
    """How many times as much as usual a shortfall costs."""


type Rule = Callable[[Pool, Supply, Standard, int], Iterator[Need]]


def backlog(pool: Pool, supply: Supply, standard: Standard, level: int) -> Iterator[Need]:
    """In a queue that is first come, first served, nobody waits longer than the target if the work that came
    in every stretch is done by its end plus the target."""
    slots, deviations = supply.slots, 2 + level / 4
    per_server = slots.step_s / supply.service_s[list(pool.facilities)]
    grace = min(1, 60 * standard.target_min / slots.step_s)  # the stretch's last servers stand for the next
    for choice, work in pool.work.items():
        for length in (one for one in STRETCHES if one <= slots.size):
            shape = (slots.size - length + 1, slots.size)
            stretch = sparse.diags_array([1.0] * length, offsets=range(length), shape=shape).tocsr()
            least = _busy_day((stretch @ work.T).T, deviations)
            has_work = work.any(axis=0)
            needed = has_work[: shape[0]] & has_work[length - 1 :]
            over = stretch + grace * sparse.eye_array(*shape, k=length - 1)
            yield Need(per_server * pool.mask(choice)[:, None], over.tocsr()[needed], least[needed])


def erlang_c(pool: Pool, supply: Supply, standard: Standard, level: int) -> Iterator[Need]:
    for choice in pool.work:
        loads, service_s = _hourly_loads(pool, choice, supply, deviations=level / 4)
        servers = [
            erlang_servers(load, one_s, 60 * standard.target_min, standard.target_share)
            for load, one_s in zip(loads, service_s, strict=True)
        ]
        yield at_least(pool, choice, np.repeat(servers, supply.slots.size // len(loads)))


def constant(pool: Pool, supply: Supply, _standard: Standard, level: int) -> Iterator[Need]:
    """At night, with under a hundredth of the peak's work, it needs no more than any other rule."""
    for choice, work in pool.work.items():
        servers = np.ceil(_hourly_loads(pool, choice, supply, deviations=0)[0].max() * (0.7 + level / 20))
        is_day = work.mean(axis=0) > 0.01 * work.mean(axis=0).max()
        yield at_least(pool, choice, np.minimum(servers, supply.possible[list(choice)].sum(axis=0)) * is_day)


RULES: dict[str, Rule] = {"backlog": backlog, "Erlang C": erlang_c, "constant": constant}


def at_least(pool: Pool, choice: Choice, servers: np.ndarray) -> Need:
    """So many servers in each slot, between the facilities of a choice."""
    weights = np.outer(pool.mask(choice), np.ones(len(servers)))
    return Need(weights, sparse.eye_array(len(servers), format="csr")[servers > 0], servers[servers > 0])


def erlang_servers(load: float, service_s: float, target_s: float, share: float) -> int:
    """The fewest with which, in an M/M/c queue, that share wait no longer than the target."""
    if load < 1e-3:
        return 0
    servers = np.arange(int(load) + 1, int(load + 10 * load**0.5) + 20)
    blocked = scipy.stats.poisson.pmf(servers, load) / scipy.stats.poisson.cdf(servers, load)
    delayed = blocked / (1 - load / servers * (1 - blocked))
    too_long = delayed * np.exp(-(servers - load) * target_s / service_s)
    return int(servers[np.argmax(too_long <= max(1e-6, 1 - share))])


def _busy_day(work: np.ndarray, deviations: float) -> np.ndarray:
    """So many standard deviations above the runs' mean, in square roots, which are nearly normal."""
    return (np.sqrt(work).mean(axis=0) + deviations * np.sqrt(work).std(axis=0)) ** 2


def _hourly_loads(
    pool: Pool, choice: Choice, supply: Supply, deviations: float
) -> tuple[np.ndarray, np.ndarray]:
    """By hour, how many servers the work keeps busy, and their service time."""
    work, slots = pool.work[choice], round(3600 / supply.slots.step_s)
    weights = pool.users[pool.mask(choice)] + 1e-9
    service_s = (
        np.average(supply.service_s[list(choice)], axis=0, weights=weights).reshape(-1, slots).mean(axis=1)
    )
    return _busy_day(work.reshape(len(work), -1, slots).sum(axis=2), deviations) * service_s / 3600, service_s
