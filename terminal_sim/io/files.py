"""Reading whole files."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

import chardet

from calibration.errors import InputError, Place
from calibration.storage.result_folder import before_reading

MAX_FILE_BYTES = 500_000_000
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"]


def split_sheet(path: Path) -> tuple[Path, str]:
    """Return the file and the sheet that a path such as `week.xlsx#Flights` names. The sheet may be empty."""
    match = re.fullmatch(r"(.+?\.(?:xls[xmb]?|ods))#(.+)", path.name, re.IGNORECASE)
    return (path.with_name(match[1]), match[2]) if match else (path, "")


def read_bytes(path: Path, most: int = MAX_FILE_BYTES) -> bytes:
    """Read an input. All inputs pass through here, which is how a command knows not to replace them."""
    before_reading(path)
    try:
        if path.stat().st_size > most:
            raise InputError(
                f"{path} is larger than {most // 10**6} MB.", "Check that it is the right file, or cut it."
            )
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.", "Check the path.") from None


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES, encoding: str | None = None) -> str:
    """Read an input as text. Its encoding is detected, unless it is given."""
    return decode(path, read_bytes(path, most_bytes), encoding)


def decode(path: Path, data: bytes, encoding: str | None = None) -> str:
    """Return the text of a file's bytes."""
    encoding = (
        encoding or chardet.detect(data, max_bytes=len(data) or 1, include_encodings=ENCODINGS)["encoding"]
    )
    try:
        return data.decode(encoding or "utf-8").removeprefix("\N{BYTE ORDER MARK}")
    except UnicodeError:
        raise InputError(
            f"this is not a text file in {encoding or 'any usual encoding'}.",
            "Save it as text in UTF-8. A table may also be saved as .xlsx, "
            "or its import profile may state its 'encoding'.",
            Place(path),
        ) from None


class Fingerprint(str):
    """The SHA-256 by which a summary records an input. It also knows the files that were read."""

    paths: Sequence[Path] = ()


def fingerprint(*paths: Path) -> str:
    """Return the `Fingerprint` of a file or a sheet, or of several that make one input together."""
    sheets = [split_sheet(path) for path in paths]
    digests = [hashlib.sha256(read_bytes(file) + sheet.encode()).hexdigest() for file, sheet in sheets]
    digest = digests[0] if len(digests) == 1 else hashlib.sha256("".join(digests).encode()).hexdigest()
    found = Fingerprint(digest)
    found.paths = [file.absolute() for file, _ in sheets]
    return found
