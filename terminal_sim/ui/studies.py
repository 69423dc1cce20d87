"""The list of studies, and the ways to start another."""

import asyncio
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from nicegui import ui

from calibration.errors import InputError
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.bundled import BUNDLED, bundled_names
from terminal_sim.io.documents import read_document
from terminal_sim.report.words import counted
from terminal_sim.ui.context import Context, address_of
from terminal_sim.ui.form import Form
from terminal_sim.ui.parts import Fault, Upload, box, button, text, upload_button, watched
from terminal_sim.workspace.profile_words import time_zones
from terminal_sim.workspace.results import results_of
from terminal_sim.workspace.terminal.sources import start_blank
from terminal_sim.workspace.workspace import Workspace

FIRST_EXAMPLE = "regional"
NAME_HINT = "If you leave it empty, it is named for you."


async def show(context: Context) -> None:
    studies = context.studies
    ui.add_css(Path(__file__).with_name("studies.css"))
    text("Studies", "h1")
    text("A study is one terminal with its files, scenarios and results. Opening another loses nothing.")
    await watched(lambda: tuple(studies.all()), lambda: _list(context))
    text("Start a new study", "h2")
    with box("cards ways"):
        _to_draw(context)
        _from_file(context)
        await _from_example(context)
        _as_copy(context)
    text(f"New studies are kept in {studies.home}.").classes("quiet")


async def _list(context: Context) -> None:
    with box("cards"):
        for workspace in context.studies.all():
            with box("card", "section"):
                with box(tag="h2"):
                    ui.link(workspace.name, address_of(workspace, "start"))
                text(await asyncio.to_thread(_in_short, workspace))
                if workspace is context.workspace:
                    text("You are in this study.", "strong")


def _in_short(workspace: Workspace) -> str:
    count = len(results_of(workspace))
    results = counted(count, "result") if count else "no result yet"
    try:
        return f"Its terminal is {workspace.terminal().name}. It has {results}."
    except InputError:
        return f"Its terminal is not complete. It has {results}."


class _Way:
    """One way to start a study, with its own form."""

    def __init__(self, context: Context, name: str, heading: str, purpose: str) -> None:
        self._workspace = context.workspace
        self._name = f"studies/{name}"
        text(heading, "h3")
        text(purpose)
        self.form = Form(context.workspace, self._name)

    def name_field(self, label: str) -> None:
        self.form.text("name", label, is_optional=True, hint=NAME_HINT)

    def name(self) -> str:
        return self.form.values("name").get("name", "")

    async def open(self, make: Callable[[], Workspace], screen: str) -> None:
        made = await asyncio.to_thread(make)
        for workspace in (self._workspace, made):
            workspace.forget(self._name)
        ui.navigate.to(address_of(made, screen))

    def button(self, label: str, prepare: Callable[[], Callable[[], Workspace]], screen: str) -> None:
        """Adds the button. `prepare` reads the form, and returns what makes the study."""
        fault = Fault(self._workspace)

        async def pressed() -> None:
            made.disable()  # so that a double click makes one study
            with fault.catching():
                await self.open(prepare(), screen)
                return
            made.enable()

        made = button(label, pressed)


def _to_draw(context: Context) -> None:
    def prepare() -> Callable[[], Workspace]:
        name, timezone = way.form.values().values()
        return partial(context.studies.made_by, lambda folder: start_blank(folder, name, timezone), name)

    with box("card", "section"):
        way = _Way(
            context, "blank", "Draw your terminal", "Start empty, and draw its areas over a floor plan."
        )
        way.form.text("name", "Name of the terminal")
        way.form.choice("timezone", "Time zone", time_zones(), hint="Type the nearest capital or large city.")
        way.button("Start drawing", prepare, "terminal")


def _from_file(context: Context) -> None:
    async def receive(uploads: list[Upload]) -> None:
        await way.open(partial(context.studies.from_terminal_file, way.name(), *uploads[0]), "files")

    with box("card", "section"):
        purpose = "If you have a terminal file (.yaml), start from it. You add its flights next."
        way = _Way(context, "file", "From a terminal file", purpose)
        way.name_field("Name of the study")
        upload_button("Choose a terminal file", receive, Fault(context.workspace))


async def _from_example(context: Context) -> None:
    def prepare() -> Callable[[], Workspace]:
        return partial(context.studies.from_example, way.name(), way.form.values()["example"])

    examples = await asyncio.to_thread(_examples)
    with box("card", "section"):
        purpose = "It comes with flights and scenarios, and you can change it into your own."
        way = _Way(context, "example", "From an example", purpose)
        way.form.choice("example", "Example", examples, FIRST_EXAMPLE)
        way.name_field("Name of your version")
        way.button("Start from the example", prepare, "start")


@cache
def _examples() -> dict[str, str]:
    return {name: read_document(BUNDLED / name / "terminal.yaml", Terminal).name for name in bundled_names()}


def _as_copy(context: Context) -> None:
    workspace = context.workspace
    with box("card", "section"):
        purpose = (
            f"Try a variant of “{workspace.name}”. The copy gets its terminal, files, scenarios and fit."
        )
        way = _Way(context, "copy", "Copy this study", purpose)
        way.name_field("Name of the copy")
        way.button("Make a copy", lambda: partial(context.studies.copy_of, workspace, way.name()), "start")
