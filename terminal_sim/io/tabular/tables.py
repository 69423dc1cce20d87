"""The records of a file as text, and the ways to ask about them."""

import shlex
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from calibration.errors import InputError, Message, Place, separated, some
from terminal_sim.domain.errors import as_input_error, choices
from terminal_sim.domain.values import spelling
from terminal_sim.io.files import split_sheet
from terminal_sim.io.profiles.importer import Importer, Reading
from terminal_sim.io.profiles.profile import NO_COLUMN, SKIP_ROWS, Key, Profile
from terminal_sim.io.profiles.profile import DateOrder as DateOrder
from terminal_sim.io.profiles.proposer import (
    DATE_COLUMNS,
    TIME_COLUMNS,
    date_order_in,
    likeness,
    propose_columns,
    says_utc,
    without_format,
)
from terminal_sim.io.profiles.questions import (
    MOST_CHOICES_LISTED,
    OpenQuestions,
    Question,
    column_setting,
    how_to_answer,
    skip_setting,
)
from terminal_sim.io.profiles.store import Profiles
from terminal_sim.io.profiles.words import Words, column_named, matches
from terminal_sim.io.profiles.words import is_blank as is_blank
from terminal_sim.io.profiles.words import squeeze as squeeze
from terminal_sim.io.tabular.headers import HEADER_WITHIN_ROWS, best_sheets, header_index
from terminal_sim.io.tabular.rows import is_total_or_note, rows_below
from terminal_sim.io.tabular.sheets import MergedNumber, Sheet, read_sheets

QUOTED_LETTERS = 60
MOST_FAULTS_LISTED = 10
"""Of one column's cells."""
MOST_VALUES_ASKED = 50
"""Of one column."""
CLEAR_LIKENESS = 1
"""From here on, a header resembles a usual one by more than chance."""
_STOP: Any = object()


