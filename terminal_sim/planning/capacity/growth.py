"""How much traffic fills each facility.

The design day's traffic is raised until some passengers' facilities miss their standard. Those are full, and
are then enlarged so that their queue hides nothing from the facilities behind them, and the traffic rises on.
"""

import math
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from calibration.workers import Progress, Workers, quiet
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import Preferences
from terminal_sim.planning.capacity.design_day import design_day_of
from terminal_sim.planning.capacity.grown_days import GrownDays
from terminal_sim.planning.capacity.loads import Loads
from terminal_sim.planning.capacity.strain import Strain, strain_on
from terminal_sim.planning.choices import Choice, pools_among

REPLICATIONS = 24
"""A queue that is nearly full jams on a few days and is short on the others, so its mean needs many."""
LEAST_GROWTH, MOST_GROWTH = 0.1, 3.0
"""The factors on today's traffic between which the search looks."""
MOST_FOR_BOTTLENECK = 30.0
"""It looks as far as this for the first facility to fill."""
STEP = 1.02
"""Traffic is simulated only at powers of this factor, which are called levels."""
STRIDE = 8
"""The levels by which the search advances until it has passed the one that it looks for."""
SLOPE_LEVELS = 4
"""Over so many levels it measures how fast a strain rises with the traffic."""
QUANTILE = 0.975
"""Jams are rare, so a few days understate the spread, and a range holds less often than this suggests."""
WIDEST_RANGE = 2
"""The range of a factor reaches at most from half of it to twice it."""
LEAST_RATIO = 0.02
"""A lower strain, such as none at all, is interpolated as this one."""


class Full(NamedTuple):
    """When a facility is full."""

    factor: float
    """On the design day's traffic. It is 0 if the standard is missed however few come."""
    choice: Choice
    """The facilities that are full together, since the same passengers choose between them."""
    strain: Strain
    loads: Loads
    level: int
    enlarged: frozenset[int]
    """The loads are those of the first level at which it is full, with these facilities enlarged."""
    is_first: bool = False
    """Whether it fills in the terminal as it is, with nothing enlarged."""
    is_shielded: bool = False
    """Whether it has room only while an earlier bottleneck holds passengers back."""


def growth_until_full(
    study: Study,
    preferences: Preferences,
    seed: int = 0,
    workers: Workers = None,
    progress: Progress = quiet,
    until: Collection[str] = (),
) -> dict[str, float]:
    """Returns by facility id the factor on the design day's traffic at which it is full.

    A scenario has already changed the study. Below 1, a facility is full today. The factor is infinite for
    one that still has room at `MOST_GROWTH`, unless it is the first to fill. The least is the terminal's.
    Optional stops are left out.
    The search ends once any facility of `until` is full, and those that then have room are infinite too.
    """
    days = GrownDays(design_day_of(study, preferences).of(study), preferences, REPLICATIONS, seed, workers)
    full = GrowthSearch(days, MOST_GROWTH).run(
        progress, {study.terminal.facility_index[name] for name in until}
    )
    return {
        facility.id: full[index].factor if index in full else math.inf
        for index, facility in enumerate(study.terminal.facilities)
        if facility.kind not in STOP_KINDS
    }


