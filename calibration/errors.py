"""The errors that are the user's to mend.

An error holds its place, its cause and the settings that would mend it as data. So Python can word a setting
as an argument, the command line as an option, and the page as a field.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from os import PathLike


@dataclass(frozen=True)
class Setting:
    """Something that the user can set, by the name of its Python argument, and perhaps what to set it to."""

    name: str
    value: str | float | bool | None = None
    key: str = ""
    """Which entry gets the value, if the setting is a mapping such as `columns`."""

    def as_argument(self) -> str:
        if self.value is None:
            return f"`{self.name}`"
        value = {self.key: self.value} if self.key else self.value
        return f"{self.name}={value!r}"


type Wording = Callable[[Setting], str]


class Message:
    """A sentence with a `{}` for each of its values, which may be settings and other messages.

    Pass users' text as a value, never inside the template.
    """

    def __init__(self, template: str, *values: object) -> None:
        self._template, self._values = template, values

    def __str__(self) -> str:
        return self.worded(Setting.as_argument)

    def __repr__(self) -> str:
        return f"Message({str(self)!r})"

    def worded(self, wording: Wording) -> str:
        """Returns the sentence, with each setting as the user would give it."""

        def in_words(value: object) -> object:
            if isinstance(value, Setting):
                return wording(value)
            return value.worded(wording) if isinstance(value, Message) else value

        return self._template.format(*map(in_words, self._values))

    @property
    def settings(self) -> list[Setting]:
        found = []
        for value in self._values:
            if isinstance(value, Setting):
                found.append(value)
            elif isinstance(value, Message):
                found += value.settings
        return found


@dataclass(frozen=True)
class Place:
    """Where a fault lies: a file, and perhaps a table's row or a text's line."""

    path: str | PathLike[str]
    """What has no file, such as a change to a running model, has its name here."""
    row: int | None = None
    line: int | None = None

    def __str__(self) -> str:
        if self.row is not None:
            return f"{self.path}, row {self.row}"
        return f"{self.path}" if self.line is None else f"{self.path}, line {self.line}"


class InputError(ValueError):
    """Input that cannot be used. `cause` says why, `place` where, and `remedy` what to do."""

    def __init__(self, cause: str | Message, remedy: str | Message = "", place: Place | None = None) -> None:
        super().__init__(cause, remedy, place)
        self.cause, self.remedy, self.place = cause, remedy, place

    def __str__(self) -> str:
        return str(self.message)

    @property
    def message(self) -> Message:
        said = Message("{} {}", self.cause, self.remedy) if self.remedy else Message("{}", self.cause)
        return Message("{}: {}", self.place, said) if self.place else said

    @property
    def settings(self) -> list[Setting]:
        """The settings that are at fault, or that would mend it."""
        return self.message.settings

    def at(self, place: Place) -> "InputError":
        """Returns the same error with a place. One that has a place already names that in its cause."""
        cause = Message("{}: {}", self.place, self.cause) if self.place else self.cause
        return InputError(cause, self.remedy, place)


class ClusterError(InputError):
    """The machines failed, not the work that they were given."""


def separated(parts: Sequence[object], separator: str) -> Message:
    """Joins the parts that are not empty, and keeps their settings as data."""
    filled = [part for part in parts if part]
    return Message(separator.join("{}" for _ in filled), *filled)


def some(names: Iterable[str], most: int = 5) -> str:
    """Returns the first few names, and how many more there are."""
    listed = list(names)
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def require_range(name: str | Setting, value: float, low: float, high: float) -> None:
    """Refuses a value outside its limits."""
    if not low <= value <= high:
        raise InputError(Message("{} must be between {:,} and {:,}, not {:,}.", name, low, high, value))


def require_whole(name: str | Setting, value: int, low: int, high: int) -> None:
    """Refuses a count or a seed that is not whole, or is outside its limits. NumPy's integers will do."""
    if not isinstance(value, Integral):
        raise InputError(Message("{} must be a whole number, not {!r}.", name, value))
    require_range(name, value, low, high)
