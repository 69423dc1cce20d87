"""The fewest server-hours that meet some needs, as an integer program for HiGHS.

Its variables are:

    servers     by facility and slot: whole, and no more than are available
    capacity    where it grows less than the servers: below straight lines between points of that curve
    openings    how many of them have just opened; they stay for the least opening time
    excess      over the facility's share of its group, at a low cost; so lanes open where passengers go
    shortfall   by need: the servers that it lacks, at a high cost; so there is always a solution

That alone would let one lane open just before another closes, which makes a peak of a few minutes. So such
peaks are widened, and the program is solved again, with rises only where that plan has them.
"""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slower parts when they are first used

from terminal_sim.planning.lanes.rules import Need
from terminal_sim.planning.solver import SHORT_SEARCH, Model, Variables, total, weighted_sum

SERVER_COST, EXCESS_COST, SHORTFALL_COST = 1, 0.2, 50
OPENING_COST = 0.1
"""It keeps a plan from flickering."""
GAP, MOST_NODES = 0.03, 5
NEGLIGIBLE = 0.01
"""Widened peaks that add less than this share of the hours are not worth solving again."""


class Task(NamedTuple):
    """One pool's part. Matrices are by [own facility, slot]."""

    needs: list[Need]
    available: np.ndarray
    users: np.ndarray
    groups: list[np.ndarray]
    """Each holds the rows of facilities that serve the same people."""
    staff: np.ndarray
    """[cap, own facility]: how much of each staff cap an open server takes."""
    curves: Mapping[int, Sequence[tuple[float, float]]] = MappingProxyType({})
    """By row, where capacity grows less than the servers: some numbers of servers, with their capacity."""
    rises: np.ndarray | None = None
    """Where the number of servers may rise. It then holds for the least opening time."""


def solve(tasks: Sequence[Task], least_slots: int, caps: Sequence[float]) -> list[np.ndarray]:
    """Returns each task's servers."""
    first = _solve(tasks, least_slots, caps)
    widened = [
        without_narrow_peaks(servers, task.available, least_slots)
        for task, servers in zip(tasks, first, strict=True)
    ]
    if all(map(np.array_equal, widened, first)):
        return first
    added = np.concatenate(widened) - np.concatenate(first)
    if not caps and added.min() >= 0 and added.sum() <= NEGLIGIBLE * np.concatenate(first).sum():
        return widened
    patterned = [
        task._replace(rises=np.diff(servers, prepend=0) > 0)
        for task, servers in zip(tasks, widened, strict=True)
    ]
    return _solve(patterned, least_slots, caps)


def without_narrow_peaks(servers: np.ndarray, available: np.ndarray, least_slots: int) -> np.ndarray:
    """Returns servers by [facility, slot], with every peak held for the least opening time."""
    servers = servers.copy()
    for stretch in _open_stretches(available):
        servers[stretch] = _widened(servers[stretch], available[stretch], least_slots)
    return servers


def _solve(tasks: Sequence[Task], least_slots: int, caps: Sequence[float]) -> list[np.ndarray]:
    model = Model(**SHORT_SEARCH)
    servers = [model.variables("servers", task.available, SERVER_COST, whole=True) for task in tasks]
    for task, own in zip(tasks, servers, strict=True):
        _meet_needs(model, task, own)
        _stay_open(model, task, own, least_slots)
        _follow_passengers(model, task, own)
    for number, cap in enumerate(caps):
        staff = np.concatenate([task.staff[number] for task in tasks])
        for in_slot in np.concatenate(servers).T:
            model.require("staff_within_cap", weighted_sum(staff, in_slot) <= cap)
    model.solve(GAP, MOST_NODES)
    return [model.whole_values(own) for own in servers]


def _meet_needs(model: Model, task: Task, servers: Variables) -> None:
    capacity = _capacity(model, task, servers)
    for need in task.needs:
        counted = capacity if need.is_of_capacity else servers
        slots = slice(need.first_slot, need.first_slot + need.weights.shape[1])
        one_server = float(need.weights.sum(axis=1).max())
        shortfall = model.variable("shortfall", SHORTFALL_COST * need.urgency)
        supplied = weighted_sum(need.weights, counted[:, slots])
        model.require("need_is_met", supplied + one_server * shortfall >= need.least)


