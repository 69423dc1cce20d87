"""A CSV file or a workbook, as rows of text."""

import csv
import io
import re
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from calibration.errors import InputError, Place
from terminal_sim.domain.errors import choices
from terminal_sim.domain.values import spelling
from terminal_sim.io.files import decode, read_bytes, split_sheet
from terminal_sim.io.tabular.limits import require_small, too_large
from terminal_sim.io.tabular.sheet_layout import Block, SheetLayout
from terminal_sim.io.tabular.workbooks import Cells, Workbook, is_workbook

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_SEPARATORS = ",;\t|"
_SNIFFED_LINES = 200
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


class Sheet(NamedTuple):
    name: str
    """It is empty for a CSV file."""
    lines: list[list[str]]
    """The cells of each row, from the first. A workbook's empty or hidden row has none."""
    separator: str
    """It is empty for a workbook."""
    hidden_rows: Sequence[int] | None = ()
    """The filled rows that were left out as hidden, counted from 1, or None if the file does not tell."""
    hidden_columns: Sequence[int] = ()
    """The positions in `lines` of the filled columns that are hidden."""


class MergedNumber(str):
    """The number of a merged cell, in the second or a later row that it covers.

    It may hold for each of those rows, as a year does, or be their total.
    """


def read_sheets(path: Path, encoding: str | None = None, *, with_hidden_rows: bool = False) -> list[Sheet]:
    """Return a CSV file, a workbook's visible sheets, or the one that is named as in `week.xlsx#Flights`."""
    file, wanted = split_sheet(path)
    data = read_bytes(file)
    if not is_workbook(data):
        return [_csv_sheet(file, decode(file, data, encoding))]
    try:
        book = Workbook(file, data)
        names = book.visible_names
        if wanted:
            names = [name for name in book.sheet_names if spelling(name) == spelling(wanted)]
        if not names:
            raise InputError(f"{file} has no sheet called '{wanted}'.", choices(wanted, book.sheet_names))
        return [_workbook_sheet(file, book, name, with_hidden_rows) for name in names]
    except InputError:
        raise
    except Exception as error:  # the libraries raise a dozen kinds on a damaged file
        if "limit exceeded" in str(error):
            raise too_large(file) from error
        raise InputError(
            f"{file} is damaged, has a password, or is no workbook.", "Save it again as .xlsx or .csv."
        ) from error


def _csv_sheet(path: Path, text: str) -> Sheet:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise InputError(f"{path} holds NUL bytes, so it is damaged or not CSV.", "Export it again.")
    if re.match(r"\s*<(\?xml|!doctype|html|head|meta|table|style|div)\b", text, re.IGNORECASE):
        raise InputError(
            f"{path} is a web page or an XML file.", "Open it in a spreadsheet, and save it as .xlsx or .csv."
        )
    if stated := re.match(r'"?sep=([^\n"])"?(?=\n)', text, re.IGNORECASE):  # a line that tells Excel
        separator = stated[1]
        text = text[stated.end() :]
    else:
        separator = _separator(text)
    line_count = text.count("\n")
    require_small(path, line_count, 1 + text.count(separator) / (1 + line_count))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        lines = [[_unguarded(cell.strip()) for cell in line] for line in reader]
    except csv.Error:
        raise InputError("this is not CSV.", "Check the quotes.", Place(path, reader.line_num)) from None
    require_small(path, len(lines), max(map(len, lines), default=0))  # short rows will be filled up
    return Sheet("", lines, separator)


def _separator(text: str) -> str:
    head = "\n".join(text.split("\n", _SNIFFED_LINES)[:_SNIFFED_LINES])
    if set(head) & set(_SEPARATORS) <= {","}:
        return ","
    if evident := _evident_separator(head.strip("\n").split("\n")):
        return evident
    import clevercsv  # which takes a third of a second

    dialect = clevercsv.Sniffer().sniff(head, delimiters=_SEPARATORS)
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _evident_separator(lines: list[str]) -> str | None:
    """Return the only mark that divides all rows alike, if it divides the header so too and no other does."""
    header, *rows = lines
    counts = {mark: {row.count(mark) for row in rows} for mark in _SEPARATORS}
    regular = [mark for mark in _SEPARATORS if len(counts[mark]) == 1 and counts[mark] != {0}]
    in_header = [mark for mark in _SEPARATORS if mark in header]
    if len(regular) == 1 and regular == in_header and counts[regular[0]] == {header.count(regular[0])}:
        return regular[0]
    return None


def _unguarded(cell: str) -> str:
    """Return a cell without the marks that keep a spreadsheet from changing it, as in '=A1 and ="0610"."""
    if cell.startswith(("'=", "'+", "'-", "'@")):
        return cell[1:]
    if cell.startswith('="') and cell.endswith('"') and cell.count('"') == 2:
        return cell[2:-1]
    return cell


def _workbook_sheet(path: Path, book: Workbook, name: str, with_hidden_rows: bool) -> Sheet:
    """Return a sheet without its empty columns, so that a stray cell costs no more than any other."""
    known_layout = book.layout(name)
    layout = known_layout or SheetLayout()
    cells = book.cells(name, layout)
    _fill_merged(cells, layout.merged)
    hidden_rows = [] if with_hidden_rows else _within(sorted(cells), layout.hidden_rows)
    for row in hidden_rows:
        del cells[row]
    columns = sorted(set().union(*cells.values()))
    require_small(path, len(cells), len(columns))
    lines: list[list[str]] = [[]] * (max(cells, default=-1) + 1)
    for row, texts in cells.items():
        lines[row] = [texts.get(column, "") for column in columns]
    hidden_columns = _within(columns, layout.hidden_columns)
    return Sheet(
        name,
        lines,
        separator="",
        hidden_rows=[row + 1 for row in hidden_rows] if known_layout else None,
        hidden_columns=[columns.index(column) for column in hidden_columns],
    )


def _fill_merged(cells: Cells, merged: Sequence[Block]) -> None:
    """Repeat a merged cell in the filled rows that it covers, as with a date down the side of its flights.

    A number is also repeated in the columns that it covers. Text is not, as it would be a title.
    """
    if not merged:
        return
    filled_rows = sorted(cells)
    filled_columns = sorted(set().union(*cells.values()))
    for block in merged:
        top, left = block.rows[0], block.columns[0]
        text = cells.get(top, {}).get(left, "")
        is_number = _NUMBER.fullmatch(text)
        for row in _within(filled_rows, [block.rows]):
            for column in _within(filled_columns, [block.columns]):
                if (row, column) == (top, left):
                    continue
                if is_number:
                    cells[row][column] = MergedNumber(text)
                else:
                    cells[row][column] = text if column == left else ""


def _within(ordered: Sequence[int], ranges: Sequence[range]) -> list[int]:
    """Return those of some ascending numbers that lie in one of the ranges."""
    found: set[int] = set()
    for span in ranges:
        found.update(ordered[bisect_left(ordered, span.start) : bisect_left(ordered, span.stop)])
    return sorted(found)
