"""Names for new files and folders, which never take the place of an old one."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import count
from pathlib import Path

LONGEST_STEM_BYTES = 120
UNSAFE = re.compile(r'[<>:"/\\|?*#%\x00-\x1f]')
"""Windows forbids most of these. After # comes a workbook's sheet, and % would spoil an address."""
DEVICE = re.compile(r"(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³])(?= *(\.|$))", re.IGNORECASE)
"""Windows takes a name that starts with one of these for a device, whatever its ending."""


def safe_name(typed: str) -> str:
    """Returns a user's name for a file or folder as one that is visible and allowed on every system."""
    name = Path(UNSAFE.sub("-", unicodedata.normalize("NFC", typed)).strip(". ") or "unnamed")
    stem = name.stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore")
    if device := DEVICE.match(stem):
        stem = f"{device[0]}-1{stem[device.end() :]}"
    return stem + name.suffix[: LONGEST_STEM_BYTES // 4]


def free_path(folder: Path, typed: str) -> Path:
    """Returns a path in a folder that nothing has yet. A second export.csv becomes export-2.csv."""
    name = Path(safe_name(typed))
    taken = [path.name for path in folder.iterdir()] if folder.is_dir() else []
    return folder / unique_name(name.stem, taken, name.suffix)


def unique_name(stem: str, taken: Iterable[str], suffix: str = "") -> str:
    """Returns a name that is not taken in any letter case, with a number after its stem if need be."""
    folded = {name.casefold() for name in taken}
    names = (f"{stem}-{number}{suffix}" if number > 1 else stem + suffix for number in count(1))
    return next(name for name in names if name.casefold() not in folded)