def _capacity(model: Model, task: Task, servers: Variables) -> Variables:
    """Returns the capacity in servers at their usual pace. At most facilities it is simply the servers."""
    capacity = servers.copy()
    for row, points in task.curves.items():
        most = np.full(servers.shape[1], points[-1][1])
        capacity[row] = model.variables("capacity", most)
        for (fewer, less), (more, greater) in pairwise(points):
            slope = (greater - less) / (more - fewer)
            for own, opened in zip(capacity[row], servers[row], strict=True):
                model.require("capacity_below_curve", own <= less + slope * (opened - fewer))
    return capacity


def _stay_open(model: Model, task: Task, servers: Variables, least_slots: int) -> None:
    holds = _holds(task, least_slots)
    slots = task.available.shape[1]
    may_open = np.arange(slots) + holds <= slots
    if task.rises is not None:
        may_open &= task.rises
    openings = model.variables("openings", np.where(may_open, task.available, 0), OPENING_COST)
    for row, slot in np.ndindex(servers.shape):
        before = servers[row, slot - 1] if slot else 0
        model.require("rise_is_an_opening", openings[row, slot] >= servers[row, slot] - before)
        lately = range(max(0, slot - least_slots + 1), slot + 1)
        still_held = [first for first in lately if first + holds[row, first] > slot]
        model.require("opening_is_held", servers[row, slot] >= total(openings[row, still_held]))
        if task.rises is not None:
            for rise in (first for first in still_held if first < slot and task.rises[row, first]):
                model.require("rise_is_held", servers[row, slot] >= servers[row, rise])


def _follow_passengers(model: Model, task: Task, servers: Variables) -> None:
    """Charges for the servers that a facility opens beyond its share.

    A facility's share is that of its group's passengers, over the hour round each slot.
    """
    smoothed = scipy.ndimage.uniform_filter1d(task.users, 5).clip(0)
    users = np.where(task.available > 0, smoothed + 1e-3, 0)
    for rows in (rows for rows in task.groups if len(rows) > 1):
        for slot in np.flatnonzero(task.available[rows].any(axis=0)):
            in_group = total(servers[rows, slot])
            for row in rows:
                share = round(users[row, slot] / users[rows, slot].sum(), 3)
                excess = model.variable("excess", EXCESS_COST)
                rounding = 0.5
                model.require("excess_over_share", excess >= servers[row, slot] - share * in_group - rounding)


def _open_stretches(available: np.ndarray) -> list[tuple[int, slice]]:
    """Returns each facility with each run of slots in which it may be open."""
    return [
        (row, slots)
        for row, own in enumerate(available)
        for [slots] in scipy.ndimage.find_objects(scipy.ndimage.label(own)[0])
    ]


def _holds(task: Task, least_slots: int) -> np.ndarray:
    """Returns by [facility, slot] how long a server that opens then stays: at most while its facility may."""
    holds = np.ones(task.available.shape, int)
    for row, slots in _open_stretches(task.available):
        holds[row, slots] = min(least_slots, slots.stop - slots.start)
    return holds


def _narrow_peaks(servers: np.ndarray, least_slots: int) -> np.ndarray:
    return servers > scipy.ndimage.grey_opening(servers, min(least_slots, len(servers)), mode="constant")


def _widened(servers: np.ndarray, available: np.ndarray, least_slots: int) -> np.ndarray:
    """Returns the servers with each narrow peak, from the highest down, held where that costs least."""
    servers, length = servers.copy(), min(least_slots, len(servers))
    while (narrow := _narrow_peaks(servers, length)).any():
        peak = int(np.argmax(np.where(narrow, servers, 0)))
        starts = range(max(0, peak - length + 1), min(peak, len(servers) - length) + 1)
        stretches = [slice(s, s + length) for s in starts if available[s : s + length].min() >= servers[peak]]
        if stretches:
            best = max(stretches, key=lambda stretch: servers[stretch].clip(max=servers[peak]).sum())
            servers[best] = servers[best].clip(min=servers[peak])
        else:
            servers[peak] -= 1
    return servers
