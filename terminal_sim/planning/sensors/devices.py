"""The sensors that a terminal could have, and how such devices usually err."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.counts import MEASURES, Counts, Measure
from terminal_sim.domain.sensor_errors import ReadingNoise
from terminal_sim.domain.terminal import Terminal
from terminal_sim.fitting.screening import LEAST_SPREAD
from terminal_sim.fitting.sensor_prior import BackgroundPrior, NoisePrior, SensorPrior, SharePrior
from terminal_sim.metrics.measures import Measures
from terminal_sim.sensors.errors import as_read

NOISE: dict[Measure, ReadingNoise] = {
    "occupancy": ReadingNoise(counting=0.5, relative_sd=0.1),
    "throughput": ReadingNoise(counting=0.1, relative_sd=0.02),
    "wait": ReadingNoise(relative_sd=0.15),
}
BACKGROUND: dict[Measure, tuple[float, float]] = {
    "occupancy": (3, 3),
    "throughput": (3, 3),
    "wait": (0.8, 0.4),
}
"""The mean and standard deviation of what is read without passengers: people, people an hour, and minutes."""
COUNTER_SD = 0.03
"""Of the logarithm of the share that a counter sees. Unlike occupancy sensors, counters share no error."""


class Device(NamedTuple):
    area: str
    measure: Measure


def possible_devices(terminal: Terminal) -> list[Device]:
    """Returns each measure in each area, but waits only where there is a facility."""
    with_facility = {facility.area for facility in terminal.facilities}
    return [
        Device(area.id, measure)
        for area in terminal.areas
        for measure in MEASURES
        if measure != "wait" or area.id in with_facility
    ]


def devices_behind(observed: Sequence[Counts]) -> list[Device]:
    """Returns the sensors that have a reading in some counts."""
    found = (
        Device(area, counts.measure)
        for counts in observed
        for area, values in zip(counts.areas, counts.values, strict=True)
        if not np.isnan(values).all()
    )
    return list(dict.fromkeys(found))


def usual_errors(areas: tuple[str, ...]) -> SensorPrior:
    """Returns the prior of the errors of sensors that nobody has checked against a count by hand."""
    return SensorPrior(
        shares=(SharePrior(measure="occupancy", areas=areas, level=1, spread=LEAST_SPREAD),),
        backgrounds=tuple(
            BackgroundPrior(measure=measure, area=area, mean=mean, sd=sd)
            for measure, (mean, sd) in BACKGROUND.items()
            for area in areas
        ),
        noise=tuple(
            NoisePrior(measure=measure, areas=areas, noise=noise) for measure, noise in NOISE.items()
        ),
    )


def read_all(true: Measures, prior: SensorPrior, rng: np.random.Generator) -> np.ndarray:
    """Returns by [measure, area, interval] what sensors with newly drawn errors would read of a run."""
    errors = dict(prior.errors(rng.standard_normal(prior.size)))
    for area in true.areas:
        errors["throughput", area] = errors["throughput", area]._replace(share=rng.lognormal(0, COUNTER_SD))
    never_closed = np.zeros(true.occupancy.shape, bool)
    readings = []
    for measure in MEASURES:
        counts = Counts("", measure, true.bins, true.areas, true.of(measure), never_closed)
        readings.append(as_read(counts.values, counts, errors, rng))
    return np.array(readings, np.float32)
