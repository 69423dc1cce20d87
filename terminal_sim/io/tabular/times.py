"""Times of day as people write them: alone or after a date, and as a moment or as a range."""

import re
from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from terminal_sim.io.tabular.dates import read_dates, refuse_serial
from terminal_sim.io.tabular.tables import Table
from terminal_sim.io.tabular.utc import says_utc

DAY = timedelta(1)

_HALF = r"\s*[ap]\.?m\.?"
_CLOCK = re.compile(
    rf"(?<![\d:])(?P<hour>\d\d?)(?:[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)?|(?={_HALF}))"
    rf"(?P<half>{_HALF})?\s*(?:(?P<offset>z|utc|[+-]\d\d:?\d\d)|(?P<next_day>\(?\+1\)?))?$",
    re.IGNORECASE,
)
_DASH = r"\s*(?:[-–]|\bto\b)\s*"
_RANGES = [
    re.compile(rf"(?P<start>{start}){_DASH}(?P<end>{end})", re.IGNORECASE)
    for start, end in (
        (r"(.*[\sT])?\d\d?:\d\d", r"\d\d?:\d\d"),
        (r"(.*\s)?\d\d?:\d\d:\d\d", r"\d\d?:\d\d:\d\d"),
        (rf"(.*\s)?\d\d?(:\d\d)?{_HALF}", rf"\d\d?(:\d\d)?{_HALF}"),
        (r"(.*\s)?\d{4}", r"\d{4}"),
        (r"\d\d?", r"\d\d?"),
        (r".*\s\d\d?:\d\d(:\d\d)?(?=\s)", r".*\s\d\d?:\d\d(:\d\d)?"),
    )
]
_MAY_HAVE_AN_OFFSET = re.compile(r".+[\sT]\d\d:\d\d-\d\d:\d\d")


class Written(NamedTuple):
    """A cell, taken apart."""

    date: str
    clock: timedelta
    offset: timedelta | None = None
    length: timedelta | None = None
    """Of a range."""


def is_time(cell: str) -> bool:
    """Whether a cell can only be a time. 610 could be a count."""
    return bool(_CLOCK.search(cell) or _match_range(cell))


def read_times(table: Table, column: str, *, bare_hours: bool = False) -> list[Written]:
    """A time without a date of its own takes that in the column `date`. With `bare_hours`, 6 is 06:00.

    Under a header that says UTC, a time without an offset of its own is in UTC.
    """
    cells = [re.sub(r"^(\d{1,4})\.0+$", r"\1", cell) for cell in table.cells(column)]
    distinct = set(cells)
    if (bare := set(filter(str.isdigit, distinct))) and not any(map(is_time, distinct)):
        if max(map(len, bare)) > 2:
            cells = [cell.zfill(4) if cell in bare else cell for cell in cells]
        elif bare_hours:
            cells = [f"{cell}:00" if cell in bare else cell for cell in cells]
    offsets = _cells_with_offsets(distinct)
    has_clocks = any(_CLOCK.search(cell) and without_clock(cell) for cell in distinct)

    def read(cell: str) -> Written:
        if not cell:
            raise ValueError("the time is missing. Fill it in, or delete the row if it is a total.")
        if cell not in offsets and (match := _match_range(cell)):
            return _range(match)
        if cell in offsets and "T" not in cell and len(offsets) == 1:
            raise ValueError(
                f"'{cell}' is a range or has a UTC offset. Write 06:00 - 07:00 or 06:00:00-07:00."
            )
        if has_clocks and re.fullmatch(r"\d+([-/.])\d+\1\d+", cell):  # spreadsheets leave out midnight
            return Written(cell, timedelta())
        return _moment(cell)

    beside = table.parse(table.cells("date"), without_clock)
    times = table.parse(cells, read)
    if any(time.offset is None for time in times) and says_utc(table):
        times = [time._replace(offset=time.offset or timedelta()) for time in times]
    return [time if time.date else time._replace(date=day) for time, day in zip(times, beside, strict=True)]


def dates_of(table: Table, times: Sequence[Written]) -> list[date]:
    return read_dates(table, [time.date for time in times])


def localised(day: date, time: Written, zone: ZoneInfo) -> datetime:
    """If the clocks skip the time, it is left as written."""
    written = datetime(day.year, day.month, day.day) + time.clock
    if time.offset is None:
        return written.replace(tzinfo=zone)
    return (written - time.offset).replace(tzinfo=UTC).astimezone(zone)


def is_skipped(local: datetime) -> bool:
    """Whether the clocks go forward past this time."""
    return local.astimezone(UTC).astimezone(local.tzinfo).time() != local.time()


def refuse_skipped(table: Table, times: Sequence[datetime]) -> None:
    for record, local in enumerate(times):
        if is_skipped(local):
            raise table.error(
                record, f"the clocks in {local.tzinfo} skip {local:%Y-%m-%d %H:%M}. Correct the time."
            )


def length_between(start: Written, end: Written) -> timedelta:
    """Of up to a day. 06:00 to 06:59 is an hour."""
    length = end.clock - start.clock - ((end.offset or timedelta()) - (start.offset or timedelta()))
    seconds = length.seconds
    seconds += 1 if seconds % 60 == 59 else 60 if seconds % 300 == 240 and seconds > 240 else 0
    return timedelta(seconds=seconds) or DAY


def without_clock(cell: str) -> str:
    return _CLOCK.sub("", cell).rstrip("Tt ,-_") if _CLOCK.search(cell) else cell


def _match_range(cell: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(cell) for pattern in _RANGES)), None)


def _range(match: re.Match[str]) -> Written:
    start, end = (_moment(re.sub(r"^(\d\d?)$", r"\1:00", match[part])) for part in ("start", "end"))
    return start._replace(length=length_between(start, end))


def _cells_with_offsets(cells: set[str]) -> set[str]:
    """In 2026-03-14 06:00-07:00, a range's end moves with its start, and a UTC offset stays."""
    doubtful = {cell for cell in cells if _MAY_HAVE_AN_OFFSET.fullmatch(cell)}
    clocks = {(cell[-11:-6], cell[-5:]) for cell in doubtful}
    starts, ends = ({pair[side] for pair in clocks} for side in (0, 1))
    return set() if 1 < len(starts) == len(ends) == len(clocks) else doubtful


def _moment(cell: str) -> Written:
    refuse_serial(cell)
    # 610 stands alone, and 0610 may follow a date. In 14 March 2026, the last part is no time.
    compact = re.sub(r"^(\d\d?)(\d\d)((?: ?\+1)?)$", r"\1:\2\3", cell)
    match = _CLOCK.search(re.sub(r"^(\d+[-/.]\d+[-/.]\d+ +\d\d)(\d\d)$", r"\1:\2", compact))
    hour, minute, second = (int(match[name] or 0) if match else 0 for name in ("hour", "minute", "second"))
    if match is None or max(minute, second) > 59 or hour > (12 if match["half"] else 24):
        raise ValueError(f"'{cell}' is not a time of day. Write it like 06:10 or, for the next day, 01:10+1.")
    if match["half"]:
        hour = hour % 12 + (12 if "p" in match["half"].lower() else 0)
    offset = None
    if text := match["offset"]:
        offset = timedelta() if text.isalpha() else datetime.strptime(text, "%z").utcoffset()
    clock = timedelta(days=bool(match["next_day"]), hours=hour, minutes=minute, seconds=second)
    return Written(without_clock(match.string), clock, offset)
