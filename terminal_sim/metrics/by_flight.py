"""What became of each flight's passengers. Those who connect count for both of their flights."""

import numpy as np

from terminal_sim.domain.study import Study
from terminal_sim.engine.state import NOBODY, Status, World
from terminal_sim.metrics.waits import Waits

FLIGHT_SUMS = np.dtype(
    [
        (name, "f8")
        for name in (
            "passengers",
            "missed",
            "connecting",
            "missed_connections",
            "waited_s",
            "with_bags",
            "bags_s",
        )
    ]
)


class FlightTally:
    """Reads one run, a chunk at a time."""

    def __init__(self, study: Study) -> None:
        terminal = study.terminal
        self.sums = np.zeros(len(study.flights), FLIGHT_SUMS)
        self._has_arrivals = terminal.has_arrivals
        self._is_queue = np.array([facility.kind in terminal.queue_kinds for facility in terminal.facilities])
        self._is_belt = np.array([terminal.is_belt(facility.kind) for facility in terminal.facilities])
        self._connects = np.array(
            [own.market.journey == "connecting" for own in study.layout.population.classes]
        )

    def add(self, world: World, waits: Waits) -> None:
        passengers = world.passengers
        people = np.where(passengers["status"] > Status.EXPECTED, passengers["size"], 0)
        missed = people * (passengers["status"] == Status.MISSED)
        queued_s = np.where(self._is_queue[waits.facility], waits.end_s - waits.start_s, 0)
        waited_s = people * np.bincount(waits.passenger, queued_s, len(passengers))
        flights = passengers["flight"].astype(int)
        for name, values in (("passengers", people), ("missed", missed), ("waited_s", waited_s)):
            self._add(name, flights, values)
        if not self._has_arrivals:
            return

        inbound = passengers["inbound"]
        connects = np.flatnonzero(self._connects[passengers["passenger_class"]])
        for name, values in (("connecting", people), ("missed_connections", missed)):
            self._add(name, flights[connects], values[connects])
        landed = connects[inbound[connects] != NOBODY]
        of_inbound = {
            "passengers": people,
            "connecting": people,
            "missed_connections": missed,
            "waited_s": waited_s,
        }
        for name, values in of_inbound.items():
            self._add(name, inbound[landed], values[landed])
        awaits_bags = self._is_belt[waits.facility] & (inbound[waits.passenger] != NOBODY)
        at_belt = waits.only(np.flatnonzero(awaits_bags & waits.is_first))
        self._add("with_bags", inbound[at_belt.passenger], at_belt.people)
        self._add("bags_s", inbound[at_belt.passenger], at_belt.people * at_belt.wait_s)

    def _add(self, name: str, flights: np.ndarray, values: np.ndarray) -> None:
        self.sums[name] += np.bincount(flights, values, len(self.sums))
