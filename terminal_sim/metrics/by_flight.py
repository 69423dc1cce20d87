"""What became of each flight's passengers. Those who connect count for both of their flights."""

import numpy as np

from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NOBODY, Status, World, record_type
from terminal_sim.jit import Records, entry, rule, unsigned
from terminal_sim.metrics.packing import CONNECTING, PackedLayout, packed
from terminal_sim.metrics.waits import Waits

FLIGHT_SUMS = record_type(
    passengers="f8",
    missed="f8",
    connecting="f8",
    missed_connections="f8",
    waited_s="f8",  # at desks and lanes
    with_bags="f8",
    bags_s="f8",
)


class FlightTally:
    """Reads one run, a chunk at a time."""

    def __init__(self, study: Study) -> None:
        self.sums = np.zeros(len(study.flights), FLIGHT_SUMS)
        self._layout = packed(study.layout)

    def add(self, world: World, waits: Waits) -> None:
        queued_s = np.zeros(len(world.passengers))
        _add(world.passengers, waits, self._layout, queued_s, self.sums)


@entry
def _add(
    passengers: Records, waits: Waits, layout: PackedLayout, queued_s: np.ndarray, sums: Records
) -> None:
    _add_waits(waits, passengers, layout.facilities, queued_s, sums)
    _add_passengers(passengers, layout.journeys, queued_s, sums)


@rule
def _add_waits(
    waits: Waits, passengers: Records, facilities: Records, queued_s: np.ndarray, sums: Records
) -> None:
    """Adds the waits for bags to the flights' sums, and fills in each party's time at desks and lanes."""
    for row in range(len(waits.passenger)):
        who, facility = unsigned(waits.passenger[row]), facilities[unsigned(waits.facility[row])]
        stood_s = waits.end_s[row] - waits.start_s[row]
        queued_s[who] += stood_s if facility.is_desk_or_lane else 0.0
        if facility.is_belt and waits.is_first[row] and passengers[who].inbound != NOBODY:
            inbound = sums[passengers[who].inbound]
            inbound.with_bags += waits.people[row]
            inbound.bags_s += waits.people[row] * waits.wait_s[row]


@rule
def _add_passengers(passengers: Records, journeys: np.ndarray, queued_s: np.ndarray, sums: Records) -> None:
    for who in range(len(passengers)):
        passenger = passengers[who]
        if passenger.status == Status.EXPECTED:
            continue
        people = passenger.size
        missed = people if passenger.status == Status.MISSED else 0
        flight = sums[passenger.flight]
        flight.passengers += people
        flight.missed += missed
        flight.waited_s += people * queued_s[who]
        if journeys[passenger.passenger_class] != CONNECTING:
            continue
        flight.connecting += people
        flight.missed_connections += missed
        if passenger.inbound != NOBODY:
            inbound = sums[passenger.inbound]
            inbound.passengers += people
            inbound.connecting += people
            inbound.missed_connections += missed
            inbound.waited_s += people * queued_s[who]
