"""Which errors of the sensors are unknowns, and what they are likely to be."""

import math
from collections.abc import Mapping
from typing import Self

import numpy as np

from terminal_sim.domain.counts import Measure
from terminal_sim.domain.sensor_errors import ReadingNoise, SensorError, SensorErrors
from terminal_sim.domain.values import Frozen

LEVEL_SD = 0.15
"""Of the logarithm of the share that one measure's sensors have in common."""
DECIMALS = 4


class SharePrior(Frozen):
    """Each area's detection share is log-normal, around a level that is itself in doubt."""

    measure: Measure
    areas: tuple[str, ...]
    level: float
    spread: float


class BackgroundPrior(Frozen):
    """A background or offset is normal, and cut off at zero."""

    measure: Measure
    area: str
    mean: float
    sd: float


class NoisePrior(Frozen):
    """The noise that a search simulates. It is estimated beforehand, since smoothed counts hardly show it."""

    measure: Measure
    areas: tuple[str, ...]
    noise: ReadingNoise


class SensorPrior(Frozen):
    """A sensor that is in none of its lists is taken to be exact."""

    shares: tuple[SharePrior, ...] = ()
    backgrounds: tuple[BackgroundPrior, ...] = ()
    noise: tuple[NoisePrior, ...] = ()

    @classmethod
    def of_known_waits(cls, errors: Mapping[str, SensorError]) -> Self:
        """Returns the prior that is sure of the offset and the noise of some areas' sensors of waits."""
        return cls(
            backgrounds=tuple(
                BackgroundPrior(measure="wait", area=area, mean=error.background, sd=0)
                for area, error in errors.items()
            ),
            noise=tuple(
                NoisePrior(measure="wait", areas=(area,), noise=error.noise)
                for area, error in errors.items()
                if error.noise
            ),
        )

    @property
    def size(self) -> int:
        return sum(1 + len(prior.areas) for prior in self.shares) + len(self.backgrounds)

    def __or__(self, other: Self) -> Self:
        return type(self)(
            shares=self.shares + other.shares,
            backgrounds=self.backgrounds + other.backgrounds,
            noise=self.noise + other.noise,
        )

    def errors(self, normals: np.ndarray) -> SensorErrors:
        """Returns the errors that `size` standard normal numbers stand for."""
        draws = iter(normals.tolist())
        errors = {}
        for shares in self.shares:
            level = shares.level * math.exp(LEVEL_SD * next(draws))
            for area in shares.areas:
                share = level * math.exp(shares.spread * next(draws))
                errors[shares.measure, area] = SensorError(share=round(share, DECIMALS))
        for prior in self.backgrounds:
            background = max(0.0, prior.mean + prior.sd * next(draws))
            error = errors.get((prior.measure, prior.area), SensorError())
            errors[prior.measure, prior.area] = error._replace(background=round(background, DECIMALS))
        for known in self.noise:
            for area in known.areas:
                error = errors.get((known.measure, area), SensorError())
                errors[known.measure, area] = error._replace(noise=known.noise)
        return errors
