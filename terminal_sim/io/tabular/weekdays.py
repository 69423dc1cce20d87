"""The days of the week on which a season's flights operate. Monday is 1."""

import calendar
import re

from terminal_sim.io.tabular.tables import Table, is_blank, squeeze

_MARKS = ("x", "1", "y", "yes", "true", "✓", "✔", "•", "●")
_NO_MARKS = (".", "0", "n", "no", "false")


def with_marked_weekdays(table: Table) -> Table:
    """With the column `weekdays` made from a column for each day, if the file has those in its place."""
    days = {
        position: number
        for position, (header, _) in enumerate(table.others)
        for number, name in enumerate(calendar.day_name, 1)
        if len(squeeze(header)) > 1 and name.casefold().startswith(squeeze(header))
    }
    if "weekdays" in table.columns or len(days) < 2:
        return table

    def marked(cells: tuple[str, ...]) -> str:
        flown = [day for day, cell in zip(days.values(), cells, strict=True) if _is_marked(cell, day)]
        if not flown:
            raise ValueError("no weekday is marked. Put an x under each day on which the flight operates.")
        return "".join(map(str, flown))

    cells = table.parse(list(zip(*(table.others[position][1] for position in days), strict=True)), marked)
    return table.adopting("weekdays", *days).with_columns(weekdays=cells)


def read_weekdays(cell: str) -> set[int]:
    """1.3.5.7, 'Mon, Wed' or Mon-Fri."""
    text, names = cell.casefold(), [name.casefold() for name in calendar.day_abbr]
    if text in ("", "daily"):
        return set(range(1, 8))
    if re.fullmatch(r"[1-7]-[1-7]", text) and text[0] < text[2]:
        raise ValueError(f"the weekdays '{cell}' can be read two ways. List each, as in 12345.")
    for number, name in enumerate(names, 1):
        text = re.sub(rf"\b{name}[a-z]*", f"<{number}>", text)
    text = re.sub(
        r"<(\d)>\s*(?:[-–]|to)\s*<(\d)>",
        lambda span: ("1234567" * 2)[int(span[1]) - 1 :][: (int(span[2]) - int(span[1])) % 7 + 1],
        text,
    )
    digits = re.findall("[1-7]", text)
    if re.search(r"[^0-7<>\s.,/_-]", text) or not digits or len(set(digits)) < len(digits):
        raise ValueError(f"'{cell}' are no weekdays. Write them like 1.3.5.7 or Mon, Wed, with Monday as 1.")
    return set(map(int, digits))


def _is_marked(cell: str, day: int) -> bool:
    word = cell.casefold().removesuffix(".0")
    if word in (*_MARKS, str(day)):
        return True
    if word in _NO_MARKS or is_blank(word):
        return False
    raise ValueError(f"'{cell}' under {calendar.day_name[day - 1]} is no mark. Write x, or leave it empty.")
