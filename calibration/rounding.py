"""Keeps a processor's rounding out of a search, so that one seed gives one result on any of them.

Processors add up in different orders, so their results differ in the last digits. That does no harm until a
sign, a tie or a simulation turns on those digits, or until many rounds have magnified them.
"""

import numpy as np
from scipy import sparse
from scipy.linalg import eigh

TIED_VALUES = 1e-12
TIED_EIGENVALUES = 1e-8
"""Numbers that differ by less than these shares of their size are equal."""
GRID_BITS = 12
"""Candidates lie on a grid with 2 to this power steps in each standard deviation of their round, or more."""
LARGEST_EXACT = 1000
POWER_STEPS = 6
"""The leading eigenvectors of a matrix with more rows than that are found by so many multiplications."""


def ranking(values: np.ndarray) -> np.ndarray:
    """Return the indices from the least value to the greatest. Of equal values, the earlier comes first."""
    order = np.argsort(values, kind="stable")
    return order[np.lexsort((order, _ties(values[order], TIED_VALUES)))]


def eigenvectors(
    matrix: np.ndarray | sparse.sparray, least_share: float, most: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Return a Gram matrix's largest eigenvalues, down to a share of the first, and their vectors.

    The vectors are columns. A solver may give each either sign, and may turn those of a repeated eigenvalue
    any way within their space. Here they are turned towards fixed directions, which leaves one answer.
    """
    size = matrix.shape[0]
    if most and size > max(LARGEST_EXACT, 4 * most):
        values, vectors = _subspace_iteration(matrix, 2 * most)
    else:
        values, vectors = eigh(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), driver="evd")
    kept = np.flatnonzero(values > least_share * max(values[-1], 0))[::-1]
    ties = _ties(values[kept], TIED_EIGENVALUES)
    is_needed = np.isin(ties, ties[:most])
    vectors = vectors[:, kept[is_needed]]
    fixed = np.random.default_rng(0).standard_normal((vectors.shape[1], size)).T
    vectors *= np.sign((vectors * fixed).sum(axis=0))
    for tie in np.flatnonzero(np.bincount(ties[is_needed]) > 1):
        tied = np.flatnonzero(ties == tie)
        turn, triangle = np.linalg.qr(vectors[:, tied].T @ fixed[:, tied])
        vectors[:, tied] = vectors[:, tied] @ turn * np.sign(np.diag(triangle))
    return values[kept[:most]], vectors[:, :most]


def on_grid(latents: np.ndarray) -> np.ndarray:
    """Round a round's candidates, so that every processor goes on from exactly the same numbers."""
    spread = np.maximum(latents.std(axis=0), np.finfo(float).eps)
    _, exponent = np.frexp(spread)
    step = np.ldexp(0.5, exponent - GRID_BITS)
    return np.round(latents / step) * step


def _subspace_iteration(matrix: np.ndarray | sparse.sparray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return so many of the largest eigenvalues in rising order, and their vectors.

    Those that stand out are exact, and the others are mixed with their like. The start and the number of
    steps are fixed, since a solver that stops by a tolerance may stop elsewhere on another processor.
    """
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], count))
    for _ in range(POWER_STEPS):
        basis = np.linalg.qr(matrix @ basis)[0]
    values, vectors = eigh(basis.T @ (matrix @ basis), driver="evd")
    return values, basis @ vectors


def _ties(ordered: np.ndarray, tolerance: float) -> np.ndarray:
    """Number the runs of equal values among sorted ones, and return the number of each value's run."""
    is_new = np.zeros(len(ordered), bool)
    is_new[1:] = ~np.isclose(ordered[1:], ordered[:-1], rtol=tolerance, atol=0)
    return is_new.cumsum()
