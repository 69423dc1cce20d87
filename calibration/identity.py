"""What tells one search's log from another's."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from calibration.errors import Setting
from calibration.problem import Problem

PRIOR_SAMPLES = 1000


@dataclass(frozen=True)
class Identity:
    """What a search's outputs depend on, as values that JSON keeps.

    Logs store the keys, so they never change. A key that a log lacks stands for None, so a new option must
    be None at its default.
    """

    exact: Mapping[str, object]
    close: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Rows of numbers, whose last digits may differ on another machine."""
    words: Mapping[str, str | Setting] = field(default_factory=dict)
    """By key, how a message names it."""
    ignored: frozenset[str] = frozenset()
    """The keys in which a stored identity may differ."""

    def to_json(self) -> dict[str, Any]:
        return {**self.exact, **{key: rows.tolist() for key, rows in self.close.items()}}

    def changes(self, stored: Mapping[str, Any]) -> list[str | Setting]:
        """Returns the names of what differs from a stored identity."""
        keys = [key for key in dict.fromkeys([*stored, *self.exact, *self.close]) if key not in self.ignored]
        return [self.words.get(key, key) for key in keys if not self._agrees(key, stored.get(key))]

    def _agrees(self, key: str, stored: Any) -> bool:
        if (rows := self.close.get(key)) is None:
            return stored == self.exact.get(key)
        sizes = np.abs(rows).max(axis=-1, keepdims=True)
        return np.shape(stored) == rows.shape and bool((np.abs(rows - stored) <= 1e-6 * sizes).all())


def identity_of(
    problem: Problem, settings: Mapping[str, object], inputs: Mapping[str, str | float] | None
) -> Identity:
    """Returns the identity of a call. `inputs` are the caller's own."""
    samples = np.asarray(problem.prior(np.random.default_rng(0), PRIOR_SAMPLES), float)
    transformed = problem._transformed(problem._observed[None])[:, problem._seen]
    close = {
        "prior": np.stack([samples.mean(axis=0), samples.std(axis=0)], axis=-1),
        "transform": np.array([transformed.mean(), transformed.std()]),
    }
    if problem.importance is not None:
        close["importance"] = np.asarray(problem.importance, float).reshape(-1, 1)
    for name, value in (inputs or {}).items():
        if not isinstance(value, str | Real):
            raise TypeError(f"inputs[{name!r}] must be text or a number, such as a version or a digest")
    exact = {**settings, "observed": digest(problem._observed, problem._for_learning)}
    return Identity(exact | {f"inputs.{name}": str(value) for name, value in (inputs or {}).items()}, close)


def digest(*arrays: np.ndarray) -> str:
    """Identifies arrays of numbers, with their shapes and gaps."""
    checksum = hashlib.sha256()
    for array in arrays:
        checksum.update(repr(np.shape(array)).encode())
        numbers = np.asarray(array, "<f8", order="C")
        checksum.update((numbers if np.isfinite(numbers).all() else np.nan_to_num(numbers, nan=-np.inf)).data)
    return checksum.hexdigest()
