"""The rule that chooses among options: the cheapest of those that serve as well as the best.

Service is measured by the shortfall: the passengers who wait too long, beyond the share that each hour's
target allows, and those who miss their flight. It is zero if every target is met and nobody is left behind.
A queue that no option helps adds the same to all, and so decides nothing.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.terminal import Terminal
from terminal_sim.metrics.intervals import mean_with_interval
from terminal_sim.metrics.queues import Queues
from terminal_sim.planning.targets import facilities_with_targets

NEGLIGIBLE_SHARE = 0.001
"""Of all passengers. A smaller difference in the shortfall is worth no money, however certain it is."""


class Price(NamedTuple):
    """What an option costs a year. Prices sort as the rule wants: of equal costs, fewer staff come first."""

    per_year: float
    staff_hours: float


class Difference(NamedTuple):
    """The mean difference between two options' shortfalls on the same days, with its 90% interval."""

    mean: float
    low: float
    high: float
    is_clear: bool
    """Whether the two can be told apart: the interval excludes zero, and the mean is not negligible."""


def beyond_allowance(terminal: Terminal, hourly: Queues) -> np.ndarray:
    """Returns by [facility, hour] how many more passengers wait too long than the target allows."""
    rows = facilities_with_targets(terminal)
    wanted = np.array([terminal.standard(facility.kind).target_share for facility in terminal.facilities])
    lacking = np.nan_to_num(wanted[:, None] - hourly.within_target).clip(min=0)
    beyond = np.zeros(lacking.shape)
    beyond[rows] = (lacking * hourly.passengers)[rows]
    return beyond


def difference(first: np.ndarray, second: np.ndarray, passengers: float) -> Difference:
    """Returns by how much the first option's shortfalls, day by day, exceed the second's."""
    mean, low, high = mean_with_interval(first - second)
    return Difference(mean, low, high, not low <= 0 <= high and abs(mean) > NEGLIGIBLE_SHARE * passengers)


def as_good_as_the_best(shortfalls: Mapping[str, np.ndarray], passengers: float) -> list[str]:
    """Returns the options that cannot be told apart from the one with the least shortfall."""
    best = min(shortfalls.values(), key=np.mean)
    return [name for name, own in shortfalls.items() if not difference(own, best, passengers).is_clear]


def choose(shortfalls: Mapping[str, np.ndarray], prices: Mapping[str, Price], passengers: float) -> str:
    """Returns the cheapest option that serves as well as the best, and of equals the first."""
    return min(as_good_as_the_best(shortfalls, passengers), key=prices.__getitem__)


def in_order(
    shortfalls: Mapping[str, np.ndarray], prices: Mapping[str, Price], passengers: float
) -> list[str]:
    """Returns the options from first to last. Each is the choice if those before it are ruled out."""
    left = dict(shortfalls)
    order = []
    while left:
        order.append(choose(left, prices, passengers))
        del left[order[-1]]
    return order
