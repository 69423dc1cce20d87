"""A pool's plan for many days, solved in parts that meet at the quietest times.

A part has the needs that begin in it, and reaches as far as those do. Where two parts overlap, a facility
opens the more of their servers. That still meets every need, and holds every peak for long enough.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import scipy

from terminal_sim.planning.lanes import integer_program
from terminal_sim.planning.lanes.integer_program import Task
from terminal_sim.planning.lanes.supply import SLOTS_AN_HOUR

LEAST_SLOTS, MOST_SLOTS = 12 * SLOTS_AN_HOUR, 36 * SLOTS_AN_HOUR
"""Of a part. The solver's time and memory grow faster than that length."""
QUIET_SLOTS = 4 * SLOTS_AN_HOUR
"""Parts meet in the middle of the stretch of this length in which the fewest passengers come."""


def solve_in_parts(task: Task, least_slots: int) -> np.ndarray:
    """Returns the task's servers. It knows of no limit on staff, which an overlap could break."""
    servers = np.zeros_like(task.available)
    for first, end in pairwise(_edges(task)):
        part = _part_of(task, first, end, least_slots)
        [own] = integer_program.solve([part], least_slots, ())
        slots = slice(first, first + own.shape[1])
        servers[:, slots] = np.maximum(servers[:, slots], own)
    return servers


def _edges(task: Task) -> Iterator[int]:
    """Yields the first slot of each part, and then the end of the last."""
    passengers = scipy.ndimage.uniform_filter1d(task.users.sum(axis=0), QUIET_SLOTS).round(6)
    first = 0
    yield first
    while len(passengers) - first > MOST_SLOTS:
        first += LEAST_SLOTS + int(passengers[first + LEAST_SLOTS : first + MOST_SLOTS].argmin())
        yield first
    yield len(passengers)


def _part_of(task: Task, first: int, end: int, least_slots: int) -> Task:
    """Returns the task of some slots, with room after them to hold a server that opens in the last."""
    needs = [need for need in task.needs if first <= need.first_slot < end]
    reach = max((need.first_slot + need.weights.shape[1] for need in needs), default=end)
    slots = slice(first, max(end, reach) + least_slots)
    return task._replace(
        needs=[need._replace(first_slot=need.first_slot - first) for need in needs],
        available=task.available[:, slots],
        users=task.users[:, slots],
    )
