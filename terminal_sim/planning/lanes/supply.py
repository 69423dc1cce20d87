"""How much each facility may open in each quarter of an hour, and how fast it serves."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.capacity import capacities, most_servers, service_times
from terminal_sim.domain.clock import TimeBins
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


def supply_of(study: Study, fitted_s: ServiceTimes) -> Supply:
    hours = study.time_bins(60)
    slots = replace(hours, step_s=60 * SLOT_MIN, size=hours.size * SLOTS_AN_HOUR)
    usual = _most_in_slots(most_servers(study, keep_hours=True), slots)
    extended = _most_in_slots(most_servers(study, keep_hours=False), slots)
    middles_s = slots.starts_s + slots.step_s / 2
    service_s = [
        at(service_times(study, f, servers), middles_s) @ [1, fitted_s.get(f.id, f.service_s)]
        for f, servers in zip(study.terminal.facilities, capacities(study), strict=True)
    ]
    return Supply(slots, usual, np.where(usual > 0, usual, extended), np.array(service_s))


def _most_in_slots(by_facility: list[Steps], slots: TimeBins) -> np.ndarray:
    """Returns the most servers in each slot, as the negative of the least of their negatives."""
    return -np.array([over_intervals((moments_s, -servers), slots)[1] for moments_s, servers in by_facility])
