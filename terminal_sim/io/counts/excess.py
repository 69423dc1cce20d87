"""Counts that are higher than the terminal file allows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.steps import over_intervals
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal

MOST_PEOPLE_A_M2 = 4


def excess_notices(counts: Counts, study: Study) -> Iterator[str]:
    """Yields notices about the counts that are kept, although the terminal file cannot explain them."""
    if counts.measure == "occupancy":
        yield from _beyond_floor_space(counts, study.terminal)
    elif counts.measure == "throughput":
        yield from _beyond_servers(counts, study)


def _beyond_floor_space(counts: Counts, terminal: Terminal) -> Iterator[str]:
    for area, row in zip(counts.areas, counts.values, strict=True):
        most = np.full(len(row), MOST_PEOPLE_A_M2 * terminal.areas[terminal.area_index[area]].floor_m2)
        yield from _excess(counts, area, row, most, most, "floor space")


def _beyond_servers(counts: Counts, study: Study) -> Iterator[str]:
    terminal = study.terminal
    steps = capacities(replace(study, openings=(*counts.openings(terminal), *study.openings)))
    for area, row in zip(counts.areas, counts.values, strict=True):
        inside = terminal.facilities_by_area.get(area, ())
        positions = [position for position in inside if terminal.facilities[position].area == area]
        here = [terminal.facilities[position] for position in positions]
        if not here or any(facility.kind in STOP_KINDS for facility in here):
            continue
        servers = np.array([over_intervals(steps[position], counts.bins)[0] for position in positions])
        quickest_s = np.array([min(f.service_s, f.service_international_s or math.inf) for f in here])
        most = counts.bins.step_s * np.sum(servers / quickest_s[:, None], axis=0)
        chance = 3 * max(f.service_cv for f in here) * np.sqrt(most) + sum(f.servers for f in here)
        yield from _excess(counts, area, row, most, most + chance, "servers, service time and opening hours")


def _excess(
    counts: Counts, area: str, row: np.ndarray, most: np.ndarray, limit: np.ndarray, causes: str
) -> Iterator[str]:
    if (over := row > limit).any():
        worst = int(np.where(over, row - most, 0).argmax())
        yield (
            f"{counts.name}: {area} exceeds its capacity in {over.sum():,} of {np.sum(row >= 0):,} "
            f"intervals, at worst with {row[worst]:,.0f} against {most[worst]:,.0f} at "
            f"{counts.bins.starts[worst]:%Y-%m-%d %H:%M}. Check its {causes}."
        )
