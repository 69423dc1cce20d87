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
from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np

from terminal_sim.domain.shifts import Shift
from terminal_sim.planning.roster.cover import Cover, Pattern, Worked
from terminal_sim.planning.solver import SHORT_SEARCH, Expression, Model, Variables, total

SOLVER_OPTIONS = SHORT_SEARCH | {"mip_heuristic_run_rens": False}
"""Where very few people are needed, that heuristic too takes minutes."""
MOST_FOR_ONE = 3
"""So many who start within a shift's length can keep one post staffed, however long their breaks."""


class Program:
    """After its `whole_slots`, people may be split, but not the number who work each kind of shift."""

    def __init__(self, needed: np.ndarray, shifts: Sequence[Shift], whole_slots: float = math.inf) -> None:
        self.model = model = Model(**SOLVER_OPTIONS)
        self._shifts = shifts
        self._started: list[Variables] = []
        self._paused: list[Variables] = []
        """Both are by kind of shift and slot."""
        patterns = [Pattern.of(shift) for shift in shifts]
        slots = len(needed) + max(pattern.length for pattern in patterns)
        whole = np.arange(slots) < whole_slots
        for shift, pattern in zip(shifts, patterns, strict=True):
            most = MOST_FOR_ONE * needed.max() * (1 + np.arange(slots) // pattern.length)
            started = _running_total(model, "started", most, _is_of_use(needed, pattern, slots), whole)
            self._started.append(started)
            self._paused.append(_breaks(model, started, pattern, most, whole))
            [people] = model.variables("people", most[-1:], shift.cost, whole=True)
            model.require("everyone_is_paid", people == started[-1])
        by_kind = list(zip(patterns, self._started, self._paused, strict=True))
        for slot in np.flatnonzero(needed).tolist():
            at_work = total(_at_work(*own, slot) for own in by_kind)
            model.require("staff_are_covered", at_work >= int(needed[slot]))

    def start_from(self, cover: Cover) -> None:
        """Gives the solver a roster to beat."""
        variables, values = [], []
        for shift, started, paused in zip(self._shifts, self._started, self._paused, strict=True):
            own = [worked for worked in Counter(cover.people).elements() if worked.shift == shift]
            variables.append(started)
            values.append(_totals_of([worked.start for worked in own], len(started)))
            if shift.break_min:
                variables.append(paused)
                values.append(_totals_of([worked.break_start or 0 for worked in own], len(paused)))
        self.model.start_from(np.concatenate(variables), np.concatenate(values))

    def cover(self, slots: int) -> Cover:
        """Returns the solution's shifts that start in the first slots, with the bound on all of them."""
        people = Counter[Worked]()
        for shift, started, paused in zip(self._shifts, self._started, self._paused, strict=True):
            starts = _each_person(self.model.whole_values(started[:slots]))
            breaks: Iterable[int | None] = repeat(None)
            if shift.break_min:
                theirs = paused[: slots + Pattern.of(shift).latest_break]
                breaks = _each_person(self.model.whole_values(theirs))
            people.update(Worked(*own, shift) for own in zip(starts, breaks, strict=False))
        return Cover(dict(people), self.model.bound)


def _is_of_use(needed: np.ndarray, pattern: Pattern, slots: int) -> np.ndarray:
    """Returns by slot whether anyone is needed during a shift that starts then."""
    return np.array([needed[slot : slot + pattern.length].any() for slot in range(slots)])


def _running_total(
    model: Model, name: str, most: np.ndarray, may_rise: np.ndarray, whole: np.ndarray
) -> Variables:
    totals = model.variables(name, most, whole=whole)
    for slot, is_free in enumerate(may_rise):
        rise = totals[slot] - _by(totals, slot - 1)
        model.require(f"{name}_never_falls", rise >= 0 if is_free else rise == 0)
    return totals


def _breaks(
    model: Model, started: Variables, pattern: Pattern, most: np.ndarray, whole: np.ndarray
) -> Variables:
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


def _totals_of(joined: list[int], slots: int) -> np.ndarray:
    """Returns the running total that people make who join it in those slots."""
    return np.bincount(np.array(joined, int), minlength=slots).cumsum()