@dataclass(frozen=True)
class Table:
    """The records of a file, as text."""

    path: Path
    header_row: int
    rows: list[int]
    """Each record's row in the file, counted as a spreadsheet does."""
    columns: dict[str, list[str]]
    headers: dict[str, str]
    """What the file calls each of `columns`."""
    others: list[tuple[str, list[str]]]
    """The header and cells of each column that has no known name."""
    headings: dict[int, str]
    """By row, the text of each one-cell row that has records below it."""
    asides: dict[int, str]
    """By row, the text of all that is no record: titles, headings, totals and footnotes."""
    separator: str
    words: Words
    profile: Profile
    reading: Reading
    notices: tuple[str, ...]
    skipped: Sequence[tuple[str, list[str]]] = ()
    """The header and cells of each column that the user has said to leave out."""
    has_offsets: bool = False
    """Whether it is a schedule whose times are in UTC or at an offset from it."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def date_order(self) -> DateOrder | None:
        return self.profile.date_order

    @property
    def timezone(self) -> ZoneInfo | None:
        """That of the times without an offset, unless they are the terminal's own."""
        return self.profile.timezone if isinstance(self.profile.timezone, ZoneInfo) else None

    def is_stated(self, column: str) -> bool:
        """Returns whether the profile gives the column's header, or says that there is none."""
        stated = [squeeze(header) for header in self.profile.columns.get(column, ())]
        return stated == [NO_COLUMN] or (column in self.headers and squeeze(self.headers[column]) in stated)

    def cells(self, column: str) -> list[str]:
        """A column's cells, all empty if the file lacks it."""
        return self.columns.get(column) or [""] * len(self)

    def as_written(self, column: str) -> list[str]:
        """Returns a column's cells as they were before the profile's values replaced them."""
        return self.columns.get(f"{column} as written") or self.cells(column)

    def place(self, record: int | None = None) -> Place:
        """Returns a record's place in the file, or else the header's."""
        return Place(self.path, row=self.header_row if record is None else self.rows[record])

    def error(self, record: int, cause: str | Message, remedy: str | Message = "") -> InputError:
        return InputError(cause, remedy, self.place(record))

    def header_error(self, cause: str | Message, remedy: str | Message) -> InputError:
        return InputError(self._with_header(cause), remedy, self.place())

    def _with_header(self, cause: str | Message) -> Message:
        found = some(filter(None, [*self.headers.values(), *(header for header, _ in self.others)]), 12)
        return Message("{}. The header has: {}.", cause, found or "nothing")

    def report(self, error: InputError) -> None:
        """Keeps a fault for the list of open questions, so that reading can go on."""
        self.reading.report(error)

    @contextmanager
    def going_on(self) -> Iterator[None]:
        """Reports the fault that ends the block, if any."""
        try:
            yield
        except InputError as error:
            for question in error.questions if isinstance(error, OpenQuestions) else [error]:
                self.report(question)

    def stop_if_open(self) -> None:
        if self.reading.questions:
            raise OpenQuestions(self.reading.questions)

    def ask(
        self,
        cause: str | Message,
        key: Key,
        choices: Sequence[str] = (),
        proposed: str | None = None,
        record: int | None = None,
        remedy: str | Message = "",
        row: int | None = None,
    ) -> None:
        """Reports a question that the profile's line at `key` answers, about a record or any row."""
        place = Place(self.path, row) if row else self.place(record)
        remedy = separated([how_to_answer(key, choices, proposed), remedy], " ")
        self.report(Question(cause, remedy, place, key, choices, proposed))

    def ask_value(
        self,
        column: str,
        cell: str,
        cause: str | Message,
        choices: Sequence[str] = (),
        proposed: str | None = None,
    ) -> None:
        """Asks what a cell, or a pattern of cells, means."""
        cells = self.cells(column)
        first = next((own for own in dict.fromkeys(cells) if own == cell or matches(own, cell)), None)
        record = None if first is None else cells.index(first)
        self.ask(cause, ("values", column, cell), [*choices, SKIP_ROWS], proposed, record)

    def ask_column(
        self,
        cause: str | Message,
        column: str,
        headers: Sequence[str],
        proposed: str | None = None,
        record: int | None = None,
    ) -> None:
        """Asks whether one of some unread headers is a column, unless the profile has said which is."""
        if self.is_stated(column):
            return
        skips = separated([skip_setting(header) for header in headers], " ")
        remedy = Message("To leave it unread, pass {}.", skips) if headers else ""
        self.ask(cause, ("columns", column), [*headers, NO_COLUMN], proposed, record, remedy)

    def ask_about_unread(self, is_telling: Callable[[str], object], *columns: str) -> None:
        """Asks about the unread columns that hold a cell such as those of `columns`."""
        telling = {}
        for header, cells in self.others:
            if cell := next(filter(is_telling, dict.fromkeys(cells)), None):
                telling[header] = (cells.index(cell), cell)
        if "" in telling:
            record, cell = telling.pop("")
            cause = f"'{cell}' stands in a column without a header."
            self.report(self.error(record, cause, f"Call it {' or '.join(columns)}."))
        if not telling or any(map(self.is_stated, columns)):
            return
        headers = self._best_first(columns[0], telling)
        record, cell = telling[headers[0]]
        cause = Message("'{}' stands under '{}', which is not read.", cell, headers[0])
        others = [column_setting(column, header) for column in columns[1:] for header in headers]
        remedy = separated(
            [
                Message("Or pass {}.", separated(others, " or ")) if others else "",
                Message(
                    "To leave it unread, pass {}.", separated([skip_setting(own) for own in headers], " ")
                ),
            ],
            " ",
        )
        self.ask(cause, ("columns", columns[0]), [*headers, NO_COLUMN], None, record, remedy)

    def require(self, *columns: str) -> None:
        """Stops with a question unless one of the columns is there."""
        self.require_all(columns)

    def require_all(self, *groups: Sequence[str]) -> None:
        """Stops with a question for each group of columns of which none is there."""
        lacking = [group for group in groups if not self.columns.keys() & set(group)]
        unread = [header for header, cells in self.others if header and any(cells)]
        for group in lacking:
            nearest = {
                column: max((self._likeness(column, header) for header in unread), default=0)
                for column in group
            }
            column, *alternatives = sorted(group, key=lambda column: nearest[column] < CLEAR_LIKENESS)
            others = [
                column_setting(other, header)
                for other in alternatives
                for header in self._best_first(other, unread)
            ]
            remedies = [
                Message("Or pass {}.", separated(others[:MOST_CHOICES_LISTED], " or ")) if others else "",
                "If the file has no such column, add one, or give a value under 'defaults' in its profile.",
            ]
            cause = self._with_header("no column is called " + " or ".join(f"'{name}'" for name in group))
            self.ask(
                cause, ("columns", column), self._best_first(column, unread), remedy=separated(remedies, " ")
            )
        if lacking:
            self.stop_if_open()

    def _best_first(self, column: str, headers: Iterable[str]) -> list[str]:
        return sorted(headers, key=lambda header: -self._likeness(column, header))

    def _likeness(self, column: str, header: str) -> float:
        return likeness(header, self.words.columns.get(column, [column]))

    def meanings(self, column: str, unknown: str = "") -> list[str]:
        """Returns what the usual words make of each cell, and asks about those that they do not know."""
        found = {}
        for cell in dict.fromkeys(self.cells(column)):
            found[cell] = self.words.meaning(column, cell) or ("" if is_blank(cell) else None)
        for cell in [cell for cell, meaning in found.items() if meaning is None][:MOST_VALUES_ASKED]:
            cause = f"'{cell}' under '{self.headers.get(column, column)}' is not understood."
            self.ask_value(column, cell, cause, list(self.words.values[column]))
        return [unknown if (meaning := found[cell]) is None else meaning for cell in self.cells(column)]

    def proposing(self, key: Key, value: object) -> "Table":
        """Returns the table with a line in its profile that was understood from the file."""
        self.reading.propose(key, value)
        return replace(self, profile=self.profile.with_line(key, value))

    def assuming(self, key: Key, value: object) -> "Table":
        """Returns the table with the likely answer to an open question, so that the others can be found."""
        return replace(self, profile=self.profile.with_line(key, value))

    def answered(self, key: Key, value: object) -> "Table":
        """Returns the table with a line in its profile that the user gave. None is no answer."""
        if value is None:
            return self
        self.reading.answers[key] = value
        return replace(self, profile=self.profile.with_line(key, value))

    def mapped(self, column: str) -> "Table":
        """Returns the table with the profile's values and default for a column."""
        if column not in self.profile.values and column not in self.profile.defaults:
            return self
        if column not in self.columns and column not in self.profile.defaults:
            return self
        meanings = {cell: self.profile.value_of(column, cell) for cell in set(self.cells(column))}
        if default := self.profile.defaults.get(column):
            meanings |= {cell: default for cell, meaning in meanings.items() if is_blank(meaning)}
        cells = [meanings[cell] for cell in self.cells(column)]
        table = self.with_columns(**{column: cells, f"{column} as written": self.as_written(column)})
        if SKIP_ROWS not in self.profile.values.get(column, {}).values():
            return table
        return table.skipping(
            (cell == SKIP_ROWS for cell in cells), f"for their {column}, as the profile says"
        )

    def parse[C: Hashable, T](
        self, cells: Sequence[C], read: Callable[[C], T], otherwise: T = _STOP
    ) -> list[T]:
        """Reads each cell, and reports those that `read` refuses.

        They become `otherwise`. Without that, reading stops once all are reported.
        """
        values: dict[C, T] = {}
        faults = []
        for record, cell in enumerate(cells):
            if cell in values:
                continue
            try:
                values[cell] = read(cell)
            except ValueError as error:
                values[cell] = otherwise
                faults.append((record, as_input_error(error)))
        for record, fault in faults[:MOST_FAULTS_LISTED]:
            self.report(self.error(record, fault.cause, fault.remedy))
        if rest := faults[MOST_FAULTS_LISTED:]:
            rows = some(str(self.rows[record]) for record, _ in rest)
            self.report(self.error(rest[0][0], f"the same column has more faults, in row {rows}."))
        if faults and otherwise is _STOP:
            self.stop_if_open()
        return [values[cell] for cell in cells]

    def with_columns(self, **columns: list[str]) -> "Table":
        return replace(self, columns=self.columns | columns)

    def adopting(self, column: str, *positions: int) -> "Table":
        """With the first of these other columns as `column`, and all of them counted as read."""
        return replace(
            self.with_columns(**{column: self.others[positions[0]][1]}),
            headers=self.headers | {column: ", ".join(self.others[position][0] for position in positions)},
            others=[other for position, other in enumerate(self.others) if position not in positions],
        )

    def ignoring(self, column: str) -> "Table":
        """With a known column as the last of the others."""
        if column not in self.columns:
            return self
        columns, headers = dict(self.columns), dict(self.headers)
        other = (headers.pop(column), columns.pop(column))
        return replace(self, columns=columns, headers=headers, others=[*self.others, other])

    def noting_ignored(self) -> "Table":
        """With a notice that lists the other columns, unless they are empty."""
        ignored = [header or "(no header)" for header, cells in self.others if any(cells)]
        return self.noting(f"ignored the columns: {some(ignored, 25)}.") if ignored else self

    def noting(self, notice: str) -> "Table":
        return replace(self, notices=(*self.notices, f"{self.path.name}: {notice}"))

    def take(self, records: Sequence[int]) -> "Table":
        def of[T](values: list[T]) -> list[T]:
            return [values[record] for record in records]

        return replace(
            self,
            rows=of(self.rows),
            columns={name: of(cells) for name, cells in self.columns.items()},
            others=[(header, of(cells)) for header, cells in self.others],
            skipped=[(header, of(cells)) for header, cells in self.skipped],
        )

    def rows_of(self, flags: Iterable[bool]) -> str:
        """The first few rows of the flagged records, in words."""
        return some(dict.fromkeys(str(row) for row, flag in zip(self.rows, flags, strict=True) if flag))

    def skipping(self, flags: Iterable[bool], reason: str) -> "Table":
        """Without the flagged records, and with a notice that names their rows."""
        flags = list(flags)
        if not (rows := self.rows_of(flags)):
            return self
        kept = self.take([record for record, flag in enumerate(flags) if not flag])
        return kept.noting(f"skipped {reason}: row {rows}.")

    def melted(self, is_wanted: Callable[[str], bool], header_as: str, cell_as: str) -> "Table":
        """A record for each cell under some of the other headers."""
        wanted = [(header, cells) for header, cells in self.others if is_wanted(header)]
        table = replace(self, others=[]).take([record for record in range(len(self)) for _ in wanted])
        if rest := [header or "(no header)" for header, _ in self.others if not is_wanted(header)]:
            table = table.noting(f"left out the columns that name no {header_as}: {some(rest, 12)}.")
        return table.with_columns(
            **{
                header_as: [header for header, _ in wanted] * len(self),
                cell_as: [cells[record] for record in range(len(self)) for _, cells in wanted],
            }
        )


