"""The cheapest shifts that have enough people at work in every slot, as an integer program.

Its variables, for each kind of shift and each slot, are:

    started     how many people have started the shift by then
    paused      how many of them have started their break by then
    people      how many work the shift in all, which is what costs

With running totals each constraint has few terms, and the solver can branch on a whole morning's shifts.
Breaks belong to no shift in the program. They are handed out afterwards, in the order in which people
started.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.shifts import Shift
from terminal_sim.planning.lanes.supply import SLOT_MIN
from terminal_sim.planning.solver import SHORT_SEARCH, Expression, Model, Variables, total

GAP, NODES = 0.005, 100
PROMISED_GAP, MOST_NODE_SLOTS = 0.02, 200_000
"""If the cost is not yet this near to the bound, the search goes on: for fewer nodes, the more slots."""
SOLVER_OPTIONS = SHORT_SEARCH | {"mip_heuristic_run_rens": False}
"""Where very few people are needed, that heuristic too takes minutes."""
MOST_FOR_ONE = 3
"""So many who start within a shift's length can keep one post staffed, however long their breaks."""
EDGE = 0.25
"""No break falls in this share of a shift at its start, or at its end."""


class Worked(NamedTuple):
    """A shift that someone works."""

    start: int
    break_start: int | None
    """Both are slots."""
    shift: Shift


class Cover(NamedTuple):
    people: dict[Worked, int]
    bound: float
    """No shifts that cover the need cost less."""

    @property
    def cost(self) -> float:
        return sum(worked.shift.cost * people for worked, people in self.people.items())

    def at_work(self, slots: int) -> np.ndarray:
        """Returns how many work throughout each slot."""
        at_work = np.zeros(slots, int)
        for worked, people in self.people.items():
            at_work += people * _works(worked, slots)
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


class Program(NamedTuple):
    model: Model
    started: list[Variables]
    paused: list[Variables]
    """Both are by kind of shift and slot."""


