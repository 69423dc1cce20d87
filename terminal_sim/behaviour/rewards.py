"""The reward table of Definition 1: a mean and a spread for each stage, action and state of Table 3.

A state is a (free time, queue) pair, in three levels each, for each level of the hierarchy:

    stage      as the passenger entered the stage
    process    on reaching a desk, lane or gate; for a stop, the best of them as the passenger turns aside
    service    on reaching the restaurant, shop or restroom; only a stop has this pair

So a process has 81 rows and a stop 729. The unit of reward is a minute of walking or waiting.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.layout import Layout
from terminal_sim.domain.parts import STOP_KINDS

FREE_LEVELS = ("limited", "moderate", "sufficient")
QUEUE_LEVELS = ("long", "medium", "short")
"""Both run from worst to best. As a number, a level is -1, 0 or 1."""

STATE_COLUMNS = tuple(
    f"{task}_{what}" for task in ("stage", "process", "service") for what in ("free", "queue")
)

_PROCESS_STATES = np.array(list(product(range(3), repeat=4)))
_STOP_STATES = np.array(list(product(range(3), repeat=6)))


class Action(NamedTuple):
    stage: str
    facility: str
    kind: str

    @property
    def is_stop(self) -> bool:
        return self.kind in STOP_KINDS

    @property
    def states(self) -> np.ndarray:
        """[row, state column]: the levels of this action's rows. Its own pair comes last."""
        return _STOP_STATES if self.is_stop else _PROCESS_STATES


type Actions = tuple[Action, ...]


def actions_of(layout: Layout) -> Actions:
    stages, facilities = layout.terminal.stages, layout.terminal.facilities
    return tuple(Action(stages[s].id, facilities[f].id, facilities[f].kind) for s, f in layout.actions())


def rows_of(actions: Sequence[Action]) -> dict[Action, slice]:
    """Returns where each action's rows lie in a table."""
    ends = np.cumsum([len(action.states) for action in actions]).tolist()
    return {action: slice(end - len(action.states), end) for action, end in zip(actions, ends, strict=True)}


@dataclass(frozen=True, eq=False)
class RewardTable:
    actions: Actions
    mu: np.ndarray
    sigma: np.ndarray

    @classmethod
    def from_parameters(cls, actions: Actions, parameters: np.ndarray) -> "RewardTable":
        """Builds a table from the vector that a search varies: every mu, then every log sigma."""
        mu, log_sigma = np.split(parameters.astype(np.float32, copy=False), 2)
        # In single precision, the last digit of exp depends on the processor.
        sigma = np.exp(log_sigma.clip(-10, 10), dtype=np.float64)
        return cls(actions, mu.copy(), sigma.astype(np.float32))

    def carried_over(self, fallback: "RewardTable") -> "RewardTable":
        """Returns this table for the actions of another.

        An action that it lacks gets the average of its kind: in the same stage if there is one there,
        otherwise in any. Only a kind that it lacks altogether keeps the fallback's rows.
        """
        if self.actions == fallback.actions:
            return self
        own = rows_of(self.actions)

        @cache
        def average(kind: str, stage: str) -> tuple[np.ndarray, np.ndarray] | None:
            of_kind = [other for other in own if other.kind == kind]
            in_stage = [other for other in of_kind if other.stage == stage]
            like = [own[other] for other in in_stage or of_kind]
            if not like:
                return None
            return np.mean([self.mu[rows] for rows in like], 0), np.mean(
                [self.sigma[rows] for rows in like], 0
            )

        mu = fallback.mu.copy()
        sigma = fallback.sigma.copy()
        for action, rows in rows_of(fallback.actions).items():
            if action in own:
                mu[rows] = self.mu[own[action]]
                sigma[rows] = self.sigma[own[action]]
            elif usual := average(action.kind, action.stage):
                mu[rows], sigma[rows] = usual
        return RewardTable(fallback.actions, mu, sigma)
