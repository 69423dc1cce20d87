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


class WaitCounts:
    """By group, how many waits had each length. Rounded to the second, even millions take little room."""

    def __init__(self) -> None:
        self._keys, self._counts = np.zeros(0, np.int64), np.zeros(0)

    def add(self, groups: np.ndarray, wait_s: np.ndarray) -> None:
        """Most waits are nil, and need not be kept."""
        rows = np.flatnonzero(wait_s > 0.5)
        keys = groups[rows].astype(np.int64) << 32 | wait_s[rows].round().astype(np.int64)
        self._keys, slots = np.unique(np.concatenate([self._keys, keys]), return_inverse=True)
        self._counts = np.bincount(slots, np.concatenate([self._counts, np.ones(len(keys))]))

    def take(self, groups: int) -> "WaitCounts":
        """Remove the first so many groups, and return them."""
        taken, cut = WaitCounts(), [np.searchsorted(self._keys, groups << 32)]
        taken._keys, self._keys = np.split(self._keys, cut)
        taken._counts, self._counts = np.split(self._counts, cut)
        return taken

    def p95_s(self, waiters: np.ndarray, longest_s: np.ndarray, first: int = 0) -> np.ndarray:
        """From the first group on, the least wait that 95% did not exceed."""
        kept = np.bincount((self._keys >> 32) - first, self._counts, len(waiters))
        longer = waiters - np.ceil(0.95 * waiters - 1e-9)
        rows = np.where(longer < kept, np.searchsorted(self._counts.cumsum(), kept.cumsum() - longer), -1)
        return np.minimum(np.append(self._keys & 0xFFFFFFFF, 0)[rows], longest_s)
