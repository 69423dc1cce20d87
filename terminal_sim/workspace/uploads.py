"""The tables that a study has, what each of them is, and which are in use.

An upload keeps its place in the folder `uploads` until it is removed. Commands look for the schedule and some
other tables in the study's folder itself, so such an upload is put in use by a copy there.
"""

import filecmp
import hashlib
from collections.abc import Hashable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

from pydantic import AwareDatetime, BaseModel, Field

from terminal_sim.io.bundled import BUNDLED
from terminal_sim.io.files import split_sheet
from terminal_sim.io.tabular.sheets import WORKBOOKS
from terminal_sim.workspace.choices import Choices, path_from
from terminal_sim.workspace.records import Record, read_or_new
from terminal_sim.workspace.workspace import CHOICES_FILE, OWN_TABLES, Workspace, stamp_of

INDEX_FILE = "uploads.json"
OWN_SUFFIXES = (".csv", *WORKBOOKS, ".ssim")

type Kind = Literal[
    "flights", "counts", "openings", "show-up", "connections", "aircraft", "shifts", "rewards"
]
KINDS: tuple[Kind, ...] = get_args(Kind.__value__)
CHOICE_OF = {"flights": "flights", "openings": "openings", "show-up": "show_up"}
"""By kind, the choice that names the one file in use."""
NAMED_BY_QUESTIONS = ("shifts", "rewards")
"""These kinds are never in use for the whole study."""


class AddedFile(BaseModel, frozen=True, extra="forbid"):
    path: str
    kind: Kind
    added: AwareDatetime


class AddedFiles(Record, frozen=True):
    files: tuple[AddedFile, ...] = ()
    copied: dict[str, str] = Field(default_factory=dict)
    """By kind, the upload of which the study's own table is a copy."""


@dataclass(frozen=True)
class StudyFile:
    """A table that was uploaded, that lies in the study's folder, or that was given when the page started."""

    path: str
    """It starts at the study's folder, unless the file lies elsewhere."""
    kind: Kind
    added: datetime
    origin: Literal["upload", "own", "given"]
    is_in_use: bool = False
    copy: str | None = None
    """The study's own table, if that is a copy of this upload."""

    @property
    def name(self) -> str:
        return Path(self.path).name

    @property
    def paths(self) -> list[str]:
        return [self.path, self.copy] if self.copy else [self.path]

    @property
    def key(self) -> str:
        """Its name in an address."""
        if not Path(self.path).is_absolute():
            return self.path
        return f"given/{hashlib.sha256(self.path.encode()).hexdigest()[:8]}/{self.name}"


def read_index(workspace: Workspace) -> AddedFiles:
    return read_or_new(workspace.folder / INDEX_FILE, AddedFiles)


def change_index(workspace: Workspace, **changes: object) -> None:
    with workspace.changing:
        read_index(workspace).model_copy(update=changes).write_to(workspace.folder / INDEX_FILE)


def add_file(workspace: Workspace, kind: Kind, name: str, content: bytes) -> AddedFile:
    """Keeps a file under a name of its own."""
    with workspace.changing:
        earlier = read_index(workspace).files
        path = path_from(workspace.folder, workspace.keep_upload(name, content))
        added = AddedFile(path=path, kind=kind, added=datetime.now().astimezone())
        change_index(workspace, files=(*(file for file in earlier if file.path != path), added))
    return added


def study_files(workspace: Workspace, kind: Kind | None = None) -> list[StudyFile]:
    """Returns the tables of one kind, or of all. Within a kind, the newest comes first."""
    with workspace.changing:
        index = read_index(workspace)
        return [file for own in ([kind] if kind else KINDS) for file in _of_kind(workspace, own, index)]


def files_to_choose(workspace: Workspace, kind: Kind) -> dict[str, str]:
    """Returns the files of a kind that a question can name: a label for each path from the study's folder."""
    return {file.path: file.name for file in study_files(workspace, kind) if file.origin != "own"}


def files_stamp(workspace: Workspace) -> Hashable:
    """Returns a value that changes with the list of files, with any of them, and with how they are read."""
    folder = workspace.folder
    with workspace.changing:  # so that a change of several files is seen once
        uploads = sorted(folder.glob("uploads/[!.]*"))
        return workspace.stamp(), stamp_of([folder / INDEX_FILE, folder / CHOICES_FILE, *uploads])


def own_tables(workspace: Workspace, kind: Kind) -> list[Path]:
    """Returns the table that commands find in the study's folder. A folder with two is at fault."""
    paths = [workspace.folder / f"{kind}{suffix}" for suffix in OWN_SUFFIXES]
    return [path for path in paths if kind in OWN_TABLES and path.is_file()]


def is_example(workspace: Workspace, file: StudyFile) -> bool:
    """Returns whether a file is one that came with the package, unchanged."""
    bundled = BUNDLED.rglob(f"{file.kind}.csv") if file.kind in OWN_TABLES else ()
    return any(_is_same(workspace.folder / file.path, path) for path in bundled)


def _of_kind(workspace: Workspace, kind: Kind, index: AddedFiles) -> list[StudyFile]:
    folder = workspace.folder
    files = {
        own.path: StudyFile(own.path, kind, own.added, "upload") for own in index.files if own.kind == kind
    }
    for path in own_tables(workspace, kind):
        original = files.get(index.copied.get(kind, ""))
        if original and _is_same(path, folder / original.path):
            files[original.path] = replace(original, copy=path.name)
        else:
            files[path.name] = StudyFile(path.name, kind, written(path), "own")
    chosen = list(_chosen(workspace.choices, kind))
    given = [name for name in _chosen(workspace.started_with, kind) if split_sheet(folder / name)[0].exists()]
    for name in (*chosen, *given):
        if not any(name in file.paths for file in files.values()):
            files[name] = StudyFile(name, kind, written(folder / name), "given")
    used = set(chosen or (path.name for path in own_tables(workspace, kind)))
    listed = [replace(file, is_in_use=not used.isdisjoint(file.paths)) for file in files.values()]
    return sorted(listed, key=lambda file: file.added, reverse=True)


def _chosen(choices: Choices, kind: Kind) -> Iterator[str]:
    if kind == "counts":
        yield from choices.observed
    elif kind in CHOICE_OF and (path := getattr(choices, CHOICE_OF[kind])):
        yield path


def _is_same(path: Path, other: Path) -> bool:
    with suppress(OSError):
        return filecmp.cmp(path, other, shallow=False)
    return False


def written(path: Path) -> datetime:
    file = split_sheet(path)[0]
    return datetime.fromtimestamp(file.stat().st_mtime if file.exists() else 0).astimezone()
