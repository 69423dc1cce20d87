"""A study and a scenario, ready to be run many times with other rewards and seeds."""

from collections.abc import Iterator, Mapping

import numpy as np

from calibration.errors import InputError, Message, Setting
from terminal_sim.behaviour.maxq import new_tables
from terminal_sim.behaviour.observation import MOST_STOPS, OPTION, REWARD, SCENE, Observation
from terminal_sim.behaviour.rewards import RewardTable, actions_of, rows_of
from terminal_sim.domain.clock import midnight_s
from terminal_sim.domain.demand import AS_ASSUMED, DemandFactors, ZoneDemand
from terminal_sim.domain.parts import Behaviour
from terminal_sim.domain.study import Study
from terminal_sim.engine import chunks, packing
from terminal_sim.engine.arrivals import CALM, Demand, Surges, draw_passengers
from terminal_sim.engine.drivers import play
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.state import CLOCK, DETOUR, EVENT, NEVER, PASSENGER, VISIT, World
from terminal_sim.jit import Records
from terminal_sim.scenarios.applying import with_scenario
from terminal_sim.scenarios.scenario import Scenario

MOST_PASSENGERS = 50_000_000
MOST_AT_ONCE = 3_000_000

type ServiceTimes = Mapping[str, float]
"""By facility id, in place of the terminal file's. The international one keeps its proportion."""


