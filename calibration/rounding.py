"""Keeps a processor's rounding out of a search, so that one seed gives one result on any of them.

Processors add up in different orders, so their results differ in the last digits. That does no harm until a
sign, a tie or a simulation turns on those digits, or until many rounds have magnified them.
"""

import numpy as np
from scipy.linalg import eigh

TIED_VALUES = 1e-12
TIED_EIGENVALUES = 1e-8
"""Numbers that differ by less than these shares of their size are equal."""
GRID_BITS = 12
"""Candidates lie on a grid with 2 to this power steps in each standard deviation of their round, or more."""


def ranking(values: np.ndarray) -> np.ndarray:
    """Return the indices from the least value to the greatest. Of equal values, the earlier comes first."""
    order = np.argsort(values, kind="stable")
    return np.concatenate([np.sort(order[tied]) for tied in _ties(values[order], TIED_VALUES)])


def eigenvectors(matrix: np.ndarray, least_share: float) -> tuple[np.ndarray, np.ndarray]:
    """Return a symmetric matrix's eigenvalues, from the largest down to a share of it, and their vectors.

    The vectors are columns. A solver may give each either sign, and may turn those of a repeated eigenvalue
    any way within their space. Here they are turned towards fixed directions, which leaves one answer.
    """
    values, vectors = eigh(matrix, driver="evd")
    kept = np.flatnonzero(values > least_share * max(values[-1], 0))[::-1]
    values = values[kept]
    vectors = vectors[:, kept]
    fixed = np.random.default_rng(0).standard_normal((len(values), len(matrix))).T
    for tied in _ties(values, TIED_EIGENVALUES):
        turn, triangle = np.linalg.qr(vectors[:, tied].T @ fixed[:, tied])
        vectors[:, tied] = vectors[:, tied] @ turn * np.sign(np.diag(triangle))
    return values, vectors


def on_grid(latents: np.ndarray) -> np.ndarray:
    """Round a round's candidates, so that every processor goes on from exactly the same numbers."""
    spread = np.maximum(latents.std(axis=0), np.finfo(float).eps)
    _, exponent = np.frexp(spread)
    step = np.ldexp(0.5, exponent - GRID_BITS)
    return np.round(latents / step) * step


def _ties(ordered: np.ndarray, tolerance: float) -> list[np.ndarray]:
    """Split the indices of sorted values into runs of equal ones."""
    is_new = ~np.isclose(ordered[1:], ordered[:-1], rtol=tolerance, atol=0)
    return np.split(np.arange(len(ordered)), 1 + np.flatnonzero(is_new))
