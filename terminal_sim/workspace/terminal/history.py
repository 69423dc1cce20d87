"""The steps that can be undone and redone. They are on disk, so they outlive the tab and the server."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from calibration.storage.writing import write, writing_to
from terminal_sim.io.files import read_bytes
from terminal_sim.workspace.names import free_path
from terminal_sim.workspace.records import Record, read_or_new
from terminal_sim.workspace.workspace import REMOVED

FOLDER = "terminal-history"
INDEX_FILE = "steps.json"
TERMINAL_FILE = "terminal.yaml"
MOST_STEPS = 200
BY_HAND = "the edit that was made outside this page"
NO_FILE = ""


class Versions(NamedTuple):
    """The SHA-256 of a file on each side of a step. The history's folder has its content under that name."""

    before: str
    after: str


class Step(BaseModel, frozen=True, extra="forbid"):
    words: str
    files: dict[str, Versions]
    """By their path from the study's folder."""


class Steps(Record, frozen=True):
    done: tuple[Step, ...] = ()
    undone: tuple[Step, ...] = ()
    """In both, the next to be taken comes last."""
    terminal: str = NO_FILE
    """The version in which the page left the terminal file."""


class History:
    """Changes a study's files in steps. Whoever does so holds the workspace's lock."""

    def __init__(self, study: Path) -> None:
        self._study = study
        self._folder = study / FOLDER
        self.index_file = self._folder / INDEX_FILE

    def steps(self) -> Steps:
        """Returns the steps. An edit of the terminal file by other hands is one too."""
        stored = self._stored()
        now = _version_of(self._content(TERMINAL_FILE))
        if stored.terminal in (now, NO_FILE):
            return stored
        by_hand = Step(words=BY_HAND, files={TERMINAL_FILE: Versions(stored.terminal, now)})
        return Steps(done=(*stored.done, by_hand), terminal=now)

    def take(self, words: str, contents: Mapping[str, bytes | None]) -> None:
        """Writes some files as one step. None removes a file."""
        steps = self.steps()
        files = {
            path: Versions(self._keep(self._content(path)), self._keep(content))
            for path, content in contents.items()
            if content != self._content(path)
        }
        if not files:
            return
        self._keep(self._content(TERMINAL_FILE))
        for path in files:
            self._write(path, contents[path])
        self._store((*steps.done, Step(words=words, files=files))[-MOST_STEPS:], ())

    def undo(self) -> list[str]:
        """Takes back the last step. Returns the files that it left alone, as they have changed since."""
        steps = self.steps()
        if not steps.done:
            return []
        step = steps.done[-1]
        left = self._turn({path: Versions(*reversed(own)) for path, own in step.files.items()})
        self._store(steps.done[:-1], (*steps.undone, step))
        return left

    def redo(self) -> list[str]:
        steps = self.steps()
        if not steps.undone:
            return []
        left = self._turn(steps.undone[-1].files)
        self._store((*steps.done, steps.undone[-1]), steps.undone[:-1])
        return left

    def _turn(self, files: Mapping[str, Versions]) -> list[str]:
        left = [path for path, own in files.items() if self._keep(self._content(path)) != own.before]
        contents = {path: self._kept(own.after) for path, own in files.items() if path not in left}
        for path, content in contents.items():
            self._write(path, content)
        return left

    def _store(self, done: tuple[Step, ...], undone: tuple[Step, ...]) -> None:
        remaining = (*done, *undone)
        for step in self._stored().undone:
            if step.words == BY_HAND and step not in remaining:  # it can no longer be redone
                content = self._kept(step.files[TERMINAL_FILE].after) or b""
                write(free_path(self._study / REMOVED, TERMINAL_FILE), content)
        terminal = _version_of(self._content(TERMINAL_FILE))
        Steps(done=done, undone=undone, terminal=terminal).write_to(self.index_file)
        needed = {version for step in remaining for own in step.files.values() for version in own}
        for path in self._folder.glob("[0-9a-f]" * len(terminal)):
            if path.name not in needed and path.name != terminal:
                path.unlink()

    def _stored(self) -> Steps:
        return read_or_new(self.index_file, Steps)

    def _content(self, path: str) -> bytes | None:
        return read_bytes(self._study / path) if (self._study / path).exists() else None

    def _write(self, path: str, content: bytes | None) -> None:
        if content is not None:
            write((self._study / path).resolve(), content)
            return
        with writing_to(self._study / path):
            (self._study / path).unlink()

    def _keep(self, content: bytes | None) -> str:
        version = _version_of(content)
        if content is not None and not (self._folder / version).exists():
            write(self._folder / version, content)
        return version

    def _kept(self, version: str) -> bytes | None:
        return None if version == NO_FILE else read_bytes(self._folder / version)


def _version_of(content: bytes | None) -> str:
    return NO_FILE if content is None else hashlib.sha256(content).hexdigest()
