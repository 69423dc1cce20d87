"""All that is missing or wrong in a terminal file, in the page's words and each at its place."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from calibration.errors import InputError
from terminal_sim.domain.errors import Location
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.documents import explain
from terminal_sim.io.studies import StudySource
from terminal_sim.report.words import capitalised
from terminal_sim.workspace import entries
from terminal_sim.workspace.terminal.draft import Draft
from terminal_sim.workspace.terminal.journeys import kinds_without_a_stage
from terminal_sim.workspace.terminal.references import options_by_kind
from terminal_sim.workspace.terminal.shapes import NESTED, Shape, shape_at, terminal_shape
from terminal_sim.workspace.terminal.values import Values, contents, rows_of, value_at, walk

CHECKED_AT_ONCE = ("area", "stage")
"""The terminal's own check names only its first fault, and only once every row is whole."""
LIMITS = {
    "greater_than": "more than",
    "greater_than_equal": "at least",
    "less_than": "less than",
    "less_than_equal": "at most",
}
NO_MEASURE = {
    "floor_m2": "Draw its outline on the plan, or give its floor space.",
    "x_m": "Draw its outline on the plan, or give its centre.",
    "y_m": "Draw its outline on the plan, or give its centre.",
    "length_m": "Give its length, or draw the outlines of both its areas.",
}


class Problem(NamedTuple):
    location: Location
    words: str
    is_advice: bool = False
    """Whether the terminal can be simulated all the same."""


def problems_of(draft: Draft) -> list[Problem]:
    """Returns the problems. If all of them are advice, the commands accept the terminal."""
    values = draft.values
    found = [*_unknown_names(values)]
    for problem in _refusals(values):
        is_known = any(own.location[: len(problem.location)] == problem.location for own in found)
        if not is_known or not problem.location:
            found.append(problem)
    return [*(found or _unknown_columns(draft)), *_advice(draft)]


def _unknown_columns(draft: Draft) -> Iterator[Problem]:
    if "columns" in draft.values:
        try:
            StudySource(draft.workspace.folder).importer()
        except InputError as error:
            yield Problem(("columns",), draft.workspace.in_words(error))


def _unknown_names(values: Values) -> Iterator[Problem]:
    options = options_by_kind(values)
    for location, shape, stored in walk(terminal_shape(), values):
        if shape.refers_to in CHECKED_AT_ONCE:
            for name in contents(Shape("names"), stored):
                if str(name).strip() not in options[shape.refers_to]:
                    yield Problem(location, f"There is no {shape.refers_to} called '{name}'.")
    unstaged = kinds_without_a_stage(values) if rows_of(values, "stages") else []
    for kind in unstaged:
        yield Problem(("stages",), f"No stage is done at the facilities of the kind '{kind}'. Add one.")


def _refusals(values: Values) -> Iterator[Problem]:
    try:
        lay_out(Terminal.model_validate(values))
    except ValidationError as invalid:
        errors = invalid.errors()
        for error in errors:
            location = error["loc"]
            follows = any(
                len(own["loc"]) > len(location) and own["loc"][: len(location)] == location for own in errors
            )
            if not follows and (problem := _problem(values, error)):
                yield problem
    except InputError as error:
        yield Problem(_first_row_named(values, str(error.cause)), _in_plain_words(values, (), str(error)))


def _problem(values: Values, error: Mapping[str, Any]) -> Problem | None:
    fault = explain(error)
    is_key = "[key]" in fault.location
    location = _within_the_schema(fault.location)
    shape = (shape_at(location[:-1]).key if is_key else None) or shape_at(location)
    is_blank = error["type"] == "missing" or error["input"] in ("", [], {})
    is_of_facility = shape_at(location[:-1]).model is Facility
    if error["type"] == "missing" and is_of_facility and location[-1] in ("id", "service_s"):
        return None  # they follow from its area and its kind
    if location and location[-1] in NO_MEASURE and value_at(values, location) is None:
        return Problem(location, NO_MEASURE[str(location[-1])])
    if str(fault.cause).startswith("unknown kind") and kinds_without_a_stage(values):
        return None
    if is_blank and "error" not in error.get("ctx", {}) and shape.form != "numbers":
        usual = "Add at least one." if shape.form in ("names", "rows", "mapping") else "Fill this in."
        return Problem(location, shape.empty or usual)
    words = _of_a_number(shape, error) or _in_plain_words(values, location, str(fault))
    return Problem(location, words)


