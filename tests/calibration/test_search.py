"""The searches, on problems whose answer is known exactly."""

import numpy as np
import pandas as pd
import pytest
from linear import MATRIX, NOISE, SIZE, exact_posterior, linear_problem, recording, simulate

from calibration import METHODS, SEARCHERS, Identity, Log, LogError, Problem, calibrate, infer, normal_prior
from calibration.dparmg import ResidualDiffusion


@pytest.mark.parametrize(("method", "number"), [("dparmg", 0), ("dparmg", 1), ("dparmg", 2), ("eki", 1)])
def test_the_ensemble_is_the_exact_posterior_and_no_surer(method, number):
    problem = linear_problem(number)
    problem.observed[: 5 * number] = np.nan
    result = calibrate(problem, method=method, budget=1000, members=1000, seed=number)
    mean, sd = exact_posterior(problem.observed)
    ratios = result.ensemble.std(axis=0) / sd
    for estimate in (result.ensemble.mean(axis=0), result.central):
        assert np.sqrt(np.mean(((estimate - mean) / sd) ** 2)) < (0.5 if method == "dparmg" else 1)
    assert (0.85 if method == "dparmg" else 0.7) < ratios.mean() < 1.1
    assert ratios.min() > (0.75 if method == "dparmg" else 0.5)
    assert result.noise_floor == pytest.approx(NOISE * np.sqrt(2 * (30 - 5 * number)), rel=0.1)


def squared_problem(idle):
    """The first parameter is seen only as its square, so it is 1 or -1. The others do nothing."""

    def squared(parameters, seeds):
        return parameters[:, :1] ** 2 + [np.random.default_rng(seed).normal(0, 0.1, 1) for seed in seeds]

    return Problem(prior=normal_prior(np.zeros(1 + idle), 1), simulate=squared, observed=np.array([1.0]))


def at_a_mode(values):
    return np.abs(np.abs(values) - 1) < 0.3


@pytest.mark.parametrize("idle", [pytest.param(0, marks=pytest.mark.slow), 100])
def test_the_diffusion_keeps_two_modes_however_many_parameters_are_idle(idle):
    result = calibrate(squared_problem(idle), budget=1000, members=500)
    assert at_a_mode(result.ensemble[:, 0]).mean() > 0.8
    assert 0.25 < np.mean(result.ensemble[:, 0] > 0) < 0.75
    assert at_a_mode(result.central[0])  # and not at their mean
    assert result.ensemble[:, 1:].std(axis=0) == pytest.approx(np.ones(idle), abs=0.25)
    assert result.network.gain > 0.1


@pytest.mark.parametrize("method", ["eki", ResidualDiffusion(uses_network=False)])
def test_a_gaussian_cannot_keep_two_modes(method):
    result = calibrate(squared_problem(0), method=method, budget=1000, members=500)
    assert at_a_mode(result.ensemble).mean() < 0.6
    assert result.network is None


def test_simulation_based_calibration_passes_where_the_posterior_is_gaussian():
    network = calibrate(linear_problem(), budget=1000).network
    assert network.coverage == pytest.approx(0.9, abs=0.04)
    assert network.gain < 0.1


def test_a_log_answers_for_other_observations_with_other_gaps_and_no_simulation(tmp_path):
    calibrate(linear_problem(0), budget=1300, log_folder=tmp_path)
    stored = {path: path.read_bytes() for path in tmp_path.iterdir()}
    problem, calls = recording(linear_problem(1))
    problem.observed[:5] = np.nan
    answer = infer(problem, tmp_path, members=1000)
    mean, sd = exact_posterior(problem.observed)
    assert np.sqrt(np.mean(((answer.central - mean) / sd) ** 2)) < 0.7
    assert (answer.ensemble.std(axis=0) / sd).mean() == pytest.approx(1, abs=0.2)
    assert not calls
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == stored


def test_a_log_does_not_answer_for_another_prior_shape_or_method(tmp_path):
    calibrate(linear_problem(), budget=40, log_folder=tmp_path / "default")
    calibrate(linear_problem(), budget=40, log_folder=tmp_path / "cma", method="cma")
    for folder, problem, message in [
        ("default", linear_problem(prior=normal_prior(np.ones(SIZE), 1)), "other inputs: prior"),
        ("default", linear_problem(observed=np.zeros(5)), "do not have the shape"),
        ("cma", linear_problem(), "other inputs: method"),
        ("nowhere", linear_problem(), "holds no simulations"),
    ]:
        with pytest.raises(LogError, match=message):
            infer(problem, tmp_path / folder)