def read_table(
    path: Path,
    words: Words,
    importer: Importer | None = None,
    headings: Callable[[list[str]], int] = lambda line: 0,
    sheets: list[Sheet] | None = None,
) -> Table:
    """Reads a file as its profile says. The header is the row with the most known names.

    Args:
        importer: It has the profiles, and gathers the questions. Without one, the first is raised.
        headings: It counts any other names in a row that make it a header.
        sheets: The file's rows, if it is neither CSV nor a workbook.
    """
    reading = importer.begin(path, words.kind) if importer else Reading(path, gathers=False)
    profiles = importer.profiles if importer else Profiles()
    profile, sheets = _profile_and_sheets(reading, words, profiles, sheets)
    names = [*words.columns.values(), *profile.columns.values()]
    known = {squeeze(name) for group in names for name in group}

    def score(line: list[str]) -> int:
        own = {squeeze(cell) if squeeze(cell) in known else squeeze(without_format(cell)) for cell in line}
        return len(own & known) + headings(line)

    filled = [sheet for sheet in sheets if any(map(any, sheet.lines))] or sheets[:1]
    named = [sheet for sheet in filled if spelling(sheet.name) == spelling(profile.sheet or "")]
    sheet, *equals = named or best_sheets(filled, score)
    table = _table_in(sheet, header_index(sheet, score), words, profile, reading)
    if equals:
        titles = [own.name for own in (sheet, *equals)]
        remedy = f"Or name it with the file, as in {shlex.quote(f'{path}#{sheet.name}')}."
        table.ask(f"the sheets {some(titles)} would all do.", ("sheet",), titles, remedy=remedy)
    elif unread := [own.name for own in filled if own is not sheet]:
        table = table.noting(f"read the sheet {sheet.name}, and not {some(unread)}.")
    _keep_arguments(table, profiles.given.with_names_of(words.columns))
    _report_unused_lines(table)
    table = _as_the_headers_say(_noting_hidden(table, sheet))
    if table.columns and not len(table):
        table.stop_if_open()
        remedy = (
            "Add some, or see that its profile keeps some." if profile.keep or profile.drop else "Add some."
        )
        raise InputError(f"{path} has no rows below its header.", remedy)
    for column in words.columns:
        table = table.mapped(column)
    if table.columns and not len(table):
        raise InputError(f"{path}: its profile skips every row.", "Skip fewer values.")
    return table


