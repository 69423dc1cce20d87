"""The errors that are the user's to mend."""

import shlex
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """Input that cannot be used. The message names the place, the cause and the remedy."""


class ClusterError(InputError):
    """The machines failed, not the work that they were given."""


def choices(name: str, known: Iterable[str]) -> str:
    """A remedy for an unknown name: the likely one, or else the names that would do."""
    by_spelling = {option.casefold(): option for option in known}
    if not by_spelling:
        return "There are none to choose from."
    if close := get_close_matches(name.casefold(), by_spelling, n=1, cutoff=0.8):
        return f"Did you mean '{by_spelling[close[0]]}'?"
    return f"Use one of: {some(by_spelling.values(), 25)}."


def option(flag: str, value: str, key: str = "") -> str:
    """Return an option as a remedy shows it: pasted into a shell, its value arrives as it is.

    With a `key`, the value follows that and an equals sign.
    """
    return f"{flag} {key}={shlex.quote(value)}" if key else f"{flag} {shlex.quote(value)}"


def some(names: Iterable[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def require_range(name: str, value: float, low: float, high: float) -> None:
    """Refuse an option outside its limits."""
    if not low <= value <= high:
        raise InputError(f"{name} must be between {low:,} and {high:,}, not {value:,}.")


def require_whole(name: str, value: int, low: int, high: int) -> None:
    """The same, for a count or a seed. NumPy's integers will do, but not 3.0."""
    if not isinstance(value, Integral):
        raise InputError(f"{name} must be a whole number, not {value!r}.")
    require_range(name, value, low, high)
