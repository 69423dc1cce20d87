"""How a fault in a value gets its place: in a document, and in a file."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError

from calibration.errors import InputError, Message, Place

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
