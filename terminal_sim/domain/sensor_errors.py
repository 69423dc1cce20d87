"""How a sensor's readings differ from the people whom it watches."""

import math
from collections.abc import Mapping
from typing import Annotated, NamedTuple

from pydantic import Field

from terminal_sim.domain.counts import Measure
from terminal_sim.domain.parts import NotNegative
from terminal_sim.domain.values import Frozen


class ReadingNoise(Frozen):
    """What changes from one reading to the next.

    Attributes:
        counting: The variance for each person or minute read, as when a sensor misses people at random.
        relative_sd: The standard deviation as a share of the reading.
        spike_share: The share of readings that are wild.
        spike: The usual value of a wild one.
    """

    counting: NotNegative = 0
    relative_sd: NotNegative = 0
    spike_share: Annotated[float, Field(ge=0, le=1)] = 0
    spike: NotNegative = 0

    def __add__(self, other: "ReadingNoise") -> "ReadingNoise":
        """Returns the noise of both together."""
        return ReadingNoise(
            counting=round(self.counting + other.counting, 4),
            relative_sd=round(math.hypot(self.relative_sd, other.relative_sd), 4),
            spike_share=self.spike_share + other.spike_share,
            spike=max(self.spike, other.spike),
        )


class SensorError(NamedTuple):
    """On average, the sensor reads `share` times the true value, plus `background`.

    Attributes:
        share: The detection share, which is the share of passengers that it sees.
        background: What it reads without passengers: people, people an hour for throughput, and for a
            wait the offset in minutes.
        noise: None for a reading without any.
    """

    share: float = 1.0
    background: float = 0.0
    noise: ReadingNoise | None = None


type SensorErrors = Mapping[tuple[Measure, str], SensorError]
"""By measure and area. A sensor that is not listed is exact."""

EXACT: SensorErrors = {}


class FittedSensor(Frozen):
    """One sensor's errors in a fit. Each tuple holds the central estimate, and then each member's."""

    measure: Measure
    area: str
    share: tuple[NotNegative, ...]
    background: tuple[NotNegative, ...]
    noise: ReadingNoise

    def error(self, row: int) -> SensorError:
        return SensorError(self.share[row], self.background[row], self.noise)


def without_noise(errors: SensorErrors) -> SensorErrors:
    """Returns the errors that a forecast of the mean reading needs."""
    return {key: error._replace(noise=None) for key, error in errors.items()}
