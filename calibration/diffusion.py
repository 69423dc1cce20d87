"""A conditional denoising diffusion model (the paper's section 6).

Noise is added along an angle t from 0 to pi/2: z_t = cos(t) z + sin(t) noise. The denoiser is trained on

    Loss = E | noise - D(concat(z_t, t, condition)) |^2

D is the best denoiser for standard normal data, plus a network that starts at zero. So the model begins
as a Gaussian, and departs from one only as far as held-out data bear it out.
"""

import copy
import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from calibration.threads import one_thread

WIDTH = 128
BATCH, WIDE_BATCH, WIDE = 128, 16, 4000
"""Data with more columns than that have no encoder. A full batch of them takes a quarter of a second."""
MOST_STEPS = 2000
STEPS_BETWEEN_CHECKS = 50
PATIENCE = 12
OVERFITTED = 1.03
"""Training ends after so many checks without a better held-out loss, or three in a row this much worse."""
HELD_OUT_SHARE = 0.15
AVERAGING = 0.25
"""At each check, the averaged weights move this share of the way to the latest ones."""
ADAMW: dict[str, Any] = {
    "lr": 2e-3,
    "weight_decay": 0.1,
    "beta1": 0.9,
    "beta2": 0.999,
    "eps": 1e-8,
    "amsgrad": False,
    "maximize": False,
    "fused": True,
}
SAMPLING_STEPS = 40
FREQUENCIES = (1.0, 2.0, 4.0, 8.0)
PRECISION = torch.float64
"""In single precision, processors differ by enough to change what is simulated."""


class _Layer(nn.Module):
    """A linear layer with torch's usual starting weights, but drawn from our generator."""

    def __init__(self, inputs: int, outputs: int, rng: np.random.Generator) -> None:
        super().__init__()
        bound = 1 / math.sqrt(inputs)
        self.weight = nn.Parameter(
            torch.tensor(rng.uniform(-bound, bound, (outputs, inputs)), dtype=PRECISION)
        )
        self.bias = nn.Parameter(torch.tensor(rng.uniform(-bound, bound, outputs), dtype=PRECISION))

    def forward(self, rows: Tensor) -> Tensor:
        return nn.functional.linear(rows, self.weight, self.bias)


class _AdamW:
    """Takes the steps of `torch.optim.AdamW`. That class imports torch's compiler, which takes seconds."""

    def __init__(self, model: nn.Module) -> None:
        self._weights: list[Tensor] = list(model.parameters())
        self._means = [torch.zeros_like(weight) for weight in self._weights]
        self._squares = [torch.zeros_like(weight) for weight in self._weights]
        self._steps = [weight.new_zeros((), dtype=torch.float32) for weight in self._weights]

    def step(self, loss: Tensor) -> None:
        gradients = list(torch.autograd.grad(loss, self._weights))
        with torch.no_grad():
            adamw(self._weights, gradients, self._means, self._squares, [], self._steps, **ADAMW)


class Denoiser(nn.Module):
    def __init__(self, size: int, condition_size: int, rng: np.random.Generator) -> None:
        super().__init__()
        first = _Layer(size + 2 * len(FREQUENCIES) + condition_size, WIDTH, rng)
        middle = _Layer(WIDTH, WIDTH, rng)
        last = _Layer(WIDTH, size, rng)
        nn.init.zeros_(last.weight)
        nn.init.zeros_(last.bias)
        self.network = nn.Sequential(first, nn.SiLU(), middle, nn.SiLU(), last)
        self.frequencies = nn.Buffer(torch.tensor(FREQUENCIES, dtype=PRECISION))

    def velocity(self, noisy: Tensor, t: Tensor, condition: Tensor) -> Tensor:
        """Returns the expected dz_t/dt."""
        phases = t * self.frequencies
        return self.network(torch.cat([noisy, phases.sin(), phases.cos(), condition], 1))

    def loss(self, data: Tensor, condition: Tensor, t: Tensor, noise: Tensor) -> Tensor:
        noisy = t.cos() * data + t.sin() * noise
        predicted_noise = t.sin() * noisy + t.cos() * self.velocity(noisy, t, condition)
        return (noise - predicted_noise).square().mean()


class Diffusion:
    """Learns p(data | condition). Both should be on a scale of about one.

    Attributes:
        held_out: The rows that it was not trained on.
        gain: By what share its loss on those is below that of its Gaussian start.
    """

    @one_thread()
    def __init__(
        self, data: np.ndarray, conditions: np.ndarray, rng: np.random.Generator, device: str = "cpu"
    ) -> None:
        """Every random number is drawn by numpy, so that devices differ only by rounding."""
        self._rng = rng
        self._device = device
        self._size = data.shape[1]
        self._denoiser = Denoiser(self._size, conditions.shape[1], rng).to(device)
        self.held_out, training = np.split(
            rng.permutation(len(data)), [math.ceil(HELD_OUT_SHARE * len(data))]
        )
        losses = self._train(self._tensor(data), self._tensor(conditions), training)
        self.gain = 1 - min(losses) / losses[0]

    @one_thread()
    @torch.no_grad()
    def sample(self, conditions: np.ndarray, noise: np.ndarray | None = None) -> np.ndarray:
        """Returns one sample for each condition, by following standard normal noise back to t = 0."""
        if noise is None:
            noise = self._rng.standard_normal((len(conditions), self._size))
        z = self._tensor(noise)
        given = self._tensor(conditions)
        step = math.pi / 2 / SAMPLING_STEPS
        for remaining in range(SAMPLING_STEPS, 0, -1):
            t = self._tensor(np.full((len(z), 1), (remaining - 0.5) * step))
            z = z - step * self._denoiser.velocity(z, t, given)
        return z.cpu().numpy()

    def _train(self, data: Tensor, conditions: Tensor, training: np.ndarray) -> list[float]:
        """Keeps the running average of the weights that did best on the held-out rows. Returns its losses."""

        def batch(rows: np.ndarray) -> tuple[Tensor, ...]:
            t = self._rng.uniform(0, math.pi / 2, (len(rows), 1))
            noise = self._rng.standard_normal((len(rows), self._size))
            return data[rows], conditions[rows], self._tensor(t), self._tensor(noise)

        size = WIDE_BATCH if self._size > WIDE else BATCH
        test = batch(np.resize(self.held_out, 16 * size))
        denoiser = copy.deepcopy(self._denoiser)
        averaged = copy.deepcopy(self._denoiser)
        optimiser = _AdamW(denoiser)
        losses: list[float] = []
        for _ in range(MOST_STEPS // STEPS_BETWEEN_CHECKS):
            with torch.no_grad():
                losses.append(float(averaged.loss(*test)))
            if losses[-1] == min(losses):
                self._denoiser = copy.deepcopy(averaged)
            elif len(losses) - np.argmin(losses) > PATIENCE or min(losses[-3:]) > OVERFITTED * min(losses):
                break
            for _ in range(STEPS_BETWEEN_CHECKS):
                optimiser.step(denoiser.loss(*batch(self._rng.choice(training, size))))
            with torch.no_grad():
                for average, latest in zip(averaged.parameters(), denoiser.parameters(), strict=True):
                    average.lerp_(latest, AVERAGING)
        return losses

    def _tensor(self, values: np.ndarray) -> Tensor:
        return torch.as_tensor(values, dtype=PRECISION, device=self._device)
