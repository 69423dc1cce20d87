"""A study's connections: from its own table, or else matched by each flight's connecting passengers."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from terminal_sim.domain.cohorts import cohorts_of
from terminal_sim.domain.connections import connecting_passengers, match_connections, unmatched_passengers
from terminal_sim.domain.flights import Connection, Flight
from terminal_sim.domain.layout import Layout
from terminal_sim.domain.routing import require_routes
from terminal_sim.domain.study import Study
from terminal_sim.io.flights.connection_table import read_connections
from terminal_sim.io.flights.places import routing_keys
from terminal_sim.io.flights.reading import Schedule
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.tabular.tables import Table


def connections_of(
    schedule: Schedule, path: Path | None, layout: Layout, importer: Importer
) -> tuple[tuple[Connection, ...], Table | None]:
    """Returns the connections of the study's own table with that table, or else those matched by counts."""
    terminal = layout.terminal
    if not terminal.types_of("connecting"):
        return (), None
    if path:
        connections, table = read_connections(path, schedule.flights, terminal, importer)
        table.stop_if_open()
        _require_routes(table, connections, schedule.flights, layout)
        return connections, table
    connections = match_connections(schedule.flights, terminal)
    rows = {flight.id: row for flight, row in zip(schedule.flights, schedule.table.rows, strict=True)}
    outbounds = replace(schedule.table, rows=[rows[connection.outbound] for connection in connections])
    _require_routes(outbounds, connections, schedule.flights, layout)
    return connections, None


def connection_notices(study: Study, path: Path | None) -> Iterator[str]:
    """Yields a sentence on each kind of connecting passenger in the period who is not simulated as given."""
    terminal = study.terminal
    if not terminal.types_of("connecting"):
        if path:
            yield f"{path.name} is not read, as no passenger type has 'journey: connecting'."
        return
    flights = [flight for flight in study.flights if study.is_in_period(flight)]
    if path and any(flight.connecting for flight in flights):
        yield f"{path.name} says who connects, so the schedule's numbers of such passengers are not used."
    without_outbound, without_inbound = unmatched_passengers(flights, study.connections, terminal)
    span = f"{terminal.connections.shortest_min:g} to {terminal.connections.longest_min:g} minutes"
    if without_outbound and not path:
        yield (
            f"For {without_outbound:,} of the arrivals' connecting passengers, no departure {span} later has "
            "a connecting passenger's place left. They leave the terminal like the other arriving passengers."
        )
    if without_inbound:
        reason = f"no arrival {span} earlier has a connecting passenger left"
        if path:
            reason = f"{path.name} names no arrival"
        yield (
            f"For {without_inbound:,} of the departures' connecting passengers, {reason}. They come in at "
            "the connecting passengers' entrances by the show-up curve, as if their inbound flight were "
            f"{terminal.sectors[0].id}."
        )
    if not path and not any(connecting_passengers(flight, terminal) for flight in flights):
        yield (
            "Nobody connects. Give the schedule a column 'connecting', write a 'share' under "
            "'connections' in terminal.yaml, or add connections.csv."
        )


def _require_routes(
    table: Table, connections: Sequence[Connection], flights: Sequence[Flight], layout: Layout
) -> None:
    """Stops at the connections that have no route. The table gives each connection's row."""
    by_id = {flight.id: flight for flight in flights}
    numbers: dict[Hashable, int] = {}
    routings = {
        flight_id: numbers.setdefault(key, len(numbers))
        for flight_id, key in zip(by_id, routing_keys(layout.terminal, flights), strict=True)
    }
    keys = [
        (routings[inbound] if inbound else None, routings[outbound]) for inbound, outbound, _ in connections
    ]
    examples = dict(zip(reversed(keys), reversed(connections), strict=True))

    def require(key: tuple[int | None, int]) -> None:
        connection = examples[key]
        both = [by_id[flight_id] for flight_id in (connection.inbound, connection.outbound) if flight_id]
        cohorts = cohorts_of(both, [connection], layout.terminal)
        require_routes(layout, [cohort for cohort in cohorts if cohort.journey == "connecting"])

    table.parse(keys, require)
