"""Swapping one set of files in a folder for another, so that no kill leaves files of both.

1. The new files are written into a hidden staging folder. A kill now leaves the earlier files as they were.
2. A journal is written beside them. From now on the swap is finished, by this command or by the next.
3. The earlier files are removed, last first, and then the new ones are moved in. So the last file of a set
   is present only while all the others are. Meanwhile a note in the folder says that it is incomplete.

The folder itself is never renamed: it may be the working directory, a link or a mount, or hold other files.
Call these functions only while the folder is locked.
"""

import json
import logging
import os
import shutil
from collections.abc import Collection, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from calibration.errors import InputError, some
from calibration.storage.writing import Content, sha256_of, write, write_to_disk, writing_to

type Checksums = dict[str, str]
"""By the name of each file within a folder, in the order of writing, the SHA-256 that it was written with."""

FORMAT = 1
"""Of the journal and of the manifest."""
STAGING_FOLDER = ".terminal-sim.staging"
JOURNAL_FILE = f"{STAGING_FOLDER}/journal.json"
NEW_FOLDER = f"{STAGING_FOLDER}/new"
NOTE_FILE = "THIS-RESULT-IS-INCOMPLETE.txt"
EDITED_FOLDER = "edited-files"

NOTE = """\
A command was stopped while it was moving its result into this folder, so some files are missing.
Nothing is lost: they wait in a hidden folder. Repeat the command, or give any other that reads or writes
this folder. It first moves them in, and deletes this note.
"""


def swap(folder: Path, earlier: Checksums, contents: Mapping[str, Content], manifest: str | None) -> None:
    """Replace the earlier files with new ones. Those that the user has edited are moved aside.

    If `manifest` is given, a file of that name records the new files' checksums.
    """
    for name in earlier:
        with writing_to(folder / name), suppress(FileNotFoundError, IsADirectoryError):
            (folder / name).open("r+b").close()  # fails on Windows while a spreadsheet has it open
    try:
        _stage(folder, earlier, contents, manifest)
        finish_swap(folder)
    except BaseException:  # such as Ctrl-C
        with suppress(InputError):
            finish_swap(folder)
        raise


def finish_swap(folder: Path) -> None:
    """Complete a swap that has its journal, and discard one that was stopped before that."""
    with writing_to(folder):
        if has_unfinished_swap(folder):
            journal = read_record(folder / JOURNAL_FILE)
            if journal is None:
                raise InputError(
                    f"{folder / JOURNAL_FILE} is damaged.", "Delete its folder, and repeat the command."
                )
            _exchange(folder, journal["earlier"], journal["files"])
        if (folder / STAGING_FOLDER).exists():
            shutil.rmtree(folder / STAGING_FOLDER)


def has_unfinished_swap(folder: Path) -> bool:
    return os.path.isfile(folder / JOURNAL_FILE)  # noqa: PTH113 - which never raises


def read_record(path: Path) -> dict[str, Any] | None:
    """Read a journal or a manifest. Return None if it is absent or damaged."""
    try:
        record = json.loads(path.read_bytes())
        version = record["format"]
        if version == FORMAT:
            return {key: dict(record.get(key, {})) for key in ("earlier", "files")}
    except (OSError, ValueError, KeyError, TypeError):
        return None
    raise InputError(
        f"{path} has format {version}, and this release reads {FORMAT}.", "Upgrade terminal-sim."
    )


def lies_inside(folder: Path, name: str) -> bool:
    """Tell whether a name stays within a folder, with no `..` and no link on the way."""
    path = PurePath(name)
    if not path.parts or path.anchor or ".." in path.parts:
        return False
    return not any((folder / parent).is_symlink() for parent in path.parents[:-1])


