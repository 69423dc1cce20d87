"""Three rules for what a pool needs. Each has a level of caution, which is raised until the target is met.

backlog     ours: over any stretch of time, enough servers for the work that a busy day brings in it
Erlang C    each hour, enough for a steady queue at that hour's mean rate times a safety factor
constant    one number of servers all day
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse, stats

from terminal_sim.planning.staffing.pools import Choice, Pool, Supply
from terminal_sim.study.standards import Standard

STRETCHES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
"""In slots."""


class Need(NamedTuple):
    """over @ (weights * servers).sum(axis=0) >= least, where servers are by [own facility, slot]."""

    weights: np.ndarray
    over: sparse.sparray
    least: np.ndarray


type Rule = Callable[[Pool, Supply, Standard, int], Iterator[Need]]


def backlog(pool: Pool, supply: Supply, standard: Standard, level: int) -> Iterator[Need]:
    """In a queue that is first come, first served, nobody waits longer than the target if the work that came
    in every stretch is done by its end plus the target. A busy day is so many standard deviations above the
    mean, on the scale of square roots, where counts are nearly normal."""
    slots, deviations = supply.slots, 1 + level / 4
    per_server = slots.step_s / supply.service_s[list(pool.facilities)]
    grace = min(1, 60 * standard.target_min / slots.step_s)  # the stretch's last servers stand for the next
    for choice, work in pool.work.items():
        for length in (one for one in STRETCHES if one <= slots.size):
            shape = (slots.size - length + 1, slots.size)
            stretch = sparse.diags_array([1.0] * length, offsets=range(length), shape=shape).tocsr()
            roots = np.sqrt(stretch @ work.T)
            least = (roots.mean(axis=1) + deviations * roots.std(axis=1)) ** 2
            has_work = work.any(axis=0)
            needed = has_work[: shape[0]] & has_work[length - 1 :]
            over = stretch + grace * sparse.eye_array(*shape, k=length - 1)
            yield Need(per_server * pool.mask(choice)[:, None], over.tocsr()[needed], least[needed])


def erlang_c(pool: Pool, supply: Supply, standard: Standard, level: int) -> Iterator[Need]:
    for choice in pool.work:
        loads, service_s = _hourly_loads(pool, choice, supply)
        servers = [
            erlang_servers(load * (1 + level / 20), one_s, 60 * standard.target_min, standard.target_share)
            for load, one_s in zip(loads, service_s, strict=True)
        ]
        yield at_least(pool, choice, np.repeat(servers, supply.slots.size // len(loads)))


def constant(pool: Pool, supply: Supply, _standard: Standard, level: int) -> Iterator[Need]:
    """At night, with under a hundredth of the peak's work, it needs no more than any other rule."""
    for choice, work in pool.work.items():
        servers = np.ceil(_hourly_loads(pool, choice, supply)[0].max() * (0.7 + level / 20))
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
    blocked = stats.poisson.pmf(servers, load) / stats.poisson.cdf(servers, load)
    delayed = blocked / (1 - load / servers * (1 - blocked))
    too_long = delayed * np.exp(-(servers - load) * target_s / service_s)
    return int(servers[np.argmax(too_long <= max(1e-6, 1 - share))])


def _hourly_loads(pool: Pool, choice: Choice, supply: Supply) -> tuple[np.ndarray, np.ndarray]:
    """By hour, how many servers the mean work keeps busy, and their service time."""
    weights = pool.users[pool.mask(choice)] + 1e-9
    service_s = np.average(supply.service_s[list(choice)], axis=0, weights=weights)
    loads = pool.work[choice].mean(axis=0) * service_s / supply.slots.step_s
    by_hour = np.reshape([loads, service_s], (2, -1, round(3600 / supply.slots.step_s))).mean(axis=2)
    return by_hour[0], by_hour[1]
