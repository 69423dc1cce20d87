"""Reading whole files, and remembering results in them."""

import hashlib
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from _plumbing.errors import InputError
from _plumbing.writing import write

MAX_FILE_BYTES = 500_000_000


def split_sheet(path: Path) -> tuple[Path, str]:
    """`week.xlsx#Flights` names a workbook and one of its sheets."""
    match = re.fullmatch(r"(.+?\.(?:xls[xmb]?|ods))#(.+)", path.name, re.IGNORECASE)
    return (path.with_name(match[1]), match[2]) if match else (path, "")


def read_bytes(path: Path, most: int = MAX_FILE_BYTES) -> bytes:
    try:
        if path.stat().st_size > most:
            raise InputError(
                f"{path} is larger than {most // 10**6} MB. Check that it is the right file, or cut it."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    matches = from_bytes(read_bytes(path, most_bytes), cp_isolation=["utf_8", "utf_16", "cp1252", "gb18030"])
    match = min(matches, key=lambda one: one.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(f"{path} is not a text file. Save it as text in UTF-8, or a table as .xlsx.")
    return str(match)


def fingerprint(path: Path) -> str:
    """The SHA-256 by which a summary records an input."""
    file, sheet = split_sheet(path)
    return hashlib.sha256(read_bytes(file) + sheet.encode()).hexdigest()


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
