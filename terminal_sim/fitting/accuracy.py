"""Forecasts against counts that they have not seen, beside the planner's own rule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import VALUE_COLUMN, Counts, Measure
from terminal_sim.domain.study import Study
from terminal_sim.fitting.demand.catchments import find_catchments
from terminal_sim.fitting.four_week_mean import four_week_mean, weeks_before, without_earlier_spikes
from terminal_sim.metrics.intervals import ENOUGH_FOR_90, interval_90
from terminal_sim.sensors.sensor import Reading, Readings

EXPECTED_DAYS = 10
"""Runs with the expected demand, whose mean is the forecast. That of varied days would need hundreds."""
RULE_MUST_COVER = 0.9
"""Of the counts. Where it says nothing about more of them, it is not scored."""


class Score(NamedTuple):
    """A row of accuracy.csv. WAPE is the sum of absolute errors over the sum of counts."""

    area: str
    measure: str
    is_total: bool
    wape: float
    four_week_wape: float
    bias: float
    coverage: float
    """Of the times with traffic, as is `width`."""
    width: float
    same_times_wape: float
    """The forecast's, over just the times on which `four_week_wape` is scored."""


class Forecast(NamedTuple):
    """Of one area, or of the total of those that serve a zone. Its arrays are by interval."""

    name: str
    measure: Measure
    is_total: bool
    bins: TimeBins
    counted: np.ndarray
    mean: np.ndarray
    interval: tuple[np.ndarray, np.ndarray] | None
    rule: np.ndarray
    """The mean of the same weekday and time in the four weeks before the period."""
    rule_weeks: np.ndarray
    """[week, area, interval]: whether each of those four was counted, with the latest first."""
    rule_without_spikes: np.ndarray
    """The same mean, of readings that were cleaned as a fit's are."""

    @property
    def is_seen(self) -> np.ndarray:
        return ~np.isnan(self.counted)

    @property
    def is_ruled(self) -> np.ndarray:
        """Whether there is both a count and a value of the rule to compare with it."""
        return self.is_seen & ~np.isnan(self.rule)

    def score(self) -> Score:
        """Return its errors, and those of the rule."""
        seen, ruled = self.is_seen, self.is_ruled
        has_traffic = self.counted > 0
        has_rule = ruled.sum() >= RULE_MUST_COVER * seen.sum() and (ruled & has_traffic).any()
        low, high = self.interval or (self.mean, self.mean)
        is_held = (low <= self.counted) & (self.counted <= high)
        return Score(
            area=self.name,
            measure=VALUE_COLUMN[self.measure],
            is_total=self.is_total,
            wape=self._wape(self.mean, seen),
            four_week_wape=self._wape(self.rule, ruled) if has_rule else np.nan,
            bias=(self.mean - self.counted)[seen].sum() / self.counted[seen].sum(),
            coverage=is_held[has_traffic].mean() if self.interval else np.nan,
            width=(high - low)[has_traffic].mean() if self.interval else np.nan,
            same_times_wape=self._wape(self.mean, ruled) if has_rule else np.nan,
        )

    @property
    def wape_of_rule_without_spikes(self) -> float:
        """It is scored at the same times as the rule, which stands in where only a spike was counted."""
        is_missing = np.isnan(self.rule_without_spikes)
        return self._wape(np.where(is_missing, self.rule, self.rule_without_spikes), self.is_ruled)

    def _wape(self, values: np.ndarray, is_scored: np.ndarray) -> float:
        return np.abs(values - self.counted)[is_scored].sum() / self.counted[is_scored].sum()


def forecasts(
    study: Study,
    observed: Sequence[Counts],
    expected_days: Sequence[Readings],
    varied_days: Sequence[Readings] = (),
) -> list[Forecast]:
    """Returns the forecasts by measure, the worst first. Each has its zones' totals, and then its areas.

    One without any traffic has no relative error, and is left out.
    """
    known = {counts: counts.known for counts in observed}
    earlier = {counts: weeks_before(counts) for counts in observed}
    cleaned = {counts: weeks_before(without_earlier_spikes(counts)) for counts in observed}

    def forecast(name: str, counts: Counts, areas: Sequence[str], is_total: bool) -> Forecast:
        rows = [counts.areas.index(area) for area in areas]
        weeks = earlier[counts][:, rows]
        index = observed.index(counts)
        return Forecast(
            name=name,
            measure=counts.measure,
            is_total=is_total,
            bins=counts.bins,
            counted=known[counts][rows].sum(axis=0),
            mean=_mean([day[index] for day in expected_days], rows),
            interval=_interval([day[index] for day in varied_days], rows),
            rule=four_week_mean(weeks).sum(axis=0),
            rule_weeks=~np.isnan(weeks),
            rule_without_spikes=four_week_mean(cleaned[counts][:, rows]).sum(axis=0),
        )

    found = [
        forecast(catchment.total_name, catchment.counts, catchment.areas, True)
        for catchment in find_catchments(study, observed)
    ]
    found += [forecast(area, counts, [area], False) for counts in observed for area in counts.areas]
    found = [forecast for forecast in found if (forecast.counted > 0).any()]
    errors = {whole.measure: whole.score().wape for whole in by_measure(found)}
    return sorted(found, key=lambda forecast: (-errors[forecast.measure], forecast.measure))


def by_measure(found: Sequence[Forecast]) -> list[Forecast]:
    """Returns for each measure its areas' forecasts end to end, so that they can be scored as one."""
    measures = dict.fromkeys(forecast.measure for forecast in found)
    areas = [forecast for forecast in found if not forecast.is_total]
    return [_end_to_end([area for area in areas if area.measure == measure]) for measure in measures]


def scores(found: Sequence[Forecast]) -> pd.DataFrame:
    """Return a `Score` for each forecast, as a table."""
    return pd.DataFrame([forecast.score() for forecast in found], columns=list(Score._fields))


def _end_to_end(areas: Sequence[Forecast]) -> Forecast:
    names = {1: areas[0].name, 2: "both areas"}
    return areas[0]._replace(
        name=names.get(len(areas), f"all {len(areas)} areas"),
        counted=np.concatenate([area.counted for area in areas]),
        mean=np.concatenate([area.mean for area in areas]),
        interval=None,
        rule=np.concatenate([area.rule for area in areas]),
        rule_weeks=np.concatenate([area.rule_weeks for area in areas], axis=-1),
        rule_without_spikes=np.concatenate([area.rule_without_spikes for area in areas]),
    )


def _mean(readings: Sequence[Reading], rows: list[int]) -> np.ndarray:
    values, weights = _by_run(readings, rows)
    return np.average(values, axis=0, weights=weights)


def _interval(readings: Sequence[Reading], rows: list[int]) -> tuple[np.ndarray, np.ndarray] | None:
    if len(readings) < ENOUGH_FOR_90:
        return None
    values, weights = _by_run(readings, rows)
    return interval_90(np.where(weights > 0, values, np.nan))


def _by_run(readings: Sequence[Reading], rows: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Returns the total of some areas by [run, interval], and its weights.

    A run in which nobody queued says nothing of the wait. Where that is so of all runs, they count alike.
    """
    values = np.array([reading.values[rows].sum(axis=0) for reading in readings])
    weights = np.array([reading.weights[rows].mean(axis=0) for reading in readings])
    return values, np.where(weights.any(axis=0), weights, 1)
