"""What the options of `serve` do to the study with which the page starts."""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from calibration.errors import InputError
from calibration.storage.writing import PathLike, write
from terminal_sim.io.files import fingerprint, read_bytes
from terminal_sim.io.fits import load_fit
from terminal_sim.io.profiles.questions import OpenQuestions, Question
from terminal_sim.io.scenarios import read_scenario
from terminal_sim.io.studies import load_study
from terminal_sim.planning.check import check_files
from terminal_sim.workspace.choices import FILE_OPTIONS, PERIOD_OPTIONS, Choices, path_from
from terminal_sim.workspace.names import free_path
from terminal_sim.workspace.workspace import LIVE_FORM, STARTED_FORM, Workspace, stamp_of


def take_files(
    workspace: Workspace, options: Mapping[str, Any], observed: Sequence[PathLike], fit: PathLike | None
) -> None:
    """Makes the given files and days the study's choices, and stores how to read them in its profiles.

    `options` are keywords of `load_study` and `read_observed`. A fault in any of them is raised, but a
    question about a file is left for the page to ask. The same options as at the last start do nothing, so
    they undo no answer that was given in the page, and no work there can keep it from starting.
    """
    given = {name: value for name, value in options.items() if value}
    if isinstance(given.get("profiles"), Mapping):
        raise InputError("The page edits profiles as files.", "Give it a folder of import profiles.")
    files = {name: given.get(name) for name in FILE_OPTIONS} | {"fit": fit}
    choices = Choices(
        **{name: path_from(workspace.folder, path) for name, path in files.items() if path},
        **{name: str(given[name])[:10] for name in PERIOD_OPTIONS if name in given},
        observed=tuple(path_from(workspace.folder, path) for path in observed),
    )
    reading = _how_to_read(workspace, given, choices)
    if choices == workspace.started_with and reading == workspace.entries(STARTED_FORM).get("reading", ""):
        return
    if fit:
        load_fit(fit)
    if given or observed:
        _check(workspace, observed, given)
    workspace.start_with(choices)
    workspace.enter(STARTED_FORM, {"reading": reading})


def take_live_settings(workspace: Workspace, scenarios: Sequence[PathLike], seed: int) -> None:
    """Gives the live view its scenarios and seed, unless the page was last started with the same."""
    earlier = workspace.entries(STARTED_FORM)
    given = [_identity(workspace, own) for own in scenarios]
    if given != earlier.get("scenario", []):
        names = [name for own in scenarios for name in _names(workspace, own)]
        workspace.enter(LIVE_FORM, {"scenario": names})
        workspace.enter(STARTED_FORM, {"scenario": given})
    if str(seed) != earlier.get("seed", "0"):
        for form in (LIVE_FORM, STARTED_FORM):
            workspace.enter(form, {"seed": str(seed)})


def _how_to_read(workspace: Workspace, given: Mapping[str, Any], choices: Choices) -> str:
    """Returns a text that changes with the options that say how to read, and with the files they are for."""
    options = {name: value for name, value in given.items() if name not in Choices.model_fields}
    files = [path for path in choices.paths(workspace.folder) if not path.is_dir()]
    return json.dumps([options, stamp_of(files)], default=str, sort_keys=True) if options else ""


def _identity(workspace: Workspace, scenario: PathLike) -> str:
    """Returns a scenario as it was given. A file from elsewhere, which is copied in, goes by its content."""
    path = Path(scenario)
    is_file = os.path.isfile(path)  # noqa: PTH113 - unlike Path's, it says no to a name that is too long
    is_from_elsewhere = is_file and Path(path_from(workspace.folder, path)).is_absolute()
    return fingerprint(path) if is_from_elsewhere else str(scenario)


def _check(workspace: Workspace, observed: Sequence[PathLike], options: dict[str, Any]) -> None:
    try:
        check_files(workspace.folder, observed, **options)
    except OpenQuestions as error:
        if not all(isinstance(question, Question) for question in error.questions):
            raise


def _names(workspace: Workspace, scenario: PathLike) -> list[str]:
    """Returns the study's scenarios that make up this one, by name. A file from elsewhere is copied in."""
    study = load_study(workspace.folder, **workspace.choices.study_options(workspace.folder))
    study.scenario(scenario)
    if str(scenario) in study.scenarios:
        return [str(scenario)]
    if not Path(scenario).is_file():
        return [name for part in str(scenario).split("+") for name in _names(workspace, part.strip())]
    sha256 = read_scenario(Path(scenario), study.terminal).sha256
    if same := [name for name, own in study.scenarios.items() if own.sha256 == sha256]:
        return same[:1]
    copy = free_path(workspace.folder / "scenarios", f"{Path(scenario).stem}.yaml")
    write(copy, read_bytes(Path(scenario)))
    return [copy.stem]
