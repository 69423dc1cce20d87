"""The edits that are made in fields and tables. Each returns the words for its step."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from copy import deepcopy
from itertools import count

from calibration.errors import InputError
from terminal_sim.domain.errors import Location
from terminal_sim.domain.values import spelling
from terminal_sim.io.yaml_text import Value
from terminal_sim.workspace.terminal.draft import Draft
from terminal_sim.workspace.terminal.references import Renaming, facility_ids, kinds_in_use, options_by_kind
from terminal_sim.workspace.terminal.shapes import Shape, shape_at
from terminal_sim.workspace.terminal.titles import place_in_words, title_of
from terminal_sim.workspace.terminal.values import (
    THE_REST,
    Values,
    append,
    contents,
    from_entry,
    put,
    rows_of,
    value_at,
)


def enter(draft: Draft, location: Location, typed: str) -> str:
    """Sets a single value. A blank entry removes it, so that its default holds."""
    words = f"the change to {place_in_words(draft.values, location)}"
    shape = shape_at(location)
    old, new = value_at(draft.values, location), from_entry(shape, typed)
    with naming_facilities(draft, location):
        if shape.defines == "facility":
            others = [name for row, name in enumerate(facility_ids(draft.values)) if row != location[1]]
            _require_free(typed, others, may_be_blank=True)
        elif shape.defines and old != new:
            _rename(draft, shape.defines, location, old, typed.strip())
        put(draft.values, location, new)
    return words


def include(draft: Draft, location: Location, name: str) -> str:
    """Adds a name to a list of names."""
    names = contents(shape_at(location), value_at(draft.values, location))
    if name.strip() and name.strip() not in names:
        put(draft.values, location, [*names, name.strip()])
    return f"adding {name} to {place_in_words(draft.values, location)}"


def exclude(draft: Draft, location: Location, name: str) -> str:
    names = contents(shape_at(location), value_at(draft.values, location))
    put(draft.values, location, [own for own in names if own != name and isinstance(own, str)])
    return f"removing {name} from {place_in_words(draft.values, location)}"


def add_row(draft: Draft, location: Location, start: Value) -> str:
    with naming_facilities(draft, location):
        append(draft.values, location, start)
    return f"adding a row to {place_in_words(draft.values, location)}"


def add_key(draft: Draft, location: Location, typed: str) -> str:
    """Adds a row to a table whose rows go by their names, such as a zone."""
    shape = shape_at(location)
    key = _free_key(draft.values, location, typed, old="")
    item = shape.part(key)
    starts: dict[str, Value] = {"record": THE_REST if item.short else {}, "mapping": {}, "names": []}
    put(draft.values, (*location, key), starts.get(item.form, ""))
    return f"adding {key} to {place_in_words(draft.values, location)}"


def rename_key(draft: Draft, location: Location, typed: str) -> str:
    table, old = location[:-1], str(location[-1])
    new = _free_key(draft.values, table, typed, old)
    if defines := _key_shape(table).defines:
        draft.rename(Renaming(defines, old, new, deepcopy(draft.values)))
    rows = contents(shape_at(table), value_at(draft.values, table))
    put(draft.values, table, {new if key == old else key: value for key, value in rows.items()})
    return f"renaming {old} to {new}"


def remove_row(draft: Draft, location: Location) -> str:
    """Removes a row. An area takes its links and its facilities along."""
    words = f"removing {place_in_words(draft.values, location)}"
    if location[:-1] == ("areas",):
        _detach(draft, rows_of(draft.values, "areas")[int(location[1])])
    put(draft.values, location, None)
    return words


def move_up(draft: Draft, location: Location) -> str:
    table, position = location[:-1], int(location[-1])
    words = f"moving {title_of(draft.values, location)} up"
    rows = contents(shape_at(table), value_at(draft.values, table)).copy()
    rows.insert(max(position - 1, 0), rows.pop(position))
    put(draft.values, table, rows)
    return words


def free_name(wanted: str, taken: Collection[str]) -> str:
    """Returns the name or, if it is taken, the name with a number."""
    spellings = set(map(spelling, taken))
    names = (f"{wanted} {number}" if number > 1 else wanted for number in count(1))
    return next(name for name in names if spelling(name) not in spellings)


@contextmanager
def naming_facilities(draft: Draft, location: Location) -> Iterator[None]:
    """Follows the names of facilities through an edit, since one without a name goes by its area's."""
    before = deepcopy(draft.values)
    yield
    if location[0] not in ("areas", "facilities"):
        return
    _name_those_that_share_an_area(draft)
    earlier, now = facility_ids(before), facility_ids(draft.values)
    for old, new in zip(earlier, now, strict=False):
        if old and new and old != new and earlier.count(old) == 1:
            draft.rename(Renaming("facility", old, new, before))
            if draft.workspace.choices.fit:
                draft.notices.append(f"The fit in use knows {new} as {old}. Calibrate again, or undo this.")


