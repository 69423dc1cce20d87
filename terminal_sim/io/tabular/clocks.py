"""One cell's time of day: alone or with its date, and as a moment or as a range."""

import re
from datetime import timedelta
from functools import lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

from calibration.errors import InputError
from terminal_sim.domain.values import NAMES_CACHED

DAY = timedelta(1)

_HALF = r"\s*[ap]\.?\s?m\.?"
_CLOCK = re.compile(
    rf"""
    (?<![\d:]) (?P<hour>\d\d?)
    (?: [:h] (?P<minute>\d\d) (?: :(?P<second>\d\d) (?:[.,]\d+|:\d\d\d)? )?
      | (?={_HALF}|\s*uhr) | h                            # 6 pm, 6 Uhr and 6h need no minutes
    )
    (?P<half>{_HALF})?
    (?: \s* (?:h|hrs?|uhr|l|lt|local) )?
    \s* (?P<utc> z | \(?(?:utc|gmt)\)? )?
    (?: (?P<sign>[-+−]) (?P<offset>
        [01]\d :? [0-5]\d                                 # +01:00 and +0100
      | (?(utc) \d\d? | (?(second) [01]\d | (?!) ))       # GMT+1 and 06:10:00+01, but not 06:10+1
      ) (?: \s* (?:\[[\w/+-]+\]|utc) )?                   # the zone's name may follow
    )?
    \s* (?P<next_day> \(?\+1d?\)? )?
    $""",
    re.IGNORECASE | re.VERBOSE,
)

_DATE = r"(?:\d+[-/.]\d+[-/.]\d+|\d{8}|\d\d?[- ]?[a-z]{3}[- ]?\d\d(?:\d\d)?)"
_AFTER_DIGITS = r"(?=\s*(?:[a-z(+−-].*)?$)"
_RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), spelling)
    for pattern, spelling in (
        (rf"^({_DATE}[ T]+|)(\d\d)(\d\d)(\d\d(?:\.\d+)?){_AFTER_DIGITS}", r"\1\2:\3:\4"),  # 061000Z
        (rf"^({_DATE}[ T]+|)(\d\d?)(\d\d){_AFTER_DIGITS}", r"\1\2:\3"),  # 610 and 0610+0200
        (rf"^({_DATE}[ T]+)(\d\d?)\.(\d\d)\.(\d\d)", r"\1\2:\3:\4"),  # 14-MAR-26 06.10.00
        (rf"^({_DATE},?[ T]+|)(\d\d?)\.(\d\d){_AFTER_DIGITS}", r"\1\2:\3"),  # 6.10 pm
        (rf"^({_DATE}[ T])(\d\d?)$", r"\1\2:00"),  # 2026-03-14 06
        (rf"^(\d\d?:\d\d(?::\d\d)?(?:{_HALF})?),? ({_DATE})$", r"\2 \1"),  # 06:10 14/03/2026
    )
]

_USUAL = re.compile(
    r"(?P<date>\d+[-/.]\d+[-/.]\d+)[ T](?P<clock>(?:[01]?\d|2[0-3])(?::[0-5]\d){1,2})", re.ASCII
)

_DASH = r"\s*(?:[-–—~〜～]|\b(?:to|bis|à)\b)\s*"  # noqa: RUF001
_RANGES = [
    re.compile(rf"(?P<start>{start}){_DASH}(?P<end>{end})(?: ?(?:h|hrs|uhr|시|時|时))?", re.IGNORECASE)
    for start, end in (
        (r"(.*[\sT])?\d\d?:\d\d", r"\d\d?:\d\d( ?\+1)?"),
        (r"(.*\s)?\d\d?:\d\d:\d\d", r"\d\d?:\d\d:\d\d"),
        (rf"(.*\s)?\d\d?([:.]\d\d)?{_HALF}", rf"\d\d?([:.]\d\d)?{_HALF}"),
        (r"\d\d?(:\d\d)?", rf"\d\d?(:\d\d)?{_HALF}"),
        (r"(.*\s)?\d\d?\.\d\d", r"\d\d?\.\d\d"),
        (r"(.*\s)?\d\d?h(\d\d)?", r"\d\d?h(\d\d)?"),
        (r"(.*\s)?\d{4}", r"\d{4}"),
        (r"\d\d?", r"\d\d?"),
        (r".*\s\d\d?:\d\d(:\d\d)?(?=\s)", r".*\s\d\d?:\d\d(:\d\d)?"),
    )
]


class Written(NamedTuple):
    """A cell, taken apart."""

    date: str
    clock: timedelta
    offset: timedelta | None = None
    length: timedelta | None = None
    """That of a range."""
    zone: ZoneInfo | None = None
    """That of a time without an offset, unless it is the terminal's own."""


def is_time(cell: str) -> bool:
    """Return whether a cell can only be a time. 610 could be a count."""
    return has_clock(cell) or bool(_match_range(cell))


