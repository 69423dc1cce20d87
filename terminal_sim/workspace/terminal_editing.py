"""A study's terminal file, as the page edits it."""

from pathlib import Path

from calibration.errors import InputError
from calibration.storage.writing import write
from terminal_sim.io.documents import time_zone_named
from terminal_sim.io.profiles.editing import Document


def start_blank(folder: Path, name: str, timezone: str) -> None:
    """Writes the terminal file of a new study that is still to be drawn."""
    path = folder / "terminal.yaml"
    if path.exists():
        raise InputError(f"There is already a study in {folder}.", "Choose another name.")
    document = Document("format: 1\n")
    document.set(("name",), name.strip())
    if timezone.strip():
        document.set(("timezone",), time_zone_named(timezone))
    write(path, document.text())
