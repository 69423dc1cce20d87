"""How many seats the flights of a schedule have, and how full they are."""

import math
from pathlib import Path

from calibration.errors import some
from terminal_sim.domain.flights import MAX_SEATS
from terminal_sim.io.flights.aircraft import Aircraft
from terminal_sim.io.tabular.cells import numbers, shares
from terminal_sim.io.tabular.tables import Table


def read_seats(table: Table, aircraft: Path) -> tuple[Table, list[int], list[float | None]]:
    """Each flight's seats, and its own load factor if it has one."""
    seats, booked = (numbers(table, column, 0, MAX_SEATS) for column in ("seats", "passengers"))
    table, seats = _by_aircraft(table, seats, booked, aircraft)
    load_factors: list[float | None] = []
    for record, own in enumerate(shares(table, "load_factor")):
        if math.isnan(seats[record]) and not math.isnan(booked[record]):
            seats[record] = float(math.ceil(booked[record]))
        if not seats[record].is_integer():
            raise table.error(record, "seats must be a whole number. Fill it in.")
        if booked[record] > 1.1 * seats[record]:  # infants have no seat
            raise table.error(record, "there are more passengers than seats. Correct one of them.")
        own = own if math.isnan(booked[record]) else booked[record] / max(1, seats[record])
        load_factors.append(None if math.isnan(own) else own)
    if rows := table.rows_of(0 in pair for pair in zip(seats, load_factors, strict=True)):
        table = table.noting(
            f"flights with 0 passengers, seats or load factor fly empty: row {rows}. "
            "If the number is not known yet, leave the cell empty, or pass --skip and its header."
        )
    return table, [int(one) for one in seats], load_factors


def _by_aircraft(
    table: Table, seats: list[float], booked: list[float], path: Path
) -> tuple[Table, list[float]]:
    """With its aircraft's usual seats for each flight that has neither seats nor passengers."""
    unknown = [math.isnan(one) and math.isnan(other) for one, other in zip(seats, booked, strict=True)]
    types = [cell * lacks for cell, lacks in zip(table.cells("aircraft"), unknown, strict=True)]
    if not any(types):
        return table, seats
    aircraft = Aircraft(path)
    typical = table.parse(types, lambda name: aircraft.seats(name) if name else math.nan)
    used = {name: f"{name} {usual:.0f}" for name, usual in zip(types, typical, strict=True) if name}
    table = table.noting(
        f"seats are assumed from the table of aircraft types: {some(used.values())}. "
        "To change them, edit the study's aircraft.csv."
    )
    return table, [usual if name else own for own, usual, name in zip(seats, typical, types, strict=True)]
