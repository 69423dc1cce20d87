"""How many seats the flights of a schedule have, and how full they are."""

import math
from collections import Counter
from statistics import median_low

from calibration.errors import some
from terminal_sim.domain.flights import MAX_SEATS
from terminal_sim.io.flights.aircraft import AircraftTypes
from terminal_sim.io.profiles.words import is_blank
from terminal_sim.io.tabular.cells import numbers, shares
from terminal_sim.io.tabular.tables import MOST_VALUES_ASKED, Table

MOST_PASSENGERS_A_SEAT = 1.1
"""Infants have no seat."""


def read_seats(table: Table, aircraft: AircraftTypes) -> tuple[Table, list[int], list[float | None]]:
    """Returns the table with its notices, each flight's seats, and its own load factor if it has one."""
    seats = numbers(table, "seats", 0, MAX_SEATS)
    booked = numbers(table, "passengers", 0, MAX_SEATS)
    load_factors = shares(table, "load_factor")
    for record, passengers in enumerate(booked):
        if math.isnan(passengers):
            continue
        if math.isnan(seats[record]):
            seats[record] = float(math.ceil(passengers))
        load_factors[record] = passengers / max(1, seats[record])
    if rows := table.rows_of(own % 1 > 0 for own in seats):
        first = next(record for record, own in enumerate(seats) if own % 1 > 0)
        table.report(table.error(first, f"seats must be a whole number, in row {rows}.", "Correct them."))
    overbooked = [own > MOST_PASSENGERS_A_SEAT * most for own, most in zip(booked, seats, strict=True)]
    if rows := table.rows_of(overbooked):
        cause = f"there are more passengers than seats, in row {rows}."
        table.report(table.error(overbooked.index(True), cause, "Correct one of them."))
    _ask_about_sizeless(table, seats)
    table, seats = _by_aircraft(table, seats, aircraft)
    if rows := table.rows_of(0 in pair for pair in zip(seats, load_factors, strict=True)):
        table = table.noting(
            f"flights with 0 passengers, seats or load factor fly empty: row {rows}. "
            "If the number is not known yet, leave the cell empty, or skip the column."
        )
    return (
        table,
        [0 if math.isnan(own) else int(own) for own in seats],
        [None if math.isnan(own) else own for own in load_factors],
    )


def read_connecting(
    table: Table, seats: list[int], load_factors: list[float | None], usual_load_factor: float
) -> tuple[Table, list[int | None]]:
    """Returns the table with its notices, and how many of each flight's passengers connect, if it says."""
    if "connecting" not in table.columns:
        return table, [None] * len(table)
    counts = numbers(table, "connecting", 0, MAX_SEATS)
    if rows := table.rows_of(count % 1 > 0 for count in counts):
        first = next(record for record, count in enumerate(counts) if count % 1 > 0)
        cause = f"the connecting passengers must be a whole number, in row {rows}."
        table.report(table.error(first, cause, "Write how many they are, and not their share."))
    flights = list(zip(counts, seats, load_factors, strict=True))
    too_many = [count > round(most * (1 if own is None else own)) for count, most, own in flights]
    if rows := table.rows_of(too_many):
        cause = f"more passengers connect than the flight has, in row {rows}."
        remedy = "Count those who connect among the flight's passengers too."
        table.report(table.error(too_many.index(True), cause, remedy))
    capped = (own is None and count > round(most * usual_load_factor) for count, most, own in flights)
    if rows := table.rows_of(capped):
        table = table.noting(
            f"more passengers connect than the usual load factor puts on board: row {rows}. "
            "Only those on board are simulated, so give these flights' passengers."
        )
    return table, [None if math.isnan(count) else int(count) for count in counts]


def _ask_about_sizeless(table: Table, seats: list[float]) -> None:
    types = table.cells("aircraft")
    sizeless = [math.isnan(own) and is_blank(name) for own, name in zip(seats, types, strict=True)]
    if not any(sizeless):
        return
    columns = [column for column in ("aircraft", "seats", "passengers") if column in table.columns]
    cause = f"the flight has no {' and no '.join(columns)}."
    if sum(sizeless) > 1:
        cause += f" That is so in row {table.rows_of(sizeless)}."
    if "aircraft" in columns:
        key = ("defaults", "aircraft")
        usual = [name for name, _ in Counter(name for name in types if not is_blank(name)).most_common(1)]
    else:
        key = ("defaults", "seats")
        known = [own for own in seats if not math.isnan(own)]
        usual = [f"{median_low(known):.0f}"] if known else []
    proposed = usual[0] if usual else None
    table.ask(cause, key, proposed=proposed, record=sizeless.index(True), remedy="Or fill in the cells.")


def _by_aircraft(table: Table, seats: list[float], aircraft: AircraftTypes) -> tuple[Table, list[float]]:
    """Gives each flight without seats those of its type, and asks about all the types that are unknown."""
    names = table.cells("aircraft")
    needed = [name for name, own in zip(names, seats, strict=True) if math.isnan(own) and not is_blank(name)]
    types = {name: aircraft.find(name) for name in dict.fromkeys(needed)}
    for name in [name for name, found in types.items() if found is None][:MOST_VALUES_ASKED]:
        cause = (
            f"the seats of the aircraft '{name}' are unknown. Add it to the study's aircraft.csv, "
            "which has the columns aircraft and seats, or name a similar type."
        )
        table.ask(cause, ("values", "aircraft", name), record=names.index(name))
    known = {name: found for name, found in types.items() if found}
    if not known:
        return table, seats
    used = (
        f"{name} {found.seats}" if name == found.name else f"{name} ({found.name}) {found.seats}"
        for name, found in known.items()
    )
    table = table.noting(
        f"seats are assumed from the table of aircraft types: {some(used, 25)}. "
        "To change them, edit the study's aircraft.csv."
    )
    return table, [
        known[name].seats if math.isnan(own) and name in known else own
        for name, own in zip(names, seats, strict=True)
    ]
