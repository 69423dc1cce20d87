"""MAXQ against dynamic programming, on the decisions that passengers really face."""

import math
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from runpy import run_path

import numpy as np
import pytest
import yaml
from builders import study_of

import terminal_sim as ts
from terminal_sim.behaviour.paper_rewards import paper_rewards
from terminal_sim.behaviour.prior import prior_mean, sample_prior
from terminal_sim.behaviour.rewards import RewardTable
from terminal_sim.engine import drivers
from terminal_sim.engine.simulator import Simulator
from terminal_sim.io.bundled import BUNDLED

write_hub = run_path(Path(__file__).parents[2] / "benchmarks/speed/hub.py")["write_hub"]


def optimal_values(observation, table, gamma):
    """Q* of each legal facility, over every order of stops. It shares no code with the learner."""
    scene = dict(zip(observation.scene.dtype.names, observation.scene.item(), strict=True))
    options = [
        dict(zip(observation.options.dtype.names, row, strict=True))
        for row in observation.options[: scene["options"]].tolist()
    ]

    def free_level(elapsed_s):
        minutes = (scene["free_s"] - elapsed_s) / 60
        return 0 if minutes < 50 else 1 if minutes < 90 else 2

    @cache
    def q_values(place, elapsed_s, visited):
        values = {}
        for option in options:
            walk_s = observation.walks_s.item(0, place, option["place"])
            if visited & option["kind_bit"] or elapsed_s + walk_s >= option["latest_s"]:
                continue
            free, queue = free_level(elapsed_s + walk_s), option["queue_level"]
            middle = [free_level(elapsed_s), scene["process_queue"]] if option["kind_bit"] else []
            levels = [*divmod(scene["stage_state"], 3), *middle, free, queue]
            row = option["first_row"] + int("".join(map(str, levels)), 3)
            z = (
                scene["taste_for_time"] * (free - 1)
                + scene["taste_for_queue"] * (queue - 1)
                + option["taste"]
            )
            z /= math.hypot(free - 1, queue - 1, 1)
            value = (
                table.mu.item(row)
                + table.sigma.item(row) * z
                - (walk_s + option["wait_s"] + option["onward_s"]) / 60
            )
            if option["kind_bit"]:
                later_s = elapsed_s + walk_s + option["wait_s"] + option["stay_s"]
                value += gamma * max(
                    q_values(option["place"], later_s, visited | option["kind_bit"]).values()
                )
            values[option["facility"]] = value
        return values

    return q_values(scene["place"], 0.0, scene["kinds_visited"])


def agreement(study, rewards, scenario=None, every=3, after_h=0, decisions=None):
    """The share of optimal choices among those with several legal actions, and how many options those had."""
    simulator = Simulator(study, study.scenario(scenario))
    table = rewards(simulator.actions)
    world, agreed, sizes = simulator.start(table, seed=5), [], Counter()
    if after_h:
        world = drivers.play(world, study.start_s + 3600 * after_h)
    for number, facility in enumerate(islice(drivers.decisions(world, study.end_s), decisions), 1):
        if number % every == 0:
            values = optimal_values(world.observation, table, study.terminal.behaviour.gamma)
            if len(values) > 1:
                agreed.append(values[facility] >= max(values.values()) - 1e-6)
                sizes[len(values)] += 1
    return np.mean(agreed), sizes


def from_the_prior(actions):
    return RewardTable.from_parameters(actions, sample_prior(actions, np.random.default_rng(3), 1)[0])


def shuangliu_with(folder, extra_stops=(), **behaviour):
    terminal = yaml.safe_load((BUNDLED / "shuangliu/terminal.yaml").read_text()) | {"behaviour": behaviour}
    terminal["facilities"] += [
        {"id": f"{kind}-{area}", "area": area, "kind": kind, "servers": 50} for kind, area in extra_stops
    ]
    return study_of(folder, terminal, (BUNDLED / "shuangliu/flights.csv").read_text())


NINE_ON_EACH_SIDE = [
    *[("food", "Q1"), ("shop", "Q2"), ("shop", "Q3"), ("restroom", "Q1"), ("restroom", "Q3")],
    *[(kind, area) for kind in ("food", "shop", "restroom") for area in ("Q5", "Q6")],
]


@pytest.mark.parametrize("scenario", ["baseline", "q15-q16-closed"])
@pytest.mark.parametrize("rewards", [paper_rewards, prior_mean, from_the_prior])
def test_maxq_makes_the_optimal_choice(shuangliu, rewards, scenario):
    share, sizes = agreement(shuangliu, rewards, scenario)
    print(f"{share:.2%} of {sizes.total()} decisions")
    assert sizes.total() > 2000
    assert share >= 0.97


