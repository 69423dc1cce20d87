"""Watching the terminal, changing it, and following a passenger."""

import asyncio
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any

from nicegui import events, ui

from calibration.errors import InputError
from terminal_sim.ui.context import Context
from terminal_sim.ui.form import NO_CHOICE, Form
from terminal_sim.ui.live.change_panel import ChangePanel
from terminal_sim.ui.live.panels import Follow, Overview, Totals
from terminal_sim.ui.live.stage import Stage, address_of
from terminal_sim.ui.parts import Fault, Timer, box, button, text, watched
from terminal_sim.ui.wording import fit_in_words
from terminal_sim.workspace import entries
from terminal_sim.workspace.fields import FIELDS
from terminal_sim.workspace.live.figures import Figures, figures
from terminal_sim.workspace.live.heat_map import HeatMap, heat_maps
from terminal_sim.workspace.live.playback import Playback
from terminal_sim.workspace.live.state import state_of, store
from terminal_sim.workspace.live.story import Story, story
from terminal_sim.workspace.live.view import (
    UNCHANGED,
    Setup,
    days_to_choose,
    has_simulated,
    view_of,
)
from terminal_sim.workspace.scenarios.files import BASELINE
from terminal_sim.workspace.workspace import LIVE_FORM

POLL_S = 0.5
SPEEDS = {"0.25": "15 s a second", "1": "1 min a second", "5": "5 min a second", "30": "30 min a second"}
USUAL_SPEED = "5"
BESIDE = {NO_CHOICE: "Nothing", BASELINE: "The baseline", UNCHANGED: "Without my changes"}
PANELS = ("Overview", "Change", "Follow")
STARTING = "Starting the simulation. After an installation or an upgrade, this takes about a minute."


async def show(context: Context) -> None:
    ui.add_css(Path(__file__).with_name("live.css"))
    await LiveScreen(context).start()


