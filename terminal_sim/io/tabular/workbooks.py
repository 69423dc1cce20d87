"""The filled cells of a workbook's sheets, as text that can be read in one way only."""

import io
import re
import warnings
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from pathlib import Path
from zipfile import ZipFile

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from calibration.errors import InputError, Place
from terminal_sim.domain.values import NAMES_CACHED
from terminal_sim.io.tabular.limits import MAX_TABLE_CELLS, too_large
from terminal_sim.io.tabular.sheet_layout import SheetLayout, ods_layouts, xls_layouts, xlsx_layout

_ZIP = b"PK\x03\x04"
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAYS_ZERO = (datetime(1899, 12, 31), datetime(1904, 1, 1))
"""The days from which the two calendars of workbooks count."""
_HALF_A_SECOND = timedelta(seconds=0.5)

type Cells = dict[int, dict[int, str]]
"""By row and then by column, both counted from 0, the text of each filled cell."""


def is_workbook(data: bytes) -> bool:
    """Return whether a file is a workbook. Its name does not tell, since many an export.xls is plain text."""
    return data.startswith((_ZIP, _COMPOUND_FILE))


class Workbook:
    """An .xlsx, .xlsm, .xlsb, .xls or .ods file."""

    def __init__(self, path: Path, data: bytes) -> None:
        self._path = path
        self._data = data
        self._archive = ZipFile(io.BytesIO(data)) if data.startswith(_ZIP) else None
        self._layouts: dict[str, SheetLayout] = {}
        if self._archive is None:
            self._layouts = xls_layouts(data)
        elif self._has_part("content.xml"):
            self._layouts = ods_layouts(self._archive)
        for name, layout in self._layouts.items():  # calamine reads all of such a file as it opens it
            if layout.has_stray_cell:
                raise self._needs_xlsx(f"the sheet {name} has a stray cell far from its table.")
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [sheet for sheet in self._book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        self.sheet_names = [sheet.name for sheet in sheets]
        self.visible_names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]

    def layout(self, name: str) -> SheetLayout | None:
        """Return what is hidden and merged in a sheet, or None if that is not known, as in .xlsb files."""
        if self._archive is None or self._has_part("content.xml") or self._has_part("xl/workbook.bin"):
            return self._layouts.get(name)
        return xlsx_layout(self._archive, name)

    def cells(self, name: str, layout: SheetLayout) -> Cells:
        """Return a sheet's filled cells.

        calamine is many times faster than openpyxl. But it holds the whole rectangle round the filled cells,
        and gives up a sheet for one date or duration out of range. openpyxl reads such .xlsx sheets.
        """
        if layout.filled_cells > MAX_TABLE_CELLS:
            raise too_large(self._path)
        if layout.has_stray_cell:
            return self._streamed(name)
        try:
            sheet = self._book.get_sheet_by_name(name)
            last_row, last_column = sheet.end or (0, 0)
            if (last_row + 1) * (last_column + 1) > MAX_TABLE_CELLS:
                raise too_large(self._path)
            return _filled(sheet.to_python(skip_empty_area=False))
        except BaseException as error:
            if type(error).__name__ not in ("OverflowError", "PanicException"):  # Rust's cannot be imported
                raise
            return self._streamed(name)

    def _has_part(self, name: str) -> bool:
        return self._archive is not None and name in self._archive.namelist()

    def _needs_xlsx(self, cause: str) -> InputError:
        return InputError(cause, "Delete that cell, or save the file as .xlsx.", Place(self._path))

    def _streamed(self, name: str) -> Cells:
        if not self._has_part("xl/workbook.xml"):
            raise self._needs_xlsx(f"the sheet {name} has a date or a duration out of range.")
        import openpyxl  # which takes a fifth of a second

        with warnings.catch_warnings(action="ignore"):  # of styles, and of dates that become errors
            book = openpyxl.load_workbook(io.BytesIO(self._data), read_only=True, data_only=True)
            sheet = book[name]
            sheet.reset_dimensions()  # or each row is filled up to the widest
            return _filled(
                [None if cell.data_type == "e" else cell.value for cell in row] for row in sheet.rows
            )


def _filled(rows: Iterable[Sequence[object]]) -> Cells:
    text_of = lru_cache(NAMES_CACHED, typed=True)(_text)  # typed, since True equals 1
    cells = {}
    for row, values in enumerate(rows):
        filled = ((column, value) for column, value in enumerate(values) if value is not None)
        if texts := {column: text for column, value in filled if (text := text_of(value))}:
            cells[row] = texts
    return cells


def _text(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float):
        return _number_text(value)
    if isinstance(value, date):
        return _date_text(value)
    if isinstance(value, time):
        return _duration_text(datetime.combine(datetime.min, value) - datetime.min)
    if isinstance(value, timedelta):
        return _duration_text(value)
    return str(value)


def _number_text(number: float) -> str:
    if number.is_integer():
        return f"{number:.0f}"
    text = f"{number:.15g}"
    could_be_thousands = re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text)
    return f"{text}0" if could_be_thousands else text


def _date_text(day: date) -> str:
    moment = day if isinstance(day, datetime) else datetime.combine(day, time())
    # A time of 24:00 or more is stored as a moment in the first days of the workbook's calendar.
    for day_zero in _DAYS_ZERO:
        if 1 <= (moment - day_zero).days < 8:
            return _duration_text(moment - day_zero)
    if not isinstance(day, datetime) or day.date() == date.max:
        return moment.date().isoformat()
    rounded = moment + _HALF_A_SECOND  # as spreadsheets' times are a little off
    return rounded.isoformat(" ", "seconds")


def _duration_text(duration: timedelta) -> str:
    total_s = round(duration.total_seconds())
    sign = "-" if total_s < 0 else ""
    minutes, seconds = divmod(abs(total_s), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{sign}{hours:02}:{minutes:02}:{seconds:02}"
