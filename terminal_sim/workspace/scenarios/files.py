"""The files in a study's folder `scenarios`. None is ever deleted, or replaced without a copy."""

import hashlib
import json
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path, PureWindowsPath
from typing import Any

from pydantic import BaseModel, RootModel

from calibration.errors import InputError
from calibration.storage.writing import write, writing_to
from terminal_sim.domain.values import Format
from terminal_sim.io.documents import MAX_BYTES, parse_with_lines
from terminal_sim.io.files import decode, read_bytes, read_text
from terminal_sim.workspace.names import free_path, safe_name, unique_name
from terminal_sim.workspace.workspace import REMOVED, Workspace, stamp_of

type Values = dict[str, Any]
"""What a file or a change says, with every scalar as text."""

CHANGES = "changes"
FOLDER = "scenarios"
BASELINE = "baseline"
SUFFIX = ".yaml"
EMPTY = "format: 1\nchanges: []\n"


class _Versioned(BaseModel):
    """A file from a later release is refused, so that it is never edited."""

    format: Format = 1


@dataclass(frozen=True)
class StoredScenario:
    path: Path
    name: str
    """Its file's name, without the ending unless another file has the same."""

    @property
    def saved(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime).astimezone()

    @property
    def forms(self) -> str:
        """What the names of its forms begin with."""
        return f"{FOLDER}/{self.name}/"

    def text(self) -> str:
        return read_text(self.path, MAX_BYTES).replace("\r\n", "\n")

    def values(self, text: str | None = None) -> Values:
        """Returns what its file, or another text for it, says. It need not be a valid scenario."""
        text = self.text() if text is None else text
        values = parse_with_lines(text, self.path, RootModel[Any])[0].root
        if not isinstance(values, dict) or not isinstance(values.get(CHANGES) or [], list):
            raise InputError(
                f"{self.path.name} is not laid out as a scenario.",
                "It needs a line 'changes:', and below it a line for each change that begins with a dash.",
            )
        parse_with_lines(text, self.path, _Versioned)
        return values


def stored_scenarios(workspace: Workspace) -> list[StoredScenario]:
    """Returns the study's scenarios by name, also the faulty ones."""
    paths = _paths(workspace.folder / FOLDER)
    stems = [path.stem for path in paths]
    return [StoredScenario(path, path.stem if stems.count(path.stem) == 1 else path.name) for path in paths]


def removed_scenarios(workspace: Workspace) -> list[StoredScenario]:
    """Returns the removed scenarios and the earlier versions of edited ones, the latest first."""
    removed = [StoredScenario(path, path.stem) for path in _paths(workspace.folder / REMOVED / FOLDER)]
    return sorted(removed, key=lambda scenario: scenario.saved, reverse=True)


def scenarios_stamp(workspace: Workspace) -> Hashable:
    return workspace.study_stamp(), stamp_of([workspace.folder / REMOVED / FOLDER])


def scenario_named(workspace: Workspace, name: str) -> StoredScenario:
    for scenario in stored_scenarios(workspace):
        if scenario.name == name:
            return scenario
    raise InputError(f"The scenario “{name}” is no longer there.", "It has been renamed or removed.")


def create(workspace: Workspace, name: str) -> StoredScenario:
    """Stores a scenario that has no changes yet."""
    with workspace.changing:
        path = _new_path(workspace, name)
        write(path, EMPTY)
    return StoredScenario(path, path.stem)


def copy(workspace: Workspace, scenario: StoredScenario) -> StoredScenario:
    with workspace.changing:
        return _keep(workspace, f"{scenario.path.stem} copy", read_bytes(scenario.path))


def rename(workspace: Workspace, scenario: StoredScenario, name: str) -> StoredScenario:
    """Gives a scenario another name. Its half-filled forms go with it."""
    if name.strip() == scenario.name:
        return scenario
    with workspace.changing, writing_to(scenario.path):
        path = _new_path(workspace, name, scenario)
        renamed = StoredScenario(scenario.path.rename(path), path.stem)
        workspace.rename_forms(scenario.forms, renamed.forms)
    return renamed


