"""Reading and writing whole files."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from terminal_sim.errors import InputError

MAX_FILE_BYTES = 500_000_000

type PathLike = str | os.PathLike[str]


def split_sheet(path: Path) -> tuple[Path, str]:
    """`week.xlsx#Flights` names a workbook and one of its sheets."""
    match = re.fullmatch(r"(.+?\.(?:xls[xmb]?|ods))#(.+)", path.name, re.IGNORECASE)
    return (path.with_name(match[1]), match[2]) if match else (path, "")


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than {MAX_FILE_BYTES // 10**6} MB. Cut it to fewer days.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def read_text(path: Path) -> str:
    matches = from_bytes(read_bytes(path), cp_isolation=["utf_8", "utf_16", "cp1252", "gb18030"])
    match = min(matches, key=lambda one: one.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(f"{path} is not a text file. Save it as text in UTF-8, or a table as .xlsx.")
    return str(match)


def fingerprint(path: Path) -> str:
    """The SHA-256 by which a summary records an input."""
    file, sheet = split_sheet(path)
    return hashlib.sha256(read_bytes(file) + sheet.encode()).hexdigest()


def write(path: Path, content: str | bytes) -> None:
    """Write by rename, so that a reader finds the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    with _writing_to(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def remembered(path: Path | None, inputs: dict[str, Any], compute: Callable[[], Any]) -> Any:
    """A result that JSON can hold: from the file if it was made from these inputs, or else made and kept."""
    if path is not None and path.exists():
        with suppress(ValueError, KeyError, TypeError):  # a damaged one is made again
            if (stored := json.loads(path.read_bytes()))["inputs"] == inputs:
                return stored["result"]
    result = compute()
    if path is not None:
        write(path, json.dumps({"inputs": inputs, "result": result}))
    return result


def require_free(folder: Path, *, overwrite: bool) -> None:
    """Refuse to write into a folder that holds something, unless asked to."""
    with _writing_to(folder):
        nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
        if not nearest.is_dir():
            raise InputError(f"{nearest} is a file. Name a folder to write to.")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"{nearest} is read-only. Choose another folder.")
        if not overwrite and folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Choose another folder, or pass --overwrite.")


@contextmanager
def _writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another folder.") from None
