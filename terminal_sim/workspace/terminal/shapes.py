"""The terminal's schema as a tree of plain fields, with the labels of labels.yaml.

A key that is added to the schema appears in the page with no further code.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import time
from functools import cache
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAliasType, Union, get_args, get_origin

import yaml
from pydantic import BaseModel

from terminal_sim.domain.errors import Location
from terminal_sim.domain.terminal import Terminal
from terminal_sim.domain.values import Fraction
from terminal_sim.io.yaml_text import Value

type Form = Literal[
    "text",
    "number",
    "whole",
    "share",
    "time",
    "switch",
    "choice",
    "names",
    "numbers",
    "record",
    "rows",
    "mapping",
]
NESTED = ("record", "rows", "mapping")
YES_OR_NO = {"true": "Yes", "false": "No"}
_READS_PERCENT = get_args(Fraction)[1]
_DESCRIPTIONS = ("label", "hint", "noun", "defines", "refers_to", "empty", "short", "is_ordered", "choices")


@dataclass(frozen=True)
class Shape:
    """What may stand at one place in a terminal file."""

    form: Form
    label: str = ""
    hint: str = ""
    noun: str = ""
    """What one of them is called, if it is a row of a table."""
    defines: str = ""
    refers_to: str = ""
    """Both are a kind of name, such as area."""
    empty: str = ""
    short: str = ""
    """The key for which a single value stands, as `security` does for `{stage: security}`."""
    is_ordered: bool = False
    default: Value | None = None
    choices: dict[str, str] = field(default_factory=dict)
    model: type[BaseModel] | None = None
    fields: "dict[str, Shape]" = field(default_factory=dict)
    columns: tuple[str, ...] = ()
    key: "Shape | None" = None
    item: "Shape | None" = None

    def part(self, key: str | int) -> "Shape":
        """Returns the shape of what it holds under a key or at a position. An unknown key holds text."""
        return self.item or self.fields.get(str(key)) or Shape("text", label=str(key))


@cache
def terminal_shape() -> Shape:
    return _shape_of(Terminal, {})


def shape_at(location: Location) -> Shape:
    shape = terminal_shape()
    for key in location:
        shape = shape.part(key)
    return shape


def as_written(value: Any) -> Any:
    """Returns a validated value as a file would give it, with every scalar as text."""
    if isinstance(value, BaseModel):
        return as_written(value.model_dump(by_alias=True, exclude_unset=True))
    if isinstance(value, dict):
        return {as_written(key): as_written(own) for key, own in value.items()}
    if isinstance(value, list | tuple):
        return [as_written(own) for own in value]
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.10g}"
    if isinstance(value, time):
        return f"{value:%H:%M}"
    return None if value is None else str(value)


@cache
def _labels() -> dict[str, Any]:
    return yaml.safe_load(Path(__file__).with_name("labels.yaml").read_text(encoding="utf-8"))


def _shape_of(annotation: Any, words: dict[str, Any], metadata: Iterable[Any] = ()) -> Shape:
    shape = _undescribed(annotation, words, list(metadata))
    return replace(shape, **{name: words[name] for name in _DESCRIPTIONS if name in words})


def _undescribed(annotation: Any, words: dict[str, Any], metadata: list[Any]) -> Shape:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, TypeAliasType):
        return _undescribed(annotation.__value__, words, metadata)
    if origin is Annotated:
        return _undescribed(arguments[0], words, [*metadata, *arguments[1:]])
    if origin in (Union, UnionType):
        if set(arguments) == {bool, NoneType}:
            return Shape("choice", choices=YES_OR_NO)
        return _undescribed(arguments[0], words, metadata)
    if origin is Literal:
        return Shape("choice", choices={choice: choice for choice in arguments})
    if origin is dict:
        key = _shape_of(arguments[0], words.get("key", {}))
        return Shape("mapping", key=key, item=_shape_of(arguments[1], words.get("item", {})))
    if origin is tuple:
        item = _shape_of(arguments[0], words.get("item", {}))
        if item.form in ("text", "number"):
            return Shape("names" if item.form == "text" else "numbers")
        return Shape("rows", item=item)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return _record(annotation)
    if _READS_PERCENT in metadata:
        return Shape("share")
    forms: dict[Any, Form] = {bool: "switch", int: "whole", float: "number", time: "time"}
    return Shape(forms.get(annotation, "text"))


def _record(model: type[BaseModel]) -> Shape:
    described = [_labels().get(ancestor.__name__, {}) for ancestor in model.__mro__]
    labels = {key: words for own in described for key, words in own.get("fields", {}).items()}
    fields = {}
    for name, info in model.model_fields.items():
        key = info.alias or name
        shape = _shape_of(info.annotation, labels.get(key, {"label": key}), info.metadata)
        default = None if info.is_required() else as_written(info.default)
        fields[key] = replace(shape, default=default)
    own = described[0]
    return Shape(
        "record",
        noun=own.get("noun", ""),
        short=own.get("short", ""),
        columns=tuple(own.get("columns", ())),
        model=model,
        fields={key: fields[key] for key in [*labels, *fields] if key in fields},
    )
