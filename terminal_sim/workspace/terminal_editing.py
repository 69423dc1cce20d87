"""The terminal file of a new study. The package `terminal` edits it from there."""

from pathlib import Path

from calibration.errors import InputError
from calibration.storage.writing import write
from terminal_sim.io.documents import time_zone_named
from terminal_sim.io.yaml_text import with_values


def start_blank(folder: Path, name: str, timezone: str) -> None:
    """Writes the terminal file of a new study that is still to be drawn."""
    path = folder / "terminal.yaml"
    if path.exists():
        raise InputError(f"There is already a study in {folder}.", "Choose another name.")
    values = {"format": "1", "name": name.strip()}
    if timezone.strip():
        values["timezone"] = time_zone_named(timezone)
    write(path, with_values("", values))
