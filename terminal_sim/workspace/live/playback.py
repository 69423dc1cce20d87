"""One run that can be looked at, at any moment and in any order.

A change acts only from its own moment on, so a run that has it from the start has the same past. The run is
therefore made once to its end, for the tracks. A second model stands at the moment on show, for the figures.
"""

import weakref
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple
from uuid import uuid4

import numpy as np

from terminal_sim.agents import Option, Passenger
from terminal_sim.behaviour.fit import Fit
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.metrics.waits import visits_of
from terminal_sim.model import STEP_S, TerminalModel
from terminal_sim.report.places import area_names, facility_names
from terminal_sim.workspace.live.explanation import Choice, Weighed
from terminal_sim.workspace.live.floor import Floor
from terminal_sim.workspace.live.tracks import Tracks, first_crowd_s

PROGRESS_STEP_S = 3 * 3600
FIRST_CROWD = 10
"""The clock starts when so many parties are inside, as nobody wants to watch an empty terminal."""


class Followed(NamedTuple):
    """What is known of a party over their whole stay."""

    number: int
    journey: str
    flight: str
    inbound: str | None
    party_size: int
    traits: dict[str, str]
    tastes: dict[str, float]
    choices: list[Choice]


class Playback:
    """A study that its scenarios and changes have been applied to. Its models end with it.

    Use it from one thread, but for `tracks`.

    Args:
        progress: Told the share of the period that has been simulated.
    """

    def __init__(
        self,
        study: LoadedStudy,
        fit: Fit | None,
        seed: int,
        progress: Callable[[float], None] = lambda _: None,
    ) -> None:
        self.id = uuid4().hex
        self._loaded = study
        self._fit = fit
        self._seed = seed
        self.finished = self._new_model()
        self.study = self.finished.study
        for time_s in np.arange(study.start_s, study.end_s, PROGRESS_STEP_S):
            progress((time_s - study.start_s) / (study.end_s - study.start_s))
            _fast_forward(self.finished, time_s + PROGRESS_STEP_S)
        self._world = self.finished._world
        self.floor = Floor(self.study.terminal)
        self.tracks = Tracks(self._world, self.floor)
        self.area_names = area_names(self.study.terminal)
        self.facility_names = facility_names(self.study.terminal)
        self._model: TerminalModel | None = None
        self._followed: Followed | None = None

    @cached_property
    def opening_s(self) -> int:
        """The first whole minute at which there is something to see."""
        crowd_s = first_crowd_s(self._world, FIRST_CROWD) or first_crowd_s(self._world, 1) or 0
        return int(np.clip(60 * (crowd_s // 60 + 1), self.study.start_s, self.study.end_s))

    def model_at(self, time_s: float) -> TerminalModel:
        """Returns the model at a moment. Going back starts a new one, so an earlier answer is then void."""
        time_s = max(time_s, self.study.start_s)
        if time_s >= self.study.end_s:
            return self.finished
        if self._model and self._model.now.timestamp() > time_s:
            _discard(self._model)
            self._model = None
        if not self._model:
            self._model = self._new_model()
        _fast_forward(self._model, time_s)
        return self._model

    def key_of(self, passenger: int) -> str | None:
        keys = self._world.passengers["key"]
        return str(keys[passenger]) if 0 <= passenger < len(keys) else None

    def passenger_with(self, key: str | None) -> int | None:
        """Returns the number of the passenger who has a key, if they come in at all."""
        if not key or not key.isdecimal() or int(key) >= 2**64:
            return None
        passengers = self._world.passengers
        found = np.flatnonzero((passengers["key"] == np.uint64(key)) & (passengers["visit"] >= 0))
        return int(found[0]) if len(found) else None

    def newest_passenger(self, time_s: float) -> int | None:
        """Returns the last to have come in of those who are inside at a moment."""
        inside = self.model_at(time_s).people()["passenger"]
        return int(inside.iloc[-1]) if len(inside) else None

    def followed(self, passenger: int) -> Followed:
        if self._followed is None or self._followed.number != passenger:
            self._followed = self._follow(passenger)
        return self._followed

    def _follow(self, number: int) -> Followed:
        """Runs the period again, and stops the fast forward for each second in which they set off."""
        agents: list[Passenger] = []
        choices: list[Choice] = []

        class Watched(Passenger):
            def __init__(self, model: TerminalModel, own_number: int) -> None:
                super().__init__(model, own_number)
                if own_number == number:
                    agents.append(self)

            def choose(self, options: list[Option]) -> Option:
                chosen = super().choose(options)
                if self.number == number:
                    choices.append(_choice(self, options, chosen))
                return chosen

        model = self._new_model(Watched)
        visits = visits_of(self._world)
        for second in np.unique(np.floor(visits["set_off_s"][visits["passenger"] == number])):
            if second >= self.study.start_s:
                _fast_forward(model, second)
                model.run_until((second + 1 - self.study.start_s) / STEP_S)
        own = agents[0]
        facts = (own.journey, own.flight, own.inbound, own.party_size, own.traits, own.tastes)
        _discard(model)
        return Followed(number, *facts, choices)

    def _new_model(self, passenger_class: type[Passenger] = Passenger) -> TerminalModel:
        model = TerminalModel(self._loaded, fit=self._fit, passenger_class=passenger_class, rng=self._seed)
        weakref.finalize(self, _discard, model)
        return model


def _fast_forward(model: TerminalModel, time_s: float) -> None:
    until = (min(time_s, model.study.end_s) - model.study.start_s) / STEP_S
    if until > model.time:
        model.fast_forward(until)


def _discard(model: TerminalModel) -> None:
    """Frees a model's tables now. It refers to itself, so Python would keep them until a rare collection."""
    model.__dict__ = {}


def _choice(agent: Passenger, options: list[Option], chosen: Option) -> Choice:
    """Returns the choice that an agent is making, with the onward walks that its options leave out."""
    world = agent.model._world
    facilities = agent.model.study.terminal.facilities
    seen = world.observation.options[: world.observation.scene["options"]]
    onward_s = {facilities[own["facility"]].id: float(own["onward_s"]) for own in seen}

    def weighed(option: Option) -> Weighed:
        walk_s = option.walk_s + onward_s[option.facility]
        return Weighed(
            option.facility, option.kind, walk_s / 60, option.wait_s / 60, option.completion, option.value
        )

    time_s = float(world.clock["now_s"])
    return Choice(time_s, agent.free_time_min, tuple(map(weighed, options)), weighed(chosen))
