"""The import profile: all that has been said about how to read one shape of file."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from calibration.errors import InputError
from terminal_sim.domain.counts import Measure, Missing, Shape
from terminal_sim.domain.values import Format, Frozen, as_list, spelling
from terminal_sim.io.profiles.words import ColumnNames, column_named, matches, squeeze

NO_COLUMN = "none"
"""In place of a header, it says that the file has no such column."""
SKIP_ROWS = "skip"
"""In place of a value's meaning, it leaves out the rows with that value."""
LOCAL = "local"
"""In place of a time zone, it stands for the terminal's."""

type DateOrder = Literal["day-first", "month-first"]
type TimeFormat = Literal[
    "hhmm", "hhmmss", "hh.mm", "hours", "minutes", "seconds", "days", "yyyymmddhh", "unix"
]
type Key = tuple[str, ...]
"""The path to a line of a profile, such as ("values", "international", "S")."""


def _known_encoding(name: str) -> str:
    try:
        b"a".decode(name, errors="ignore")
    except (LookupError, ValueError):
        raise InputError(f"'{name}' is not an encoding.", "Write one like utf-8, cp1252 or cp1250.") from None
    return name


def _as_zone(given: Any) -> Any:
    """Reads a zone's name, or a whole number of hours from UTC such as UTC+1."""
    if not isinstance(given, str):
        return given
    if given.casefold() == LOCAL:
        return LOCAL
    if shifted := re.fullmatch(r"(?i)(?:UTC|GMT)(?: ?([-+] ?\d\d?)(?::?00)?)?", given):
        hours = int((shifted[1] or "0").replace(" ", ""))
        given = f"Etc/GMT{-hours:+}" if hours else "UTC"  # the signs in these names are the other way round
    if given not in available_timezones():
        raise InputError(f"'{given}' is not a time zone.", "Write local, UTC, or a name like Europe/Zurich.")
    return ZoneInfo(given)


Texts = Annotated[tuple[str, ...], BeforeValidator(as_list)]


class Profile(Frozen):
    """How to read one shape of file. Whatever it leaves out is proposed from the file, or asked."""

    format: Format = 1
    headers: Texts = ()
    """Those of the files that it is for. Without any, it is for every file of its kind."""
    file: str | None = None
    """The name of the file that it was made for, which decides between profiles with the same headers."""
    only_for: Texts = ()
    """The files whose own profile it is, whatever their headers, as paths from the study's folder."""
    sheet: str | None = None
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    date_order: DateOrder | None = None
    timezone: Annotated[Literal["local"] | ZoneInfo | None, BeforeValidator(_as_zone)] = None
    """That of the times which have no offset of their own."""
    time_format: TimeFormat | None = None
    """That of the times which are bare numbers."""
    time_after_dash: Literal["end", "offset"] | None = None
    """What the second part of 06:00-07:00 is."""
    duration_format: Literal["h:mm", "m:ss"] | None = None
    decimal_mark: Literal["point", "comma"] | None = None
    week_starts: Literal["monday", "sunday"] | None = None
    """The day of the first place in a mask of weekdays, such as 1010100."""
    merged_numbers: Literal["each", "once"] | None = None
    hidden_rows: Literal["read", "skip"] | None = None
    hidden_columns: Literal["read", "skip"] | None = None
    columns: dict[str, Texts] = Field(default_factory=dict)
    """By column, its header. Of several, the first that the file has is read."""
    skip: Texts = ()
    """Headers and sensors to leave out."""
    values: dict[str, dict[str, str]] = Field(default_factory=dict)
    """By column, what its cells mean. A cell may be given as a pattern, such as A*."""
    keep: dict[str, Texts] = Field(default_factory=dict)
    """By header, patterns of which a row must fit one."""
    drop: dict[str, Texts] = Field(default_factory=dict)
    """By header, patterns of which a row must fit none."""
    defaults: dict[str, str] = Field(default_factory=dict)
    """By column, the value of its empty cells, or of all if the file lacks it."""
    code_shares: Literal["once", "separate"] | None = None
    """Whether flights of different airlines with one time, destination and size are one aircraft."""
    never_departed: Literal["cancelled", "operates"] | None = None
    """What became of the flights for which an on-time table has no actual departure."""
    date_of: Literal["arrival", "departure"] | None = None
    """Whose day a row's date is, where the row has both times and they lie on either side of midnight."""
    measure: Measure | None = None
    area: str | None = None
    missing: Missing | None = None
    interval_min: Annotated[float, Field(ge=1 / 60, le=1440)] | None = None
    shape: Shape | None = None
    wait_unit: Literal["minutes", "seconds", "milliseconds", "hours"] | None = None
    repeated_scans: Literal["skip", "count"] | None = None

    model_config = Frozen.model_config | {"coerce_numbers_to_str": True}

    @model_validator(mode="before")
    @classmethod
    def _without_open_questions(cls, given: Any) -> Any:
        return _without_empty_lines(given)

    def skips(self, name: str) -> bool:
        return squeeze(name) in map(squeeze, self.skip)

    def value_of(self, column: str, cell: str) -> str:
        """Returns what a cell stands for. A line for the cell itself comes before the patterns."""
        meanings = self.values.get(column, {})
        for written, meaning in meanings.items():
            if spelling(written) == spelling(cell):
                return meaning
        return next((meaning for pattern, meaning in meanings.items() if matches(cell, pattern)), cell)

    def lines(self) -> Iterator[tuple[Key, object]]:
        """Yields each line that has been set."""
        return _lines_of(self.model_dump(exclude_unset=True), ())

    def with_names_of(self, columns: ColumnNames) -> "Profile":
        """Returns the profile with each column called as the reader calls it, so `wait` for `wait_min`."""
        renamed = {
            line: {column_named(name, columns) or name: value for name, value in getattr(self, line).items()}
            for line in ("columns", "values", "defaults")
        }
        return self.model_copy(update=renamed)

    def with_line(self, key: Key, value: object) -> "Profile":
        """Returns the profile with one line set."""
        for part in reversed(key):
            value = {part: value}
        return self.overridden_by(Profile.model_validate(value))

    def overridden_by(self, other: "Profile") -> "Profile":
        """Returns a profile with all that the other says, and otherwise what this one does."""
        lines = _merged(self.model_dump(exclude_unset=True), other.model_dump(exclude_unset=True))
        taken = {squeeze(header) for headers in other.columns.values() for header in headers} - {NO_COLUMN}
        for column, headers in self.columns.items():
            if column not in other.columns:
                lines["columns"][column] = [header for header in headers if squeeze(header) not in taken]
        lines["skip"] = [*(name for name in self.skip if squeeze(name) not in taken), *other.skip]
        return Profile.model_validate(lines)


def _without_empty_lines(given: Any) -> Any:
    """A line without a value is a question that has not been answered yet."""
    if not isinstance(given, Mapping):
        return given
    return {key: _without_empty_lines(value) for key, value in given.items() if value not in ("", None)}


def _lines_of(mapping: dict[str, Any], above: Key) -> Iterator[tuple[Key, object]]:
    for name, value in mapping.items():
        if isinstance(value, dict):
            yield from _lines_of(value, (*above, name))
        else:
            yield (*above, name), value


def _merged(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    merged = dict(under)
    for key, value in over.items():
        merged[key] = _merged(under.get(key, {}), value) if isinstance(value, dict) else value
    return merged
