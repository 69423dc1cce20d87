"""Tables as CSV and as a workbook. A user's text stays text in both."""

import io
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, TypeGuard

import pandas as pd

MOST_CELLS = 250_000
"""On one sheet. A larger table would take minutes to write, and is in its CSV file anyway."""
ROWS_AT_ONCE = 50_000
TIME_COLUMNS = ("time", "start", "end", "break_start", "break_end", "std")


def csv_parts(table: pd.DataFrame) -> Iterator[str]:
    """Yields a table as CSV a part at a time, since the text of a long table is far larger than the table.

    Text that starts like a formula gets an apostrophe, which our readers take off.
    """
    yield _csv_lines([map(_csv_cell, table.columns)])
    for first in range(0, len(table), ROWS_AT_ONCE):
        part = table.iloc[first : first + ROWS_AT_ONCE]
        yield _csv_lines(zip(*(_csv_cells(column) for _, column in part.items()), strict=True))


def _csv_lines(rows: Iterable[Iterable[str]]) -> str:
    """Joins cells that are quoted already. One empty cell alone is quoted here, or its row would be lost."""
    return "".join([(",".join(row) or '""') + "\n" for row in rows])


def _csv_cells(column: pd.Series) -> list[str]:
    """Returns a column as text. Most values recur, and each is worded only once."""
    if column.name in TIME_COLUMNS and column.dtype == object:
        # Times in one zone compare by their clocks, so the two 01:00 of a night would count as one.
        column = column.map(datetime.isoformat, na_action="ignore")
    codes, values = pd.factorize(column)
    word = "{:.7g}".format if pd.api.types.is_float_dtype(column) else _csv_cell
    texts = [*map(word, values.tolist()), ""]  # a missing value has the code -1
    return [texts[code] for code in codes.tolist()]


def _csv_cell(value: object) -> str:
    if _is_time(value):
        return value.isoformat()
    is_like_a_formula = isinstance(value, str) and re.match(r"\s*[=+\-@]", value)
    text = f"'{value}" if is_like_a_formula else str(value)
    if re.search(r'[",\r\n]', text):
        return '"' + text.replace('"', '""') + '"'
    return text


def workbook(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    """Returns an .xlsx file with a sheet for each table."""
    import xlsxwriter  # which a report without a workbook does not need

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "remove_timezone": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that one result is always one file
        bold = book.add_format({"bold": True})
        clock = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            if table.size > MOST_CELLS:
                sheet.write_string(0, 0, f"This table has {len(table):,} rows. It is in the CSV files only.")
                continue
            sheet.freeze_panes(1, 0)
            for column, (header, values) in enumerate(table.items()):
                width = 0
                if not pd.api.types.is_numeric_dtype(values):
                    width = max((len(str(value)) for value in values.drop_duplicates()), default=0)
                sheet.set_column(column, column, 2 + min(60, max(8, width, len(str(header)))))
                sheet.write_string(0, column, str(header), bold)
                for row, value in enumerate(values.tolist(), 1):
                    _write(sheet, row, column, value, clock)
    return content.getvalue()


def _write(sheet: Any, row: int, column: int, value: object, clock: Any) -> None:
    if isinstance(value, str):
        sheet.write_string(row, column, value)
    elif _is_time(value):
        sheet.write_datetime(row, column, value, clock)
    elif isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif isinstance(value, int | float) and math.isfinite(value):
        sheet.write_number(row, column, round(value, 3))


def _is_time(value: object) -> TypeGuard[datetime]:
    return isinstance(value, datetime) and not pd.isna(value)
