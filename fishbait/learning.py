"""Tabular Q-learning, written once. The Mesa agent calls it as Python, and the batch driver compiles it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba.extending import register_jitable

from calibration.errors import require_range
from fishbait.world import Action

ACTIONS = len(Action)

rule = register_jitable(_nrt=False, error_model="numpy", forceinline=True)
"""Rules allocate nothing, so they need no reference counting, which would cost more than they do."""


@dataclass(frozen=True, kw_only=True)
class Learning:
    """The agent's other parameters. The paper gives no discount, so ours is an assumption."""

    epsilon: float = 0.1
    step_size: float = 0.1
    discount: float = 0.99

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            require_range(name, value, 0, 1)


class QTable(NamedTuple):
    """Q by state and action. Most steps leave a state's best action as it was, so that is remembered."""

    q: np.ndarray
    leader: np.ndarray
    """By state, an action with the greatest value."""
    runner_up: np.ndarray
    """By state, the greatest value of the other actions."""

    @classmethod
    def zeros(cls, states: int) -> "QTable":
        return cls(np.zeros((states, ACTIONS)), np.zeros(states, np.uint8), np.zeros(states))


@rule
def choose(table: QTable, state: int, epsilon: float, draw: float) -> int:
    """Returns an epsilon-greedy action, with ties broken at random.

    One uniform draw decides both whether to explore and which action to take.
    """
    if draw < epsilon:
        return int(draw / epsilon * ACTIONS)
    leader = int(table.leader[state])
    best = table.q[state, np.uintp(leader)]
    if best == table.runner_up[state]:
        ties = 0
        for action in range(ACTIONS):
            if table.q[state, action] == best:
                ties += 1
        passed_over = int((draw - epsilon) / (1 - epsilon) * ties)
        for action in range(ACTIONS):
            if table.q[state, action] == best:
                passed_over -= 1
            if passed_over < 0:
                return action
    return leader


@rule
def learn(
    table: QTable, state: int, action: int, reward: float, arrived: int, step_size: float, discount: float
) -> None:
    """Q(s, a) += step_size * (reward + discount * max Q(s', .) - Q(s, a))"""
    q = table.q
    q[state, action] += step_size * (reward + discount * q[arrived, table.leader[arrived]] - q[state, action])
    if action != table.leader[state] or q[state, action] < table.runner_up[state]:
        _rank(table, state)


@rule
def _rank(table: QTable, state: int) -> None:
    leader = 0
    best = table.q[state, 0]
    runner_up = -np.inf
    for action in range(1, ACTIONS):
        value = table.q[state, action]
        runner_up = max(runner_up, min(value, best))
        leader = action if value > best else leader
        best = max(value, best)
    table.leader[state] = leader
    table.runner_up[state] = runner_up
