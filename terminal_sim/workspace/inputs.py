"""What a tab has asked for, and what was read from it."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import terminal_sim as ts
from calibration.storage.writing import PathLike
from terminal_sim.behaviour.fit import Fit
from terminal_sim.io.bundled import folder_of
from terminal_sim.io.profiles.store import FOLDER
from terminal_sim.planning.check import Checked

type RunWording = Callable[[PathLike, Mapping[str, Any], Mapping[str, Any]], str]
"""Writes the command for a run, given its study, the keywords of `load_study` and those of `run`."""


@dataclass(frozen=True)
class Inputs:
    study: PathLike
    study_options: Mapping[str, Any] = field(default_factory=dict)
    observed: Sequence[PathLike] = ()
    count_options: Mapping[str, Any] = field(default_factory=dict)
    fit: PathLike | None = None

    def with_study_options(self, **options: Any) -> "Inputs":
        return replace(self, study_options={**self.study_options, **options})

    def with_count_options(self, **options: Any) -> "Inputs":
        return replace(self, count_options={**self.count_options, **options})

    def read(self) -> "Loaded":
        """Reads the files, and changes none."""
        checked = ts.check_files(
            self.study, self.observed, store=False, **self.study_options, **self.count_options
        )
        return Loaded(self, checked, ts.load_fit(self.fit) if self.fit else None)

    @property
    def profiles(self) -> Path:
        """The folder of the import profiles in use."""
        return Path(self.study_options.get("profiles") or folder_of(self.study) / FOLDER)

    def accept_proposals(self) -> None:
        """Writes the proposed answers into the profiles in use."""
        with suppress(ts.OpenQuestions):  # reading shows those that are left
            ts.check_files(self.study, self.observed, accept=True, **self.study_options, **self.count_options)


class Loaded(NamedTuple):
    inputs: Inputs
    checked: Checked
    fit: Fit | None

    @property
    def fit_warnings(self) -> tuple[str, ...]:
        """The sentences that say what is wrong with the fit, if there is one."""
        return self.fit.warnings if self.fit else ()


def as_python(study: PathLike, study_options: Mapping[str, Any], run_options: Mapping[str, Any]) -> str:
    """Returns the Python expression for a run."""

    def keywords(options: Mapping[str, Any]) -> str:
        return "".join(f", {name}={_literal(value)}" for name, value in options.items())

    return f"ts.run(ts.load_study({_literal(study)}{keywords(study_options)}){keywords(run_options)})"


def _literal(value: Any) -> str:
    """Returns a value as Python writes it, with paths and dates as text."""
    return repr(json.loads(json.dumps(value, default=str)))
