"""The kinds of field in a scenario's forms, and how their entries become a file's values and back."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

from pydantic import TypeAdapter, ValidationError

from calibration.errors import InputError
from terminal_sim.domain.values import as_list
from terminal_sim.workspace.scenarios.files import Values
from terminal_sim.workspace.scenarios.notations import NAMES, TEXT, Notation
from terminal_sim.workspace.scenarios.offers import Offers, Options

type Entries = dict[str, Any]
"""By the name of a field, its text, its choices or whether it is ticked."""
type Offer = Callable[[Offers], Options]

EMPTY_LIST = ""
"""The option, such as “Everyone”, that stands for a list with nothing in it."""


@dataclass(frozen=True)
class Field:
    key: str
    """The keys that lead to its value, as in `add_flight/seats`."""
    label: str
    _: KW_ONLY
    hint: str = ""
    is_required: bool = False

    def entries(self, value: Any) -> Entries:
        """Returns what the field shows for a file's value, which is None if the file lacks it."""
        raise NotImplementedError

    def value(self, entries: Entries) -> Any:
        """Returns what the file gets, or None if the field is left open."""
        raise NotImplementedError


@dataclass(frozen=True)
class Typed(Field):
    notation: Notation = TEXT
    unit: str = ""

    def entries(self, value: Any) -> Entries:
        return {self.key: "" if value is None else self.notation.shown(value)}

    def value(self, entries: Entries) -> Any:
        typed = entries.get(self.key) or ""
        return self.notation.stored(typed) if typed.strip() else None


@dataclass(frozen=True)
class Size(Typed):
    """A number of lanes or desks, beside which the form says how many the chosen places have."""


@dataclass(frozen=True)
class Choice(Field):
    offer: Offer
    notation: Notation = TEXT
    without: str = "None"
    """What choosing none is called."""

    def entries(self, value: Any) -> Entries:
        return {self.key: "" if value is None else self.notation.shown(value)}

    def value(self, entries: Entries) -> Any:
        return self.notation.stored(chosen) if (chosen := entries.get(self.key)) else None


@dataclass(frozen=True)
class Choices(Field):
    offer: Offer
    default: tuple[str, ...] = ()
    """What a file means by leaving the key out."""
    typed: tuple[str, str] | None = None
    """The label and the hint of a second field, for names that no list can hold."""

    @property
    def typed_field(self) -> Typed | None:
        return Typed(f"{self.key}/typed", self.typed[0], NAMES, hint=self.typed[1]) if self.typed else None

    def entries(self, value: Any) -> Entries:
        names = (
            list(self.default) if value is None else [str(name) for name in as_list(value)] or [EMPTY_LIST]
        )
        return {self.key: names} | (self.typed_field.entries(None) if self.typed_field else {})

    def value(self, entries: Entries) -> Any:
        typed = (self.typed_field.value(entries) if self.typed_field else None) or []
        chosen = list(entries.get(self.key) or ())
        if typed and chosen == list(self.default):
            chosen = []
        if not chosen and not typed:
            return None
        names = [name for name in (*chosen, *typed) if name != EMPTY_LIST]
        return names[0] if len(names) == 1 else names


@dataclass(frozen=True)
class Switch(Field):
    def entries(self, value: Any) -> Entries:
        return {self.key: is_true(value)}

    def value(self, entries: Entries) -> Any:
        return "true" if entries.get(self.key) else None


@dataclass(frozen=True)
class Rows(Field):
    """Any number of rows with the same fields. A blank row counts for nothing."""

    columns: tuple[Field, ...]
    is_mapping: bool = False
    """Whether the file has the first of two columns as keys, and the second as their values."""

    def row(self, number: int) -> list[Field]:
        return [
            replace(own, key=f"{self.key}/{number}/{own.key}", label=f"{own.label} (row {number + 1})")
            for own in self.columns
        ]

    def count(self, entries: Entries) -> int:
        """Returns the number of rows up to the last that has an entry."""
        inside = (name.removeprefix(f"{self.key}/") for name in entries if name.startswith(f"{self.key}/"))
        return max((int(name.partition("/")[0]) + 1 for name in inside), default=0)

    def entries(self, value: Any) -> Entries:
        if isinstance(value, dict):
            rows = [list(pair) for pair in value.items()] if self.is_mapping else []
        else:
            rows = [[value_at(row, column.key) for column in self.columns] for row in value or ()]
        entries: Entries = {}
        for number, row in enumerate(rows):
            for field, cell in zip(self.row(number), row, strict=True):
                entries |= field.entries(cell)
        return entries

    def value(self, entries: Entries) -> Any:
        rows = []
        for fields in map(self.row, range(self.count(entries))):
            if any(str(entries.get(field.key) or "").strip() for field in fields):
                rows.append([_checked_value(field, entries) for field in fields])
        if not self.is_mapping:
            keys = [column.key for column in self.columns]
            pairs = (zip(keys, row, strict=True) for row in rows)
            return [{key: cell for key, cell in row if cell is not None} for row in pairs] or None
        if len(dict(rows)) < len(rows):
            raise InputError("Two rows name the same passengers.", "Empty one of them.")
        return dict(rows) or None


def is_true(value: Any) -> bool:
    with suppress(ValidationError):
        return TypeAdapter(bool).validate_python(value)
    return False


def value_at(values: Any, key: str) -> Any:
    for part in key.split("/"):
        values = values.get(part) if isinstance(values, dict) else None
    return values


def entries_for(fields: Sequence[Field], values: Values) -> Entries:
    """Returns what some fields show for a file's values."""
    return {name: own for field in fields for name, own in field.entries(value_at(values, field.key)).items()}


def values_for(fields: Sequence[Field], entries: Entries, original: Mapping[str, Any]) -> Values:
    """Returns the original values with what has been entered. What was not edited stays as it is written."""
    values = deepcopy(dict(original))
    for field in fields:
        value = _checked_value(field, entries)
        with suppress(InputError):
            if original and value == field.value(field.entries(value_at(original, field.key))):
                continue
        _put(values, field.key.split("/"), value)
    return values


def _checked_value(field: Field, entries: Entries) -> Any:
    try:
        value = field.value(entries)
    except InputError as error:
        raise InputError(f"{field.label}: {error}") from None
    if value is None and field.is_required:
        remedy = "Choose at least one." if isinstance(field, Choices) else "Fill this in."
        raise InputError(f"{field.label}: {remedy}")
    return value


def _put(values: Values, keys: list[str], value: Any) -> None:
    """Sets a value. None takes it out, together with any mapping that is then empty."""
    key, *further = keys
    if further:
        inner = values[key] if isinstance(values.get(key), dict) else {}
        _put(inner, further, value)
        value = inner or None
    if value is None:
        values.pop(key, None)
    else:
        values[key] = value
