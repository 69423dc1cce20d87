"""Rows with one date and two times, which may lie on either side of midnight."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.airports import time_zone_of
from terminal_sim.io.flights.columns import is_header_of
from terminal_sim.io.flights.directions import ARRIVAL, DEPARTURE, MOVEMENT, TURNAROUND
from terminal_sim.io.profiles.words import is_blank
from terminal_sim.io.tabular.clocks import DAY, Written
from terminal_sim.io.tabular.tables import Table
from terminal_sim.io.tabular.times import read_times

SEEMING_HEAD_START = timedelta(hours=3)
"""By two clocks whose zones are not known, a flight to the west may land so long before it left."""


def with_arrivals_overnight(table: Table, terminal: Terminal) -> Table:
    """Returns the table with the days by which a row's arrival or departure lies after the row's date.

    A flight may land on the day after it left its origin, and an aircraft may stay the night.
    """
    if not {"sta", "std"} <= table.columns.keys():
        return table
    movements = table.cells(MOVEMENT)
    cells = zip(movements, *map(table.cells, ("sta", "std", "arrival_date")), strict=True)
    records = [
        record
        for record, (movement, sta, std, own_date) in enumerate(cells)
        if movement != DEPARTURE and not is_blank(sta) and not is_blank(std) and is_blank(own_date)
    ]
    if not records or (TURNAROUND not in movements and not is_header_of(table, "std", DEPARTURE)):
        return table
    timed = table.take(records).with_columns(date=[""] * len(records))
    arrivals_later = [""] * len(table)
    departures_later = [""] * len(table)
    origins = table.cells("origin")
    date_of = _whose_date(table)
    for record, sta, std in zip(records, read_times(timed, "sta"), read_times(timed, "std"), strict=True):
        if sta.date or max(sta.clock, std.clock) > DAY:  # the cells say so themselves
            continue
        if movements[record] == ARRIVAL:
            days = _days_under_way(std, sta, time_zone_of(origins[record]), terminal)
            is_day_of_arrival = date_of == ARRIVAL if date_of else "direction" in table.columns
            if days and not is_day_of_arrival:
                arrivals_later[record] = str(days)
        elif sta.clock > std.clock:
            if date_of == DEPARTURE:
                arrivals_later[record] = "-1"
            elif date_of == ARRIVAL:
                departures_later[record] = "1"
            else:
                cause = (
                    "this aircraft stays overnight. Is the row's day that of its arrival or its departure?"
                )
                table.ask(cause, ("date_of",), [ARRIVAL, DEPARTURE], record=record)
    landing_later = (cell not in ("", "-1") for cell in arrivals_later)
    if rows := table.rows_of(landing_later):
        table = table.noting(
            f"the dates are taken as those of leaving, so these flights arrive on a later day: row {rows}. "
            "If they are those of arriving, write 'date_of: arrival' in the import profile."
        )
    return table.with_columns(arrival_days_later=arrivals_later, departure_days_later=departures_later)


def days_later(table: Table) -> list[int]:
    """Returns how many days after its row's date each movement takes place."""
    cells = zip(table.cells("arrival_days_later"), table.cells("departure_days_later"), strict=True)
    return [int(arrival or departure or 0) for arrival, departure in cells]


def _whose_date(table: Table) -> str | None:
    if table.profile.date_of:
        return table.profile.date_of
    return next((own for own in (ARRIVAL, DEPARTURE) if is_header_of(table, "date", own)), None)


def _days_under_way(left: Written, landed: Written, origin: ZoneInfo | None, terminal: Terminal) -> int:
    """Returns the days from a flight's departure to its arrival, by the calendars of the two airports."""
    if left.offset is not None and landed.offset is not None:
        return -((landed.clock - landed.offset - left.clock + left.offset) // DAY)
    if landed.zone:  # both times are on one clock
        return int(landed.clock < left.clock)
    here = terminal.timezone if terminal.has_timezone else time_zone_of(terminal.airport)
    if origin is None or here is None:
        return int(landed.clock + SEEMING_HEAD_START < left.clock)
    # Summer time shifts the difference by up to an hour, so the one that makes the flight longest is taken.
    days = [datetime(2026, month, 15) for month in (1, 7)]
    ahead = max(day.replace(tzinfo=here) - day.replace(tzinfo=origin) for day in days)
    return -((landed.clock - left.clock + ahead) // DAY)
