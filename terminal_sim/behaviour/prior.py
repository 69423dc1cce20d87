"""What we believe about a reward table before seeing any count.

An encoder cannot compress independent noise, so the prior has structure. Each action's rows are a sum
of a few terms, and actions that are alike share most of each term's coefficient.
"""

from collections.abc import Callable, Hashable
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy import sparse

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
CURVED = (0.6, 0.4, 0.3, 0.5)
"""For people who mind only the worst level of a queue or of free time."""

MU_OF_ANY = (
    Term(_product(OWN_FREE), 1.5, (1.8, 1.0, 0.7, 0.9)),
    Term(_product(OWN_QUEUE), 1.0, (1.6, 0.7, 0.3, 0.8)),
    Term(_product(OWN_FREE, OWN_FREE), 0, CURVED),
    Term(_product(OWN_QUEUE, OWN_QUEUE), 0, CURVED),
    Term(_product(OWN_FREE, OWN_QUEUE), 0, SMALL),
    Term(_product(STAGE_FREE), 0, SMALL),
    Term(_product(STAGE_QUEUE), 0, SMALL),
)
MU_OF_STOP = (
    Term(_constant, -3.0, (2.0, 2.0, 1.5, 1.6)),
    Term(_product(PROCESS_FREE), 0, SMALL),
    Term(_product(PROCESS_QUEUE), 0, (0.8, 0.4, 0.3, 0.1)),
    *MU_OF_ANY,
)
# A process must be done anyway, so only the differences between its facilities matter.
MU_OF_PROCESS = (Term(_constant, 0, (0, 0, 0, 1.6)), *MU_OF_ANY)
LOG_SIGMA = (
    Term(_constant, float(np.log(4)), (0.3, 0.2, 0.1, 0.15)),
    Term(_product(OWN_FREE), 0, (0.08, 0.04, 0, 0)),
    Term(_product(OWN_QUEUE), 0, (0.08, 0.04, 0, 0)),
    Term(_product(OWN_FREE, OWN_FREE), 0, (0.12, 0.04, 0, 0)),
    Term(_product(OWN_QUEUE, OWN_QUEUE), 0, (0.12, 0.04, 0, 0)),
)
CELL_SD = {"mu": 0.1, "log_sigma": 0.02}
"""Of the noise in each cell, which only `sample_prior` adds."""


class _Block(NamedTuple):
    """Neighbouring actions whose rows are sums of the same shapes."""

    terms: np.ndarray
    """[action, term]: their places among the terms of all actions."""
    shapes: np.ndarray
    """[term, row]"""


class RewardPrior:
    """Builds reward tables from coefficients that are independent and standard normal."""

    def __init__(self, actions: Actions) -> None:
        quantities: list[tuple[str, Action, tuple[Term, ...]]] = [
            ("mu", action, MU_OF_STOP if action.is_stop else MU_OF_PROCESS) for action in actions
        ]
        quantities += [("log_sigma", action, LOG_SIGMA) for action in actions]
        numbers: dict[Hashable, int] = {}
        entries = []
        means: list[float] = []
        for quantity, action, terms in quantities:
            groups = ((), (action.kind,), (action.kind, action.stage), (action.kind, "at", action.facility))
            for index, term in enumerate(terms):
                for group, sd in zip(groups, term.sd, strict=True):
                    if sd:
                        number = numbers.setdefault((quantity, action.is_stop, index, group), len(numbers))
                        entries.append((sd, len(means), number))
                means.append(term.mean)
        sds, rows, columns = zip(*entries, strict=True)
        self.size = len(numbers)
        self._means = np.array(means)
        self._to_terms = sparse.csr_array((sds, (rows, columns)), (len(means), self.size))
        self.cells = 2 * sum(len(action.states) for action in actions)
        self._blocks = []
        first = 0
        for _, neighbours in groupby(quantities, key=lambda quantity: (quantity[0], quantity[1].is_stop)):
            (_, action, terms), *others = neighbours
            end = first + (1 + len(others)) * len(terms)
            shapes = np.array([term.shape(action.states - 1) for term in terms], float)
            self._blocks.append(_Block(np.arange(first, end).reshape(-1, len(terms)), shapes))
            first = end

    def parameters(self, coefficients: np.ndarray) -> np.ndarray:
        """Returns the parameters that `RewardTable.from_parameters` takes."""
        # Single-precision terms add up exactly in double precision, in whatever order a processor takes them.
        terms = (self._means + self._to_terms @ coefficients).astype(np.float32)
        by_block = [(terms[block.terms] @ block.shapes).ravel() for block in self._blocks]
        return np.concatenate(by_block, dtype=np.float32)

    def gram(self, weights: np.ndarray) -> sparse.sparray:
        """Returns LᵀWL, where L is how each coefficient moves each parameter, and W holds their weights."""
        ends = np.cumsum([len(block.terms) * block.shapes.shape[1] for block in self._blocks])
        by_action = [
            sparse.coo_array(block.shapes * own @ block.shapes.T)
            for block, in_block in zip(self._blocks, np.split(weights, ends[:-1]), strict=True)
            for own in in_block.reshape(len(block.terms), -1)
        ]
        return self._to_terms.T @ sparse.block_diag(by_action, format="csr") @ self._to_terms


@lru_cache(4)
def prior_of(actions: Actions) -> RewardPrior:
    """Returns the prior of a terminal's actions."""
    return RewardPrior(actions)


def sample_prior(actions: Actions, rng: np.random.Generator, size: int) -> np.ndarray:
    """Returns draws of whole tables by [sample, parameter], as `RewardTable.from_parameters` takes them."""
    prior = prior_of(actions)
    tables = rng.standard_normal((size, prior.cells), dtype=np.float32)
    tables *= np.repeat(list(CELL_SD.values()), prior.cells // 2).astype(np.float32)
    for table in tables:
        table += prior.parameters(rng.standard_normal(prior.size))
    return tables


def prior_mean(actions: Actions) -> RewardTable:
    """Returns the table that a run uses when it has no other."""
    prior = prior_of(actions)
    return RewardTable.from_parameters(actions, prior.parameters(np.zeros(prior.size)))
