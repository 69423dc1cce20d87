"""Times that are written as bare numbers: 610, 6.10, 0.2569, 22200 or 1773468600.

Each format is a function that rewrites such a number as an ordinary time, or returns None if it does not fit.
"""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import UTC, datetime, time, timedelta
from functools import partial

from terminal_sim.domain.clock import DAY_S
from terminal_sim.io.tabular.dates import DAY_ZERO, is_serial
from terminal_sim.io.tabular.tables import Table

_NUMBER = re.compile(r"\d{1,19}([.,]\d+)?")
_LATEST_S = 30 * 3600
"""A time of day may run on into the next morning."""
_UNIX_TIMES = range(946_684_800, 4_102_444_800)
"""Those of the years 2000 to 2099."""


def with_ordinary_times(table: Table, column: str, *, bare_hours: bool) -> list[str]:
    """Return a column's cells, with the bare numbers among them rewritten as times.

    The profile's `time_format` says how. Without it the numbers must show how, or else that is asked.
    """
    cells = _without_thousands_marks(table.cells(column))
    numbers = {cell: _tidied(cell) for cell in dict.fromkeys(cells) if _NUMBER.fullmatch(cell)}
    if not numbers:
        return cells
    time_format: str | None = table.profile.time_format
    time_format = time_format or _evident_format(numbers, bare_hours, has_date=any(table.cells("date")))
    time_format = time_format or _ask_format(table, cells, numbers)
    if time_format is None:
        return cells
    times = {cell: FORMATS[time_format](number) or cell for cell, number in numbers.items()}
    return [times.get(cell, cell) for cell in cells]


def _without_thousands_marks(cells: list[str]) -> list[str]:
    """Beside 610, a spreadsheet may show 1345 as 1,345."""
    if not any(re.fullmatch(r"\d{3}", cell) for cell in set(cells)):
        return cells
    return [re.sub(r"^([12])[., '](\d{3})$", r"\1\2", cell) for cell in cells]


def _tidied(cell: str) -> str:
    return re.sub(r"\.0+$", "", cell.replace(",", "."))


def _evident_format(tidied: dict[str, str], bare_hours: bool, has_date: bool) -> str | None:
    numbers = tidied.values()
    fitting = _fitting(numbers)
    if "hh.mm" in fitting and _are_clocks_with_a_point(tidied):
        return "hh.mm"
    if "days" in fitting and _are_days(numbers, has_date):
        return "days"
    if len(fitting) == 1 and fitting[0] in ("unix", "yyyymmddhh"):
        return fitting[0]
    if not all(map(str.isdigit, numbers)):
        return None
    lengths = set(map(len, numbers))
    if max(lengths) <= 2:
        return "hours" if bare_hours and "hh.mm" in fitting else None
    if max(lengths) <= 4:
        return "hhmm" if "hhmm" in fitting or "minutes" not in fitting else None
    is_padded = lengths == {6} and any(number.startswith("0") for number in numbers)
    if "hhmmss" in fitting and (is_padded or (min(lengths) >= 5 and "seconds" not in fitting)):
        return "hhmmss"
    return None


def _are_clocks_with_a_point(cells: Collection[str]) -> bool:
    """6.10 is ten past six, but 6.25 and 6.50 could be hours with a fraction."""
    if not all(re.fullmatch(r"\d\d?[.,]\d\d", cell) for cell in cells):
        return False
    minutes = {cell[-2:] for cell in cells}
    return minutes == {"00"} or not minutes <= {"00", "25", "50"}


def _are_days(numbers: Collection[str], has_date: bool) -> bool:
    """A spreadsheet stores 06:10 as 0.256944, and as 46095.256944 with its date."""
    if all(map(is_serial, numbers)):
        least_decimals = 4 if has_date else 1  # beside a date, 46095.25 could be seconds
        return any(len(number.partition(".")[2]) >= least_decimals for number in numbers)
    return any(re.fullmatch(r"0\.\d{3,}", number) for number in numbers)


