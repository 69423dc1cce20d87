"""How much each facility may open in each quarter of an hour, and how fast it serves."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.capacity import most_servers, service_times
from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.parts import Facility
from terminal_sim.domain.steps import Steps, at, over_intervals
from terminal_sim.domain.study import Study
from terminal_sim.engine.simulator import ServiceTimes

SLOT_MIN = 15
SLOTS_AN_HOUR = 60 // SLOT_MIN


class Supply(NamedTuple):
    """Matrices by [facility, slot]."""

    slots: TimeBins
    usual: np.ndarray
    """The most servers that it has in the slot, by its own hours and the scenario."""
    possible: np.ndarray
    """The same, if it could also open outside its hours."""
    service_s: np.ndarray
    """While the number open is `at_servers`."""
    at_servers: np.ndarray
    elasticity: np.ndarray
    """These two are by facility. Its capacity grows with this power of the open servers."""

    def capacity(self, facility: int, servers: np.ndarray) -> np.ndarray:
        """Returns how many servers that each take `service_s` would do the work of so many."""
        return servers / self.slowdown(facility, servers)

    def slowdown(self, facility: int | np.ndarray, servers: np.ndarray) -> np.ndarray:
        """Returns how many times as long as `service_s` a service takes while so many are open."""
        return (np.maximum(1, servers) / self.at_servers[facility]) ** (1 - self.elasticity[facility])


def supply_of(study: Study, fitted_s: ServiceTimes) -> Supply:
    hours = study.time_bins(60)
    slots = replace(hours, step_s=60 * SLOT_MIN, size=hours.size * SLOTS_AN_HOUR)
    usual = most_in_slots(most_servers(study, keep_hours=True), slots)
    extended = most_in_slots(most_servers(study, keep_hours=False), slots)
    middles_s = slots.starts_s + slots.step_s / 2
    facilities = study.terminal.facilities
    at_servers = np.array([facility.pace.at_servers or max(1, facility.servers) for facility in facilities])

    def service_s(facility: Facility, servers: float) -> np.ndarray:
        times = service_times(study, facility, (np.array([-np.inf]), np.array([servers])))
        return at(times, middles_s) @ [1, fitted_s.get(facility.id, facility.service_s)]

    return Supply(
        slots,
        usual,
        possible=np.where(usual > 0, usual, extended),
        service_s=np.array(list(map(service_s, facilities, at_servers))),
        at_servers=at_servers,
        elasticity=np.array([facility.pace.elasticity for facility in facilities]),
    )


def most_in_slots(by_facility: list[Steps], slots: TimeBins) -> np.ndarray:
    """Returns the most servers in each slot, as the negative of the least of their negatives."""
    return -np.array([over_intervals((moments_s, -servers), slots)[1] for moments_s, servers in by_facility])
