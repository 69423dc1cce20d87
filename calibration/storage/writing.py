"""Writing a file so that no kill, full disk or second command damages it."""

import errno
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from calibration.errors import InputError

type PathLike = str | os.PathLike[str]
type Content = str | bytes | Iterator[str]

LOCK_FILE = ".terminal-sim.lock"
DRAFT_SUFFIX = ".terminal-sim.draft"


def write(path: Path, content: Content) -> None:
    """Write a file by renaming a draft, so that a reader finds the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}{DRAFT_SUFFIX}")
    try:
        with writing_to(path):
            write_to_disk(draft, content)
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def write_to_disk(path: Path, content: Content) -> str:
    """Write a file in place, wait until the disk has it, and return its SHA-256."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for part in [content] if isinstance(content, str | bytes) else content:
            file.write(part.encode() if isinstance(part, str) else part)
        file.flush()
        os.fsync(file.fileno())
    return sha256_of(path)


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make a folder, and keep other commands out of it.

    The system releases the lock however its holder ends. A new folder that stays empty is removed.
    """
    from filelock import FileLock, Timeout

    with writing_to(folder):
        lineage = (folder, *folder.absolute().parents)
        missing = [path for path in lineage if not path.exists()]
        if not (nearest := lineage[len(missing)]).is_dir():
            raise InputError(f"{nearest} is a file.", "Name a folder to write to.")
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.resolve() / LOCK_FILE, blocking=False, is_singleton=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another command is writing to {folder}.", "Wait for it, or choose another folder."
            ) from None
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):
                (folder / LOCK_FILE).unlink()
        lock.release()
        with suppress(OSError):
            for path in missing:
                path.rmdir()


@contextmanager
def reserved(log_folder: PathLike | None) -> Iterator[Path | None]:
    """Lock a folder in which work is continued, if there is one, and clear away a killed command's drafts."""
    folder = None if log_folder is None else Path(log_folder)
    with nullcontext() if folder is None else locked(folder):
        for draft in folder.glob(f".*{DRAFT_SUFFIX}") if folder else ():
            with writing_to(draft):
                draft.unlink()
        yield folder


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn the system's errors into a message that names the path and a remedy."""
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Make room, and repeat the command" if is_full else "Choose another folder"
        if isinstance(error, PermissionError) and os.path.isfile(path):  # noqa: PTH113 - which never raises
            remedy = "Close the program that has it open, or choose another folder"
        raise InputError(f"{path} cannot be written: {error.strerror}.", f"{remedy}.") from None
