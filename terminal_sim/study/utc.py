"""Tables that say, outside their times, that those are in UTC."""

import re
from zoneinfo import ZoneInfo

from terminal_sim.study.tables import Table, squeeze

TIME_COLUMNS = ("std", "time", "start", "end", "date")

_UTC = re.compile(r"(?<!o)(utc|gmt|zulu|\(z\))(?P<shift>.*[1-9])?", re.IGNORECASE)
"""Also within a word, as in TimeUTC, but not in OutCount."""


def refuse_zone_column(table: Table, zone: ZoneInfo) -> None:
    """A column of time zones is not read, so it must not say UTC of a terminal that lies elsewhere."""
    for header, cells in table.others:
        for record, cell in enumerate(cells) if squeeze(header) in ("timezone", "tz") else ():
            if _UTC.search(cell) and cell != zone.key:
                raise table.error(
                    record,
                    f"'{header}' says {cell}, but times without an offset are read in {zone}. Write the "
                    f'offset after each time, as in 06:00Z or 06:00+01:00, and pass --skip "{header}".',
                )


def says_utc(table: Table) -> bool:
    headers = [table.headers.get(column, "") for column in TIME_COLUMNS]
    found = list(filter(None, map(_UTC.search, headers)))
    # UTC+1 may or may not follow summer time.
    if found and (any(one["shift"] for one in found) or "local" in "".join(headers).casefold()):
        raise table.header_error(
            f"'{found[0].string}' leaves the times' offset in doubt",
            "If they are the terminal's local times, take UTC or GMT out of the header. "
            "Otherwise write the offset after each, as in 06:00Z or 06:00+01:00.",
        )
    return bool(found)
