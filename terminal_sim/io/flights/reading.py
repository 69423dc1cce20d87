"""The schedule of departures."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any

from terminal_sim.domain.flights import Flight, flight_key
from terminal_sim.domain.layout import Layout
from terminal_sim.domain.values import spelling
from terminal_sim.domain.zones import allowed_facilities, require_route, zone_named
from terminal_sim.io.flights.departures import departures
from terminal_sim.io.flights.schedule import dated
from terminal_sim.io.flights.seats import read_seats
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.words import words_for
from terminal_sim.io.tabular.cells import numbers, yes_or_no
from terminal_sim.io.tabular.dates import with_date
from terminal_sim.io.tabular.tables import Table, is_blank, read_table


def read_flights(
    path: Path, layout: Layout, importer: Importer, days: Sequence[date], aircraft: Path
) -> tuple[list[Flight], Table, Table]:
    """Return the departures, the table that they came from, and one that also has the cancelled flights.

    `days` are those of a schedule without dates, and `aircraft` gives the seats that it lacks.
    """
    terminal = layout.terminal
    words = words_for("flights")
    limits = {
        stage.process: [stage.process] for stage in terminal.stages if stage.process not in words.columns
    }
    table = read_table(path, words.with_columns(limits), importer)
    for group in (["flight"], ["std", "date"], ["seats", "aircraft", "passengers"]):
        table.require(*group)
    if "std" not in table.columns and ":" in table.cells("date")[0]:
        table = table.with_columns(std=table.cells("date"))
    table.require("std")
    operating, listed = departures(with_date(table), terminal)
    flights, table = flights_in(*dated(operating, terminal, days), layout, aircraft)
    return flights, table, listed


def flights_in(
    table: Table, times: list[datetime], layout: Layout, aircraft: Path
) -> tuple[list[Flight], Table]:
    """Return a dated table's flights in order of schedule, and the table with its notices."""
    terminal = layout.terminal
    table, seats, load_factors = read_seats(table, aircraft)
    delays_min = numbers(table, "delay_min", -1440, 7 * 1440)
    international = yes_or_no(table, "international", yes=("i", "int", "intl"), no=("d", "dom", "domestic"))
    zones = table.parse(table.cells("zone"), lambda cell: zone_named(_filled(cell), terminal))
    allowed = _allowed(table, zones, international, layout)

    flights: dict[tuple[float, str], tuple[int, Flight]] = {}
    repeats = []
    for record, (airline, number) in enumerate(
        zip(table.cells("airline"), table.cells("flight"), strict=True)
    ):
        if not number:
            raise table.error(record, "the flight has no name. Fill it in.")
        number = re.sub(r"^(\d+)\.0$", r"\1", number)
        flight = Flight(
            name=f"{airline} {number}".strip() if number.isdigit() else number,
            scheduled=times[record],
            delay_s=60 * delays_min[record] if delays_min[record] > 0 else 0,
            seats=seats[record],
            load_factor=load_factors[record],
            zone=zones[record],
            international=international[record],
            allowed=allowed[record],
        )
        first, known = flights.setdefault((flight.scheduled_s, flight_key(flight.name)), (record, flight))
        if known._replace(name=flight.name) != flight:
            raise table.error(
                record,
                f"{flight.name} at {flight.scheduled:%Y-%m-%d %H:%M} stands twice, with other details "
                f"in row {table.rows[first]}. Remove one.",
            )
        repeats.append(first != record)
    table = _noting_codeshares(table, [record for record, _ in flights.values()], times, seats)
    return [flights[key][1] for key in sorted(flights)], table.skipping(
        repeats, "as repeats"
    ).noting_ignored()


def _noting_codeshares(table: Table, records: list[int], times: list[datetime], seats: list[int]) -> Table:
    places = table.cells("destination")
    trips = {n: (times[n], spelling(places[n]), seats[n]) for n in records if not is_blank(places[n])}
    how_often = Counter(trips.values())
    rows = table.rows_of(n in trips and how_often[trips[n]] > 1 for n in range(len(table)))
    if not rows:
        return table
    return table.noting(
        f"some flights share their time, destination and seats: row {rows}. "
        "All are counted. If they are codeshares, keep one row of each."
    )


def _filled(cell: str) -> str:
    return "" if is_blank(cell) else cell


def _allowed(
    table: Table, zones: list[str], international: list[bool], layout: Layout
) -> list[frozenset[str]]:
    """For each stage, a flight's own column if it is filled in, and otherwise its zone's facilities."""
    terminal = layout.terminal
    kinds = [stage.process for stage in terminal.stages]

    def allowed(limits: tuple[Any, ...]) -> frozenset[str]:
        zone, is_international, *cells = limits
        try:
            facilities = allowed_facilities(
                terminal, zone, dict(zip(kinds, map(_filled, cells), strict=True))
            )
        except ValueError as error:
            raise ValueError(f"{error} To ignore such a column, pass --skip and its header.") from None
        require_route(layout, facilities, is_international)
        return facilities

    columns = (table.cells(kind) for kind in kinds)
    return table.parse(list(zip(zones, international, *columns, strict=True)), allowed)
