"""The element that shows a terminal's plan and tables, and hands the user's requests to the editor."""

import asyncio
from collections.abc import Hashable
from functools import cache
from pathlib import Path

from nicegui import app, events, ui

from calibration.errors import InputError
from terminal_sim.ui.context import Context
from terminal_sim.ui.parts import POLL_S, Timer
from terminal_sim.workspace.terminal.draft import Edit, draft_stamp
from terminal_sim.workspace.terminal.editor import Editor, Request
from terminal_sim.workspace.terminal.floor_plan import SUFFIXES


class TerminalEditor(
    ui.element,
    component="terminal_editor.js",
    dependencies=["terminal_field.js", "terminal_sheet.js", "terminal_plan.js", "terminal_geometry.js"],
):
    def __init__(self, context: Context, section: str, selected: int | None) -> None:
        super().__init__()
        self._workspace = context.workspace
        self._editor = Editor(context.workspace, section, selected)
        self._in_turn = asyncio.Lock()
        self._stamp: Hashable = None
        self.props["address"] = context.address("terminal")
        self.on("request", self._answer)
        Timer(POLL_S, self.refresh, immediate=False)

    async def refresh(self) -> None:
        """Follows what other tabs and text editors have done."""
        async with self._in_turn:
            if draft_stamp(self._workspace) != self._stamp:
                await self._show()

    async def replace(self, edit: Edit) -> None:
        """Makes an edit that may change any part of the terminal."""
        async with self._in_turn:
            try:
                await asyncio.to_thread(self._editor.replace, edit)
            finally:
                await self._show()

    async def _answer(self, event: events.GenericEventArguments) -> None:
        async with self._in_turn:
            try:
                await asyncio.to_thread(self._editor.answer, Request.model_validate(event.args))
            finally:
                await self._show(answered=event.args["number"])

    async def _show(self, answered: int | None = None) -> None:
        self._stamp = draft_stamp(self._workspace)
        try:
            view = await asyncio.to_thread(self._editor.view)
        except InputError as error:
            view = {"unreadable": self._workspace.in_words(error), "problems": [], "parts": [], "number": 0}
        if picture := view.get("picture"):
            path = self._workspace.folder / picture["path"]
            is_there = path.suffix in SUFFIXES.values() and path.is_file()
            picture["address"] = _address_of(path) if is_there else None
        if not self.is_deleted:
            self.props["view"] = view
            self.props["answered"] = answered or self.props.get("answered", 0)


@cache
def _address_of(picture: Path) -> str:
    return app.add_static_file(local_file=picture, max_cache_age=0)
