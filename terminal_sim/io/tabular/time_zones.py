"""Whether a table's times can be put on the terminal's clock.

Times without an offset are in the profile's time zone, and otherwise in the terminal's. So a file that names
another zone is a question.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo, available_timezones

from calibration.errors import InputError, Place
from terminal_sim.domain.offsets import ADD_TIMEZONE, require_one_clock
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.profiles.profile import LOCAL
from terminal_sim.io.profiles.proposer import TIME_COLUMNS, zones_named
from terminal_sim.io.profiles.words import common_pattern
from terminal_sim.io.tabular.clocks import Written
from terminal_sim.io.tabular.tables import Table


def require_known_zone(
    table: Table, times: Sequence[Written], terminal: Terminal, *, flights_have_offsets: bool
) -> None:
    """Asks about a table that names another zone, and refuses times on another clock than the flights."""
    if table.profile.timezone is None and any(time.offset is None for time in times):
        _ask_for_zone(table, terminal)
    if terminal.has_timezone:
        return
    has_offsets = have_offsets(table, times)
    for has_offset in set(has_offsets):
        try:
            require_one_clock(
                terminal, "this time", has_offset=has_offset, flights_have_offsets=flights_have_offsets
            )
        except InputError as error:
            raise table.error(has_offsets.index(has_offset), error.cause, error.remedy) from None


def have_offsets(table: Table, times: Sequence[Written]) -> list[bool]:
    """Returns for each time whether it has an offset from UTC, of its own or from the table."""
    says_utc = table.profile.timezone is None and any(zone == "UTC" for _, _, zone in _zones_in(table))
    return [says_utc or table.timezone is not None or time.offset is not None for time in times]


def _ask_for_zone(table: Table, terminal: Terminal) -> None:
    for row, text, zone in _zones_in(table):
        # Beside the times themselves, UTC+1 may be meant exactly, also in summer.
        may_be_exact = row not in table.asides and re.match("UTC[-+]", zone)
        if _stands_for(zone, terminal.timezone, all_year=bool(may_be_exact)):
            continue
        cause = f"'{text}' names another time zone"
        if not terminal.has_timezone:
            raise InputError(
                f"{cause}, but terminal.yaml has no 'timezone'.", ADD_TIMEZONE, Place(table.path, row)
            )
        is_exact = re.fullmatch(r"UTC([-+]\d\d?(:?00)?)?", zone) or (
            zone in available_timezones() and "/" in zone
        )
        table.ask(
            f"{cause} than the terminal's, {terminal.timezone}. In which zone are the file's times?",
            ("timezone",),
            choices=list(dict.fromkeys([zone if is_exact else "UTC", LOCAL, "a name like Europe/Zurich"])),
            proposed=zone if zone == "UTC" or (is_exact and "/" in zone) else None,
            row=row,
        )
        return


def _zones_in(table: Table) -> Iterator[tuple[int, str, str]]:
    """Yields the row, text and name of each zone in a title, a note, a time's header or a column of zones."""
    for row, text in table.asides.items():
        speaks_of_time = bool(re.search(r"(?i)\btime(s|zone)?\b", text))
        yield from ((row, text, zone) for zone in zones_named(text, abbreviated=speaks_of_time))
    for header in (table.headers.get(column, "") for column in TIME_COLUMNS):
        yield from ((table.header_row, header, zone) for zone in zones_named(header, abbreviated=True))
    for header, cells in table.others:
        for cell in dict.fromkeys(cells) if common_pattern("zone_headers").fullmatch(header) else ():
            row = table.rows[cells.index(cell)]
            yield from ((row, f"{header}: {cell}", zone) for zone in zones_named(cell, abbreviated=True))


def _stands_for(name: str, zone: ZoneInfo, *, all_year: bool) -> bool:
    """Returns whether a name may mean a zone, as CET may mean Zurich. UTC never means London."""
    seasons = _seasons(zone)
    offsets = [season.utcoffset() for season in seasons]
    if name == "UTC":
        return not any(offsets)
    if shift := re.fullmatch(r"UTC([-+])(\d\d?):?(\d\d)?", name):
        offset = timedelta(hours=int(shift[2]), minutes=int(shift[3] or 0))
        offset = offset if shift[1] == "+" else -offset
        return {offset} == set(offsets) if all_year else offset in offsets
    if "/" in name:  # Asia/Pacific is no zone at all
        return name not in available_timezones() or _seasons(ZoneInfo(name)) == seasons
    return name in [season.tzname() for season in seasons]


def _seasons(zone: ZoneInfo) -> list[datetime]:
    return [datetime(2026, month, 15, tzinfo=zone) for month in (1, 7)]
