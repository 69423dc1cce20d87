"""Writing files so that no kill, full disk or second command damages them."""

import errno
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from _plumbing.errors import InputError

type PathLike = str | os.PathLike[str]
type Content = str | bytes | Iterator[str]

LOCK_FILE = ".lock"
DRAFTS = ".*.[0-9]*.part"


def write(path: Path, content: str | bytes) -> None:
    write_all(path.parent, {path.name: content})


def write_all(folder: Path, contents: Mapping[str, Content]) -> None:
    """Nothing is replaced until all are on the disk. A reader finds an old file or a new one, not a part."""
    paths = [folder / name for name in contents]
    drafts = [path.with_name(f".{path.name}.{os.getpid()}.part") for path in paths]
    try:
        for path, draft, content in zip(paths, drafts, contents.values(), strict=True):
            with _writing_to(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                with suppress(FileNotFoundError):
                    path.open("r+b").close()  # fails on Windows while a spreadsheet has it open
                with draft.open("wb") as file:
                    for part in [content] if isinstance(content, str | bytes) else content:
                        file.write(part.encode() if isinstance(part, str) else part)
                    file.flush()
                    os.fsync(file.fileno())
        for path, draft in zip(paths, drafts, strict=True):
            with _writing_to(path):
                draft.replace(path)
    finally:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def claimed(folder: Path, *, overwrite: bool) -> Iterator[None]:
    """Keep other commands out of a folder. Refuse one that holds something, unless asked to overwrite.

    The system releases the lock however its holder ends. A new folder that stays empty is removed.
    """
    from filelock import FileLock, Timeout

    with _writing_to(folder):
        lineage = (folder, *folder.absolute().parents)
        missing = [path for path in lineage if not path.exists()]
        if not (nearest := lineage[len(missing)]).is_dir():
            raise InputError(f"{nearest} is a file. Name a folder to write to.")
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder.resolve() / LOCK_FILE, blocking=False, is_singleton=True)
        try:
            lock.acquire()
        except Timeout:
            raise InputError(
                f"Another command is writing to {folder}. Wait for it, or choose another folder."
            ) from None
    try:
        with _writing_to(folder):
            if not overwrite and any(map(_is_content, folder.iterdir())):
                raise InputError(f"{folder} is not empty. Choose another folder, or pass --overwrite.")
            for draft in [*folder.glob(DRAFTS)] if lock.lock_counter == 1 else ():  # of a killed command
                draft.unlink()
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
    """Claim a folder in which work is continued, if there is one."""
    with nullcontext() if log_folder is None else claimed(Path(log_folder), overwrite=True):
        yield None if log_folder is None else Path(log_folder)


def _is_content(path: Path) -> bool:
    """What a failed command has left is not, or it would stand in the way of the next."""
    if path.is_dir() and not path.is_symlink():
        return any(map(_is_content, path.iterdir()))
    return path.name != LOCK_FILE and not path.match(DRAFTS)


@contextmanager
def _writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        remedy = "Make room, and repeat the command" if is_full else "Choose another folder"
        if isinstance(error, PermissionError) and os.path.isfile(path):  # noqa: PTH113 - which never raises
            remedy = "Close the program that has it open, or choose another folder"
        raise InputError(f"{path} cannot be written: {error.strerror}. {remedy}.") from None
