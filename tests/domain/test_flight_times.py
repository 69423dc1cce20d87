"""Which flights and connections matter to some spans of time."""

from datetime import UTC, datetime

import pytest

from terminal_sim.domain.clock import HOUR_S
from terminal_sim.domain.flight_times import FlightTimes
from terminal_sim.domain.flights import Connection, Flight


def flight(name, hour, direction):
    scheduled = datetime.fromtimestamp(hour * HOUR_S, UTC)
    return Flight(name, scheduled, 0, 100, None, "", "domestic", frozenset(), direction)


# Arrivals stay for four hours, and those who depart come up to two hours ahead.
A, B = flight("A", 0, "arrival"), flight("B", 20, "arrival")
C, D = flight("C", 12, "departure"), flight("D", 30, "departure")._replace(delay_s=HOUR_S)
FLIGHTS = [A, B, C, D]
CONNECTIONS = [Connection(A.id, C.id, 5), Connection(None, C.id, 5), Connection(None, D.id, 5)]


@pytest.mark.parametrize(
    ("hours", "names", "connections"),
    [
        ([(13, 20)], "", []),
        ([(24, 28)], "B", []),
        ([(31, 32)], "D", [2]),
        ([(6, 7)], "AC", [0, 1]),
        ([(-1, 0), (21, 22)], "B", []),
        ([(14, 15), (13, 29)], "BD", [2]),
    ],
    ids=["nobody", "the last to leave", "a delay", "between flights", "two spans", "one within another"],
)
def test_a_period_has_the_flights_whose_passengers_may_be_inside(hours, names, connections):
    spans_s = [(start * HOUR_S, end * HOUR_S) for start, end in hours]
    flights, kept = FlightTimes(FLIGHTS, CONNECTIONS, 2 * HOUR_S).during(spans_s)
    assert ("".join(FLIGHTS[position].name for position in flights), kept) == (names, connections)
