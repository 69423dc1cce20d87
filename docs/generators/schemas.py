"""The keys of the terminal file, the scenario file and the import profile, from their pydantic models."""

import inspect
import re
from collections.abc import Iterator
from datetime import time
from typing import Any, Literal, TypeAliasType, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from generators.docstrings import description_of
from generators.markdown import listed, table
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.profiles.profile import Profile
from terminal_sim.scenarios.changes import BY_WORD
from terminal_sim.scenarios.scenario import ScenarioFile

TIMES = ("start", "end")
"""Nearly every change has these, so its page describes them once."""


def keys(name: str) -> None:
    """Prints the table of one model's keys."""
    model = models()[name]
    required_first = sorted(model.model_fields.items(), key=lambda item: not item[1].is_required())
    rows = [(f"`{field.alias or key}`", _meaning(model, key)) for key, field in required_first]
    print(table(["Key", "Meaning"], rows))


def changes(*words: str) -> None:
    """Prints the table of some changes that a scenario can make."""
    rows = []
    for word in words:
        model = BY_WORD[word]
        further = [
            f"`{field.alias or key}`: {_meaning(model, key)}"
            for key, field in model.model_fields.items()
            if key not in (word, *TIMES)
        ]
        rows.append((f"`{word}`", "<br>".join([inspect.getdoc(model) or "", *further])))
    print(table(["Change", "What it does, and its further keys"], rows))


def models() -> dict[str, type[BaseModel]]:
    """Returns, by name, every model of which a user's file can hold one."""
    found: dict[str, type[BaseModel]] = {}
    waiting: list[type[BaseModel]] = [Terminal, ScenarioFile, Profile, *BY_WORD.values()]
    while waiting:
        model = waiting.pop()
        if model.model_fields and model.__name__ not in found:
            found[model.__name__] = model
            parts = (part for field in model.model_fields.values() for part in _parts(field.annotation))
            waiting += [part for part in parts if isinstance(part, type) and issubclass(part, BaseModel)]
    return found


def _meaning(model: type[BaseModel], key: str) -> str:
    """Returns a key's docstring, with what the schema knows and the docstring leaves unsaid."""
    field = model.model_fields[key]
    sentences = [description_of(model, key)]
    literals = [part for part in _parts(field.annotation) if get_origin(part) is Literal]
    choices = [choice for literal in literals for choice in get_args(literal)]
    if len(choices) > 1:
        sentences.append(f"Write {listed(choices, 'or')}.")
    if not re.search("default|required", sentences[0]):
        sentences.append(_default_of(field))
    return " ".join(sentences).strip()


def _default_of(field: FieldInfo) -> str:
    if field.is_required():
        return "It is required."
    default = field.get_default(call_default_factory=True)
    is_empty = default in (None, "", (), {})
    if is_empty or isinstance(default, BaseModel):
        return ""
    return f"The default is `{_as_yaml(default)}`."


def _as_yaml(value: Any) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_as_yaml, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, time):
        return f"{value:%H:%M}"
    return str(value)


def _parts(annotation: Any) -> Iterator[Any]:
    """Yields a type, and all the types that it is made of."""
    if isinstance(annotation, TypeAliasType):
        annotation = annotation.__value__
    yield annotation
    for argument in get_args(annotation):
        yield from _parts(argument)
