"""Shifts for a few people, found by dynamic programming from slot to slot.

Where few are at work, each break must fall just where two shifts overlap. The integer program then finds good
rosters slowly, and its bound is weak, because halves of people could cover each other's breaks.

A partial roster covers every slot so far. All that matters of it is its cost, and what it leaves lacking in
the slots that a shift could still reach. Of those that leave the same, only the cheapest is kept. If more
than the beam's width remain, the most wasteful are dropped. If none ever is, no roster is cheaper.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.shifts import Shift
from terminal_sim.planning.roster.cover import Cover, Pattern, Worked, works_in

MOST_WIDTH, MOST_EXTENSIONS = 2000, 80_000
"""With many kinds of shift, each roster has more extensions, and the beam is narrower."""


class History(NamedTuple):
    """The last shift of a partial roster, and those before it."""

    worked: Worked
    earlier: "History | None"


class Beam(NamedTuple):
    """Partial rosters, each in a row."""

    lacking: np.ndarray
    """[roster, slot from the present one on]"""
    cost: np.ndarray
    history: list[History | None]


def beam_search(needed: np.ndarray, shifts: Sequence[Shift]) -> Cover:
    """Returns shifts that cover the need. The bound is their cost if no roster was dropped, and else 0."""
    search = _Search(shifts)
    reach = search.reach
    padded = np.pad(needed, (0, reach)).astype(np.int16)
    beam = Beam(padded[None, :reach], np.zeros(1), [None])
    for slot in range(len(needed)):
        while beam.lacking[:, 0].any():
            beam = search.with_another_shift(beam, slot)
        coming = np.full((len(beam.cost), 1), padded[slot + reach])
        beam = beam._replace(lacking=np.hstack([beam.lacking[:, 1:], coming]))
    people = Counter[Worked]()
    history = beam.history[beam.cost.argmin()]
    while history:
        people[history.worked] += 1
        history = history.earlier
    cover = Cover(dict(people), 0)
    return cover if search.has_dropped else cover._replace(bound=cover.cost)


class _Search:
    def __init__(self, shifts: Sequence[Shift]) -> None:
        self.reach = max(Pattern.of(shift).length for shift in shifts)
        self.has_dropped = False
        self._placings = [placing for shift in shifts for placing in _placings(shift)]
        self._width = min(MOST_WIDTH, MOST_EXTENSIONS // len(self._placings))
        self._starts = np.array([placing.start for placing in self._placings])
        self._costs = np.array([placing.shift.cost for placing in self._placings])
        self._works = np.array([works_in(placing, self.reach) for placing in self._placings], np.int16)
        self._least_a_slot = float((self._costs / self._works.sum(axis=1)).min())
        self._hash_weights = np.random.default_rng(0).integers(2**63, size=self.reach)

    def with_another_shift(self, beam: Beam, slot: int) -> Beam:
        """Returns the beam with each roster that lacks someone in this slot extended in every way."""
        is_short = beam.lacking[:, 0] > 0
        kept = np.flatnonzero(~is_short)
        extended, placed = np.nonzero(is_short[:, None] & (slot + self._starts >= 0))
        lacking = np.vstack([beam.lacking[kept], (beam.lacking[extended] - self._works[placed]).clip(0)])
        cost = np.concatenate([beam.cost[kept], beam.cost[extended] + self._costs[placed]])
        best = self._best(lacking, cost)

        def history_of(row: int) -> History | None:
            if row < len(kept):
                return beam.history[kept[row]]
            new = row - len(kept)
            return History(self._placings[placed[new]].later(slot), beam.history[extended[new]])

        return Beam(lacking[best], cost[best], list(map(history_of, best.tolist())))

    def _best(self, lacking: np.ndarray, cost: np.ndarray) -> np.ndarray:
        """Returns the rows of the least wasteful rosters that differ in what they lack.

        Ties go by a hash of what they lack, so that those which remain are unlike each other.
        """
        hashes = lacking @ self._hash_weights
        least_in_all = (cost + self._least_a_slot * lacking.sum(axis=1)).round(6)
        order = np.lexsort((hashes, least_in_all))
        _, firsts = np.unique(hashes[order], return_index=True)
        self.has_dropped |= len(firsts) > self._width
        return order[np.sort(firsts)[: self._width]]


def _placings(shift: Shift) -> Iterator[Worked]:
    """Yields the ways to work in slot 0. Earlier slots are covered, so each starts as late as it can."""
    pattern = Pattern.of(shift)
    if not pattern.break_length:
        yield Worked(0, None, shift)
        return
    for break_start in (-pattern.break_length, *range(1, pattern.latest_break + 1)):
        yield Worked(min(0, break_start - pattern.earliest_break), break_start, shift)
