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


class NetworkReport(NamedTuple):
    """How the diffusion model did on candidates that it was not trained on.

    Attributes:
        directions: The number of informed directions, which are those that it shapes.
        gain: By what share its denoising loss is below that of the Gaussian from which it started.
        coverage: Simulation-based calibration. Each of those candidates is taken for the truth, and its
            output for the observations. This is how often the 90% interval holds it, over all directions.
        p_value: The chance of a coverage so far from 90%, if the intervals are right.
    """

    directions: int
    gain: float
    coverage: float
    p_value: float


@dataclass(frozen=True, eq=False)
class Inference:
    """What simulations say about the parameters behind some observations. `infer` returns it.

    Attributes:
        ensemble: Plausible parameters, as [member, parameter]. Their spread is the doubt that the
            observations leave. Methods that only optimise have one member.
        central: The one estimate that stands for the ensemble.
        lowest: The least that any simulation gave in each cell. An observation far below is out of reach.
        highest: The most that any simulation gave in each cell.
        network: The diffusion model's `directions`, `gain`, `coverage` and `p_value`. It is None if the
            method concludes without one.
    """

    ensemble: np.ndarray
    central: np.ndarray
    lowest: np.ndarray
    highest: np.ndarray
    network: NetworkReport | None


@dataclass(frozen=True, eq=False)
class Result(Inference):
    """What `calibrate` found: an `Inference`, and how near its central estimate comes.

    Attributes:
        history: The `simulations` and `delta_q` of each estimate, from the prior's mean to `central`.
        noise_floor: The mean ΔQ between two runs of `central`, which is what a perfect fit would score.
        simulated: The mean output of `central`, in the shape of the observations.
        held_out: The `delta_q`, `noise_floor` and `prior_delta_q` on the cells that were held out, if any.
        failures: The simulations that raised an exception or returned NaN, each with its `parameters`, `seed`
            and `reason`.
    """

    history: tuple[Checkpoint, ...]
    noise_floor: float
    simulated: np.ndarray
    held_out: HeldOut | None
    failures: tuple[Failure, ...]

    @property
    def delta_q(self) -> float:
        """The mean distance of single runs of `central` from the observations."""
        return self.history[-1].delta_q


class Interrupted(KeyboardInterrupt):
    """Raised by Ctrl-C during a search. Its `result` is the best that had been found by then."""

    def __init__(self, result: Result) -> None:
        super().__init__()
        self.result = result
