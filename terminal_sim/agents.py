"""The passenger as a Mesa agent."""

from typing import TYPE_CHECKING, NamedTuple, NoReturn

import numpy as np
from mesa.discrete_space import Cell, CellAgent

from calibration.errors import InputError
from terminal_sim.behaviour.tables import TIE
from terminal_sim.domain.classes import PassengerClass
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.engine.random_streams import Purpose, key_of, normal, normal_for
from terminal_sim.engine.state import NEVER, NOBODY, Status
from terminal_sim.jit import Record

if TYPE_CHECKING:
    from terminal_sim.model import TerminalModel


class Option(NamedTuple):
    """A facility that a passenger may go to next."""

    facility: str
    """The facility's id."""
    kind: str
    """Its kind, such as security or shop."""
    walk_s: float
    """How long the walk there takes."""
    wait_s: float
    """The wait that they expect there, from the queue that they see."""
    value: float
    """What it is worth to this passenger, in minutes. It is MAXQ's V + C."""
    completion: float
    """The part of that value which they expect from the rest of the stage. It is MAXQ's C."""


class Passenger(CellAgent):
    """A passenger is in the model from the terminal's door until boarding, an exit, giving up or `remove()`.

    One agent stands for a whole party, whose members do everything together.

    Subclass it, and override `choose` to change where passengers go, or `step` to act every minute.
    """

    model: "TerminalModel"

    def __init__(self, model: "TerminalModel", number: int = NOBODY) -> None:
        self.number = number
        """The number under which they stand as `passenger` in the visit table."""
        self.last_options: list[Option] = []
        """The options of their latest decision. There are none if everything was closed."""
        self.last_choice: Option | None = None
        """The option that they then took, or None."""
        super().__init__(model)

    def __copy__(self) -> NoReturn:
        raise InputError("A passenger cannot be in one model twice.", "Copy the model instead.")

    def choose(self, options: list[Option]) -> Option:
        """Pick where to go next. Every option is open, can be reached, and leaves time for the flight."""
        best = max(option.value for option in options)
        return next(option for option in options if option.value >= best - TIE)

    @property
    def cell(self) -> Cell | None:
        """The innermost area that they are in, or None once they have left. Its `coordinate` is its id."""
        return self._mesa_cell

    @cell.setter
    def cell(self, cell: Cell | None) -> None:
        if cell is not self._mesa_cell:
            raise cannot_move(self)

    @property
    def area(self) -> str | None:
        """The id of their cell's area."""
        return None if self.cell is None else self.cell.coordinate

    @property
    def flight(self) -> str:
        """The flight that they leave on or, if there is none, arrived on."""
        return self.model._engine.flights[self._record["flight"]].name

    @property
    def inbound(self) -> str | None:
        """The flight that they arrived on, if any."""
        number = self._record["inbound"]
        return None if number == NOBODY else self.model._engine.flights[number].name

    @property
    def journey(self) -> str:
        """The journey that they make: departing, arriving or connecting."""
        return self._class.market.journey

    @property
    def type(self) -> str:
        """The id of their passenger type."""
        return self._class.type.id

    @property
    def traits(self) -> dict[str, str]:
        """Their value of each of the terminal's traits."""
        return dict(self._class.traits)

    @property
    def party_size(self) -> int:
        """How many people the party has."""
        return int(self._record["size"])

    @property
    def tastes(self) -> dict[str, float]:
        """How much they like free time, short queues and each kind of stop.

        Each is in standard deviations above the average passenger.
        """
        key = self._record["key"]
        terminal = self.model.study.terminal
        with np.errstate(over="ignore"):  # keys are meant to wrap round
            return {
                "free time": float(normal(key, Purpose.TASTE_FOR_TIME)),
                "short queues": float(normal(key, Purpose.TASTE_FOR_QUEUE)),
            } | {kind: float(normal_for(key, key_of(kind))) for kind in filter(terminal.of_kind, STOP_KINDS)}

    @property
    def free_time_min(self) -> float:
        """The minutes until their flight leaves or, if they have none to catch, until its first bag."""
        world = self.model._world
        flight = world.flights[self._record["flight"]]
        if flight["departure_s"] < NEVER:
            return float(flight["departure_s"] - world.clock["now_s"]) / 60
        if flight["first_bag_s"] < NEVER:
            return max(0.0, float(flight["first_bag_s"] - world.clock["now_s"]) / 60)
        return 0.0

    @property
    def stage(self) -> str:
        """The id of the stage that they are in."""
        return self.model.study.terminal.stages[self._record["stage"]].id

    @property
    def status(self) -> str:
        """What they are doing: choosing, walking, seated, queueing, in_service, passing or at_belt.

        Once they have left, it is boarded, exited, missed or removed.
        """
        return Status(self._record["status"]).name.lower()

    @property
    def _class(self) -> PassengerClass:
        return self.model.study.layout.population.classes[self._record["passenger_class"]]

    @property
    def _record(self) -> Record:
        return self.model._world.passengers[self.number]

    def _decide(self, options: list[Option]) -> Option | None:
        choice = self.choose(list(options)) if options else None
        if self._mesa_cell is None:  # `choose` has removed them
            choice = None
        elif options and choice not in options:
            raise ValueError(f"choose() must return one of the options that it was given, not {choice!r}")
        self.last_options = options
        self.last_choice = choice
        return choice


def cannot_move(passenger: Passenger) -> InputError:
    """Returns the error for an attempt to put a passenger in another cell."""
    return InputError(
        f"Passenger {passenger.number} cannot be moved, because their cell follows from their walk.",
        "Override `choose` to send them to another facility, or call `remove()` to take them out.",
    )