def require_free_name(workspace: Workspace, scenario: StoredScenario, name: str) -> None:
    """Refuses a name that the scenario cannot be given."""
    if name.strip() != scenario.name:
        _new_path(workspace, name, scenario)


def remove(workspace: Workspace, scenario: StoredScenario) -> None:
    with workspace.changing, writing_to(scenario.path):
        _set_aside(workspace, scenario)
        scenario.path.unlink()


def restore(workspace: Workspace, removed: StoredScenario) -> StoredScenario:
    """Moves a removed scenario back among the others, under a name that none of them has."""
    with workspace.changing, writing_to(removed.path):
        restored = _keep(workspace, removed.name, read_bytes(removed.path))
        removed.path.unlink()
    return restored


def add_upload(workspace: Workspace, file_name: str, content: bytes) -> StoredScenario:
    """Stores an uploaded file beside the others. A faulty one is stored too, so that it can be mended."""
    refusal = InputError("It is not a scenario file.", "That is a short text whose name ends in .yaml.")
    name = PureWindowsPath(file_name)
    if len(content) > MAX_BYTES or name.suffix.casefold() not in (SUFFIX, ".yml", ".txt", ".json", ""):
        raise refusal
    try:
        decode(Path(name.name), content)
    except InputError:
        raise refusal from None
    with workspace.changing:
        return _keep(workspace, name.stem, content)


def rewrite(workspace: Workspace, scenario: StoredScenario, text: str, *, keeps_copy: bool) -> None:
    """Stores a scenario's new text, with the line ends that its file has."""
    with workspace.changing:
        if text == scenario.text():
            return
        if keeps_copy:
            _set_aside(workspace, scenario)
        line_end = "\r\n" if b"\r\n" in read_bytes(scenario.path) else "\n"
        write(scenario.path, text.replace("\n", line_end).encode())


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:10]


def change_ids(changes: Iterable[object]) -> list[str]:
    """Returns a name for each change that comes from what it says, and so survives any edit to the others."""
    digests = [digest(change) for change in changes]
    return [f"{own}-{digests[:index].count(own)}" for index, own in enumerate(digests)]


def _paths(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.y*ml"), key=lambda path: path.stem.casefold())


def _taken(workspace: Workspace, but_for: StoredScenario | None = None) -> set[str]:
    return {other.path.stem.casefold() for other in stored_scenarios(workspace) if other != but_for}


def _new_path(workspace: Workspace, typed: str, renamed: StoredScenario | None = None) -> Path:
    name = typed.strip()
    if not name:
        raise InputError("Give the scenario a name.")
    if "+" in name:
        raise InputError("A + joins two scenarios, so a name cannot hold one.", "Write “and” in its place.")
    if name.casefold() == BASELINE:
        raise InputError("The baseline is the terminal without changes.", "Choose another name.")
    if (allowed := _allowed_name(name)) != name:
        raise InputError(f"“{name}” cannot be a file's name on every computer.", f"Try “{allowed}”.")
    if name.casefold() in _taken(workspace, renamed):
        raise InputError(f"There is already a scenario called “{name}”.", "Choose another name.")
    return workspace.folder / FOLDER / f"{name}{SUFFIX}"


def _allowed_name(name: str) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in name)
    return Path(safe_name(f"{printable.replace('+', '-').strip('. ') or 'unnamed'}{SUFFIX}")).stem.strip()


def _keep(workspace: Workspace, wanted: str, content: bytes) -> StoredScenario:
    """Stores a new scenario under the name that is wanted or, failing that, one like it."""
    name = unique_name(_allowed_name(wanted), [BASELINE, *_taken(workspace)])
    path = workspace.folder / FOLDER / f"{name}{SUFFIX}"
    write(path, content)
    return StoredScenario(path, name)


def _set_aside(workspace: Workspace, scenario: StoredScenario) -> None:
    write(free_path(workspace.folder / REMOVED / FOLDER, scenario.path.name), read_bytes(scenario.path))
