"""What is typed into a field, as a value. An entry that is not understood is an error, never an old value."""

import re
from contextlib import suppress
from datetime import date

from calibration.errors import InputError

NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)", re.ASCII)
THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
MOST_DIGITS = 18


def number(text: str) -> float:
    """Returns a number with a decimal point or comma. 1,500 is refused, as its meaning varies by country."""
    typed = text.strip().replace("−", "-")
    if not NUMBER.fullmatch(typed) or len(typed) > MOST_DIGITS:
        raise InputError(f"'{text.strip()}' is not a number.", "Write it like 12 or 2.5, with no unit.")
    if THOUSANDS_OR_DECIMALS.fullmatch(typed):
        large = re.sub("[.,]", "", typed)
        raise InputError(f"'{typed}' can be read in two ways.", f"Write {large}, or {typed}0 for decimals.")
    return float(typed.replace(",", "."))


def whole(text: str) -> int:
    """Returns a whole number that is not negative."""
    typed = text.strip()
    if not re.fullmatch(rf"[0-9]{{1,{MOST_DIGITS}}}", typed):
        raise InputError(f"'{typed}' is not a whole number.", "Write it with digits alone, like 12.")
    return int(typed)


def percent(text: str) -> float:
    """Returns a percentage as a share, so both 5 and 5% are 0.05."""
    return number(text.strip().removesuffix("%")) / 100


def day(text: str) -> str:
    """Returns a date as 2026-03-14."""
    with suppress(ValueError):
        return date.fromisoformat(text.strip()).isoformat()
    raise InputError(f"'{text.strip()}' is not a date.", "Write it like 2026-03-14.")
