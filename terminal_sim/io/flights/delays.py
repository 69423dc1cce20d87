"""How late the flights of a schedule are."""

import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

from calibration.errors import InputError
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.directions import are_arrivals
from terminal_sim.io.profiles.profile import DateOrder
from terminal_sim.io.profiles.proposer import says_utc
from terminal_sim.io.profiles.words import is_blank
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.clocks import DAY, Written
from terminal_sim.io.tabular.dates import parse_date
from terminal_sim.io.tabular.tables import MOST_FAULTS_LISTED, Table
from terminal_sim.io.tabular.times import localised, read_times

EARLIEST_DELAY_MIN = -24 * 60
LONGEST_DELAY_MIN = 7 * 24 * 60
UNDATED_MIDDLE_S = 6 * 3600
"""A time without a date lies within twelve hours of this delay: from 6 hours early to 18 hours late."""
DELAY_COLUMNS = ("delay_min", "ata", "eta")


def read_delays_s(table: Table, scheduled: Sequence[datetime], terminal: Terminal) -> list[float]:
    """Returns each flight's delay. An arrival's actual time comes first, then its estimate, then `delay_min`.

    Only an arrival can be early.
    """
    arrivals = are_arrivals(table)
    stated_s = [60 * own for own in numbers(table, "delay_min", EARLIEST_DELAY_MIN, LONGEST_DELAY_MIN)]
    delays_s = [
        0 if math.isnan(own_s) or (own_s < 0 and not is_arrival) else own_s
        for own_s, is_arrival in zip(stated_s, arrivals, strict=True)
    ]
    untimed = [record for record, is_arrival in enumerate(arrivals) if is_arrival]
    for column in ("ata", "eta"):
        cells = table.cells(column)
        records = [record for record in untimed if not is_blank(cells[record])]
        untimed = [record for record in untimed if is_blank(cells[record])]
        for record, time in zip(records, _written(table.take(records), column), strict=True):
            likely_s = UNDATED_MIDDLE_S if math.isnan(stated_s[record]) else stated_s[record]
            try:
                delays_s[record] = _delay_s(
                    time, scheduled[record], terminal.timezone, likely_s, table.date_order
                )
            except InputError as error:
                if len(table.reading.questions) < MOST_FAULTS_LISTED:
                    cause = f"'{cells[record]}' under '{table.headers.get(column, column)}' {error.cause}"
                    table.report(table.error(record, cause, error.remedy))
    return delays_s


def _written(table: Table, column: str) -> list[Written]:
    """Returns a column's times, in the zone that its header names or else in that of the others."""
    if not len(table):
        return []
    times = read_times(table.with_columns(date=[""] * len(table)), column)
    header = table.headers.get(column, "")
    if says_utc([header]):
        return [time._replace(offset=time.offset or timedelta()) for time in times]
    return [time._replace(zone=None) for time in times] if "local" in header.casefold() else times


def _delay_s(
    time: Written, scheduled: datetime, zone: ZoneInfo, likely_s: float, order: DateOrder | None
) -> float:
    """Returns the delay that a time stands for. Of the days that it may lie on, the likeliest is taken."""
    if time.date:
        days = _readings(time.date, order)
        likely_s = 0
    else:
        near = (scheduled + timedelta(seconds=likely_s)).date()
        days = [near + DAY * shift for shift in (-2, -1, 0, 1)]
    if not days:
        raise InputError("has no valid date.", "Write it like 2026-03-14 06:10.")
    scheduled_s = scheduled.timestamp()
    delays_s = [localised(day, time, zone).timestamp() - scheduled_s for day in days]
    delay_s = min(delays_s, key=lambda own_s: abs(own_s - likely_s))
    if not EARLIEST_DELAY_MIN <= delay_s / 60 <= LONGEST_DELAY_MIN:
        cause = f"is over a day before the scheduled {scheduled:%Y-%m-%d %H:%M}, or over a week after it."
        raise InputError(cause, "Correct it, or leave it empty.")
    return delay_s


@cache
def _readings(cell: str, order: DateOrder | None) -> list[date]:
    """Returns the dates that a cell such as 03/04/2026 may stand for."""
    days = set()
    orders: list[DateOrder] = [order] if order else ["day-first", "month-first"]
    for own in orders:
        with suppress(ValueError):
            days.add(parse_date(cell, own))
    return sorted(days)