def cheapest_cover(needed: np.ndarray, shifts: Sequence[Shift], *, proves_gap: bool = True) -> Cover:
    """Returns shifts with at least so many at work in each slot. They may end after the last slot."""
    if not needed.any():
        return Cover({}, 0)
    model, started, paused = _program(needed, shifts, whole=True)
    model.solve(GAP, NODES)
    bound = model.bound
    if proves_gap and model.cost > (1 + PROMISED_GAP) * bound:
        bound = max(bound, quick_bound(needed, shifts))
        gap = PROMISED_GAP / (1 + PROMISED_GAP)
        model.solve(gap, MOST_NODE_SLOTS // len(needed), enough=(1 + PROMISED_GAP) * bound)
        bound = max(bound, model.bound)

    people = Counter[Worked]()
    for shift, own_started, own_paused in zip(shifts, started, paused, strict=True):
        starts = _each_person(model.whole_values(own_started))
        breaks = _each_person(model.whole_values(own_paused)) if shift.break_min else [None] * len(starts)
        people.update(Worked(*own, shift) for own in zip(starts, breaks, strict=True))
    cover = Cover(dict(people), bound)
    return Cover(_without_idle_starts(cover, needed), min(cover.cost, bound))


def quick_bound(needed: np.ndarray, shifts: Sequence[Shift]) -> float:
    """Returns the least cost if people could be split, but not the number who work each kind of shift."""
    model = _program(needed, shifts, whole=False).model
    model.solve(GAP / 5, NODES)
    return model.bound


def _program(needed: np.ndarray, shifts: Sequence[Shift], *, whole: bool) -> Program:
    """Returns the program. Unless it is `whole`, only each shift's `people` are."""
    model = Model(**SOLVER_OPTIONS)
    patterns = [Pattern.of(shift) for shift in shifts]
    slots = len(needed) + max(pattern.length for pattern in patterns)
    started, paused = [], []
    for shift, pattern in zip(shifts, patterns, strict=True):
        most = MOST_FOR_ONE * needed.max() * (1 + np.arange(slots) // pattern.length)
        started.append(_running_total(model, "started", most, _is_of_use(needed, pattern, slots), whole))
        paused.append(_breaks(model, started[-1], pattern, most, whole))
        [people] = model.variables("people", most[-1:], shift.cost, whole=True)
        model.require("everyone_is_paid", people == started[-1][-1])
    for slot in np.flatnonzero(needed).tolist():
        at_work = total(_at_work(*own, slot) for own in zip(patterns, started, paused, strict=True))
        model.require("staff_are_covered", at_work >= int(needed[slot]))
    return Program(model, started, paused)


def _is_of_use(needed: np.ndarray, pattern: Pattern, slots: int) -> np.ndarray:
    """Returns by slot whether anyone is needed during a shift that starts then."""
    return np.array([needed[slot : slot + pattern.length].any() for slot in range(slots)])


def _running_total(model: Model, name: str, most: np.ndarray, may_rise: np.ndarray, whole: bool) -> Variables:
    totals = model.variables(name, most, whole=whole)
    for slot, is_free in enumerate(may_rise):
        rise = totals[slot] - _by(totals, slot - 1)
        model.require(f"{name}_never_falls", rise >= 0 if is_free else rise == 0)
    return totals


def _breaks(model: Model, started: Variables, pattern: Pattern, most: np.ndarray, whole: bool) -> Variables:
    """Adds a break for everyone who starts, neither too early in the shift nor too late."""
    if not pattern.break_length:
        return None
    paused = _running_total(model, "paused", most, np.ones(len(most), bool), whole)
    for slot in range(len(most)):
        model.require("break_is_not_early", paused[slot] <= _by(started, slot - pattern.earliest_break))
        model.require("break_is_not_late", paused[slot] >= _by(started, slot - pattern.latest_break))
    return paused


def _at_work(pattern: Pattern, started: Variables, paused: Variables, slot: int) -> Expression:
    on_shift = started[slot] - _by(started, slot - pattern.length)
    if not pattern.break_length:
        return on_shift
    on_break = paused[slot] - _by(paused, slot - pattern.break_length)
    return on_shift - on_break


def _by(totals: Variables, slot: int) -> Expression:
    """Returns a running total, which is nothing before the period."""
    return totals[slot] if slot >= 0 else 0


def _each_person(totals: np.ndarray) -> list[int]:
    """Returns the slot in which each person joins a running total."""
    return np.repeat(np.arange(len(totals)), np.diff(totals, prepend=0)).tolist()


def _works(worked: Worked, slots: int) -> np.ndarray:
    pattern = Pattern.of(worked.shift)
    works = np.zeros(slots, int)
    works[worked.start : worked.start + pattern.length] = 1
    if worked.break_start is not None:
        works[worked.break_start : worked.break_start + pattern.break_length] = 0
    return works


def _without_idle_starts(cover: Cover, needed: np.ndarray) -> dict[Worked, int]:
    """Returns the shifts, each moved later while nobody is needed at its start. That costs nothing."""
    slots = len(needed)
    spare = cover.at_work(slots) - needed
    people = Counter[Worked]()
    for worked in Counter(cover.people).elements():
        while not needed[worked.start]:
            others = spare - _works(worked, slots)
            moves = [own for own in _a_slot_later(worked) if (others + _works(own, slots) >= 0).all()]
            if not moves or not needed[worked.start :].any():
                break
            worked = moves[0]
            spare = others + _works(worked, slots)
        people[worked] += 1
    return dict(people)


def _a_slot_later(worked: Worked) -> list[Worked]:
    """Returns the shift with its break moved too and, if that is allowed, with the break where it was."""
    later = worked._replace(start=worked.start + 1)
    if worked.break_start is None:
        return [later]
    may_stay = worked.break_start - later.start >= Pattern.of(worked.shift).earliest_break
    return [later._replace(break_start=worked.break_start + 1), *([later] if may_stay else [])]
