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
DEMAND_SURPRISE_SD, PACE_SURPRISE_SD = 0.2, 0.45
SURPRISE_S = 2 * 3600
"""A surprise is looked for within this time before now. Once it has set in, it stays."""
ALL_DAY_SHARE = 0.25
"""Of a surprise's variance, for one that has held all day."""
CLEAR = 1.5
"""A clear change is at least so many standard deviations of a usual day."""
OTHER_SHARE = 0.12
"""Beside a change that has been found, this share of any other surprise's variance is still in doubt."""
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

    def passing_surprise(self, now_s: float, scale: float) -> Surprise:
        """Returns a surprise of unknown size, of which only the part that has held all day outlasts now."""
        mean, covariance = self.any_surprise(now_s, scale)
        is_past = self.steps.starts_s < now_s
        return Surprise(mean, np.where(np.outer(is_past, is_past), covariance, covariance.min()))

    def has_changed(self, logs: np.ndarray, now_s: float, sds: float) -> bool:
        """Returns whether some step before now is clearly unusual, and by so many of the members' `sds`."""
        is_past = self.steps.starts_s < now_s
        least = np.maximum(sds * logs.std(axis=0), CLEAR * np.sqrt(np.diag(self.usual_covariance())))
        return bool((np.abs(logs.mean(axis=0)) > least)[is_past].any())

    def found_surprise(self, logs: np.ndarray, now_s: float, doubt: float) -> Surprise:
        """Returns a lasting surprise like that in the members' logarithms, with doubt where they change most.

        A smoother smears a sudden change over the time before it, and so makes too little of it. With this
        prior, the next round can move it to the step at which it set in. The `doubt` is each change's
        relative standard deviation.
        """
        past = np.count_nonzero(self.steps.starts_s < now_s)
        changes = np.diff(logs.mean(axis=0)[:past], prepend=0)
        has_begun = np.tri(self.steps.size, past)
        sharpened = changes * np.abs(changes)
        sharpened *= np.abs(changes).sum() / max(np.abs(sharpened).sum(), 1e-12)
        of_changes = (has_begun * changes**2) @ has_begun.T
        of_others = OTHER_SHARE * self.any_surprise(now_s).covariance
        return Surprise(has_begun @ sharpened, doubt**2 * (of_changes + of_others))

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

    They come in opposite pairs, so that without a surprise their mean is the fit itself. The second half of
    the members mirrors the first.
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