def _profile_and_sheets(
    reading: Reading, words: Words, profiles: Profiles, sheets: list[Sheet] | None
) -> tuple[Profile, list[Sheet]]:
    """Finds the file's profile by its headers, which can only be read in the right encoding."""

    @cache
    def read(encoding: str | None, with_hidden_rows: bool) -> list[Sheet]:
        return sheets or read_sheets(reading.path, encoding, with_hidden_rows=with_hidden_rows)

    def top_rows(profile: Profile) -> Iterator[list[str]]:
        for encoding in {None, profile.encoding}:
            with suppress(InputError):  # the profile may be another file's
                for sheet in read(encoding, False):
                    yield from sheet.lines[:HEADER_WITHIN_ROWS]

    reading.stored = profiles.find(words.kind, reading.path, top_rows)
    profile = profiles.completed(reading.stored.profile, words.kind, words.columns)
    return profile, read(profile.encoding, profile.hidden_rows == "read")


def _table_in(sheet: Sheet, start: int, words: Words, profile: Profile, reading: Reading) -> Table:
    """Returns the records below a sheet's line `start`, as far as the profile's filters keep them."""
    path = reading.path
    reading.header = sheet.lines[start] if sheet.lines else []
    unseen = _unseen_columns(sheet, reading.header, profile)
    header = ["" if position in unseen else cell for position, cell in enumerate(reading.header)]
    reading.columns = propose_columns(header, words, profile)
    for name in reading.columns.values():
        if [squeeze(cell) for cell in header].count(squeeze(name)) > 1:
            raise InputError(f"two columns are called '{name}'.", "Rename one.", Place(path, row=start + 1))
    positions = {column: header.index(name) for column, name in reading.columns.items()}
    rows = rows_below(path, sheet, start, reading.report)
    notes = {row: line for row, line in rows.items() if is_total_or_note(line, positions)}
    rows = {row: line for row, line in rows.items() if row not in notes}
    asides = dict(enumerate(sheet.lines[:start], 1)) | notes
    last = max(rows, default=0)

    def cells(position: int) -> list[str]:
        return [_plain(line[position]) for line in rows.values()]

    table = Table(
        path=path,
        header_row=start + 1,
        rows=list(rows),
        columns={column: cells(position) for column, position in positions.items()},
        headers=dict(reading.columns),
        others=[
            (name, cells(position))
            for position, name in enumerate(header)
            if position not in (*positions.values(), *unseen)
            and not profile.skips(name)
            and (name or any(cells(position)))
        ],
        skipped=[(name, cells(position)) for position, name in enumerate(header) if profile.skips(name)],
        headings={n: _text(line) for n, line in asides.items() if n < last and sum(map(bool, line)) == 1},
        asides={row: _text(line) for row, line in asides.items() if any(line)},
        separator=sheet.separator,
        words=words,
        profile=_with_values_by_column(profile, reading.columns),
        reading=reading,
        notices=(),
    )
    if notes:
        quoted = (f"{row} ('{_text(line)[:QUOTED_LETTERS]}')" for row, line in notes.items())
        table = table.noting(f"skipped as a total or a note: row {some(quoted)}.")
    by_name = {squeeze(name): position for name, position in positions.items()}
    by_name |= {squeeze(name): position for position, name in enumerate(header)}
    return _filtered(
        table,
        {
            name: cells(by_name[squeeze(name)])
            for name in (*profile.keep, *profile.drop)
            if squeeze(name) in by_name
        },
    )


