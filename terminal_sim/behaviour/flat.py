"""Flat tabular Q-learning, which the paper's M2 puts in the place of MAXQ.

    Q(s, a) <- alpha (r + gamma max over a' of Q(s', a')) + (1 - alpha) Q(s, a)

A passenger has one table, with no parts: a desk or lane is an action like any stop, and nothing is known
of an action until it has been taken. The states are those of MAXQ, and it makes all the rehearsals that
MAXQ may. An entry's first sample sets it, and the least-tried action is tried first.

Q is kept in the V of MAXQ's tables, with C at zero.
"""

import numpy as np

from terminal_sim.behaviour.observation import Observation, is_legal, reward
from terminal_sim.behaviour.tables import START, TIE, Tables, add_state, entry_of, forget_states
from terminal_sim.jit import rule

ILLEGAL = -1
"""In place of an action's tries."""


@rule
def decide(observation: Observation, tables: Tables) -> int:
    """Learns a fresh table, and returns the greedy option."""
    scene = observation.scene
    forget_states(scene, tables)
    _clear_entries(observation, tables, START)
    for _ in range(max(observation.settings.rehearsals, scene.options)):
        _rehearse(observation, tables)
    greedy = 0
    for option in range(scene.options):
        if entry_of(tables, START, option).v > entry_of(tables, START, greedy).v + TIE:
            greedy = option
    return greedy


@rule
def _rehearse(observation: Observation, tables: Tables) -> None:
    """Imagines actions until one ends the stage, and updates Q after each."""
    alpha, gamma = observation.settings.alpha, observation.settings.gamma
    state = START
    is_over = False
    while not is_over:
        index = _least_tried(observation, tables, state)
        if index < 0:
            break
        option = observation.options[index]
        entry = entry_of(tables, state, index)
        target = reward(observation, option, tables.states[state].place, tables.states[state].elapsed_s)
        is_over = not option.kind_bit
        if not is_over:
            if not entry.tries:
                _clear_entries(observation, tables, add_state(observation, tables, state, index))
            state = entry.next_state
            target += gamma * _best_known(observation, tables, state)
        entry.v = alpha * target + (1 - alpha) * entry.v if entry.tries else target
        entry.tries += 1


@rule
def _clear_entries(observation: Observation, tables: Tables, state: int) -> None:
    own = tables.states[state]
    for index in range(observation.scene.options):
        entry = entry_of(tables, state, index)
        entry.v = 0.0
        entry.c = 0.0
        may = is_legal(observation, observation.options[index], own.place, own.elapsed_s, own.kinds_visited)
        entry.tries = 0 if may else ILLEGAL


@rule
def _least_tried(observation: Observation, tables: Tables, state: int) -> int:
    least, fewest = -1, 1 << 30
    for index in range(observation.scene.options):
        tries = entry_of(tables, state, index).tries
        if ILLEGAL < tries < fewest:
            least, fewest = index, tries
    return least


@rule
def _best_known(observation: Observation, tables: Tables, state: int) -> float:
    """Returns the greatest Q among the actions tried in a state, or zero if there are none."""
    best = -np.inf
    for index in range(observation.scene.options):
        entry = entry_of(tables, state, index)
        if entry.tries > 0:
            best = max(best, entry.v)
    return best if best > -np.inf else 0.0
