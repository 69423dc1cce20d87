"""The records of a file as text, and the ways to reshape them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from calibration.errors import InputError, Message, Place, some


@dataclass(frozen=True, kw_only=True)
class TextTable:
    """Columns of text that remember their rows and headers in the file."""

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
    notices: tuple[str, ...]
    skipped: Sequence[tuple[str, list[str]]] = ()
    """The header and cells of each column that the user has said to leave out."""

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, column: str) -> list[str]:
        """Returns a column's cells, which are all empty if the file lacks it."""
        return self.columns.get(column) or [""] * len(self)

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

    def with_columns(self, **columns: list[str]) -> Self:
        return replace(self, columns=self.columns | columns)

    def adopting(self, column: str, *positions: int) -> Self:
        """Returns the table with the first of these other columns as `column`. All of them count as read."""
        return replace(
            self.with_columns(**{column: self.others[positions[0]][1]}),
            headers=self.headers | {column: ", ".join(self.others[position][0] for position in positions)},
            others=[other for position, other in enumerate(self.others) if position not in positions],
        )

    def ignoring(self, column: str) -> Self:
        """Returns the table with a known column as the last of the others."""
        if column not in self.columns:
            return self
        columns = dict(self.columns)
        headers = dict(self.headers)
        other = (headers.pop(column), columns.pop(column))
        return replace(self, columns=columns, headers=headers, others=[*self.others, other])

    def renaming(self, column: str, new: str) -> Self:
        """Returns the table with a known column, which it must have, as another."""
        return self.ignoring(column).adopting(new, len(self.others))

    def noting_ignored(self) -> Self:
        """Returns the table with a notice that lists the other columns, unless they are empty."""
        ignored = [header or "(no header)" for header, cells in self.others if any(cells)]
        return self.noting(f"ignored the columns: {some(ignored, 25)}.") if ignored else self

    def noting(self, notice: str) -> Self:
        return replace(self, notices=(*self.notices, f"{self.path.name}: {notice}"))

    def take(self, records: Sequence[int]) -> Self:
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
        """Returns the first few rows of the flagged records, in words."""
        return some(dict.fromkeys(str(row) for row, flag in zip(self.rows, flags, strict=True) if flag))

    def skipping(self, flags: Iterable[bool], reason: str) -> Self:
        """Returns the table without the flagged records, and with a notice that names their rows."""
        flags = list(flags)
        if not (rows := self.rows_of(flags)):
            return self
        kept = self.take([record for record, flag in enumerate(flags) if not flag])
        return kept.noting(f"skipped {reason}: row {rows}.")

    def melted(self, is_wanted: Callable[[str], bool], header_as: str, cell_as: str) -> Self:
        """Returns a table with a record for each cell under some of the other headers."""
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
