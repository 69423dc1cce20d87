"""The fields of a question's form. Each is named after the Python argument that it sets."""

from collections.abc import Mapping
from typing import Any

from nicegui import ui

from calibration.errors import InputError
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.ui.form import NO_CHOICE, Form, Parser
from terminal_sim.workspace import entries
from terminal_sim.workspace.fields import FIELDS
from terminal_sim.workspace.question_forms import KEY_SEPARATOR, form_name
from terminal_sim.workspace.requests import parameters_of
from terminal_sim.workspace.scenarios.files import BASELINE
from terminal_sim.workspace.uploads import Kind, files_to_choose
from terminal_sim.workspace.workspace import Workspace


class QuestionForm:
    """A form whose labels are those that errors name, and whose defaults are those of the function."""

    def __init__(self, workspace: Workspace, study: LoadedStudy, command: str) -> None:
        self.workspace = workspace
        self.study = study
        self.name = form_name(command)
        self.form = Form(workspace, self.name)
        self.parameters = parameters_of(command)

    def number(self, name: str, parse: Parser = entries.whole, *, unit: str = "", hint: str = "") -> None:
        """Adds a field that may be left open only if the function's default is None."""
        default = self.parameters[name].default
        is_percent = parse is entries.percent
        shown = f"{default * (100 if is_percent else 1):g}" if isinstance(default, int | float) else ""
        self.form.text(
            name,
            FIELDS[name],
            parse,
            shown,
            is_optional=default is None,
            unit="%" if is_percent else unit,
            hint=hint,
        )

    def optional(self, name: str, parse: Parser = str.strip, *, hint: str = "") -> ui.input:
        return self.form.text(name, FIELDS[name], parse, is_optional=True, hint=hint)

    def entry(
        self, name: str, key: str, label: str, parse: Parser = entries.whole, *, hint: str = ""
    ) -> None:
        """Adds a field for one entry of an argument that is a mapping. It may be left open."""
        self.form.text(f"{name}{KEY_SEPARATOR}{key}", label, parse, is_optional=True, hint=hint)

    def choice(self, name: str, options: Mapping[str, str], *, hint: str = "") -> None:
        self.form.choice(name, FIELDS[name], options, next(iter(options)), hint=hint)

    def switch(self, name: str) -> None:
        self.form.switch(name, FIELDS[name], self.parameters[name].default)

    def file(self, name: str, kind: Kind, without: str, *, hint: str = "") -> None:
        """Adds a choice among the study's files of a kind. `without` is what choosing none is called."""
        self.choice(name, {NO_CHOICE: without, **files_to_choose(self.workspace, kind)}, hint=hint)

    @property
    def scenario_names(self) -> dict[str, str]:
        """The scenarios on offer. A faulty one is among them, and choosing it shows its fault."""
        names = (*self.study.scenarios, *self.study.faulty_scenarios)
        return {name: name for name in sorted(names, key=str.casefold) if name != BASELINE}

    def scenarios(self, name: str, *, is_optional: bool = False, hint: str = "") -> None:
        self.form.choices(name, FIELDS[name], self.scenario_names, is_optional=is_optional, hint=hint)

    def values(self) -> dict[str, Any]:
        """Returns what has been entered, but for the arguments that have their default."""
        values: dict[str, Any] = {}
        for field, value in self.form.values().items():
            name, _, key = field.partition(KEY_SEPARATOR)
            if key:
                values.setdefault(name, {})[key] = value
            elif name not in self.parameters or value != self.parameters[name].default:
                values[name] = value
        return values


def whole_numbers(text: str) -> list[int]:
    """Returns the numbers of a list such as `2; 3`."""
    return [entries.whole(part) for part in _parts(text)]


def days_and_stretches(text: str) -> list[str]:
    """Returns the days of a list such as `2026-10-03; 2026-10-24..2026-11-01`."""
    return ["..".join(map(entries.day, part.replace(" to ", "..").split(".."))) for part in _parts(text)]


def _parts(text: str) -> list[str]:
    """Splits a list. A comma needs a space after it, since 1,5 may be one and a half."""
    parts = [part.strip() for part in text.replace(", ", ";").split(";") if part.strip()]
    if not parts:
        raise InputError("This list is empty.", "Fill it in, with a semicolon between its entries.")
    return parts
