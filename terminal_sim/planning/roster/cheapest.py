"""The cheapest shifts for a need: which search to use, and how far to take it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from terminal_sim.domain.shifts import Shift
from terminal_sim.planning.lanes.supply import SLOTS_AN_HOUR
from terminal_sim.planning.roster.beam_search import beam_search
from terminal_sim.planning.roster.cover import Cover, Pattern, Worked, without_idle_starts
from terminal_sim.planning.roster.integer_program import Program

GAP, NODES = 0.005, 100
PROMISED_GAP, MOST_NODE_SLOTS = 0.02, 200_000
"""If the cost is not yet this near to the bound, the search goes on: for fewer nodes, the more slots."""
DAY_SLOTS = 24 * SLOTS_AN_HOUR
MOST_SLOTS_AT_ONCE = 36 * SLOTS_AN_HOUR
"""In a longer period, the solver finds good shifts only a step at a time."""
STEP_SLOTS, SLOTS_IN_VIEW = DAY_SLOTS // 2, 2 * DAY_SLOTS
FEW_PEOPLE = 4
"""Up to so many at work on average, the beam search usually beats the solver."""


def cheapest_cover(needed: np.ndarray, shifts: Sequence[Shift]) -> Cover:
    """Returns shifts with at least so many at work in each slot. They may end after the last slot."""
    if not needed.any():
        return Cover({}, 0)
    by_beam = beam_search(needed, shifts) if needed[needed > 0].mean() <= FEW_PEOPLE else None
    if by_beam and by_beam.is_within(0):
        cover = by_beam
    elif len(needed) <= MOST_SLOTS_AT_ONCE:
        cover = _at_once(needed, shifts, by_beam)
    else:
        cover = _of_long_period(needed, shifts, by_beam)
    return Cover(without_idle_starts(cover, needed), min(cover.cost, cover.bound))


def _at_once(needed: np.ndarray, shifts: Sequence[Shift], to_beat: Cover | None) -> Cover:
    """Solves the whole program, and searches on while its cost and bound are further apart than promised."""
    program = Program(needed, shifts)
    model = program.model
    if to_beat:
        program.start_from(to_beat)
    model.solve(GAP, NODES)
    bound = model.bound
    if model.cost > (1 + PROMISED_GAP) * bound:
        bound = max(bound, _quick_bound(needed, shifts))
    if model.cost > (1 + PROMISED_GAP) * bound:
        share_of_cost = PROMISED_GAP / (1 + PROMISED_GAP)
        model.solve(share_of_cost, MOST_NODE_SLOTS // len(needed), enough=(1 + PROMISED_GAP) * bound)
    return program.cover(len(needed))._replace(bound=max(bound, model.bound))


def _of_long_period(needed: np.ndarray, shifts: Sequence[Shift], to_beat: Cover | None) -> Cover:
    bound = _quick_bound(needed, shifts)
    covers = [to_beat._replace(bound=bound)] if to_beat else []
    if not any(cover.is_within(PROMISED_GAP) for cover in covers):
        covers.append(Cover(_step_by_step(needed, shifts), bound))
    return min(covers, key=lambda cover: cover.cost)


def _step_by_step(needed: np.ndarray, shifts: Sequence[Shift]) -> dict[Worked, int]:
    """Fixes the shifts that start in one stretch after the other, each time with two days in view.

    Beyond the reach of those shifts, people may be split. That is quick to solve, and still values what is
    left to do. The method is known as relax-and-fix.
    """
    longest = max(Pattern.of(shift).length for shift in shifts)
    people = Counter[Worked]()
    for first in range(0, len(needed), STEP_SLOTS):
        lacking = (needed - Cover(people, 0).at_work(len(needed))).clip(0)
        in_view = lacking[first : first + SLOTS_IN_VIEW]
        if in_view[:STEP_SLOTS].any():
            program = Program(in_view, shifts, whole_slots=STEP_SLOTS + longest)
            program.model.solve(GAP * STEP_SLOTS / len(in_view), NODES)
            people.update(program.cover(STEP_SLOTS).later(first).people)
    return dict(people)


def _quick_bound(needed: np.ndarray, shifts: Sequence[Shift]) -> float:
    """Returns the least cost if people could be split, but not the number who work each kind of shift."""
    model = Program(needed, shifts, whole_slots=0).model
    model.solve(GAP / 5, NODES)
    return model.bound
