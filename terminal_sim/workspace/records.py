"""The small JSON files in which the page keeps what it knows about a study."""

import json
from pathlib import Path

from pydantic import BaseModel, ValidationError

from calibration.errors import InputError, Place
from calibration.storage.writing import write
from terminal_sim.io.files import read_bytes

FORMAT = 1


class Record(BaseModel, frozen=True, extra="forbid"):
    format: int = FORMAT

    def write_to(self, path: Path) -> None:
        write(path, self.model_dump_json(indent=1) + "\n")


def read_or_new[R: Record](path: Path, kind: type[R]) -> R:
    """Returns the record in a file or, if there is none yet, one with its defaults."""
    return read_record(path, kind) if path.exists() else kind()


def read_record[R: Record](path: Path, kind: type[R]) -> R:
    """Returns the record in a file. One from a later release is refused, so that it is never overwritten."""
    damaged = InputError("this file is damaged.", "Restore it from a copy, or delete it.", Place(path))
    try:
        document = json.loads(read_bytes(path))
        is_later = document["format"] > FORMAT
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
        raise damaged from None
    if is_later:
        cause = f"it has format {document['format']}, and this release reads up to {FORMAT}."
        raise InputError(cause, "Upgrade terminal-sim.", Place(path))
    try:
        return kind.model_validate(document)
    except ValidationError:
        raise damaged from None
