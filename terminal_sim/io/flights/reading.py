"""From a table or an SSIM file to the schedule of flights."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from calibration.errors import InputError, Message
from terminal_sim.domain.flights import Flight, FlightId
from terminal_sim.domain.layout import Layout
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.aircraft import AircraftTypes
from terminal_sim.io.flights.code_shares import find_code_shares
from terminal_sim.io.flights.columns import with_needed_columns
from terminal_sim.io.flights.delays import read_delays_s
from terminal_sim.io.flights.directions import ARRIVAL, DEPARTURE, MOVEMENT, are_arrivals
from terminal_sim.io.flights.passenger_flights import passenger_flights
from terminal_sim.io.flights.places import read_places, with_facilities, with_place_columns
from terminal_sim.io.flights.schedule import dated
from terminal_sim.io.flights.seats import read_connecting, read_seats
from terminal_sim.io.flights.sectors import read_sectors, with_sector_column
from terminal_sim.io.flights.ssim import read_ssim
from terminal_sim.io.flights.ssim_records import is_ssim
from terminal_sim.io.flights.statuses import CANCELLED, never_operated, read_statuses
from terminal_sim.io.flights.traits import read_trait_shares
from terminal_sim.io.flights.usual_words import schedule_words
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.questions import OpenQuestions, column_setting
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.tables import MOST_FAULTS_LISTED, Table

_BARE_NUMBER = re.compile(r"\d+[A-Z]?")


class Schedule(NamedTuple):
    flights: list[Flight]
    """In the order of their scheduled times."""
    table: Table
    """It has a record for each of the flights, in the same order."""
    listed: Table
    """It also has the cancelled flights, and its rows are not dated."""


def read_flights(
    path: Path, layout: Layout, importer: Importer, days: Sequence[date], aircraft: Path
) -> Schedule:
    """Returns the flights that bring the terminal passengers.

    `days` are those of a schedule without dates, and `aircraft` gives the seats that it lacks.
    """
    terminal = layout.terminal
    types = AircraftTypes(aircraft)
    table = passenger_flights(with_needed_columns(read_rows(path, terminal, importer)), terminal, types)
    table, is_asked = with_sector_column(table, layout)
    table = with_place_columns(table, terminal, reconsiders_skipped=is_asked)
    statuses = read_statuses(table)
    listed = table
    reason = "as cancelled or diverted" if any(are_arrivals(table)) else "as cancelled"
    table = table.skipping((status == CANCELLED for status in statuses), reason)
    table = table.skipping((status == ARRIVAL for status in statuses if status != CANCELLED), "as arrivals")
    if not len(table):
        table.stop_if_open()
        raise _without_flights(table, terminal)

    table, times = _dated_or_all_questions(table, layout, days, types)
    grounded = never_operated(table, times)
    cancelled = set(compress(movement_keys(table), grounded))
    statuses = [
        CANCELLED if key in cancelled else status
        for key, status in zip(movement_keys(listed), statuses, strict=True)
    ]
    verb = "operated" if terminal.has_arrivals else "departed"
    table = table.skipping(grounded, f"as cancelled, since they never {verb}")
    flights, table = flights_in(table, _without(times, grounded), layout, types)
    table = _noting_missing_direction(table, terminal)
    return Schedule(flights, table.noting_ignored(), listed.with_columns(status=statuses))


def movement_keys(table: Table) -> list[tuple[int, str]]:
    """Returns each record's row and direction, since one row may hold an arrival and a departure."""
    return list(zip(table.rows, table.cells(MOVEMENT), strict=True))


def read_rows(path: Path, terminal: Terminal, importer: Importer) -> Table:
    words = schedule_words(terminal)
    if is_ssim(path):
        return read_ssim(path, words, importer, terminal)
    return read_table(path, words, importer)


def _without_flights(table: Table, terminal: Terminal) -> InputError:
    if not terminal.has_arrivals:
        return InputError(
            f"{table.path}: every flight is cancelled, cargo or an arrival.", "Add a departure."
        )
    if terminal.has_departures:
        return InputError(f"{table.path}: every flight is cancelled or cargo.", "Add one with passengers.")
    remedy = Message(
        "Add an arrival. If these are arrivals, pass {}.",
        column_setting("sta", table.headers.get("std", "ITS HEADER")),
    )
    cause = (
        f"{table.path}: every flight is cancelled, cargo or a departure, and the terminal has only arrivals."
    )
    return InputError(cause, remedy)


