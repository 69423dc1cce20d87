"""The cheapest shifts, against cases that are worked by hand or by trying every roster."""

from itertools import combinations_with_replacement

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from terminal_sim.domain.shifts import Shift
from terminal_sim.planning.roster.beam_search import beam_search
from terminal_sim.planning.roster.cheapest import cheapest_cover
from terminal_sim.planning.roster.integer_program import Program
from terminal_sim.planning.roster.long_periods import between_nights, cover_of_part, joined
from terminal_sim.planning.roster.staffing import people_for

LONG, SHORT = Shift(480, 30, 20), Shift(240, 0, 24)
"""They cost 7.5 × 20 = 150, and 4 × 24 = 96."""


def needing(*spans, days=1):
    """Returns the need by slot from spans of a first hour, a last hour and a number of people."""
    needed = np.zeros(96 * days, int)
    for start_h, end_h, people in spans:
        needed[round(4 * start_h) : round(4 * end_h)] += people
    return needed


@pytest.mark.parametrize(
    ("needed", "shifts", "cost"),
    [
        (needing((6, 14, 3)), [Shift(480, 0, 20)], 3 * 160),
        # Three long shifts leave three breaks to cover, which one more shift can do.
        (needing((6, 14, 3)), [LONG], 4 * 150),
        (needing((6, 14, 3)), [LONG, SHORT], 3 * 150 + 96),
        # A long shift and the cover for its break cost 246, and two short ones 192.
        (needing((6, 14, 1)), [LONG, SHORT], 2 * 96),
        # The break fits into a lull.
        (needing((6, 10, 1), (10.5, 14, 1)), [LONG, SHORT], 150),
        # It may not be taken in a lull a quarter of an hour after the start.
        (needing((6, 6.25, 1), (6.75, 14, 1)), [LONG], 2 * 150),
        # A break of 20 minutes does not fit into a lull of 15, and ten minutes cover no quarter of an hour.
        (needing((6, 10, 1), (10.25, 14, 1)), [Shift(480, 20, 3)], 2 * 23),
        (needing((6, 10.25, 1)), [Shift(250, 0, 6)], 2 * 25),
        # One shift runs through midnight, and another past the end of the period.
        (needing((22, 26, 1), (47, 48, 1), days=2), [SHORT], 2 * 96),
        (needing(), [LONG], 0),
    ],
)
def test_the_cost_is_that_worked_by_hand(needed, shifts, cost):
    cover = cheapest_cover(needed, shifts)
    assert cover.cost == pytest.approx(cost)
    assert cover.bound <= cover.cost <= 1.02 * cover.bound
    assert (cover.at_work(len(needed)) >= needed).all()


@pytest.mark.parametrize(
    ("needed", "cost"),
    [
        (needing(*((24 * day + 18, 24 * day + 26, 2) for day in range(3)), days=4), 3 * 4 * 96),
        (needing((1, 69, 2), days=3), 17 * 2 * 96),
    ],
    ids=["with nights", "round the clock"],
)
def test_a_long_period_is_covered_in_parts_at_no_more_cost(needed, cost):
    found = between_nights(needed)
    cover = joined([cover_of_part(needed, part, [SHORT]) for part in found])
    assert (cover.cost, cover.bound) == pytest.approx((cost, cost))
    assert (cover.at_work(len(needed)) >= needed).all()


def test_one_post_round_the_clock_costs_what_is_worked_by_hand():
    """Two long shifts cover 13.5 hours if the second starts at the first one's latest break.

    The first then covers the second's break. Four such pairs cover 54 hours, and seven shifts work only 52.5.
    """
    cover = cheapest_cover(needing((0, 54, 1), days=3), [LONG])
    assert (cover.cost, cover.bound) == pytest.approx((8 * 150, 8 * 150))


def test_the_beam_search_finds_the_cost_that_the_integer_program_proves():
    shifts = [Shift(150, 30, 20), Shift(105, 15, 21), Shift(60, 0, 30)]
    for needed in np.random.default_rng(0).integers(0, 3, (4, 20)):
        model = Program(needed, shifts).model
        model.solve(0, 10_000)
        cover = beam_search(needed, shifts)
        assert cover.cost == pytest.approx(model.cost)
        assert (cover.at_work(len(needed)) >= needed).all()


def test_many_people_round_the_clock_are_within_2_percent_of_the_bound():
    needed = needing((0, 40, 9), days=2)
    cover = cover_of_part(needed, slice(0, len(needed)), [Shift(240, 15, 20), Shift(120, 0, 24)])
    assert 9 * 40 * 20 <= cover.bound <= cover.cost <= 1.02 * cover.bound
    assert (cover.at_work(len(needed)) >= needed).all()


def test_a_shift_does_not_start_before_there_is_work():
    [worked] = cheapest_cover(needing((9, 10, 2)), [SHORT]).people
    assert worked.start == 36


@settings(max_examples=15, deadline=None)
@given(st.lists(st.integers(0, 1), min_size=6, max_size=6))
def test_no_roster_is_cheaper_when_every_one_is_tried(needed):
    """A shift of five slots has its break in the third. One of four has it in the second or third."""
    costs = {(1, 1, 0, 1, 1): 4, (1, 0, 1, 1): 3.3, (1, 1, 0, 1): 3.3}
    choices = [
        (np.array([0] * start + [*works] + [0] * 6)[:6], cost)
        for works, cost in costs.items()
        for start in range(6)
    ]
    cheapest = min(
        sum(cost for _, cost in roster)
        for size in range(4)
        for roster in combinations_with_replacement(choices, size)
        if np.all(sum(works for works, _ in roster) >= np.array(needed))
    )
    cover = cheapest_cover(np.array(needed), [Shift(75, 15, 4), Shift(60, 15, 4.4)])
    assert cover.cost == pytest.approx(cheapest)
    assert (cover.at_work(6) >= needed).all()


def test_the_allowance_for_absence_rounds_up_to_whole_people():
    staff = np.array([0, 0.1 + 0.2 + 0.7, 9, 10])
    assert people_for(staff, 0).tolist() == [0, 1, 9, 10]
    assert people_for(staff, 0.1).tolist() == [0, 2, 10, 12]
