"""Any part of a terminal file as fields, groups and tables, in the plain data that the page shows."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from terminal_sim.domain.errors import Location
from terminal_sim.workspace.terminal.defaults import Defaults
from terminal_sim.workspace.terminal.problems import Problem
from terminal_sim.workspace.terminal.references import OPEN_ENDED, options_by_kind
from terminal_sim.workspace.terminal.shapes import NESTED, Shape, shape_at
from terminal_sim.workspace.terminal.titles import title_of
from terminal_sim.workspace.terminal.values import THE_REST, Values, contents, entry_of, items_of, value_at

type Part = dict[str, Any]
"""A field, a group of parts or a table, as its `type` says."""

CONTROLS = {"names": "names", "switch": "switch", "choice": "choice"}
KEYBOARDS = {"whole": "numeric", "share": "decimal"}
"""Which keys a phone offers. Its decimal keys lack a minus sign."""


class Sheets:
    """Describes the parts of one terminal file.

    Args:
        values: What the file says.
        problems: Each is shown at its field or, failing that, at the row or table around it.
        opened: The rows whose further fields are shown. A row with a problem in those is added.
    """

    def __init__(self, values: Values, problems: Sequence[Problem], opened: set[Location]) -> None:
        self._values = values
        self._problems = [problem for problem in problems if not problem.is_advice]
        self._opened = opened
        self._defaults = Defaults(values)
        self._options = options_by_kind(values)
        self.lists: dict[str, list[tuple[str, str]]] = {}
        """The options that the fields so far offer, each with its label. A field names its list."""

    def fields(self, location: Location, keys: Iterable[str], owner: str = "") -> list[Part]:
        """Returns some keys of a row, of which the single values come first."""
        defaults = self._defaults.of_row(location)
        parts = [self._part((*location, key), defaults.get(key), owner) for key in keys]
        return sorted(parts, key=lambda part: part["type"] != "field")

    def other_keys(self, location: Location, shown: Collection[str]) -> list[str]:
        """Returns the remaining keys of a row, with any misspelt one, so that it can be cleared."""
        shape = shape_at(location)
        keys = {**shape.fields, **contents(shape, value_at(self._values, location))}
        return [key for key in keys if key not in shown]

    def table(
        self,
        location: Location,
        owner: str = "",
        *,
        only: Collection[int] | None = None,
        columns: Sequence[str] | None = None,
        start: Values | None = None,
    ) -> Part:
        """Returns a list or a mapping as a table, or `only` some rows of it. A new row holds `start`."""
        shape = shape_at(location)
        item = shape.part(0)
        keys = [key for key, _ in items_of(shape, value_at(self._values, location))]
        cells = self._columns(item, item.columns if columns is None else columns)
        noun = shape.key.noun if shape.key else item.noun
        return {
            "type": "table",
            "location": location,
            "label": shape.label,
            "name": _of(shape.label, owner),
            "hint": shape.hint,
            "empty": shape.empty,
            "headers": [*([shape.key.label] if shape.key else []), *cells.values()],
            "rows": [
                self._row((*location, key), cells, owner) for key in keys if only is None or key in only
            ],
            "problems": self._problems_at(location) if keys else [],
            "is_ordered": shape.is_ordered,
            "add": f"Add {'an' if noun.startswith(tuple('aeiou')) else 'a'} {noun}",
            "owner": owner,
            "start": start or {},
            "new_key": shape.key
            and self._field(shape.key, location, None, None, f"New {noun}", owner) | {"problem": ""},
        }

    def _part(self, location: Location, default: Any, owner: str) -> Part:
        shape = shape_at(location)
        stored = value_at(self._values, location)
        is_one_word = isinstance(stored, str) and stored and not shape.short and shape.form != "rows"
        if shape.form not in NESTED or is_one_word:  # as in `pace: unknown`
            return self._field(shape, location, stored, default, shape.label, owner)
        if shape.form != "record":
            return self.table(location, owner) | {
                "is_folded": len(location) > 1 and not self._matters(location)
            }
        return {
            "type": "group",
            "label": shape.label,
            "hint": shape.hint,
            "parts": self.fields(
                location, self.other_keys(location, ()), _of(shape.label, owner) if len(location) > 1 else ""
            ),
            "problems": self._problems_at(location),
            "is_folded": len(location) > 1 and not self._matters(location),
        }

    def _matters(self, location: Location) -> bool:
        return value_at(self._values, location) is not None or bool(self._problems_within(location))

    def _columns(self, item: Shape, keys: Sequence[str]) -> dict[Location, str]:
        """Returns the header of each column, by the way from a row to its cell."""
        if item.form != "record":
            return {} if item.form == "mapping" else {(): item.label}
        columns: dict[Location, str] = {}
        for key in keys:
            shape = item.fields[key]
            if shape.key:  # as a share has a column for each sector
                options = self._options[shape.key.refers_to]
                columns |= {(key, name): f"{shape.label}, {label}" for name, label in options.items()}
            else:
                columns[key,] = shape.label
        return columns

    def _row(self, location: Location, columns: dict[Location, str], owner: str) -> Part:
        shape = shape_at(location)
        title = title_of(self._values, location)
        name = _of(title, owner)
        defaults = self._defaults.of_row(location) if shape.form == "record" else {}
        cells = [self._cell(location, way, header, defaults, name) for way, header in columns.items()]
        if key_shape := shape_at(location[:-1]).key:
            key = self._field(key_shape, location, title, None, key_shape.label, name)
            cells.insert(0, key | {"action": "rename", "problem": ""})
        in_cells = [
            cell["location"] for cell in cells if cell["type"] == "field" and cell["action"] == "enter"
        ]
        has_details = shape.form == "record"
        others = self.other_keys(location, [own[-1] for own in in_cells]) if has_details else []
        others = [key for key in others if not self._fills_columns(location, key, columns)]
        if any(self._problems_within((*location, key)) for key in others):
            self._opened.add(location)
        details = self.fields(location, others, name) if location in self._opened else []
        if shape.form == "mapping":
            details = [self.table(location, name) | {"label": ""}]
        return {
            "location": location,
            "title": title,
            "name": name,
            "cells": cells,
            "problems": self._problems_at(location) if has_details else [],
            "has_details": bool(others),
            "given": [
                shape.part(key).label
                for key in others
                if (key,) not in columns and value_at(self._values, (*location, key)) is not None
            ],
            "details": details,
        }

    def _fills_columns(self, row: Location, key: str, columns: Collection[Location]) -> bool:
        """Returns whether a mapping has columns of its own, and none of its entries is without one."""
        shown = {way[1] for way in columns if len(way) > 1 and way[0] == key}
        if not shown:
            return False
        given = contents(shape_at((*row, key)), value_at(self._values, (*row, key)))
        return shown.issuperset(given) and not self._problems_at((*row, key))

    def _cell(self, row: Location, way: Location, header: str, defaults: dict[str, Any], owner: str) -> Part:
        location = (*row, *way)
        shape = shape_at(location)
        stored = value_at(self._values, location)
        if shape.form == "rows":
            titles = [title_of(self._values, (*location, key)) for key, _ in items_of(shape, stored)]
            return {"type": "summary", "words": " → ".join(titles)}
        default = defaults.get(str(way[0])) if len(way) == 1 else None
        if (
            len(way) > 1
            and way[1] == shape_at(location[:-1]).short
            and value_at(self._values, location[:-1]) is None
        ):
            default = f"the {THE_REST}"
        return self._field(shape, location, stored, default, header, owner)

    def _field(
        self, shape: Shape, location: Location, stored: Any, default: Any, label: str, owner: str
    ) -> Part:
        options = shape.choices or self._options.get(shape.refers_to)
        list_name = shape.refers_to or " ".join(shape.choices)
        if options is not None:
            self.lists[list_name] = list(options.items())
        names = contents(shape, stored) if shape.form == "names" else []
        return {
            "type": "field",
            "action": "enter",
            "location": location,
            "label": label,
            "name": _of(label, owner),
            "hint": shape.hint,
            "control": CONTROLS.get(shape.form, "choice" if shape.refers_to else "text"),
            "is_number": shape.form in ("number", "whole", "share"),
            "keyboard": KEYBOARDS.get(shape.form),
            "entry": entry_of(shape, stored),
            "names": [entry_of(Shape("text"), name) for name in names],
            "default": "" if shape.form == "names" else entry_of(shape, default),
            "list": list_name,
            "is_open_ended": shape.refers_to in OPEN_ENDED,
            "problem": " ".join(self._problems_within(location)),
        }

    def _problems_at(self, location: Location) -> list[str]:
        return [problem.words for problem in self._problems if problem.location == location]

    def _problems_within(self, location: Location) -> list[str]:
        return [problem.words for problem in self._problems if problem.location[: len(location)] == location]


def _of(label: str, owner: str) -> str:
    return f"{label} of {owner}" if owner else label
