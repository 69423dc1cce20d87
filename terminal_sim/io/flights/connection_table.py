"""A table of connections: how many passengers change from which flight to which."""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from calibration.errors import InputError, some
from terminal_sim.domain.flights import MAX_SEATS, Connection, Flight, FlightId
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.flights.code_shares import plain_flight_name
from terminal_sim.io.flights.columns import holds_date
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.words import is_blank, words_for
from terminal_sim.io.tabular.cells import numbers
from terminal_sim.io.tabular.clocks import without_clock
from terminal_sim.io.tabular.dates import read_dates
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.tables import MOST_FAULTS_LISTED, Table

LONGEST_STAY_S = 24 * 3600
"""Unless a row gives its date, a later departure is not the one that is meant."""

type Pair = tuple[Flight | None, Flight]


class _Timetable:
    """A schedule's flights by their names."""

    def __init__(self, flights: Sequence[Flight]) -> None:
        self.arrivals: dict[str, dict[date, list[Flight]]] = defaultdict(lambda: defaultdict(list))
        self.departures: dict[str, list[Flight]] = defaultdict(list)
        self._departures_by_day: dict[tuple[str, date], list[Flight]] = defaultdict(list)
        for flight in flights:
            name = plain_flight_name(flight.name)
            if flight.is_arrival:
                self.arrivals[name][flight.scheduled.date()].append(flight)
            else:
                self.departures[name].append(flight)
                self._departures_by_day[name, flight.scheduled.date()].append(flight)

    def pairs(self, inbound: str, outbound: str, day: date | None, onward_day: date | None) -> Iterator[Pair]:
        """Yields the two flights that a row means on each of its days. Of several, they are the closest."""
        departures = self.departures.get(outbound, [])
        if day_of_departure := onward_day or (None if inbound else day):
            departures = self._departures_by_day.get((outbound, day_of_departure), [])
        if not inbound:
            yield from ((None, departure) for departure in departures)
            return
        by_day = self.arrivals.get(inbound, {})
        longest_s = math.inf if day and onward_day else LONGEST_STAY_S
        for arrivals in [by_day.get(day, [])] if day else by_day.values():
            stays = {}
            for arrival in arrivals:
                position = bisect(departures, arrival.scheduled_s, key=lambda own: own.scheduled_s)
                for departure in departures[position : position + 1]:
                    stays[departure.scheduled_s - arrival.scheduled_s] = (arrival, departure)
            if stays and min(stays) <= longest_s:
                yield stays[min(stays)]


def read_connections(
    path: Path, flights: Sequence[Flight], terminal: Terminal, importer: Importer
) -> tuple[tuple[Connection, ...], Table]:
    """Returns the connections between a schedule's flights, and a table with a record for each."""
    table = read_table(path, words_for("connections"), importer)
    table.require_all(["inbound"], ["outbound"], ["passengers"])
    timetable = _Timetable(flights)
    inbounds = table.parse(table.cells("inbound"), plain_flight_name)
    outbounds = table.parse(table.cells("outbound"), _outbound_name, "")
    days, onward_days = _days(table)
    counts = table.parse(numbers(table, "passengers", 0, MAX_SEATS), _whole)
    table.stop_if_open()

    dated: dict[Pair, list[int]] = defaultdict(list)
    daily: dict[Pair, list[int]] = defaultdict(list)
    for record, row in enumerate(zip(inbounds, outbounds, days, onward_days, strict=True)):
        for pair in timetable.pairs(*row):
            (dated if days[record] or onward_days[record] else daily)[pair].append(record)
    used = {record for records in (*dated.values(), *daily.values()) for record in records}
    unknown = _unknown_names(table, timetable, inbounds, outbounds)
    if not used:
        cause = f"no row connects an arrival of the schedule to a departure within a day of it.{unknown}"
        raise table.error(0, cause, "Name the flights as the schedule does, and give the arrival's date.")
    if rows := table.rows_of(record not in used for record in range(len(table))):
        table = table.noting(
            f"nobody connects by row {rows}, as the schedule lacks the arrival, or such a departure within "
            f"a day of it.{unknown}"
        )
    by_pair = daily | dated
    added = {record for records in by_pair.values() if len(records) > 1 for record in records}
    if rows := table.rows_of(record in added for record in range(len(table))):
        table = table.noting(f"rows for the same two flights are added up: row {rows}.")

    passengers = {pair: sum(counts[record] for record in records) for pair, records in by_pair.items()}
    pairs = sorted((pair for pair in by_pair if passengers[pair]), key=_order)
    table = table.noting_ignored().take([by_pair[pair][0] for pair in pairs])
    _report_overfull(table, pairs, passengers, terminal)
    connections = (
        Connection(inbound and inbound.id, outbound.id, passengers[inbound, outbound])
        for inbound, outbound in pairs
    )
    return tuple(connections), table


def _order(pair: Pair) -> tuple[FlightId, FlightId]:
    """Sorts by the flights, so that the order of the rows changes no result."""
    inbound, outbound = pair
    return outbound.id, (inbound or outbound).id


def _outbound_name(cell: str) -> str:
    if is_blank(cell):
        raise InputError("the outbound flight is missing.", "Fill it in, or delete the row.")
    return plain_flight_name(cell)


def _whole(number: float) -> int:
    if not number.is_integer():
        raise InputError("passengers must be a whole number.", "Write how many connect, or 0.")
    return int(number)


def _days(table: Table) -> tuple[list[date | None], list[date | None]]:
    """Returns each row's day of arrival and of departure, where it gives them."""
    cells = [without_clock(cell) or cell for cell in table.cells("date") + table.cells("outbound_date")]
    filled = [position for position, cell in enumerate(cells) if not is_blank(cell)]
    if not filled:
        table.ask_about_unread(holds_date, "date")
    records = table.take([position % len(table) for position in filled])
    found = dict(zip(filled, read_dates(records, [cells[position] for position in filled]), strict=True))
    days = [found.get(position) for position in range(len(cells))]
    return days[: len(table)], days[len(table) :]


def _unknown_names(table: Table, timetable: _Timetable, inbounds: list[str], outbounds: list[str]) -> str:
    """Returns a sentence for each direction on the flights that the schedule has on no day."""
    sentences = ""
    for column, names, known, noun in (
        ("inbound", inbounds, timetable.arrivals, "arrival"),
        ("outbound", outbounds, timetable.departures, "departure"),
    ):
        cells = zip(table.cells(column), names, strict=True)
        if unknown := dict.fromkeys(cell for cell, name in cells if name and name not in known):
            sentences += f" It has no {noun} {some(unknown)}."
    return sentences


def _report_overfull(
    table: Table, pairs: list[Pair], passengers: dict[Pair, int], terminal: Terminal
) -> None:
    totals = Counter[Flight]()
    last_records = {}
    for record, pair in enumerate(pairs):
        for flight in filter(None, pair):
            totals[flight] += passengers[pair]
            last_records[flight] = record
    faults: dict[int, InputError] = {}
    for flight, total in totals.items():
        on_board = round(flight.booked(terminal.demand.load_factor))
        if total > on_board:
            cause = (
                f"{total:,} passengers connect {'from' if flight.is_arrival else 'to'} {flight.name} on "
                f"{flight.scheduled:%Y-%m-%d}, which has {on_board:,} on board."
            )
            remedy = "Correct its rows, or give the flight's passengers in the schedule."
            record = last_records[flight]
            faults.setdefault(table.rows[record], table.error(record, cause, remedy))
    for fault in list(faults.values())[:MOST_FAULTS_LISTED]:
        table.report(fault)
