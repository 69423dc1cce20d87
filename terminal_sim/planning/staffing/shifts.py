"""The fewest server-hours that meet some needs, as an integer program for HiGHS.

For each facility and slot it has four numbers:

    servers     whole, and no more than are available
    openings    how many of them have just opened; they stay for the least opening time
    shortfall   servers that are needed but not to be had, at a high cost; so there is always a solution
    excess      over the facility's share of its pool, at a low cost; so lanes open where passengers go

That alone would let one lane open just before another closes, which makes a peak of a few minutes. So such
peaks are widened, and the program is solved again, with rises only where that plan has them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy  # which loads its slower parts when they are first used
from scipy import sparse

from terminal_sim.planning.staffing.rules import Need

SERVERS, OPENINGS, SHORTFALL, EXCESS = range(4)
COSTS = (1, 0.1, 50, 0.2)
"""The small cost of an opening keeps a plan from flickering."""
SOLVER_OPTIONS = {"mip_rel_gap": 0.03, "node_limit": 5}
"""A limit on time would make the plan depend on the machine."""


class Task(NamedTuple):
    """One pool's part. Matrices are by [own facility, slot]."""

    needs: list[Need]
    available: np.ndarray
    users: np.ndarray
    staff: np.ndarray
    """[cap, own facility]: how much of each staff cap an open server takes."""
    rises: np.ndarray | None = None
    """Where the number of servers may rise. It then holds for the least opening time."""


class Shifts(NamedTuple):
    servers: np.ndarray
    is_short: np.ndarray
    """By slot, whether more were needed."""


def solve(tasks: Sequence[Task], least_slots: int, caps: Sequence[float]) -> list[Shifts]:
    first = _solve(tasks, least_slots, caps)
    widened = [one.servers.copy() for one in first]
    for task, servers in zip(tasks, widened, strict=True):
        for stretch in _open_stretches(task.available):
            servers[stretch] = _widened(servers[stretch], task.available[stretch], least_slots)
    if all((servers == one.servers).all() for servers, one in zip(widened, first, strict=True)):
        return first
    patterned = [
        task._replace(rises=np.diff(one, prepend=0) > 0) for task, one in zip(tasks, widened, strict=True)
    ]
    return _solve(patterned, least_slots, caps)


def _open_stretches(available: np.ndarray) -> list[tuple[int, slice]]:
    """Each is a facility, and slots in a row in which it may be open."""
    return [
        (row, slots)
        for row, own in enumerate(available)
        for [slots] in scipy.ndimage.find_objects(scipy.ndimage.label(own)[0])
    ]


def _holds(task: Task, least_slots: int) -> np.ndarray:
    """By [facility, slot], how long a server that opens then stays: at most while its facility may be."""
    holds = np.ones(task.available.shape, int)
    for row, slots in _open_stretches(task.available):
        holds[row, slots] = min(least_slots, slots.stop - slots.start)
    return holds


def _narrow_peaks(servers: np.ndarray, least_slots: int) -> np.ndarray:
    return servers > scipy.ndimage.grey_opening(servers, min(least_slots, len(servers)), mode="constant")


def _widened(servers: np.ndarray, available: np.ndarray, least_slots: int) -> np.ndarray:
    """From the highest narrow peak down, each is held over the stretch in which that costs least."""
    servers, length = servers.copy(), min(least_slots, len(servers))
    while (narrow := _narrow_peaks(servers, length)).any():
        peak = int(np.argmax(servers * narrow))
        starts = range(max(0, peak - length + 1), min(peak, len(servers) - length) + 1)
        stretches = [slice(s, s + length) for s in starts if available[s : s + length].min() >= servers[peak]]
        if stretches:
            best = max(stretches, key=lambda stretch: servers[stretch].clip(max=servers[peak]).sum())
            servers[best] = servers[best].clip(min=servers[peak])
        else:
            servers[peak] -= 1
    return servers


