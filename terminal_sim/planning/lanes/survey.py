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
EARLY_SLOTS, LATE_SLOTS, NIGHT_SLOTS = 2, 1, 4
"""Something is open from this long before anyone came in the survey, until this long after, and through any
lull shorter than a night. One passenger at a closed door would fail the hour."""


class Survey(NamedTuple):
    pools: list[Pool]
    available: np.ndarray
    """[facility, slot]: the plan that has everything open."""


def survey(days: Days, progress: Progress) -> Survey:
    """Runs days with everything open, and returns the work that came.

    A stage that opens outside its hours changes what comes to the next, so the survey is then repeated.
    """
    available = days.supply.usual
    pools = _pools_with(days, available, progress)
    for _ in days.study.terminal.queue_kinds:
        extended = available if days.keep_hours else _extended(available, pools, days.supply)
        if np.array_equal(extended, available):
            break
        available = extended
        pools = _pools_with(days, available, progress)
    return Survey(pools, available)


def attended(came: np.ndarray) -> np.ndarray:
    """Returns by slot whether something has to be open, from whether anyone came in it."""
    margin = NIGHT_SLOTS + EARLY_SLOTS
    padded = np.pad(came, margin)
    widened = np.any([np.roll(padded, shift) for shift in range(-EARLY_SLOTS, LATE_SLOTS + 1)], axis=0)
    return scipy.ndimage.binary_closing(widened, np.ones(NIGHT_SLOTS + 1))[margin:-margin]


def _pools_with(days: Days, servers: np.ndarray, progress: Progress) -> list[Pool]:
    simulator = days.preferences.simulator(days.with_plan(servers))
    supply = days.supply
    meter = days.meter

    def work(day: Day) -> Work:
        world = day.member.run(simulator, day.seed, varied_days=True)
        return work_in(world, supply, servers, days.planned, meter.misses_in(waits_of(days.study, world)))

    surveyed = days.for_purpose("survey", range(SURVEY_DAYS))
    return pools_of(repeat(work, surveyed, days.workers, "Surveying the work", progress))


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