def test_cma_es_reaches_the_least_squares_fit():
    problem = linear_problem()
    best = np.linalg.lstsq(MATRIX, problem.observed)[0]
    result = calibrate(problem, method="cma", budget=1500)
    assert np.linalg.norm(MATRIX @ (result.central - best)) < 0.1 * np.linalg.norm(MATRIX @ best)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("size", [299, 300])
def test_cma_es_closes_in_whatever_the_number_of_latents(size):
    """From 300 on, the package would by default adapt its step by the order in which it is told."""
    target = np.random.default_rng(0).standard_normal(size)
    problem = Problem(
        prior=normal_prior(np.zeros(size), 1), simulate=lambda parameters, seeds: parameters, observed=target
    )
    result = calibrate(problem, method="cma", latent_size=size, budget=2000)
    assert np.linalg.norm(result.central - target) < 0.45 * np.linalg.norm(target)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_search_a_single_parameter(method):
    def doubled(parameters, seeds):
        return 2 * parameters + [np.random.default_rng(seed).normal(0, 0.01, 1) for seed in seeds]

    problem = Problem(prior=normal_prior(0, 1), simulate=doubled, observed=np.array([1.0]))
    assert calibrate(problem, method=method, budget=200).central == pytest.approx([0.5], abs=0.05)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("budget", [30, 41, 250])
def test_the_budget_is_spent_exactly_and_seeds_are_fresh(method, budget):
    problem, calls = recording(linear_problem(held_out=np.arange(30) < 5))
    told = []
    result = calibrate(
        problem, method=method, budget=budget, progress=lambda task, spent, _: told.append(spent)
    )
    assert len(calls) == told[-1] == result.history[-1].simulations == budget
    seeds = [seed for _, seed, _ in calls]
    assert len(set(seeds)) == budget or method == "cma"  # which has one for each generation
    assert not set(seeds[-2:]) & set(seeds[:-2])


@pytest.mark.parametrize("method", [pytest.param("dparmg-paper", marks=pytest.mark.slow), "random"])
def test_the_best_candidate_is_returned_and_scored_afresh(method):
    problem, calls = recording(linear_problem())
    result = calibrate(problem, method=method, budget=480)
    tries = {}
    for parameters, _, output in calls[6:]:  # the prior's mean is checked first, and is no candidate
        tries.setdefault(tuple(parameters.round(9)), []).append(np.linalg.norm(output - problem.observed))
    best = min(tries, key=lambda parameters: tries[parameters][0])
    assert result.ensemble == pytest.approx(np.array([best]))
    assert result.central == pytest.approx(np.array(best))
    assert result.delta_q == pytest.approx(np.mean(tries[best][-14:]))
    assert result.delta_q < 0.7 * result.history[0].delta_q


@pytest.mark.parametrize("method", METHODS)
def test_no_round_learns_from_held_out_cells(method):
    held_out = np.arange(30) >= 20
    (right, calls), (wrong, other_calls) = (recording(linear_problem(held_out=held_out)) for _ in range(2))
    wrong.observed[held_out] += 10
    good, bad = (calibrate(problem, method=method, budget=300) for problem in (right, wrong))
    np.testing.assert_array_equal(
        *([parameters for parameters, _, _ in made[:-20]] for made in (calls, other_calls))
    )
    assert good.held_out.delta_q < good.held_out.prior_delta_q < bad.held_out.delta_q
    assert bad.held_out.delta_q == pytest.approx(10 * np.sqrt(10), rel=0.1)


def test_held_out_cells_still_reach_the_final_ensemble():
    problem = linear_problem(held_out=np.arange(30) >= 8)
    ratios = (
        calibrate(problem, budget=500, members=500).ensemble.std(axis=0)
        / exact_posterior(problem.observed)[1]
    )
    assert ratios.mean() == pytest.approx(1, abs=0.15)


def test_an_error_where_simulations_hardly_vary_does_not_throw_the_estimate():
    """Two precise sensors count the same thing, and one reads 0.3 high. That is 200 times their noise."""

    def twice(parameters, seeds):
        return parameters[:, :1] + [np.random.default_rng(seed).normal(0, 0.001, 2) for seed in seeds]

    problem = Problem(prior=normal_prior([0, 0], 1), simulate=twice, observed=np.array([0.5, 0.8]))
    result = calibrate(problem, budget=200)
    assert result.central == pytest.approx([0.65, 0], abs=0.2)
    assert result.ensemble[:, 0].std() > 0.1


