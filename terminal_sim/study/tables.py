"""CSV files as people save them: any separator, a title above the header, empty rows."""

import csv
import io
import re
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import clevercsv

from terminal_sim.errors import InputError, some
from terminal_sim.files import read_text

HEADER_WITHIN_ROWS = 30
BLANKS = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}


@dataclass(frozen=True)
class Table:
    """The known columns of a file, as text."""

    path: Path
    rows: list[int]
    """Each record's row in the file, counted as a spreadsheet does."""
    columns: dict[str, list[str]]
    separator: str
    notices: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rows)

    def cells(self, column: str) -> list[str]:
        """A column's cells, all empty if the file lacks it."""
        return self.columns.get(column) or [""] * len(self)

    def error(self, record: int, message: str) -> InputError:
        return InputError(f"{self.path}, row {self.rows[record]}: {message}")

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

    def without(self, records: set[int]) -> "Table":
        def keep[T](values: list[T]) -> list[T]:
            return [value for record, value in enumerate(values) if record not in records]

        columns = {name: keep(cells) for name, cells in self.columns.items()}
        return Table(self.path, keep(self.rows), columns, self.separator, self.notices)


def is_blank(cell: str) -> bool:
    return cell.casefold() in BLANKS


def read_table(path: Path, names: Mapping[str, Sequence[str]], required: Sequence[Sequence[str]]) -> Table:
    """Read the columns that go by one of their `names`. One of each group in `required` must be there."""
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise InputError(f"{path} holds NUL bytes, so it is damaged or not CSV. Export it again.")
    dialect = clevercsv.Sniffer().sniff("\n".join(text.split("\n", 200)[:200]), delimiters=",;\t|")
    separator = (dialect and dialect.delimiter) or ","
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        lines = [[cell.strip() for cell in line] for line in reader]
    except csv.Error:
        raise InputError(f"{path}, row {reader.line_num}: this is not CSV. Check the quotes.") from None

    start, positions = _find_header(path, lines, names, required)
    header, rows, skipped = lines[start], [], []
    for row, line in enumerate(lines[start + 1 :], start + 2):
        if not any(line) or line == header:
            continue
        if any(line[len(header) :]):
            raise InputError(
                f"{path}, row {row}: more cells than the header has. "
                f"Put quotes round a value that holds '{separator}'."
            )
        if any("\n" in cell and cell.count(separator) >= len(header) - 1 for cell in line):
            raise InputError(f"{path}, row {row}: a quote opens here and swallows later rows. Close it.")
        line += [""] * (len(header) - len(line))
        if _is_total_or_note(line):
            skipped.append(str(row))
        else:
            rows.append(row)
    if not rows:
        raise InputError(f"{path} has no rows below its header. Add some.")
    columns = {name: [lines[row - 1][position] for row in rows] for name, position in positions.items()}
    notices = (f"{path.name}: skipped as a total or a note: row {some(skipped)}.",) if skipped else ()
    return Table(path, rows, columns, separator, notices)


def _is_total_or_note(line: list[str]) -> bool:
    filled = [cell for cell in line if cell]
    return len(filled) == 1 or bool(re.fullmatch(r"(grand |sub ?)?(totals?|sum):?", filled[0].casefold()))


def _find_header(
    path: Path, lines: list[list[str]], names: Mapping[str, Sequence[str]], required: Sequence[Sequence[str]]
) -> tuple[int, dict[str, int]]:
    """The row with the most known names, and where each column stands in it."""
    top = [[_squeeze(cell) for cell in line] for line in lines[:HEADER_WITHIN_ROWS]] or [[]]
    known = {_squeeze(name) for aliases in names.values() for name in aliases}
    start = max(range(len(top)), key=lambda row: len(known.intersection(top[row])))
    positions = {}
    for column, aliases in names.items():
        # Of two names for one column, the one listed first wins.
        if name := next((alias for alias in aliases if _squeeze(alias) in top[start]), None):
            if top[start].count(_squeeze(name)) > 1:
                raise InputError(f"{path}, row {start + 1}: two columns are called '{name}'. Rename one.")
            positions[column] = top[start].index(_squeeze(name))
    for group in required:
        if not positions.keys() & set(group):
            found = some(filter(None, lines[start]), 12) if lines else "nothing"
            wanted = " or ".join(f"'{names[column][0]}'" for column in group)
            raise InputError(
                f"{path}, row {start + 1}: no column is called {wanted}. The header has: {found}. "
                "Rename or add a column."
            )
    return start, positions


def _squeeze(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
