"""Scenario files."""

from pathlib import Path

from calibration.errors import InputError, Place
from terminal_sim.domain.errors import errors_at
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import plain_name
from terminal_sim.io.documents import read_with_lines
from terminal_sim.io.files import fingerprint
from terminal_sim.scenarios.scenario import ListedChange, Scenario, ScenarioFile


def read_scenario(path: Path, terminal: Terminal) -> Scenario:
    document, lines = read_with_lines(path, ScenarioFile)
    with errors_at(Place(path)):
        name = plain_name(path.stem)
    if name.casefold() == "baseline" and document.changes:
        raise InputError("the baseline is the terminal without changes.", "Rename the file.", Place(path))
    changes = (
        ListedChange(change, Place(path, line=lines["changes", number]), name)
        for number, change in enumerate(document.changes)
    )
    costs = (document.cost,) if document.cost else ()
    scenario = Scenario(name, document.description, tuple(changes), fingerprint(path), costs)
    amended = scenario.amend(terminal)
    scenario.overrides(amended, [])  # with the next line, a wrong name shows at once
    scenario.group_retimings(amended)
    return scenario
