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
from typing import Any, NamedTuple

import highspy
import numpy as np
import scipy  # which loads its slower parts when they are first used

from terminal_sim.planning.lanes.rules import Need

SERVER_COST, EXCESS_COST, SHORTFALL_COST = 1, 0.2, 50
OPENING_COST = 0.1
"""It keeps a plan from flickering."""
SOLVER_OPTIONS = {"output_flag": False, "mip_rel_gap": 0.03, "mip_max_nodes": 5}
"""A limit on time would make the plan depend on the machine."""

type Variables = Any
"""An array of the model's variables, by [own facility, slot]."""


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
    widened = [servers.copy() for servers in first]
    for task, servers in zip(tasks, widened, strict=True):
        for stretch in _open_stretches(task.available):
            servers[stretch] = _widened(servers[stretch], task.available[stretch], least_slots)
    if all(map(np.array_equal, widened, first)):
        return first
    patterned = [
        task._replace(rises=np.diff(servers, prepend=0) > 0)
        for task, servers in zip(tasks, widened, strict=True)
    ]
    return _solve(patterned, least_slots, caps)


def _solve(tasks: Sequence[Task], least_slots: int, caps: Sequence[float]) -> list[np.ndarray]:
    model = highspy.Highs()
    for name, value in SOLVER_OPTIONS.items():
        model.setOptionValue(name, value)
    servers = [
        _variables(model, task.available, SERVER_COST, highspy.HighsVarType.kInteger) for task in tasks
    ]
    for task, own in zip(tasks, servers, strict=True):
        _meet_needs(model, task, own)
        _stay_open(model, task, own, least_slots)
        _follow_passengers(model, task, own)
    for number, cap in enumerate(caps):
        staff = np.concatenate([task.staff[number] for task in tasks])
        for in_slot in np.concatenate(servers).T:
            model.addConstr(_weighted_sum(staff, in_slot) <= cap)
    model.solve()
    if model.getInfo().primal_solution_status != highspy.kSolutionStatusFeasible:
        raise RuntimeError(f"the solver found no shifts: {model.modelStatusToString(model.getModelStatus())}")
    return [np.round(model.vals(own)).astype(int) for own in servers]


def _meet_needs(model: highspy.Highs, task: Task, servers: Variables) -> None:
    capacity = _capacity(model, task, servers)
    for need in task.needs:
        counted = capacity if need.is_of_capacity else servers
        slots = slice(need.first_slot, need.first_slot + need.weights.shape[1])
        one_server = float(need.weights.sum(axis=1).max())
        shortfall = model.addVariable(obj=SHORTFALL_COST * need.urgency)
        model.addConstr(_weighted_sum(need.weights, counted[:, slots]) + one_server * shortfall >= need.least)


def _capacity(model: highspy.Highs, task: Task, servers: Variables) -> Variables:
    """Returns the capacity in servers at their usual pace. At most facilities it is simply the servers."""
    capacity = servers.copy()
    for row, points in task.curves.items():
        most = np.full(servers.shape[1], points[-1][1])
        capacity[row] = _variables(model, most, cost=0)
        for (fewer, less), (more, greater) in pairwise(points):
            slope = (greater - less) / (more - fewer)
            for own, opened in zip(capacity[row], servers[row], strict=True):
                model.addConstr(own <= less + slope * (opened - fewer))
    return capacity


def _stay_open(model: highspy.Highs, task: Task, servers: Variables, least_slots: int) -> None:
    holds = _holds(task, least_slots)
    slots = task.available.shape[1]
    may_open = np.arange(slots) + holds <= slots
    if task.rises is not None:
        may_open &= task.rises
    openings = _variables(model, np.where(may_open, task.available, 0), OPENING_COST)
    for row, slot in np.ndindex(servers.shape):
        before = servers[row, slot - 1] if slot else 0
        model.addConstr(openings[row, slot] >= servers[row, slot] - before)
        lately = range(max(0, slot - least_slots + 1), slot + 1)
        still_held = [first for first in lately if first + holds[row, first] > slot]
        model.addConstr(servers[row, slot] >= model.qsum(openings[row, still_held]))
        if task.rises is not None:
            for rise in (first for first in still_held if first < slot and task.rises[row, first]):
                model.addConstr(servers[row, slot] >= servers[row, rise])


def _follow_passengers(model: highspy.Highs, task: Task, servers: Variables) -> None:
    """Charges for the servers that a facility opens beyond its share.

    A facility's share is that of its group's passengers, over the hour round each slot.
    """
    smoothed = scipy.ndimage.uniform_filter1d(task.users, 5).clip(0)
    users = np.where(task.available > 0, smoothed + 1e-3, 0)
    for rows in (rows for rows in task.groups if len(rows) > 1):
        for slot in np.flatnonzero(task.available[rows].any(axis=0)):
            in_group = model.qsum(servers[rows, slot])
            for row in rows:
                share = round(users[row, slot] / users[rows, slot].sum(), 3)
                excess = model.addVariable(obj=EXCESS_COST)
                rounding = 0.5
                model.addConstr(excess >= servers[row, slot] - share * in_group - rounding)


def _variables(
    model: highspy.Highs,
    most: np.ndarray,
    cost: float,
    kind: highspy.HighsVarType = highspy.HighsVarType.kContinuous,
) -> Variables:
    return model.addVariables(*most.shape, ub=most.ravel().tolist(), obj=cost, type=kind, out_array=True)


def _weighted_sum(weights: np.ndarray, variables: Variables) -> Any:
    terms = zip(weights.ravel().tolist(), variables.ravel().tolist(), strict=True)
    return highspy.Highs.qsum(weight * variable for weight, variable in terms if weight)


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
