"""Errors about a study's values: how they get their place, and the remedy for an unknown name."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from pydantic import ValidationError

from calibration.errors import InputError, Message, Place, some

type Location = tuple[str | int, ...]
"""The keys and list positions that lead to a value in a document."""


class Fault(InputError):
    """The error of a validator that can say where in its document the fault lies."""

    def __init__(self, location: Location, cause: str | Message, remedy: str | Message = "") -> None:
        super().__init__(cause, remedy)
        self.args = (location, cause, remedy)  # from which pickle rebuilds it
        self.location = location


@contextmanager
def errors_at(place: Place) -> Iterator[None]:
    """Gives a place to any error about a value that is raised inside. Its cause and remedy are kept."""
    try:
        yield
    except ValidationError as invalid:
        raise as_input_error(invalid.errors()[0]["ctx"]["error"]).at(place) from None
    except ValueError as error:
        raise as_input_error(error).at(place) from None


def as_input_error(error: ValueError) -> InputError:
    """Returns the error itself or, if a library raised it, an `InputError` with its words as the cause."""
    return error if isinstance(error, InputError) else InputError(str(error))


def choices(name: str, known: Iterable[str]) -> str:
    """Returns a remedy for an unknown name: the likely one, or else the names that would do."""
    by_spelling = {choice.casefold(): choice for choice in known}
    if not by_spelling:
        return "There are none to choose from."
    if close := get_close_matches(name.casefold(), by_spelling, n=1, cutoff=0.8):
        return f"Did you mean '{by_spelling[close[0]]}'?"
    return f"Use one of: {some(by_spelling.values(), 25)}."
