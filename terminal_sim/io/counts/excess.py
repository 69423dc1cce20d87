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

MOST_PEOPLE_A_M2 = 4


def excess_notices(counts: Counts, study: Study) -> Iterator[str]:
    """Yields notices about the counts that are kept, although the terminal file cannot explain them."""
    terminal = study.terminal
    bins = counts.bins
    steps = capacities(replace(study, openings=(*counts.openings(terminal), *study.openings)))
    for area, row in zip(counts.areas, counts.values, strict=True):
        here = [(f, own) for f, own in zip(terminal.facilities, steps, strict=True) if f.area == area]
        if counts.measure == "occupancy":
            most = np.full(bins.size, MOST_PEOPLE_A_M2 * terminal.areas[terminal.area_index[area]].floor_m2)
            yield from _excess(counts, area, row, most, most, "floor space")
        elif counts.measure == "throughput" and here and all(f.kind not in STOP_KINDS for f, _ in here):
            servers = [over_intervals(own, bins)[0] for _, own in here]
            quickest_s = [min(f.service_s, f.service_international_s or math.inf) for f, _ in here]
            most = bins.step_s * np.sum(np.array(servers) / np.array(quickest_s)[:, None], axis=0)
            chance = 3 * max(f.service_cv for f, _ in here) * np.sqrt(most) + sum(f.servers for f, _ in here)
            yield from _excess(
                counts, area, row, most, most + chance, "servers, service time and opening hours"
            )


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
