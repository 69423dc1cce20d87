"""All that a search needs of a round's outputs, worked out in one pass so that they can be let go."""

from itertools import batched
from typing import NamedTuple

import numpy as np

from calibration.log import Round
from calibration.problem import Problem
from calibration.searcher import Evaluations

CHUNK = 32
"""So many outputs are compared at once. That takes several copies of them."""


class Comparison(NamedTuple):
    """How a round's outputs compare with the observations.

    Attributes:
        size: The number of outputs.
        successes: The rows that could be compared.
        blind: Their evaluations without the held-out cells.
        whole: Their evaluations with those.
        lowest: By cell, the least that any of them gave.
        highest: By cell, the most.
    """

    size: int
    successes: np.ndarray
    blind: Evaluations
    whole: Evaluations
    lowest: np.ndarray
    highest: np.ndarray


def compare(problem: Problem, round_: Round) -> Comparison:
    """Compares the outputs that a round has so far with the observations."""
    shape = problem._seen.shape
    observed = problem._transformed(problem._observed[None])
    has_held_out = problem._for_testing.any()
    successes: list[int] = []
    blind: list[Evaluations] = []
    whole: list[Evaluations] = []
    lowest = np.full(shape, np.inf)
    highest = np.full(shape, -np.inf)
    for number, chunk in enumerate(batched(round_.outputs, CHUNK)):
        outputs = np.array(chunk, float).reshape(len(chunk), *shape)
        transformed = problem._transformed(outputs)
        is_good = (np.isfinite(transformed) | ~problem._seen).reshape(len(chunk), -1).all(axis=1)
        if not is_good.any():
            continue
        rows = number * CHUNK + np.flatnonzero(is_good)
        successes += rows.tolist()
        outputs = outputs[is_good]
        lowest = np.minimum(lowest, outputs.min(axis=0))
        highest = np.maximum(highest, outputs.max(axis=0))
        compared = (round_.latents[rows], outputs - problem._observed, transformed[is_good] - observed)
        whole.append(_evaluations(problem, problem._seen, *compared))
        if has_held_out:
            blind.append(_evaluations(problem, problem._for_learning, *compared))
    of_whole = Evaluations.joined(whole)
    of_blind = Evaluations.joined(blind) if has_held_out else of_whole
    return Comparison(len(round_.outputs), np.array(successes, int), of_blind, of_whole, lowest, highest)


def _evaluations(
    problem: Problem, cells: np.ndarray, latents: np.ndarray, differences: np.ndarray, residuals: np.ndarray
) -> Evaluations:
    """Returns the evaluations as if only these cells had been observed."""

    def norms(in_place: np.ndarray) -> np.ndarray:
        return np.linalg.norm(in_place.reshape(len(latents), -1), axis=1)

    residuals = np.where(cells, residuals, 0.0)
    summaries = problem.summarise(residuals) if problem.summarise else residuals[:, cells]
    return Evaluations(
        latents.astype(float), summaries, norms(residuals), norms(np.where(cells, differences, 0.0))
    )
