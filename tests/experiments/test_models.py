"""The parts of the paper's experiment, each against an answer that is known."""

import numpy as np
import pytest
from scipy import sparse

from terminal_sim.behaviour.paper_rewards import paper_rewards
from terminal_sim.behaviour.prior import prior_mean, sample_prior
from terminal_sim.behaviour.rewards import RewardTable, actions_of, rows_of
from terminal_sim.engine.simulator import Simulator
from terminal_sim.experiments import irl, trajectories
from terminal_sim.experiments.evaluator import Evaluator
from terminal_sim.metrics.intervals import mean_with_interval
from terminal_sim.metrics.measures import Meter
from terminal_sim.metrics.visits import shares


def test_inverse_rl_recovers_the_reward_and_temperature_behind_logit_choices(study):
    """Two lanes, one of them liked 2 minutes more, at a temperature of 1.5."""
    actions, rng, count = actions_of(study.layout), np.random.default_rng(0), 20_000
    lanes = [rows.start + 40 for action, rows in rows_of(actions).items() if action.kind == "security"]
    cost_min = rng.uniform(0, 8, (count, 2))
    chosen = (np.array([2, 0]) - cost_min + rng.gumbel(0, 1.5, (count, 2))).argmax(axis=1)
    rows = sparse.csr_array(
        (np.ones(2 * count), (np.arange(2 * count), np.tile(lanes, count))),
        shape=(2 * count, len(prior_mean(actions).mu)),
    )
    was_begun = (chosen[:, None] == [0, 1]).ravel()
    table = irl.infer(
        actions, irl.Choices(rows, cost_min.ravel(), np.arange(count).repeat(2), was_begun), rng
    )
    assert table.mu[lanes[0]] - table.mu[lanes[1]] == pytest.approx(2, abs=0.1)
    assert table.sigma[0] == pytest.approx(1.5 * np.pi / np.sqrt(6), rel=0.05)


def test_without_tastes_the_best_of_the_watched_plans_is_the_one_that_was_begun(study):
    simulator = Simulator(study)
    drawn = RewardTable.from_parameters(
        simulator.actions, sample_prior(simulator.actions, np.random.default_rng(1), 1)[0]
    )
    table = RewardTable(drawn.actions, drawn.mu + 3, 0 * drawn.sigma)
    choices = irl.watch(simulator, table, seed=0)
    scores = choices.rows @ table.mu - choices.cost_min
    best = [
        np.flatnonzero(choices.decision == decision)[scores[choices.decision == decision].argmax()]
        for decision in set(choices.decision)
    ]
    assert len(best) > 400
    assert choices.rows.sum(axis=1).max() == 2  # the cafe, and then a desk or lane
    assert choices.was_begun[best].all()


def test_passengers_with_the_inferred_rewards_behave_like_those_who_were_watched(study):
    simulator = Simulator(study)
    truth = paper_rewards(simulator.actions)
    inferred = irl.learn_from_trajectories(simulator, truth, 0, 1)
    watched, imitated, assumed = (
        np.mean([list(shares(study.terminal, simulator.run(table, seed)).values()) for seed in seeds], axis=0)
        for table, seeds in (
            (truth, [0]),
            (inferred, range(1, 20)),
            (prior_mean(truth.actions), range(1, 20)),
        )
    )
    assert imitated == pytest.approx(watched, abs=0.03)
    assert assumed != pytest.approx(watched, abs=0.1)


def test_where_passengers_are_adds_up_to_the_occupancy(study):
    simulator = Simulator(study)
    world = simulator.run(paper_rewards(simulator.actions), 0)
    bins = study.time_bins(1 / 60)
    occupancy, column = Meter(study, bins).measure(world).occupancy, bins.size * 6 // 10
    areas = trajectories.areas_at(world, bins.starts_s[column] + 0.5)
    index = study.terminal.area_index
    assert np.sum(areas != trajectories.OUTSIDE) == pytest.approx(
        occupancy[[index["Hall"], index["Pier"]], column].sum(), abs=1
    )
    assert np.sum(areas == index["Gate"]) == pytest.approx(occupancy[index["Gate"], column], abs=1)
    assert np.sum(areas == index["Gate"]) > 20


def test_trajectory_accuracy_is_below_one_for_the_truth_and_lower_for_a_wrong_table(study):
    simulator = Simulator(study)
    truth = paper_rewards(simulator.actions)
    hungry = RewardTable(truth.actions, truth.mu + 50, truth.sigma)

    def accuracy(table):
        same, present = sum(
            trajectories.agreement(simulator, truth, simulator, table, n).sum(axis=0) for n in range(5)
        )
        return same / present

    assert 0.3 < accuracy(hungry) < accuracy(truth) - 0.05 < 0.9


def test_no_scoring_run_is_the_one_that_was_counted(shuangliu):
    evaluator = Evaluator(shuangliu, paper_rewards(actions_of(shuangliu.layout)), 0, None, runs=2)
    counted = evaluator.observe()
    assert not any(
        np.array_equal(run, counted) for run in evaluator.run(evaluator.truth, "baseline").occupancy
    )


def test_a_confidence_interval_is_students():
    """From a table: t with 4 degrees of freedom is 2.132 at 95%."""
    half = 2.132 * np.sqrt(2.5 / 5)
    assert mean_with_interval([1, 2, 3, 4, 5]) == pytest.approx((3, 3 - half, 3 + half), abs=1e-3)
