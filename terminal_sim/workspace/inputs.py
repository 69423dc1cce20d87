"""What a tab has asked for, and what was read from it."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import terminal_sim as ts
from calibration.storage.writing import PathLike
from terminal_sim.behaviour.fit import Fit
from terminal_sim.planning.check import Checked

FLAGS = {"first_day": "--from", "last_day": "--to", "columns": "--column"}
"""Every other keyword of `load_study` is its own flag."""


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
        study = ts.load_study(self.study, **self.study_options)
        observed = ts.read_observed(self.observed, study, **self.count_options) if self.observed else []
        return Loaded(self, ts.check(study, observed), ts.load_fit(self.fit) if self.fit else None)

    def run_command(self, scenarios: Sequence[PathLike], seed: int, uploads: Path) -> str:
        """The one that gives the same numbers, where the tab's own files lie in the current folder."""

        def flags() -> Iterator[tuple[str, Any]]:
            for name, given in {**self.study_options, "fit": self.fit}.items():
                flag = FLAGS.get(name, f"--{name.replace('_', '-')}")
                if isinstance(given, Mapping):
                    yield from ((flag, f"{ours}={one}") for ours in given for one in _listed(given[ours]))
                elif given:
                    yield from ((flag, one) for one in _listed(given))
            yield from (("--scenario", one) for one in scenarios)
            yield from (("--seed", seed), ("--out", "results"))

        words = [self.study, *(word for pair in flags() for word in pair)]
        shown = [one.name if isinstance(one, Path) and one.is_relative_to(uploads) else one for one in words]
        return shlex.join(["terminal-sim", "run", *map(str, shown)])


class Loaded(NamedTuple):
    inputs: Inputs
    checked: Checked
    fit: Fit | None

    @property
    def fit_warnings(self) -> tuple[str, ...]:
        """The sentences that say what is wrong with the fit, if there is one."""
        return self.fit.warnings if self.fit else ()


def _listed(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]
