"""The cancelled flights of a schedule. Only a test of forecasts needs them, as nobody knew beforehand."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from calibration.errors import InputError
from terminal_sim.domain.flights import Cancellations
from terminal_sim.domain.layout import Layout
from terminal_sim.io.flights.aircraft import AircraftTypes
from terminal_sim.io.flights.delays import DELAY_COLUMNS
from terminal_sim.io.flights.reading import flights_in, movement_keys
from terminal_sim.io.flights.schedule import dated
from terminal_sim.io.flights.statuses import CANCELLED
from terminal_sim.io.profiles.importer import Reading
from terminal_sim.io.tabular.tables import Table


def read_cancellations(listed: Table, layout: Layout, days: Sequence[date], aircraft: Path) -> Cancellations:
    """Returns the cancelled flights among those that `read_flights` lists.

    A row that stands for several days withdraws a whole series. That is known ahead, so it is left out.
    """
    statuses = zip(movement_keys(listed), listed.cells("status"), strict=True)
    keys = {key for key, status in statuses if status == CANCELLED}
    if not keys:
        return Cancellations()
    listed = replace(listed, reading=Reading(listed.path, gathers=False))  # their faults stop nothing
    if not listed.profile.code_shares:  # the flights that operate have shown that lookalikes are chance
        listed = replace(listed, profile=listed.profile.with_line(("code_shares",), "separate"))
    try:
        # All rows are dated, since the others settle the date order.
        table, times = dated(listed, layout.terminal, days)
        dated_keys = movement_keys(table)
        days_by_key = Counter(dated_keys)
        records = [record for record, key in enumerate(dated_keys) if key in keys and days_by_key[key] == 1]
        cancelled = table.take(records).with_columns(
            **{column: [""] * len(records) for column in DELAY_COLUMNS}
        )
        flights, _ = flights_in(
            cancelled, [times[record] for record in records], layout, AircraftTypes(aircraft)
        )
    except InputError as error:
        return Cancellations(fault=str(error))
    if seatless := next((flight for flight in flights if not flight.seats), None):
        return Cancellations(fault=f"{listed.path}: {seatless.name} has no seats. Fill them in.")
    # That nobody flew on a cancelled flight says nothing of how full it would have been.
    return Cancellations(tuple(flight._replace(load_factor=flight.load_factor or None) for flight in flights))