def _stage(folder: Path, earlier: Checksums, contents: Mapping[str, Content], manifest: str | None) -> None:
    def staged(name: str, content: Content) -> str:
        if not lies_inside(folder, name):
            raise InputError(f"{folder / name} would lie outside {folder}.", "Choose another folder.")
        with writing_to(folder / name):
            return write_to_disk(folder / NEW_FOLDER / name, content)

    files = {name: staged(name, content) for name, content in contents.items()}
    if manifest:
        files = {manifest: staged(manifest, _record(files=files)), **files}
    with writing_to(folder):
        write_to_disk(folder / STAGING_FOLDER / NOTE_FILE, NOTE)
    _sync_folders(folder / NEW_FOLDER, files)
    write(folder / JOURNAL_FILE, _record(earlier=earlier, files=files))
    _sync_folders(folder, [JOURNAL_FILE])


def _record(**parts: Checksums) -> str:
    return json.dumps({"format": FORMAT, **parts}, indent=1) + "\n"


def _exchange(folder: Path, earlier: Checksums, files: Checksums) -> None:
    """Take the steps that remain. Each looks at the folder afresh, which the user may have changed."""
    edited = _EditedFiles(folder, files)
    waiting = [name for name in files if (folder / NEW_FOLDER / name).exists()]
    with suppress(FileNotFoundError):
        (folder / STAGING_FOLDER / NOTE_FILE).replace(folder / NOTE_FILE)
    if len(waiting) == len(files):
        for name in reversed(earlier):
            _remove(folder, name, earlier[name], edited)
        _sync_folders(folder, earlier)
    for name in waiting:
        with writing_to(folder / name):
            edited.clear_the_way_to(name)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / NEW_FOLDER / name).replace(folder / name)
    _sync_folders(folder, files)
    (folder / NOTE_FILE).unlink(missing_ok=True)
    (folder / JOURNAL_FILE).unlink()
    edited.report()


def _remove(folder: Path, name: str, sha256: str, edited: "_EditedFiles") -> None:
    """Delete an earlier file unless it was edited, and then the folders that this leaves empty."""
    path = folder / name
    if not lies_inside(folder, name):
        return
    with writing_to(path):
        if path.is_file() and not path.is_symlink() and sha256_of(path) == sha256:
            path.unlink()
        elif path.is_file() or path.is_symlink():
            edited.keep(name)
    with suppress(OSError):
        for parent in PurePath(name).parents[:-1]:
            (folder / parent).rmdir()


class _EditedFiles:
    """Moves the user's work out of a new result's way, into a folder that did not exist before."""

    def __init__(self, folder: Path, new_files: Collection[str]) -> None:
        taken = {PurePath(name).parts[0].casefold() for name in new_files}
        names = (EDITED_FOLDER if number == 1 else f"{EDITED_FOLDER}-{number}" for number in count(1))
        free = (name for name in names if name not in taken and not os.path.lexists(folder / name))
        self._folder = folder
        self._target = folder / next(free)
        self._kept: list[str] = []

    def keep(self, name: str) -> None:
        (self._target / name).parent.mkdir(parents=True, exist_ok=True)
        (self._folder / name).rename(self._target / name)
        self._kept.append(name)

    def clear_the_way_to(self, name: str) -> None:
        if obstacle := obstacle_to(self._folder, name):
            self.keep(obstacle)

    def report(self) -> None:
        if self._kept:
            logging.getLogger(__name__).warning(
                "Some files may hold your edits, so they were moved to %s and not deleted: %s.",
                self._target,
                some(sorted(self._kept)),
            )


def obstacle_to(folder: Path, name: str) -> str | None:
    """Return what has a new file's name already, or is a file or a link where it needs a folder."""
    for parent in reversed(PurePath(name).parents[:-1]):
        if (folder / parent).is_symlink() or (folder / parent).is_file():
            return parent.as_posix()
    return name if os.path.lexists(folder / name) else None


def _sync_folders(folder: Path, names: Collection[str]) -> None:
    """Make the coming and going of these files outlast a power cut, where the system can."""
    for parent in {parent for name in names for parent in PurePath(name).parents}:
        with suppress(OSError):
            descriptor = os.open(folder / parent, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
