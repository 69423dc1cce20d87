"""What a group of facilities needs: over any stretch of time, enough servers for a busy day's work in it.

How busy that day is, in standard deviations, is the rule's *caution*.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from terminal_sim.domain.capacity import DECIMALS
from terminal_sim.domain.standards import Standard
from terminal_sim.planning.lanes.pools import Group, Pool
from terminal_sim.planning.lanes.supply import SLOTS_AN_HOUR, Supply

STRETCHES = (1, 2, 3, 4, 6, 8, 12)
"""In slots."""
LEAST_CAUTION, MOST_CAUTION, CAUTION_STEP = 2, 8, 0.25
OPTIMISM = 0.25
"""The surveyed days gave the mean and the variance, so they fail less than others would, by about this."""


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


def backlog(pool: Pool, group: Group, supply: Supply, standard: Standard, caution: float) -> Iterator[Need]:
    """Yields the need for enough servers to do the work of each stretch of time.

    In a queue that is first come, first served, nobody waits longer than the target if the work that came in
    every stretch is done by its end plus the target. Those with priority who come during that further time
    are served first, so their work counts too.
    """
    slots = supply.slots
    is_in_use = pool.is_in_use(group)
    service_s = supply.service_s[list(pool.facilities)]
    served_in_a_slot = np.where(pool.mask(group)[:, None], slots.step_s / service_s, 0)
    grace_slots = _grace_slots(supply, standard)
    for length, work in _work_by_stretch(pool, group, grace_slots):
        least = _busy_day(work, caution)
        shares_of_slots = (length + grace_slots - np.arange(np.ceil(length + grace_slots))).clip(max=1)
        for first in np.flatnonzero(is_in_use[: len(least)]).tolist():
            served = served_in_a_slot[:, first : first + len(shares_of_slots)]
            yield Need(first, served * shares_of_slots[: served.shape[1]], least[first], is_of_capacity=True)


def first_caution(pools: Mapping[Pool, Standard], supply: Supply, failure_rate: float) -> float:
    """Returns the least caution at which no more than that share of days would clearly fail.

    A day clearly fails if some stretch brings more work than the rule provides for, by more than rounding up
    to whole servers adds. The trial finds the other failures, but takes far longer.
    """
    cautions = np.arange(LEAST_CAUTION - OPTIMISM, MOST_CAUTION, CAUTION_STEP / 2)
    failures = []
    for pool, standard in pools.items():
        for group in pool.work:
            rounding = supply.slots.step_s / supply.service_s[list(group)].mean() / 2
            for _, work in _work_by_stretch(pool, group, _grace_slots(supply, standard)):
                failures.append([(work > _busy_day(work, own) + rounding).any(axis=1) for own in cautions])
    if not failures:
        return LEAST_CAUTION
    failing_share = np.any(failures, axis=0).mean(axis=1)
    return float(cautions[failing_share <= failure_rate + 1e-9].min(initial=MOST_CAUTION)) + OPTIMISM


def at_least(
    pool: Pool, facilities: Sequence[int], servers: np.ndarray, urgency: float = 1
) -> Iterator[Need]:
    """Yields the needs for so many servers in each slot, between some of a pool's facilities."""
    weights = pool.mask(facilities).astype(float)[:, None]
    for slot in np.flatnonzero(servers).tolist():
        yield Need(slot, weights, float(servers[slot]), urgency)


def _grace_slots(supply: Supply, standard: Standard) -> float:
    """Returns how long after a stretch its work may be done."""
    return min(SLOTS_AN_HOUR, 60 * standard.target_min / supply.slots.step_s)


def _work_by_stretch(pool: Pool, group: Group, grace_slots: float) -> Iterator[tuple[int, np.ndarray]]:
    """Yields each length, with the work of its stretches by [day, first slot]."""
    work = pool.work[group]
    overtaking = _in_following_slots(pool.priority_work[group], grace_slots)
    for length in (length for length in STRETCHES if length <= work.shape[1]):
        yield length, sliding_window_view(work, length, axis=1).sum(axis=2) + overtaking[:, length - 1 :]


def _in_following_slots(work: np.ndarray, slots: float) -> np.ndarray:
    """Returns by [day, slot] the work that comes in so many slots after it, the last of them in part."""
    following = np.zeros_like(work)
    for ahead in range(1, int(np.ceil(slots)) + 1):
        following[:, :-ahead] += min(1, slots - ahead + 1) * work[:, ahead:]
    return following


def _busy_day(work: np.ndarray, deviations: float) -> np.ndarray:
    """Returns the work so many standard deviations up, in a log-normal with the days' mean and variance.

    Demand varies by factors, so an hour that varies much has a long tail.
    """
    mean = work.mean(axis=0)
    log_variance = np.log1p(work.var(axis=0) / np.maximum(mean, 1) ** 2)
    return (mean * np.exp(deviations * np.sqrt(log_variance) - log_variance / 2)).round(DECIMALS)