def has_clock(cell: str) -> bool:
    return bool(_CLOCK.search(cell))


def without_clock(cell: str) -> str:
    """Return what stands before a cell's time of day, or the whole cell if it has none."""
    match = _CLOCK.search(cell)
    if match is None:
        return cell
    return re.sub(r"(?<=\d)[Tt]$| (at|um|à)$", "", cell[: match.start()].rstrip(" ,-_")).rstrip(",")


def parse_usual(cell: str) -> Written | None:
    """Return the parts of a cell such as 2026-03-14 06:10, or None for any other.

    Nearly all cells of a long table are so. They are no ranges, and have few different times of day.
    """
    match = _USUAL.fullmatch(cell)
    return Written(match["date"], _clock_in(match["clock"])) if match else None


@lru_cache(NAMES_CACHED)
def _clock_in(text: str) -> timedelta:
    hours, minutes, seconds = map(int, f"{text}:00".split(":")[:3])
    return timedelta(hours=hours, minutes=minutes, seconds=seconds)


def parse_moment(cell: str, last_hour: int = 24) -> Written:
    """Return the parts of a cell such as 06:10, 0610Z or 2026-03-14T06:10:00.250+01:00."""
    match = _CLOCK.search(_respelled(cell))
    if match is None:
        raise _not_a_time(cell)
    hour, minute, second = (int(match[part] or 0) for part in ("hour", "minute", "second"))
    if minute > 59 or second > 59 or hour > (12 if match["half"] else last_hour):
        raise _not_a_time(cell)
    if match["half"]:
        hour %= 12
        if "p" in match["half"].casefold():
            hour += 12
    clock = timedelta(hours=hour, minutes=minute, seconds=second)
    if match["next_day"]:
        clock += DAY
    day = without_clock(match.string)
    if match.start() and (":" in day or not re.search(r"\d", day)):  # as in 06:00/07:00, or -06:10
        raise _not_a_time(cell)
    return Written(day, clock, _offset(match))


def parse_range(cell: str) -> tuple[Written, Written] | None:
    """Return the start and the end of a cell such as 06:00 - 07:00, or None if it is no range."""
    match = _match_range(cell)
    if match is None:
        return None
    start, end = (parse_moment(re.sub(r"^(\d\d?)$", r"\1:00", match[part])) for part in ("start", "end"))
    if re.search(_HALF, match["end"], re.IGNORECASE) and not re.search(_HALF, match["start"], re.IGNORECASE):
        # In 1-2 pm and in 11-12 pm, the start is the last such time before the end.
        length = (end.clock - start.clock) % (DAY / 2) or DAY / 2
        start = start._replace(clock=(end.clock - length) % DAY)
    return start, end


def length_between(start: Written, end: Written) -> timedelta:
    """Return how long it is from a start to the next time of the end. 06:00 to 06:59 is an hour."""
    change_of_offset = (end.offset or timedelta()) - (start.offset or timedelta())
    seconds = (end.clock - start.clock - change_of_offset).seconds
    if _ends_one_second_early(seconds):  # 06:00:00 to 06:59:59
        seconds += 1
    elif _ends_one_minute_early(seconds):  # 06:00 to 06:59
        seconds += 60
    return timedelta(seconds=seconds) or DAY


def _ends_one_second_early(seconds: int) -> bool:
    return seconds % 60 == 59


def _ends_one_minute_early(seconds: int) -> bool:
    """Return whether a length is a minute short of 10 minutes, of 15, and so on."""
    return seconds > 300 and (seconds + 60) % 300 == 0


def _match_range(cell: str) -> re.Match[str] | None:
    for pattern in _RANGES:
        if match := pattern.fullmatch(cell):
            return match
    return None


def _respelled(cell: str) -> str:
    """Return a cell with colons in its time, which stands last."""
    if re.search(r"(?<![-+\d:])\d\d?:\d\d(:\d\d)?$", cell):  # the usual case
        return cell
    for pattern, spelling in _RESPELLINGS:
        respelled = pattern.sub(spelling, cell)
        if respelled != cell and _is_whole(respelled):
            return respelled
    return cell


def _is_whole(cell: str) -> bool:
    """Return whether a cell is a time with nothing before it but a date."""
    return has_clock(cell) and bool(re.fullmatch(f"{_DATE}?", without_clock(cell), re.IGNORECASE))


def _offset(match: re.Match[str]) -> timedelta | None:
    if not match["sign"]:
        return timedelta() if match["utc"] else None
    digits = match["offset"].replace(":", "")
    offset = timedelta(hours=int(digits[:2]), minutes=int(digits[2:] or 0))
    return offset if match["sign"] == "+" else -offset


def _not_a_time(cell: str) -> InputError:
    return InputError(f"'{cell}' is not a time of day.", "Write it like 06:10 or, for the next day, 01:10+1.")
