"""What can be done to a file, in the list and on its own page."""

import asyncio
from collections.abc import Callable
from functools import partial

from terminal_sim.io.files import read_bytes, split_sheet
from terminal_sim.ui.context import Context
from terminal_sim.ui.parts import Fault, Refresh, box, button, download_button, text
from terminal_sim.ui.wording import moment_in_words
from terminal_sim.workspace.file_actions import remove, stop_using, use
from terminal_sim.workspace.uploads import NAMED_BY_QUESTIONS, StudyFile, is_example
from terminal_sim.workspace.workspace import REMOVED, Workspace


class Actions:
    """Makes buttons that change files. Their outcome shows where this was made, and outlasts the buttons."""

    def __init__(self, workspace: Workspace, refresh: Refresh) -> None:
        self.outcomes = box("outcomes").props("role=status")
        self.fault = Fault(workspace)
        self._refresh = refresh

    def button(self, label: str, act: Callable[[], object], *, removes: str = "") -> None:
        async def pressed() -> None:
            made.props("loading")
            self.outcomes.clear()
            with self.fault.catching():
                await asyncio.to_thread(act)
                if removes:
                    self.say(f"{removes} has been moved to the study's folder “{REMOVED}”.")
            await self._refresh()
            made.props(remove="loading")

        made = button(label, pressed)

    def say(self, words: str) -> None:
        with self.outcomes:
            text(words)


def file_actions(context: Context, file: StudyFile, actions: Actions) -> None:
    workspace = context.workspace
    path = split_sheet(workspace.folder / file.path)[0]
    with box("actions"):
        if file.is_in_use:
            actions.button("Take out of use", partial(stop_using, workspace, file))
        elif file.kind not in NAMED_BY_QUESTIONS:
            actions.button("Put in use", partial(use, workspace, file))
        if path.is_file():
            download_button("Download", path.name, partial(read_bytes, path))
        if file.origin != "given":
            actions.button("Remove", partial(remove, workspace, file), removes=file.name)


def state_in_words(workspace: Workspace, file: StudyFile) -> str:
    """Returns whether a file is in use, and where it came from."""
    state = "✓ In use." if file.is_in_use else "Not in use."
    if file.kind in NAMED_BY_QUESTIONS:
        state = "A question can name it."
    if is_example(workspace, file):
        return f"{state} It came with the example."
    if file.origin == "given":
        return f"{state} It was named when the page was started, as {file.path}."
    return (
        f"{state} {'Added' if file.origin == 'upload' else 'Last changed'} on {moment_in_words(file.added)}."
    )
