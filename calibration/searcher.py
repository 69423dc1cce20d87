"""What every method offers to the search loop, and what it is told."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np

from calibration.errors import InputError, Message, Setting
from calibration.result import NetworkReport

LARGEST_ROUND = 1000
POOLED_CHECKS = 8
NOISE_FLOOR = 0.5
"""A share of the summaries' typical noise. One that seems far more exact than that is not believed."""


class Evaluations(NamedTuple):
    """Candidates that were simulated with success, and how far each was from the observations."""

    latents: np.ndarray
    residuals: np.ndarray
    """[candidate, summary]: Q - Q*, transformed and summarised."""
    distances: np.ndarray
    """The Frobenius norm of Q - Q*, transformed."""
    delta_q: np.ndarray
    """The Frobenius norm of Q - Q* itself."""

    @classmethod
    def joined(cls, parts: Sequence["Evaluations"]) -> "Evaluations":
        """Returns the candidates of all the parts, in their order."""
        if not parts:
            return cls(np.empty((0, 0)), np.empty((0, 0)), np.empty(0), np.empty(0))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


@dataclass(kw_only=True)
class Searcher(ABC):
    """A method, in the latent space. Its fields are its settings, and the defaults are the tuned ones.

    All that it knows it has been told, so telling a new one the same rounds rebuilds it.
    """

    round_size: int = 230
    latent_size: int | None = 128
    """None does without the encoder."""
    gives_ensemble: bool = False
    """If so, it corrects its draft, and its candidates draw from the prior what their latents leave open."""
    blends: bool = False
    """Whether its answer is the best mixture of all the estimates that were tried out."""
    shares_seeds: bool = False
    """Whether the candidates of a round are run on one seed."""
    device: str = field(default="cpu", repr=False)

    def on(self, device: str) -> Self:
        _require_device(device)
        return replace(self, device=device)

    def start(self, dimensions: int, seed: int) -> Self:
        self.dimensions = dimensions
        self.rounds: list[Evaluations] = []
        self.checks: list[np.ndarray] = []
        """The residuals of each estimate so far on several seeds, which show the simulator's noise."""
        return self

    def tell(self, evaluations: Evaluations) -> None:
        self.rounds.append(evaluations)

    @property
    def repeats(self) -> np.ndarray | None:
        """The latest of the `checks`."""
        return self.checks[-1] if self.checks else None

    def weights(self) -> np.ndarray | float:
        """Returns a weight for each summary, so that a noisy one does not drown those that tell more."""
        if not self.checks:
            return 1.0
        variances = np.mean([check.var(axis=0, ddof=1) for check in self.checks[-POOLED_CHECKS:]], axis=0)
        if variances.mean() < 1e-18:
            return 1.0
        return 1 / np.sqrt(variances / variances.mean() + NOISE_FLOOR**2)

    def grown_size(self) -> int:
        """Returns a third of all candidates so far, for methods that prefer large rounds to many."""
        told = sum(len(round_.latents) for round_ in self.rounds)
        return max(self.round_size, min(told // 3, LARGEST_ROUND))

    def pooled(self) -> Evaluations:
        return Evaluations.joined(self.rounds)

    def draws_from_prior(self, number: int) -> bool:
        """Returns whether a round of candidates, counted from zero, is drawn from the prior."""
        return number == 0

    def first_round(self, from_prior: np.ndarray) -> np.ndarray:
        return from_prior

    @abstractmethod
    def propose(self, rng: np.random.Generator) -> np.ndarray:
        """Returns the candidates of a later round."""

    def train(self, rng: np.random.Generator) -> NetworkReport | None:
        """Learns what is too dear to learn in every round. It is called once, before the last estimate."""
        return None

    @abstractmethod
    def draft(self) -> np.ndarray:
        """Returns the best guess so far."""

    def correct(self, tried: Evaluations) -> np.ndarray:
        """Returns a better guess, given the draft's runs on several seeds."""
        return self.draft()

    def ensemble(self, size: int, rng: np.random.Generator) -> np.ndarray:
        """Returns at most so many members. An optimiser has only one."""
        return self.draft()[None]


def _require_device(device: str) -> None:
    if device not in ("cpu", "cuda"):
        raise InputError(Message("{} must be cpu or cuda, not '{}'.", Setting("device"), device))
    if device == "cuda":
        import torch

        if not torch.cuda.is_available():
            cause = "torch finds no GPU here" if torch.version.cuda else "this build of torch has no CUDA"
            remedy = "Leave it out: nothing needs a GPU."
            raise InputError(f"The device cuda cannot be used: {cause}.", remedy)
