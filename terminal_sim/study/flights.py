"""The schedule of departures."""

import math
import re
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from terminal_sim.errors import InputError, choices
from terminal_sim.study.cells import DateOrder, local_times, numbers, yes_or_no
from terminal_sim.study.documents import spelling
from terminal_sim.study.layout import Layout
from terminal_sim.study.tables import Table, is_blank, read_table
from terminal_sim.study.terminal import Terminal

MAX_SEATS = 2_000

COLUMNS = {
    "flight": ["flight", "flight no", "flight nr", "flight number", "flight id"],
    "airline": ["airline", "carrier"],
    "date": ["date", "flight date", "departure date"],
    "time": ["std", "scheduled departure", "sched dep time", "departure time", "departure", "time"],
    "seats": ["seats", "seat capacity", "capacity"],
    "load_factor": ["load_factor"],
    "zone": ["zone"],
    "international": ["international"],
    "cancelled": ["cancelled", "canceled"],
    "status": ["status"],
    "delay_min": ["delay_min", "delay minutes", "delay"],
}


class Flight(NamedTuple):
    name: str
    scheduled: datetime
    delay_s: float
    seats: int
    load_factor: float | None
    zone: str
    international: bool
    allowed: frozenset[str]
    """Facility ids. A kind of facility of which none is named is not limited."""

    def relative_load(self, usual: float) -> float:
        """How full it is beside a flight at the usual load factor."""
        return 1 if self.load_factor is None else self.load_factor / usual

    @property
    def scheduled_s(self) -> float:
        return self.scheduled.timestamp()

    @property
    def departure_s(self) -> float:
        return self.scheduled_s + self.delay_s


def read_flights(path: Path, layout: Layout, order: DateOrder | None) -> tuple[list[Flight], list[str]]:
    """The flights that operate, in order of schedule, and notices about the rows left out."""
    terminal = layout.terminal
    limits = {f"use {stage.process}": [stage.process] for stage in terminal.stages}
    table = read_table(path, COLUMNS | limits, required=[["flight"], ["time"], ["seats"]])
    flags = zip(yes_or_no(table, "cancelled"), table.cells("status"), strict=True)
    cancelled = {
        record for record, (flag, status) in enumerate(flags) if flag or "cancel" in status.casefold()
    }
    notices = [
        *table.notices,
        *([f"{path.name}: left out, as cancelled: {len(cancelled):,} flights."] if cancelled else []),
    ]
    table = table.without(cancelled)
    if not len(table):
        raise InputError(f"{path}: every flight is cancelled. Add one that operates.")

    times = local_times(table, "time", terminal.timezone, order)
    seats = numbers(table, "seats", 0, MAX_SEATS)
    load_factors = [None if math.isnan(own) else own for own in numbers(table, "load_factor", 0, 1)]
    delays_min = numbers(table, "delay_min", -1440, 7 * 1440)
    international = yes_or_no(table, "international")
    zones = table.parse(table.cells("zone"), lambda cell: _zone(cell, terminal))
    allowed = _allowed(table, zones, international, layout)

    flights: dict[tuple[float, str], Flight] = {}
    for record, (airline, number) in enumerate(
        zip(table.cells("airline"), table.cells("flight"), strict=True)
    ):
        if not number:
            raise table.error(record, "the flight has no name. Fill it in.")
        if not seats[record].is_integer():
            raise table.error(record, "seats must be a whole number. Fill it in.")
        flight = Flight(
            name=f"{airline} {number}".strip() if number.isdigit() else number,
            scheduled=times[record],
            delay_s=60 * delays_min[record] if delays_min[record] > 0 else 0,
            seats=int(seats[record]),
            load_factor=load_factors[record],
            zone=zones[record],
            international=international[record],
            allowed=allowed[record],
        )
        if flights.setdefault((flight.scheduled_s, spelling(flight.name)), flight) is not flight:
            raise table.error(
                record, f"{flight.name} at {flight.scheduled:%Y-%m-%d %H:%M} stands twice. Remove one."
            )
    return [flights[key] for key in sorted(flights)], notices


def _zone(cell: str, terminal: Terminal) -> str:
    zones = {spelling(zone): zone for zone in terminal.zones}
    if spelling(cell) in zones:
        return zones[spelling(cell)]
    if is_blank(cell):
        return ""
    raise ValueError(
        f"the zone '{cell}' is not under 'zones' in terminal.yaml. {choices(cell, terminal.zones)}"
    )


def _allowed(
    table: Table, zones: list[str], international: list[bool], layout: Layout
) -> list[frozenset[str]]:
    """For each stage, a flight's own column if it is filled in, and otherwise its zone's facilities."""
    terminal = layout.terminal
    kinds = [stage.process for stage in terminal.stages]

    def allowed(limits: tuple[Any, ...]) -> frozenset[str]:
        zone, is_international, *cells = limits
        facilities = _facilities(terminal, zone, dict(zip(kinds, cells, strict=True)))
        _require_route(layout, facilities, is_international)
        return facilities

    columns = (table.cells(f"use {kind}") for kind in kinds)
    return table.parse(list(zip(zones, international, *columns, strict=True)), allowed)


def _facilities(terminal: Terminal, zone: str, cells: dict[str, str]) -> frozenset[str]:
    in_zone = [
        facility for name in terminal.zones.get(zone, ()) for facility in terminal.facilities_named(name)
    ]
    allowed = set()
    for kind, cell in cells.items():
        if is_blank(cell):
            allowed |= {facility.id for facility in in_zone if facility.kind == kind}
            continue
        for name in filter(None, map(str.strip, re.split("[|;,]", cell))):
            if not (named := {f.id for f in terminal.facilities_named(name) if f.kind == kind}):
                known = [terminal.facilities[index].id for index in terminal.of_kind(kind)]
                raise ValueError(f"'{name}' is no {kind}. {choices('', known)}")
            allowed |= named
    return frozenset(allowed)


def _require_route(layout: Layout, allowed: frozenset[str], international: bool) -> None:
    for passenger_type in layout.terminal.passenger_types:
        if passenger_type.share_of(international) and not layout.route(passenger_type, allowed).entrances:
            raise ValueError(
                f"the gate cannot be reached by '{passenger_type.id}' passengers who may use only "
                f"{', '.join(sorted(allowed))}. Allow other facilities, or add a link."
            )
