import numpy as np
import pytest

from calibration import METHODS, maximise, normal_prior

PEAK, PRIOR = np.array([1.0, -0.5]), normal_prior([0, 0], 1)


def hill(parameters, seeds, noise=0.05):
    chance = [np.random.default_rng(seed).normal(0, noise) for seed in seeds]
    return 7 - ((parameters - PEAK) ** 2).sum(axis=1) + chance


@pytest.mark.parametrize("method", METHODS)
def test_every_method_climbs_a_hill_within_its_budget(method):
    spent = []
    best = maximise(PRIOR, lambda x, seeds: spent.append(len(x)) or hill(x, seeds), method=method, budget=300)
    assert best.parameters == pytest.approx(PEAK, abs=0.3)
    assert sum(spent) == 300


def test_the_score_is_not_the_luckiest_of_many():
    """Every candidate's true score is zero, and the best of 800 draws is about 3."""

    def chance(parameters, seeds):
        return np.array([np.random.default_rng(seed).normal() for seed in seeds])

    assert abs(maximise(PRIOR, chance, method="random").score) < 0.6


def test_failures_are_skipped_and_a_larger_budget_extends_a_search(tmp_path):
    calls = []

    def fragile(parameters, seeds):
        calls.append(len(seeds))
        return np.where(parameters[:, 0] < 0, np.nan, hill(parameters, seeds))

    whole = maximise(PRIOR, fragile, method="cma", budget=400)
    maximise(PRIOR, fragile, method="cma", budget=300, log_folder=tmp_path)
    calls.clear()
    extended = maximise(PRIOR, fragile, method="cma", budget=400, log_folder=tmp_path)
    assert sum(calls) == 400 - 240
    assert extended.parameters.tolist() == whole.parameters.tolist()
    assert whole.failures
    assert all(failure.parameters[0] < 0 for failure in whole.failures)
    with pytest.raises(ValueError, match="other inputs: seed"):
        maximise(PRIOR, fragile, method="cma", seed=1, log_folder=tmp_path)
