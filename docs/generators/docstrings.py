"""Reads docstrings from the source, since Python keeps none for an attribute."""

import inspect
import sys
from functools import cache
from pathlib import Path
from typing import Any

import griffe

PACKAGES = ("terminal_sim", "calibration", "fishbait")


@cache
def source_of(module_name: str) -> griffe.Module:
    """Returns what a module defines."""
    path = Path(inspect.getfile(sys.modules[module_name]))
    return griffe.visit(module_name, path, path.read_text(encoding="utf-8"))


def sections_of(definition: Any) -> dict[str, list[Any]]:
    """Returns a docstring's paragraphs as `text`, and its `parameters`, `attributes` and `raises`."""
    found: dict[str, list[Any]] = {"text": [], "parameters": [], "attributes": [], "raises": []}
    for section in definition.docstring.parse("google", warnings=False) if definition.docstring else ():
        values = section.value.split("\n\n") if section.kind.value == "text" else section.value
        found[section.kind.value] += values
    return found


def description_of(owner: type, member: str) -> str:
    """Returns what a class, or one of its ancestors, says of a member. It is an error if none does."""
    for ancestor in owner.__mro__:
        if not ancestor.__module__.startswith(PACKAGES):
            continue
        definition = source_of(ancestor.__module__)[ancestor.__name__]
        for attribute in sections_of(definition)["attributes"]:
            if attribute.name == member:
                return attribute.description
        if member in definition.members and definition[member].docstring:
            return definition[member].docstring.value
    raise LookupError(f"{owner.__module__}.{owner.__name__}.{member} needs a docstring.")
