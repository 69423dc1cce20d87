"""Shifts that cover a need, counted in slots."""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.shifts import Shift
from terminal_sim.planning.lanes.supply import SLOT_MIN

EDGE = 0.25
"""No break falls in this share of a shift at its start, or at its end."""


class Worked(NamedTuple):
    """A shift that someone works."""

    start: int
    break_start: int | None
    """Both are slots."""
    shift: Shift

    def later(self, slots: int) -> "Worked":
        break_start = None if self.break_start is None else self.break_start + slots
        return Worked(self.start + slots, break_start, self.shift)


class Cover(NamedTuple):
    people: dict[Worked, int]
    bound: float
    """No shifts that cover the need cost less."""

    @property
    def cost(self) -> float:
        return sum(worked.shift.cost * people for worked, people in self.people.items())

    def is_within(self, gap: float) -> bool:
        """Returns whether the cost is at most that share over the bound."""
        return self.cost <= (1 + gap) * self.bound

    def later(self, slots: int) -> "Cover":
        return Cover({worked.later(slots): people for worked, people in self.people.items()}, self.bound)

    def at_work(self, slots: int) -> np.ndarray:
        """Returns how many work throughout each slot."""
        at_work = np.zeros(slots, int)
        for worked, people in self.people.items():
            at_work += people * works_in(worked, slots)
        return at_work


class Pattern(NamedTuple):
    """A kind of shift in slots. A slot counts as worked only if all of it is."""

    length: int
    break_length: int
    earliest_break: int
    latest_break: int
    """Both count from the shift's start to the break's."""

    @classmethod
    def of(cls, shift: Shift) -> "Pattern":
        length = shift.length_min // SLOT_MIN
        break_length = math.ceil(shift.break_min / SLOT_MIN)
        edge = min(math.ceil(EDGE * length), (length - break_length) // 2)
        return cls(length, break_length, edge, length - break_length - edge)


def works_in(worked: Worked, slots: int) -> np.ndarray:
    """Returns by slot whether the person works in it, as 1 or 0. The shift may have started before slot 0."""
    pattern = Pattern.of(worked.shift)
    works = np.zeros(slots, int)
    works[max(0, worked.start) : worked.start + pattern.length] = 1
    if worked.break_start is not None:
        works[max(0, worked.break_start) : worked.break_start + pattern.break_length] = 0
    return works


def without_idle_starts(cover: Cover, needed: np.ndarray) -> dict[Worked, int]:
    """Returns the shifts, each moved later while nobody is needed at its start. That costs nothing."""
    slots = len(needed)
    spare = cover.at_work(slots) - needed
    people = Counter[Worked]()
    for worked in Counter(cover.people).elements():
        while not needed[worked.start]:
            others = spare - works_in(worked, slots)
            moves = [own for own in _a_slot_later(worked) if (others + works_in(own, slots) >= 0).all()]
            if not moves or not needed[worked.start :].any():
                break
            worked = moves[0]
            spare = others + works_in(worked, slots)
        people[worked] += 1
    return dict(people)


def _a_slot_later(worked: Worked) -> list[Worked]:
    """Returns the shift with its break moved too and, if that is allowed, with the break where it was."""
    later = worked._replace(start=worked.start + 1)
    if worked.break_start is None:
        return [later]
    may_stay = worked.break_start - later.start >= Pattern.of(worked.shift).earliest_break
    return [later._replace(break_start=worked.break_start + 1), *([later] if may_stay else [])]
