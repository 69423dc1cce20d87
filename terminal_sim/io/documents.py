"""YAML files as validated values, with errors that name the line."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

import yaml
from pydantic import BaseModel, ValidationError

from calibration.errors import InputError, Place
from terminal_sim.domain.errors import Fault, Location, as_input_error
from terminal_sim.domain.values import spelling
from terminal_sim.io.files import read_text

MAX_BYTES = 5_000_000
MAX_VALUES = 500_000
MAX_DEPTH = 30

_READ_OTHERWISE_BY_LIBYAML = re.compile(r"[\t?!\ufeff]|[>|][-+\d]*#")


def read_document[T: BaseModel](path: Path, schema: type[T]) -> T:
    """Read a YAML file. Every scalar is text until the schema says otherwise, so 10:00 is never 600."""
    return read_with_lines(path, schema)[0]


def read_with_lines[T: BaseModel](path: Path, schema: type[T]) -> tuple[T, dict[Location, int]]:
    return parse_with_lines(read_text(path, MAX_BYTES), path, schema)


def parse_with_lines[T: BaseModel](text: str, path: Path, schema: type[T]) -> tuple[T, dict[Location, int]]:
    """Returns what a text says, and the line of each value. Its errors name the file that it is for."""
    lines: dict[Location, int] = {(): 1}
    try:
        root = _composed(text)
        return schema.model_validate({} if root is None else plain_values(root, (), lines)), lines
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        remedy = "Check the indentation, brackets and quotes."
        raise InputError(f"{error.problem}.", remedy, Place(path, line=line)) from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{path} is not a YAML file.", "Start from one that `init` writes.") from None
    except Fault as raised:
        fault = raised
    except ValidationError as invalid:
        fault = explain(invalid.errors()[0])
    location = fault.location
    while location not in lines:
        location = location[:-1]
    raise fault.at(Place(path, line=lines[location]))


def _composed(text: str) -> yaml.Node | None:
    """Returns a text's nodes. libyaml parses many times faster, but PyYAML decides what is valid."""
    if yaml.__with_libyaml__ and not _READ_OTHERWISE_BY_LIBYAML.search(text):
        with suppress(yaml.YAMLError, UnicodeError):
            return _Composer(text).get_single_node()
    return yaml.compose(text, yaml.BaseLoader)


class _Composer(yaml.composer.Composer, yaml.resolver.BaseResolver):
    """Makes nodes of libyaml's events. Its own composer would crash on a text of many brackets."""

    def __init__(self, text: str) -> None:
        yaml.composer.Composer.__init__(self)
        yaml.resolver.BaseResolver.__init__(self)
        parser = yaml.CBaseLoader(text)
        self.check_event = parser.check_event
        self.peek_event = parser.peek_event
        self.get_event = parser.get_event


def plain_values(node: yaml.Node, location: Location, lines: dict[Location, int]) -> Any:
    lines.setdefault(location, node.start_mark.line + 1)
    if len(lines) > MAX_VALUES or len(location) > MAX_DEPTH:
        raise Fault((), f"the file has over {MAX_VALUES:,} values or {MAX_DEPTH} levels.", "Simplify it.")
    if isinstance(node, yaml.SequenceNode):
        return [plain_values(item, (*location, index), lines) for index, item in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    values = {}
    for key_node, value_node in node.value:
        key = str(key_node.value)
        lines[(*location, key)] = key_node.start_mark.line + 1
        if key in values:
            raise Fault((*location, key), f"'{key}' stands twice.", "Remove one.")
        values[key] = plain_values(value_node, (*location, key), lines)
    return values


def explain(error: Mapping[str, Any]) -> Fault:
    """Returns pydantic's complaint in plain words."""
    location = error["loc"]
    key = next((part for part in reversed(location) if isinstance(part, str)), "the file")
    raised = error.get("ctx", {}).get("error")
    if raised is not None:
        own = as_input_error(raised)
        return Fault((*location, *getattr(raised, "location", ())), own.cause, own.remedy)
    if error["type"] == "missing":
        return Fault(location, f"'{key}' is missing.", "Add it.")
    if error["type"] in ("model_type", "dict_type"):
        return Fault(location, f"{key} should hold keys with values, as in {{key: value}}.")
    if error["type"] == "tuple_type":
        return Fault(location, f"{key} should be a list, as in [one, two].")
    if error["type"] == "too_long":
        most = error["ctx"]["max_length"]
        return Fault(
            location, f"{key} has over {most:,} entries.", "Remove some, or join those that are alike."
        )
    if error["type"] == "zoneinfo_str":
        return Fault(location, f"'{error['input']}' is not a time zone's name.", _zone_remedy(error["input"]))
    found = f", not '{error['input']}'" if isinstance(error["input"], str) else ""
    return Fault(location, f"{key}: {error['msg'][0].lower()}{error['msg'][1:]}{found}.")


def time_zone_named(name: str) -> str:
    """Returns a typed name, if it is that of a time zone."""
    if name.strip() not in available_timezones():
        raise InputError(f"'{name.strip()}' is not a time zone's name.", _zone_remedy(name))
    return name.strip()


def _zone_remedy(name: str) -> str:
    city = spelling(name).rpartition("/")[2].replace(" ", "_")
    # Not those like Etc/GMT+1, whose sign is the other way round.
    places = (zone for zone in available_timezones() if not re.search(r"\d", zone))
    if zones := [zone for zone in places if spelling(zone).rpartition("/")[2] == city]:
        return f"Did you mean '{min(sorted(zones), key=len)}'?"
    return (
        "Name the region and its city, like Europe/Zurich or America/New_York. Summer time follows from it."
    )