def _noting_missing_direction(table: Table, terminal: Terminal) -> Table:
    directions = set(table.cells(MOVEMENT))
    if not terminal.has_arrivals or not terminal.has_departures or len(directions) != 1:
        return table
    lacking = DEPARTURE if ARRIVAL in directions else ARRIVAL
    return table.noting(
        f"no flight is {'an' if lacking == ARRIVAL else 'a'} {lacking}, though the terminal has passengers "
        f"for {lacking}s. List both in this one table, with a column 'direction'."
    )


def _dated_or_all_questions(
    table: Table, layout: Layout, days: Sequence[date], types: AircraftTypes
) -> tuple[Table, list[datetime]]:
    """Dates the rows. If that fails, the other columns still get their questions in the same run."""
    with table.going_on():
        return dated(table, layout.terminal, days)
    with table.going_on():
        read_seats(table, types)
    read_sectors(table, layout)
    read_places(table, layout.terminal)
    raise OpenQuestions(table.reading.questions)


def flights_in(
    table: Table, times: list[datetime], layout: Layout, types: AircraftTypes
) -> tuple[list[Flight], Table]:
    """Returns a dated table's flights in order of schedule, and their records with the table's notices."""
    terminal = layout.terminal
    names = table.parse(list(zip(table.cells("airline"), table.cells("flight"), strict=True)), _name, "")
    table, code_shares = find_code_shares(table, names, times)
    table = table.skipping(code_shares, "as code shares of a flight that is counted")
    names = _without(names, code_shares)
    times = _without(times, code_shares)
    with table.going_on():
        table, seats, load_factors = read_seats(table, types)
        table, connecting = read_connecting(table, seats, load_factors, terminal.demand.load_factor)
    with table.going_on():
        delays_s = read_delays_s(table, times, terminal)
    with table.going_on():
        table, trait_shares = read_trait_shares(table, terminal)
    table, sectors = read_sectors(table, layout)
    zones, gates, limits = read_places(table, terminal)
    table.stop_if_open()
    flights = [
        Flight(
            name=names[record],
            scheduled=times[record],
            delay_s=delays_s[record],
            seats=seats[record],
            load_factor=load_factors[record],
            zone=zones[record],
            sector=sectors[record],
            allowed=frozenset(),
            direction=ARRIVAL if is_arrival else DEPARTURE,
            gate=gates[record],
            connecting=connecting[record],
            trait_shares=trait_shares[record],
        )
        for record, is_arrival in enumerate(are_arrivals(table))
    ]
    return _without_repeats(with_facilities(table, flights, limits, layout), table)


def _name(cells: tuple[str, str]) -> str:
    airline, number = cells
    if not number:
        raise InputError("the flight has no name.", "Fill it in.")
    number = re.sub(r"^(\d+)\.0$", r"\1", number)
    return f"{airline} {number}".strip() if _BARE_NUMBER.fullmatch(number) else number


def _without[T](values: list[T], flags: list[bool]) -> list[T]:
    return [value for value, flag in zip(values, flags, strict=True) if not flag]


def _ask_about_unread_airline(table: Table, first: int, record: int) -> None:
    """Two rows with one bare number and one time may be the flights of two airlines."""
    headers = [
        header
        for header, cells in table.others
        if header and cells[first] != cells[record] and not re.search(r"\d\d|^\d*$", cells[record])
    ]
    if headers:
        cause = f"row {table.rows[first]} has the same flight number and time, but may be another airline's."
        table.ask_column(cause, "airline", headers, record=record)


def _without_repeats(flights: list[Flight], table: Table) -> tuple[list[Flight], Table]:
    """Counts a repeated row once, and refuses two different rows for one flight and time."""
    firsts: dict[FlightId, int] = {}
    repeats = []
    conflicts: dict[tuple[int, int], InputError] = {}
    for record, flight in enumerate(flights):
        first = firsts.setdefault(flight.id, record)
        repeats.append(first != record)
        if first == record:
            continue
        if _BARE_NUMBER.fullmatch(flight.name):
            _ask_about_unread_airline(table, first, record)
        if flights[first]._replace(name=flight.name, gate=flight.gate) != flight:
            cause = (
                f"{flight.name} at {flight.scheduled:%Y-%m-%d %H:%M} stands twice, with other details "
                f"in row {table.rows[first]}."
            )
            conflicts.setdefault(
                (table.rows[first], table.rows[record]), table.error(record, cause, "Remove one.")
            )
    for conflict in list(conflicts.values())[:MOST_FAULTS_LISTED]:
        table.report(conflict)
    records = [firsts[key] for key in sorted(firsts)]
    notices = table.skipping(repeats, "as repeats").notices
    return [flights[record] for record in records], replace(table.take(records), notices=notices)
