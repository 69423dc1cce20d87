import numpy as np
import pandas as pd
import pytest
from builders import by_area, small, study_of
from scipy.stats import norm

import terminal_sim as ts
from terminal_sim.behaviour.prior import prior_of
from terminal_sim.behaviour.rewards import Action, RewardTable, actions_of


def run_with(tmp_path, study, edit):
    rewards = ts.run(study).rewards
    edit(rewards)
    rewards.to_csv(tmp_path / "rewards.csv", index=False)
    return ts.run(study, rewards=tmp_path / "rewards.csv")


def test_a_higher_reward_for_food_fills_the_restaurants(tmp_path, shuangliu):
    def occupancy(bonus):
        def edit(rewards):
            rewards.loc[rewards.kind == "food", "mu"] += bonus

        return by_area(run_with(tmp_path, shuangliu, edit).occupancy).sum()

    low, usual, high = occupancy(-5), occupancy(0), occupancy(5)
    for restaurant in ("Q7", "Q10", "Q17"):
        assert 2 * low[restaurant] < usual[restaurant] < high[restaurant] / 1.5
    assert high["Q18"] < 1.1 * usual["Q18"]


def test_each_passenger_draws_their_own_reward(tmp_path):
    """With one stop on offer and no queues, the share who stop is P(mu + sigma z > the detour)."""
    terminal = small(walking_m_s=1, demand={"show_up": {"percent_by_min": {200: 0, 240: 100}}})
    terminal["stages"][1]["stops"] = []
    for facility in terminal["facilities"]:
        facility["servers"] = 5000
    study = study_of(
        tmp_path, terminal, "flight,std,seats\n" + "".join(f"X{n},2026-03-14 08:00,2000\n" for n in range(4))
    )

    def edit(rewards):
        rewards["mu"], rewards["sigma2"] = np.where(rewards.kind == "food", -2, 0), 25

    visits = run_with(tmp_path, study, edit).visits()
    share = visits.query("kind == 'food'").passenger.nunique() / visits.passenger.nunique()
    assert share == pytest.approx(norm.sf(40 / 60, -2, 5), abs=0.015)


def test_the_states_are_those_of_table_3(shuangliu):
    rewards = ts.run(shuangliu).rewards
    for (_, _, kind), rows in rewards.groupby(["stage", "action", "kind"]):
        assert len(rows) == (3**6 if kind in ("food", "shop", "restroom") else 3**4)
    assert not rewards.duplicated(list(rewards.columns[:-2])).any()


def test_r_star_is_the_papers_formula(shuangliu):
    rewards = ts.run(shuangliu, rewards="paper").rewards
    meal = rewards.query("kind == 'food' and service_free == 'sufficient' and service_queue == 'long'")
    assert meal.mu.to_numpy() == pytest.approx(0.4 * 10 - 0.3 * 10 - 0.7 * 5)
    assert meal.sigma2.to_numpy() == pytest.approx(0.1 * (100 + 100 + 25))


def test_a_saved_table_gives_the_same_run_in_any_row_order(tmp_path, study):
    first = ts.run(study, rewards="paper")
    path = ts.save(first, tmp_path / "run") / "rewards.csv"
    pd.read_csv(path).sample(frac=1, random_state=0).to_csv(path, sep=";", decimal=",", index=False)
    pd.testing.assert_frame_equal(ts.run(study, rewards=path).visits(), first.visits())


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda table: table.drop(index=3), "'Desks' in stage 'check-in' lacks 1 of its 81"),
        (lambda table: pd.concat([table, table[:1]]), "stand twice"),
        (lambda table: table.assign(sigma2=-1), "row 2: sigma2 is -1, and cannot be negative"),
        (lambda table: table.assign(stage_free="lots"), "row 2: stage_free cannot be 'lots'"),
        (lambda table: table.assign(action="Elsewhere"), "shares no stage and facility"),
    ],
)
def test_a_faulty_table_is_refused(tmp_path, study, edit, message):
    edit(ts.run(study).rewards).to_csv(tmp_path / "rewards.csv", index=False)
    with pytest.raises(ts.InputError, match=message):
        ts.run(study, rewards=tmp_path / "rewards.csv")


def test_the_priors_gram_matrix_gives_the_weighted_size_of_a_change_to_the_table(study):
    prior = prior_of(actions_of(study.layout))
    rng = np.random.default_rng(0)
    coefficients, weights = rng.standard_normal(prior.size), rng.random(prior.cells)
    change = prior.parameters(coefficients) - prior.parameters(np.zeros(prior.size))
    assert coefficients @ prior.gram(weights) @ coefficients == pytest.approx(weights @ change**2)


def test_an_unseen_facility_gets_its_kinds_average():
    def table(**values):
        actions = tuple(Action("s", name, "gate" if name == "G" else "security") for name in values)
        return RewardTable(actions, np.repeat([*values.values()], 81), np.ones(81 * len(values)))

    carried = table(A=2.0, B=6.0).carried_over(table(B=0.0, C=0.0, G=-1.0))
    assert list(carried.mu[::81]) == [6, 4, -1]