def _within_the_schema(location: Location) -> Location:
    """Returns a place without the steps that lead into a single field, as to one of its numbers."""
    for depth in range(len(location)):
        if shape_at(location[:depth]).form not in NESTED or location[depth] == "[key]":
            return location[:depth]
    return location


def _of_a_number(shape: Shape, error: Mapping[str, Any]) -> str:
    kind, given = error["type"], str(error["input"])
    if kind in LIMITS:
        (limit,) = error["ctx"].values()
        bound = f"{100 * limit:g}%" if shape.form == "share" else f"{limit:,.10g}"
        return f"This must be {LIMITS[kind]} {bound}."
    if shape.form == "numbers" and kind in ("missing", "too_short", "too_long"):
        context = error.get("ctx", {})
        count = context.get("min_length") or context.get("max_length") or 2
        return f"Give {count} numbers, with spaces between them."
    if kind.startswith(("float_", "int_", "finite_")):
        try:
            if kind.startswith("int_"):
                entries.whole(given)
            else:
                entries.number(given.removesuffix("%"))
        except InputError as refusal:
            return str(refusal)
    return ""


def _in_plain_words(values: Values, location: Location, message: str) -> str:
    """Returns a message of the file's reader with the labels of fields in place of their keys."""
    names = {name for options in options_by_kind(values).values() for name in options}
    holders = [shape_at(location[:depth]) for depth in reversed(range(len(location) + 1))]
    holders += [
        terminal_shape().part(key).part(0) for key in ("facilities", "stages", "passenger_types", "areas")
    ]

    def label(match: re.Match[str]) -> str:
        shape = next((holder.fields[match[1]] for holder in holders if match[1] in holder.fields), None)
        if not shape or match[1] in names:
            return match[0]
        return f"{match[2]} under “{shape.label}”" if match[2] not in (None, "true") else f"“{shape.label}”"

    def percent(match: re.Match[str]) -> str:
        return f"add up to {100 * float(match[1]):g}%{match[2]} Make it 100%."

    message = re.sub(r"^\w+: (?=input |\d)", "", message)
    message = re.sub(r"'(\w+)(?:: (\w+))?'", label, message)
    message = re.sub(r"add up to (\d+(?:\.\d+)?)(.*) Make it 1\.$", percent, message)
    message = message.replace("Remove that key", "Clear that field")
    return capitalised(message)


def _first_row_named(values: Values, cause: str) -> Location:
    """Returns the place of a fault in the routes, which names a passenger type, a facility or an area."""
    for name in re.findall(r"'([^']+)'", cause)[:1]:
        for section in ("passenger_types", "areas", "facilities"):
            for position, row in enumerate(rows_of(values, section)):
                if row.get("id") == name:
                    return (section, position)
    return ("links",)


def _advice(draft: Draft) -> Iterator[Problem]:
    values = draft.values
    picture = draft.floor_plan.picture
    if picture and not picture.is_scaled:
        yield Problem((), "The picture has no scale yet. Mark a known length on it before you draw.", True)
    areas = rows_of(values, "areas")
    linked = {row.get(end) for row in rows_of(values, "links") for end in ("from", "to")}
    linked |= {row.get("inside") for row in areas if row.get("id") in linked}
    for position, row in enumerate(areas if len(areas) > 1 else ()):
        if row.get("id") and row["id"] not in linked:
            yield Problem(("areas", position), "No link leads to this area.", True)
    taken = {
        stored
        for _, shape, stored in walk(terminal_shape(), values)
        if shape.refers_to == "stage" and isinstance(stored, str)
    }
    for position, row in enumerate(rows_of(values, "stages") if taken else ()):
        if row.get("id") and row["id"] not in taken:
            yield Problem(("stages", position), "No passenger type takes this stage.", True)
