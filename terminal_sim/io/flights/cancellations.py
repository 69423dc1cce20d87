"""The cancelled flights of a schedule. Only a test of forecasts needs them, as nobody knew beforehand."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from calibration.errors import InputError
from terminal_sim.domain.flights import Cancellations
from terminal_sim.domain.layout import Layout
from terminal_sim.io.flights.departures import are_cancelled
from terminal_sim.io.flights.reading import flights_in
from terminal_sim.io.flights.schedule import dated
from terminal_sim.io.profiles.importer import Reading
from terminal_sim.io.tabular.tables import Table


def read_cancellations(listed: Table, layout: Layout, days: Sequence[date], aircraft: Path) -> Cancellations:
    """Return the cancelled flights among a schedule's departures.

    A row that stands for several days withdraws a whole series. That is known ahead, so it is left out.
    """
    rows = {row for row, is_cancelled in zip(listed.rows, are_cancelled(listed), strict=True) if is_cancelled}
    if not rows:
        return Cancellations()
    listed = replace(listed, reading=Reading(listed.path, gathers=False))  # their faults stop nothing
    try:
        table, times = dated(
            listed, layout.terminal, days
        )  # all rows, since the others settle the date order
        days_by_row = Counter(table.rows)
        records = [record for record, row in enumerate(table.rows) if row in rows and days_by_row[row] == 1]
        cancelled = table.take(records).ignoring("delay_min")
        flights, _ = flights_in(cancelled, [times[record] for record in records], layout, aircraft)
    except InputError as error:
        return Cancellations(fault=str(error))
    if seatless := next((flight for flight in flights if not flight.seats), None):
        return Cancellations(fault=f"{listed.path}: {seatless.name} has no seats. Fill them in.")
    # That nobody flew on a cancelled flight says nothing of how full it would have been.
    return Cancellations(tuple(flight._replace(load_factor=flight.load_factor or None) for flight in flights))
