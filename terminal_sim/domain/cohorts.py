"""Cohorts: the passengers who have the same inbound flight, the same outbound flight, or both."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from terminal_sim.domain.classes import GivenShares, Market
from terminal_sim.domain.flights import Connection, Flight, FlightId
from terminal_sim.domain.passengers import Journey
from terminal_sim.domain.terminal import Terminal


class Cohort(NamedTuple):
    """Those who begin or end their trip on a flight, or those who connect from one flight to another."""

    market: Market
    inbound: Flight | None
    outbound: Flight | None
    share: float
    """Of the passengers of `flight`."""
    connecting: int = 0
    """The number of those who connect, before any growth."""

    @property
    def journey(self) -> Journey:
        return self.market.journey

    @property
    def flight(self) -> Flight:
        """The flight that they leave on or, if there is none, arrive on."""
        flight = self.outbound or self.inbound
        assert flight is not None
        return flight

    @property
    def trait_shares(self) -> GivenShares:
        """Those that their flights' rows give. The inbound flight's hold where both do."""
        outbound = self.outbound.trait_shares if self.outbound else ()
        inbound = self.inbound.trait_shares if self.inbound else ()
        return tuple(dict(outbound + inbound).items())


def local_cohort(flight: Flight, share: float = 1) -> Cohort:
    """Returns those of a flight's passengers who do not connect."""
    if flight.is_arrival:
        return Cohort(Market("arriving", flight.sector, ""), flight, None, share)
    return Cohort(Market("departing", "", flight.sector), None, flight, share)


def cohorts_of(
    flights: Sequence[Flight], connections: Iterable[Connection], terminal: Terminal
) -> list[Cohort]:
    """Returns the flights' cohorts, in the order of the flights with which they come."""
    by_id = {flight.id: flight for flight in flights} if connections else {}
    connecting = Counter[FlightId | None]()
    coming_with: dict[FlightId, list[Cohort]] = {}
    for inbound_id, outbound_id, passengers in connections:
        connecting[inbound_id] += passengers
        connecting[outbound_id] += passengers
        if outbound_id in by_id and (inbound_id is None or inbound_id in by_id):
            inbound = by_id[inbound_id] if inbound_id else None
            outbound = by_id[outbound_id]
            market = Market(
                "connecting", inbound.sector if inbound else terminal.sectors[0].id, outbound.sector
            )
            cohort = Cohort(market, inbound, outbound, _share(passengers, outbound, terminal), passengers)
            coming_with.setdefault(inbound_id or outbound_id, []).append(cohort)

    cohorts = []
    for flight in flights:
        share = 1 - _share(connecting[flight.id], flight, terminal) if connecting else 1
        local = local_cohort(flight, share)
        if terminal.types_of(local.journey):
            cohorts.append(local)
        if coming_with:
            cohorts += coming_with.get(flight.id, [])
    return cohorts


def _share(passengers: int, flight: Flight, terminal: Terminal) -> float:
    return passengers / max(1, passengers, flight.booked(terminal.demand.load_factor))
