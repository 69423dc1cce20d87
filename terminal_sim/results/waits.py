"""Every wait in a run: where and when it began, and how long it was."""

from typing import NamedTuple

import numpy as np

from terminal_sim.engine.state import NEVER, World
from terminal_sim.jit import Records
from terminal_sim.results.tally import find_waits


class Waits(NamedTuple):
    """One entry for each visit with a wait to report, however brief."""

    visit: np.ndarray
    passenger: np.ndarray
    facility: np.ndarray
    """A wait goes on through a change of queues, and counts where it began."""
    since_s: np.ndarray
    wait_s: np.ndarray


def visits_of(world: World) -> Records:
    return world.visits[: world.clock["visits"]]


def waits_of(world: World, visits: Records | None = None) -> Waits:
    """In some visits, or else in all."""
    visits = visits_of(world) if visits is None else visits
    since_s, wait_s = np.empty(len(visits)), np.empty(len(visits))
    find_waits(visits, float(world.clock["now_s"]), since_s, wait_s)
    rows = np.flatnonzero(since_s < NEVER)
    facility = np.where(visits["waited_before_s"] > 0, visits["first_queue"], visits["facility"])
    return Waits(rows, visits["passenger"][rows], facility[rows], since_s[rows], wait_s[rows])
