"""The terminal as a Mesa model: the compiled driver's rules, with agents to inspect and subclass."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property

import mesa
import numpy as np
import pandas as pd
from mesa.discrete_space import Network

from calibration.errors import InputError, choices
from calibration.storage.writing import PathLike
from calibration.workers import require_seed_and_workers
from terminal_sim.agents import Option, Passenger
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import TimeBins, local_time, moment_s
from terminal_sim.domain.counts import MEASURES, Measure
from terminal_sim.domain.study import Study
from terminal_sim.engine import drivers
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.engine.rules import TIME_IS_UP, VISITS_ARE_FULL
from terminal_sim.engine.state import NOBODY, Status
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.studies import load_study
from terminal_sim.jit import unchecked
from terminal_sim.metrics.floor import floor_of
from terminal_sim.metrics.present import people_table, queue_table, whereabouts
from terminal_sim.metrics.so_far import RunningMeter
from terminal_sim.metrics.totals import totals
from terminal_sim.metrics.visits import visit_table
from terminal_sim.metrics.waits import visits_of
from terminal_sim.scenarios.interventions import Interventions

OUTSIDE = -1
STEP_S = 60.0


class TerminalModel(mesa.Model):
    """One step is one minute of the study's period. Within a step, time is continuous.

    `run_for` and `run_until` also stop between two steps, at the nearest second.

    Args:
        study: From `load_study`, or what that takes.
        scenario: The name of one of its scenarios, or a scenario file. Several combine.
        fit: Learned preferences and demand, or the folder that holds them.
        rewards: In place of a fit: a rewards.csv, or "paper".
        passenger_class: `Passenger` or a subclass.
        rng: The seed. With plain passengers, the visits are those of `run` with this `seed`.

    Attributes:
        grid: A `Network` with one cell for each area, keyed by its id.
        datacollector: `inside`, `boarded` and `missed`, at each step.
        notices: What the user should know about the inputs.
    """

    scenario = None
    """Mesa's own kind is not used. On a reset, SolaraViz would pass one in the place of ours."""

    def __init__(
        self,
        study: LoadedStudy | PathLike = "shuangliu",
        *,
        scenario: PathLike | Sequence[PathLike] | None = None,
        fit: Fit | PathLike | None = None,
        rewards: PathLike | None = None,
        passenger_class: type[Passenger] = Passenger,
        rng: int = 0,
    ) -> None:
        require_seed_and_workers(rng, None)
        super().__init__(rng=int(rng))
        self.scenario = None
        loaded = study if isinstance(study, Study) else load_study(study)
        self._interventions = Interventions(loaded, loaded.scenario(scenario))
        self.study = self._interventions.study()
        self._preferences = preferences_for(self.study, fit, rewards)
        self.notices = self.study.notices + self._preferences.notices
        self._simulator = self._preferences.simulator(self.study)
        self._world = self._preferences.central.start(self._simulator, rng)
        self._offers = drivers.new_offers(self._world)
        self._facilities = tuple((one.id, one.kind) for one in self.study.terminal.facilities)
        self._facility_index = self.study.terminal.facility_index
        self._floor = floor_of(self.study)
        self._meters: dict[TimeBins, RunningMeter] = {}
        self._passenger_class = passenger_class
        self._inside: dict[int, Passenger] = {}
        self._areas = np.full(len(self._world.passengers), OUTSIDE)
        """By passenger, the area of their agent's cell."""

        graph = self.study.graph
        self.grid = Network(graph, random=self.random, layout=dict(graph.nodes(data="pos")))
        self._cells = [self.grid[area] for area in self.study.terminal.area_index]
        self.datacollector = mesa.DataCollector(
            {
                "inside": lambda model: len(model.agents),
                "boarded": lambda model: model._count(Status.BOARDED),
                "missed": lambda model: model._count(Status.MISSED),
            }
        )
        self._catch_up()
        self.datacollector.collect(self)

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_move_on"}  # machine code

    def step(self) -> None:
        if self._world.clock["now_s"] < self.study.end_s:
            self._catch_up()
            self.datacollector.collect(self)

    def run_for(self, duration: float) -> None:
        self.run_until(self.time + duration)

    def run_until(self, end_time: float) -> None:
        super().run_until(end_time)
        self._catch_up()

    @property
    def now(self) -> datetime:
        """The terminal's local time."""
        return local_time(self._now_s, self.study.terminal.timezone)

    def passenger(self, number: int) -> Passenger | None:
        """The agent with this number, while they are inside."""
        return self._inside.get(number)

    def people(self) -> pd.DataFrame:
        """Everyone inside: `passenger`, `status`, their `facility`, how many are `ahead` in its queue, and
        their innermost `area`. Those on a link have `walked` a share of it, `from_area` `to_area`."""
        return people_table(self.study.terminal, self._world, *whereabouts(self._floor, self._world))

    def queues(self) -> pd.DataFrame:
        """By facility: its `servers`, those `in_service` and `waiting`, and a newcomer's `wait_min`."""
        return queue_table(self.study.terminal, self._world)

    def departures(self) -> dict[str, datetime]:
        """The next departure of each flight that has yet to leave, with the delays announced so far."""
        departures_s, found = self._world.flights["departure_s"], dict[str, datetime]()
        ahead = np.flatnonzero(departures_s > self._now_s)
        for index in ahead[np.argsort(departures_s[ahead], kind="stable")]:
            if (name := self._simulator.flights[index].name) not in found:
                found[name] = local_time(departures_s[index], self.study.terminal.timezone)
        return found

    def measured(
        self, measure: Measure = "occupancy", interval_min: float = 5, origin: datetime | None = None
    ) -> pd.DataFrame:
        """`occupancy`, `throughput` or `wait` so far: a row for each interval and a column for each area.

        The intervals line up with `origin`, or else with midnight.
        """
        if measure not in MEASURES:
            raise InputError(f"The measure cannot be '{measure}'. {choices(measure, MEASURES)}")
        bins = self.study.time_bins(
            interval_min, moment_s(origin, self.study.terminal.timezone) if origin else None
        )
        if bins not in self._meters:
            self._meters[bins] = RunningMeter(self.study, bins)
        return self._meters[bins].table(self._world, measure)

    def visits(self, passenger: int | None = None) -> pd.DataFrame:
        """The visit table so far, or one passenger's part of it: one row for each trip to a facility."""
        visits = visits_of(self._world)
        own = None if passenger is None else visits[visits["passenger"] == passenger]
        return visit_table(self._simulator, self._world, own)

    def totals(self) -> dict[str, float]:
        """`passengers`, `boarded`, `missed` and `inside` so far, and each stage's and stop's figures."""
        return totals(self.study, [self._world])

    def close(self, facility: str) -> None:
        """Shut a facility from now on, or all that are in an area or of a kind.

        Those in service finish, and those waiting choose again.
        """
        self._intervene(self._interventions.close(facility, self._now_s))

    def reopen(self, facility: str) -> None:
        """Undo `close`, `resize` and `limit`. What would still be shut opens whatever its hours."""
        self._intervene(self._interventions.reopen(facility, self._now_s))

    def resize(self, facility: str, servers: int) -> None:
        """Have so many lanes, desks or seats open at one facility from now on.

        More than are open now stay open throughout its hours or, if it is shut, at all hours. Otherwise the
        number is a cap, and fewer open whenever the facility's hours or the opening plan have fewer.
        """
        self._intervene(self._interventions.resize(facility, servers, self._now_s))

    def limit(self, facility: str, servers: int) -> None:
        """Have at most so many open from now on: at a facility or, in all, in an area or of a kind."""
        self._intervene(self._interventions.limit(facility, servers, self._now_s))

    def delay(self, flight: str, minutes: float) -> None:
        """Announce that a flight's next departure will be so much later."""
        self._intervene(self._interventions.delay(flight, minutes, self._now_s))

    @property
    def changes(self) -> tuple[str, ...]:
        """What those five have done, in sentences."""
        return self._interventions.said

    def changes_as_scenario(self) -> str:
        """The text of a scenario file. Run after the model's own scenario, it gives the same visits."""
        return self._interventions.as_file()

    @cached_property
    def _move_on(self) -> Callable[..., tuple[int, int, int, int]]:
        return unchecked(drivers.move_on, self._world, NOBODY, NOBODY, 0.0, self._offers)

    @property
    def _now_s(self) -> float:
        return float(self._world.clock["now_s"])

    def _intervene(self, interventions: Interventions) -> None:
        if self._now_s >= self.study.end_s:
            raise InputError("The period is over, so nothing can be changed. Start again.")
        study = interventions.study()
        self._simulator = self._preferences.simulator(study)
        self._interventions, self.study = interventions, study
        self._world = self._simulator.take_over(self._world)
        self._meters.clear()

    def _catch_up(self) -> None:
        """Bring the world to the model's time."""
        until_s = min(self.study.start_s + round(self.time * STEP_S), self.study.end_s)
        if until_s <= self._now_s:
            return
        who = facility = NOBODY
        while True:
            who, facility, place, count = self._move_on(self._world, who, facility, until_s, self._offers)
            if who == TIME_IS_UP:
                break
            if who == VISITS_ARE_FULL:
                self._world = drivers.with_more_room(self._world)
            else:
                facility = self._ask(who, self._floor.area_of_place.item(place), count, otherwise=facility)
        self._move_agents()
        self.running = until_s < self.study.end_s

    def _ask(self, who: int, area: int, offers: int, otherwise: int) -> int:
        if who not in self._inside:
            self._inside[who] = self._passenger_class(self, who)
        agent, self._areas[who] = self._inside[who], area
        agent.cell = self._cells[area]
        names = self._facilities
        choice = agent._decide(
            [
                Option(names[index][0], names[index][1], walk_s, wait_s, value, completion)
                for index, walk_s, wait_s, value, completion in self._offers[:offers].tolist()
            ]
        )
        return self._facility_index[choice.facility] if choice else otherwise

    def _move_agents(self) -> None:
        inside, spots = whereabouts(self._floor, self._world)
        before, self._areas = self._areas, np.full(len(self._areas), OUTSIDE)
        self._areas[inside] = spots["area"]
        moved = np.flatnonzero(self._areas != before)
        for who, area in zip(moved.tolist(), self._areas[moved].tolist(), strict=True):
            if area == OUTSIDE:
                self._inside.pop(who).remove()
            else:
                self._inside[who].cell = self._cells[area]

    def _count(self, status: Status) -> int:
        return int(np.count_nonzero(self._world.passengers["status"] == status.value))
