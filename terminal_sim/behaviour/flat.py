"""Flat tabular Q-learning, which the paper's M2 puts in the place of MAXQ.

    Q(s, a) <- alpha (r + gamma max over a' of Q(s', a')) + (1 - alpha) Q(s, a)

A passenger has one table, with no parts: a desk or lane is an action like any stop, and nothing is known
of an action until it has been taken. The states and the number of rehearsals are those of MAXQ. As there,
an entry's first sample sets it, and the least-tried action is tried first.

Q is kept in the V of MAXQ's tables, with C at zero.
"""

import numpy as np

from terminal_sim.behaviour.maxq import START, Tables, greedy, state_after
from terminal_sim.behaviour.observation import Observation, duration_s, is_legal, reward
from terminal_sim.jit import rule


@rule
def decide(observation: Observation, tables: Tables) -> int:
    """Learn a fresh table, and return the greedy option."""
    scene = observation.scene
    tables.states[START].seen_in += 1
    _initialise_state(observation, tables, START, scene.place, 0.0, scene.kinds_visited)
    for _ in range(max(observation.settings.rehearsals, scene.options)):
        _rehearse(observation, tables)
    return greedy(scene, tables)


@rule
def _rehearse(observation: Observation, tables: Tables) -> None:
    """Imagine actions until one ends the stage, and update Q after each."""
    alpha, gamma = observation.settings.alpha, observation.settings.gamma
    state = START
    place = observation.scene.place
    elapsed_s = 0.0
    kinds_visited = observation.scene.kinds_visited
    is_over = False
    while not is_over:
        index = _least_tried(observation, tables, state)
        if index < 0:
            break
        option = observation.options[index]
        entry = tables.entries[state, index]
        target = reward(observation, option, place, elapsed_s)
        is_over = not option.kind_bit
        if not is_over:
            elapsed_s += duration_s(observation, option, place)
            place = option.place
            kinds_visited = kinds_visited | option.kind_bit
            state = state_after(observation.scene, index, kinds_visited)
            if tables.states[state].seen_in != tables.states[START].seen_in:
                _initialise_state(observation, tables, state, place, elapsed_s, kinds_visited)
            target += gamma * _best_known(observation, tables, state)
        entry.v = alpha * target + (1 - alpha) * entry.v if entry.tries else target
        entry.tries += 1


@rule
def _initialise_state(
    observation: Observation, tables: Tables, state: int, place: int, elapsed_s: float, visited: int
) -> None:
    for index in range(observation.scene.options):
        entry = tables.entries[state, index]
        entry.legal = is_legal(observation, observation.options[index], place, elapsed_s, visited)
        entry.v = 0.0
        entry.c = 0.0
        entry.tries = 0
    tables.states[state].seen_in = tables.states[START].seen_in


@rule
def _least_tried(observation: Observation, tables: Tables, state: int) -> int:
    least, fewest = -1, 1 << 30
    for index in range(observation.scene.options):
        entry = tables.entries[state, index]
        if entry.legal and entry.tries < fewest:
            least, fewest = index, entry.tries
    return least


@rule
def _best_known(observation: Observation, tables: Tables, state: int) -> float:
    """Returns the greatest Q among the actions tried in a state, or zero if there are none."""
    best = -np.inf
    for index in range(observation.scene.options):
        if tables.entries[state, index].tries:
            best = max(best, tables.entries[state, index].v)
    return best if best > -np.inf else 0.0
