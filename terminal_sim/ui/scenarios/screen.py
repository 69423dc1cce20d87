"""The addresses of the screen Scenarios: the list, one scenario, and each of its forms."""

from pathlib import Path

from nicegui import ui

from calibration.errors import InputError
from terminal_sim.ui.context import Context
from terminal_sim.ui.parts import Fault, text
from terminal_sim.ui.scenarios import editors, listing, one_scenario
from terminal_sim.workspace.scenarios.editing import Editor
from terminal_sim.workspace.scenarios.forms import FORMS


async def show(context: Context) -> None:
    ui.add_css(Path(__file__).with_name("scenarios.css"))
    if not context.part:
        await listing.show(context)
        return
    name, *rest = context.part.split("/")
    editor = Editor(context.workspace, name)
    back = ui.link("All scenarios", context.address("scenarios")).classes("back")
    try:
        if rest:
            back.text = editor.scenario.name
            back.props["href"] = context.address("scenarios", name)
        match rest:
            case ["add", kind] if kind in FORMS:
                await editors.show_new_change(context, editor, kind)
            case ["edit", change_id]:
                await editors.show_change(context, editor, change_id)
            case ["details"]:
                editors.show_details(context, editor)
            case ["text"]:
                editors.show_text(context, editor)
            case _:
                await one_scenario.show(context, editor)
    except InputError as error:
        text("This cannot be opened", "h1")
        Fault(context.workspace).show(error)