def _fitting(numbers: Collection[str]) -> list[str]:
    return [name for name, rewrite in FORMATS.items() if all(map(rewrite, numbers))]


def _ask_format(table: Table, cells: Sequence[str], numbers: dict[str, str]) -> str | None:
    """Ask which of the formats that fit is meant, and return the first. Return None if none fits."""
    fitting = _fitting(numbers.values())
    if not fitting:
        return None
    cell = max(numbers, key=len)
    readings = ", ".join(f"{FORMATS[name](numbers[cell])} as '{name}'" for name in fitting)
    table.ask(
        f"the time '{cell}' is a bare number, which would be {readings}.",
        ("time_format",),
        fitting,
        record=cells.index(cell),
        remedy="Seconds, minutes and hours count from midnight. Or write the times like 07:00.",
    )
    return fitting[0]


def _clock(seconds: int) -> str | None:
    if seconds >= _LATEST_S:
        return None
    days, seconds = divmod(seconds, DAY_S)
    clock = (datetime.min + timedelta(seconds=seconds)).time().isoformat()
    if not days:
        return clock
    return f"{clock}+1" if seconds else "24:00:00"


def _from_digits(number: str, width: int) -> str | None:
    """Rewrite 610 or 61000, whose leading zero a spreadsheet has dropped."""
    if not number.isdigit() or len(number) > width:
        return None
    digits = number.zfill(width).ljust(6, "0")
    hour, minute, second = int(digits[:2]), int(digits[2:4]), int(digits[4:])
    if hour > 24 or minute > 59 or second > 59:
        return None
    return _clock(3600 * hour + 60 * minute + second)


def _from_clock_with_a_point(number: str) -> str | None:
    hour, _, minute = number.partition(".")
    return _from_digits(hour + minute.ljust(2, "0"), 4) if len(minute) <= 2 else None


def _from_count(number: str, unit_s: int) -> str | None:
    return _clock(round(float(number) * unit_s))


def _from_hours(number: str) -> str | None:
    """Hours with a fraction are rounded to the minute, since 6.17 stands for 06:10."""
    return _clock(60 * round(float(number) * 60))


def _from_days(number: str) -> str | None:
    """The time is rounded to the minute unless the number is exact to the second."""
    decimals = len(number.partition(".")[2])
    step_s = 1 if decimals >= 5 else 60
    seconds = step_s * round(float(number) * DAY_S / step_s)
    if not is_serial(number):
        return _clock(seconds)
    return (datetime.combine(DAY_ZERO, time()) + timedelta(seconds=seconds)).isoformat(" ")


def _from_unix_time(number: str) -> str | None:
    """Rewrite seconds since 1970, or their thousandths, millionths or billionths."""
    whole = int(number.partition(".")[0])
    for per_second in (1, 10**3, 10**6, 10**9):
        if whole // per_second in _UNIX_TIMES:
            return f"{datetime.fromtimestamp(whole // per_second, UTC):%Y-%m-%d %H:%M:%S}Z"
    return None


def _from_date_and_digits(number: str) -> str | None:
    """Rewrite 2026031406, 202603140610 or 20260314061000."""
    match = re.fullmatch(r"(20\d\d)(0[1-9]|1[0-2])([0-2]\d|3[01])((?:\d\d){1,3})", number)
    if match is None:
        return None
    year, month, day, digits = match.groups()
    clock = _from_digits(digits.ljust(6, "0"), 6)
    return f"{year}-{month}-{day} {clock}" if clock else None


FORMATS: dict[str, Callable[[str], str | None]] = {
    "hh.mm": _from_clock_with_a_point,
    "hours": _from_hours,
    "minutes": partial(_from_count, unit_s=60),
    "seconds": partial(_from_count, unit_s=1),
    "hhmm": partial(_from_digits, width=4),
    "hhmmss": partial(_from_digits, width=6),
    "days": _from_days,
    "yyyymmddhh": _from_date_and_digits,
    "unix": _from_unix_time,
}
