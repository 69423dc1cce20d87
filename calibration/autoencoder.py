"""Between parameters and a small latent space in which the prior is standard normal."""

from typing import NamedTuple

import numpy as np

from calibration.prior import Prior
from calibration.rounding import eigenvectors, ranking

TRAINING_SAMPLES = 4000
MOST_INPUTS = 1500
CHUNKS = 20
"""The samples may be in single precision, and too many to copy into double precision at once."""


class Autoencoder(NamedTuple):
    """The linear autoencoder with the least weighted error: principal components of prior samples."""

    mean: np.ndarray
    inputs: np.ndarray
    """The parameters that the encoder reads."""
    encoder: np.ndarray
    decoder: np.ndarray
    """Both are matrices or, if they only rescale each parameter, the diagonals."""
    passed_sds: np.ndarray = np.empty(0)
    """The last parameters may pass both by. Each then has a latent of its own, in units of these."""

    @classmethod
    def train(
        cls, prior: Prior, importance: np.ndarray | None, latent_size: int | None, rng: np.random.Generator
    ) -> "Autoencoder":
        """Learns the autoencoder from samples of the prior. Without a latent size, nothing is compressed."""
        samples = np.asarray(prior(rng, TRAINING_SAMPLES))
        if samples.ndim != 2 or len(samples) != TRAINING_SAMPLES or not np.isfinite(samples).all():
            raise ValueError("the prior must return finite numbers, as [sample, parameter]")
        mean = samples.mean(axis=0, dtype=float)
        samples = samples - mean.astype(np.result_type(samples, np.float32))
        spread = samples.std(axis=0).astype(float)
        if not spread.any():
            raise ValueError("the prior always gives the same parameters, so there is nothing to search")
        unit = 1 / np.where(spread > 0, spread, 1)
        if latent_size is None:
            return cls(mean, np.arange(len(mean)), unit, spread)
        scale = unit if importance is None else np.asarray(importance, float)
        inputs = ranking(-scale * spread)[:MOST_INPUTS]
        weighted = samples[:, inputs] * scale[inputs]
        variances, directions = eigenvectors(weighted.T @ weighted / len(samples), least_share=1e-9)
        encoder = scale[inputs, None] * directions[:, :latent_size] / np.sqrt(variances[:latent_size])
        if len(inputs) == len(variances) <= latent_size:
            # Nothing is left out, so each latent can stay near one parameter.
            encoder = encoder @ directions.T
        # Regressing every parameter on the latents also carries along those that the encoder ignores.
        decoder = np.zeros((encoder.shape[1], len(mean)))
        for chunk in np.array_split(samples, CHUNKS):
            decoder += (chunk[:, inputs] @ encoder).T @ chunk / len(samples)
        return cls(mean, inputs, np.ascontiguousarray(encoder), decoder)

    @property
    def latent_size(self) -> int:
        return len(self.decoder) + len(self.passed_sds)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        """The fields to store, by name."""
        return {name: array for name, array in self._asdict().items() if name != "passed_sds" or len(array)}

    def encode(self, parameters: np.ndarray) -> np.ndarray:
        offsets = parameters - self.mean
        passed = offsets[..., len(self.mean) - len(self.passed_sds) :] / self.passed_sds
        return np.concatenate([_times(offsets[..., self.inputs], self.encoder), passed], axis=-1)

    def decode(self, latents: np.ndarray) -> np.ndarray:
        return self.mean + self._offsets(latents)

    def fill_in(self, latents: np.ndarray, from_prior: np.ndarray) -> np.ndarray:
        """Decode, and take from the prior what the latents leave open. An ensemble is too sure without."""
        return from_prior + self._offsets(latents - self.encode(from_prior))

    def _offsets(self, latents: np.ndarray) -> np.ndarray:
        """Returns how far the latents move the parameters."""
        encoded, passed = np.split(latents, [len(self.decoder)], axis=-1)
        return np.concatenate([_times(encoded, self.decoder), passed * self.passed_sds], axis=-1)


def _times(rows: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return np.asarray(rows, float) @ matrix if matrix.ndim == 2 else rows * matrix