def _with_values_by_column(profile: Profile, headers: Mapping[str, str]) -> Profile:
    """A map of values may also stand under its column's header."""
    columns = {squeeze(header): column for column, header in headers.items()}
    values: dict[str, dict[str, str]] = {}
    for name, meanings in profile.values.items():
        column = name if name in headers else columns.get(squeeze(name), name)
        values[column] = values.get(column, {}) | meanings
    return profile.model_copy(update={"values": values})


def _filtered(table: Table, cells_by_name: Mapping[str, list[str]]) -> Table:
    """Returns the records that the profile's `keep` and `drop` leave."""
    left_out: set[int] = set()
    for filters, must_fit in ((table.profile.keep, True), (table.profile.drop, False)):
        for name, patterns in filters.items():
            if name not in cells_by_name:
                cause = f"the profile chooses rows by '{name}', but there is no such column"
                table.report(table.header_error(cause, "Correct its 'keep' or 'drop'."))
                continue
            cells = cells_by_name[name]
            fits = {cell: any(matches(cell, pattern) for pattern in patterns) for cell in set(cells)}
            left_out.update(record for record, cell in enumerate(cells) if fits[cell] != must_fit)
    return table.skipping((record in left_out for record in range(len(table))), "by the profile's filters")


def _keep_arguments(table: Table, given: Profile) -> None:
    """Records the arguments that concern this file, so that a check can store them."""
    answers = table.reading.answers
    if sheet := split_sheet(table.path)[1]:
        answers["sheet",] = sheet
    if given.date_order and table.words.kind != "show-up":
        answers["date_order",] = given.date_order
    for column, headers in given.columns.items():
        if column in table.words.columns and table.is_stated(column):
            answers["columns", column] = table.headers.get(column, headers[0])
    sensors = table.cells("area") if "area" in table.columns else table.others[0][1] if table.others else []
    names = {squeeze(name) for name in {*table.reading.header, *sensors}} if given.skip else set()
    for name in given.skip:
        if squeeze(name) in names:
            answers["skip", name] = name


