"""A study and a scenario, ready to be run many times with other rewards and seeds."""

from collections.abc import Iterator, Mapping

import numpy as np

from calibration.errors import InputError, Message, Setting
from terminal_sim.behaviour.observation import MOST_STOPS, OPTION, REWARD, SCENE, Observation
from terminal_sim.behaviour.rewards import RewardTable, actions_of, rows_of
from terminal_sim.behaviour.tables import new_tables
from terminal_sim.domain.capacity import DECIMALS
from terminal_sim.domain.clock import midnight_s
from terminal_sim.domain.demand import AS_ASSUMED, CountError, DemandFactors, ZoneDemand
from terminal_sim.domain.parts import Behaviour, Facility
from terminal_sim.domain.study import Study
from terminal_sim.engine import chunks, events, packing
from terminal_sim.engine.arrivals import CALM, Demand, Surges, draw_passengers
from terminal_sim.engine.demand_packing import DemandPacker
from terminal_sim.engine.drivers import play
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.state import CLOCK, DETOUR, MOVE, NEVER, NOBODY, PASSENGER, VISIT, World
from terminal_sim.jit import Records
from terminal_sim.scenarios.applying import with_scenario
from terminal_sim.scenarios.scenario import Scenario

MOST_PASSENGERS = 250_000_000
MOST_AT_ONCE = 3_000_000
MOST_BELTS = 500
"""Of one reclaim. No more flights than that could need one at once."""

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
        self.flights = study.by_time
        self._fitted = fitted_demand or {}
        packer = DemandPacker(study, self._fitted)
        self._demand = packer.demand()
        self.expected_passengers = _expected_passengers(self._demand.cohorts)
        self._bucket_s = events.bucket_length_s(_peak_per_s(self._demand.cohorts))
        routes = packer.routes()
        terminal, layout = study.terminal, study.layout
        self._settings = packing.pack_settings(behaviour or terminal.behaviour)
        self._facilities = packing.pack_facilities(layout)
        self._changes = packing.pack_changes(study)
        self._detours = np.array(study.detours[1], DETOUR)
        self._announcements = packing.pack_announcements(self.flights)
        self._deadlines_s = packing.pack_deadlines(terminal, self.flights)
        self._flights = packing.pack_flights(study)
        self._floor = packing.pack_floor(study)
        self._areas = packing.pack_areas(terminal)
        self._service_factors, self._has_priority = packing.pack_treatment(study)
        self._legs, self._choices = packing.pack_legs(layout, routes[0], packer.route_classes())
        self._onward_s = np.array([[route.onward_s for route in in_layout] for in_layout in routes], ndmin=3)
        self._walks_s = np.array([walks.walk_s for detour in study.detours[0] for walks in detour.walks])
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
        surges: Surges = CALM,
    ) -> World:
        """Returns the world before anyone has come.

        With `varied_days`, demand and service times vary from day to day as much as the counts did. Without,
        demand follows the `surges`, which have a row for each fitted zone and a last one for everyone else.
        """
        if self.expected_passengers > MOST_AT_ONCE:
            raise _too_many(self.expected_passengers, f"and here a run holds {MOST_AT_ONCE:,}")
        surges = self._surges(seed) if varied_days else surges
        everyone = slice(None)
        passengers = draw_passengers(self._scaled_demand(factors), surges, key_of(seed), everyone)
        return chunks.joined(self._empty(rewards, service_s, seed if varied_days else None), passengers)

    def in_chunks(
        self,
        rewards: RewardTable,
        seed: int,
        *,
        varied_days: bool = False,
        service_s: ServiceTimes | None = None,
        factors: DemandFactors = AS_ASSUMED,
    ) -> Iterator[World]:
        """Yields the run of `run` in chunks, so that only a part of it is ever in memory.

        A caller who lets go of each chunk before asking for the next has only one in memory.
        """
        world = self._empty(rewards, service_s, seed if varied_days else None)
        surges = self._surges(seed) if varied_days else CALM
        demand = self._scaled_demand(factors)
        for cohorts, until_s in chunks.batches(demand, self.study.end_s):
            world = chunks.joined(world, draw_passengers(demand, surges, key_of(seed), cohorts))
            world = play(world, until_s)
            if until_s < self.study.end_s:
                chunk, world = chunks.split(world)
                yield chunk
                del chunk
        yield world

    def _scaled_demand(self, factors: DemandFactors) -> Demand:
        cohorts = self._demand.cohorts.copy()
        cohorts["per_seat"][cohorts["is_scaled"]] *= factors.passengers
        usual_s = self._demand.show_up_s
        longest_s = max(usual_s.max(), self.study.longest_lead_s)  # the period begins no earlier
        return self._demand._replace(
            cohorts=cohorts, show_up_s=np.minimum(factors.show_up * usual_s, longest_s)
        )

    def _empty(self, rewards: RewardTable, service_s: ServiceTimes | None, varied_seed: int | None) -> World:
        if rewards.actions != self.actions:
            raise ValueError("the reward table is for another terminal")
        table = np.zeros(len(rewards.mu), REWARD)
        table["mu"], table["sigma"] = rewards.mu, rewards.sigma
        clock = np.zeros(1, CLOCK)
        clock["now_s"] = clock["changed_s"] = clock["diverted_s"] = -NEVER
        clock["pending_s"] = NEVER
        clock["buckets_a_s"] = 1 / self._bucket_s
        clock["first_due"] = NOBODY
        facilities = self._facilities.copy()
        for name, usual_s in (service_s or {}).items():
            facility = facilities[self.study.terminal.facility_index[name]]
            facility["usual_international_s"] *= usual_s / facility["usual_s"]
            facility["usual_s"] = usual_s
        most_options = int((self._legs["end"] - self._legs["first"]).max(initial=0)) + MOST_STOPS
        options = np.zeros(most_options, OPTION)
        return World(
            clock=clock[0],
            passengers=np.empty(0, PASSENGER),
            facilities=facilities,
            calendar=events.empty_calendar(self._bucket_s),
            visits=np.empty(0, VISIT),
            moves=np.empty(0, MOVE),
            undecided=np.empty(0, np.uint32),
            observation=Observation(np.zeros(1, SCENE)[0], self._settings, options, table, self._walks_s),
            glances=np.zeros(most_options),
            tables=new_tables(most_options),
            flights=self._flights.copy(),
            areas=self._areas.copy(),
            belts_free_s=np.full((facilities["belts"].max() + 1, MOST_BELTS), -NEVER),
            changes=self._changes if varied_seed is None else self._varied_changes(varied_seed),
            detours=self._detours,
            announcements=self._announcements,
            deadlines_s=self._deadlines_s,
            floor=self._floor,
            classes=self._demand.classes,
            has_priority=self._has_priority,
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

    def _varied_changes(self, seed: int) -> Records:
        """Returns the changes with service times that vary, drawn by facility and date."""
        days = self.study.days
        changes = self._changes.copy()
        for index, facility in enumerate(self.study.terminal.facilities):
            variation = facility.pace.variation
            if variation != CountError() or facility.pace.elasticity_sd:
                factors = np.concatenate(
                    [
                        variation.factors(np.random.default_rng(key_of(seed, "pace", facility.id, day)))
                        for day in days
                    ]
                ).round(DECIMALS)
                own = np.flatnonzero(changes["facility"] == index)
                hours = (changes["time_s"][own] - midnight_s(days[0], self.study.terminal.timezone)) / 3600
                factors = factors[hours.clip(0, len(factors) - 1).astype(int)]
                factors *= _elasticity_factors(facility, changes["servers"][own], seed)
                for field in ("fixed_s", "factor"):
                    changes[field][own] *= factors
        return changes


def _elasticity_factors(facility: Facility, servers: np.ndarray, seed: int) -> np.ndarray:
    """Returns the factors on a service time that a draw of the facility's elasticity makes."""
    pace = facility.pace
    rng = np.random.default_rng(key_of(seed, "elasticity", facility.id))
    drawn = np.clip(rng.normal(pace.elasticity, pace.elasticity_sd), 0, 1)
    relative = np.maximum(1, servers) / (pace.at_servers or max(1, facility.servers))
    return (relative ** (pace.elasticity - drawn)).round(DECIMALS)


def _expected_passengers(cohorts: Records) -> float:
    """Returns how many passengers to expect. Refuses more than a run, or a day of it, can hold."""
    expected = cohorts["seats"] * cohorts["per_seat"]
    by_day = np.bincount(np.unique(cohorts["time_s"] // 86_400, return_inverse=True)[1], expected)
    if by_day.max(initial=0) > MOST_AT_ONCE:
        raise InputError(
            f"That is {by_day.max():,.0f} passengers in one day, and the limit is {MOST_AT_ONCE:,}.",
            "Check the flights' dates and seats, and any growth.",
        )
    if expected.sum() > MOST_PASSENGERS:
        raise _too_many(expected.sum(), f"and one run holds {MOST_PASSENGERS:,}")
    return expected.sum()


def _peak_per_s(cohorts: Records) -> float:
    """Returns roughly how many passengers come in a second of the busiest two hours."""
    periods = np.unique(cohorts["time_s"] // 7200, return_inverse=True)[1]
    return np.bincount(periods, cohorts["seats"] * cohorts["per_seat"]).max(initial=0) / 7200


def _too_many(passengers: float, limit: str) -> InputError:
    remedy = Message("Narrow the period with {} and {}.", Setting("first_day"), Setting("last_day"))
    return InputError(f"That is {passengers:,.0f} passengers, {limit}.", remedy)
