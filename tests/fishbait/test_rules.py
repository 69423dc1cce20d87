"""The domain and the learner, against the paper's text and exact solutions."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fishbait import Action, Angler, FishOrBait, Learning, World, run_batch
from fishbait.learning import QTable, choose
from fishbait.world import Hunger, State

POND = World(rows=2, columns=2, worms=(0, 0), fish=(1, 0), start=(1, 1), walls=(((0, 0), (1, 0)),))
WORMS, FISH, ELSEWHERE = (0, 5), (5, 5), (2, 2)


def arrivals(world):
    return np.array(
        [[world.numbers[world.after(state, action)] for action in Action] for state in world.numbers]
    )


@pytest.mark.parametrize(
    ("before", "action", "after"),
    [
        (State(WORMS), Action.PICK_UP, State(WORMS, True)),
        (State(WORMS), Action.EAT, State(WORMS, False, Hunger.BAIT)),
        (State(WORMS, True), Action.EAT, State(WORMS, True, Hunger.BAIT)),
        (State(FISH, True), Action.EAT, State(FISH, False, Hunger.FISH)),
        (State(FISH, False, Hunger.FISH), Action.EAT, State(FISH)),
        (State(FISH), Action.PICK_UP, State(FISH)),
        (State(ELSEWHERE, True), Action.EAT, State(ELSEWHERE, False, Hunger.BAIT)),
        (State(ELSEWHERE, True), Action.PICK_UP, State(ELSEWHERE, True)),
        (State(ELSEWHERE, True), Action.NORTH, State((1, 2), True)),
        (State(ELSEWHERE), Action.EAST, State(ELSEWHERE)),
        (State(ELSEWHERE), Action.SOUTH, State(ELSEWHERE)),
        (State(WORMS, False, Hunger.BAIT), Action.NORTH, State(WORMS)),
    ],
)
def test_actions_do_what_the_paper_says(before, action, after):
    assert World().after(before, action) == after


def test_mesas_grid_has_the_walls_and_the_fish_are_five_steps_from_the_worms():
    model = FishOrBait()
    graph = nx.Graph((cell.coordinate, near.coordinate) for cell in model.grid for near in cell.neighborhood)
    assert graph.number_of_edges() == 60 - 9
    assert nx.shortest_path_length(graph, WORMS, FISH) == 5
    assert nx.shortest_path_length(graph, model.angler.cell.coordinate, WORMS) == 10
    for cell in graph:
        assert {model.world.after(State(cell), action).cell for action in Action} == {cell, *graph[cell]}


def test_q_converges_to_that_of_value_iteration():
    rewards, to = np.array([1, 0.04, -0.1]), arrivals(POND)
    exact, worth = np.zeros(to.shape), rewards[[state.hunger for state in POND.numbers]]
    for _ in range(100):
        exact = worth[to] + 0.5 * exact.max(axis=1)[to]
    model = FishOrBait(rewards, world=POND, learning=Learning(epsilon=1, step_size=1, discount=0.5))
    model.run_for(15_000)
    reached = np.unique(to[np.flatnonzero(model.angler.table.q.any(axis=1))])
    assert len(reached) == 8 + 4 + 1  # hungry, after bait, and after a fish
    assert model.angler.table.q[reached] == pytest.approx(exact[reached], abs=1e-3)


def test_a_random_agent_eats_as_its_markov_chain_says():
    chain = np.eye(len(POND.numbers))[arrivals(POND)].mean(axis=1)
    in_the_long_run = np.linalg.matrix_power(chain, 1000)[POND.numbers[State(POND.start)]]
    exact = np.bincount([state.hunger for state in POND.numbers], in_the_long_run)
    meals = run_batch((1, 0, 0), range(20), 100_000, world=POND, learning=Learning(epsilon=1))
    assert meals.mean(axis=(0, 1)) / 100_000 == pytest.approx(exact, rel=0.04)


def test_ties_share_the_greedy_choices_equally_and_epsilon_is_spread_over_all():
    table = QTable(np.array([[0, 2, 1, 2, 2, 0.0]]), np.array([1]), np.array([2.0]))
    chosen = Counter(choose(table, 0, 0.1, (number + 0.5) / 600) for number in range(600))
    assert chosen == {0: 10, 1: 190, 2: 10, 3: 190, 4: 190, 5: 10}


@st.composite
def worlds(draw):
    rows, columns = draw(st.integers(1, 4)), draw(st.integers(2, 4))
    grid = nx.grid_2d_graph(rows, columns)
    worms, fish = draw(st.permutations(list(grid)))[:2]
    walls = tuple(draw(st.lists(st.sampled_from(list(grid.edges)), max_size=4)))
    return World(rows=rows, columns=columns, worms=worms, fish=fish, start=(0, 0), walls=walls)


@settings(max_examples=25)
@given(
    worlds(),
    st.tuples(*[st.sampled_from([-1, -0.01, 0, 0.04, 1])] * 3),
    st.sampled_from([0, 0.1, 1]),
    st.integers(0, 2**62),
)
def test_both_drivers_make_the_same_run(world, rewards, epsilon, seed):
    learning, meals = Learning(epsilon=epsilon, step_size=0.3), []
    model = FishOrBait(rewards, world=world, learning=learning, rng=seed)
    for steps in (1, 99, 500):
        model.run_for(steps)
        meals.append(list(model.meals))
    crowd = run_batch(
        [(1, 0, 0)] * 17 + [rewards], [*range(17), seed], [1, 100, 600], world=world, learning=learning
    )
    assert crowd[-1].tolist() == meals
    q, leader, runner_up = model.angler.table
    assert (q[np.arange(len(q)), leader] == q.max(axis=1)).all()
    assert (runner_up == np.sort(q)[:, -2]).all()


def test_scaling_a_reward_by_a_power_of_two_changes_nothing():
    whole, other = run_batch([(1, -0.3, -0.01), (0.25, -0.075, -0.0025)], 5, 30_000)
    assert whole.tolist() == other.tolist()
    assert whole[0, Hunger.FISH] > 1000


def test_a_subclass_chooses_and_the_designer_counts():
    class Glutton(Angler):
        def choose(self):
            return Action.EAT

    model = FishOrBait(objective=(1, 0.5, 0), world=World(start=WORMS), angler_class=Glutton)
    model.run_for(10)
    assert model.datacollector.get_model_vars_dataframe()["utility"].tolist() == list(np.arange(11) / 2)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: World(rows=3), "not on the grid"),
        (lambda: World(rows=10**6), "rows must be between"),
        (lambda: World(fish=WORMS), "both at"),
        (lambda: World(walls=(((0, 0), (1, 1)),)), "neighbouring"),
        (lambda: Learning(epsilon=10), "epsilon must be between 0 and 1"),
        (lambda: FishOrBait((1, 0)), "three finite numbers"),
        (lambda: run_batch((1, np.nan, 0), 0, 10), "three finite numbers"),
        (lambda: run_batch(np.eye(3), range(5), 10), "Seeds"),
        (lambda: run_batch((1, 0, 0), [], 10), "Seeds"),
        (lambda: run_batch((1, 0, 0), -1, 10), "Seeds"),
        (lambda: run_batch((1, 0, 0), 0, [20, 10]), "Horizons"),
        (lambda: run_batch((1, 0, 0), 0, 10**12), "Horizons"),
    ],
)
def test_bad_settings_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
