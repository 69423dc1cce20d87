"""The passenger as a Mesa agent."""

from typing import TYPE_CHECKING, NamedTuple

from mesa.discrete_space import CellAgent

from terminal_sim.behaviour.maxq import START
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


class Passenger(CellAgent):
    """In the model from the terminal's door until boarding or giving up. `cell` is the innermost area.

    Subclass it and override `choose` to change what passengers do.
    """

    model: "TerminalModel"

    def __init__(self, model: "TerminalModel", number: int) -> None:
        super().__init__(model)
        self.number = number
        """Their `passenger` in the visit table."""
        self._record = model._world.passengers[number]

    def choose(self, options: list[Option]) -> Option:
        """Pick where to go next. Every option is open, can be reached, and leaves time for the flight."""
        return max(options, key=lambda option: option.value)

    @property
    def flight(self) -> str:
        return self.model._simulator.flights[self._record["flight"]].name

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

    def _options(self) -> list[Option]:
        """The legal options in the outlook, which the engine has just filled in for this passenger."""
        outlook, facilities = self.model._world.outlook, self.model.study.terminal.facilities
        count, layout, start, pace = outlook.scene[["options", "layout", "place", "pace"]].tolist()
        walks_s = pace * outlook.walks_s[layout, start]
        seen = outlook.options[["facility", "place", "wait_s"]][:count].tolist()
        learned = self.model._world.tables.entries[["v", "c", "legal"]][START, :count].tolist()
        return [
            Option(facilities[index].id, facilities[index].kind, walks_s.item(place), wait_s, v + c)
            for (index, place, wait_s), (v, c, legal) in zip(seen, learned, strict=True)
            if legal
        ]
