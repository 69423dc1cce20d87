"""The table that a reader gets, and the ways to ask about it."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any
from zoneinfo import ZoneInfo

from calibration.errors import InputError, Message, Place, separated, some
from terminal_sim.domain.errors import as_input_error
from terminal_sim.io.profiles.importer import Reading
from terminal_sim.io.profiles.profile import NO_COLUMN, SKIP_ROWS, DateOrder, Key, Profile
from terminal_sim.io.profiles.proposer import likeness
from terminal_sim.io.profiles.questions import (
    MOST_CHOICES_LISTED,
    OpenQuestions,
    Question,
    column_setting,
    how_to_answer,
    skip_setting,
)
from terminal_sim.io.profiles.words import Words, is_blank, matches, squeeze
from terminal_sim.io.tabular.text_tables import TextTable

MOST_FAULTS_LISTED = 10
"""Of one column's cells."""
MOST_VALUES_ASKED = 50
"""Of one column."""
CLEAR_LIKENESS = 1
"""From here on, a header resembles a usual one by more than chance."""
_STOP: Any = object()


@dataclass(frozen=True, kw_only=True)
class Table(TextTable):
    """A file's records with its profile. What it asks is recorded, so that a reader can go on."""

    words: Words
    profile: Profile
    reading: Reading
    has_offsets: bool = False
    """Whether it is a schedule whose times are in UTC or at an offset from it."""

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

    def as_written(self, column: str) -> list[str]:
        """Returns a column's cells as they were before the profile's values replaced them."""
        return self.columns.get(f"{column} as written") or self.cells(column)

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
            names = " or ".join(columns)
            self.report(
                self.error(record, f"'{cell}' stands in a column without a header.", f"Call it {names}.")
            )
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