def _solve(tasks: Sequence[Task], least_slots: int, caps: Sequence[float]) -> list[Shifts]:
    slots = tasks[0].available.shape[1]
    parts = [_constraints(task, least_slots) for task in tasks]
    constraints = [
        scipy.optimize.LinearConstraint(
            sparse.block_diag([a for a, _ in parts]), np.concatenate([b for _, b in parts])
        )
    ]
    if caps:
        rows = [_on({SERVERS: sparse.kron(task.staff, sparse.eye_array(slots))}) for task in tasks]
        constraints.append(scipy.optimize.LinearConstraint(sparse.hstack(rows), ub=np.repeat(caps, slots)))
    kinds = np.concatenate([np.repeat(range(4), task.available.size) for task in tasks])
    found = scipy.optimize.milp(
        np.take(COSTS, kinds),
        constraints=constraints,
        integrality=kinds == SERVERS,
        bounds=scipy.optimize.Bounds(0, np.concatenate([_most(task, least_slots).ravel() for task in tasks])),
        options=dict(SOLVER_OPTIONS),
    )
    if found.x is None:
        raise RuntimeError(f"the solver found no shifts: {found.message}")
    ends = np.cumsum([4 * task.available.size for task in tasks])
    values = [part.reshape(4, -1, slots) for part in np.split(found.x, ends[:-1])]
    return [Shifts(one[SERVERS].round().astype(int), one[SHORTFALL].sum(axis=0) > 0.05) for one in values]


def _constraints(task: Task, least_slots: int) -> tuple[sparse.sparray, np.ndarray]:
    """A and b in A x >= b."""
    facilities, slots = task.available.shape
    same, each = sparse.eye_array(facilities * slots), sparse.eye_array(facilities)
    before = sparse.kron(each, sparse.eye_array(slots, k=-1))
    holds, lags = _holds(task, least_slots).ravel(), range(min(least_slots, slots))
    lately = sum(
        sparse.kron(each, sparse.eye_array(slots, k=-lag)) @ sparse.diags_array(1.0 * (holds > lag))
        for lag in lags
    )
    total = sparse.hstack([sparse.eye_array(slots)] * facilities)
    shares = sparse.diags_array(_shares(task).ravel()) @ sparse.vstack([total] * facilities)
    rows = [
        _on({OPENINGS: same, SERVERS: before - same}),
        _on({SERVERS: same, OPENINGS: -lately}),
        _on({EXCESS: same, SERVERS: shares - same}),
    ]
    least = [np.zeros(2 * facilities * slots), np.full(facilities * slots, -0.5)]  # rounding is no excess
    if task.rises is not None:
        for lag in lags[1:]:
            is_held = task.rises.ravel() & (holds > lag)
            rows.append(
                _on({SERVERS: (sparse.kron(each, sparse.eye_array(slots, k=lag)) - same).tocsr()[is_held]})
            )
            least.append(np.zeros(is_held.sum()))
    for need in task.needs:
        offered = need.over @ total @ sparse.diags_array(need.weights.ravel())
        rows.append(_on({SERVERS: offered, SHORTFALL: offered / need.urgency}))
        least.append(need.least)
    return sparse.vstack(rows), np.concatenate(least)


def _on(blocks: dict[int, sparse.sparray]) -> sparse.sparray:
    """Rows over all four kinds of number, from the blocks that are not zero."""
    nothing = sparse.csr_array(next(iter(blocks.values())).shape)
    return sparse.hstack([blocks.get(kind, nothing) for kind in range(4)])


def _shares(task: Task) -> np.ndarray:
    """Of the passengers, over the hour round each slot."""
    users = (scipy.ndimage.uniform_filter1d(task.users, 5).clip(0) + 1e-3) * (task.available > 0)
    return users / np.maximum(users.sum(axis=0), 1e-9)


def _most(task: Task, least_slots: int) -> np.ndarray:
    most = np.full((4, *task.available.shape), np.inf)
    most[SERVERS] = task.available
    if task.rises is not None:
        most[OPENINGS][~task.rises] = 0
    slots = task.available.shape[1]
    most[OPENINGS][np.arange(slots) + _holds(task, least_slots) > slots] = 0
    return most
