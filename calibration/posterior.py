"""What the candidates so far say about the latents, given a residual: a regression, and a diffusion model.

The regression gives a mean and a Gaussian spread in all directions. The diffusion model then reshapes that
Gaussian in the few directions that the observations inform. A network could not learn all of them from a few
thousand candidates, and in the others there is nothing to learn.
"""

import numpy as np
from scipy import stats

from calibration.regression import Regression, principal_axes
from calibration.result import NetworkReport
from calibration.rounding import ranking

LEAST_SIGNAL = 0.5
"""An informed direction has at least so much explained variance for each unit that is left."""
FALSE_ALARMS = 0.01
"""The chance of taking any idle latent for one whose square is informed."""
LEADING_COMPONENTS = 4
CHECKED_CANDIDATES = 100
CHECKING_SAMPLES = 19
"""The least and the greatest of so many samples bound a 90% interval."""


class GaussianPosterior:
    """The regression's own answer."""

    def __init__(self, line: Regression, rng: np.random.Generator) -> None:
        self.line = line
        self._as_observed = line.components + line.mismatch * rng.standard_normal(line.components.shape)
        left = line.latents - line.centre - self._as_observed @ line.gain
        sizes, directions = principal_axes(left)
        # Whitened, what is left has unit variance; colouring it again allows for the fitted coefficients.
        self._whiten = directions.T / sizes * np.sqrt(len(left))
        self._colour = sizes[:, None] * directions / np.sqrt(len(left) - len(line.gain) - 1)
        self._whitened = left @ self._whiten

    def sample(self, asked: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Returns latents for each row of components. A row of zeros asks for the observations themselves."""
        return self.line.centre + asked @ self.line.gain + self._remainder(asked, rng) @ self._colour

    def _remainder(self, asked: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rng.standard_normal((len(asked), len(self._colour)))


class DiffusionPosterior(GaussianPosterior):
    def __init__(self, line: Regression, most_directions: int, rng: np.random.Generator, device: str) -> None:
        from calibration.diffusion import Diffusion  # torch takes seconds to import

        super().__init__(line, rng)
        self._informed = self._informed_directions(most_directions)
        """[whitened latent, direction], orthonormal."""
        leading = np.eye(len(line.gain))[:, :LEADING_COMPONENTS]
        self._to_condition = np.hstack([line.gain @ self._whiten @ self._informed, leading])
        self._to_condition /= np.maximum((self._as_observed @ self._to_condition).std(axis=0), 1e-9)
        self._offset = self._as_observed.mean(axis=0)
        data = self._whitened @ self._informed
        conditions = self._conditions(self._as_observed)
        self._model = Diffusion(data, conditions, rng, device)
        unseen = self._model.held_out[:CHECKED_CANDIDATES]
        self.report = self._check(data[unseen], conditions[unseen], rng)

    def mean(self, samples: int, rng: np.random.Generator) -> np.ndarray:
        """Returns the mean latents at the observations."""
        conditions = self._conditions(np.zeros((2 * samples, len(self.line.gain))))
        noise = rng.standard_normal((samples, self._informed.shape[1]))
        shift = self._model.sample(conditions, np.vstack([noise, -noise])).mean(axis=0)
        return self.line.centre + shift @ self._informed.T @ self._colour

    def _remainder(self, asked: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        gaussian = super()._remainder(asked, rng)
        noise = gaussian @ self._informed
        return gaussian + (self._model.sample(self._conditions(asked), noise) - noise) @ self._informed.T

    def _conditions(self, components: np.ndarray) -> np.ndarray:
        """Returns the regression's mean in each informed direction, and the leading components."""
        return (components - self._offset) @ self._to_condition

    def _informed_directions(self, most: int) -> np.ndarray:
        """Returns the directions in which the residuals tell the latents' square, or else their mean."""
        explained = (self._as_observed - self._as_observed.mean(axis=0)) @ self.line.gain @ self._whiten
        sizes, axes = principal_axes(explained, most)
        signal = sizes**2 / len(explained)
        # With few candidates, chance alone explains up to this much.
        by_chance = (np.sqrt(len(self.line.gain)) + np.sqrt(len(self._colour))) ** 2 / len(explained)
        by_mean = axes[signal > LEAST_SIGNAL + by_chance]
        by_square = self._colour.T[self._with_informed_squares()[: most // 4 + 1]]
        found = np.vstack([by_square, by_mean])[:most]
        if not len(found):
            return np.eye(len(self._colour))[:, :1]
        return principal_axes(found / np.linalg.norm(found, axis=1, keepdims=True))[1].T

    def _with_informed_squares(self) -> np.ndarray:
        """Returns the latents whose distance from the regression's mean the residuals tell, the best first.

        That is how two modes show, which a linear regression cannot see.
        """
        leading = self._as_observed[:, :LEADING_COMPONENTS]
        if not leading.size:
            return np.array([], int)
        basis = np.linalg.qr(leading - leading.mean(axis=0))[0]
        distances = np.abs(self._whitened @ self._colour)
        distances = (distances - distances.mean(axis=0)) / np.maximum(distances.std(axis=0), 1e-12)
        chi_squares = np.square(basis.T @ distances).sum(axis=0)
        order = ranking(-chi_squares)
        return order[chi_squares[order] > stats.chi2.isf(FALSE_ALARMS / len(order), basis.shape[1])]

    def _check(self, data: np.ndarray, conditions: np.ndarray, rng: np.random.Generator) -> NetworkReport:
        noise = rng.standard_normal((CHECKING_SAMPLES * len(data), data.shape[1]))
        samples = self._model.sample(np.tile(conditions, (CHECKING_SAMPLES, 1)), noise)
        samples = samples.reshape(CHECKING_SAMPLES, *data.shape)
        held = ((samples.min(axis=0) <= data) & (data <= samples.max(axis=0))).mean(axis=1)
        # A candidate's directions may miss together, so the spread is never taken for less than chance.
        variance = max(held.var(), 0.9 * 0.1 / data.shape[1]) / len(held)
        p_value = 2 * stats.norm.sf(abs(held.mean() - 0.9) / np.sqrt(variance))
        return NetworkReport(data.shape[1], self._model.gain, float(held.mean()), float(p_value))
