"""The tables that have been added to a study, and what each of them is."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from terminal_sim.workspace.choices import path_from
from terminal_sim.workspace.records import Record, read_record
from terminal_sim.workspace.workspace import Workspace

INDEX_FILE = "uploads.json"

type Kind = Literal[
    "flights", "counts", "openings", "show-up", "connections", "aircraft", "shifts", "rewards"
]


class AddedFile(BaseModel, frozen=True, extra="forbid"):
    path: str
    kind: Kind
    added: datetime


class AddedFiles(Record, frozen=True):
    files: tuple[AddedFile, ...] = ()


def added_files(workspace: Workspace) -> tuple[AddedFile, ...]:
    index = workspace.folder / INDEX_FILE
    return read_record(index, AddedFiles).files if index.exists() else ()


def add_file(workspace: Workspace, kind: Kind, name: str, content: bytes) -> AddedFile:
    """Keeps a file under a name of its own."""
    with workspace.changing:
        path = path_from(workspace.folder, workspace.keep_upload(name, content))
        added = AddedFile(path=path, kind=kind, added=datetime.now().astimezone())
        AddedFiles(files=(*added_files(workspace), added)).write_to(workspace.folder / INDEX_FILE)
    return added


def files_to_choose(workspace: Workspace, kind: Kind) -> dict[str, str]:
    """Returns the files of a kind that a question can name: a label for each path from the study's folder."""
    return {file.path: file.path.rpartition("/")[2] for file in added_files(workspace) if file.kind == kind}
