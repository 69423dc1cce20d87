"""A terminal without a time zone cannot compare local times with times that have an offset from UTC.

Its study must therefore write all its times as the schedule does: with an offset, or without.
"""

from collections.abc import Iterable
from datetime import datetime, time

from calibration.errors import InputError
from terminal_sim.domain.terminal import Terminal

ADD_TIMEZONE = "Add the airport's, as in 'timezone: Europe/Zurich' or 'timezone: America/New_York'."


def require_one_clock(terminal: Terminal, what: str, *, has_offset: bool, flights_have_offsets: bool) -> None:
    """Refuse a time, which the message calls `what`, if it cannot be compared with the flights'."""
    if terminal.has_timezone or has_offset == flights_have_offsets:
        return
    local = "in local time"
    in_utc = "in UTC or at an offset from it"
    own = in_utc if has_offset else local
    others = in_utc if flights_have_offsets else local
    raise InputError(
        f"{what} is {own}, the flights are {others}, and terminal.yaml has no 'timezone' that links the two.",
        ADD_TIMEZONE,
    )


def require_one_clock_for(
    terminal: Terminal, what: str, times: Iterable[time | datetime | None], *, flights_have_offsets: bool
) -> None:
    """Do the same for times from a YAML file."""
    for when in times:
        if when is not None:
            has_offset = when.tzinfo is not None
            require_one_clock(
                terminal, what, has_offset=has_offset, flights_have_offsets=flights_have_offsets
            )


def require_own_times_on_one_clock(terminal: Terminal, *, flights_have_offsets: bool) -> None:
    """Do the same for the terminal's opening hours, and for the end of its early flights."""
    for facility in terminal.facilities:
        times = [when for window in facility.open or () for when in (window.start, window.end)]
        what = f"an opening time of {facility.id}"
        require_one_clock_for(terminal, what, times, flights_have_offsets=flights_have_offsets)
    if terminal.demand.show_up_early:
        require_one_clock(
            terminal, "'early_until'", has_offset=False, flights_have_offsets=flights_have_offsets
        )