class GrowthSearch:
    """Finds when each facility is full, up to a factor on today's traffic."""

    def __init__(self, days: GrownDays, most_growth: float) -> None:
        self._days = days
        self._lowest = math.floor(math.log(LEAST_GROWTH, STEP))
        self._most_growth = most_growth
        self._most_for_bottleneck = max(most_growth, min(MOST_FOR_BOTTLENECK, days.most_factor / STEP))
        everything = frozenset(
            index for index, f in enumerate(days.study.terminal.facilities) if f.kind not in STOP_KINDS
        )
        self._choices = list(days.pilot_loads(1.0, everything).waits_by_choice)
        self.pools = [frozenset(pool) for pool in pools_among(self._choices)]

    def run(self, progress: Progress, until: Collection[int] = ()) -> dict[int, Full]:
        """Returns by index the facilities that fill, up to the first of `until` if there are any."""
        task = "Finding when each facility is full"
        total = 1 + len(self.pools)
        full: dict[int, Full] = {}
        enlarged = frozenset[int]()
        progress(task, 0, total)
        while found := self._next_full(full, enlarged, frozenset().union(*self.pools) - enlarged):
            full |= found
            if found.keys() & until:
                progress(task, total, total)
                return full
            enlarged = enlarged.union(*(pool for pool in self.pools if pool & found.keys()))
            progress(task, sum(pool <= enlarged for pool in self.pools), total)

        # The rest of a pool takes those who can avoid its first jam, so that one stays as it is.
        for pool in self.pools:
            while pool <= enlarged:
                own = {index: full[index] for index in pool & full.keys()}
                if not (found := self._next_full(own, enlarged - pool, pool - own.keys())):
                    break
                full |= found
        progress(task, total, total)
        return full

    def todays_loads(self, facility: int, full: dict[int, Full]) -> Loads:
        """Returns today's loads with every pool that is full enlarged, apart from this facility's own."""
        jammed = {index for index, own in full.items() if own.factor < 1}
        others = [pool for pool in self.pools if pool & jammed and facility not in pool]
        return self._days.loads(1.0, frozenset[int]().union(*others))

    def range_of(self, full: Full) -> tuple[float, float]:
        """Returns the likely range of a factor, for the chance in the days that were simulated.

        The strain's standard error comes from the jackknife, and its slope turns that into traffic.
        """
        days = self._days
        without_each = days.loads_without_each_batch(STEP**full.level, full.enlarged)
        if not without_each or not full.factor or full.is_shielded:
            return full.factor, full.factor
        ratios = np.array([self._strain(full.choice, loads).ratio for loads in without_each])
        relative_error = math.sqrt(len(ratios) - 1) * ratios.std() / full.strain.ratio
        lower = self._strain(full.choice, days.loads(STEP ** (full.level - SLOPE_LEVELS), full.enlarged))
        slope = math.log(full.strain.ratio / np.clip(lower.ratio, LEAST_RATIO, 1)) / SLOPE_LEVELS
        levels = scipy.special.stdtrit(len(ratios) - 1, QUANTILE) * relative_error / slope
        margin = STEP ** min(levels, math.log(WIDEST_RANGE, STEP))
        return round(full.factor / margin, 4), round(full.factor * margin, 4)

    def _next_full(
        self, earlier: dict[int, Full], enlarged: frozenset[int], watched: frozenset[int]
    ) -> dict[int, Full]:
        """Returns those of the watched facilities that fill next, no sooner than the earlier ones did."""
        choices = [choice for choice in self._choices if watched.intersection(choice)]
        if not choices:
            return {}
        least = max((own.factor for own in earlier.values()), default=0.0)
        lowest = math.floor(math.log(least, STEP)) if least else self._lowest
        most = self._most_growth if earlier else self._most_for_bottleneck
        if least > most:
            return {}
        level = self._first_failing_level(choices, enlarged, lowest, math.ceil(math.log(most, STEP)))
        if level is None:
            return {}
        loads = self._days.loads(STEP**level, enlarged)
        failing = []
        for choice in choices:
            if (strain := self._strain(choice, loads)).ratio > 1:
                factor = least
                if level > lowest:
                    below = self._strain(choice, self._days.loads(STEP ** (level - 1), enlarged))
                    factor = max(least, STEP ** (level - 1 + _crossing(below.ratio, strain.ratio)))
                failing.append(Full(round(factor, 4), choice, strain, loads, level, enlarged))
        failing.sort(key=lambda own: (own.factor, len(own.choice)))
        found: dict[int, Full] = {}
        for own in failing:
            if own.factor <= most:
                is_first = not earlier and own.factor == failing[0].factor
                is_shielded = own.factor == least and not enlarged.isdisjoint(earlier)
                for index in watched.intersection(own.choice):
                    found.setdefault(index, own._replace(is_first=is_first, is_shielded=is_shielded))
        return found

    def _first_failing_level(
        self, choices: Collection[Choice], enlarged: frozenset[int], lowest: int, highest: int
    ) -> int | None:
        """Returns the lowest level at which any of the choices misses its standard, if there is one."""

        def fails(level: int, loads_at: Callable[[float, frozenset[int]], Loads] = self._days.loads) -> bool:
            loads = loads_at(STEP**level, enlarged)
            return any(self._strain(choice, loads).ratio > 1 for choice in choices)

        if lowest <= 0:  # today's traffic is always tried, so that its verdict is exact
            lowest, highest = (lowest, 0) if fails(0) else (1, highest)
        levels = range(lowest, highest + 1)
        fails_in_pilot = partial(fails, loads_at=self._days.pilot_loads)
        roughly = _first_level(fails_in_pilot, levels, max(0, lowest) + STRIDE - 1, STRIDE)
        level = _first_level(fails, levels, roughly, 1)
        return level if level in levels else None

    def _strain(self, choice: Choice, loads: Loads) -> Strain:
        return strain_on(choice, loads, self._days.study.terminal, self._days.meter)


def _first_level(fails: Callable[[int], bool], levels: range, guess: int, stride: int) -> int:
    """Returns the first of the levels that fails, or the one after the last.

    It steps away from the guess in ever longer strides until it has passed that level, and then bisects.
    """
    passing, failing = levels.start - 1, levels.stop
    level = guess
    while failing - passing > 1:
        level = min(max(level, passing + 1), failing - 1)
        if fails(level):
            failing = level
            level -= stride
        else:
            passing = level
            level += stride
        stride = min(2 * stride, STRIDE)
        if passing in levels and failing in levels:
            level = (passing + failing) // 2
    return failing


def _crossing(below: float, above: float) -> float:
    """Returns how far from one level to the next a strain passes 1.

    Long waits multiply as a queue nears its limit, so a straight line would pass it too soon.
    """
    below = max(below, LEAST_RATIO)
    return math.log(below) / math.log(below / above)
