"""The days of the week on which a season's flights operate. Monday is 1."""

import calendar
import re
from collections.abc import Collection

from calibration.errors import InputError
from terminal_sim.io.profiles.words import is_blank, squeeze
from terminal_sim.io.tabular.calendar_names import LANGUAGES, languages_of_weekdays, weekday_number
from terminal_sim.io.tabular.tables import Table

_WEEK = (1, 2, 3, 4, 5, 6, 7)
_WEEK_FROM_SUNDAY = (7, 1, 2, 3, 4, 5, 6)
_INITIALS = dict(zip(_WEEK, "mtwtfss", strict=True))
_MARKS = ("x", "1", "y", "yes", "true", "✓", "✔", "•", "●")
_NO_MARKS = (".", "0", "n", "no", "false")
_FILLERS = ".0n-_ ·"
"""In seven characters, these stand for a day without a flight."""
_WORDS = {
    **dict.fromkeys(("", "daily", "dly", "every day", "all", "täglich", "quotidien", "diario"), _WEEK),
    "weekdays": _WEEK[:5],
    "weekend": _WEEK[5:],
    "weekends": _WEEK[5:],
}
_WORD = re.compile(r"[^\W\d_]+")
_EXCEPT = re.compile(r"(?:daily,? )?(?:except|exc?\.?|x) ?(?P<days>[1-7]+|(?<=[ .]).+)")
_RANGE_OR_TWO_DAYS = re.compile(r"(?P<first>[1-7])-(?P<last>[1-7])")


def with_marked_weekdays(table: Table) -> Table:
    """Return the table with `weekdays` made from a column for each day, if it has those in its place."""
    if "weekdays" in table.columns:
        return table
    days = _day_columns([squeeze(header) for header, _ in table.others])
    if len(days) < 2:
        return table

    def marked(cells: tuple[str, ...]) -> str:
        flown = [day for day, cell in zip(days.values(), cells, strict=True) if _is_marked(cell, day)]
        if not flown:
            raise InputError("no weekday is marked.", "Put an x under each day on which the flight operates.")
        return "".join(map(str, flown))

    columns = [table.others[position][1] for position in days]
    cells = table.parse(list(zip(*columns, strict=True)), marked)
    return table.adopting("weekdays", *days).with_columns(weekdays=cells)


def weekdays_of(table: Table, column: str) -> list[set[int]]:
    """Return each record's weekdays. The column as a whole shows how its masks are meant."""
    cells = [cell.casefold() for cell in table.cells(column)]
    distinct = dict.fromkeys(cells)
    # A spreadsheet drops the leading zeros of a mask, so that 1 may be 0000001.
    has_masks = any(re.fullmatch(r"[01]{2,7}", cell) for cell in distinct)
    are_all_masks = has_masks and not any(re.search("[2-9]", cell) for cell in distinct)
    from_sunday = _starts_on_sunday(table, column, distinct)
    answers = {"1": "0000001"} if are_all_masks else {}
    for cell in distinct:
        if span := _doubtful_span(cell):
            cause = f"the weekdays '{cell}' can be read two ways."
            table.ask_value(column, cell, cause, [span, cell.replace("-", "")], proposed=span)
            answers[cell] = span
    return table.parse(
        table.cells(column), lambda cell: read_weekdays(answers.get(cell, cell), from_sunday=from_sunday)
    )


def read_weekdays(cell: str, *, from_sunday: bool = False) -> set[int]:
    """Return the days in a cell such as 1.3.5.7, 1010101, 'Mon, Wed', Mon-Fri or X67.

    `from_sunday` says that the first place of a mask is Sunday's.
    """
    text = re.sub(r"^(\d+)\.0$", r"\1", cell.casefold())
    if text in _WORDS:
        return set(_WORDS[text])
    if _doubtful_span(text):
        raise InputError(f"the weekdays '{cell}' can be read two ways.", "List each, as in 12345.")
    days = _masked_days(text, _WEEK_FROM_SUNDAY if from_sunday else _WEEK)
    if days is None and (match := _EXCEPT.fullmatch(text)):
        left_out = _listed_days(match["days"])
        days = set(_WEEK) - left_out if left_out else None
    if days is None:
        days = _listed_days(text)
    if not days:
        raise InputError(
            f"'{cell}' are no weekdays.", "Write them like 1.3.5.7 or Mon, Wed, with Monday as 1."
        )
    return days


