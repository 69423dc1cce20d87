"""Reading and changing what a terminal file says, valid or not, and in whichever of its forms."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from calibration.errors import InputError
from terminal_sim.domain.errors import Location
from terminal_sim.domain.passengers import TraitValue
from terminal_sim.io.yaml_text import Value, on_one_line
from terminal_sim.workspace import entries
from terminal_sim.workspace.terminal.shapes import NESTED, Shape, shape_at, terminal_shape

type Values = dict[str, Any]
"""What a file says, with every scalar as text."""

THE_REST = "rest"
TRUE = ("true", "yes", "on", "y", "t", "1")


def contents(shape: Shape, stored: Any) -> Any:
    """Returns a list or mapping in its long form, which is its default if the file leaves it out."""
    if stored is None:
        stored = shape.default
    if shape.form in ("names", "numbers", "rows"):
        if isinstance(stored, str) and stored:
            return [stored]
        return stored if isinstance(stored, list) else []
    if isinstance(stored, str) and shape.short and not (shape.model is TraitValue and stored == THE_REST):
        return {shape.short: stored}
    return stored if isinstance(stored, dict) else {}


def items_of(shape: Shape, stored: Any) -> list[tuple[Any, Any]]:
    held = contents(shape, stored)
    return list(held.items() if isinstance(held, dict) else enumerate(held))


def value_at(values: Values, location: Location) -> Any:
    """Returns what stands at a place, or None."""
    shape, value = terminal_shape(), values
    for key in location:
        value = _held(contents(shape, value), key)
        shape = shape.part(key)
    return value


def rows_of(values: Values, section: str) -> list[dict[str, str]]:
    """Returns the single values in each row of a section, such as the areas."""
    shape = terminal_shape().fields[section]
    rows = (contents(shape.part(0), row) for row in contents(shape, values.get(section)))
    return [{key: value.strip() for key, value in row.items() if isinstance(value, str)} for row in rows]


def put(values: Values, location: Location, new: Value | None) -> None:
    """Sets what stands at a place. None removes it, and the position after a list's end appends."""
    changed = _with(terminal_shape(), values, location, new)
    values.clear()
    values.update(changed)


def append(values: Values, location: Location, row: Value) -> int:
    """Adds a row at the end of a list, and returns its position."""
    position = len(contents(shape_at(location), value_at(values, location)))
    put(values, (*location, position), row)
    return position


def walk(shape: Shape, stored: Any, location: Location = ()) -> Iterator[tuple[Location, Shape, Any]]:
    """Yields each place that the file fills, with its shape and its value."""
    yield location, shape, stored
    if shape.form in NESTED:
        for key, value in items_of(shape, stored):
            yield from walk(shape.part(key), value, (*location, key))


def entry_of(shape: Shape, stored: Any) -> str:
    """Returns a single value as its field shows it."""
    if stored is None:
        return ""
    if shape.form == "numbers" and isinstance(stored, list):
        return ", ".join(number if isinstance(number, str) else on_one_line(number) for number in stored)
    if not isinstance(stored, str):
        return on_one_line(stored)
    if shape.form == "share" and re.fullmatch(r"0?\.\d+|[01](\.0*)?", stored):
        return f"{100 * float(stored):.10g}%"
    if shape.form == "switch" or "true" in shape.choices:
        return str(stored.casefold() in TRUE).lower()
    return stored


def from_entry(shape: Shape, typed: str) -> Value | None:
    """Returns what to store for an entry. One that is not understood is stored too, and so is an error."""
    typed = typed.strip()
    if not typed:
        return None
    if shape.form in ("number", "whole"):
        return _number(typed)
    if shape.form == "share":
        return f"{_number(typed.removesuffix('%').strip())}%"
    if shape.form == "numbers":
        return [_number(part) for part in re.split(r",\s+|[;\s]+", typed) if part]
    if shape.form == "time" and re.fullmatch(r"\d:\d\d", typed):
        return f"0{typed}"
    return typed


def _number(typed: str) -> str:
    if entries.THOUSANDS_OR_DECIMALS.fullmatch(typed):
        return typed.replace(".", ",")  # the file's reader would take 1.500 for one and a half
    with suppress(InputError):
        return f"{entries.number(typed):.15g}"
    return typed


def _held(holder: Any, key: str | int) -> Any:
    if isinstance(holder, dict):
        return holder.get(key)
    return holder[key] if isinstance(key, int) and 0 <= key < len(holder) else None


def _with(shape: Shape, stored: Any, location: Location, new: Value | None) -> Any:
    if not location:
        return new
    key = location[0]
    holder = contents(shape, stored).copy()
    part = _with(shape.part(key), _held(holder, key), location[1:], new)
    says_nothing = part in ([], {}) and not (shape.part(key).form == "names" and shape.part(key).default)
    if part is None or (shape.form == "record" and says_nothing):
        with suppress(LookupError):
            del holder[key]
    elif isinstance(holder, list) and key == len(holder):
        holder.append(part)
    else:
        holder[key] = part
    if shape.model is TraitValue and not holder:
        return THE_REST
    is_short = list(holder) == [shape.short] and isinstance(holder[shape.short], str)
    return holder[shape.short] if is_short and not (isinstance(stored, dict) and stored) else holder