def _name_those_that_share_an_area(draft: Draft) -> None:
    outer = {row.get("id"): row.get("inside") for row in rows_of(draft.values, "areas")}
    facilities = rows_of(draft.values, "facilities")
    held: Counter[str] = Counter()
    for row in facilities:
        chain: list[str] = []
        area = row.get("area")
        while area and area not in chain:
            chain.append(area)
            area = outer.get(area)
        held.update(chain)
    for position, row in enumerate(facilities):
        if "id" not in row and row.get("kind") and held[row.get("area", "")] > 1:
            taken = [*facility_ids(draft.values), *filter(None, outer)]
            name = _name_for(row["area"], row["kind"], taken)
            put(draft.values, ("facilities", position, "id"), name)
            draft.notices.append(f"{row['area']} holds several facilities, so one is now called {name}.")


def _name_for(area: str, kind: str, taken: Collection[str]) -> str:
    if spelling(kind) not in spelling(area):
        return free_name(f"{area} {kind}", taken)
    first = f"{area} 1"
    return free_name(area, taken) if spelling(first) in map(spelling, taken) else first


def _rename(draft: Draft, kind: str, location: Location, old: object, new: str) -> None:
    _require_free(new, [name for name in options_by_kind(draft.values)[kind] if name != old])
    if not old or not isinstance(old, str):
        return
    draft.rename(Renaming(kind, old, new, deepcopy(draft.values)))
    process = (*location[:-1], "process")
    if kind == "stage" and old in kinds_in_use(draft.values) and value_at(draft.values, process) is None:
        put(draft.values, process, old)  # which followed from its name
    if kind == "area" and draft.workspace.choices.observed:
        draft.notices.append(f"If your counts call this area {old}, add that under “Names in your counts”.")


def _key_shape(table: Location) -> Shape:
    return shape_at(table).key or Shape("text")


def _free_key(values: Values, table: Location, typed: str, old: str) -> str:
    shape = _key_shape(table)
    key = str(from_entry(shape, typed) or "")
    taken = [
        *contents(shape_at(table), value_at(values, table)),
        *options_by_kind(values).get(shape.defines, ()),
    ]
    _require_free(key, [name for name in taken if name != old])
    return key


def _require_free(name: str, taken: Collection[str], *, may_be_blank: bool = False) -> None:
    if not name.strip():
        if not may_be_blank:
            raise InputError("A name cannot be blank.", "Type one, or remove the row.")
    elif spelling(name) in map(spelling, taken):
        raise InputError(f"The name '{name.strip()}' is taken.", "Choose another.")


def _detach(draft: Draft, area: dict[str, str]) -> None:
    name = area.get("id")
    if not name or [row.get("id") for row in rows_of(draft.values, "areas")].count(name) > 1:
        return
    for position, row in enumerate(rows_of(draft.values, "areas")):
        if row.get("inside") == name:
            put(draft.values, ("areas", position, "inside"), area.get("inside"))
    for section, keys in (("links", ("from", "to")), ("facilities", ("area",))):
        rows = rows_of(draft.values, section)
        for position in reversed(range(len(rows))):
            if any(rows[position].get(key) == name for key in keys):
                put(draft.values, (section, position), None)
                draft.notices[:] = [f"The links and facilities of {name} were removed with it."]
