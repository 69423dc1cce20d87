"""What a search hands back."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Checkpoint(NamedTuple):
    """The estimate after so many simulations, and its mean ΔQ on fresh seeds."""

    simulations: int
    delta_q: float


class Failure(NamedTuple):
    """A simulation that was skipped."""

    parameters: np.ndarray
    seed: int
    reason: str


class HeldOut(NamedTuple):
    """Mean ΔQ over the held-out cells alone."""

    delta_q: float
    """Of an estimate that had not seen them."""
    noise_floor: float
    prior_delta_q: float
    """Of the prior's mean."""


@dataclass(frozen=True, eq=False)
class Result:
    """What `calibrate` found.

    Attributes:
        ensemble: [member, parameter]. Their spread is the doubt that the observations leave. Methods that
            only optimise have one member.
        central: The one estimate that stands for the ensemble.
        history: Starts with the prior's mean and ends with `central`.
        noise_floor: The mean ΔQ between two runs of `central`: what a perfect fit would score.
        simulated: The mean output of `central`, in the shape of the observations.
        lowest: By cell, the least that any simulation gave. An observation far below is out of reach.
        highest: The most.
        held_out: None unless the problem holds cells out.
        failures: The simulations that raised an exception or returned NaN.
    """

    ensemble: np.ndarray
    central: np.ndarray
    history: tuple[Checkpoint, ...]
    noise_floor: float
    simulated: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    held_out: HeldOut | None
    failures: tuple[Failure, ...]

    @property
    def delta_q(self) -> float:
        return self.history[-1].delta_q


class Interrupted(KeyboardInterrupt):
    """Ctrl-C, with the best that had been found by then as `result`."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result
