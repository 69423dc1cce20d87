"""YAML files as validated values, with errors that name the line."""

import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from terminal_sim.errors import InputError, choices
from terminal_sim.files import read_text

MAX_VALUES = 1_000_000
MAX_DEPTH = 30

type Location = tuple[str | int, ...]


class Frozen(BaseModel):
    """A value that cannot change, and in which a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)


class Fault(ValueError):
    """Raised by a validator that can say where in its document the fault lies."""

    def __init__(self, location: Location, message: str) -> None:
        super().__init__(message)
        self.location = location


def spelling(name: str) -> str:
    """What two names share if they differ only in letter case, spaces, and how accents are stored."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def plain_name(name: str) -> str:
    """Names end up in CSV files, where a spreadsheet would run some as formulas."""
    if not name or name[0] in "=+-@" or not name.isprintable():
        raise ValueError(f"{name!r} cannot be a name. Start it with a letter or a digit.")
    return name


def _known_format(version: int) -> int:
    if version != 1:
        raise ValueError(f"this file has format {version}, and this release reads 1. Upgrade terminal-sim.")
    return version


Name = Annotated[str, AfterValidator(plain_name)]
Format = Annotated[int, AfterValidator(_known_format)]


def read_document[T: BaseModel](path: Path, schema: type[T], context: Any = None) -> T:
    """Read a YAML file. Every scalar is text until the schema says otherwise, so 10:00 is never 600."""
    lines: dict[Location, int] = {(): 1}
    try:
        root = yaml.compose(read_text(path), yaml.BaseLoader)
        return schema.model_validate({} if root is None else _unfold(root, (), lines), context=context)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{path}, line {line}: {error.problem}. Check the indentation, brackets and quotes."
        ) from None
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{path} is not a YAML file. Start from one that `init` writes.") from None
    except Fault as fault:
        location, message = fault.location, str(fault)
    except ValidationError as invalid:
        errors = invalid.errors()
        misspelt = [error for error in errors if error["type"] == "extra_forbidden"]
        location, message = _explain((misspelt or errors)[0], schema)
    while location not in lines:
        location = location[:-1]
    raise InputError(f"{path}, line {lines[location]}: {message}")


def _unfold(node: yaml.Node, location: Location, lines: dict[Location, int]) -> Any:
    lines.setdefault(location, node.start_mark.line + 1)
    if len(lines) > MAX_VALUES or len(location) > MAX_DEPTH:
        raise Fault((), f"the file has over {MAX_VALUES:,} values or {MAX_DEPTH} levels. Simplify it.")
    if isinstance(node, yaml.SequenceNode):
        return [_unfold(item, (*location, index), lines) for index, item in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    values = {}
    for key_node, value_node in node.value:
        key = str(key_node.value)
        lines[(*location, key)] = key_node.start_mark.line + 1
        if key in values:
            raise Fault((*location, key), f"'{key}' stands twice. Remove one.")
        values[key] = _unfold(value_node, (*location, key), lines)
    return values


def _explain(error: Mapping[str, Any], schema: type[BaseModel]) -> tuple[Location, str]:
    location = error["loc"]
    key = next((part for part in reversed(location) if isinstance(part, str)), "the file")
    cause = error.get("ctx", {}).get("error")
    if cause is not None:
        return (*location, *getattr(cause, "location", ())), str(cause)
    if error["type"] == "missing":
        return location, f"'{key}' is missing. Add it."
    if error["type"] == "extra_forbidden":
        return location, f"'{key}' is not a key here. {choices(key, _keys(schema, location[:-1]))}"
    if error["type"] in ("model_type", "dict_type"):
        return location, f"{key} should hold keys with values, as in {{key: value}}."
    if error["type"] == "tuple_type":
        return location, f"{key} should be a list, as in [one, two]."
    found = f", not '{error['input']}'" if isinstance(error["input"], str) else ""
    return location, f"{key}: {error['msg'][0].lower()}{error['msg'][1:]}{found}."


def _keys(schema: Any, location: Location) -> list[str]:
    """The keys that the schema allows at a place in the document."""
    while not (isinstance(schema, type) and issubclass(schema, BaseModel)):
        schema = schema.__args__[0]
    fields = {field.alias or name: field.annotation for name, field in schema.model_fields.items()}
    path = [part for part in location if isinstance(part, str)]
    return _keys(fields[path[0]], tuple(path[1:])) if path else list(fields)
