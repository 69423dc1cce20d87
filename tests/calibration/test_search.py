"""The search, on problems whose answer is known exactly."""

from dataclasses import replace

import numpy as np
import pytest

from calibration import METHODS, Problem, calibrate, normal_prior

SIZE, NOISE = 10, 0.5
MATRIX = np.random.default_rng(0).normal(size=(30, SIZE)) * np.geomspace(2, 0.02, SIZE)


def simulate(parameters, seeds):
    return parameters @ MATRIX.T + [np.random.default_rng(seed).normal(0, NOISE, 30) for seed in seeds]


def linear_problem(number=0):
    truth = np.random.default_rng(100 + number).normal(size=(1, SIZE))
    return Problem(
        prior=normal_prior(np.zeros(SIZE), 1), simulate=simulate, observed=simulate(truth, [number])[0]
    )


def exact_posterior(observed):
    seen = ~np.isnan(observed)
    covariance = np.linalg.inv(np.eye(SIZE) + MATRIX[seen].T @ MATRIX[seen] / NOISE**2)
    return covariance @ MATRIX[seen].T @ observed[seen] / NOISE**2, np.sqrt(np.diag(covariance))


@pytest.mark.parametrize("number", [0, 1, 2])
def test_the_ensemble_is_the_exact_posterior_and_no_surer(number):
    problem = linear_problem(number)
    problem.observed[: 5 * number] = np.nan
    result = calibrate(problem, budget=2000, members=1000, seed=number)
    mean, sd = exact_posterior(problem.observed)
    ratios = result.ensemble.std(axis=0) / sd
    for estimate in (result.ensemble.mean(axis=0), result.central):
        assert np.sqrt(np.mean(((estimate - mean) / sd) ** 2)) < 0.5
    assert 0.85 < ratios.mean() < 1.1
    assert ratios.min() > 0.75
    assert result.noise_floor == pytest.approx(NOISE * np.sqrt(2 * (30 - 5 * number)), rel=0.1)


def test_the_diffusion_keeps_two_modes_that_a_regression_cannot_tell_apart():
    def squared(parameters, seeds):
        return parameters**2 + [np.random.default_rng(seed).normal(0, 0.1, 1) for seed in seeds]

    problem = Problem(prior=normal_prior(0, 1), simulate=squared, observed=np.array([1.0]))
    ensemble = calibrate(problem, budget=2000, members=500).ensemble[:, 0]
    assert np.mean(np.abs(np.abs(ensemble) - 1) < 0.3) > 0.8
    assert 0.25 < np.mean(ensemble > 0) < 0.75


def recording(problem):
    calls = []

    def record(parameters, seeds):
        outputs = problem.simulate(parameters, seeds)
        calls.extend(zip(parameters, seeds, outputs, strict=True))
        return outputs

    return replace(problem, simulate=record), calls


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("budget", [40, 41, 333])
def test_the_budget_is_spent_exactly_and_every_seed_is_fresh(method, budget):
    problem, calls = recording(linear_problem())
    told = []
    result = calibrate(problem, method=method, budget=budget, progress=told.append)
    assert (
        len(calls)
        == len({seed for _, seed, _ in calls})
        == told[-1]
        == result.history[-1].simulations
        == budget
    )


def test_algorithm_1_returns_the_candidate_with_the_least_delta_q_and_scores_it_afresh():
    problem, calls = recording(linear_problem())
    result = calibrate(problem, method="dparmg-paper", budget=600)
    tries = {}
    for parameters, _, output in calls:
        tries.setdefault(tuple(parameters.round(9)), []).append(np.linalg.norm(output - problem.observed))
    del tries[tuple(calls[0][0].round(9))]  # the prior's mean is checked, and is no candidate
    best = min(tries, key=lambda parameters: tries[parameters][0])
    assert result.ensemble == pytest.approx(np.array([best]))
    assert result.central == pytest.approx(np.array(best))
    assert result.delta_q == pytest.approx(np.mean(tries[best][-8:]))
    assert result.delta_q < 0.7 * result.history[0].delta_q


def test_a_seed_decides_everything():
    one, again, other = (calibrate(linear_problem(), budget=100, seed=seed).ensemble for seed in (1, 1, 2))
    np.testing.assert_array_equal(one, again)
    assert not np.allclose(one, other)


def test_a_simulation_that_returns_nan_is_counted_and_left_out():
    def unreliable(parameters, seeds):
        return np.where((seeds % 10 == 0)[:, None], np.nan, simulate(parameters, seeds))

    result = calibrate(replace(linear_problem(), simulate=unreliable), budget=600)
    assert 30 < result.failures < 90
    assert result.delta_q < 1.25 * result.noise_floor


@pytest.mark.parametrize("method", METHODS)
def test_outputs_that_never_vary_leave_the_prior_as_it_was(method):
    problem = replace(linear_problem(), simulate=lambda parameters, seeds: np.zeros((len(seeds), 30)))
    result = calibrate(problem, method=method, budget=400, members=500)
    assert np.isfinite(result.ensemble).all()
    assert method == "dparmg-paper" or result.ensemble.std(axis=0) == pytest.approx(1, abs=0.25)


def test_an_output_of_the_wrong_shape_is_named():
    with pytest.raises(ValueError, match=r"returned shape \(3, 10\), not \(3, 30\)"):
        calibrate(replace(linear_problem(), simulate=lambda parameters, seeds: parameters), budget=100)