def _report_unused_lines(table: Table) -> None:
    """A line of the stored profile that has no effect is a slip, or else the export has changed."""
    stored, path = table.reading.stored
    columns = table.words.columns
    headers = {squeeze(header) for header in table.headers.values()}
    for name in (
        *stored.columns,
        *stored.defaults,
        *(name for name in stored.values if squeeze(name) not in headers),
    ):
        if path and not column_named(name, columns):
            table.report(
                InputError(f"'{name}' is no column that is read.", choices(name, columns), Place(path))
            )
    own = {squeeze(cell) for cell in table.reading.header}
    for column, wanted in stored.with_names_of(columns).columns.items():
        is_gone = wanted != (NO_COLUMN,) and own.isdisjoint(map(squeeze, wanted))
        if stored.headers and column in columns and is_gone and not table.is_stated(column):
            cause = f"the profile reads '{wanted[0]}' as {column}, but this file has no such column."
            new = [cell for cell in table.reading.header if cell and cell not in stored.headers]
            table.ask(
                cause,
                ("columns", column),
                [*new, NO_COLUMN],
                remedy=Message("If it has none, pass {}.", column_setting(column, NO_COLUMN)),
            )


def _unseen_columns(sheet: Sheet, header: list[str], profile: Profile) -> Sequence[int]:
    """Returns the hidden columns that are left out. One gives way to a visible column of its name."""
    if profile.hidden_columns == "skip":
        return sheet.hidden_columns
    visible = {squeeze(name) for position, name in enumerate(header) if position not in sheet.hidden_columns}
    return [
        position
        for position, name in enumerate(header)
        if position in sheet.hidden_columns and (not name or squeeze(name) in visible)
    ]


def _noting_hidden(table: Table, sheet: Sheet) -> Table:
    """What is read should be what the user sees in the spreadsheet."""
    header = table.reading.header
    visible = [name for position, name in enumerate(header) if position not in sheet.hidden_columns]
    read = [name for name in table.headers.values() if name not in visible]
    if read and not table.profile.hidden_columns:
        cause = f"these columns would be read, but are hidden: {some(read)}."
        table.ask(cause, ("hidden_columns",), ["read", "skip"], proposed="read")
    if sheet.hidden_rows is None:
        table = table.noting("any hidden rows are read too, as they cannot be told in such a file.")
    if sheet.hidden_rows and not table.profile.hidden_rows:
        table = table.noting(
            f"left out the hidden rows, of which there are {len(sheet.hidden_rows):,}: "
            f"row {some(map(str, sheet.hidden_rows))}. "
            "To read them, show them again or write 'hidden_rows: read' in the file's profile."
        )
    return table


def _as_the_headers_say(table: Table) -> Table:
    """Returns the table with the date order and the time zone that its headers state, if they do."""
    profile = table.profile
    if order := date_order_in([table.headers.get(column, "") for column in DATE_COLUMNS]):
        profile = profile.with_line(("date_order",), order)
    if profile.timezone is None and says_utc([table.headers.get(column, "") for column in TIME_COLUMNS]):
        profile = profile.with_line(("timezone",), "UTC")
    for column, found in table.headers.items():
        if (asked := profile.columns.get(column)) and not table.is_stated(column):
            table = table.noting(f"no column is called '{asked[0]}', so '{found}' is taken for {column}.")
    return replace(table, profile=profile)


def _text(line: list[str]) -> str:
    return _plain(" ".join(line))


def _plain(cell: str) -> str:
    """With ordinary digits, spaces and dashes."""
    if isinstance(cell, MergedNumber):
        return cell
    return " ".join(unicodedata.normalize("NFKC", cell).replace("–", "-").split())
