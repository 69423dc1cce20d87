"""The studies that a server offers: the one that it starts with, and those in its folder of studies."""

import os
import shutil
import threading
from itertools import count
from pathlib import Path

from calibration.errors import InputError
from calibration.storage.writing import PathLike, writing_to
from terminal_sim.io.bundled import BUNDLED, folder_of, init
from terminal_sim.workspace.names import free_path, safe_name
from terminal_sim.workspace.workspace import Workspace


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
        """Makes a new study as a copy of a bundled one."""
        with self._lock:
            return self._workspace_in(init(self.new_folder(name), example=example))

    def new_folder(self, name: str) -> Path:
        """Returns the place for a new study. It becomes one once it has a terminal file."""
        if not name.strip():
            raise InputError("The study has no name.", "Give it one.")
        folder = free_path(self.home, name)
        taken = {workspace.name.casefold() for workspace in self.all()}
        if folder.name != safe_name(name) or folder.name.casefold() in taken:
            raise InputError(f"There is already a study called '{safe_name(name)}'.", "Choose another name.")
        return folder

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
                stem = safe_name(folder.resolve().name)
                taken = {workspace.name for workspace in self._by_folder.values()}
                names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
                name = next(name for name in names if name not in taken)
                self._by_folder[folder.resolve()] = Workspace(folder, name)
            return self._by_folder[folder.resolve()]


def _copy_without_permissions(source: Path, target: Path) -> None:
    """Copies a study's files. The terminal file comes last, because it is what makes a folder a study."""
    paths = [path for path in source.rglob("*") if path.is_file()]
    for path in sorted(paths, key=lambda path: path == source / "terminal.yaml"):
        copy = target / path.relative_to(source)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
