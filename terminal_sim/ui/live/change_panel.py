"""Making live changes, taking them back, and saving them."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from nicegui import ui

from calibration.errors import InputError
from terminal_sim.report.places import facility_names
from terminal_sim.ui.context import Context
from terminal_sim.ui.form import Form
from terminal_sim.ui.parts import Fault, box, button, text
from terminal_sim.workspace import entries
from terminal_sim.workspace.live.changes import Outcome
from terminal_sim.workspace.live.figures import Figures
from terminal_sim.workspace.live.state import Action, LiveChange, take_back
from terminal_sim.workspace.live.view import LiveView, Setup
from terminal_sim.workspace.question_forms import fill_whatif

FORM = "live/change"
USUAL_DELAY_MIN = "30"


class Screen(Protocol):
    """What this panel needs of the screen around it."""

    view: LiveView

    async def now_s(self) -> int: ...

    async def work[T](self, function: Callable[..., T], *arguments: Any) -> T: ...

    async def refresh(self) -> None: ...


class ChangePanel:
    def __init__(self, context: Context, screen: Screen) -> None:
        self._context = context
        self._workspace = context.workspace
        self._screen = screen
        self._facilities: dict[str, str] = {}
        self._flights: dict[str, str] = {}
        """The form checks a choice against these two, so they are changed in place."""
        self._open_now: dict[str, int] = {}
        self._making = asyncio.Lock()
        self._form = form = Form(self._workspace, FORM)

        with box("line"):
            self._facility = form.choice("facility", "Place", self._facilities)
            button("Close", partial(self._make, "close", "facility"))
            button("Reopen", partial(self._make, "reopen", "facility"))
        with box("line"):
            self._servers = form.text("servers", "Lanes or desks open", entries.whole)
            button("Set", partial(self._make, "resize", "facility", "servers"))
        with box("line"):
            self._flight = form.choice("flight", "Flight", self._flights)
            form.text("minutes", "Minutes", entries.number, USUAL_DELAY_MIN).classes("narrow")
            button("Delay", partial(self._make, "delay", "flight", "minutes"))
        self._facility.on_value_change(self._offer_servers)
        self._fault = Fault(self._workspace)
        self._list = box("changes", "ul").props('aria-label="Your changes" aria-live=polite')
        with box("line") as self._saving:
            self._name = form.text("name", "Name for these changes")
            button("Save as a scenario", self._save)
        self._saved = text("").props("role=status")
        self._repeating = box("stack")

    def show_setup(self, setup: Setup) -> None:
        terminal = setup.changed.study.terminal
        names = facility_names(terminal)
        staffed_first = sorted(terminal.facilities, key=lambda own: own.kind not in terminal.queue_kinds)
        _offer(
            self._facility,
            self._facilities,
            {own.id: names[own.id] for own in staffed_first},
            "no longer there",
        )
        self._list.clear()
        with self._list:
            for outcome in setup.changed.outcomes:
                self._list_entry(outcome)
        self._saved.text = ""
        self._saving.visible = bool(setup.changed.in_effect)
        self._repeating.clear()
        with self._repeating:
            self._say_how_to_repeat(setup)

    def show_figures(self, figures: Figures) -> None:
        self._open_now = figures.open_now
        self._offer_servers()
        _offer(self._flight, self._flights, figures.flights, "not due any more")

    def _list_entry(self, outcome: Outcome) -> None:
        async def undo() -> None:
            take_back(self._workspace, [outcome.change.id])
            self._facility.run_method("focus")  # as the button that has it is about to go
            await self._screen.refresh()

        with box("idle" if outcome.fault else "", "li"):
            text(f"{outcome.sentence} Not in effect: {outcome.fault}" if outcome.fault else outcome.sentence)
            button("Take back", undo).props("dense flat")

    def _say_how_to_repeat(self, setup: Setup) -> None:
        if setup.changed.in_effect:
            text("Once they are saved, you can ask what they do over many simulated days.").classes("quiet")
            return
        if scenarios := setup.settings.scenarios:
            words = "Ask what these scenarios do" if len(scenarios) > 1 else "Ask what this scenario does"
            link = ui.link(words, self._context.address("ask", "whatif"))
            link.on("click.prevent", partial(self._ask_what_if, setup))
        text("This gives the same numbers as the end of this run:").classes("quiet")
        text(self._context.repeating(self._screen.view.request(setup))).classes("code")

    def _ask_what_if(self, setup: Setup) -> None:
        fill_whatif(self._workspace, setup.settings.scenarios, setup.settings.day)
        ui.navigate.to(self._context.address("ask", "whatif"))

    def _offer_servers(self) -> None:
        """Puts the number that is open now in its field, unless the user has typed another for this place."""
        facility = self._facility.value
        if facility not in self._open_now:
            return
        entered = self._workspace.entries(FORM)
        offer = str(self._open_now[facility])
        if entered.get("offered_for") != facility or entered.get("servers") in (
            entered.get("offered"),
            offer,
        ):
            self._workspace.enter(FORM, {"offered_for": facility, "offered": offer, "servers": offer})
            self._servers.value = offer

    async def _make(self, action: Action, target: str, amount: str | None = None) -> None:
        """Makes a change from some fields. It acts from the start of the minute on show."""
        with self._fault.catching():
            if action == "delay" and self._flight.value and self._flight.value not in self._flights:
                raise InputError(
                    "That flight is not due any more.", "Choose another, or move the clock back."
                )
            values = self._form.values(*filter(None, [target, amount]))
            async with self._making:
                minute_s = await self._screen.now_s() // 60 * 60
                size = values[amount] if amount else 0
                change = LiveChange(action=action, target=values[target], time_s=minute_s, amount=size)
                await self._screen.work(self._screen.view.make, change)
        await self._screen.refresh()

    async def _save(self) -> None:
        with self._fault.catching():
            name = await self._screen.work(self._screen.view.save, self._form.values("name")["name"])
            self._name.value = ""
            await self._screen.refresh()
            self._saved.text = (
                f"The changes are saved as the scenario “{name}”, which now plays in their place."
            )


def _offer(field: ui.select, offered: dict[str, str], options: dict[str, str], why_gone: str) -> None:
    """Gives a field other options. What is chosen stays in view, also if it is not among them."""
    offered.clear()
    offered.update(options)
    if field.value and field.value not in options:
        options = options | {field.value: f"{field.value} ({why_gone})"}
    if list(field.options.items()) != list(options.items()):  # type: ignore[union-attr]
        field.set_options(options)
