"""The list of files, with a section for each kind."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from nicegui import ui

from calibration.errors import InputError
from terminal_sim.io.profiles.store import read_profile
from terminal_sim.report.words import counted
from terminal_sim.ui.context import Context
from terminal_sim.ui.files.actions import Actions, file_actions, state_in_words
from terminal_sim.ui.parts import (
    Fault,
    Refresh,
    Upload,
    box,
    details,
    download_button,
    text,
    upload_button,
    watched,
)
from terminal_sim.ui.wording import fit_in_words, moment_in_words
from terminal_sim.workspace import results
from terminal_sim.workspace.file_actions import add_table
from terminal_sim.workspace.own_profiles import move_to_removed
from terminal_sim.workspace.previews import preview_of
from terminal_sim.workspace.profile_words import with_page_remedy
from terminal_sim.workspace.shared_profiles import add_profile, shared_profiles
from terminal_sim.workspace.uploaded_fits import add_fit
from terminal_sim.workspace.uploads import (
    NAMED_BY_QUESTIONS,
    Kind,
    StudyFile,
    files_stamp,
    study_files,
    written,
)
from terminal_sim.workspace.workspace import UPLOADS

MOST_SHOWN = 12
"""Of one kind. Older files are only named, since a daily export adds up."""


class Section(NamedTuple):
    heading: str
    purpose: str
    button: str
    kind: Kind = "flights"


SECTIONS = {
    section.kind: section
    for section in (
        Section(
            "Schedule",
            "A row for each flight, or an SSIM file. One is in use, and a question can name any other.",
            "Add a schedule",
            "flights",
        ),
        Section(
            "Counts",
            "What scanners, sensors or wait displays read. All that are in use are read together.",
            "Add counts",
            "counts",
        ),
        Section(
            "Opening plan",
            "How many lanes or desks are open when. Without one, the terminal's usual hours hold.",
            "Add an opening plan",
            "openings",
        ),
        Section(
            "Show-up curves",
            "How long before their flight passengers come. Without a file, the terminal's curves hold.",
            "Add show-up curves",
            "show-up",
        ),
        Section(
            "Connections",
            "How many passengers change from which flight to which.",
            "Add connections",
            "connections",
        ),
        Section(
            "Aircraft",
            "The seats of each type, for a schedule that gives none.",
            "Add aircraft types",
            "aircraft",
        ),
        Section("Shifts", "The kinds of shift from which a roster is made.", "Add shifts", "shifts"),
        Section(
            "Reward tables",
            "For researchers: passengers' preferences, which a question can take in place of a fit.",
            "Add a reward table",
            "rewards",
        ),
    )
}
FITS = Section("Fit", "A fit is what a calibration has learned from your counts.", "Add a fit as a zip")
PROFILES = Section(
    "Import profiles",
    "Stored answers on how to read a shape of file. Files that you add afterwards start from them.",
    "Add an import profile",
)


async def show_tables(context: Context, section: Section) -> None:
    workspace = context.workspace

    def add(upload: Upload) -> str:
        file = add_table(workspace, section.kind, *upload)
        added = _added(upload, file.name)
        if file.is_in_use or file.kind in NAMED_BY_QUESTIONS:
            return added
        if preview_of(workspace, file).is_faulty:
            return f"{added} It has a fault, so it is not in use."
        return f"{added} It is not in use yet, since another is."

    async def draw(actions: Actions) -> None:
        files = study_files(workspace, section.kind)
        shown = [
            file for file in files if file in files[:MOST_SHOWN] or (file.is_in_use and file.kind != "counts")
        ]
        for file in shown:
            await _table(context, file, actions)
        if older := [file for file in files if file not in shown]:
            with details(counted(len(older), "older file")), box(tag="ul"):
                for file in older:
                    with box(tag="li"):
                        ui.link(file.name, context.address("files", file.key))
                        text(f" {state_in_words(workspace, file)}", "span").classes("quiet")

    await _section(context, section, add, lambda: files_stamp(workspace), draw)


async def _table(context: Context, file: StudyFile, actions: Actions) -> None:
    workspace = context.workspace
    preview = await asyncio.to_thread(preview_of, workspace, file)
    address = context.address("files", file.key)
    with _entry(file.name, is_in_use=file.is_in_use):
        with box("about"):
            with box(tag="h3"):
                ui.link(file.name, address)
            text(state_in_words(workspace, file)).classes("quiet")
            if preview.questions:
                with box("notice", "p"):
                    ui.link(f"Answer {counted(len(preview.questions), 'question')}", address)
                    text(" before it can be read.", "span")
            elif preview.faults:
                Fault(workspace).show(with_page_remedy(preview.faults[0]))
            else:
                text(preview.understood.summary if preview.understood else preview.waits_for)
        file_actions(context, file, actions)


async def show_fits(context: Context) -> None:
    workspace = context.workspace

    def add(upload: Upload) -> str:
        name = add_fit(workspace, *upload)
        is_used = workspace.choices.fit == name
        return f"{upload.name} was added." + ("" if is_used else " It is not in use yet, since another is.")

    async def draw(actions: Actions) -> None:
        with box("actions"):
            text(fit_in_words(workspace))
            if workspace.choices.fit:
                actions.button("Use no fit", partial(workspace.choose, fit=None))
            else:
                ui.link("Calibrate", context.address("ask", "calibrate"))
        for fit in results.results_of(workspace):
            if fit.has_fit and fit.folder.parent == workspace.folder / UPLOADS:
                _fit(context, fit, actions)

    await _section(
        context, FITS, add, lambda: (workspace.choices.fit, results.results_stamp(workspace)), draw
    )


def _fit(context: Context, fit: results.StoredResult, actions: Actions) -> None:
    workspace = context.workspace
    is_in_use = workspace.choices.fit == fit.name
    with _entry(fit.title, is_in_use=is_in_use):
        with box("about"):
            with box(tag="h3"):
                ui.link(fit.title, context.address("results", fit.name))
            state = "✓ In use" if is_in_use else "Not in use"
            text(f"{state}. Added on {moment_in_words(fit.made)}.").classes("quiet")
        with box("actions"):
            if not is_in_use:
                actions.button("Put in use", partial(workspace.choose, fit=fit.name))
            download_button("Download", f"{fit.title}.zip", fit.zipped)
            actions.button("Remove", partial(results.remove, workspace, fit), removes=fit.title)


async def show_profiles(context: Context) -> None:
    workspace = context.workspace

    async def draw(actions: Actions) -> None:
        for path in shared_profiles(workspace):
            _profile(context, path, actions)

    def add(upload: Upload) -> str:
        return _added(upload, add_profile(workspace, *upload).name)

    await _section(context, PROFILES, add, lambda: files_stamp(workspace), draw)


def _profile(context: Context, path: Path, actions: Actions) -> None:
    with _entry(path.name):
        with box("about"):
            text(path.name, "h3")
            text(f"Last changed on {moment_in_words(written(path))}.").classes("quiet")
            with Fault(context.workspace).catching():
                read_profile(path)
        with box("actions"):
            download_button("Download", path.name, path.read_bytes)
            actions.button("Remove", partial(move_to_removed, context.workspace, path), removes=path.name)


async def _section(
    context: Context,
    section: Section,
    add: Callable[[Upload], str],
    stamp: Callable[[], Hashable],
    draw: Callable[[Actions], Awaitable[None]],
) -> None:
    """Draws a list with a button that adds to it. `add` returns what became of one file."""
    workspace = context.workspace

    async def receive(uploads: list[Upload]) -> None:
        actions.outcomes.clear()
        for upload in uploads:
            try:
                said = await asyncio.to_thread(add, upload)
            except InputError as error:
                with actions.outcomes:
                    Fault(workspace).show(error)
            else:
                actions.say(said)
        await refresh()

    with box("card files", "section") as card:
        card.props["aria-label"] = section.heading
        with box("entry-head") as head, box("about"):
            text(section.heading, "h2")
            text(section.purpose).classes("quiet")
        actions = Actions(workspace, lambda: refresh())
        with head:
            upload_button(section.button, receive, actions.fault, multiple=True)
        refresh: Refresh = await watched(stamp, lambda: draw(actions))


def _entry(name: str, *, is_in_use: bool = False) -> ui.element:
    entry = box("entry in-use" if is_in_use else "entry").props("role=group")
    entry.props["aria-label"] = name
    return entry


def _added(upload: Upload, name: str) -> str:
    return f"{upload.name} was added." if name == upload.name else f"{upload.name} was added as {name}."
