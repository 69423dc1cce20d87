"""What goes wrong with sensors: they stick, die, and count more than can be."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from calibration.errors import some
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.clock import span_in_words
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.parts import STOP_KINDS
from terminal_sim.domain.steps import over_intervals
from terminal_sim.domain.study import Study

FLAT_S, FLAT_INTERVALS = 3 * 3600, 3
DEAD_SHARE, DEAD_PEOPLE = 0.25, 5
"""A sensor is dead if it repeats one value for that long, and is thereby off by this share of its usual
day, and by so many people in each interval."""
MOST_PEOPLE_A_M2 = 4


def without_dead(counts: Counts) -> tuple[Counts, np.ndarray]:
    """Returns the counts without those of dead sensors, and where one was stuck above zero and not shut."""
    if counts.measure == "wait":
        return counts, np.zeros(counts.values.shape, bool)
    values = counts.values.copy()
    bins = counts.bins
    notices = list(counts.notices)
    clock_s = np.array([3600 * start.hour + 60 * start.minute + start.second for start in bins.starts])
    time_of_day = clock_s // bins.step_s
    for area, row in zip(counts.areas, values, strict=True):
        if not (flat := list(_flat_stretches(row, bins.step_s))):
            continue
        lively = pd.Series(row).mask(np.isin(np.arange(bins.size), np.r_[tuple(flat)]))
        by_time = lively.groupby(time_of_day)  # one interval of each day, so only other days tell
        usual = by_time.transform("median").to_numpy()
        usual_day = by_time.median().sum()
        dead = []
        for stretch in flat:
            off = np.nan_to_num(np.abs(usual[stretch] - row[stretch]))
            if off.sum() >= DEAD_SHARE * usual_day and off.mean() >= DEAD_PEOPLE:
                dead.append(f"{row[stretch][0]:g} from {_in_words(counts, stretch)}")
                row[stretch] = np.nan
        if dead:
            taken = (
                "zeros are taken as closed, and others as gaps"
                if counts.missing == "closed"
                else "taken as gaps"
            )
            notices.append(
                f"{counts.name}: the sensor of {area} seems dead. It stays at {some(dead, 3)}: {taken}."
            )
    return replace(counts, values=values, notices=tuple(notices)), np.isnan(values) & (counts.values > 0)


def doubts(counts: Counts, study: Study) -> Iterator[str]:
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
            is_idle = (row == 0) & all(f.kind == "gate" for f, _ in here)  # between two flights
            yield from _silence(counts, area, row, is_open=(most > 0) & ~is_idle)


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


def _silence(counts: Counts, area: str, row: np.ndarray, is_open: np.ndarray) -> Iterator[str]:
    """Where no other day shows what is usual, a dead sensor can only be suspected."""
    everyone = np.nansum(counts.values, axis=0)
    for stretch in _flat_stretches(np.where(is_open, row, np.nan), counts.bins.step_s):
        if everyone[stretch].sum() >= DEAD_SHARE * everyone.sum() > 0:
            yield (
                f"{counts.name}: {area} stays at {row[stretch][0]:g} from {_in_words(counts, stretch)}, "
                "while it is open and the terminal is busy. If its sensor was dead, empty those cells."
            )


def _flat_stretches(row: np.ndarray, step_s: float) -> Iterator[slice]:
    edges = np.flatnonzero(np.diff(row, prepend=np.nan, append=np.nan) != 0)
    long = np.diff(edges) >= max(FLAT_INTERVALS, FLAT_S / step_s)
    return map(slice, edges[:-1][long], edges[1:][long])


def _in_words(counts: Counts, stretch: slice) -> str:
    bins = counts.bins
    start_s, end_s = (bins.start_s + bins.step_s * column for column in (stretch.start, stretch.stop))
    return span_in_words(start_s, end_s, bins.zone)
