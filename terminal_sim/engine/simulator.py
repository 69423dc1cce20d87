"""A study and a scenario, ready to be run many times with other rewards and seeds."""

from collections.abc import Mapping

import numpy as np

from _plumbing.errors import InputError
from terminal_sim.behaviour.maxq import new_tables
from terminal_sim.behaviour.outlook import MOST_STOPS, OPTION, REWARD, SCENE, Outlook
from terminal_sim.behaviour.rewards import RewardTable, actions_of, rows_of
from terminal_sim.engine import packing
from terminal_sim.engine.arrivals import CALM, Surges, draw_passengers
from terminal_sim.engine.draws import key_of
from terminal_sim.engine.drivers import play
from terminal_sim.engine.state import CLOCK, DETOUR, EVENT, NEVER, VISIT, World
from terminal_sim.study.altering import under
from terminal_sim.study.clock import midnight_s
from terminal_sim.study.demand import ZoneDemand
from terminal_sim.study.parts import Behaviour
from terminal_sim.study.scenario import Scenario
from terminal_sim.study.study import Study

MAX_PASSENGERS = 20_000_000

type ServiceTimes = Mapping[str, float]
"""By facility id, in place of the terminal file's. The international one keeps its proportion."""


class Simulator:
    """Holds only what no run changes, so threads can share it."""

    def __init__(
        self,
        study: Study,
        scenario: Scenario | None = None,
        behaviour: Behaviour | None = None,
        fitted_demand: Mapping[str, ZoneDemand] | None = None,
    ) -> None:
        self.study = study = under(study, scenario or Scenario())
        """As the scenario leaves it."""
        self.actions = actions_of(study.layout)
        self.flights = study.by_departure
        self._fitted = fitted_demand or {}
        self._demand, routes = packing.pack_demand(study, self.flights, self._fitted)
        if (expected := self._demand.flights["seats"] @ self._demand.flights["per_seat"]) > MAX_PASSENGERS:
            raise InputError(
                f"That is {expected:,.0f} passengers, and one run holds {MAX_PASSENGERS:,}. "
                "Narrow the period with --from and --to."
            )
        terminal, layout = study.terminal, study.layout
        self._settings = packing.pack_settings(behaviour or terminal.behaviour)
        self._facilities = packing.pack_facilities(layout)
        self._changes = packing.pack_changes(study)
        self._detours = np.array(study.detours[1], DETOUR)
        self._announcements = packing.pack_announcements(self.flights)
        self._deadlines_s = packing.pack_deadlines(terminal, self.flights)
        self._paces, self._service_factors = packing.pack_types(terminal)
        self._legs, self._choices = packing.pack_legs(terminal, routes[0])
        self._onward_s = np.array([[route.onward_s for route in in_layout] for in_layout in routes])
        self._walks_s = np.array([one.walk_s for one in study.detours[0]])
        self._first_row = np.full((len(terminal.stages), len(terminal.facilities)), -1)
        for action, rows in zip(layout.actions(), rows_of(self.actions).values(), strict=True):
            self._first_row[action] = rows.start
        stops = np.flatnonzero(self._facilities["kind_bit"])
        ranks = np.argsort(layout.walk_s[:, layout.front[stops]], axis=1, kind="stable")
        self._stops_by_distance = np.ascontiguousarray(stops[ranks], dtype=np.uint32)

    def run(
        self,
        rewards: RewardTable,
        seed: int,
        *,
        real_days: bool = False,
        service_s: ServiceTimes | None = None,
    ) -> World:
        """The world at the end of the study's period, by the compiled driver."""
        return play(self.start(rewards, seed, real_days=real_days, service_s=service_s), self.study.end_s)

    def start(
        self,
        rewards: RewardTable,
        seed: int,
        *,
        real_days: bool = False,
        service_s: ServiceTimes | None = None,
    ) -> World:
        """The world before anyone has come. With `real_days`, demand strays as far as the counts did."""
        if rewards.actions != self.actions:
            raise ValueError("the reward table is for another terminal")
        passengers = draw_passengers(self._demand, self._surges(seed) if real_days else CALM, key_of(seed))
        table = np.zeros(len(rewards.mu), REWARD)
        table["mu"], table["sigma"] = rewards.mu, rewards.sigma
        clock = np.zeros(1, CLOCK)
        clock["now_s"] = clock["changed_s"] = clock["diverted_s"] = -NEVER
        facilities = self._facilities.copy()
        for name, usual_s in (service_s or {}).items():
            facility = facilities[self.study.terminal.facility_index[name]]
            facility["usual_international_s"] *= usual_s / facility["usual_s"]
            facility["usual_s"] = usual_s
        most_options = int((self._legs["end"] - self._legs["first"]).max()) + MOST_STOPS
        options = np.zeros(most_options, OPTION)
        return World(
            clock=clock[0],
            passengers=passengers,
            facilities=facilities,
            events=np.empty(len(passengers) + 1, EVENT),
            visits=np.empty(len(passengers) * (self._legs.shape[1] + 3) + 1, VISIT),
            undecided=np.empty(len(passengers), np.int32),
            outlook=Outlook(np.zeros(1, SCENE)[0], self._settings, options, table, self._walks_s),
            tables=new_tables(most_options),
            flights=self._demand.flights.copy(),
            changes=self._changes,
            detours=self._detours,
            announcements=self._announcements,
            deadlines_s=self._deadlines_s,
            paces=self._paces,
            service_factors=self._service_factors,
            legs=self._legs,
            choices=self._choices,
            onward_s=self._onward_s,
            first_row=self._first_row,
            stops_by_distance=self._stops_by_distance,
        )

    def take_over(self, world: World) -> World:
        """A run under way, with this simulator's timetable from now on. Until now the two must agree."""
        clock = world.clock
        clock["changes_made"] = np.searchsorted(self._changes["time_s"], clock["now_s"])
        clock["announcements_made"] = np.searchsorted(self._announcements["time_s"], clock["now_s"])
        clock["deadlines_passed"] = np.searchsorted(self._deadlines_s, clock["now_s"])
        return world._replace(
            changes=self._changes, announcements=self._announcements, deadlines_s=self._deadlines_s
        )

    def _surges(self, seed: int) -> Surges:
        """Keyed by zone and date, so that a day is the same whichever others are run with it."""
        zone, days = self.study.terminal.timezone, self.study.days
        factors = np.ones((len(self._fitted) + 1, len(days), 24))
        for row, (name, demand) in enumerate(self._fitted.items()):
            factors[row] = [
                demand.error.factors(np.random.default_rng(key_of(seed, name, day))) for day in days
            ]
        return Surges(midnight_s(days[0], zone), factors.reshape(len(factors), -1))
