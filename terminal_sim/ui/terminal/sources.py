"""The section in which a terminal starts from a floor plan, a template or a file, and is downloaded."""

import asyncio
from functools import partial
from typing import cast, get_args

from nicegui import ui

from terminal_sim.io.terminal.geojson import GeoJson, Unit, read_geojson
from terminal_sim.report.words import counted
from terminal_sim.ui.context import Context
from terminal_sim.ui.form import NO_CHOICE, Form
from terminal_sim.ui.parts import Fault, Upload, box, button, download_button, text, upload_button, watched
from terminal_sim.ui.terminal.editor import TerminalEditor
from terminal_sim.workspace.terminal import sources
from terminal_sim.workspace.terminal.importing import add_geojson
from terminal_sim.workspace.terminal.sections import PLAN

UNITS = {unit: unit.capitalize() for unit in get_args(Unit.__value__)} | {
    "degrees": "Longitude and latitude",
    "web mercator": "Web Mercator",
}


async def show(context: Context, editor: TerminalEditor) -> None:
    with box("cards"):
        with box("card", "section"):
            await _floor_plan(context, editor)
        with box("card", "section"):
            _template(context, editor)
        with box("card", "section"):
            _terminal_file(context, editor)


async def _floor_plan(context: Context, editor: TerminalEditor) -> None:
    workspace = context.workspace

    async def receive(uploads: list[Upload]) -> None:
        name, content = uploads[0]
        if sources.is_geojson(name, content):
            await asyncio.to_thread(sources.keep_geojson, workspace, name, content)
            await refresh()
        else:
            await editor.replace(partial(sources.use_picture, name=name, content=content))
            ui.navigate.to(context.address("terminal", PLAN))

    text("A floor plan", "h2")
    text(
        "A picture, such as PNG or JPEG, is laid under the drawing for you to trace. "
        "The polygons of a GeoJSON file become areas, and its lines become links."
    )
    fault = Fault(workspace)
    upload_button("Upload a floor plan", receive, fault)

    async def waiting_file() -> None:
        with fault.catching():
            if path := sources.waiting_geojson(workspace):
                _geojson_form(context, editor, await asyncio.to_thread(read_geojson, path))

    refresh = await watched(lambda: sources.waiting_geojson(workspace), waiting_file)


def _geojson_form(context: Context, editor: TerminalEditor, file: GeoJson) -> None:
    async def add() -> None:
        with fault.catching():
            chosen = form.values()
            unit = cast(Unit, chosen["unit"])
            await editor.replace(partial(add_geojson, file=file, unit=unit, name_key=chosen.get("names", "")))
            dismiss()

    def dismiss() -> None:
        sources.stop_waiting(context.workspace)
        whole.set_visibility(False)

    west, south, east, north = file.bounds
    polygons, lines = len(file.of_type("Polygon")), len(file.of_type("LineString"))
    with box("geojson") as whole:
        text(f"{file.path.name} has {counted(polygons, 'polygon')} and {counted(lines, 'line')}.")
        form = Form(context.workspace, f"{sources.GEOJSON_FORM}/{file.path.name}")
        examples = {key: f"{key}, such as {file.example_of(key)}" for key in file.polygon_keys}
        form.choice(
            "names",
            "Names of the areas",
            examples | {NO_CHOICE: "Number them"},
            next(iter(examples), NO_CHOICE),
        )
        extent = f"The file does not say. It measures {east - west:,.6g} by {north - south:,.6g} of them."
        form.choice(
            "unit", "Unit of its coordinates", UNITS, file.unit or NO_CHOICE, hint="" if file.unit else extent
        )
        fault = Fault(context.workspace)
        with box("actions"):
            button("Add to the terminal", add, is_main=True)
            button("Cancel", dismiss)


def _template(context: Context, editor: TerminalEditor) -> None:
    async def use() -> None:
        with fault.catching():
            await editor.replace(partial(sources.use_template, name=form.values()["template"]))

    text("A template", "h2")
    text("It takes the place of this terminal, which keeps only its name, airport code and time zone.")
    form = Form(context.workspace, "terminal-template")
    form.choice("template", "Template", sources.templates(), "minimal")
    fault = Fault(context.workspace)
    button("Use this template", use)


def _terminal_file(context: Context, editor: TerminalEditor) -> None:
    async def receive(uploads: list[Upload]) -> None:
        await editor.replace(partial(sources.use_file, name=uploads[0].name, content=uploads[0].content))

    path = context.workspace.terminal_file
    text("The terminal file", "h2")
    text(
        f"The terminal is kept in {path.name}. A file that you upload takes its place, "
        "and Undo brings it back."
    )
    fault = Fault(context.workspace)
    with box("actions"):
        upload_button("Upload a terminal file", receive, fault)
        download_button("Download it", path.name, path.read_bytes)
