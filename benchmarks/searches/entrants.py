"""Who takes part: three of the product's methods, the default without its diffusion model, and sbi."""

import contextlib
import io
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from calibration import SEARCHERS
from calibration.dparmg import ResidualDiffusion
from calibration.regression import Regression, principal_axes
from calibration.searcher import Evaluations, Searcher


@dataclass(kw_only=True)
class NeuralPosterior(Searcher):
    """sbi's neural posterior estimation, on principal components of the same summaries.

    With a round as large as the budget it is plain NPE. With smaller rounds it is NPE-C.
    """

    round_size: int = 1000
    latent_size: int | None = 32
    gives_ensemble: bool = True
    components: int = 32
    estimator: str = "MAF"
    corrects: bool = True
    """Whether its mean gets the same last step as the default's."""

    def tell(self, evaluations: Evaluations) -> None:
        super().tell(evaluations)
        self._posterior = None

    def propose(self, rng: np.random.Generator) -> np.ndarray:
        return self.ensemble(self.round_size, rng)

    def draft(self) -> np.ndarray:
        return self.ensemble(2000, np.random.default_rng(0)).mean(axis=0)

    def correct(self, tried: Evaluations) -> np.ndarray:
        if not self.corrects:
            return self.draft()
        latents, residuals, _, _ = self.pooled()
        nearest = np.argsort(np.linalg.norm(residuals, axis=1))[: len(latents) // 2]
        line = Regression(latents[nearest], residuals[nearest], self.components)
        return line.corrected(self.draft(), tried)

    def ensemble(self, size: int, rng: np.random.Generator) -> np.ndarray:
        with contextlib.redirect_stdout(io.StringIO()):
            if self._posterior is None:
                self._posterior = self._train()
            torch.manual_seed(int(rng.integers(2**63)))
            return self._posterior.sample((size,), show_progress_bars=False).numpy().astype(float)

    def _train(self) -> object:
        from sbi import neural_nets
        from sbi.inference import NPE

        class Untracked:
            log_dir = None

            def __getattr__(self, name: str) -> object:
                return lambda *args, **kwargs: None

        torch.manual_seed(0)
        first = self.rounds[0].residuals
        basis = principal_axes(first - first.mean(axis=0), self.components)[1].T
        prior = torch.distributions.MultivariateNormal(
            torch.zeros(self.dimensions), torch.eye(self.dimensions)
        )
        inference = NPE(
            prior,
            density_estimator=getattr(neural_nets, f"{self.estimator}Config")(),
            show_progress_bars=False,
            tracker=Untracked(),
        )
        posterior = None
        for latents, residuals, _, _ in self.rounds:
            theta, x = (
                torch.as_tensor(values, dtype=torch.float32) for values in (latents, residuals @ basis)
            )
            inference.append_simulations(theta, x, proposal=posterior).train(training_batch_size=100)
            posterior = inference.build_posterior().set_default_x(torch.zeros(basis.shape[1]))
        return posterior


class Entrant(NamedTuple):
    method: str
    """It names the log. Entrants that propose the same rounds share one, so the rounds are run once."""
    searcher: Searcher


ENTRANTS = {
    "dparmg": Entrant("dparmg", SEARCHERS["dparmg"]),
    "cma": Entrant("cma", SEARCHERS["cma"]),
    "eki": Entrant("eki", SEARCHERS["eki"]),
    "sbi": Entrant("sbi", NeuralPosterior()),
    "no-diffusion": Entrant("dparmg", ResidualDiffusion(uses_network=False)),
}
