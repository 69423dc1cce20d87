"""Names for new files and folders, which never take the place of an old one."""

import re
import unicodedata
from itertools import count
from pathlib import Path, PureWindowsPath

LONGEST_STEM_BYTES = 120
UNSAFE = re.compile(r'[<>:"/\\|?*#%\x00-\x1f]')
"""Windows forbids most of these. After # comes a workbook's sheet, and % would spoil an address."""


def safe_name(typed: str) -> str:
    """Returns a user's name for a file or folder as one that is visible and allowed on every system."""
    name = Path(UNSAFE.sub("-", unicodedata.normalize("NFC", typed)).strip(". ") or "unnamed")
    stem = name.stem.encode()[:LONGEST_STEM_BYTES].decode(errors="ignore")
    if PureWindowsPath(stem).is_reserved():
        stem += "-1"
    return stem + name.suffix[: LONGEST_STEM_BYTES // 4]


def free_path(folder: Path, typed: str) -> Path:
    """Returns a path in a folder that nothing has yet. A second export.csv becomes export-2.csv."""
    name = Path(safe_name(typed))
    taken = {path.name.casefold() for path in folder.iterdir()} if folder.is_dir() else set()
    numbered = (f"{name.stem}-{number}{name.suffix}" if number > 1 else name.name for number in count(1))
    return folder / next(own for own in numbered if own.casefold() not in taken)
