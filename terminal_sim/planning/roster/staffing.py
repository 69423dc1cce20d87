"""From open servers to the staff who are needed, and from the staff at work back to open servers."""

from collections.abc import Mapping

import numpy as np

from terminal_sim.domain.terminal import Terminal
from terminal_sim.planning.lanes.days import Days
from terminal_sim.planning.lanes.draft import PlanLimits
from terminal_sim.planning.lanes.survey import Survey

TOLERANCE = 1e-9
"""Five e-gates that take a fifth of a person each take one person, although floats add up to more."""


def staff_at(terminal: Terminal, kind: str, servers: np.ndarray) -> np.ndarray:
    """Returns by slot the staff that servers by [facility, slot] take at one kind of facility."""
    rows = terminal.of_kind(kind)
    return np.array([terminal.facilities[index].staff for index in rows]) @ servers[rows]


def people_for(staff: np.ndarray, absence: float) -> np.ndarray:
    """Returns the whole people who leave so many staff when that share of them is absent."""
    return np.ceil(staff / (1 - absence) - TOLERANCE).astype(int)


def servers_with(
    present: Mapping[str, np.ndarray], servers: np.ndarray, days: Days, survey: Survey, limits: PlanLimits
) -> np.ndarray:
    """Returns the plan's servers with those that spare staff can open, one at a time where most people come.

    Args:
        present: By kind of facility and slot, those who are neither absent nor on their break.
        servers: The plan, by [facility, slot]. A facility that it shuts stays shut.
    """
    terminal = days.study.terminal
    servers = servers.copy()
    users = np.zeros(servers.shape)
    for pool in survey.pools:
        users[list(pool.facilities)] = pool.users
    staff = np.array([facility.staff for facility in terminal.facilities])[:, None]
    for kind, people in present.items():
        is_staffed = np.isin(np.arange(len(servers)), terminal.of_kind(kind))[:, None] & (staff > 0)
        while True:
            spare = people - staff_at(terminal, kind, servers) + TOLERANCE
            may_open = is_staffed & (servers > 0) & (servers < survey.available) & (staff <= spare)
            may_open &= limits.has_staff_for_another(days, servers)
            slots = np.flatnonzero(may_open.any(axis=0))
            if not len(slots):
                break
            busiest = np.where(may_open, users / np.maximum(1, servers), -1).argmax(axis=0)
            servers[busiest[slots], slots] += 1
    return servers