def test_a_seed_decides_everything():
    first, again, other = (calibrate(linear_problem(), budget=100, seed=seed).ensemble for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.allclose(first, other)


@pytest.mark.parametrize("method", METHODS)
def test_simulations_that_fail_are_recorded_and_skipped(method):
    def unreliable(parameters, seeds):
        if (parameters[:, -1] > 0.25).any():
            raise ZeroDivisionError("too large")
        return np.where((seeds % 7 == 0)[:, None], np.nan, simulate(parameters, seeds))

    result = calibrate(linear_problem(simulate=unreliable), method=method, budget=400)
    assert {failure.reason for failure in result.failures} == {
        "ZeroDivisionError: too large",
        "the output, transformed, is not finite",
    }
    for parameters, seed, reason in result.failures:
        assert parameters[-1] > 0.25 if "large" in reason else seed % 7 == 0
    assert result.delta_q < 0.7 * result.history[0].delta_q


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("budget", [40, 100_000])
def test_a_search_whose_simulations_all_fail_soon_says_so(method, budget):
    problem, calls = recording(
        linear_problem(simulate=lambda parameters, seeds: np.full((len(seeds), 30), np.nan))
    )
    with pytest.raises(RuntimeError, match="simulations in a row failed"):
        calibrate(problem, method=method, budget=budget)
    assert len(calls) < 2 * 200


@pytest.mark.parametrize("method", METHODS)
def test_outputs_that_never_vary_leave_the_prior_as_it_was(method):
    problem = linear_problem(simulate=lambda parameters, seeds: np.zeros((len(seeds), 30)))
    result = calibrate(problem, method=method, budget=300, members=500)
    assert np.isfinite(result.ensemble).all()
    assert len(result.ensemble) == 1 or result.ensemble.std(axis=0) == pytest.approx(1, abs=0.25)
    assert len(result.ensemble) == 1 or result.central == pytest.approx(np.zeros(SIZE), abs=0.3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"simulate": lambda parameters, seeds: parameters}, r"returned shape \(6, 10\), not \(6, 30\)"),
        ({"prior": lambda rng, size: rng.normal(size=size)}, r"as \[sample, parameter\]"),
        ({"prior": normal_prior(np.zeros(SIZE), 0)}, "nothing to search"),
        ({"observed": np.full(30, np.nan)}, "nothing was observed"),
        ({"held_out": np.ones(3, bool)}, "the shape of observed"),
        ({"transform": np.sqrt}, "not all finite"),
    ],
)
def test_a_problem_that_is_badly_posed_is_told_why(changes, message):
    with pytest.raises(ValueError, match=message):
        calibrate(linear_problem(**changes), budget=100)


def test_a_data_frame_a_list_and_a_transform_by_column_are_as_good_as_arrays():
    def two_series(parameters, seeds):
        return parameters[:, None] * [1, 10] + [
            np.random.default_rng(seed).normal(0, 0.01, (5, 2)) for seed in seeds
        ]

    problem = Problem(
        prior=normal_prior([0, 0], 1),
        simulate=two_series,
        observed=pd.DataFrame({"few": [0.5] * 5, "many": [-3, -3, np.nan, -3, -3]}),
        transform=lambda outputs: outputs / [1, 10],
        importance=[1, 1],
    )
    assert calibrate(problem, method="eki", budget=100).central == pytest.approx([0.5, -0.3], abs=0.02)


def test_a_masked_observation_is_a_gap():
    observed = linear_problem().observed
    is_lost = np.arange(30) % 3 == 0
    masked, with_gaps = (
        calibrate(linear_problem(observed=given), method="eki", budget=200)
        for given in (
            np.ma.masked_array(np.where(is_lost, 0, observed), is_lost),
            np.where(is_lost, np.nan, observed),
        )
    )
    np.testing.assert_array_equal(masked.central, with_gaps.central)


def test_a_searcher_and_an_open_log_give_what_the_methods_name_and_a_folder_give(tmp_path):
    by_name = calibrate(linear_problem(), method="cma", budget=60)
    log = Log(tmp_path, Identity({"version": 1}))
    log.settled["days"] = [3]
    by_searcher = calibrate(linear_problem(), method=SEARCHERS["cma"], budget=60, log=log)
    np.testing.assert_array_equal(by_searcher.central, by_name.central)
    assert Log(tmp_path, Identity({"version": 1})).settled == {"days": [3]}
    with pytest.raises(LogError, match="other inputs: version"):
        Log(tmp_path, Identity({"version": 2}))
    with pytest.raises(ValueError, match="Leave out `log_folder`"):
        calibrate(linear_problem(), log=log, log_folder=tmp_path)
