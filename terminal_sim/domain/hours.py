"""When facilities are open, and with how many servers."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import Annotated, Any, Literal, NamedTuple, Self
from zoneinfo import ZoneInfo

from pydantic import Field, PlainValidator, model_validator

from calibration.errors import InputError
from terminal_sim.domain.clock import moment_s
from terminal_sim.domain.values import Frozen, spelling

MAX_SERVERS = 100_000

Servers = Annotated[int, Field(ge=0, le=MAX_SERVERS)]


def _read_time(value: Any) -> time | datetime:
    text = str(value).strip()
    try:
        if re.fullmatch(r"\d{1,2}:\d\d(:\d\d)?", text):
            return time() if text == "24:00" else time(*map(int, text.split(":")))  # type: ignore[arg-type]
        if re.match(r"\d{4}-\d\d-\d\d[ T]\d\d:", text):
            return datetime.fromisoformat(text)
    except ValueError:
        pass
    raise InputError(f"'{text}' is not a time.", "Write 06:00 for every day, or 2026-03-14 06:00 for one.")


When = Annotated[time | datetime, PlainValidator(_read_time)]


class Within(Frozen):
    """A span that recurs daily or has dates. Without an end it runs to midnight or, if dated, for good."""

    start: When | None = Field(default=None, alias="from")
    """When it begins, as `"04:00"` for every day or as `2026-03-14 04:00` for one."""
    end: When | None = Field(default=None, alias="to")
    """When it ends, written in the same way. A daily window may run past midnight."""

    @model_validator(mode="after")
    def _ends_agree(self) -> Self:
        if self.start is None or self.end is None:
            return self
        if isinstance(self.start, datetime) != isinstance(self.end, datetime):
            raise InputError("one of 'from' and 'to' has a date and the other none.", "Date both or neither.")
        if isinstance(self.start, datetime) and isinstance(self.end, datetime):
            has_offsets = self.start.tzinfo and self.end.tzinfo
            start, end = (
                when if has_offsets else when.replace(tzinfo=None) for when in (self.start, self.end)
            )
            if end <= start:
                raise InputError("'to' is not after 'from'.", "Put the later time in 'to'.")
        elif self.start == self.end != time():
            raise InputError("'from' and 'to' are the same.", "Leave both out to mean all day.")
        return self

    def spans_s(self, days: Sequence[date], zone: ZoneInfo) -> Iterator[tuple[float, float]]:
        """Yields the window's occurrences that start on these days. A daily one may run past midnight."""
        if isinstance(self.start, time) or isinstance(self.end, time):
            start, end = (when if isinstance(when, time) else time() for when in (self.start, self.end))
            for day in days:
                last_day = day if end > start else day + timedelta(1)
                yield (
                    moment_s(datetime.combine(day, start), zone),
                    moment_s(datetime.combine(last_day, end), zone),
                )
        else:
            yield (
                moment_s(self.start, zone) if self.start else float("-inf"),
                moment_s(self.end, zone) if self.end else float("inf"),
            )


class Window(Within):
    """A span of time in which a facility is open."""

    servers: Servers | None = None
    """How many desks or lanes are open. By default all of them are."""


class Retiming(NamedTuple):
    """For a while, a facility's service time becomes `service_s` + `factor` times what it was."""

    facility: str
    start_s: float
    end_s: float
    service_s: float
    factor: float


class GroupRetiming(NamedTuple):
    """Those who belong to any of the groups take `factor` times as long at a facility, at all times."""

    facility: str
    groups: tuple[str, ...]
    factor: float


class Barrier(NamedTuple):
    """Closes the link between two areas for a while."""

    link: frozenset[str]
    start_s: float
    end_s: float


class Opening(NamedTuple):
    """A facility's servers for a while, as its own hours or an opening plan give them."""

    facility: str
    start_s: float
    end_s: float
    servers: int
    only_where_closed: bool = False
    for_scenario: str = ""
    """The scenario, or several joined by +, whose changes the number already allows for."""


def is_among(scenario: str, joined: str) -> bool:
    """Return whether a scenario's name is one of several that are joined by +."""
    return f"+{spelling(scenario)}+" in f"+{spelling(joined)}+"


type Effect = Literal["set", "set while open", "resize", "limit"]


class Override(NamedTuple):
    """What a scenario does to servers for a while."""

    facilities: tuple[str, ...]
    """There are several only if they have a limit in common."""
    start_s: float
    end_s: float
    servers: int
    effect: Effect
    scenario: str
