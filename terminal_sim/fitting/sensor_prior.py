"""Which errors of the sensors are unknowns, and what they are likely to be."""

import math
from typing import Self

import numpy as np

from terminal_sim.domain.counts import Measure
from terminal_sim.domain.sensor_errors import SensorError, SensorErrors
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


class SensorPrior(Frozen):
    """A sensor that is in neither list is taken to be exact."""

    shares: tuple[SharePrior, ...] = ()
    backgrounds: tuple[BackgroundPrior, ...] = ()

    @property
    def size(self) -> int:
        return sum(1 + len(prior.areas) for prior in self.shares) + len(self.backgrounds)

    def __or__(self, other: Self) -> Self:
        return type(self)(shares=self.shares + other.shares, backgrounds=self.backgrounds + other.backgrounds)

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
        return errors
