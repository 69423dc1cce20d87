"""The truths' reward tables. They do not use the product's prior, so that it can change while they stay."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from terminal_sim.behaviour.paper_rewards import paper_rewards
from terminal_sim.behaviour.rewards import Action, Actions, RewardTable, rows_of


class Term(NamedTuple):
    """A product of a state's levels, each -1, 0 or 1, and the distribution of its coefficient."""

    columns: tuple[int, ...]
    mean: float
    sd: tuple[float, float, float, float]
    """Of the parts shared by: all stops or all processes, a kind, a kind in a stage, a facility."""


STAGE_FREE = 0
STAGE_QUEUE = 1
PROCESS_FREE = 2
PROCESS_QUEUE = 3
OWN_FREE = -2
OWN_QUEUE = -1
SMALL = (0.4, 0.3, 0.2, 0.1)

MU_OF_ANY = (
    Term((OWN_FREE,), 1.5, (1.5, 1.0, 0.7, 0.3)),
    Term((OWN_QUEUE,), 1.0, (1.5, 0.7, 0.3, 0.2)),
    Term((OWN_FREE, OWN_FREE), 0, SMALL),
    Term((OWN_QUEUE, OWN_QUEUE), 0, SMALL),
    Term((OWN_FREE, OWN_QUEUE), 0, SMALL),
    Term((STAGE_FREE,), 0, SMALL),
    Term((STAGE_QUEUE,), 0, SMALL),
)
MU_OF_STOP = (
    Term((), -3.0, (2.0, 2.0, 1.5, 1.2)),
    Term((PROCESS_FREE,), 0, SMALL),
    Term((PROCESS_QUEUE,), 0, (0.8, 0.4, 0.3, 0.1)),
    *MU_OF_ANY,
)
MU_OF_PROCESS = (Term((), 0, (0, 0, 0, 1.2)), *MU_OF_ANY)
LOG_SIGMA = (
    Term((), float(np.log(4)), (0.3, 0.2, 0.1, 0.05)),
    Term((OWN_FREE,), 0, (0.08, 0.04, 0, 0)),
    Term((OWN_QUEUE,), 0, (0.08, 0.04, 0, 0)),
    Term((OWN_FREE, OWN_FREE), 0, (0.12, 0.04, 0, 0)),
    Term((OWN_QUEUE, OWN_QUEUE), 0, (0.12, 0.04, 0, 0)),
)
MU_CELL_SD = 0.1
LOG_SIGMA_CELL_SD = 0.02

LOG_SCALE_SD = 0.3
SHIFT_SD_MIN = 2.0


def likely_rewards(actions: Actions, rng: np.random.Generator) -> RewardTable:
    """Draws a table of the prior's form, in which actions that are alike share most of each coefficient."""
    shared: dict[Hashable, np.ndarray] = {}

    def rows(action: Action, terms: tuple[Term, ...], cell_sd: float) -> np.ndarray:
        groups = ((), (action.kind,), (action.kind, action.stage), (action.kind, "at", action.facility))
        coefficients = np.array([term.mean for term in terms], float)
        for level, group in enumerate(groups):
            key = (terms, action.is_stop, group)
            if key not in shared:
                shared[key] = rng.standard_normal(len(terms))
            coefficients += shared[key] * [term.sd[level] for term in terms]
        levels = action.states - 1
        shapes = np.array([levels[:, term.columns].prod(axis=1) for term in terms])
        return coefficients @ shapes + rng.normal(0, cell_sd, len(levels))

    mu = [rows(action, MU_OF_STOP if action.is_stop else MU_OF_PROCESS, MU_CELL_SD) for action in actions]
    log_sigma = [rows(action, LOG_SIGMA, LOG_SIGMA_CELL_SD) for action in actions]
    return _rounded(actions, np.concatenate(mu), np.exp(np.concatenate(log_sigma)))


def disturbed_paper_rewards(actions: Actions, rng: np.random.Generator) -> RewardTable:
    """Draws R* with each action's rewards scaled and shifted on their own."""
    paper = paper_rewards(actions)
    mu = paper.mu.astype(float)
    sigma = paper.sigma.astype(float)
    for rows in rows_of(actions).values():
        scale = rng.lognormal(0, LOG_SCALE_SD)
        mu[rows] = scale * mu[rows] + rng.normal(0, SHIFT_SD_MIN)
        sigma[rows] *= scale
    return _rounded(actions, mu, sigma)


def _rounded(actions: Actions, mu: np.ndarray, sigma: np.ndarray) -> RewardTable:
    """Returns a table that is the same on every processor."""
    return RewardTable(actions, mu.round(4).astype(np.float32), sigma.round(4).astype(np.float32))
