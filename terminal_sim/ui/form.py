"""Forms whose entries are kept on disk. A blank or invalid field never stands for an old value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nicegui import ui
from nicegui.elements.mixins.validation_element import ValidationElement
from nicegui.elements.mixins.value_element import ValueElement

from calibration.errors import InputError
from terminal_sim.ui.parts import POLL_S, Timer
from terminal_sim.workspace import entries
from terminal_sim.workspace.workspace import Workspace

type Parser = Callable[[str], Any]

NUMBER_KEYBOARDS: dict[Parser, str] = {
    entries.whole: "numeric",
    entries.number: "decimal",
    entries.percent: "decimal",
}
"""Which keys a phone offers for a field."""
NO_CHOICE = ""


@dataclass(frozen=True)
class _Field:
    element: ValueElement
    default: Any
    value_of: Callable[[Any], Any]
    """Returns what an entry stands for, or None if it is blank and may be."""


class Form:
    """Makes fields in the current container. A reload, a restart and a second tab all show their entries.

    Args:
        workspace: The study in whose folder the entries are kept.
        name: Forms of one name share their entries.
    """

    def __init__(self, workspace: Workspace, name: str) -> None:
        self._workspace = workspace
        self._name = name
        self._fields: dict[str, _Field] = {}
        Timer(POLL_S, self._follow_other_tabs)

    def text(
        self,
        name: str,
        label: str,
        parse: Parser = str.strip,
        default: str = "",
        *,
        is_optional: bool = False,
        hint: str = "",
        unit: str = "",
    ) -> ui.input:
        """Adds a field to type in. It holds text, so that what is not a number can be refused by name."""

        def value_of(typed: str | None) -> Any:
            if typed and typed.strip():
                return parse(typed)
            if is_optional:
                return None
            raise InputError(f"Fill this in, for example with {default}." if default else "Fill this in.")

        element = ui.input(label, value=self._entry(name, default))
        element.props.set_optional("inputmode", NUMBER_KEYBOARDS.get(parse))
        element.props.set_optional("suffix", unit or None)
        element.props.set_optional("hint", hint or None)
        self._add(name, _Field(element, default, value_of))
        return element

    def choice(
        self,
        name: str,
        label: str,
        options: Mapping[str, str],
        default: str = NO_CHOICE,
        *,
        hint: str = "",
    ) -> ui.select:
        """Adds a choice of one of the options, which give a label for each value.

        With `NO_CHOICE` among them, it may be left open.
        """

        def value_of(chosen: str | None) -> str | None:
            if chosen not in options:
                raise _gone(chosen) if chosen else InputError("Choose one.")
            return chosen or None

        chosen = self._entry(name, default)
        offered = _with_gone(options, [chosen] if chosen else [])
        element = ui.select(offered, label=label, value=chosen if chosen in offered else None)
        element.props.set_optional("hint", hint or None)
        self._add(name, _Field(element, default, value_of))
        return element

    def choices(
        self,
        name: str,
        label: str,
        options: Mapping[str, str],
        default: Sequence[str] = (),
        *,
        is_optional: bool = False,
        hint: str = "",
    ) -> ui.select:
        """Adds a choice of several of the options, in the order in which they are picked."""

        def value_of(chosen: list[str] | None) -> list[str] | None:
            if missing := [own for own in chosen or () if own not in options]:
                raise _gone(missing[0])
            if not chosen and not is_optional:
                raise InputError("Choose at least one.")
            return chosen or None

        chosen = self._entry(name, list(default))
        element = ui.select(_with_gone(options, chosen), label=label, value=chosen, multiple=True)
        element.props("use-chips").props.set_optional("hint", hint or None)
        self._add(name, _Field(element, list(default), value_of))
        return element

    def switch(self, name: str, label: str, default: bool = False) -> ui.checkbox:
        element = ui.checkbox(label, value=self._entry(name, default))
        self._add(name, _Field(element, default, bool))
        return element

    def has_changes_in(self, container: ui.element) -> bool:
        """Returns whether a field in a container has other than its default, and so should be seen."""
        inside = [field for field in self._fields.values() if container in field.element.ancestors()]
        return any(field.element.value != field.default for field in inside)

    def entries(self) -> dict[str, Any]:
        """Returns what each field holds, as it was entered."""
        return {name: field.element.value for name, field in self._fields.items()}

    def on_change(self, handler: Callable[[], Any]) -> None:
        """Calls a function whenever any of the fields so far changes."""
        for field in self._fields.values():
            field.element.on_value_change(handler)

    def values(self, *names: str) -> dict[str, Any]:
        """Returns the values of the fields with these names, or of all, but not of those that are left open.

        Raises:
            InputError: If any entry is not valid. Each such field is marked, and the first gets the focus.
        """
        values = {}
        faulty = []
        for name in names or self._fields:
            element, value_of = self._fields[name].element, self._fields[name].value_of
            try:
                values[name] = value_of(element.value)
            except InputError as error:
                _mark(element, str(error))
                faulty.append((element, error))
        if faulty:
            first, cause = faulty[0]
            _reveal(first)
            raise InputError(f"{first.props.get('label')}: {cause}")
        return {name: value for name, value in values.items() if value is not None}

    def _entry(self, name: str, default: Any) -> Any:
        entry = self._workspace.entries(self._name).get(name, default)
        return entry if isinstance(entry, type(default)) else default

    def _add(self, name: str, field: _Field) -> None:
        def entered() -> None:
            _mark(field.element, None)
            self._workspace.enter(self._name, {name: field.element.value})

        self._fields[name] = field
        field.element.on_value_change(entered)

    def _follow_other_tabs(self) -> None:
        try:
            stored = self._workspace.entries(self._name)
        except InputError:
            return  # the next reload says what is wrong with their file
        for name, entry in stored.items():
            element = self._fields[name].element if name in self._fields else None
            if element and not element.is_deleted and element.value != entry and _can_hold(element, entry):
                element.value = entry


def _with_gone(options: Mapping[str, str], chosen: list[str]) -> dict[str, str]:
    """Returns the options, and any choice that is no longer one, so that it is not dropped unseen."""
    return {**options, **{own: f"{own} (no longer there)" for own in chosen if own not in options}}


def _gone(chosen: str) -> InputError:
    return InputError(f"'{chosen}' is no longer there.", "Choose another.")


def _can_hold(element: ValueElement, entry: Any) -> bool:
    if not isinstance(element, ui.select):
        return True
    return all(own in element.options for own in (entry if isinstance(entry, list) else [entry]))


def _mark(element: ValueElement, error: str | None) -> None:
    if isinstance(element, ValidationElement):
        element.error = error


def _reveal(element: ValueElement) -> None:
    """Unfolds what hides a field, and gives it the focus."""
    unfold = f"getHtmlElement({element.id}).closest('details')?.setAttribute('open', '')"
    element.client.run_javascript(f"{unfold}; runMethod({element.id}, 'focus', [])")
