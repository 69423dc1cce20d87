"""What is unknown of today: each zone's level of demand and each facility's pace, hour by hour."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.demand import CountError
from terminal_sim.domain.study import Study
from terminal_sim.engine.preferences import Preferences

DEMAND_STEP_S, PACE_STEP_S = 3600, 1800
DAY_SD, DRIFT_SD = 0.04, 0.03
"""Of a logarithm: the least doubt about a whole day, and about what drifts within it."""
DRIFT_S = 4 * 3600
SHARED = 0.5
"""The correlation between two zones, or two facilities of a kind."""
DEMAND_SURPRISE_SD, PACE_SURPRISE_SD = 0.2, 0.35
SURPRISE_S = 2 * 3600
"""A surprise is looked for within this time before now. Once it has set in, it stays."""
ALL_DAY_SHARE = 0.25
"""Of a surprise's variance, for one that has held all day."""
SIZE_DOUBT, SHAPE_DOUBT = 0.5, 0.05
"""Of a sudden surprise: its size's relative standard deviation, and the share that is left of any other's."""
MOST_FACTOR = {"demand": 3.0, "pace": 8.0}
DECIMALS = 3


class Surprise(NamedTuple):
    """What is added to an unknown's logarithm, as a normal distribution over its steps."""

    mean: np.ndarray
    covariance: np.ndarray


class Unknown(NamedTuple):
    """A factor that changes over time, on a zone's passengers or on a facility's service time."""

    facility: int | None
    """None for demand."""
    family: str
    """Those of one family tend to move together."""
    variation: CountError
    """As the fit found it."""
    steps: TimeBins

    def usual_covariance(self) -> np.ndarray:
        """Returns that of the factor's logarithm between the steps, on a day without a surprise."""
        steps, variation = self.steps, self.variation
        apart_s = np.abs(np.subtract.outer(steps.starts_s, steps.starts_s))
        hour_sd = np.array(variation.hourly_sd or [variation.hour_sd] * 24)[steps.hours]
        covariance = max(DAY_SD, variation.day_sd) ** 2 + DRIFT_SD**2 * np.exp(-apart_s / DRIFT_S)
        return covariance + np.outer(hour_sd, hour_sd) * np.maximum(0, 1 - apart_s / 3600)

    def any_surprise(self, now_s: float, scale: float = 1) -> Surprise:
        """Returns a surprise of unknown size, which has held all day or has set in at some recent time."""
        begun = (1 + (self.steps.starts_s + self.steps.step_s - now_s) / SURPRISE_S).clip(0, 1)
        sd = scale * (DEMAND_SURPRISE_SD if self.facility is None else PACE_SURPRISE_SD)
        return Surprise(np.zeros(len(begun)), sd**2 * (ALL_DAY_SHARE + np.minimum.outer(begun, begun)))

    def sudden_surprise(self, logs: np.ndarray, now_s: float) -> Surprise:
        """Returns a surprise that sets in at once, when and about as much as the members' logarithms say.

        The members smear a sudden change over the time around it, and so make too little of it.
        """
        is_past = self.steps.starts_s < now_s
        mean = logs.mean(axis=0)[is_past]
        sizes = np.array([mean[onset:].mean() for onset in range(len(mean))])
        explained = sizes**2 * np.arange(len(mean), 0, -1)
        onset = int(explained.round(9).argmax())
        shape = (np.arange(self.steps.size) >= onset).astype(float)
        size_variance = (SIZE_DOUBT * sizes[onset]) ** 2 + logs[:, is_past][:, onset:].mean(axis=1).var()
        covariance = (
            size_variance * np.outer(shape, shape) + SHAPE_DOUBT * self.any_surprise(now_s).covariance
        )
        return Surprise(sizes[onset] * shape, covariance)

    def factors(self, logs: np.ndarray) -> np.ndarray:
        """Returns the factors, within bounds, and rounded so that they are the same on every processor."""
        most = np.log(MOST_FACTOR["demand" if self.facility is None else "pace"])
        return np.exp(logs.clip(-most, most)).round(DECIMALS)


@dataclass(frozen=True, eq=False)
class Ensemble:
    """For each unknown, its prior covariance and the members' logarithms by [member, step]."""

    covariances: list[np.ndarray]
    logs: list[np.ndarray]


def unknowns_of(study: Study, preferences: Preferences, now_s: float) -> list[Unknown]:
    """Returns the demand of each fitted zone and of everyone else, and then each desk's and lane's pace."""
    terminal = study.terminal
    demand_steps, pace_steps = (
        TimeBins.covering(study.start_s, study.end_s, step_s, terminal.timezone, now_s)
        for step_s in (DEMAND_STEP_S, PACE_STEP_S)
    )
    errors = [*(zone.error for zone in preferences.demand.values()), CountError()]
    facilities = {index: terminal.facilities[index] for index in terminal.desks_and_lanes}
    return [
        *(Unknown(None, "", error, demand_steps) for error in errors),
        *(Unknown(index, f.kind, f.pace.variation, pace_steps) for index, f in facilities.items()),
    ]


def drawn(unknowns: list[Unknown], members: int, seed: int, surprises: Mapping[int, Surprise]) -> Ensemble:
    """Returns members from the prior, given the surprises by the number of their unknown.

    They come in opposite pairs, so that without a surprise their mean is the fit itself.
    """
    rng = np.random.default_rng(seed)
    pairs = (members + 1) // 2
    shared: dict[str, np.ndarray] = {}
    covariances, logs = [], []
    for number, unknown in enumerate(unknowns):
        own, of_family = rng.normal(size=(2, pairs, unknown.steps.size))
        of_family = shared.setdefault(unknown.family, of_family)
        fails_alone = number in surprises and unknown.facility is not None
        weight = 0 if fails_alone else SHARED
        normal = np.sqrt(weight) * of_family + np.sqrt(1 - weight) * own
        surprise = surprises.get(number, Surprise(np.zeros(1), np.zeros(1)))
        covariances.append(unknown.usual_covariance() + surprise.covariance)
        half = normal @ np.linalg.cholesky(covariances[-1]).T
        logs.append(surprise.mean + np.vstack([half, -half])[:members])
    return Ensemble(covariances, logs)
