"""Tables as people save them: a title above the header, empty rows, totals, and columns by many names."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

from _plumbing.errors import InputError, some
from terminal_sim.study.files import split_sheet
from terminal_sim.study.sheets import Sheet, read_sheets

HEADER_WITHIN_ROWS = 30
BLANKS = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
_TOTAL = re.compile(r"(grand |sub ?)?(totals?|sum):?", re.IGNORECASE)

type DateOrder = Literal["day-first", "month-first"]
type ColumnNames = Mapping[str, Sequence[str]]
"""By column, the headers that it usually has. Of two in one file, the one listed first wins."""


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
    separator: str
    date_order: DateOrder | None
    notices: tuple[str, ...]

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
                f"no column is called '{columns[0]}'", f'Add one, or pass --column {columns[0]}="ITS HEADER".'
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

    def skipping(self, flags: Iterable[bool], reason: str) -> "Table":
        """Without the flagged records, and with a notice that names their rows."""
        flags = list(flags)
        rows = dict.fromkeys(str(row) for row, flag in zip(self.rows, flags, strict=True) if flag)
        if not rows:
            return self
        kept = self.take([record for record, flag in enumerate(flags) if not flag])
        return kept.noting(f"skipped {reason}: row {some(rows)}.")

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


def is_blank(cell: str) -> bool:
    return cell.casefold() in BLANKS


def squeeze(name: str) -> str:
    """What two headers share if they differ only in letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name.casefold()) or name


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

    sheet, notices = _choose_sheet(path, score)
    top = sheet.lines[:HEADER_WITHIN_ROWS] or [[]]
    start = max(range(len(top)), key=lambda row: (score(top[row]), min(2, sum(map(bool, top[row])))))
    header = top[start]
    positions = _positions(path, start + 1, [cell * (not reading.skips(cell)) for cell in header], aliases)
    rows = _rows_below(path, sheet, start)

    def cells(position: int) -> list[str]:
        return [_plain(line[position]) if position < len(line) else "" for line in rows.values()]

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
        separator=sheet.separator,
        date_order=reading.date_order,
        notices=notices,
    )
    for column, found in table.headers.items():
        if (asked := reading.columns.get(column)) and squeeze(found) not in mapped:
            table = table.noting(f"no column is called '{asked[0]}', so '{found}' is taken for {column}.")
    table = table.skipping(map(_is_total_or_note, rows.values()), "as a total or a note")
    if positions and not len(table):
        raise InputError(f"{path} has no rows below its header. Add some.")
    return table


def _choose_sheet(path: Path, score: Callable[[list[str]], int]) -> tuple[Sheet, tuple[str, ...]]:
    sheets = read_sheets(path)
    sheets = [sheet for sheet in sheets if any(map(any, sheet.lines))] or sheets[:1]
    scores = [max(map(score, sheet.lines[:HEADER_WITHIN_ROWS]), default=0) for sheet in sheets]
    best = [sheet for sheet, own in zip(sheets, scores, strict=True) if own == max(scores)]
    if len(best) > 1 and max(scores):
        raise InputError(
            f"{path}: the sheets {some(sheet.name for sheet in best)} would all do. "
            f'Name one, as in "{split_sheet(path)[0]}#{best[0].name}".'
        )
    others = [sheet.name for sheet in sheets if sheet is not best[0]]
    return best[0], (f"{path.name}: read the sheet {best[0].name}, and not {some(others)}.",) * bool(others)


def _positions(path: Path, row: int, header: list[str], aliases: ColumnNames) -> dict[str, int]:
    squeezed, positions = [squeeze(cell) for cell in header], dict[str, int]()
    for column, names in aliases.items():
        free = [name for name in names if name and squeeze(name) in squeezed]
        if name := next(
            (one for one in free if squeezed.index(squeeze(one)) not in positions.values()), None
        ):
            if squeezed.count(squeeze(name)) > 1:
                raise InputError(f"{path}, row {row}: two columns are called '{name}'. Rename one.")
            positions[column] = squeezed.index(squeeze(name))
    return positions


def _rows_below(path: Path, sheet: Sheet, start: int) -> dict[int, list[str]]:
    rows = {}
    for row, line in enumerate(sheet.lines[start + 1 :], start + 2):
        header, separator = sheet.lines[start], sheet.separator
        if not any(line) or line == header:
            continue
        if any(line[len(header) :]):
            raise InputError(
                f"{path}, row {row}: more cells than the header has. "
                f"Put quotes round a value that holds '{separator}'."
            )
        if separator and any("\n" in cell and cell.count(separator) >= len(header) - 1 for cell in line):
            raise InputError(f"{path}, row {row}: a quote opens here and swallows later rows. Close it.")
        rows[row] = line
    return rows


def _is_total_or_note(line: list[str]) -> bool:
    filled = [cell for cell in line if cell]
    return len(filled) == 1 or any(map(_TOTAL.fullmatch, filled))


def _plain(cell: str) -> str:
    """With ordinary digits, spaces and dashes."""
    return " ".join(unicodedata.normalize("NFKC", cell).replace("–", "-").split())
