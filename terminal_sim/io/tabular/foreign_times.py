"""Tables whose times cannot be put on the terminal's clock are refused.

Times without an offset are the terminal's own, so a table must not say otherwise in words.
"""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from calibration.errors import InputError
from terminal_sim.domain.offsets import ADD_TIMEZONE, require_one_clock
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.tabular.tables import Table, skip_option, squeeze
from terminal_sim.io.tabular.times import Written
from terminal_sim.io.tabular.utc import TIME_COLUMNS, utc_in

_SHIFTED = re.compile(r"\b(?:UTC|GMT) ?([-+−]) ?(\d\d?)(?::?(\d\d))?\b", re.IGNORECASE)
_ABBREVIATION = re.compile(r"\b(?:[ECMP][SD]T|[CEW]ES?T|AE[SD]T|NZ[SD]T|BST|IST|JST|KST|HKT|MSK)\b")
_PLACE = re.compile(r"\b(?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific|US)/[\w/-]+")
_BESIDE_THE_POINT = re.compile(
    r"\bnot (in )?\w+|\b(exported|generated|created|printed|updated|downloaded|issued|as of)\b"
    r".{0,40}?\d:\d\d\S*( [ap]m)?( \S+)?",
    re.IGNORECASE,
)
"""A denial, or the time at which the file was made."""


def refuse_foreign_times(
    table: Table, times: Sequence[Written], terminal: Terminal, *, flights_have_offsets: bool
) -> None:
    """Refuse a table whose times may be on another clock than the rest of the study."""
    if any(time.offset is None for time in times):
        _refuse_other_zones(table, times, terminal)

    def require(has_offset: bool) -> None:
        require_one_clock(
            terminal, "this time", has_offset=has_offset, flights_have_offsets=flights_have_offsets
        )

    if not terminal.has_timezone:
        table.parse(have_offsets(table, times), require)


def have_offsets(table: Table, times: Sequence[Written]) -> list[bool]:
    """Return for each time whether it has an offset from UTC, or the table's title or notes say UTC."""
    says_utc = any(utc_in(_BESIDE_THE_POINT.sub("", text)) for text in table.asides.values())
    return [says_utc or time.offset is not None for time in times]


def _refuse_other_zones(table: Table, times: Sequence[Written], terminal: Terminal) -> None:
    """Look in the title, the notes, the times' headers and a column of time zones."""
    zone = terminal.timezone
    headers = [table.headers.get(column, "") for column in TIME_COLUMNS]
    for row, text in [*table.asides.items(), *((table.header_row, header) for header in headers)]:
        speaks_of_time = text in headers or bool(re.search(r"\btime(s|zone)?\b", text, re.IGNORECASE))
        if _names_another(_BESIDE_THE_POINT.sub("", text), zone, abbreviated=speaks_of_time):
            raise InputError(
                f"{table.path}, row {row}: '{text}' names another time zone, "
                + _remedy(terminal, "delete the zone's name")
            )
    for header, cells in table.others:
        if squeeze(header) in ("timezone", "tz"):
            # A row's own UTC+1 is exact, so it may not stand for a zone with summer time.
            named = set(cells) - {zone.key}
            foreign = {one for one in named if utc_in(one) or _names_another(one, zone, abbreviated=True)}
            for record, cell in enumerate(cells):
                if cell in foreign and times[record].offset is None:
                    remedy = _remedy(terminal, f"pass {skip_option(header)}")
                    raise table.error(record, f"'{header}' says {cell}, {remedy}")


def _remedy(terminal: Terminal, if_right: str) -> str:
    if not terminal.has_timezone:
        return f"but terminal.yaml has no 'timezone'. {ADD_TIMEZONE}"
    return (
        f"but times without an offset are read in {terminal.timezone}, the terminal's 'timezone'. "
        f"If that is right, {if_right}. If not, write them like 06:00Z or 06:00+01:00."
    )


def _names_another(text: str, zone: ZoneInfo, *, abbreviated: bool) -> bool:
    """CET and UTC+1 may stand for Zurich all year, but UTC never follows London's summer time.

    Abbreviations count only if asked for, since IST and MST are airports too.
    """
    own = _seasons(zone)
    offsets = [season.utcoffset() for season in own]
    shifts = {
        timedelta(hours=int(hours), minutes=int(minutes or 0)) * (1 if sign == "+" else -1)
        for sign, hours, minutes in _SHIFTED.findall(text)
    }
    names = set(_ABBREVIATION.findall(text) if abbreviated else ())
    return (
        bool(utc_in(_SHIFTED.sub("", text)) and any(offsets))
        or not shifts.issubset(offsets)
        or not names.issubset(season.tzname() for season in own)
        or any(_differs(place, zone) for place in _PLACE.findall(text))
    )


def _differs(place: str, zone: ZoneInfo) -> bool:
    try:
        return _seasons(ZoneInfo(place)) != _seasons(zone)
    except (KeyError, OSError, ValueError):  # such as Asia/Pacific
        return False


def _seasons(zone: ZoneInfo) -> list[datetime]:
    return [datetime(2026, month, 15, tzinfo=zone) for month in (1, 7)]
