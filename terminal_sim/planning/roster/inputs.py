"""The files that a plan is covered with, and compared with."""

from pathlib import Path
from typing import NamedTuple

from calibration.storage.writing import PathLike
from terminal_sim.domain.hours import Opening
from terminal_sim.domain.shifts import Shift
from terminal_sim.io.files import fingerprint
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.shifts import read_shifts
from terminal_sim.io.terminal.openings import read_openings


class RosterInputs(NamedTuple):
    shifts: list[Shift]
    today: tuple[Opening, ...]
    """The opening plan that is worked today, which by default is the study's own."""
    fingerprints: dict[str, str]
    notices: list[str]


def read_inputs(study: LoadedStudy, shifts: PathLike | None, today: PathLike | None) -> RosterInputs:
    """Reads those of the two files that are given, with the study's import profiles."""
    importer = Importer(study.profiles)
    inputs = RosterInputs([], study.openings, {}, [])
    if shifts is not None:
        kinds, table = read_shifts(Path(shifts), importer)
        inputs.shifts.extend(kinds)
        inputs.fingerprints["shifts"] = fingerprint(Path(shifts))
        inputs.notices.extend(table.notices)
    if today is not None:
        openings, table = read_openings(Path(today), study, importer)
        table.stop_if_open()
        inputs = inputs._replace(today=tuple(openings))
        inputs.fingerprints["today"] = fingerprint(Path(today))
        inputs.notices.extend([*table.notices, *study.idle_notice("Today's opening plan", openings)])
    return inputs
