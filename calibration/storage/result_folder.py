"""A folder that holds one whole result, perhaps beside the user's own files.

A hidden manifest lists the files that the result consists of. Only those are ever replaced, and never by a
command that reads one of them.
"""

import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from calibration.errors import InputError, Message, Setting, some
from calibration.storage.swapping import (
    Checksums,
    finish_swap,
    has_unfinished_swap,
    obstacle_to,
    read_record,
    swap,
)
from calibration.storage.writing import DRAFT_SUFFIX, LOCK_FILE, Content, locked, sha256_of, writing_to

MANIFEST_FILE = ".terminal-sim.json"
LOG_FOLDER = "search"
"""Where a search keeps its log, inside the folder of its result."""
SUMMARY_FILE = "summary.json"
DEEPEST = 3
"""The most folders from a result's own down to a file, as in demo/whatif/baseline/wait.csv."""
EDITED = ""
"""In place of the checksum of a file that is known to have changed."""
WRITING_TIME_S = (-60, 2)
"""When a result's files were written, counted from its summary. Some disks keep time to two seconds."""


@dataclass(frozen=True)
class ResultFolder:
    """A folder that `claimed` has locked, and the files in it that a new result replaces."""

    path: Path
    earlier: Checksums

    def require_room_for(self, names: Iterable[str]) -> None:
        """Refuse to write files in whose place the user has something of their own."""
        with writing_to(self.path):
            obstacles = dict.fromkeys(obstacle_to(self.path, name) for name in names)
            found = [self.path / name for name in obstacles if name]
            own = [path for path in found if _identity(path) not in self._identities]
        if own:
            raise InputError(
                f"The result would replace {some(map(str, own))}, which no earlier result wrote.",
                f"Choose another folder, or move {'them' if len(own) > 1 else 'it'} away.",
            )

    def require_not_replaced(self, input_file: Path) -> None:
        """Refuse an input that is part of the earlier result, under whatever name or link it is read."""
        if {_identity(input_file), _identity(os.path.realpath(input_file))} & self._identities:
            raise InputError(
                f"{input_file} is an input, and overwriting the result in {self.path} would remove it.",
                "Choose another folder to write to.",
            )

    def write_result(self, contents: Mapping[str, Content]) -> None:
        """Replace the earlier result. The last of the contents is present only while all others are."""
        self.require_room_for(contents)
        manifest = checksums_of(self.path, [MANIFEST_FILE])
        swap(self.path, manifest | self.earlier, contents, MANIFEST_FILE)

    def write_for_editing(self, contents: Mapping[str, Content]) -> None:
        """Write files that become the user's own, so that no later result removes them."""
        self.require_room_for(contents)
        swap(self.path, self.earlier, contents, None)

    @cached_property
    def _identities(self) -> set[tuple[int, int] | None]:
        paths = (self.path / name for name in self.earlier)
        return {_identity(path) for path in paths if not path.is_dir()} - {None}


_claimed: ContextVar[ResultFolder | None] = ContextVar("claimed", default=None)


@contextmanager
def claimed(
    folder: Path, names: Iterable[str], find_earlier: Callable[[Path], Checksums], *, overwrite: bool
) -> Iterator[ResultFolder]:
    """Lock a folder for a result, and refuse now, before the work, if writing it would do harm.

    Args:
        folder: It is made if need be. A swap that was killed in it is finished first.
        names: The files that the result is known to have.
        find_earlier: Returns the files in a folder that the result replaces.
        overwrite: Whether the folder may hold anything.
    """
    _require_no_part_of_a_result(folder)
    with locked(folder):
        _recover(folder)
        with writing_to(folder):
            result_folder = ResultFolder(folder, find_earlier(folder))
            result_folder.require_room_for(names)
            if not overwrite:
                _require_empty(result_folder)
        token = _claimed.set(result_folder)
        try:
            yield result_folder
        finally:
            _claimed.reset(token)


def before_reading(path: Path) -> None:
    """Make the result that a file belongs to whole, and refuse a file that the command is to replace."""
    for folder in Path(os.path.realpath(path)).parents[:DEEPEST]:
        if has_unfinished_swap(folder):
            with locked(folder):
                _recover(folder)
    if result_folder := _claimed.get():
        result_folder.require_not_replaced(path)


def recorded_files(folder: Path) -> Checksums | None:
    """Return the files that a folder's manifest lists, or None if it has no manifest that can be read."""
    manifest = read_record(folder / MANIFEST_FILE)
    return None if manifest is None else manifest["files"]


def unrecorded_files(folder: Path, names: Iterable[str]) -> Checksums:
    """Return the named files of a result that has no manifest, and last its summary.

    A file counts as edited unless it was written together with the summary.
    """
    earliest_s, latest_s = WRITING_TIME_S
    summary_s = (folder / SUMMARY_FILE).stat().st_mtime
    files = checksums_of(folder, [*(name for name in names if name != SUMMARY_FILE), SUMMARY_FILE])
    return {
        name: sha256 if earliest_s <= (folder / name).stat().st_mtime - summary_s <= latest_s else EDITED
        for name, sha256 in files.items()
    }


def checksums_of(folder: Path, names: Iterable[str]) -> Checksums:
    """Return those of the named files that exist, as they are now."""
    return {name: sha256_of(folder / name) for name in names if (folder / name).is_file()}


def read_summary(folder: Path) -> dict[str, Any]:
    """Return what a folder's summary holds, or nothing if it has none that can be read."""
    with suppress(OSError, ValueError):
        if isinstance(summary := json.loads((folder / SUMMARY_FILE).read_bytes()), dict):
            return summary
    return {}


def _recover(folder: Path) -> None:
    was_unfinished = has_unfinished_swap(folder)
    finish_swap(folder)
    if was_unfinished:
        logging.getLogger(__name__).warning(
            "The result that a stopped command left in %s is now whole.", folder
        )


def _require_empty(folder: ResultFolder) -> None:
    held = sorted(path.name for path in folder.path.iterdir() if _is_content(path))
    if held:
        effect = "replace what was written there before" if folder.earlier else "write beside that"
        raise InputError(
            f"{folder.path} is not empty: it holds {some(held, 3)}.",
            Message("Choose another folder, or pass {} to {}.", Setting("overwrite", True), effect),
        )


def _require_no_part_of_a_result(folder: Path) -> None:
    real = Path(os.path.realpath(folder))
    for outer in real.parents[: DEEPEST - 1]:
        prefix = f"{real.relative_to(outer).as_posix()}/"
        if any(name.startswith(prefix) for name in recorded_files(outer) or ()):
            raise InputError(f"{folder} is part of the result in {outer}.", "Choose another folder.")


def _is_content(path: Path) -> bool:
    """Returns whether a path holds anything.

    What a failed command has left does not count, or it would stand in the way of the next.
    """
    if path.is_dir() and not path.is_symlink():
        return any(map(_is_content, path.iterdir()))
    return path.name not in (LOCK_FILE, MANIFEST_FILE) and not path.name.endswith(DRAFT_SUFFIX)


def _identity(path: Path | str) -> tuple[int, int] | None:
    """Return what tells a file from all others, however its path is spelled, or None if there is no file."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino
