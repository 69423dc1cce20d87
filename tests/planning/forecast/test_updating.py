"""The smoother and the carried-forward residual, against the normal distribution's own formulas."""

import numpy as np
import pytest

from terminal_sim.metrics.intervals import Z_90
from terminal_sim.planning.forecast.correction import bands_of, conditioned
from terminal_sim.planning.forecast.history import Misfit, lasting_correlations
from terminal_sim.planning.forecast.smoother import shifts_of, straightened, weights_of


def test_the_smoother_gives_the_kalman_posterior():
    """With x ~ N(0, 1) and a count of 2x + N(0, 1) that reads 3, x is N(6/5, 1/5)."""
    values = np.random.default_rng(0).normal(size=(400, 1))
    values = (values - values.mean()) / values.std()
    after = values + shifts_of(values, 3 - 2 * values, np.ones(1))
    assert (after.mean(), after.var()) == (pytest.approx(1.2, abs=0.01), pytest.approx(0.2, abs=0.01))


def test_many_counts_that_tell_nothing_leave_the_spread():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(32, 1))
    after = values + shifts_of(values, 5 * rng.normal(size=(32, 200)), np.ones(200))
    assert after.std() > 0.9 * values.std()


def test_a_member_that_jams_counts_no_more_than_its_rank():
    innovations = straightened(np.append(np.linspace(-3, 3, 31), -500))
    assert -15 < innovations[-1] < innovations[0] < 0 < innovations[-2]


def test_a_count_weighs_by_its_signal_and_its_chance():
    """With variances of 8 from the unknowns, 3 from chance and 1 from the sensor, the square is 8/12 / 4."""
    rng = np.random.default_rng(0)
    half = np.sqrt(8) * rng.normal(size=(4000, 1))
    innovations = np.vstack([half, -half]) + np.sqrt(3) * rng.normal(size=(8000, 1))
    assert weights_of(innovations)[0] ** 2 == pytest.approx(1 / 6, rel=0.06)


def next_reading(runs, counted, misfit, noise=0):
    """Returns the middle of the second hour's reading, and its standard deviation."""
    band = bands_of([conditioned(runs, np.array([counted, np.nan]), 3600, misfit, np.full(2, noise))])
    return band.middle[0, 1], (band.high - band.middle)[0, 1] / Z_90


def test_a_residual_is_carried_forward_by_the_members_correlation():
    """Members that keep their level correlate in one pair of two, and that tapers by exp(-1/2) in an hour."""
    levels = np.linspace(-1, 1, 500)[:, None]
    runs = 9 + np.tile(levels / levels.std(), 2)
    misfit = Misfit(np.zeros(2), 1e-6, 1e-6, is_measured=False, busyness=np.ones(2))
    correlation = np.exp(-0.5) / 2
    assert next_reading(runs, 10, misfit) == pytest.approx(
        (9 + correlation, np.sqrt(1 - correlation**2)), abs=0.01
    )


def test_a_sensors_noise_is_not_added_to_the_misfit_that_includes_it():
    """Earlier days' residuals had a variance of 0.09, all of it noise."""
    misfit = Misfit(np.zeros(2), 0, 0.09, is_measured=True, busyness=np.ones(2))
    _, sd = next_reading(np.full((16, 2), 2.0), np.nan, misfit, noise=0.09)
    assert sd == pytest.approx(0.3, rel=0.05)


def test_a_misfit_outlasts_a_busy_hour_but_not_an_empty_one():
    """At twice the usual number of people it fades over 3 hours, and not 1.5."""
    correlations = lasting_correlations(np.array([2.0, 0, 1]), 3600, np.array([0]))
    assert list(correlations[0]) == pytest.approx([1, np.exp(-1 / 3), 0])
