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
    """The version of the profile's format."""
    headers: Texts = ()
    """The headers of the files that it is for. Without any, it is for every file of its kind."""
    file: str | None = None
    """The name of the file that it was made for, which decides between profiles with the same headers."""
    only_for: Texts = ()
    """The files whose own profile it is, whatever their headers, as paths from the study's folder."""
    sheet: str | None = None
    """The workbook's sheet to read. If there is none of that name, the sheet is found by its headers."""
    encoding: Annotated[str, AfterValidator(_known_encoding)] | None = None
    """A text file's encoding, such as `cp1250`. State it if accents come out wrong."""
    date_order: DateOrder | None = None
    """Whether the day or the month comes first in a date such as 03/04/2026."""
    timezone: Annotated[Literal["local"] | ZoneInfo | None, BeforeValidator(_as_zone)] = None
    """The zone of the times that have no offset, from which they are converted.

    Write `local` for the terminal's, `UTC`, whole hours such as `UTC+1`, or a name such as `America/Denver`.
    """
    time_format: TimeFormat | None = None
    """How to read times that are bare numbers."""
    time_after_dash: Literal["end", "offset"] | None = None
    """Whether the second part of 06:00-07:00 is the end of a range, or an offset from UTC."""
    duration_format: Literal["h:mm", "m:ss"] | None = None
    """Whether a duration such as 4:30 is in hours or in minutes."""
    decimal_mark: Literal["point", "comma"] | None = None
    """The mark that stands before the decimals, which decides what 1.234 is."""
    week_starts: Literal["monday", "sunday"] | None = None
    """The day for which the first place stands in a mask of weekdays, such as 1010100."""
    merged_numbers: Literal["each", "once"] | None = None
    """Whether a number in a merged cell holds for each of its cells, or counts once."""
    hidden_rows: Literal["read", "skip"] | None = None
    """What to do with a workbook's hidden or filtered rows. By default they are skipped."""
    hidden_columns: Literal["read", "skip"] | None = None
    """What to do with a workbook's hidden columns."""
    columns: dict[str, Texts] = Field(default_factory=dict)
    """Your header for each column, as in `{std: Abflug}`.

    Of a list, the first that the file has is read. `none` says that the file has no such column, and `"Time
    #2"` is the second of two that are called Time.
    """
    skip: Texts = ()
    """The headers and sensors to leave out."""
    values: dict[str, dict[str, str]] = Field(default_factory=dict)
    """What your cells mean, by column, as in `{gate: {A*: Pier A}}`.

    The meaning `skip` leaves out the rows with that cell.
    """
    keep: dict[str, Texts] = Field(default_factory=dict)
    """The rows to read, by a header and its cells, as in `{Terminal: T1}`."""
    drop: dict[str, Texts] = Field(default_factory=dict)
    """The rows to leave out, written in the same way. A wrong value in such a row stops nothing."""
    defaults: dict[str, str] = Field(default_factory=dict)
    """The value of a column's empty cells, or of all rows if the file lacks the column."""
    code_shares: Literal["once", "separate"] | None = None
    """Whether flights of different airlines with one time, destination and size count as one aircraft."""
    never_departed: Literal["cancelled", "operates"] | None = None
    """What became of the flights for which an on-time table has no actual departure."""
    date_of: Literal["arrival", "departure"] | None = None
    """Whose day a row's date is, if the row has an arrival and a departure on either side of midnight."""
    measure: Measure | None = None
    """What was counted."""
    area: str | None = None
    """The area of a counts file that names none. A file that is named after another area does not get it."""
    missing: Missing | None = None
    """Whether a missing count was just not recorded, or means that the area was closed."""
    interval_min: Annotated[float, Field(ge=1 / 60, le=1440)] | None = None
    """The length of the counts' intervals in minutes."""
    shape: Shape | None = None
    """What a row of people stands for."""
    wait_unit: Literal["minutes", "seconds", "milliseconds", "hours"] | None = None
    """The unit of waits that are plain numbers."""
    repeated_scans: Literal["skip", "count"] | None = None
    """What to do with a boarding pass that an area has already seen."""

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
