"""One pass over the visits, which adds them up by area and interval."""

from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.engine.state import NEVER, Outcome, World
from terminal_sim.jit import Record, Records, entry, rule
from terminal_sim.metrics.floor import Floor, crossing, spill_area

CELL = np.dtype(
    [
        ("net_entries", "i4"),  # people who came in less people who left
        ("exits", "i4"),
        ("served", "i4"),
        ("waiters", "i4"),
        ("net_presence", "f8"),  # the same as net_entries, each weighted by what remained of the interval
        ("waited_s", "f8"),
    ],
    align=True,
)


class BinnedSums(NamedTuple):
    cells: Records
    """By area or facility, then 1 + interval. Column 0 holds everything before the first interval."""
    start_s: float
    step_s: float
    end_s: float
    """Nothing is known from here on."""


def binned_sums(cells: Records, bins: TimeBins, world: World) -> BinnedSums:
    return BinnedSums(
        cells, float(bins.start_s), float(bins.step_s), float(min(bins.end_s, world.clock["now_s"]))
    )


@entry
def tally(floor: Floor, visits: Records, last_area: np.ndarray, binned: BinnedSums) -> None:
    """Adds the visits to the sums by area and interval.

    `last_area` is scratch space, by passenger, and starts at -1: outside.
    """
    for visit in visits:
        area = _move(
            floor, binned, last_area[visit.passenger], floor.area_of_place[visit.origin], visit.set_off_s
        )
        place, time_s = visit.origin, visit.set_off_s
        while place != visit.destination:
            place, crossed_s, time_s = crossing(floor, visit, place, time_s)
            if visit.outcome == Outcome.REMOVED and crossed_s > visit.left_s:
                break
            area = _move(floor, binned, area, floor.area_of_place[place], crossed_s)
        own_area = floor.facility_area[visit.facility]
        if visit.joined_s < visit.entered_s:
            area = _move(floor, binned, area, spill_area(floor, visit), visit.joined_s)
        if visit.entered_s < NEVER:
            area = _move(floor, binned, area, own_area, visit.entered_s)
        if visit.outcome >= Outcome.BOARDED:
            area = _move(floor, binned, area, -1, visit.left_s)
        last_area[visit.passenger] = area

        if visit.served_s < binned.end_s:
            binned.cells[own_area, column_of(binned, visit.served_s)].served += 1
        since_s, wait_s = wait_of(visit, binned.end_s)
        if since_s < binned.end_s:
            queue = visit.first_queue if visit.waited_before_s else visit.facility
            cell = binned.cells[floor.facility_area[queue], column_of(binned, since_s)]
            cell.waiters += 1
            cell.waited_s += wait_s


@rule
def wait_of(visit: Record, end_s: float) -> tuple[float, float]:
    """Returns when a wait began and how long it was, or has been so far.

    A wait goes on through a change of queues, and counts where it began. A visit with no wait to report
    gives the start NEVER.
    """
    if visit.outcome == Outcome.CHOSE_AGAIN:
        return NEVER, 0.0
    here_s = max(0.0, min(visit.started_s, visit.left_s, end_s) - visit.joined_s)
    since_s = visit.first_joined_s if visit.waited_before_s else visit.joined_s
    return since_s, here_s + visit.waited_before_s


@entry
def find_waits(visits: Records, end_s: float, waits_s: np.ndarray) -> None:
    """Fills in each visit's wait, or NaN if it has none to report."""
    for index in range(len(visits)):
        since_s, wait_s = wait_of(visits[index], end_s)
        waits_s[index] = wait_s if since_s < NEVER else np.nan


@rule
def _move(floor: Floor, binned: BinnedSums, source: int, target: int, time_s: float) -> int:
    """Count a passenger out of the areas that they leave and into the others, enclosing ones too."""
    if source == target or time_s >= binned.end_s:
        return target
    column = column_of(binned, time_s)
    remaining = column - (time_s - binned.start_s) / binned.step_s
    area = source
    while area >= 0 and not (target >= 0 and floor.within[target, area]):
        cell = binned.cells[area, column]
        cell.exits += 1
        cell.net_entries -= 1
        cell.net_presence -= remaining
        area = floor.outer[area]
    shared = area
    area = target
    while area != shared:
        cell = binned.cells[area, column]
        cell.net_entries += 1
        cell.net_presence += remaining
        area = floor.outer[area]
    return target


@rule
def column_of(binned: BinnedSums, time_s: float) -> int:
    return min(int(max(0.0, 1 + (time_s - binned.start_s) / binned.step_s)), binned.cells.shape[1] - 1)
