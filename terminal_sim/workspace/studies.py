"""The studies that a server offers: the one that it starts with, and those in its folder of studies."""

import os
import shutil
import tempfile
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path

from calibration.errors import InputError, Place
from calibration.storage.result_folder import LOG_FOLDER
from calibration.storage.writing import PathLike, write, writing_to
from terminal_sim.domain.errors import errors_at
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.bundled import BUNDLED, folder_of, init
from terminal_sim.io.profiles.store import FOLDER as PROFILES
from terminal_sim.workspace.file_actions import checked_document
from terminal_sim.workspace.job import JOB_FILE
from terminal_sim.workspace.names import free_path, safe_name, unique_name
from terminal_sim.workspace.results import results_of
from terminal_sim.workspace.workspace import REMOVED, UPLOADS, Workspace

LONGEST_USUAL_NAME = 30


class Studies:
    """Gives every tab the same `Workspace` for a study.

    Args:
        home: The folder in which new studies are made.
        first: A study's folder, or a bundled name. One that cannot be changed is copied into `home`, once.
    """

    def __init__(self, home: PathLike, first: PathLike) -> None:
        self.home = Path(home).absolute()
        self._lock = threading.RLock()
        self._by_folder: dict[Path, Workspace] = {}
        self.first = self._workspace_in(self._editable(folder_of(first)))

    def all(self) -> list[Workspace]:
        """Returns the first study, and then the others by name."""
        folders = sorted(path.parent for path in self.home.glob("[!.]*/terminal.yaml"))
        return list(dict.fromkeys([self.first, *map(self._workspace_in, folders)]))

    def named(self, name: str) -> Workspace | None:
        return next((workspace for workspace in self.all() if workspace.name == name), None)

    def from_example(self, name: str, example: str) -> Workspace:
        """Makes a new study as a copy of a bundled one. Without a name, it is called after that."""
        return self.made_by(lambda folder: init(folder, example=example), name, example)

    def from_terminal_file(self, name: str, file_name: str, content: bytes) -> Workspace:
        """Makes a study that has nothing but a terminal. Without a name, it is called after that."""
        terminal = checked_document(file_name, content, Terminal)
        with errors_at(Place(file_name)):
            lay_out(terminal)
        return self.made_by(lambda folder: write(folder / "terminal.yaml", content), name, terminal.name)

    def copy_of(self, original: Workspace, name: str) -> Workspace:
        """Makes a study with all that another has, but for the results that it does not use."""
        return self.made_by(partial(self._copy, original), name, f"{original.name} copy")

    def made_by(self, fill: Callable[[Path], object], name: str, usual_name: str = "") -> Workspace:
        """Makes a study whose folder `fill` writes. Without a name it gets the usual one, made unique."""
        with self._lock:
            folder = self.new_folder(name if name.strip() or not usual_name else self._free_name(usual_name))
            fill(folder)
            return self._workspace_in(folder)

    def new_folder(self, name: str) -> Path:
        """Returns the place for a new study. It becomes one once it has a terminal file."""
        if not name.strip():
            raise InputError("The study has no name.", "Give it one.")
        folder = free_path(self.home, name)
        taken = {workspace.name.casefold() for workspace in self.all()}
        if folder.name != safe_name(name) or folder.name.casefold() in taken:
            raise InputError(f"There is already a study called '{safe_name(name)}'.", "Choose another name.")
        return folder

    def _free_name(self, name: str) -> str:
        taken = [*(path.name for path in self.home.glob("*")), *(workspace.name for workspace in self.all())]
        return unique_name(safe_name(name[:LONGEST_USUAL_NAME]), taken)

    def _copy(self, original: Workspace, folder: Path) -> None:
        """Copies into a hidden folder first, so that half a copy is never taken for a study."""
        with original.changing, writing_to(folder):
            self.home.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.home, prefix=".") as hidden:
                draft = Workspace(Path(hidden) / "study")
                left_out = partial(_left_out, original, self.home)
                shutil.copytree(original.folder, draft.folder, ignore=left_out, ignore_dangling_symlinks=True)
                if original.choices.profiles:  # which the two studies must not share
                    shutil.rmtree(draft.folder / PROFILES, ignore_errors=True)
                    shutil.copytree(original.profiles_folder, draft.folder / PROFILES)
                    draft.choose(profiles=None)
                draft.forget_start()
                draft.folder.rename(folder)

    def _editable(self, folder: Path) -> Path:
        is_bundled = folder.resolve().is_relative_to(BUNDLED.resolve())
        if not is_bundled and os.access(folder, os.W_OK):
            return folder
        copy = self.home / folder.resolve().name
        if (copy / "terminal.yaml").is_file():
            return copy
        if is_bundled:
            return init(copy, example=folder.name)
        with writing_to(copy):
            _copy_without_permissions(folder, copy)
        return copy

    def _workspace_in(self, folder: Path) -> Workspace:
        with self._lock:
            if folder.resolve() not in self._by_folder:
                taken = [workspace.name for workspace in self._by_folder.values()]
                name = unique_name(safe_name(folder.resolve().name), taken)
                self._by_folder[folder.resolve()] = Workspace(folder, name)
            return self._by_folder[folder.resolve()]


def _left_out(original: Workspace, home: Path, folder: str, names: list[str]) -> list[str]:
    """Returns those of a folder's entries that a copy of the study does without."""
    used = original.choices.paths(original.folder)
    results = {result.folder for result in results_of(original) if result.folder.parent.name != UPLOADS}
    unwanted = {*results, original.folder / REMOVED, home}

    def is_left_out(path: Path) -> bool:
        if any(own.is_relative_to(path) for own in used):
            return False
        is_log = path.name == LOG_FOLDER and path.parent in results
        is_hidden = path.name.startswith(".") and path.name != JOB_FILE
        return is_hidden or is_log or path in unwanted or (path / "terminal.yaml").is_file()

    return [name for name in names if is_left_out(Path(folder) / name)]


def _copy_without_permissions(source: Path, target: Path) -> None:
    """Copies a study's files. The terminal file comes last, because it is what makes a folder a study."""
    paths = [path for path in source.rglob("*") if path.is_file()]
    for path in sorted(paths, key=lambda path: path == source / "terminal.yaml"):
        copy = target / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
