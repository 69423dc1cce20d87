"""The smoother and the carried-forward residual, against the normal distribution's own formulas."""

import numpy as np
import pytest

from terminal_sim.metrics.intervals import Z_90
from terminal_sim.planning.forecast.correction import corrected
from terminal_sim.planning.forecast.history import Misfit
from terminal_sim.planning.forecast.smoother import shifts_of, straightened


def test_the_smoother_gives_the_kalman_posterior():
    """With x ~ N(0, 1) and a count of 2x + N(0, 1) that reads 3, x is N(6/5, 1/5)."""
    values = np.random.default_rng(0).normal(size=(400, 1))
    values = (values - values.mean()) / values.std()
    after = values + shifts_of(values, 3 - 2 * values)
    assert (after.mean(), after.var()) == (pytest.approx(1.2, abs=0.01), pytest.approx(0.2, abs=0.01))


def test_many_counts_that_tell_nothing_leave_the_spread():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(32, 1))
    after = values + shifts_of(values, 5 * rng.normal(size=(32, 200)))
    assert after.std() > 0.9 * values.std()


def test_a_member_that_jams_counts_no_more_than_its_rank():
    innovations = straightened(np.append(np.linspace(-3, 3, 31), -500))
    assert -15 < innovations[-1] < innovations[0] < 0 < innovations[-2]


def test_a_residual_is_carried_forward_by_the_members_correlation():
    """Members that keep their level have a correlation of 1, which tapers to exp(-1/2) in an hour."""
    levels = np.random.default_rng(0).normal(size=(500, 1))
    runs = 9 + np.tile((levels - levels.mean()) / levels.std(), 2)
    misfit = Misfit(np.zeros(2), 1e-6, 1e-6, is_measured=False)
    band = corrected(runs, np.array([10, np.nan]), np.array([0, 3600]), misfit, np.zeros(2))
    assert band.middle[1] == pytest.approx(9 + np.exp(-0.5), abs=0.01)
    assert band.high[1] - band.middle[1] == pytest.approx(Z_90 * np.sqrt(1 - np.exp(-1)), abs=0.02)
