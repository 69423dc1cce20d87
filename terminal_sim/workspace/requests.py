"""A question as it was asked in the page, and the call or command that asks it again."""

import inspect
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

import terminal_sim as ts
from terminal_sim.workspace.choices import Choices

type Command = Literal[
    "run", "calibrate", "validate", "whatif", "forecast", "plan", "capacity", "works", "sensors"
]
FILE_ARGUMENTS = ("shifts", "today", "rewards", "reuse")
"""The arguments that name a file or folder. A request gives its path from the study's folder."""
PAPER_REWARDS = "paper"


def function_name(command: str) -> str:
    return "rank_sensors" if command == "sensors" else command


def parameters_of(command: str) -> Mapping[str, inspect.Parameter]:
    """Returns the parameters of the Python function behind a command."""
    return inspect.signature(getattr(ts, function_name(command))).parameters


class Call(NamedTuple):
    """All that a command or its function is given, with paths that start at the current folder."""

    command: str
    study: Path
    study_options: dict[str, Any]
    observed: list[Path]
    arguments: dict[str, Any]


type CallWording = Callable[[Call], str]


class Request(BaseModel, frozen=True, extra="forbid"):
    command: Command
    title: str
    """What the user calls the result."""
    choices: Choices
    """The study's, at the time of asking."""
    own_choices: dict[str, str] = Field(default_factory=dict)
    """Those that this question has in their place, such as another period."""
    arguments: dict[str, Any] = Field(default_factory=dict)
    """The function's other keywords."""
    entries: dict[str, Any] = Field(default_factory=dict)
    """By field, what the form held."""

    @property
    def uses_counts(self) -> bool:
        return "observed" in parameters_of(self.command)

    @property
    def uses_fit(self) -> bool:
        return "fit" in parameters_of(self.command) and "rewards" not in self.arguments

    def files(self, folder: Path) -> dict[str, Path]:
        """Returns the files that the arguments name, by argument."""
        named = {name: self.arguments[name] for name in FILE_ARGUMENTS if name in self.arguments}
        return {name: folder / path for name, path in named.items() if path != PAPER_REWARDS}

    def call(self, folder: Path) -> Call:
        """Returns what answers the request, for the study in this folder."""
        choices = self.choices.changed(**self.own_choices)
        arguments = self.arguments | self.files(folder)
        if self.uses_fit and choices.fit:
            arguments["fit"] = folder / choices.fit
        observed = choices.counts_files(folder) if self.uses_counts else []
        return Call(self.command, folder, choices.study_options(folder), observed, arguments)


def as_python(call: Call) -> str:
    """Returns a call as lines of Python."""

    def keywords(options: Mapping[str, Any]) -> str:
        return "".join(f", {name}={_literal(value)}" for name, value in options.items())

    lines = [f"study = ts.load_study({_literal(call.study)}{keywords(call.study_options)})"]
    counts = ""
    if call.observed:
        until = {"now": call.arguments["now"]} if "now" in call.arguments else {}
        lines.append(f"observed = ts.read_observed({_literal(call.observed)}, study{keywords(until)})")
        counts = ", observed=observed"
    lines.append(f"result = ts.{function_name(call.command)}(study{counts}{keywords(call.arguments)})")
    return "\n".join(lines)


def _literal(value: Any) -> str:
    """Returns a value as Python writes it, with paths as text."""
    return repr(json.loads(json.dumps(value, default=str)))
