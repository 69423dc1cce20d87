"""One file's page: its open questions, its first rows beside what was understood, and how it is read."""

import asyncio
from contextlib import suppress

from nicegui import ui

from calibration.errors import InputError
from terminal_sim.report.words import capitalised
from terminal_sim.ui.context import Context
from terminal_sim.ui.files.actions import Actions, file_actions, state_in_words
from terminal_sim.ui.files.questions import show_questions
from terminal_sim.ui.files.settings import show_settings
from terminal_sim.ui.parts import Fault, Refresh, box, table, text, watched
from terminal_sim.workspace.own_profiles import has_profile
from terminal_sim.workspace.previews import Preview, preview_of
from terminal_sim.workspace.profile_words import LINES, with_page_remedy
from terminal_sim.workspace.uploads import StudyFile, files_stamp, study_files
from terminal_sim.workspace.workspace import Workspace

MOST_COLUMNS_SHOWN = 60
IN_THE_PROFILE = "write 'hidden_rows: read' in the file's profile"


async def show_file(context: Context) -> None:
    workspace = context.workspace
    ui.link("← All files", context.address("files"))

    def this_file() -> StudyFile | None:
        return next((own for own in study_files(workspace) if own.key == context.part), None)

    async def draw() -> None:
        file = this_file()
        if file is None:
            text("This file is no longer here", "h1")
            text("It has been removed, or has moved among the uploads.")
            return
        preview = await asyncio.to_thread(preview_of, workspace, file)
        with box("entry-head"):
            with box("about"):
                text(file.name, "h1")
                text(state_in_words(workspace, file)).classes("quiet")
            file_actions(context, file, actions)
        _outcome(context, file, preview, lambda: refresh())
        _rows(preview)
        _notes(workspace, await asyncio.to_thread(_notices, workspace, file, preview))
        if has_profile(file) and not preview.waits_for:
            show_settings(workspace, file, preview, lambda: refresh())

    actions = Actions(workspace, lambda: refresh())
    refresh: Refresh = await watched(lambda: files_stamp(workspace), draw)


def _outcome(context: Context, file: StudyFile, preview: Preview, refresh: Refresh) -> None:
    if preview.questions:
        show_questions(context.workspace, file, preview, refresh)
    for fault in preview.faults:
        Fault(context.workspace).show(with_page_remedy(fault))
    if preview.understood:
        text(f"✓ This file can be read. {preview.understood.summary}").props("role=status")
    elif preview.waits_for:
        text(preview.waits_for)


def _rows(preview: Preview) -> None:
    reading = preview.reading
    with box("beside"):
        if reading.header:
            with box("card", "section"):
                text("In the file", "h2")
                if len(reading.sheets) > 1:
                    text(f"These are the first rows of the sheet “{reading.sheets[0]}”.").classes("quiet")
                _as_written(preview)
        if preview.understood and preview.understood.rows:
            with box("card", "section"):
                text("As it was understood", "h2")
                table(preview.understood.headers, preview.understood.rows, "The first rows as understood")


def _as_written(preview: Preview) -> None:
    """Shows the first rows, and under each header the column that it was taken for."""
    header = preview.reading.header[:MOST_COLUMNS_SHOWN]
    taken_for = [preview.read_as(cell) for cell in header]
    rows = [[row, *line[: len(header)]] for row, line in preview.reading.first_rows.items()]
    if any(taken_for):
        rows.insert(0, ["Read as", *(words or "–" for words in taken_for)])
    with box("with-columns" if any(taken_for) else ""):
        table(["Row", *header], rows, "The first rows of the file")


def _notices(workspace: Workspace, file: StudyFile, preview: Preview) -> list[str]:
    """Returns the file's own notices and, for counts, those that show only beside the other files."""
    notices = list(preview.understood.notices if preview.understood else ())
    if file.kind == "counts" and file.is_in_use and preview.understood:
        with suppress(InputError):
            for counts in workspace.observed():
                of_others = tuple(f"{name}: " for name in counts.headers if name != file.name)
                if file.name in counts.headers:
                    notices += [own for own in counts.notices if not own.startswith(of_others)]
    own_words = [notice.removeprefix(f"{file.name}: ") for notice in dict.fromkeys(notices)]
    return [words if words in notices else capitalised(words) for words in own_words]


def _notes(workspace: Workspace, notices: list[str]) -> None:
    if not notices:
        return
    with box("card", "section"):
        text("Notes", "h2")
        with box(tag="ul"):
            for words in notices:
                in_the_page = words.replace(IN_THE_PROFILE, f"change “{LINES['hidden_rows'].label}” below")
                text(workspace.shown(in_the_page), "li")
