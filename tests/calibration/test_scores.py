import numpy as np
import pytest

from calibration import METHODS, maximise, normal_prior

PEAK, PRIOR = np.array([1.0, -0.5]), normal_prior([0, 0], 1)


def hill(parameters, seeds, noise=0.05):
    chance = [np.random.default_rng(seed).normal(0, noise) for seed in seeds]
    return 7 - ((parameters - PEAK) ** 2).sum(axis=1) + chance


@pytest.mark.parametrize("method", [name for name in METHODS if name != "random"])
def test_every_method_gets_further_up_a_slope_than_draws_from_the_prior(method):
    def climbed(method):
        scores = []

        def score(parameters, seeds):
            scores.extend(-np.linalg.norm(parameters - 2, axis=1))
            return scores[-len(seeds) :]

        best = maximise(normal_prior(np.zeros(6), 1), score, method=method, budget=500)
        assert len(scores) == 500
        assert best.score == pytest.approx(-np.linalg.norm(best.parameters - 2))
        return best.score, np.median(scores[300:400])

    (best, late_candidate), (best_draw, late_draw) = climbed(method), climbed("random")
    assert late_candidate > late_draw + 0.35  # twice the standard error of that difference
    if method in ("dparmg", "cma"):  # the others aim no higher than the best score so far
        assert best > best_draw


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
