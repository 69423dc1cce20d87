"""From a table or an SSIM file to the schedule of departures."""

import re
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path

from calibration.errors import InputError
from terminal_sim.domain.flights import Flight, flight_key
from terminal_sim.domain.layout import Layout
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.aircraft import AircraftTypes
from terminal_sim.io.flights.code_shares import find_code_shares
from terminal_sim.io.flights.columns import with_needed_columns
from terminal_sim.io.flights.departures import departures
from terminal_sim.io.flights.places import read_places, stage_kinds, with_place_columns
from terminal_sim.io.flights.schedule import dated
from terminal_sim.io.flights.seats import read_seats
from terminal_sim.io.flights.sectors import ask_about_unread_sectors, read_international
from terminal_sim.io.flights.ssim import read_ssim
from terminal_sim.io.flights.ssim_records import is_ssim
from terminal_sim.io.flights.statuses import ARRIVAL, CANCELLED, never_departed, read_statuses
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.questions import OpenQuestions
from terminal_sim.io.profiles.words import words_for
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.tables import MOST_FAULTS_LISTED, Table

EARLIEST_DELAY_MIN = -24 * 60
LONGEST_DELAY_MIN = 7 * 24 * 60

_BARE_NUMBER = re.compile(r"\d+[A-Z]?")


def read_flights(
    path: Path, layout: Layout, importer: Importer, days: Sequence[date], aircraft: Path
) -> tuple[list[Flight], Table, Table]:
    """Returns the departures, the table that they came from, and one that also lists the cancelled flights.

    `days` are those of a schedule without dates, and `aircraft` gives the seats that it lacks.
    """
    terminal = layout.terminal
    types = AircraftTypes(aircraft)
    table = departures(with_needed_columns(_read_rows(path, terminal, importer)), terminal, types)
    table, is_asked = ask_about_unread_sectors(table, layout)
    table = with_place_columns(table, terminal, reconsiders_skipped=is_asked)
    statuses = read_statuses(table)
    listed = table.with_columns(status=statuses)
    table = table.skipping((status == CANCELLED for status in statuses), "as cancelled")
    table = table.skipping((status == ARRIVAL for status in statuses if status != CANCELLED), "as arrivals")
    if not len(table):
        table.stop_if_open()
        raise InputError(f"{path}: every flight is cancelled, cargo or an arrival.", "Add a departure.")

    table, times = _dated_or_all_questions(table, layout, days, types)
    grounded = never_departed(table, times)
    rows = {row for row, flag in zip(table.rows, grounded, strict=True) if flag}
    statuses = [
        CANCELLED if row in rows else status for row, status in zip(listed.rows, statuses, strict=True)
    ]
    table = table.skipping(grounded, "as cancelled, since they never departed")
    flights, table = flights_in(table, _without(times, grounded), layout, types)
    return flights, table.noting_ignored(), listed.with_columns(status=statuses)


def _read_rows(path: Path, terminal: Terminal, importer: Importer) -> Table:
    words = words_for("flights")
    words = words.with_columns({kind: [kind] for kind in stage_kinds(terminal) if kind not in words.columns})
    if is_ssim(path):
        return read_ssim(path, words, importer, terminal)
    return read_table(path, words, importer)


def _dated_or_all_questions(
    table: Table, layout: Layout, days: Sequence[date], types: AircraftTypes
) -> tuple[Table, list[datetime]]:
    """Dates the rows. If that fails, the other columns still get their questions in the same run."""
    with table.going_on():
        return dated(table, layout.terminal, days)
    with table.going_on():
        read_seats(table, types)
    read_places(table, read_international(table, layout.terminal)[1], layout)
    raise OpenQuestions(table.reading.questions)


def flights_in(
    table: Table, times: list[datetime], layout: Layout, types: AircraftTypes
) -> tuple[list[Flight], Table]:
    """Returns a dated table's flights in order of schedule, and the table with its notices."""
    names = table.parse(list(zip(table.cells("airline"), table.cells("flight"), strict=True)), _name, "")
    table, code_shares = find_code_shares(table, names, times)
    table = table.skipping(code_shares, "as code shares of a flight that is counted")
    names = _without(names, code_shares)
    times = _without(times, code_shares)
    # After a fault in one of these, `read_places` stops, once it has asked its own questions.
    with table.going_on():
        table, seats, load_factors = read_seats(table, types)
    with table.going_on():
        delays_min = numbers(table, "delay_min", EARLIEST_DELAY_MIN, LONGEST_DELAY_MIN)
    table, international = read_international(table, layout.terminal)
    zones, allowed = read_places(table, international, layout)
    flights = [
        Flight(
            name=name,
            scheduled=times[record],
            delay_s=60 * delays_min[record] if delays_min[record] > 0 else 0,
            seats=seats[record],
            load_factor=load_factors[record],
            zone=zones[record],
            sector=layout.terminal.sectors[international[record]].id,
            allowed=allowed[record],
        )
        for record, name in enumerate(names)
    ]
    return _without_repeats(flights, table)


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
    firsts: dict[tuple[float, str], int] = {}
    repeats = []
    conflicts: dict[tuple[int, int], InputError] = {}
    for record, flight in enumerate(flights):
        first = firsts.setdefault((flight.scheduled_s, flight_key(flight.name)), record)
        repeats.append(first != record)
        if first != record and _BARE_NUMBER.fullmatch(flight.name):
            _ask_about_unread_airline(table, first, record)
        if flights[first]._replace(name=flight.name) != flight:
            cause = (
                f"{flight.name} at {flight.scheduled:%Y-%m-%d %H:%M} stands twice, with other details "
                f"in row {table.rows[first]}."
            )
            conflicts.setdefault(
                (table.rows[first], table.rows[record]), table.error(record, cause, "Remove one.")
            )
    for conflict in list(conflicts.values())[:MOST_FAULTS_LISTED]:
        table.report(conflict)
    return [flights[firsts[key]] for key in sorted(firsts)], table.skipping(repeats, "as repeats")
