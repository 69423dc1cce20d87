"""The passenger as a Mesa agent."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from mesa.discrete_space import CellAgent

from terminal_sim.behaviour.maxq import TIE
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.engine.random_streams import Purpose, key_of, normal, subkey
from terminal_sim.engine.state import Status

if TYPE_CHECKING:
    from terminal_sim.model import TerminalModel


class Option(NamedTuple):
    """A facility that a passenger may go to next."""

    facility: str
    kind: str
    walk_s: float
    wait_s: float
    """What they expect, from the queue that they see."""
    value: float
    """Their own MAXQ value, V + C, in minutes."""
    completion: float
    """C: the part of that which they expect from the rest of the stage."""


class Passenger(CellAgent):
    """In the model from the terminal's door until boarding or giving up. `cell` is the innermost area.

    Subclass it and override `choose` to change what passengers do.
    """

    model: "TerminalModel"

    def __init__(self, model: "TerminalModel", number: int) -> None:
        super().__init__(model)
        self.number = number
        """Their `passenger` in the visit table."""
        self.last_options: list[Option] = []
        self.last_choice: Option | None = None
        """Both are empty if everything was closed when they last looked."""
        self._record = model._world.passengers[number]

    def choose(self, options: list[Option]) -> Option:
        """Pick where to go next. Every option is open, can be reached, and leaves time for the flight."""
        best = max(option.value for option in options)
        return next(option for option in options if option.value >= best - TIE)

    @property
    def flight(self) -> str:
        return self.model._simulator.flights[self._record["flight"]].name

    @property
    def type(self) -> str:
        return self.model.study.terminal.passenger_types[self._record["type"]].id

    @property
    def tastes(self) -> dict[str, float]:
        """For free time, short queues and each kind of stop: standard deviations above the average."""
        key, terminal = self._record["key"], self.model.study.terminal
        with np.errstate(over="ignore"):  # keys are meant to wrap round
            return {
                "free time": float(normal(key, Purpose.TASTE_FOR_TIME)),
                "short queues": float(normal(key, Purpose.TASTE_FOR_QUEUE)),
            } | {
                kind: float(normal(subkey(key, key_of(kind)), Purpose.TASTE_FOR_KIND))
                for kind in filter(terminal.of_kind, STOP_KINDS)
            }

    @property
    def free_time_min(self) -> float:
        """Until their flight leaves."""
        world = self.model._world
        return float(world.flights[self._record["flight"]]["departure_s"] - world.clock["now_s"]) / 60

    @property
    def stage(self) -> str:
        return self.model.study.terminal.stages[self._record["stage"]].id

    @property
    def status(self) -> str:
        """choosing, walking, seated, queueing, in_service, passing, boarded or missed."""
        return Status(self._record["status"]).name.lower()

    def _decide(self, options: list[Option]) -> Option | None:
        choice = self.choose(list(options)) if options else None
        if options and choice not in options:
            raise ValueError(f"choose() must return one of the options that it was given, not {choice!r}")
        self.last_options, self.last_choice = options, choice
        return choice
