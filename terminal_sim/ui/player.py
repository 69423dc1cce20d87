"""One model on show. Components read only the text that it publishes, and never the model as it moves."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import solara

import terminal_sim as ts
from calibration.storage.writing import PathLike
from terminal_sim.ui.fields import as_field
from terminal_sim.ui.live import panels
from terminal_sim.ui.live.heat_map import heat_maps
from terminal_sim.ui.live.plan import LivePlan
from terminal_sim.workspace.inputs import Loaded

LONGEST_FRAME_S = 0.1
"""On a machine that cannot keep up, the clock slows rather than the picture."""
PANELS_EVERY_S, PANELS_SHARE = 0.5, 0.12
"""While it plays, the panels are renewed this often, or as often as this share of the time allows."""


class Picture(NamedTuple):
    svg: str
    clock: str
    is_over: bool


class Panels(NamedTuple):
    totals: str
    details: str
    servers: dict[str, int]
    flights: dict[str, str]
    """By the name that `TerminalModel.delay` takes, the label of each that can still be delayed."""
    changes: tuple[str, ...]


class Player:
    def __init__(self, loaded: Loaded, scenarios: Sequence[PathLike], seed: int) -> None:
        self.loaded = loaded
        self.scenarios = tuple(scenarios)
        self.seed = seed
        self.model = ts.TerminalModel(loaded.checked.study, scenario=scenarios, fit=loaded.fit, rng=seed)
        few = min(10, self.model.study.assumed_passengers(self.model.study.flights) / 100)
        while self.model.running and len(self.model.agents) < few:  # nobody wants to watch an empty terminal
            self.model.run_for(10)
        self.plan = LivePlan(self.model)
        self.is_playing = solara.reactive(False)
        self.error = solara.reactive("")
        self._side = "Overview"
        self._followed: ts.Passenger | None = None
        self._frame = self.plan.frame()
        self._ticked_s = self._panels_due_s = 0.0
        self.picture = solara.reactive(self._picture())
        self.panels = solara.reactive(self._panels())

    def warm_up(self) -> None:
        """Have all that a page needs compiled before the first opens."""
        self.model.run_for(10)
        self.model.measured()

    def play(self) -> None:
        self._ticked_s = time.monotonic()
        self.is_playing.value = self.model.running

    def pause(self) -> None:
        self.is_playing.value = False
        self._publish()

    def tick(self, minutes_a_second: float) -> None:
        """The browser asks for each frame once it has the last, so that none ever waits in line."""
        if self.is_playing.value:
            before_s = self._ticked_s
            self._ticked_s = time.monotonic()
            self.model.run_for(
                max(1 / 60, minutes_a_second * min(self._ticked_s - before_s, LONGEST_FRAME_S))
            )
            self.is_playing.value = self.model.running
            self._publish(with_panels=self._ticked_s >= self._panels_due_s or not self.model.running)

    def step(self, minutes: int) -> None:
        """Runs on by so many minutes, to a whole minute."""
        self.model.run_until(int(self.model.time + 1e-6) + minutes)
        self.pause()

    def show(self, side: str) -> None:
        self._side = side
        self._publish()

    def change(self, act: Callable[[ts.TerminalModel], None]) -> None:
        try:
            act(self.model)
            self.error.value = ""
        except ts.InputError as error:
            self.error.value = error.message.worded(as_field)
        self._publish()

    def follow_at(self, x: float, y: float) -> bool:
        """Follows the passenger at a point, and returns whether there is one."""
        if (number := self._frame.passenger_at(x, y)) is not None:
            self._followed = self.model.passenger(number)
        return number is not None

    def follow_newest(self) -> None:
        with suppress(IndexError):
            self._followed = self.model.passenger(int(self._frame.passengers[-1]))
        self._publish()

    def _publish(self, *, with_panels: bool = True) -> None:
        self._frame = self.plan.frame(self._followed.number if self._followed else None)
        self.picture.value = self._picture()
        if with_panels:
            started_s = time.monotonic()
            self.panels.value = self._panels()
            self._panels_due_s = started_s + max(
                PANELS_EVERY_S, (time.monotonic() - started_s) / PANELS_SHARE
            )

    def _picture(self) -> Picture:
        return Picture(self._frame.svg, f"{self.model.now:%a %d %b %H:%M:%S}", not self.model.running)

    def _panels(self) -> Panels:
        model = self.model
        servers = {}
        flights = {}
        if self._side == "Follow":
            details = panels.passenger(model, self._followed) if self._followed else ""
        elif self._side == "Overview":
            details = panels.queues(model) + heat_maps(model, self.loaded.checked.observed)
        else:
            details = panels.queues(model)
            servers = model.queues()["servers"].to_dict()
            flights = _flights_ahead(model)
        return Panels(panels.totals(model), details, servers, flights, model.changes)


def _flights_ahead(model: ts.TerminalModel) -> dict[str, str]:
    """Returns a label for each flight that has yet to arrive or leave, in the order of time."""
    if not model.study.terminal.has_arrivals:
        return {name: f"{name}, {when:%H:%M}" for name, when in model.departures().items()}
    ahead = [(when, name, "arrival", "arrives") for name, when in model.arrivals().items()]
    ahead += [(when, name, "departure", "leaves") for name, when in model.departures().items()]
    return {f"{name} {way}": f"{name}, {verb} {when:%H:%M}" for when, name, way, verb in sorted(ahead)}
