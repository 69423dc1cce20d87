"""Days with everything open, which show what work comes and when something has to be open."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from calibration.workers import Progress, repeat
from terminal_sim.metrics.waits import waits_of
from terminal_sim.planning.lanes.days import Day, Days
from terminal_sim.planning.lanes.pools import Pool, Work, pools_of, work_in
from terminal_sim.planning.lanes.supply import Supply

SURVEY_DAYS = 40
PILOT_DAYS = 3
"""These are run first, to find most of what has to open outside its hours."""
EARLY_SLOTS, LATE_SLOTS, NIGHT_SLOTS = 2, 1, 4
"""Something is open from this long before anyone came in the survey, until this long after, and through any
lull shorter than a night. One passenger at a closed door would fail the hour."""


class Survey(NamedTuple):
    pools: list[Pool]
    available: np.ndarray
    """[facility, slot]: the plan that has everything open."""


def survey(days: Days, progress: Progress) -> Survey:
    """Runs days with everything open, and returns the work that came.

    A stage that opens outside its hours changes what comes to the next. So a day is run again if anyone came
    at a time for which something has since been opened.
    """
    available = days.supply.usual
    by_day: dict[int, Work] = {}
    for count in (PILOT_DAYS, SURVEY_DAYS):
        numbers = list(range(len(by_day), count))
        while numbers:
            by_day |= zip(numbers, _work_with(days, available, numbers, progress), strict=True)
            pools = pools_of(list(by_day.values()))
            extended = available if days.keep_hours else _extended(available, pools, days.supply)
            numbers = [number for number, work in by_day.items() if _anyone_came(work, extended > available)]
            available = extended
    return Survey(pools, available)


def _anyone_came(work: Work, cells: np.ndarray) -> bool:
    """Returns whether anyone came who could have used one of some cells, which are by [facility, slot]."""
    return any((came & cells[list(choice)]).any() for choice, came in work.came.items())


def attended(came: np.ndarray) -> np.ndarray:
    """Returns by slot whether something has to be open, from whether anyone came in it."""
    margin = NIGHT_SLOTS + EARLY_SLOTS
    padded = np.pad(came, margin)
    widened = np.any([np.roll(padded, shift) for shift in range(-EARLY_SLOTS, LATE_SLOTS + 1)], axis=0)
    return scipy.ndimage.binary_closing(widened, np.ones(NIGHT_SLOTS + 1))[margin:-margin]


def _work_with(days: Days, servers: np.ndarray, numbers: Sequence[int], progress: Progress) -> list[Work]:
    simulator = days.simulator(servers)
    supply = days.supply
    meter = days.meter
    planned = days.planned

    def work(day: Day) -> Work:
        world = day.member.run(simulator, day.seed, varied_days=True)
        return work_in(world, supply, servers, planned, meter.misses_in(waits_of(simulator.study, world)))

    return repeat(work, days.for_purpose("survey", numbers), days.workers, "Surveying the work", progress)


def _extended(available: np.ndarray, pools: Sequence[Pool], supply: Supply) -> np.ndarray:
    """Returns the servers with the facility whose hours are nearest open wherever all would be closed."""
    usual, possible = supply.usual, supply.possible
    available = available.copy()
    slots = np.arange(usual.shape[1])
    for pool in pools:
        for choice, came in pool.came.items():
            rows = list(choice)
            distances = [
                scipy.ndimage.distance_transform_edt(np.append(row, 0) == 0)[:-1] for row in usual[rows]
            ]
            nearest = np.array(rows)[np.where(possible[rows] > 0, distances, np.inf).argmin(axis=0)]
            shut = attended(came) & ~available[rows].any(axis=0)
            available[nearest[shut], slots[shut]] = possible[nearest[shut], slots[shut]]
    return available
