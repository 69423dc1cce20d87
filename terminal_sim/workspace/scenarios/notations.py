"""How a value is typed into a field, and how a scenario file has it."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from calibration.errors import InputError
from terminal_sim.domain.hours import When
from terminal_sim.domain.values import as_list
from terminal_sim.workspace import entries

SEPARATOR = ";"
TIME = re.compile(r"(?:(\d{4}-\d\d-\d\d)[ T]+)?(\d{1,2})(?:[:.h]?(\d\d))?", re.ASCII)


class Notation(NamedTuple):
    stored: Callable[[str], Any] = str.strip
    """Returns what the file gets for an entry."""
    shown: Callable[[Any], str] = str
    """Returns the entry for what the file has, even if that is faulty."""
    keyboard: str | None = None
    """Which keys a phone offers. Its number pads lack a minus sign and a colon."""


def _stored_number(typed: str) -> str:
    return f"{entries.number(typed):.15g}"


def _shown_number(value: Any) -> str:
    """Returns a number as it can be typed: 1.125 as 1.1250, which cannot be taken for thousands."""
    with suppress(TypeError, ValueError):
        digits = f"{float(value):.10f}".rstrip("0").removesuffix(".")
        return f"{digits}0" if entries.THOUSANDS_OR_DECIMALS.fullmatch(digits) else digits
    return str(value)


def _shown_percent(value: Any) -> str:
    with suppress(TypeError, ValueError):
        if abs(float(value)) <= 1:
            return _shown_number(100 * float(value))
    return _shown_number(str(value).strip().removesuffix("%"))


def percent_between(least: int, most: int) -> Notation:
    def stored(typed: str) -> str:
        percent = entries.number(typed.strip().removesuffix("%"))
        if not least <= percent <= most:
            raise InputError(f"This must be between {least:,}% and {most:,}%.")
        return f"{percent:.10f}".rstrip("0").removesuffix(".") + "%"

    return Notation(stored, _shown_percent, "decimal" if least >= 0 else None)


def _stored_time(typed: str) -> str:
    """Returns 6, 6.00 and 0600 as 06:00, with any date before them."""
    when = typed.strip()
    if match := TIME.fullmatch(when):
        day, hour, minute = match.groups()
        when = f"{day or ''} {int(hour):02}:{minute or '00'}".strip()
    try:
        TypeAdapter(When).validate_python(when)
    except ValidationError:
        remedy = "Write 06:00 for every day, or 2026-03-14 06:00 for one."
        raise InputError(f"'{typed.strip()}' is not a time.", remedy) from None
    return when


def _parts(typed: str) -> list[str]:
    return [part.strip() for part in typed.split(SEPARATOR) if part.strip()]


def list_of(part: Notation, length: int | None = None) -> Notation:
    """Returns the notation of a list with semicolons."""

    def stored(typed: str) -> list[Any]:
        parts = _parts(typed)
        if length and len(parts) != length:
            raise InputError(f"This needs {length} numbers, and has {len(parts)}.", "Put a ; between them.")
        return [part.stored(own) for own in parts]

    return Notation(stored, lambda values: f"{SEPARATOR} ".join(map(part.shown, as_list(values))))


def _stored_corner(typed: str) -> list[str]:
    numbers = typed.replace(", ", " ").split()
    if len(numbers) != 2:
        raise InputError(f"'{typed}' is not a corner.", "Write its x and y with a space between them.")
    return [_stored_number(number) for number in numbers]


TEXT = Notation()
WHOLE = Notation(lambda typed: str(entries.whole(typed)), str, "numeric")
NUMBER = Notation(_stored_number, _shown_number, "decimal")
SIGNED = Notation(_stored_number, _shown_number)
SHARE = percent_between(0, 100)
WHEN = Notation(_stored_time)
NAMES = list_of(TEXT)
CORNERS = list_of(Notation(_stored_corner, lambda corner: " ".join(map(_shown_number, as_list(corner)))))
