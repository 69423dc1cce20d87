"""The pages with a form: for a change, for a scenario's name and costs, and for its file's text."""

import asyncio
from collections.abc import Awaitable, Callable

from nicegui import ui

from calibration.errors import InputError
from terminal_sim.ui.context import Context
from terminal_sim.ui.form import Form
from terminal_sim.ui.parts import Fault, box, button, notice, text
from terminal_sim.ui.scenarios.fields import Fields
from terminal_sim.ui.scenarios.summary import show_what_is_missing
from terminal_sim.ui.wording import schedule_in_words
from terminal_sim.workspace.scenarios.change_form import ChangeForm
from terminal_sim.workspace.scenarios.editing import ELSEWHERE, Editor
from terminal_sim.workspace.scenarios.fields import Typed
from terminal_sim.workspace.scenarios.files import Values, digest
from terminal_sim.workspace.scenarios.forms import COSTS, DESCRIPTION, DETAILS, FORMS, form_of
from terminal_sim.workspace.scenarios.review import readable_study

NAME = Typed("name", "Name", is_required=True, hint="Results and opening plans keep the name that they had.")
BEGAN_WITH = "began with"
"""The entry that holds the digest of the file from which a half-edited text was made."""


async def show_new_change(context: Context, editor: Editor, kind: str) -> None:
    await _show_form(context, editor, FORMS[kind], {}, f"add/{kind}", None)


async def show_change(context: Context, editor: Editor, change_id: str) -> None:
    change = editor.change(change_id)
    if not (form := form_of(change)):
        raise InputError("This change is of no known kind.", "Take it out, or edit the file's text.")
    await _show_form(context, editor, form, change, f"edit/{change_id}", change_id)


async def _show_form(
    context: Context, editor: Editor, form: ChangeForm, change: Values, part: str, change_id: str | None
) -> None:
    offers = await asyncio.to_thread(editor.offers, change_id)
    text(form.title, "h1")
    text(form.purpose)
    await show_what_is_missing(context)
    if study := await asyncio.to_thread(readable_study, context.workspace):
        text(f"The study has {schedule_in_words(study)}.").classes("quiet")
    if unknown := form.unknown_keys(change):
        notice(
            f"No such change has the key “{unknown[0]}”. Saving leaves it out, so enter what it meant below."
        )
    fields = Fields(context.workspace, editor.scenario.forms + part, form.entries(change), offers)
    fields.show(form.fields)
    if form.more_fields:
        fields.show_folded(form.more_fields)

    async def store() -> str:
        await asyncio.to_thread(editor.store_change, form, fields.entries(), change_id)
        return editor.name

    _actions(context, editor, part, "Save the change" if change_id else "Add the change", store)


def show_details(context: Context, editor: Editor) -> None:
    scenario = editor.scenario
    shown = DETAILS.entries(editor.details())
    text(DETAILS.title, "h1")
    fields = Fields(context.workspace, f"{scenario.forms}details", shown | {NAME.key: scenario.path.stem})
    fields.show([NAME])
    with box("wide"):
        fields.show([DESCRIPTION])
    text("Cost", "h2")
    text("With their costs, a what-if ranks scenarios as options. You can leave this empty.").classes("quiet")
    fields.show(COSTS)

    async def store() -> str:
        entries = fields.entries()
        return editor.store_details(entries[NAME.key], entries, shown).name

    _actions(context, editor, "details", "Save", store)


def show_text(context: Context, editor: Editor) -> None:
    workspace, scenario = context.workspace, editor.scenario
    name, written = f"{scenario.forms}text", scenario.text()
    draft = workspace.entries(name)
    began_with = draft.get(BEGAN_WITH, digest(written))
    text("The file's text", "h1")
    if began_with != digest(written):
        notice(
            f"Since you began this text, the file has been changed {ELSEWHERE}. Cancel to start from that."
        )
    element = Form(workspace, name).text("text", scenario.path.name, str, written, is_optional=True)
    element.props("type=textarea autogrow spellcheck=false").classes("file-text")
    element.on_value_change(lambda: workspace.enter(name, {BEGAN_WITH: began_with}))

    async def store() -> str:
        editor.store_text(element.value or "", began_with)
        return editor.name

    _actions(context, editor, "text", "Save", store)


def _actions(
    context: Context, editor: Editor, part: str, label: str, store: Callable[[], Awaitable[str]]
) -> None:
    """Shows a form's error and its buttons. `store` returns the name that the scenario then has."""
    workspace = context.workspace
    fault = Fault(workspace)

    def leave(name: str) -> None:
        workspace.forget(Editor(workspace, name).scenario.forms + part)
        ui.navigate.to(context.address("scenarios", name))

    async def save() -> None:
        main.disable()  # so that a double click adds one change
        with fault.catching():
            leave(await store())
            return
        main.enable()

    def cancel() -> None:
        with fault.catching():
            leave(editor.name)

    with box("actions"):
        main = button(label, save, is_main=True)
        button("Cancel", cancel)
