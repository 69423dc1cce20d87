"""Forecasts against counts that they have not seen, beside the planner's own rule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import VALUE_COLUMN, Counts, Measure
from terminal_sim.domain.study import Study
from terminal_sim.fitting.demand.catchments import find_catchments
from terminal_sim.fitting.four_week_mean import four_week_mean, weeks_before
from terminal_sim.metrics.intervals import ENOUGH_FOR_90, interval_90
from terminal_sim.sensors.sensor import Readings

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

    def _wape(self, values: np.ndarray, is_scored: np.ndarray) -> float:
        return np.abs(values - self.counted)[is_scored].sum() / self.counted[is_scored].sum()


def forecasts(
    study: Study,
    observed: Sequence[Counts],
    expected_days: Sequence[Readings],
    varied_days: Sequence[Readings] = (),
) -> list[Forecast]:
    """Returns the forecasts of the zones' totals, and then of each area.

    One without any traffic has no relative error, and is left out.
    """
    earlier = {counts: weeks_before(counts) for counts in observed}

    def forecast(name: str, counts: Counts, areas: Sequence[str], is_total: bool) -> Forecast:
        rows = [counts.areas.index(area) for area in areas]
        counted = counts.known[rows].sum(axis=0)
        weeks = earlier[counts][:, rows]
        rule = four_week_mean(weeks).sum(axis=0)
        index = observed.index(counts)
        mean = np.mean([day[index][rows].sum(axis=0) for day in expected_days], axis=0)
        spread = np.array([day[index][rows].sum(axis=0) for day in varied_days])
        interval = interval_90(spread) if len(spread) >= ENOUGH_FOR_90 else None
        return Forecast(
            name, counts.measure, is_total, counts.bins, counted, mean, interval, rule, ~np.isnan(weeks)
        )

    found = [
        forecast(catchment.total_name, catchment.counts, catchment.areas, True)
        for catchment in find_catchments(study, observed)
    ]
    found += [forecast(area, counts, [area], False) for counts in observed for area in counts.areas]
    return [forecast for forecast in found if (forecast.counted > 0).any()]


def scores(found: Sequence[Forecast]) -> pd.DataFrame:
    """Return a `Score` for each forecast, as a table."""
    return pd.DataFrame([forecast.score() for forecast in found], columns=list(Score._fields))
