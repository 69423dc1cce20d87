"""The terminal as a Mesa model: the compiled driver's rules, with agents to inspect and subclass."""

from collections.abc import Sequence
from datetime import datetime

import mesa
import numpy as np
import pandas as pd
from mesa.discrete_space import Network

from terminal_sim.agents import Passenger
from terminal_sim.engine import drivers
from terminal_sim.engine.rules import TIME_IS_UP, VISITS_ARE_FULL
from terminal_sim.engine.state import Status
from terminal_sim.files import PathLike
from terminal_sim.fitting.fit import Fit
from terminal_sim.fitting.preferences import preferences_for
from terminal_sim.results.floor import floor_of, locate
from terminal_sim.results.visits import totals, visit_table
from terminal_sim.study.altering import under, with_room_for
from terminal_sim.study.clock import local_time
from terminal_sim.study.loading import load_study
from terminal_sim.study.study import Study

STEP_S = 60.0


class TerminalModel(mesa.Model):
    """One step is one minute of the study's period. Within a step, time is continuous.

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
    """

    def __init__(
        self,
        study: Study | PathLike = "shuangliu",
        *,
        scenario: PathLike | Sequence[PathLike] | None = None,
        fit: Fit | PathLike | None = None,
        rewards: PathLike | None = None,
        passenger_class: type[Passenger] = Passenger,
        rng: int = 0,
    ) -> None:
        super().__init__(rng=int(rng))
        loaded = study if isinstance(study, Study) else load_study(study)
        chosen = loaded.scenario(scenario)
        self.study = under(with_room_for(loaded, [chosen]), chosen)
        preferences = preferences_for(self.study, fit, rewards)
        self._simulator = preferences.simulator(self.study)
        self._world = preferences.central.start(self._simulator, rng)
        self._floor = floor_of(self.study)
        self._passenger_class = passenger_class
        self._inside: dict[int, Passenger] = {}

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
        self._play_until(self.study.start_s)

    def step(self) -> None:
        if self.running:
            self._play_until(min(self.study.start_s + self.time * STEP_S, self.study.end_s))

    @property
    def now(self) -> datetime:
        """The terminal's local time."""
        return local_time(self._world.clock["now_s"], self.study.terminal.timezone)

    def visits(self) -> pd.DataFrame:
        """The visit table so far: one row for each trip to a facility."""
        return visit_table(self._simulator, self._world)

    def totals(self) -> dict[str, float]:
        """`passengers`, `boarded`, `missed` and `inside` so far, and each stage's and stop's figures."""
        return totals(self.study.terminal, self._world)

    def _play_until(self, until_s: float) -> None:
        while True:
            who, facility = drivers.next_choice(self._world, until_s)
            if who == TIME_IS_UP:
                break
            if who == VISITS_ARE_FULL:
                self._world = drivers.with_more_room(self._world)
            else:
                drivers.apply(
                    self._world, who, self._ask(who) if self._world.outlook.scene["options"] else facility
                )
        self._move_agents(until_s)
        self.datacollector.collect(self)
        self.running = until_s < self.study.end_s

    def _ask(self, who: int) -> int:
        passenger = self._agent(who)
        passenger.cell = self._cells[self._floor.area_of_place[self._world.outlook.scene["place"]]]
        options = passenger._options()
        choice = passenger.choose(list(options))
        if choice not in options:
            raise ValueError(f"choose() must return one of the options that it was given, not {choice!r}")
        return self.study.terminal.facility_index[choice.facility]

    def _agent(self, who: int) -> Passenger:
        if who not in self._inside:
            self._inside[who] = self._passenger_class(self, who)
        return self._inside[who]

    def _move_agents(self, now_s: float) -> None:
        passengers = self._world.passengers
        present = np.flatnonzero(
            (passengers["status"] > Status.EXPECTED) & (passengers["status"] < Status.BOARDED)
        )
        areas = np.empty(len(present), dtype=int)
        locate(self._floor, self._world.visits[passengers["visit"][present]], now_s, areas)
        for who in sorted(self._inside.keys() - set(present.tolist())):
            self._inside.pop(who).remove()
        for who, area in zip(present.tolist(), areas.tolist(), strict=True):
            self._agent(who).cell = self._cells[area]

    def _count(self, status: Status) -> int:
        return int(np.sum(self._world.passengers["status"] == status))
