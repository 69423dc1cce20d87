"""A study's terminal file while it is being edited. Every edit is saved at once, as a step of its history."""

import codecs
import os
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from calibration.errors import InputError, Place, some
from terminal_sim.domain.errors import Fault
from terminal_sim.io.documents import MAX_BYTES
from terminal_sim.io.files import decode, read_bytes
from terminal_sim.io.yaml_text import values_in, with_values
from terminal_sim.workspace.records import read_or_new
from terminal_sim.workspace.terminal import floor_plan
from terminal_sim.workspace.terminal.floor_plan import FloorPlan
from terminal_sim.workspace.terminal.history import TERMINAL_FILE, History
from terminal_sim.workspace.terminal.references import Renaming, shapes_of_other_files
from terminal_sim.workspace.terminal.shapes import terminal_shape
from terminal_sim.workspace.terminal.values import Values
from terminal_sim.workspace.workspace import Workspace, stamp_of

type Revision = tuple[bytes, FloorPlan]
"""All that an edit builds on."""


class ChangedElsewhere(InputError):
    def __init__(self) -> None:
        super().__init__(
            "The terminal had just changed, so your last edit was not made.",
            "The screen now shows it as it is. Make the edit again.",
        )


@dataclass
class Draft:
    """What an edit changes in place."""

    workspace: Workspace
    content: bytes
    values: Values
    floor_plan: FloorPlan
    fault: InputError | None = None
    """Why the file cannot be read at all. It then has no values."""
    renamings: list[Renaming] = field(default_factory=list)
    other_files: dict[str, bytes | None] = field(default_factory=dict)
    """The new content of any that change with it, or None for those that go."""
    notices: list[str] = field(default_factory=list)

    @property
    def revision(self) -> Revision:
        return self.content, self.floor_plan

    def rename(self, renaming: Renaming) -> None:
        """Follows a new name through the terminal file now, and through the other files once it is saved."""
        self.values = renaming.followed(terminal_shape(), self.values)
        self.renamings.append(renaming)


type Edit = Callable[[Draft], str]
"""Changes a draft, and returns the words for that step, such as "drawing Area 3"."""


def read_draft(workspace: Workspace) -> Draft:
    plan = read_or_new(workspace.folder / floor_plan.FILE, FloorPlan)
    content = read_bytes(workspace.terminal_file, MAX_BYTES)
    try:
        return Draft(workspace, content, values_of(workspace.terminal_file, content), plan)
    except InputError as error:
        return Draft(workspace, content, {}, plan, fault=error)


def draft_stamp(workspace: Workspace) -> Hashable:
    folder = workspace.folder
    return stamp_of([workspace.terminal_file, folder / floor_plan.FILE, History(folder).index_file])


def values_of(path: Path, content: bytes) -> Values:
    """Returns what a YAML file says, or refuses one that is not made of keys with values."""
    try:
        values = values_in(decode(path, content))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        remedy = "Check the indentation, brackets and quotes."
        raise InputError(f"{error.problem}.", remedy, Place(path, line=line)) from None
    except Fault as fault:
        raise fault.at(Place(path)) from None
    except (yaml.YAMLError, RecursionError):
        values = ""
    if not isinstance(values, dict):
        raise InputError("this is not a terminal file.", place=Place(path))
    return values


def change(workspace: Workspace, seen: Revision, edit: Edit) -> Draft:
    """Saves an edit and returns its outcome, unless the terminal is no longer as the user saw it."""
    with workspace.changing:
        draft = _as_seen(workspace, seen)
        words = edit(draft)
        if draft.fault:
            raise draft.fault
        draft.content = rewritten(workspace.terminal_file, draft.content, draft.values)
        if len(draft.content) > MAX_BYTES:
            raise InputError(
                f"The terminal file would be larger than {MAX_BYTES // 10**6} MB.", "Simplify it."
            )
        contents = {TERMINAL_FILE: draft.content} | _with_new_names(draft) | draft.other_files
        if draft.floor_plan != seen[1]:
            contents[floor_plan.FILE] = draft.floor_plan.model_dump_json(indent=1).encode()
        _as_seen(workspace, seen)  # an editor may have saved the file meanwhile
        History(workspace.folder).take(words, contents)
    return draft


def undo(workspace: Workspace, seen: Revision) -> Draft:
    return _turned(workspace, seen, History.undo)


def redo(workspace: Workspace, seen: Revision) -> Draft:
    return _turned(workspace, seen, History.redo)


def rewritten(path: Path, content: bytes, values: Values) -> bytes:
    """Returns a YAML file's content with other values. If they differ, it is in UTF-8."""
    text = decode(path, content)
    changed = with_values(text, values)
    mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
    return content if changed == text else mark + changed.encode()


def _turned(workspace: Workspace, seen: Revision, turn: Callable[[History], list[str]]) -> Draft:
    with workspace.changing:
        _as_seen(workspace, seen)
        left = turn(History(workspace.folder))
        draft = read_draft(workspace)
    if left:
        draft.notices.append(f"These files have changed since that step, and stay as they are: {some(left)}.")
    return draft


def _as_seen(workspace: Workspace, seen: Revision) -> Draft:
    draft = read_draft(workspace)
    if draft.revision != seen:
        raise ChangedElsewhere
    if not os.access(workspace.terminal_file, os.W_OK):
        raise InputError(
            "The terminal file is read-only.", "Allow changes to it, or work on a copy of the study."
        )
    return draft


def _with_new_names(draft: Draft) -> dict[str, bytes | None]:
    """Returns the study's scenarios and import profiles, with the draft's new names in them."""
    contents: dict[str, bytes | None] = {}
    for folder, shape in shapes_of_other_files().items() if draft.renamings else ():
        for path in sorted(draft.workspace.folder.glob(f"{folder}/*.y*ml")):
            with suppress(InputError):  # its own screen shows the fault
                content = read_bytes(path, MAX_BYTES)
                values = values_of(path, content)
                for renaming in draft.renamings:
                    values = renaming.followed(shape, values)
                contents[f"{folder}/{path.name}"] = rewritten(path, content, values)
    return contents
