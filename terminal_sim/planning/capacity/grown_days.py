"""The design day with every lane open, simulated with more or fewer passengers."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import batched, chain, islice

from calibration.workers import Workers, in_parallel
from terminal_sim.domain.hours import MAX_SERVERS
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.parts import Facility, Pace
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import Preferences
from terminal_sim.engine.simulator import MOST_AT_ONCE, Simulator
from terminal_sim.planning.capacity.loads import LoadMeter, Loads, mean_loads, places_at
from terminal_sim.planning.run import replication_seed
from terminal_sim.planning.sensitivity import with_traffic_factor

AMPLE = 30
"""A facility that is enlarged has so many times its servers and, if space limits it, its floor."""
BATCH_DAYS = 4
"""Loads are kept as the means of so many days. The first batch shows roughly where something fills."""
KEPT = 4
"""So many of the latest simulators are kept. A level is often run in full soon after its first batch."""

type Case = tuple[float, frozenset[int]]
"""A factor on the traffic, and the facilities that are enlarged."""


class GrownDays:
    """Simulates one day at any level of traffic. Every level has the same random streams."""

    def __init__(
        self, day: Study, preferences: Preferences, replications: int, seed: int, workers: Workers
    ) -> None:
        self.study = with_everything_open(preferences.applied_to(day))
        self.meter = LoadMeter(self.study)
        self.preferences = preferences
        seeds = [replication_seed(seed, number) for number in range(replications)]
        self._seeds = list(batched(seeds, BATCH_DAYS))
        self._workers = workers
        self._with_enlarged = lru_cache(KEPT)(partial(_with_enlarged, self.study))
        self._simulator = lru_cache(KEPT)(self._new_simulator)
        self._batches: dict[Case, list[Loads]] = {}

    @cached_property
    def most_factor(self) -> float:
        """With more than this factor on the traffic, a run could not hold the day's passengers."""
        return MOST_AT_ONCE / max(1, self._simulator(1.0, frozenset()).expected_passengers)

    def loads(self, factor: float, enlarged: frozenset[int] = frozenset()) -> Loads:
        """Returns the mean loads with so many times the passengers, and no queue at some facilities."""
        return self._mean((factor, enlarged), range(len(self._seeds)))

    def pilot_loads(self, factor: float, enlarged: frozenset[int] = frozenset()) -> Loads:
        """Returns the same from the first few days."""
        return self._mean((factor, enlarged), [0])

    def loads_without_each_batch(self, factor: float, enlarged: frozenset[int]) -> list[Loads]:
        """Returns the same with each batch of days left out in turn, or nothing if there is only one."""
        numbers = range(len(self._seeds))
        others = ([number for number in numbers if number != left_out] for left_out in numbers)
        return [self._mean((factor, enlarged), own) for own in others if own]

    def _mean(self, case: Case, numbers: Sequence[int]) -> Loads:
        """Returns the mean of some batches, and first simulates any that it lacks up to the last of them."""
        batches = self._batches.setdefault(case, [])
        if lacking := self._seeds[len(batches) : max(numbers) + 1]:
            days = iter(self._simulate(*case, list(chain(*lacking))))
            batches += [mean_loads(list(islice(days, len(seeds)))) for seeds in lacking]
        return mean_loads([batches[n] for n in numbers], [len(self._seeds[n]) for n in numbers])

    def _simulate(self, factor: float, enlarged: frozenset[int], seeds: list[int]) -> list[Loads]:
        simulator = self._simulator(factor, enlarged)
        central = self.preferences.central
        meter = self.meter

        def simulate(seed: int) -> Loads:
            return meter.read(central.run(simulator, seed))

        return list(in_parallel(simulate, seeds, self._workers))

    def _new_simulator(self, factor: float, enlarged: frozenset[int]) -> Simulator:
        study = with_traffic_factor(self._with_enlarged(enlarged), factor)
        return Simulator(study, None, self.preferences.behaviour, self.preferences.demand)


def with_everything_open(study: Study) -> Study:
    """Returns the study with each facility's most servers open at all hours. A scenario's changes hold."""

    def in_full(facility: Facility) -> Facility:
        by_hours = [window.servers or 0 for window in facility.open or ()]
        planned = [opening.servers for opening in study.openings if opening.facility == facility.id]
        pace = facility.pace.model_copy(
            update={"at_servers": facility.pace.at_servers or max(1, facility.servers)}
        )
        servers = max([facility.servers, *by_hours, *planned])
        return facility.model_copy(update={"servers": servers, "open": None, "pace": pace})

    facilities = tuple(map(in_full, study.terminal.facilities))
    return replace(
        study, layout=lay_out(study.terminal.model_copy(update={"facilities": facilities})), openings=()
    )


def _with_enlarged(study: Study, enlarged: frozenset[int]) -> Study:
    """Returns the study with some facilities open and so large that they hold nobody up."""
    if not enlarged:
        return study
    terminal = study.terminal
    facilities = list(terminal.facilities)
    for index in enlarged:
        servers = min(MAX_SERVERS, AMPLE * max(1, facilities[index].servers))
        facilities[index] = facilities[index].model_copy(update={"servers": servers, "pace": Pace()})
    names = {facilities[index].id for index in enlarged}
    rooms = {f.area for f in facilities if f.id in names and places_at(terminal, f) < float("inf")}
    areas = [
        area.model_copy(update={"floor_m2": AMPLE * area.floor_m2}) if area.id in rooms else area
        for area in terminal.areas
    ]
    larger = terminal.model_copy(update={"facilities": tuple(facilities), "areas": tuple(areas)})
    overrides = tuple(override for override in study.overrides if names.isdisjoint(override.facilities))
    return replace(study, layout=lay_out(larger), overrides=overrides)
