"""A plan for many days is solved in parts."""

import numpy as np
import pytest

from terminal_sim.planning.lanes import integer_program
from terminal_sim.planning.lanes.integer_program import Task, without_narrow_peaks
from terminal_sim.planning.lanes.long_periods import solve_in_parts
from terminal_sim.planning.lanes.rules import Need

LEAST_SLOTS = 4


def task_of(days, seed):
    """Two checkpoints that are never without work, which must be done within each slot and each hour.

    The needs are whole and urgent, so that falling short of one costs more than the solver's gap.
    """
    slots = 96 * days
    work = 2.2 + 1.5 * np.sin(2 * np.pi * np.arange(slots) / 96) + np.random.default_rng(seed).random(slots)
    needs = [Need(slot, np.ones((2, 1)), np.ceil(work[slot] - 1)) for slot in range(slots)]
    needs += [Need(slot, np.ones((2, 4)), np.ceil(work[slot : slot + 4].sum())) for slot in range(slots - 3)]
    needs = [need._replace(urgency=10) for need in needs]
    users = np.array([work, work])
    return Task(needs, np.full((2, slots), 4), users, [np.arange(2)], np.zeros((0, 2)))


@pytest.mark.parametrize("seed", range(2))
def test_the_parts_meet_every_need_and_hold_every_peak_at_about_the_wholes_cost(seed, monkeypatch):
    monkeypatch.setattr(integer_program, "MOST_NODES", 1000)  # so that the solver does reach its gap
    task = task_of(3, seed)
    servers = solve_in_parts(task, LEAST_SLOTS)
    for need in task.needs:
        assert servers[:, need.first_slot : need.first_slot + need.weights.shape[1]].sum() >= need.least
    assert np.array_equal(without_narrow_peaks(servers, task.available, LEAST_SLOTS), servers)
    [whole] = integer_program.solve([task], LEAST_SLOTS, ())
    assert servers.sum() <= 1.03 * whole.sum()


def test_one_day_is_solved_whole():
    task = task_of(1, 0)
    [whole] = integer_program.solve([task], LEAST_SLOTS, ())
    assert np.array_equal(solve_in_parts(task, LEAST_SLOTS), whole)
