"""Reading whole files."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from charset_normalizer import from_bytes

from calibration.errors import InputError
from calibration.storage.result_folder import before_reading

MAX_FILE_BYTES = 500_000_000


def split_sheet(path: Path) -> tuple[Path, str]:
    """`week.xlsx#Flights` names a workbook and one of its sheets."""
    match = re.fullmatch(r"(.+?\.(?:xls[xmb]?|ods))#(.+)", path.name, re.IGNORECASE)
    return (path.with_name(match[1]), match[2]) if match else (path, "")


def read_bytes(path: Path, most: int = MAX_FILE_BYTES) -> bytes:
    """Read an input. All inputs pass through here, which is how a command knows not to replace them."""
    before_reading(path)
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
