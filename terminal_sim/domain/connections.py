"""Who connects to which flight, where a schedule gives only each flight's number of connecting passengers."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from terminal_sim.domain.flights import Connection, Flight
from terminal_sim.domain.rules import ConnectionTimes
from terminal_sim.domain.terminal import Terminal

SPREAD = 0.7
"""Of the logarithm of the time between the two flights."""
OTHER_AIRLINE = 0.05
"""How likely a connection between two airlines is, beside one within an airline."""
UNMATCHED = 1e-6
"""The same for a passenger whose other flight is not in the schedule. It is the last resort."""
SCALING_ROUNDS = 300
MOST_FEEDERS = 64
"""At a hub with more arrivals in the range of times, a departure draws on an even sample of them."""


def connecting_passengers(flight: Flight, terminal: Terminal) -> int:
    """Returns how many of a flight's passengers connect, by its row or else by the terminal's share."""
    booked = flight.booked(terminal.demand.load_factor)
    wanted = terminal.connections.share * booked if flight.connecting is None else flight.connecting
    return round(min(wanted, booked))


def match_connections(flights: Sequence[Flight], terminal: Terminal) -> tuple[Connection, ...]:
    """Pairs the arrivals' connecting passengers with the departures', by iterative proportional fitting.

    Each departure gets exactly its number, though some may lack an inbound flight. An arrival's passengers
    for whom no departure is left leave the terminal like the others. Only the scheduled times count.
    """
    if not terminal.types_of("connecting"):
        return ()
    wanted = [(flight, connecting_passengers(flight, terminal)) for flight in flights]
    wanted = sorted((pair for pair in wanted if pair[1]), key=lambda pair: pair[0].id)
    arrivals = [flight for flight, _ in wanted if flight.is_arrival]
    departures = [flight for flight, _ in wanted if not flight.is_arrival]
    supply = np.array([count for flight, count in wanted if flight.is_arrival], int)
    demand = np.array([count for flight, count in wanted if not flight.is_arrival], int)
    flows = _scaled(_likelihoods(departures, arrivals, terminal.connections), demand, supply)

    connections = []
    owed = np.zeros(len(arrivals))  # what rounding has so far kept from each arrival
    inbound_ids = [flight.id for flight in arrivals]
    for row, outbound_id in enumerate(flight.id for flight in departures):
        cells = slice(*flows.indptr[row : row + 2])
        feeders = flows.indices[cells]
        owed[feeders] += flows.data[cells]
        counts = _whole_passengers(owed[feeders], supply[feeders], round(flows.data[cells].sum()))
        owed[feeders] -= counts
        supply[feeders] -= counts
        connections += [
            Connection(inbound_ids[feeder], outbound_id, count)
            for feeder, count in zip(feeders.tolist(), counts.tolist(), strict=True)
            if count
        ]
        if unmatched := int(demand[row] - counts.sum()):
            connections.append(Connection(None, outbound_id, unmatched))
    return tuple(connections)


def unmatched_passengers(
    flights: Iterable[Flight], connections: Sequence[Connection], terminal: Terminal
) -> tuple[int, int]:
    """Returns how many of the flights' connecting passengers lack an outbound flight, and an inbound one."""
    by_id = {flight.id: flight for flight in flights}
    arriving = sum(connecting_passengers(flight, terminal) for flight in by_id.values() if flight.is_arrival)
    matched = sum(count for inbound, _, count in connections if inbound in by_id)
    without_inbound = sum(
        count for inbound, outbound, count in connections if not inbound and outbound in by_id
    )
    return max(0, arriving - matched), without_inbound


def _likelihoods(
    departures: Sequence[Flight], arrivals: Sequence[Flight], times: ConnectionTimes
) -> sparse.csr_array:
    """Returns by [departure, arrival] how likely a connection is, for those within the range of times."""
    arrivals_s = np.array([flight.scheduled_s for flight in arrivals])
    departures_s = np.array([flight.scheduled_s for flight in departures])
    firsts = np.searchsorted(arrivals_s, departures_s - 60 * times.longest_min)
    ends = np.searchsorted(arrivals_s, departures_s - 60 * times.shortest_min, side="right")
    steps = np.maximum(1, np.ceil((ends - firsts) / MOST_FEEDERS)).astype(int)
    firsts += (np.arange(len(departures)) - firsts) % steps  # successive departures take turns
    feeders = np.ceil((ends - firsts) / steps).astype(int)
    rows = np.repeat(np.arange(len(departures)), feeders)
    starts = np.concatenate([[0], np.cumsum(feeders)])
    columns = firsts[rows] + steps[rows] * (np.arange(len(rows)) - starts[rows])

    gaps_min = np.maximum(1, (departures_s[rows] - arrivals_s[columns]) / 60)
    likelihoods = np.exp(-(np.log(gaps_min / times.usual_min) ** 2) / (2 * SPREAD**2))
    airlines = np.unique([flight.airline for flight in (*departures, *arrivals)], return_inverse=True)[1]
    likelihoods[airlines[rows] != airlines[len(departures) + columns]] *= OTHER_AIRLINE
    return sparse.csr_array((likelihoods, columns, starts), shape=(len(departures), len(arrivals)))


def _scaled(likelihoods: sparse.csr_array, demand: np.ndarray, supply: np.ndarray) -> sparse.csr_array:
    """Scales rows and columns in turn, until they add up to the flights' numbers as far as they can."""
    by_column = np.ones(len(supply))
    by_row = np.ones(len(demand))
    for _ in range(SCALING_ROUNDS):
        by_column = supply / (likelihoods.T @ by_row + UNMATCHED)
        by_row = demand / (likelihoods @ by_column + UNMATCHED)
    flows = likelihoods.copy()
    flows.data *= np.repeat(by_row, np.diff(flows.indptr)) * by_column[flows.indices]
    flows.data = flows.data.round(6)  # so that every processor rounds to the same passengers
    return flows


def _whole_passengers(owed: np.ndarray, left: np.ndarray, total: int) -> np.ndarray:
    """Gives each passenger in turn to the arrival that is owed the most, and still has one."""
    counts = np.zeros(len(owed), int)
    total = min(total, left.sum())
    while short := total - counts.sum():
        due = np.where(counts < left, owed - counts, -np.inf)
        first = np.argsort(-due, kind="stable")[:short]
        counts[first[due[first] > due[first[0]] - 1]] += 1  # all whose turn comes before anyone's second
    return counts
