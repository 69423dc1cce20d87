"""Connections that are matched from each flight's number of connecting passengers."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import networkx as nx
import numpy as np
import pytest
from builders import small

from terminal_sim.domain.connections import MOST_FEEDERS, match_connections, unmatched_passengers
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.terminal import Terminal

TRANSFER = {"id": "transfer", "journey": "connecting", "stages": ["boarding"], "entrances": ["Pier"]}


def terminal_with(**times):
    terminal = small(connections=times)
    terminal["passenger_types"].append(TRANSFER)
    return Terminal.model_validate(terminal)


def flight(name, minute, direction, connecting):
    scheduled = datetime(2026, 3, 14, tzinfo=UTC) + timedelta(minutes=int(minute))
    return Flight(name, scheduled, 0, 200, 1, "", "domestic", frozenset(), direction, connecting=connecting)


def hub(flights_a_day, days, seed=0):
    """Arrivals and departures come in three waves a day."""
    rng = np.random.default_rng(seed)
    flights = []
    for number in range(flights_a_day * days):
        minute = 1440 * (number // flights_a_day) + rng.choice([420, 720, 1080]) + rng.normal(0, 50)
        direction, lag = ("departure", 100) if number % 2 else ("arrival", 0)
        name = f"{rng.choice(['XA', 'XB'])} {number}"
        flights.append(flight(name, minute + lag, direction, int(rng.integers(0, 40))))
    return flights


@pytest.mark.parametrize("seed", range(3))
def test_almost_as_many_are_matched_as_a_maximum_flow_allows_and_nobody_twice(seed):
    flights = hub(40, 2, seed)
    terminal = terminal_with(shortest_min=50, longest_min=240)
    connections = match_connections(flights, terminal)
    counts = Counter()
    for inbound, outbound, passengers in connections:
        counts.update({inbound: passengers, outbound: passengers})
        assert passengers > 0
        assert inbound is None or 50 <= (outbound[0] - inbound[0]) / 60 <= 240
    arrivals = [own for own in flights if own.is_arrival]
    departures = [own for own in flights if not own.is_arrival]
    assert all(counts[own.id] <= own.connecting for own in arrivals)
    assert all(counts[own.id] == own.connecting for own in departures)
    assert len({connection[:2] for connection in connections}) == len(connections)

    network = nx.DiGraph()
    network.add_weighted_edges_from((("in", own.name, own.connecting) for own in arrivals), "capacity")
    network.add_weighted_edges_from(((own.name, "out", own.connecting) for own in departures), "capacity")
    network.add_edges_from(
        (arrival.name, departure.name)
        for arrival in arrivals
        for departure in departures
        if 50 <= (departure.scheduled_s - arrival.scheduled_s) / 60 <= 240
    )
    matched = sum(passengers for inbound, _, passengers in connections if inbound)
    assert matched >= 0.99 * nx.maximum_flow_value(network, "in", "out")
    assert unmatched_passengers(flights, connections, terminal) == (
        sum(own.connecting for own in arrivals) - matched,
        sum(own.connecting for own in departures) - matched,
    )


def test_passengers_keep_to_their_airline_where_they_can():
    flights = [flight(f"{airline} 1", 0, "arrival", 21) for airline in ("XA", "XB")]
    flights += [flight(f"{airline} 2", 100, "departure", 21) for airline in ("XA", "XB")]
    # Another airline is a twentieth as likely.
    assert [passengers for _, _, passengers in match_connections(flights, terminal_with())] == [20, 1, 1, 20]


@pytest.mark.parametrize("directions", [[], ["arrival"], ["departure"]])
def test_a_flight_without_a_partner_is_matched_to_none(directions):
    flights = [flight("XA 1", 0, direction, 9) for direction in directions]
    expected = [(None, own.id, 9) for own in flights if not own.is_arrival]
    assert list(match_connections(flights, terminal_with())) == expected


def test_neither_the_order_of_the_flights_nor_their_delays_matter():
    flights = hub(40, 1)
    changed = [own._replace(delay_s=3600 * own.is_arrival) for own in reversed(flights)]
    assert match_connections(changed, terminal_with()) == match_connections(flights, terminal_with())


def test_at_a_large_hub_the_work_for_a_departure_is_bounded_and_nearly_all_are_matched():
    flights = [own._replace(connecting=150) for own in hub(1000, 1)]
    connections = match_connections(flights, terminal_with())
    assert max(Counter(outbound for inbound, outbound, _ in connections if inbound).values()) <= MOST_FEEDERS
    assert sum(passengers for inbound, _, passengers in connections if inbound) >= 0.97 * 150 * 500
