"""What we believe about a reward table before seeing any count.

An encoder cannot compress independent noise, so the prior has structure. Each action's rows are a sum
of a few terms, and actions that are alike share most of each term's coefficient.
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np

from terminal_sim.behaviour.rewards import Action, Actions, RewardTable


class Term(NamedTuple):
    """A function of the state, and the distribution of its coefficient."""

    shape: Callable[[np.ndarray], np.ndarray]
    """Of the levels as -1, 0 and 1, by [row, state column]."""
    mean: float
    sd: tuple[float, float, float, float]
    """Of the parts shared by: all stops or all processes, a kind, a kind in a stage, a facility."""


def _constant(levels: np.ndarray) -> np.ndarray:
    return np.ones(len(levels))


def _product(*columns: int) -> Callable[[np.ndarray], np.ndarray]:
    return lambda levels: levels[:, columns].prod(axis=1)


STAGE_FREE = 0
STAGE_QUEUE = 1
PROCESS_FREE = 2
PROCESS_QUEUE = 3
OWN_FREE = -2
OWN_QUEUE = -1
SMALL = (0.4, 0.3, 0.2, 0.1)

MU_OF_ANY = (
    Term(_product(OWN_FREE), 1.5, (1.5, 1.0, 0.7, 0.3)),
    Term(_product(OWN_QUEUE), 1.0, (1.5, 0.7, 0.3, 0.2)),
    Term(_product(OWN_FREE, OWN_FREE), 0, SMALL),
    Term(_product(OWN_QUEUE, OWN_QUEUE), 0, SMALL),
    Term(_product(OWN_FREE, OWN_QUEUE), 0, SMALL),
    Term(_product(STAGE_FREE), 0, SMALL),
    Term(_product(STAGE_QUEUE), 0, SMALL),
)
MU_OF_STOP = (
    Term(_constant, -3.0, (2.0, 2.0, 1.5, 1.2)),
    Term(_product(PROCESS_FREE), 0, SMALL),
    Term(_product(PROCESS_QUEUE), 0, (0.8, 0.4, 0.3, 0.1)),
    *MU_OF_ANY,
)
# A process must be done anyway, so only the differences between its facilities matter.
MU_OF_PROCESS = (Term(_constant, 0, (0, 0, 0, 1.2)), *MU_OF_ANY)
LOG_SIGMA = (
    Term(_constant, float(np.log(4)), (0.3, 0.2, 0.1, 0.05)),
    Term(_product(OWN_FREE), 0, (0.08, 0.04, 0, 0)),
    Term(_product(OWN_QUEUE), 0, (0.08, 0.04, 0, 0)),
    Term(_product(OWN_FREE, OWN_FREE), 0, (0.12, 0.04, 0, 0)),
    Term(_product(OWN_QUEUE, OWN_QUEUE), 0, (0.12, 0.04, 0, 0)),
)
CELL_SD = {"mu": 0.1, "log_sigma": 0.02}


def sample_prior(actions: Actions, rng: np.random.Generator, size: int) -> np.ndarray:
    """Returns draws by [sample, parameter], as `RewardTable.from_parameters` takes them."""
    return _parameters(actions, lambda width: rng.standard_normal((size, width), dtype=np.float32))


def prior_mean(actions: Actions) -> RewardTable:
    """Returns the table that a run uses when it has no other."""
    return RewardTable.from_parameters(actions, _parameters(actions, lambda width: np.zeros((1, width)))[0])


def _parameters(actions: Actions, normal: Callable[[int], np.ndarray]) -> np.ndarray:
    shared: dict[Hashable, np.ndarray] = {}

    def rows(action: Action, quantity: str, terms: tuple[Term, ...]) -> np.ndarray:
        groups = ((), (action.kind,), (action.kind, action.stage), (action.kind, "at", action.facility))
        coefficients = np.array([term.mean for term in terms])
        for level, group in enumerate(groups):
            if (key := (quantity, action.is_stop, *group)) not in shared:
                shared[key] = normal(len(terms))
            coefficients = coefficients + shared[key] * [term.sd[level] for term in terms]
        shapes = np.array([term.shape(action.states - 1) for term in terms])
        # Single-precision terms add up exactly in double precision, in whatever order a processor takes them.
        sums = coefficients.astype(np.float32) @ shapes.astype(np.float64)
        return (sums + CELL_SD[quantity] * normal(len(action.states))).astype(np.float32)

    mu = [rows(action, "mu", MU_OF_STOP if action.is_stop else MU_OF_PROCESS) for action in actions]
    return np.hstack([*mu, *(rows(action, "log_sigma", LOG_SIGMA) for action in actions)])
