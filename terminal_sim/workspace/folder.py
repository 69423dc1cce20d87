"""A tab's own temporary folder: what it has uploaded, and the results that it can download."""

import io
import re
import shutil
import tempfile
import zipfile
import zlib
from itertools import count
from pathlib import Path, PureWindowsPath

from calibration.errors import InputError
from calibration.storage.writing import write
from terminal_sim.io import files
from terminal_sim.io.fits import INDEX_FILE, TABLES_FILE
from terminal_sim.io.profiles.store import FOLDER

MAX_UPLOAD_BYTES = 200_000_000
VERDICT_FILES = ("summary.json", "history.csv", "report.html")
"""Only these say whether a fit of format 1 failed or was stopped."""


class Folder:
    """Everything in it has a numbered folder of its own, so nothing is overwritten."""

    def __init__(self) -> None:
        self._temporary = tempfile.TemporaryDirectory(prefix="terminal-sim-", ignore_cleanup_errors=True)
        self._numbers = count()
        self.path = Path(self._temporary.name)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)

    def new(self, name: str) -> Path:
        return self.path / str(next(self._numbers)) / name

    def keep(self, name: str, content: bytes) -> Path:
        write(path := self.new(PureWindowsPath(name).name), content)
        return path

    def keep_terminal(self, content: bytes) -> Path:
        """Keeps a terminal file as a study's folder."""
        write((study := self.new("my-terminal")) / "terminal.yaml", content)
        return study

    def keep_profiles(self, earlier: Path) -> Path:
        """Returns a copy of a folder of import profiles, which the tab may change."""
        folder = self.new(FOLDER)
        folder.mkdir(parents=True)
        _copy_profiles(earlier, folder)
        return folder

    def keep_fit(self, name: str, content: bytes) -> Path:
        """Keeps the fit from a zip of its folder."""
        fit = self.new("fit")
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                for member in _fit_members(archive):
                    if member.file_size > files.MAX_FILE_BYTES:
                        raise ValueError
                    write(fit / Path(member.filename).name, archive.read(member))
        except InputError:
            raise
        except (zipfile.BadZipFile, zlib.error, ValueError, RuntimeError):
            raise InputError(
                f"{name} is not a zip with one {INDEX_FILE} and one {TABLES_FILE}. "
                "Choose a fit that this page made, or zip the folder that `calibrate` wrote."
            ) from None
        return fit

    def hidden_in(self, message: str) -> str:
        """Returns a text with the folder's files called as the user knows them."""
        return re.sub(re.escape(str(self.path)) + r"[/\\]\d+[/\\]", "", message)


def _fit_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Return the files of the archive's fit. It is a ValueError if there is none, or more than one."""
    members = {Path(member.filename): member for member in archive.infolist()}
    [index] = [path for path in members if path.name == INDEX_FILE]
    [tables] = [path for path in members if path.name == TABLES_FILE]
    wanted = (index, tables, *map(index.with_name, VERDICT_FILES))
    return [members[path] for path in wanted if path in members]


def copy_tables(source: Path, study: Path) -> None:
    for stem in ("flights", "show-up", "aircraft"):
        for table in source.glob(f"{stem}.*"):
            write(study / table.name, files.read_bytes(table))
    _copy_profiles(source / FOLDER, study / FOLDER)


def _copy_profiles(source: Path, target: Path) -> None:
    for profile in source.glob("*.y*ml"):
        write(target / profile.name, files.read_bytes(profile))


def zipped(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder.parent))
    return content.getvalue()
