"""The checks' null distributions, on readings whose distribution is known."""

from types import SimpleNamespace

import numpy as np

from calibration import Problem, normal_prior
from terminal_sim.fitting import checks

CELLS = 40
SPREADS = np.geomspace(3, 0.3, CELLS)
MEASURES = np.repeat(["occupancy", "wait"], CELLS // 2)


def runs(rng, number, shift=0):
    return shift + SPREADS * rng.standard_normal((number, CELLS))


def distances_from(observed):
    problem = Problem(prior=normal_prior(0, 1), simulate=None, observed=observed)
    return checks.Distances(problem, SimpleNamespace(observed=observed, measures=MEASURES))


def test_a_true_model_gets_p_values_that_are_about_uniform():
    rng = np.random.default_rng(0)
    found = [checks.check_measures(distances_from(runs(rng, 1)[0]), runs(rng, 16)) for _ in range(500)]
    p_values = np.array([check.p_value for both in found for check in both])
    assert 0.06 < np.mean(p_values < 0.1) < 0.14
    assert np.mean(p_values < 0.01) < 0.02


def test_a_small_measure_that_is_off_leads_although_a_larger_one_is_noisier():
    rng = np.random.default_rng(0)
    observed = runs(rng, 1, shift=2.0 * (MEASURES == "wait"))[0]
    worst, other = checks.check_measures(distances_from(observed), runs(rng, 16))
    assert (worst.measure, worst.p_value < 0.001, other.p_value > 0.01) == ("wait", True, True)


def test_members_that_jam_are_dropped_and_true_ones_are_kept():
    rng = np.random.default_rng(0)
    members = runs(rng, 120)
    members[:30, MEASURES == "wait"] += 5
    kept = checks.matching_members(distances_from(runs(rng, 1)[0]), members, runs(rng, 16))
    assert kept.min() >= 30
    assert len(kept) >= 88


def test_if_no_member_matches_the_nearest_are_enough_for_an_interval():
    rng = np.random.default_rng(0)
    members = runs(rng, 30, shift=np.linspace(400, 20, 30)[:, None])
    kept = checks.matching_members(distances_from(np.zeros(CELLS)), members, runs(rng, 16))
    assert kept.tolist() == list(range(11, 30))


def test_equally_good_runs_are_seldom_called_a_gain_and_better_ones_are():
    rng = np.random.default_rng(0)
    distances = distances_from(np.zeros(CELLS))
    alike = [checks.chance_of_no_gain(distances, runs(rng, 16), runs(rng, 16)) for _ in range(300)]
    assert 0.04 < np.mean(np.array(alike) < 0.1) < 0.15
    assert checks.chance_of_no_gain(distances, runs(rng, 16), runs(rng, 16, shift=1.5)) < 0.001
