"""Tables as people save them: a title above the header, empty rows, totals, and columns by many names."""

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

from calibration.errors import InputError, option, some
from terminal_sim.io.tabular.headers import ColumnNames, choose_sheet, header_index, positions_in
from terminal_sim.io.tabular.headers import squeeze as squeeze
from terminal_sim.io.tabular.rows import is_total_or_note, rows_below

QUOTED_LETTERS = 60
BLANKS = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}

type DateOrder = Literal["day-first", "month-first"]


@dataclass(frozen=True)
class Reading:
    """What the user has said about their files."""

    date_order: DateOrder | None = None
    columns: ColumnNames = field(default_factory=dict)
    skip: tuple[str, ...] = ()
    """Headers and sensors to leave out."""

    def skips(self, name: str) -> bool:
        return squeeze(name) in map(squeeze, self.skip)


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
    date_order: DateOrder | None
    notices: tuple[str, ...]
    has_offsets: bool = False
    """Whether it is a schedule whose times are in UTC or at an offset from it."""

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, column: str) -> list[str]:
        """A column's cells, all empty if the file lacks it."""
        return self.columns.get(column) or [""] * len(self)

    def error(self, record: int, message: str) -> InputError:
        return InputError(f"{self.path}, row {self.rows[record]}: {message}")

    def header_error(self, cause: str, remedy: str) -> InputError:
        found = some(filter(None, [*self.headers.values(), *(header for header, _ in self.others)]), 12)
        return InputError(
            f"{self.path}, row {self.header_row}: {cause}. The header has: {found or 'nothing'}. {remedy}"
        )

    def require(self, *columns: str) -> None:
        """One of the columns must be there."""
        if not self.columns.keys() & set(columns):
            raise self.header_error(
                f"no column is called '{columns[0]}'",
                f"Add one, or pass {column_option(columns[0], 'ITS HEADER')}.",
            )

    def refuse_ignored(self, is_telling: Callable[[str], object], *columns: str) -> None:
        """No column of an unknown name may hold a cell such as those of `columns`."""
        for header, cells in self.others:
            if cell := next(filter(is_telling, dict.fromkeys(cells)), None):
                options = " or ".join(column_option(column, header) for column in columns)
                raise self.error(
                    cells.index(cell),
                    f"'{cell}' stands under '{header}', which is not read. Pass {options} to read it, "
                    f"or {skip_option(header)} to ignore it."
                    if header
                    else f"'{cell}' stands in a column without a header. Call it {' or '.join(columns)}.",
                )

    def parse[C: Hashable, T](self, cells: Sequence[C], read: Callable[[C], T]) -> list[T]:
        """Read each cell, and add the row to what `read` says against one."""
        read = cache(read)
        values = []
        for record, cell in enumerate(cells):
            try:
                values.append(read(cell))
            except ValueError as error:
                raise self.error(record, str(error)) from None
        return values

    def with_columns(self, **columns: list[str]) -> "Table":
        return replace(self, columns=self.columns | columns)

    def without_other(self, position: int) -> "Table":
        return replace(self, others=self.others[:position] + self.others[position + 1 :])

    def adopting(self, column: str, *positions: int) -> "Table":
        """With the first of these other columns as `column`, and all of them counted as read."""
        return replace(
            self.with_columns(**{column: self.others[positions[0]][1]}),
            headers=self.headers | {column: ", ".join(self.others[position][0] for position in positions)},
            others=[other for position, other in enumerate(self.others) if position not in positions],
        )

    def adopting_if(self, header: str, column: str, fits: Callable[[str], object]) -> "Table":
        """For a header with several meanings. It is taken for `column` if its filled cells all fit that."""
        for position, (own, cells) in enumerate(self.others):
            filled = [cell for cell in set(cells) if not is_blank(cell)] if squeeze(own) == header else []
            if column not in self.columns and filled and all(map(fits, filled)):
                return self.adopting(column, position)
        return self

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


def skip_option(name: str) -> str:
    """Return the option that leaves out a column or a sensor, on one line and ready for a shell."""
    return option("--skip", " ".join(name.split()))


def column_option(column: str, header: str) -> str:
    """Return the option that reads a header as a column, on one line and ready for a shell."""
    return option("--column", " ".join(header.split()), key=column)


def is_blank(cell: str) -> bool:
    return cell.casefold() in BLANKS


def read_table(
    path: Path, names: ColumnNames, reading: Reading, headings: Callable[[list[str]], int] = lambda line: 0
) -> Table:
    """The header is the row with the most known names. `headings` counts any others in a row."""
    # A header that the user has mapped goes by no other name.
    mapped = {squeeze(header) for column in names for header in reading.columns.get(column, ())}
    aliases = {
        column: [*reading.columns.get(column, ()), *(one for one in usual if squeeze(one) not in mapped)]
        for column, usual in names.items()
    }
    known = {squeeze(name) for group in aliases.values() for name in group}

    def score(line: list[str]) -> int:
        return len(known.intersection(map(squeeze, line))) + headings(line)

    sheet, notices = choose_sheet(path, score)
    start = header_index(sheet, score)
    header = sheet.lines[start] if sheet.lines else []
    positions = positions_in(path, start + 1, [cell * (not reading.skips(cell)) for cell in header], aliases)
    rows = rows_below(path, sheet, start)
    skipped = {row: line for row, line in rows.items() if is_total_or_note(line, positions)}
    rows = {row: line for row, line in rows.items() if row not in skipped}
    asides, last = dict(enumerate(sheet.lines[:start], 1)) | skipped, max(rows, default=0)

    def cells(position: int) -> list[str]:
        return [_plain(line[position]) for line in rows.values()]

    table = Table(
        path=path,
        header_row=start + 1,
        rows=list(rows),
        columns={column: cells(position) for column, position in positions.items()},
        headers={column: header[position] for column, position in positions.items()},
        others=[
            (name, cells(position))
            for position, name in enumerate(header)
            if position not in positions.values()
            and not reading.skips(name)
            and (name or any(cells(position)))
        ],
        headings={n: _text(line) for n, line in asides.items() if n < last and sum(map(bool, line)) == 1},
        asides={row: _text(line) for row, line in asides.items() if any(line)},
        separator=sheet.separator,
        date_order=reading.date_order,
        notices=notices,
    )
    for column, found in table.headers.items():
        if (asked := reading.columns.get(column)) and squeeze(found) not in mapped:
            table = table.noting(f"no column is called '{asked[0]}', so '{found}' is taken for {column}.")
    if skipped:
        quoted = (f"{row} ('{_text(line)[:QUOTED_LETTERS]}')" for row, line in skipped.items())
        table = table.noting(f"skipped as a total or a note: row {some(quoted)}.")
    if positions and not len(table):
        raise InputError(f"{path} has no rows below its header. Add some.")
    return table


def _text(line: list[str]) -> str:
    return _plain(" ".join(line))


def _plain(cell: str) -> str:
    """With ordinary digits, spaces and dashes."""
    return " ".join(unicodedata.normalize("NFKC", cell).replace("–", "-").split())