@pytest.mark.parametrize("rewards", [paper_rewards, from_the_prior])
def test_maxq_makes_the_optimal_choice_among_nine_stops(tmp_path, rewards):
    share, sizes = agreement(shuangliu_with(tmp_path, NINE_ON_EACH_SIDE), rewards, every=7)
    print(f"{share:.2%} of {sizes.total()} decisions")
    assert max(sizes) == 9 + 4
    assert share >= 0.97


def test_maxq_makes_the_optimal_choice_among_more_desks_than_it_lists(tmp_path):
    desks = [("check-in", area) for area in ("Q1", "Q2", "Q3", "Q7", "Q8", "Q9", "Q10")]
    share, sizes = agreement(shuangliu_with(tmp_path, desks), paper_rewards, every=7)
    print(f"{share:.2%} of {sizes.total()} decisions")
    assert max(sizes) == 9 + 4
    assert share >= 0.97


@pytest.mark.parametrize("rewards", [paper_rewards, from_the_prior])
def test_maxq_makes_the_optimal_choice_in_a_hub_where_any_desk_lane_and_gate_will_do(tmp_path, rewards):
    hub = ts.load_study(write_hub(tmp_path / "hub", 10, assigned=False))
    share, sizes = agreement(hub, rewards, every=5, after_h=7, decisions=5000)
    print(f"{share:.2%} of {sizes.total()} decisions")
    assert max(sizes) == 50 + 9
    assert share >= 0.97


def test_a_mesa_agent_is_shown_the_optimal_value_of_options_that_could_not_win(shuangliu):
    simulator = Simulator(shuangliu)
    table = paper_rewards(simulator.actions)
    world = simulator.start(table, seed=5)
    errors = []
    for _ in islice(drivers.decisions(world, shuangliu.end_s), 1500):
        optimal = optimal_values(world.observation, table, gamma=1)
        learned = world.tables.entries[0, : len(optimal)]
        errors += list(learned["v"] + learned["c"] - list(optimal.values()))
    assert max(errors) < 1e-5  # no plan is valued above its worth
    assert np.mean(np.abs(errors) < 1e-5) > 0.95


def test_a_stop_that_nobody_likes_is_never_rehearsed(shuangliu):
    simulator = Simulator(shuangliu)
    table = paper_rewards(simulator.actions)
    is_stop = np.repeat([a.is_stop for a in table.actions], [len(a.states) for a in table.actions])
    world = simulator.start(replace(table, mu=np.where(is_stop, -1000, table.mu)), seed=5)
    drivers.play(world, shuangliu.end_s)
    assert world.tables.states["count"][0] == 1
    assert not world.tables.states["place"][1:].any()


def test_the_last_digit_of_a_reward_changes_no_choice(shuangliu):
    simulator = Simulator(shuangliu)
    table = from_the_prior(simulator.actions)
    nudged = replace(table, sigma=np.nextafter(table.sigma, np.float32(np.inf)))
    choices, nudged_choices = (
        list(drivers.decisions(simulator.start(rewards, seed=5), shuangliu.end_s))
        for rewards in (table, nudged)
    )
    assert len(choices) > 8000  # 3,000 passengers, most with three stages
    assert choices == nudged_choices


def test_the_choices_are_learned_so_one_rehearsal_is_not_enough(tmp_path):
    share, _ = agreement(shuangliu_with(tmp_path, rehearsals=1), paper_rewards)
    assert share < 0.95


def disliked_processes(actions):
    """With a discount, a stop then pays by putting the process off."""
    table = prior_mean(actions)
    is_stop = np.repeat([a.is_stop for a in actions], [len(a.states) for a in actions])
    return replace(table, mu=np.where(is_stop, table.mu, table.mu - 30))


@pytest.mark.parametrize("rewards", [paper_rewards, disliked_processes])
def test_a_smaller_alpha_and_gamma_converge_on_the_discounted_optimum(tmp_path, rewards):
    study = shuangliu_with(tmp_path, alpha=0.5, gamma=0.8, rehearsals=100)
    assert agreement(study, rewards, every=7)[0] >= 0.97


def test_no_stop_is_worth_the_flight(tmp_path, shuangliu):
    rewards = ts.run(shuangliu).rewards
    rewards.loc[rewards.kind.isin(["food", "shop", "restroom"]), "mu"] = 1000
    rewards.to_csv(tmp_path / "greedy.csv", index=False)
    result = ts.run(shuangliu, rewards=tmp_path / "greedy.csv")
    assert result.visits().query("kind == 'food'").passenger.nunique() > 2000
    assert result.totals["missed"] < 0.02 * result.totals["passengers"]


def test_flat_q_learning_converges_on_the_optimum_but_needs_more_rehearsals(tmp_path):
    few, many = (
        agreement(shuangliu_with(tmp_path, learner="flat", rehearsals=count), paper_rewards, every=9)[0]
        for count in (8, 400)
    )
    assert few < 0.99 <= many
