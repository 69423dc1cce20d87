"""The terminal as a Mesa model: the compiled driver's rules, with agents to inspect and subclass."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cached_property, partial
from typing import Any

import mesa
import numpy as np
import pandas as pd
from mesa.model import RNGLike, SeedLike

from calibration.errors import InputError, Message, Setting
from calibration.storage.writing import PathLike
from terminal_sim.agents import Option, Passenger
from terminal_sim.behaviour.fit import Fit
from terminal_sim.continuous_model import ContinuousModel
from terminal_sim.domain.clock import TimeBins, local_time, moment_s
from terminal_sim.domain.counts import MEASURES, Measure
from terminal_sim.domain.errors import choices
from terminal_sim.domain.study import Study
from terminal_sim.engine import drivers
from terminal_sim.engine.preferences import Preferences, preferences_for
from terminal_sim.engine.rules import TABLES_ARE_FULL, TIME_IS_UP
from terminal_sim.engine.state import NEVER, NOBODY, OUTSIDE, Status
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.studies import load_study
from terminal_sim.jit import unchecked
from terminal_sim.metrics.missed import missed_flights, missed_table
from terminal_sim.metrics.present import people_table, queue_table, whereabouts
from terminal_sim.metrics.so_far import RunningMeter
from terminal_sim.metrics.totals import totals
from terminal_sim.metrics.visits import move_table, visit_table
from terminal_sim.metrics.waits import visits_of
from terminal_sim.scenarios.interventions import Interventions
from terminal_sim.space import AreaNetwork, move_passenger

STEP_S = 60.0


class TerminalModel(ContinuousModel):
    """One step is one minute of the study's period. Within a step, time is continuous.

    `run_for`, `run_until` and scheduled events also stop between two steps, at the nearest second. A copy,
    by `copy` or `pickle`, goes on exactly as the original does.

    Args:
        study: What `load_study` returned, or a folder or a name that it takes.
        scenario: The name of one of its scenarios, or a scenario file. Several combine.
        fit: Learned preferences and demand, or the folder that holds them.
        rewards: Preferences in place of a fit: a rewards.csv, or "paper".
        passenger_class: `Passenger` or a subclass.
        rng: Whatever `mesa.Model` takes. A whole number is the `seed`, and anything else draws one.

    Attributes:
        seed: The `seed` with which `run` gives the same visits, if the passengers are plain ones.
        grid: A `Network` with one cell for each area, keyed by its id.
        datacollector: It collects how many people are `inside`, have `boarded`, `missed` their flight or been
            `removed`, and whether the period is `finished`. With arrivals it also has those who have
            `exited`.
        notices: What the user should know about the inputs.
    """

    scenario = None
    """Mesa's own kind is not used. On a reset, SolaraViz would pass one in the place of ours."""
    _is_fast_forwarding = False

    def __init__(
        self,
        study: LoadedStudy | PathLike = "shuangliu",
        *,
        scenario: PathLike | Sequence[PathLike] | None = None,
        fit: Fit | Preferences | PathLike | None = None,
        rewards: PathLike | None = None,
        passenger_class: type[Passenger] = Passenger,
        rng: RNGLike | SeedLike | None = 0,
    ) -> None:
        super().__init__(rng=_checked_rng(rng))
        self.seed: int = self._seed
        self.scenario = None
        loaded = study if isinstance(study, Study) else load_study(study)
        chosen = loaded.scenario(scenario)
        self._preferences = preferences_for(Interventions(loaded, chosen).study(), fit, rewards)
        self._interventions = Interventions(self._preferences.with_usual_servers(loaded), chosen)
        self.study = self._interventions.study()
        self.notices = self.study.notices + self._preferences.notices
        self._engine = self._preferences.simulator(self.study)
        self._world = self._preferences.central.start(self._engine, self.seed)
        self._offers = drivers.new_offers(self._world)
        self._facilities = tuple((facility.id, facility.kind) for facility in self.study.terminal.facilities)
        self._facility_index = self.study.terminal.facility_index
        self._meters: dict[TimeBins, RunningMeter] = {}
        self._passenger_class = passenger_class
        self._inside: dict[int, Passenger] = {}
        self._entering = NOBODY
        """The passenger whose agent is being made."""
        self._areas = np.full(len(self._world.passengers), OUTSIDE)
        """By passenger, the area of their agent's cell."""

        if isinstance(passenger_class, type):  # it has a set also before the first passenger comes
            self.agents_by_type[passenger_class] = type(self.agents)([], self.random)
        self.grid = AreaNetwork(self.study.graph, self.random)
        self._cells = [self.grid[area] for area in self.study.terminal.area_index]
        self.datacollector = mesa.DataCollector(
            {
                "inside": _count_inside,
                "boarded": partial(_count, status=Status.BOARDED),
                "missed": partial(_count, status=Status.MISSED),
                "removed": partial(_count, status=Status.REMOVED),
                "finished": _is_finished,
            }
            | ({"exited": partial(_count, status=Status.EXITED)} if self.study.terminal.has_arrivals else {})
        )
        self._start()
        self.datacollector.collect(self)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        state.pop("_move_on", None)  # machine code
        return state

    def step(self) -> None:
        """Calls the agents' `step`, then their `advance`, and collects data. The minute has been played."""
        if self._is_fast_forwarding or self.study.start_s + (self.time - 1) * STEP_S >= self.study.end_s:
            return
        for method in ("step", "advance"):
            default = getattr(mesa.Agent, method)
            if any(getattr(kind, method) is not default for kind in self.agent_types):
                self.agents.do(method)
        self.datacollector.collect(self)

    def fast_forward(self, until: float) -> None:
        """Runs until a `time` in the compiled loop, which is many times faster than `run_until`.

        Meanwhile everyone chooses as a plain passenger does, no agent steps, and no data is collected.
        Scheduled events still happen, but the agents are brought up to date only at the end.
        """
        since_s = self._now_s
        self._is_fast_forwarding = True
        try:
            self.run_until(until)
        finally:
            self._is_fast_forwarding = False
        inside, _ = whereabouts(self._world)
        set_off_s = self._world.visits["set_off_s"][self._world.passengers["visit"][inside]]
        for who in inside[set_off_s >= since_s].tolist():
            if agent := self._agent_of(who):
                agent.last_options = []
                agent.last_choice = None
        self._move_agents()

    @property
    def now(self) -> datetime:
        """The terminal's local time."""
        return local_time(self._now_s, self.study.terminal.timezone)

    def passenger(self, number: int) -> Passenger | None:
        """Returns the agent with this number, while they are inside."""
        return self._inside.get(number)

    def people(self) -> pd.DataFrame:
        """Returns a row for each party inside.

        It has `passenger`, `party_size`, `status`, their `facility`, how many are `ahead` in its queue, and
        their innermost `area`. Those on a link have `walked` a share of it, `from_area` `to_area`.
        """
        return people_table(self.study.terminal, self._world, *whereabouts(self._world))

    def queues(self) -> pd.DataFrame:
        """Returns each facility's `servers`, `in_service` and `waiting`, and a newcomer's `wait_min`.

        At a reclaim, `waiting` counts those who wait for bags, and `wait_min` leaves the bags out.
        """
        return queue_table(self.study.terminal, self._world)

    def departures(self) -> dict[str, datetime]:
        """Returns the next departure of each flight that has yet to leave, with the delays so far."""
        return self._next_times("departure_s")

    def arrivals(self) -> dict[str, datetime]:
        """Returns the next arrival of each flight that has yet to reach its stand, with the delays so far."""
        return self._next_times("on_blocks_s")

    def measured(
        self, measure: Measure = "occupancy", interval_min: float = 5, origin: datetime | None = None
    ) -> pd.DataFrame:
        """Returns `occupancy`, `throughput` or `wait` so far, by interval and area.

        The intervals line up with `origin`, or else with midnight.
        """
        if measure not in MEASURES:
            raise InputError(f"The measure cannot be '{measure}'.", choices(measure, MEASURES))
        bins = self.study.time_bins(
            interval_min, moment_s(origin, self.study.terminal.timezone) if origin else None
        )
        if bins not in self._meters:
            self._meters[bins] = RunningMeter(self.study, bins)
        return self._meters[bins].table(self._world, measure)

    def visits(self, passenger: int | None = None) -> pd.DataFrame:
        """Returns the visit table so far, or one passenger's part of it."""
        visits = visits_of(self._world)
        own = None if passenger is None else visits[visits["passenger"] == passenger]
        return visit_table(self._engine, self._world, own)

    def moves(self) -> pd.DataFrame:
        """Returns each time so far that a party went `from_area` `to_area`."""
        return move_table(self._engine, self._world)

    def missed(self) -> pd.DataFrame:
        """Returns how many have missed each `flight` so far, by `cause` and by their `inbound` flight."""
        return missed_table(self.study, missed_flights(self.study, self._world))

    def totals(self) -> dict[str, float]:
        """Returns `passengers`, `boarded`, `missed` and `inside` so far, and each stage's and stop's figures.

        Once any of those passengers has been removed, there is also `removed`.
        """
        figures = totals(self.study, [self._world])
        accounted = sum(figures.get(name, 0) for name in ("boarded", "exited", "missed", "inside"))
        if removed := figures["passengers"] - accounted:
            figures["removed"] = removed
        return figures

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
        """Announce that a flight's next departure or arrival will be so many minutes later.

        An arrival must not have reached its stand yet. Its passengers may then miss their connections.
        """
        self._intervene(self._interventions.delay(flight, minutes, self._now_s))

    @property
    def changes(self) -> tuple[str, ...]:
        """The changes that have been made to the running model, in sentences."""
        return self._interventions.sentences

    def changes_as_scenario(self) -> str:
        """Returns those changes as the text of a scenario file.

        Run after the model's own scenario, it gives the visits of plain passengers of whom none is removed.
        """
        return self._interventions.as_file()

    def register_agent(self, agent: mesa.Agent) -> None:
        """Adds an agent. Passengers come only by the schedule, but agents of other kinds are welcome."""
        if isinstance(agent, Passenger):
            if agent.number == NOBODY or agent.number != self._entering:
                raise InputError(
                    "Passengers cannot be created by hand, because they come with the study's flights.",
                    "Add flights or growth in a scenario, and give a subclass as `passenger_class`.",
                )
            self._inside[agent.number] = agent
            self._entering = NOBODY
        super().register_agent(agent)

    def deregister_agent(self, agent: mesa.Agent) -> None:
        """Removes an agent. A passenger also leaves their queue, desk or seat, and never boards."""
        if isinstance(agent, Passenger) and self._inside.get(agent.number) is agent:
            if self._world.passengers["status"][agent.number] < Status.BOARDED.value:
                drivers.remove(self._world, agent.number)
            del self._inside[agent.number]
            self._place(agent, OUTSIDE)
        super().deregister_agent(agent)

    def reset_rng(self, rng: RNGLike | SeedLike | None = None) -> None:
        """Takes `rng` back to its first state. Another seed is refused, since no passenger would notice."""
        if rng is not None:
            raise _cannot_reseed()
        super().reset_rng()

    def reset_randomizer(self, seed: int | None = None) -> None:
        """Does the same for `random`."""
        if seed is not None:
            raise _cannot_reseed()
        super().reset_randomizer()

    @cached_property
    def _move_on(self) -> Callable[..., tuple[int, int, int, int]]:
        return unchecked(drivers.move_on, self._world, NOBODY, NOBODY, 0.0, self._offers)

    @property
    def _now_s(self) -> float:
        return float(self._world.clock["now_s"])

    def _next_times(self, field: str) -> dict[str, datetime]:
        times_s = self._world.flights[field].copy()
        for news in self._world.announcements[self._world.clock["announcements_made"] :]:
            if news["time_s"] <= self._now_s:  # a delay of this very moment, which the engine has yet to make
                times_s[news["flight"]] += news["delay_s"]
        found: dict[str, datetime] = {}
        ahead = np.flatnonzero((self._now_s < times_s) & (times_s < NEVER))
        for index in ahead[np.argsort(times_s[ahead], kind="stable")]:
            if (name := self._engine.flights[index].name) not in found:
                found[name] = local_time(times_s[index], self.study.terminal.timezone)
        return found

    def _intervene(self, interventions: Interventions) -> None:
        self._require_rest("changed")
        if _is_finished(self):
            raise InputError("The period is over, so nothing can be changed.", "Start again.")
        study = interventions.study()
        self._engine = self._preferences.simulator(study)
        self._interventions = interventions
        self.study = study
        self._world = self._engine.take_over(self._world)
        self._meters.clear()

    def _catch_up(self) -> None:
        until_s = min(self.study.start_s + round(self.time * STEP_S), self.study.end_s)
        if until_s <= self._now_s:
            return
        if self._is_fast_forwarding:
            self._world = drivers.play(self._world, until_s)
        else:
            self._ask_agents_until(until_s)
            self._move_agents()
        if _is_finished(self):
            self.running = False

    def _ask_agents_until(self, until_s: float) -> None:
        who = facility = NOBODY
        while True:
            who, facility, place, count = self._move_on(self._world, who, facility, until_s, self._offers)
            if who == TIME_IS_UP:
                break
            if who == TABLES_ARE_FULL:
                self._world = drivers.with_more_room(self._world)
                continue
            if choice := self._ask(who, self._world.floor.area_of_place.item(place), count):
                facility = self._facility_index[choice.facility]
            if who not in self._inside:  # they were removed while they chose
                who = NOBODY

    def _agent_of(self, who: int) -> Passenger | None:
        """Returns a passenger's agent, which is made if they are new. Its `__init__` may remove it."""
        if who not in self._inside:
            self._entering = who
            self._passenger_class(self, who)
        return self._inside.get(who)

    def _ask(self, who: int, area: int, offers: int) -> Option | None:
        agent = self._agent_of(who)
        if agent is None:
            return None
        self._place(agent, area)
        names = self._facilities
        return agent._decide(
            [
                Option(names[index][0], names[index][1], walk_s, wait_s, value, completion)
                for index, walk_s, wait_s, value, completion in self._offers[:offers].tolist()
                if value > -NEVER  # a stop may lead to none of the facilities that they have in mind
            ]
        )

    def _move_agents(self) -> None:
        inside, spots = whereabouts(self._world)
        areas = np.full(len(self._areas), OUTSIDE)
        areas[inside] = spots["area"]
        moved = np.flatnonzero(areas != self._areas)
        for who, area in zip(moved.tolist(), areas[moved].tolist(), strict=True):
            agent = self._inside.get(who)
            if agent is None:  # another's `remove` has taken them along
                continue
            if area == OUTSIDE:
                agent.remove()
            else:
                self._place(agent, area)

    def _place(self, agent: Passenger, area: int) -> None:
        if self._areas.item(agent.number) != area:
            self._areas[agent.number] = area
            move_passenger(agent, None if area == OUTSIDE else self._cells[area])


def _count_inside(model: TerminalModel) -> int:
    return int(model._world.passengers["size"][list(model._inside)].sum())


def _count(model: TerminalModel, status: Status) -> int:
    passengers = model._world.passengers
    return int(passengers["size"][passengers["status"] == status.value].sum())


def _is_finished(model: TerminalModel) -> bool:
    return model._now_s >= model.study.end_s


def _checked_rng(rng: RNGLike | SeedLike | None) -> RNGLike | SeedLike | None:
    """Returns what Mesa can be seeded with, which a NumPy integer is not."""
    try:
        np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            Message("{} cannot be {!r}.", Setting("rng"), rng),
            "Give a whole number from 0 up, None, or a NumPy Generator or SeedSequence.",
        ) from None
    return int(rng) if isinstance(rng, int | np.integer) else rng


def _cannot_reseed() -> InputError:
    return InputError(
        "A model's passengers are drawn when it is made, so a new seed would not change them.",
        "Make a new model with that `rng`. For draws of your own, set `model.rng` or seed `model.random`.",
    )
