"""Names that can be read in several ways, such as `security` for a facility and for its kind."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from calibration.errors import InputError
from terminal_sim.domain.values import spelling


class Meaning[T](NamedTuple):
    """One thing that a name may stand for."""

    category: str
    """Such as facility, area or kind."""
    name: str
    members: tuple[T, ...]

    @property
    def full_name(self) -> str:
        """The name with its category before it, which can be read in one way only."""
        return f"{self.category} {self.name}"


def by_spelling[T](meanings: Iterable[Meaning[T]]) -> dict[str, list[Meaning[T]]]:
    """Return the meanings of each name and of each full name, in their given order."""
    plain: dict[str, list[Meaning[T]]] = {}
    full: dict[str, list[Meaning[T]]] = {}
    for meaning in meanings:
        plain.setdefault(spelling(meaning.name), []).append(meaning)
        full.setdefault(spelling(meaning.full_name), []).append(meaning)
    return full | plain


def likeliest[T](name: str, meanings: Sequence[Meaning[T]]) -> list[Meaning[T]]:
    """Return the meanings that are written exactly like the name or, if none is, all of them.

    Of several that have the same members, only the first is returned.
    """
    exact = [meaning for meaning in meanings if meaning.name == name]
    distinct: dict[frozenset[T], Meaning[T]] = {}
    for meaning in exact or meanings:
        distinct.setdefault(frozenset(meaning.members), meaning)
    return list(distinct.values())


def ambiguity(name: str, members_by_full_name: dict[str, str]) -> InputError:
    """Return the error for a name with several meanings, which says how to write each."""
    options = (f"'{full_name}' for {members}" for full_name, members in members_by_full_name.items())
    return InputError(f"'{name}' has more than one meaning.", f"Write {', or '.join(options)}.")
