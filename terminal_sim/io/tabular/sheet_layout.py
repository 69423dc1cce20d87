"""What a spreadsheet shows of a sheet beside its values: which rows and columns are hidden or merged.

calamine, which reads the values, does not tell what is hidden. Rows and columns count from 0.
"""

import io
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from string import digits
from typing import IO, NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

import xlrd

from terminal_sim.domain.values import NAMES_CACHED

_TRUE = ("1", "true")
_AFFORDABLE_EMPTY_CELLS = 2_000_000


class Block(NamedTuple):
    """A rectangle of cells."""

    rows: range
    columns: range


@dataclass
class SheetLayout:
    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[Block] = field(default_factory=list)
    filled_cells: int = 0
    height: int = 0
    """That of the rectangle from A1 that holds all filled cells, as is `width`."""
    width: int = 0

    @property
    def has_stray_cell(self) -> bool:
        """Whether the rectangle is large, and nearly empty."""
        return self.height * self.width > 10 * self.filled_cells + _AFFORDABLE_EMPTY_CELLS

    def count_filled(self, last_row: int, last_column: int, cells: int = 1) -> None:
        self.filled_cells += cells
        self.height = max(self.height, last_row + 1)
        self.width = max(self.width, last_column + 1)


def xlsx_layout(archive: ZipFile, sheet_name: str) -> SheetLayout:
    """Return the layout of a sheet of an .xlsx or .xlsm file."""
    layout = SheetLayout()
    row = column = -1
    filled_columns: list[int] = []

    def on_element(name: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        tag = _local(name)
        if tag == "c":
            column = _column_number(attributes["r"].rstrip(digits)) if "r" in attributes else column + 1
        elif tag in ("v", "is"):
            filled_columns.append(column)
        elif tag == "row":
            count_row()
            row = int(attributes["r"]) - 1 if "r" in attributes else row + 1
            column = -1
            if attributes.get("hidden") in _TRUE:
                layout.hidden_rows.append(range(row, row + 1))
        elif tag == "col" and attributes.get("hidden") in _TRUE:
            layout.hidden_columns.append(range(int(attributes["min"]) - 1, int(attributes["max"])))
        elif tag == "mergeCell":
            layout.merged.append(_block(attributes["ref"]))

    def count_row() -> None:
        if filled_columns:
            layout.count_filled(row, max(filled_columns), len(filled_columns))
        filled_columns.clear()

    with archive.open(_xlsx_part(archive, sheet_name)) as part:
        _scan(part, on_element)
    count_row()
    return layout


def ods_layouts(archive: ZipFile) -> dict[str, SheetLayout]:
    """Return the layout of each sheet of an .ods file, in which an element may stand for many cells."""
    layouts: dict[str, SheetLayout] = {}
    layout = SheetLayout()
    rows = columns = cells = range(0)

    def on_element(element: str, prefixed: dict[str, str]) -> None:
        nonlocal layout, rows, columns, cells
        tag = _local(element)
        attributes = {_local(name): value for name, value in prefixed.items()}
        is_hidden = attributes.get("visibility") in ("collapse", "filter")
        if tag == "table":
            layout = layouts[attributes.get("name", "")] = SheetLayout()
            rows = columns = range(0)
        elif tag == "table-column":
            columns = _following(columns, attributes.get("number-columns-repeated", "1"))
            if is_hidden:
                layout.hidden_columns.append(columns)
        elif tag == "table-row":
            rows = _following(rows, attributes.get("number-rows-repeated", "1"))
            cells = range(0)
            if is_hidden:
                layout.hidden_rows.append(rows)
        elif tag in ("table-cell", "covered-table-cell"):
            cells = _following(cells, attributes.get("number-columns-repeated", "1"))
            if "value-type" in attributes:
                layout.count_filled(rows.stop - 1, cells.stop - 1, len(rows) * len(cells))
            height = int(attributes.get("number-rows-spanned", 1))
            width = int(attributes.get("number-columns-spanned", 1))
            if height * width > 1:
                top, left = rows.start, cells.start
                layout.merged.append(Block(range(top, top + height), range(left, left + width)))

    with archive.open("content.xml") as part:
        _scan(part, on_element)
    return layouts


def xls_layouts(data: bytes) -> dict[str, SheetLayout]:
    """Return the layout of each sheet of an .xls file, or none if xlrd, which is strict, refuses the file."""
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError, AssertionError, IndexError, UnicodeError):
        return {}
    return {sheet.name: _xls_layout(sheet) for sheet in book.sheets()}


def _xls_layout(sheet: xlrd.sheet.Sheet) -> SheetLayout:
    layout = SheetLayout(
        hidden_rows=[range(row, row + 1) for row, info in sheet.rowinfo_map.items() if info.hidden],
        hidden_columns=[
            range(column, column + 1) for column, info in sheet.colinfo_map.items() if info.hidden
        ],
        merged=[
            Block(range(top, bottom), range(left, right)) for top, bottom, left, right in sheet.merged_cells
        ],
    )
    for row in range(sheet.nrows):
        for column, kind in enumerate(sheet.row_types(row)):
            if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                layout.count_filled(row, column)
    return layout


def _scan(part: IO[bytes], on_element: Callable[[str, dict[str, str]], None]) -> None:
    """Pass each element's name and attributes to a function. No tree is built."""
    parser = expat.ParserCreate()
    parser.StartElementHandler = on_element
    parser.ParseFile(part)


def _xlsx_part(archive: ZipFile, sheet_name: str) -> str:
    """Return the name of the file in the archive that holds a sheet."""
    sheets = {sheet["name"]: sheet["id"] for sheet in _elements(archive, "xl/workbook.xml", "sheet")}
    links = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
    targets = {link["Id"]: link["Target"] for link in links}
    return _member(archive, posixpath.normpath(posixpath.join("/xl", targets[sheets[sheet_name]])))


def _elements(archive: ZipFile, part: str, tag: str) -> Iterator[dict[str, str]]:
    """Yield the attributes of each element of one name in a small part of the archive."""
    for element in ElementTree.fromstring(archive.read(_member(archive, part))).iterfind(f".//{{*}}{tag}"):
        yield {_local(name): value for name, value in element.items()}


def _member(archive: ZipFile, part: str) -> str:
    """Return a part's name as the archive spells it. Excel minds neither letter case nor backslashes."""
    names = {name.casefold().replace("\\", "/"): name for name in archive.namelist()}
    return names[part.casefold().lstrip("/")]


@lru_cache(NAMES_CACHED)
def _local(name: str) -> str:
    """Return an XML name without its prefix or namespace."""
    return name.rpartition("}")[2].rpartition(":")[2]


def _following(previous: range, count: str) -> range:
    return range(previous.stop, previous.stop + int(count))


@lru_cache(NAMES_CACHED)
def _column_number(letters: str) -> int:
    """Return 0 for A and 26 for AA."""
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _block(reference: str) -> Block:
    """Return the cells of a reference such as A2:B5."""
    corners = reference.replace("$", "").split(":")
    rows = [int(re.sub(r"\D", "", corner)) - 1 for corner in corners]
    columns = [_column_number(corner.rstrip(digits)) for corner in corners]
    return Block(range(min(rows), max(rows) + 1), range(min(columns), max(columns) + 1))
