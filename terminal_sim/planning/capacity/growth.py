"""How much traffic fills each facility.

The design day's traffic is raised until some passengers' facilities miss their standard. Those are full, and
are then enlarged so that their queue hides nothing from the facilities behind them, and the traffic rises on.
"""

import math
from collections.abc import Collection
from typing import NamedTuple

import networkx as nx

from calibration.workers import Progress, Workers, quiet
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import Preferences
from terminal_sim.planning.capacity.design_day import design_day_of
from terminal_sim.planning.capacity.grown_days import GrownDays
from terminal_sim.planning.capacity.loads import Choice, Loads, Strain, strain_on

REPLICATIONS = 8
LEAST_GROWTH, MOST_GROWTH = 0.1, 3.0
"""The factors on today's traffic between which the search looks."""
MOST_FOR_BOTTLENECK = 30.0
"""It looks as far as this for the first facility to fill."""
STEP = 1.02
"""Traffic is simulated only at powers of this factor, which are called levels."""
STRIDE = 8
"""The levels by which the search advances until it has passed the one that it looks for."""


class Full(NamedTuple):
    """When a facility is full."""

    factor: float
    """On the design day's traffic. It is 0 if the standard is missed however few come."""
    choice: Choice
    """The facilities that are full together, since the same passengers choose between them."""
    strain: Strain
    loads: Loads
    traffic: float
    """The loads are those of the first simulated day on which it is full, which has this factor."""
    is_first: bool
    """Whether it fills in the terminal as it is, with nothing enlarged."""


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
        everything = frozenset(
            index for index, f in enumerate(days.study.terminal.facilities) if f.kind not in STOP_KINDS
        )
        self._choices = list(days.loads(1.0, everything).queued)
        sharing = nx.Graph()
        for choice in self._choices:
            nx.add_path(sharing, choice)
        self.pools = sorted(map(frozenset[int], nx.connected_components(sharing)), key=min)
        """Sets of facilities whose queues spill into each other."""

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

    def _next_full(
        self, earlier: dict[int, Full], enlarged: frozenset[int], watched: frozenset[int]
    ) -> dict[int, Full]:
        """Returns those of the watched facilities that fill next, no sooner than the earlier ones did."""
        choices = [choice for choice in self._choices if watched.intersection(choice)]
        if not choices:
            return {}
        least = max((own.factor for own in earlier.values()), default=0.0)
        lowest = math.floor(math.log(least, STEP)) if least else self._lowest
        most = self._most_growth if earlier else max(self._most_growth, MOST_FOR_BOTTLENECK)
        if least > most:
            return {}
        level = self._first_failing_level(choices, enlarged, lowest, math.ceil(math.log(most, STEP)))
        if level is None:
            return {}
        loads = self._days.loads(STEP**level, enlarged)
        failing = []
        for choice in choices:
            if (strain := self._strain(choice, level, enlarged)).excess > 0:
                factor = least
                if level > lowest:
                    below = self._strain(choice, level - 1, enlarged).excess
                    factor = max(least, STEP ** (level - strain.excess / (strain.excess - below)))
                failing.append(Full(round(factor, 4), choice, strain, loads, STEP**level, is_first=False))
        failing.sort(key=lambda own: (own.factor, len(own.choice)))
        found: dict[int, Full] = {}
        for own in failing:
            if own.factor <= most:
                is_first = not earlier and own.factor == failing[0].factor
                for index in watched.intersection(own.choice):
                    found.setdefault(index, own._replace(is_first=is_first))
        return found

    def _first_failing_level(
        self, choices: Collection[Choice], enlarged: frozenset[int], lowest: int, highest: int
    ) -> int | None:
        """Returns the lowest level at which any of the choices misses its standard, if there is one."""

        def fails(level: int) -> bool:
            return any(self._strain(choice, level, enlarged).excess > 0 for choice in choices)

        passing = lowest - 1
        failing = max(0, lowest + STRIDE - 1)
        while not fails(failing := min(failing, highest)):
            if failing == highest:
                return None
            passing = failing
            failing += STRIDE
        if passing < 0 < failing and lowest <= 0:  # today's traffic is always tried, so its verdict is exact
            passing, failing = (passing, 0) if fails(0) else (0, failing)
        while failing - passing > 1:
            middle = (passing + failing) // 2
            passing, failing = (passing, middle) if fails(middle) else (middle, failing)
        return failing

    def _strain(self, choice: Choice, level: int, enlarged: frozenset[int]) -> Strain:
        days = self._days
        return strain_on(choice, days.loads(STEP**level, enlarged), days.study.terminal, days.meter)