class Simulator:
    """Runs a study. It holds only what no run changes, so threads can share it."""

    def __init__(
        self,
        study: Study,
        scenario: Scenario | None = None,
        behaviour: Behaviour | None = None,
        fitted_demand: Mapping[str, ZoneDemand] | None = None,
    ) -> None:
        self.study = study = with_scenario(study, scenario or Scenario())
        """As the scenario leaves it."""
        self.actions = actions_of(study.layout)
        self.flights = study.by_departure
        self._fitted = fitted_demand or {}
        self._demand, routes = packing.pack_demand(study, self.flights, self._fitted)
        self.expected_passengers = _expected_passengers(self._demand.flights)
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
        self._walks_s = np.array([detour.walk_s for detour in study.detours[0]])
        self._first_row = np.full((len(terminal.stages), len(terminal.facilities)), -1)
        for action, rows in zip(layout.actions(), rows_of(self.actions).values(), strict=True):
            self._first_row[action] = rows.start
        self._stops_by_distance = packing.pack_stops(layout)

    def run(
        self,
        rewards: RewardTable,
        seed: int,
        *,
        varied_days: bool = False,
        service_s: ServiceTimes | None = None,
        factors: DemandFactors = AS_ASSUMED,
    ) -> World:
        """Returns the world at the end of the study's period, run by the compiled driver."""
        world = self.start(rewards, seed, varied_days=varied_days, service_s=service_s, factors=factors)
        return play(world, self.study.end_s)

    def start(
        self,
        rewards: RewardTable,
        seed: int,
        *,
        varied_days: bool = False,
        service_s: ServiceTimes | None = None,
        factors: DemandFactors = AS_ASSUMED,
    ) -> World:
        """Returns the world before anyone has come.

        With `varied_days`, demand varies from day to day as much as the counts did.
        """
        if self.expected_passengers > MOST_AT_ONCE:
            raise _too_many(self.expected_passengers, f"and here a run holds {MOST_AT_ONCE:,}")
        surges = self._surges(seed) if varied_days else CALM
        everyone = slice(0, len(self.flights))
        passengers = draw_passengers(self._scaled_demand(factors), surges, key_of(seed), everyone)
        return chunks.joined(self._empty(rewards, service_s), passengers)

    def in_chunks(
        self,
        rewards: RewardTable,
        seed: int,
        *,
        varied_days: bool = False,
        service_s: ServiceTimes | None = None,
        factors: DemandFactors = AS_ASSUMED,
    ) -> Iterator[World]:
        """Yields the run of `run` in chunks, so that only a part of it is ever in memory."""
        world = self._empty(rewards, service_s)
        surges = self._surges(seed) if varied_days else CALM
        demand = self._scaled_demand(factors)
        for flights, until_s in chunks.batches(demand, self.study.end_s):
            world = chunks.joined(world, draw_passengers(demand, surges, key_of(seed), flights))
            world = play(world, until_s)
            if until_s < self.study.end_s:
                chunk, world = chunks.split(world)
                yield chunk
        yield world

    def _scaled_demand(self, factors: DemandFactors) -> Demand:
        flights = self._demand.flights.copy()
        # Beside fitted demand, the factor mends its counters' miscount, which no other zone has.
        is_scaled = flights["zone"] < len(self._fitted) if self._fitted else slice(None)
        flights["per_seat"][is_scaled] *= factors.passengers
        usual_s = self._demand.show_up_s
        longest_s = max(usual_s.max(), self.study.longest_lead_s)  # the period begins no earlier
        return self._demand._replace(
            flights=flights, show_up_s=np.minimum(factors.show_up * usual_s, longest_s)
        )

    def _empty(self, rewards: RewardTable, service_s: ServiceTimes | None) -> World:
        if rewards.actions != self.actions:
            raise ValueError("the reward table is for another terminal")
        table = np.zeros(len(rewards.mu), REWARD)
        table["mu"], table["sigma"] = rewards.mu, rewards.sigma
        clock = np.zeros(1, CLOCK)
        clock["now_s"] = clock["changed_s"] = clock["diverted_s"] = -NEVER
        clock["pending_s"] = NEVER
        facilities = self._facilities.copy()
        for name, usual_s in (service_s or {}).items():
            facility = facilities[self.study.terminal.facility_index[name]]
            facility["usual_international_s"] *= usual_s / facility["usual_s"]
            facility["usual_s"] = usual_s
        most_options = int((self._legs["end"] - self._legs["first"]).max()) + MOST_STOPS
        options = np.zeros(most_options, OPTION)
        return World(
            clock=clock[0],
            passengers=np.empty(0, PASSENGER),
            facilities=facilities,
            events=np.empty(0, EVENT),
            visits=np.empty(0, VISIT),
            undecided=np.empty(0, np.int32),
            observation=Observation(np.zeros(1, SCENE)[0], self._settings, options, table, self._walks_s),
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
        """Returns a run under way with this simulator's timetable from now on.

        Until now the two must agree.
        """
        clock = world.clock
        clock["changes_made"] = np.searchsorted(self._changes["time_s"], clock["now_s"])
        clock["announcements_made"] = np.searchsorted(self._announcements["time_s"], clock["now_s"])
        clock["deadlines_passed"] = np.searchsorted(self._deadlines_s, clock["now_s"])
        return world._replace(
            changes=self._changes, announcements=self._announcements, deadlines_s=self._deadlines_s
        )

    def _surges(self, seed: int) -> Surges:
        """Draws the surges by zone and date, so that a day is the same whichever others are run with it."""
        zone = self.study.terminal.timezone
        days = self.study.days
        factors = np.ones((len(self._fitted) + 1, len(days), 24))
        for row, (name, demand) in enumerate(self._fitted.items()):
            factors[row] = [
                demand.error.factors(np.random.default_rng(key_of(seed, name, day))) for day in days
            ]
        return Surges(midnight_s(days[0], zone), factors.reshape(len(factors), -1))


def _expected_passengers(flights: Records) -> float:
    """Returns how many passengers to expect. Refuses more than a run, or a day of it, can hold."""
    expected = flights["seats"] * flights["per_seat"]
    by_day = np.bincount(np.unique(flights["scheduled_s"] // 86_400, return_inverse=True)[1], expected)
    if by_day.max(initial=0) > MOST_AT_ONCE:
        raise InputError(
            f"That is {by_day.max():,.0f} passengers in one day, and the limit is {MOST_AT_ONCE:,}.",
            "Check the flights' dates and seats, and any growth.",
        )
    if expected.sum() > MOST_PASSENGERS:
        raise _too_many(expected.sum(), f"and one run holds {MOST_PASSENGERS:,}")
    return expected.sum()


def _too_many(passengers: float, limit: str) -> InputError:
    remedy = Message("Narrow the period with {} and {}.", Setting("first_day"), Setting("last_day"))
    return InputError(f"That is {passengers:,.0f} passengers, {limit}.", remedy)