class LiveScreen:
    """One tab. It shows what is on disk, and every action changes what is on disk and then refreshes."""

    def __init__(self, context: Context) -> None:
        self._workspace = context.workspace
        self.view = view_of(context.workspace)
        self._refreshing = asyncio.Lock()
        self._stamps: dict[str, Hashable] = {}
        """By part of the screen, the stamp of what it shows."""
        self._setup: Setup | None = None
        self._playbacks: list[Playback] = []
        self._stored_s: int | None = None
        """The time on disk, as this tab last wrote or read it."""
        self._time_s: int | None = None
        """The time on show, once the clock has been set."""

        text("Live", "h1").classes("unseen")
        with box("theatre"):
            self._settings = box("settings")
            self._fault = Fault(self._workspace)
            self._message = text("").classes("notice").props("role=status")
            self._stage = Stage().on("moved", self._moved).on("follow", self._follow_clicked)
            with self._stage:
                self._status = text("").classes("status").props("role=status")
        with box("side", "aside") as self._side:
            self._totals = Totals()
            chosen = self._workspace.entries(LIVE_FORM).get("panel")
            with ui.tabs().props("dense no-caps align=justify") as self._tabs:
                for name in PANELS:
                    ui.tab(name)
            self._panels = {name: box("stack panel").props("role=tabpanel") for name in PANELS}
        with self._panels["Overview"]:
            self._overview = Overview()
        with self._panels["Change"]:
            self._changes = ChangePanel(context, self)
        with self._panels["Follow"]:
            self._follow = Follow(self._follow_newest, lambda: self._follow_key(None))
        self._tabs.on_value_change(self._show_panel)
        self._tabs.value = chosen if chosen in PANELS else PANELS[0]
        self._side.visible = False

    async def start(self) -> None:
        with self._settings:
            self._redraw_settings = await watched(self._workspace.study_stamp, self._draw_settings)
        Timer(POLL_S, self.refresh)
        Timer(POLL_S, self._show_progress)

    async def now_s(self) -> int:
        """Returns the time on show, and stores it."""
        time_s = await self._stage.now_s()
        self._store_time(time_s)
        return time_s

    async def work[T](self, function: Callable[..., T], *arguments: Any) -> T:
        """Calls a function on the study's own thread."""
        return await asyncio.wrap_future(self.view.worker.submit(function, *arguments))

    async def refresh(self) -> None:
        """Brings up to date each part whose stamp has changed."""
        async with self._refreshing:
            try:
                if self._has_changed("runs", self._stamp_of_runs()):
                    await self._show_runs()
                if setup := self._setup:
                    time_s = self._set_clock(setup)
                    await self._show_moment(setup, time_s)
                    await self._show_maps(setup, time_s)
            except InputError as error:
                self._show_fault(error)

    def _stamp_of_runs(self) -> Hashable:
        try:
            return self.view.stamp()
        except InputError as error:  # which making the runs will raise again
            return str(error)

    def _has_changed(self, part: str, stamp: Hashable) -> bool:
        has_changed = part not in self._stamps or self._stamps[part] != stamp
        self._stamps[part] = stamp
        return has_changed

    async def _draw_settings(self) -> None:
        try:
            study = await asyncio.to_thread(self._workspace.study)
        except InputError:
            return  # `refresh` says what is wrong
        form = Form(self._workspace, LIVE_FORM)
        if days := {day.isoformat(): f"{day:%a} {day.day} {day:%b %Y}" for day in days_to_choose(study)}:
            if self._workspace.entries(LIVE_FORM).get("day") not in days:
                self._workspace.enter(LIVE_FORM, {"day": min(days)})
            form.choice("day", "Day", days)
        names = sorted({*study.scenarios, *study.faulty_scenarios} - {BASELINE}, key=str.casefold)
        form.choices("scenario", FIELDS["scenarios"], {name: name for name in names}).classes("wide")
        form.choice("beside", "Side by side with", BESIDE)
        form.choice("speed", "Speed", SPEEDS, USUAL_SPEED)
        form.text("seed", FIELDS["seed"], entries.whole, "0").classes("narrow")
        button("Reset", self._reset)
        form.on_change(self.refresh)

    async def _show_runs(self) -> None:
        self._stage.put(busy=True)
        setup = await self.work(self.view.setup)
        self._changes.show_setup(setup)
        self._show_idle_changes(setup)
        await self._redraw_settings()
        self._playbacks = await self.work(self.view.playbacks, setup)
        self._setup = setup
        notices = [self._workspace.shown(own) for own in self._playbacks[-1].finished.notices]
        self._overview.show_notes([fit_in_words(self._workspace), *notices])
        self._fault.text = self._status.text = ""
        self._side.visible = True
        self._stage.put(busy=False)

    def _show_idle_changes(self, setup: Setup) -> None:
        """Says so when some changes are not in effect, whichever panel is open."""
        idle = len(setup.changed.outcomes) - len(setup.changed.in_effect)
        are = "1 of your changes is" if idle == 1 else f"{idle} of your changes are"
        self._message.text = f"{are} not in effect here. The list under Change says why." if idle else ""

    def _show_progress(self) -> None:
        if not self._stage.props["busy"]:
            self._status.text = ""
        elif self.view.progress:
            self._status.text = f"Simulating… {self.view.progress:.0%}"
        else:
            self._status.text = "Simulating…" if has_simulated() else STARTING

    def _show_fault(self, error: InputError) -> None:
        """Takes the picture away, so that it is not mistaken for that of what has been entered."""
        self._fault.show(error)
        self._setup = None
        self._playbacks = []
        self._time_s = None
        self._side.visible = False
        self._stage.show_nothing()
        self._stage.put(busy=False)

    async def _show_moment(self, setup: Setup, time_s: int) -> None:
        followed = state_of(self._workspace).followed
        speed = self._workspace.entries(LIVE_FORM).get("speed")
        self._stage.put(speed=float(speed if speed in SPEEDS else USUAL_SPEED))
        self._stage.show(setup, self._playbacks, followed)
        runs = tuple((run.title, run.key) for run in setup.runs)
        if self._has_changed("moment", (runs, time_s, followed)):
            titles = [run.title for run in setup.runs]
            now, stories = await self.work(_at_moment, self._playbacks, time_s, followed)
            self._totals.show(now.totals, titles)
            self._overview.show_figures(now)
            self._changes.show_figures(now)
            self._follow.show(stories, titles)

    def _set_clock(self, setup: Setup) -> int:
        """Returns the time on show. It is set anew if another tab has moved it, or the period has."""
        stored_s = state_of(self._workspace).time_s
        start_s, end_s = setup.span_s
        if self._time_s is None or stored_s != self._stored_s or not start_s <= self._time_s <= end_s:
            self._stored_s = stored_s
            self._time_s = setup.moment_for(stored_s) or self._playbacks[-1].opening_s
            self._stage.jump_to(self._time_s)
        return self._time_s

    async def _show_maps(self, setup: Setup, time_s: int) -> None:
        runs = tuple((run.title, run.key) for run in setup.runs)
        if self._has_changed("maps", (runs, self._workspace.stamp())):
            maps, fault = await self.work(self._maps, setup, self._playbacks)
            self._overview.show_maps(maps)
            self._overview.counts_fault.text = fault
        if self._has_changed("maps' time", (self._stamps["maps"], time_s)):
            self._overview.show_time(time_s)

    def _maps(self, setup: Setup, playbacks: list[Playback]) -> tuple[list[tuple[HeatMap, dict]], str]:
        """Returns the heat maps with their pictures, and what is wrong with the counts, if anything."""
        titles = ["Left", "Right"] if len(playbacks) > 1 else ["Simulated"]
        try:
            observed, fault = self._workspace.observed(), ""
        except InputError:
            observed, fault = [], "The counts cannot be read yet, so they are not shown. See Files."
        maps = heat_maps(dict(zip(titles, playbacks, strict=True)), observed)
        return [(own, own.picture()) for own in maps], fault

    def _show_panel(self) -> None:
        self._workspace.enter(LIVE_FORM, {"panel": self._tabs.value})
        for name, panel in self._panels.items():
            panel.visible = name == self._tabs.value

    def _store_time(self, time_s: int) -> None:
        self._time_s = self._stored_s = time_s
        store(self._workspace, time_s=time_s)

    async def _moved(self, event: events.GenericEventArguments) -> None:
        """Stores the browser's time. A clock that merely runs does not undo what another tab has set."""
        if self._time_s is None:
            return
        knows_of_jump = event.args["jump"] == self._stage.jumps
        is_undisturbed = knows_of_jump and state_of(self._workspace).time_s == self._stored_s
        if event.args["is_by_hand"] or is_undisturbed:
            self._store_time(int(event.args["time_s"]))
        if not self._refreshing.locked():
            await self.refresh()

    async def _follow_clicked(self, event: events.GenericEventArguments) -> None:
        for playback in self._playbacks:
            if address_of(playback) == event.args["address"]:
                await self._follow_key(playback.key_of(int(event.args["passenger"])))
                return

    async def _follow_newest(self) -> None:
        playback = self._playbacks[-1]
        passenger = await self.work(playback.newest_passenger, await self.now_s())
        if passenger is None:
            self._follow.say("Nobody is inside at this time, so there is nobody to follow.")
        else:
            await self._follow_key(playback.key_of(passenger))

    async def _follow_key(self, key: str | None) -> None:
        store(self._workspace, followed=key)
        self._tabs.value = "Follow"
        await self.refresh()

    async def _reset(self) -> None:
        with self._fault.catching():
            async with self._refreshing:
                self._time_s = None
                kept_as = await self.work(self.view.reset)
            await self.refresh()
            if kept_as:
                self._message.text = (
                    f"Your changes were taken back, and are kept as the scenario “{kept_as}”."
                )


def _at_moment(playbacks: list[Playback], time_s: int, followed: str | None) -> tuple[Figures, list[Story]]:
    now = figures([playback.model_at(time_s) for playback in playbacks])
    return now, [story(playback, followed, time_s) for playback in playbacks] if followed else []
