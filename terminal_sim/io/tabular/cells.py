"""Numbers and flags as people write them. What could be read in two ways is refused."""

import math
import re
from collections.abc import Sequence

from terminal_sim.io.tabular.tables import Table, is_blank, skip_option

_TWO_WAY_NUMBER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def numbers(table: Table, column: str, low: float, high: float) -> list[float]:
    """A column of numbers within limits. An empty cell is NaN, and 85% is 0.85."""
    cells = [re.sub(r"[\s'’]", "", cell).replace("−", "-") for cell in table.cells(column)]  # noqa: RUF001
    decimal = _decimal_mark(cells) or ("." if table.separator == "," else None)

    def read(cell: str) -> float:
        if is_blank(cell):
            return math.nan
        if decimal is None and _TWO_WAY_NUMBER.fullmatch(cell):
            raise ValueError(f"{column} '{cell}' can be read two ways. Write it without a thousands mark.")
        point, group = (",", ".") if decimal == "," else (".", ",")
        whole = rf"(\d*|[1-9]\d{{0,2}}(\{group}\d{{3}})+)"
        if not re.fullmatch(rf"[+-]?(?=\{point}?\d){whole}(\{point}\d*)?([eE][+-]?\d+)?%?", cell):
            raise ValueError(f"{column} '{cell}' is not a number. Correct it.")
        value = float(cell.rstrip("%").replace(group, "").replace(point, ".")) / (100 if "%" in cell else 1)
        if value < 0 <= low:
            raise ValueError(f"{column} is {cell}, and cannot be negative. Correct it.")
        if not low <= value <= high:
            raise ValueError(f"{column} is {cell}, outside {low:,.10g} to {high:,.10g}. Correct it.")
        return value

    return table.parse(cells, read)


def shares(table: Table, column: str) -> list[float]:
    """A column of shares, written as 0.85 or 85%, or as 85 throughout."""
    values, cells = numbers(table, column, 0, 100), table.cells(column)
    in_percent = any(value > 2 and "%" not in cell for value, cell in zip(values, cells, strict=True))
    for record, (value, cell) in enumerate(zip(values, cells, strict=True)):
        if in_percent and "%" not in cell:
            if 0 < value <= 2:
                raise table.error(
                    record, f"{column} is {cell}, while other rows are in percent. Write all like 85%."
                )
            values[record] = value / 100
        elif value > 1:
            raise table.error(record, f"{column} is {cell}, more than full. Write it like 0.85 or 85%.")
    return values


def _decimal_mark(cells: Sequence[str]) -> str | None:
    """The decimal mark, if some cell gives it away."""
    for cell in cells:
        marks = re.findall(r"[.,]", cell)
        if marks and not _TWO_WAY_NUMBER.fullmatch(cell):
            groups_only = len(marks) > 1 and len(set(marks)) == 1
            return {".": ",", ",": "."}[marks[0]] if groups_only else marks[-1]
    return None


def yes_or_no(table: Table, column: str, yes: Sequence[str] = (), no: Sequence[str] = ()) -> list[bool]:
    """A column of flags. `yes` and `no` are its own words for them."""

    def read(cell: str) -> bool:
        word = re.sub(r"[.,]0+$", "", cell.casefold())
        if word in ("1", "true", "yes", "y", "x", column, *yes):
            return True
        if word in ("0", "false", "no", "n", *no) or is_blank(word):
            return False
        raise ValueError(
            f"{column} '{cell}' is neither yes nor no. Write 1 or 0, or pass "
            f"{skip_option(table.headers[column])} if the column means something else."
        )

    return table.parse(table.cells(column), read)
