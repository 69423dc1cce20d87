"""Between parameters and a small latent space in which the prior is standard normal."""

from dataclasses import dataclass

import numpy as np

from calibration.prior import Prior

TRAINING_SAMPLES = 4000
MOST_INPUTS = 1500


@dataclass(frozen=True, eq=False)
class Autoencoder:
    """The linear autoencoder with the least weighted error: principal components of prior samples."""

    prior: Prior
    mean: np.ndarray
    inputs: np.ndarray
    """The parameters that the encoder reads."""
    encoder: np.ndarray
    decoder: np.ndarray

    @classmethod
    def train(
        cls, prior: Prior, importance: np.ndarray | None, latent_size: int, rng: np.random.Generator
    ) -> "Autoencoder":
        samples = np.array(prior(rng, TRAINING_SAMPLES))
        mean = samples.mean(axis=0, dtype=float)
        samples -= mean
        spread = samples.std(axis=0)
        scale = 1 / np.where(spread > 0, spread, 1) if importance is None else importance
        inputs = np.argsort(-scale * spread, kind="stable")[:MOST_INPUTS]
        weighted = samples[:, inputs] * scale[inputs].astype(float)
        variances, directions = np.linalg.eigh(weighted.T @ weighted / len(samples))
        kept = np.flatnonzero(variances > 1e-9 * variances[-1])[::-1][:latent_size]
        encoder = scale[inputs, None] * directions[:, kept] / np.sqrt(variances[kept])
        # Regressing every parameter on the latents also carries along those that the encoder ignores.
        latents = (samples[:, inputs] @ encoder).astype(samples.dtype)
        return cls(prior, mean, inputs, encoder, decoder=(latents.T @ samples / len(samples)).astype(float))

    @property
    def latent_size(self) -> int:
        return self.encoder.shape[1]

    def encode(self, parameters: np.ndarray) -> np.ndarray:
        return (parameters[..., self.inputs] - self.mean[self.inputs]) @ self.encoder

    def decode(self, latents: np.ndarray) -> np.ndarray:
        return self.mean + latents @ self.decoder

    def sample(self, latents: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Decode, and draw from the prior what the latents leave open. An ensemble is too sure without."""
        fresh = self.prior(rng, len(latents))
        return fresh + (latents - self.encode(fresh)) @ self.decoder
