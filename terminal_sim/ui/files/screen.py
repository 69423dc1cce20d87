"""The study's files: the list of them all, or the page of one."""

import asyncio
from pathlib import Path

from nicegui import ui

from calibration.errors import InputError, Setting
from terminal_sim.io.profiles.questions import OpenQuestions, Question
from terminal_sim.planning.check import check
from terminal_sim.ui.context import Context
from terminal_sim.ui.files.one_file import show_file
from terminal_sim.ui.files.sections import SECTIONS, show_fits, show_profiles, show_tables
from terminal_sim.ui.form import Form
from terminal_sim.ui.parts import Fault, Refresh, box, button, details, notice, text, watched
from terminal_sim.ui.wording import schedule_in_words
from terminal_sim.workspace import entries
from terminal_sim.workspace.choices import PERIOD_OPTIONS
from terminal_sim.workspace.fields import FIELDS
from terminal_sim.workspace.previews import preview_of
from terminal_sim.workspace.profile_words import with_page_remedy
from terminal_sim.workspace.shared_profiles import shared_profiles
from terminal_sim.workspace.uploads import KINDS, files_stamp, study_files
from terminal_sim.workspace.workspace import Workspace

MAIN_KINDS = KINDS[:3]
PERIOD_FORM = "period"


async def show(context: Context) -> None:
    ui.add_css(Path(__file__).with_name("files.css"))
    if context.part:
        await show_file(context)
        return
    workspace = context.workspace
    text("Files", "h1")
    text("Add each file as your system exports it, as a workbook or a CSV file. None replaces another.")
    whole = box("card", "section")
    for kind in MAIN_KINDS:
        await show_tables(context, SECTIONS[kind])
    with box("card", "section"):
        text("Days to simulate", "h2")
        await _period(workspace)
    await show_fits(context)
    has_others = any(own.kind not in MAIN_KINDS and own.origin != "own" for own in study_files(workspace))
    summary = "Show-up curves, connections, aircraft, shifts and other files"
    with details(summary, is_open=has_others or bool(shared_profiles(workspace))):
        for kind in KINDS[len(MAIN_KINDS) :]:
            await show_tables(context, SECTIONS[kind])
        await show_profiles(context)
    with whole:
        text("The study as a whole", "h2")
        await watched(lambda: files_stamp(workspace), lambda: _whole_study(context))


async def _whole_study(context: Context) -> None:
    """Says what is to be done next or, once all can be read, what `check` says."""
    workspace = context.workspace
    try:
        await asyncio.to_thread(workspace.terminal)
    except InputError:
        text("The terminal is not complete yet. You can add files already, and they are read once it is.")
        ui.link("Go to the terminal", context.address("terminal"))
        return
    used = [file for file in study_files(workspace) if file.is_in_use]
    if not any(file.kind == "flights" for file in used):
        text("The study has no flights yet. The next step is to add a schedule, or to put one in use.")
        return
    try:
        checked = await asyncio.to_thread(lambda: check(workspace.study(), workspace.observed()))
    except InputError as error:
        await _what_is_open(context, error)
        return
    text(f"✓ All files in use can be read. The study has {schedule_in_words(checked.study)}.")
    with details("All that was understood, with its notes"):
        for file in used:
            if file.copy:
                text(f"Here, {file.copy} is the study's copy of {file.name}.").classes("quiet")
        with box(tag="ul"):
            for sentence in checked.notices:
                text(workspace.shown(sentence), "li")
        text("\n".join(checked.lines)).classes("code")
    ui.link("Ask a question", context.address("ask"))


async def _what_is_open(context: Context, error: InputError) -> None:
    """Leads to each file that is in the way, and shows the faults that are no single file's."""
    workspace = context.workspace
    said_there: set[str] = set()
    for file in study_files(workspace):
        preview = await asyncio.to_thread(preview_of, workspace, file) if file.is_in_use else None
        if preview and (preview.questions or preview.faults):
            said_there |= {str(fault.cause) for fault in preview.faults}
            with notice(f"{file.name} is in use, but cannot be read yet. "):
                ui.link(f"Open {file.name}", context.address("files", file.key))
    for fault in error.questions if isinstance(error, OpenQuestions) else [error]:
        if not isinstance(fault, Question) and str(fault.cause) not in said_there:
            Fault(workspace).show(with_page_remedy(fault))


async def _period(workspace: Workspace) -> None:
    def draw() -> None:
        form = Form(workspace, PERIOD_FORM)
        shown = {name: getattr(workspace.choices, name) or "" for name in PERIOD_OPTIONS}
        with box("fields pair"):
            for name, day in shown.items():
                form.text(name, FIELDS[name], entries.day, day, is_optional=True, hint="Like 2026-03-14.")
        fault = Fault(workspace)

        async def save() -> None:
            with fault.catching():
                typed = form.values()
                changes = {name: typed.get(name) for name in shown if typed.get(name, "") != shown[name]}
                days = workspace.choices.changed(**changes)
                if days.first_day and days.last_day and days.last_day < days.first_day:
                    raise InputError("The last day is before the first.", "Swap them.")
                workspace.choose(**changes)
                workspace.forget(PERIOD_FORM)
                await refresh()

        with box("actions"):
            button("Save the days", save)
            text(_period_in_words(*shown.values()), "span").classes("quiet").props("role=status")

    refresh: Refresh = await watched(lambda: (workspace.choices.first_day, workspace.choices.last_day), draw)
    await watched(workspace.tables_stamp, lambda: _fault_of_period(workspace))


async def _fault_of_period(workspace: Workspace) -> None:
    try:
        await asyncio.to_thread(workspace.study)
    except InputError as error:
        for fault in error.questions if isinstance(error, OpenQuestions) else [error]:
            if Setting("first_day") in fault.settings:
                Fault(workspace).show(with_page_remedy(fault))


def _period_in_words(first: str, last: str) -> str:
    if not first and not last:
        return "At present, the study covers all days of the schedule."
    return f"At present, it runs from {first or 'the first flight'} to {last or 'the last flight'}."
