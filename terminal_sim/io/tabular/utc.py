"""Tables that say, outside their times, that those are in UTC."""

import re

from terminal_sim.io.tabular.tables import Table

TIME_COLUMNS = ("std", "time", "start", "end", "date")

_UTC = re.compile(r"((?<![a-z])(utc|gmt|zulu)|(?<=time|date)(utc|gmt)|\(z\))(?![a-z])(?P<shift>.*[1-9])?")


def utc_in(text: str) -> re.Match[str] | None:
    """As a word, also of TimeUTC or utcTime, but not in Mgmt."""
    return _UTC.search(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text).casefold())


def says_utc(table: Table) -> bool:
    headers = [table.headers.get(column, "") for column in TIME_COLUMNS]
    found = {header: match for header in headers if (match := utc_in(header))}
    # UTC+1 may or may not follow summer time.
    if found and (any(one["shift"] for one in found.values()) or "local" in "".join(headers).casefold()):
        raise table.header_error(
            f"'{next(iter(found))}' leaves the times' offset in doubt",
            "If they are the terminal's local times, take UTC or GMT out of the header. "
            "Otherwise write the offset after each, as in 06:00Z or 06:00+01:00.",
        )
    return bool(found)