def _day_columns(headers: list[str]) -> dict[int, int]:
    """Return by position the weekday that a header names. In another language, five must do so."""
    by_language = {}
    for language in LANGUAGES:
        days = {position: weekday_number(header, language) for position, header in enumerate(headers)}
        by_language[language] = {position: day for position, day in days.items() if day}
    fullest = max(by_language.values(), key=len)
    return fullest if len(fullest) >= 5 else by_language["en"]


def _starts_on_sunday(table: Table, column: str, cells: Collection[str]) -> bool:
    if table.profile.week_starts:
        return table.profile.week_starts == "sunday"
    if re.search("smtwtfs|sunsat", squeeze(table.headers.get(column, ""))):
        return True
    masks = [cell for cell in cells if not cell.startswith("0")]  # in 0123456, Sunday may be 0
    return any(_masked_days(mask, _WEEK_FROM_SUNDAY) and not _masked_days(mask, _WEEK) for mask in masks)


def _doubtful_span(text: str) -> str:
    """Return 12345 for 1-5, which could also be two days. Return nothing for any other cell."""
    match = _RANGE_OR_TWO_DAYS.fullmatch(text)
    if match and int(match["first"]) + 1 < int(match["last"]):
        return _span(match)
    return ""


def _masked_days(text: str, week: tuple[int, ...]) -> set[int] | None:
    """Return the days of a cell with a place for each, such as 1010100, 1030500, x.x.x.. or M-W-F--."""
    if len(text) > 1 and text.isdigit():
        text = text.zfill(7)
    if len(text) != 7:
        return None
    filled = {day: letter for day, letter in zip(week, text, strict=True) if letter not in _FILLERS}
    is_one_mark = len(set(filled.values())) == 1 and set(filled.values()) <= set(_MARKS)
    if is_one_mark or all(letter in (str(day), _INITIALS[day]) for day, letter in filled.items()):
        return set(filled)
    return None


def _listed_days(text: str) -> set[int] | None:
    """Return the days of a list or a range of their numbers or names."""
    text = re.sub(r"\b(and|und|et)\b|[&+;|]", ",", text)
    text = re.sub(r"\s*(\b(to|thru|through|bis)\b(?= [^\W\d])|[-–~])\s*", "-", text)
    if words := _WORD.findall(text):
        languages = list(languages_of_weekdays(words))
        readings = {tuple(weekday_number(word, language) for word in words) for language in languages}
        if len(readings) != 1 and "en" not in languages:
            return None
        text = _WORD.sub(lambda word: str(weekday_number(word[0], languages[0])), text).replace(".-", "-")
    if words or re.search(r"[,/ ]", text):  # and not 1-3-5
        text = re.sub(rf"(?<![-\d]){_RANGE_OR_TWO_DAYS.pattern}(?![-\d])", _span, text)
    digits = re.findall("[1-7]", text)
    if re.search(r"[^1-7\s.,/_-]", text) or len(set(digits)) < len(digits):
        return None
    return set(map(int, digits))


def _span(match: re.Match[str]) -> str:
    """Return 5671 for 5-1."""
    first, last = int(match["first"]), int(match["last"])
    length = (last - first) % 7 + 1
    return "".join(str(_WEEK[(first - 1 + step) % 7]) for step in range(length))


def _is_marked(cell: str, day: int) -> bool:
    word = cell.casefold().removesuffix(".0")
    if word in (*_MARKS, str(day)):
        return True
    if word in _NO_MARKS or is_blank(word):
        return False
    raise InputError(
        f"'{cell}' under {calendar.day_name[day - 1]} is no mark.", "Write x, or leave it empty."
    )
