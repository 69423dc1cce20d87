"""A CSV file or a workbook, as rows of text."""

import csv
import io
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from calibration.errors import InputError, choices
from terminal_sim.domain.values import spelling
from terminal_sim.io.files import read_bytes, read_text, split_sheet

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MAX_ROWS, MAX_CELLS = 5_000_000, 50_000_000


class Sheet(NamedTuple):
    name: str
    """Empty for a CSV file."""
    lines: list[list[str]]
    separator: str


def read_sheets(path: Path) -> list[Sheet]:
    """A workbook's visible sheets, or the one that is named as in `week.xlsx#Flights`."""
    file, wanted = split_sheet(path)
    if file.suffix.casefold() not in WORKBOOKS:
        return [_read_csv(path)]
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(file)))
        names = [
            one.name
            for one in book.sheets_metadata
            if one.typ == SheetTypeEnum.WorkSheet
            and (
                spelling(one.name) == spelling(wanted) if wanted else one.visible == SheetVisibleEnum.Visible
            )
        ]
        if not names:
            raise InputError(f"{file} has no sheet called '{wanted}'. {choices(wanted, book.sheet_names)}")
        return [Sheet(name, _lines(file, book.get_sheet_by_name(name)), "") for name in names]
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise _too_large(file) from None
        raise InputError(
            f"{file} is damaged, has a password, or is no workbook. Save it again as .xlsx or .csv."
        ) from None


def _read_csv(path: Path) -> Sheet:
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise InputError(f"{path} holds NUL bytes, so it is damaged or not CSV. Export it again.")
    separator = _separator("\n".join(text.split("\n", 200)[:200]))
    _require_small(path, text.count("\n"), 1 + text.count(separator) / (1 + text.count("\n")))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        lines = [[_unguarded(cell.strip()) for cell in line] for line in reader]
    except csv.Error:
        raise InputError(f"{path}, row {reader.line_num}: this is not CSV. Check the quotes.") from None
    _require_small(path, len(lines), max(map(len, lines), default=0))  # short rows will be filled up
    return Sheet("", lines, separator)


def _separator(head: str) -> str:
    if set(head).isdisjoint(";\t|"):
        return ","
    import clevercsv  # which takes a third of a second

    dialect = clevercsv.Sniffer().sniff(head, delimiters=",;\t|")
    return (dialect and dialect.delimiter) or ","


def _require_small(path: Path, rows: int, columns: float) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise _too_large(path)


def _too_large(path: Path) -> InputError:
    return InputError(
        f"{path} has over {MAX_ROWS:,} rows or {MAX_CELLS:,} cells. "
        "Cut it to fewer days, or delete any stray cell far below or to the right of the table."
    )


def _unguarded(cell: str) -> str:
    """An apostrophe keeps a spreadsheet from running text as a formula. It is no part of the text."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell


def _lines(path: Path, sheet: CalamineSheet) -> list[list[str]]:
    _require_small(path, *(1 + last for last in sheet.end or (0, 0)))
    lines = [[_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False)]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():  # as a date down the side of its flights
        for line in lines[top + 1 : bottom + 1]:
            line[left : left + 1] = lines[top][left : left + 1]
    return lines


def _text(value: object) -> str:
    """In a spelling that can be read in one way only. Spreadsheets' times are a little off: round them."""
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else f"{value:.12f}"
    if isinstance(value, datetime):
        return f"{value + timedelta(seconds=0.5):%Y-%m-%d %H:%M:%S}"
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value) - datetime.min
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(value).strip()
