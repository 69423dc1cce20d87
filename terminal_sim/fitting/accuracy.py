"""Forecasts against counts that they have not seen, beside the planner's own rule."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.engine.state import World
from terminal_sim.fitting.catchments import find_catchments
from terminal_sim.results.intervals import ENOUGH_FOR_90, interval_90
from terminal_sim.results.measures import Measures, Meter, measured
from terminal_sim.study.clock import Grid
from terminal_sim.study.counts import VALUE_COLUMN, Counts, Measure
from terminal_sim.study.study import Study

EXPECTED_DAYS = 10
"""Runs with the expected demand, whose mean is the forecast. That of real days would need hundreds."""
RULE_DAYS = 28
RULE_MUST_COVER = 0.9
"""Of the counts. Where it says nothing about more of them, it is not scored."""
SCORE_COLUMNS = ["area", "measure", "is_total", "wape", "four_week_wape", "bias", "coverage", "width"]

type Reading = list[np.ndarray]
"""One run's counterpart of each of the observed counts."""


class Forecast(NamedTuple):
    """Of one area, or of the total of those that serve a zone. Its arrays are by interval."""

    name: str
    measure: Measure
    is_total: bool
    grid: Grid
    counted: np.ndarray
    mean: np.ndarray
    interval: tuple[np.ndarray, np.ndarray] | None
    rule: np.ndarray
    """The mean of the same weekday and time in the four weeks before the period."""
    rule_weeks: int
    """How many of those four were counted."""

    def score(self) -> tuple:
        """WAPE is the sum of absolute errors over the sum of counts. Coverage is of times with traffic."""
        seen, has_traffic = ~np.isnan(self.counted), self.counted > 0
        ruled = seen & ~np.isnan(self.rule)
        has_rule = ruled.sum() >= RULE_MUST_COVER * seen.sum() and (ruled & has_traffic).any()
        errors, (low, high) = (self.mean - self.counted)[seen], self.interval or (self.mean, self.mean)
        held = (low <= self.counted) & (self.counted <= high)
        return (
            self.name,
            VALUE_COLUMN[self.measure],
            self.is_total,
            np.abs(errors).sum() / self.counted[seen].sum(),
            np.abs(self.rule - self.counted)[ruled].sum() / self.counted[ruled].sum() if has_rule else np.nan,
            errors.sum() / self.counted[seen].sum(),
            held[has_traffic].mean() if self.interval else np.nan,
            (high - low)[has_traffic].mean() if self.interval else np.nan,
        )


class Sensors:
    """Takes a run's counts where and when the observed ones were taken."""

    def __init__(self, study: Study, observed: Sequence[Counts]) -> None:
        self._meters = [Meter(study, counts.grid) for counts in observed]
        index = study.terminal.area_index
        self._wanted = [(counts.measure, [index[area] for area in counts.areas]) for counts in observed]

    def read(
        self, pieces: Iterable[World], as_counted: Callable[[Measures], Measures] = lambda same: same
    ) -> Reading:
        pairs = zip(measured(self._meters, pieces), self._wanted, strict=True)
        return [as_counted(measures).of(measure)[rows] for measures, (measure, rows) in pairs]


def forecasts(
    study: Study,
    observed: Sequence[Counts],
    expected_days: Sequence[Reading],
    real_days: Sequence[Reading] = (),
) -> list[Forecast]:
    """The zones' totals, then each area. One without any traffic has no relative error, and is left out."""
    rules = {counts: four_week_mean(counts) for counts in observed}

    def forecast(name: str, counts: Counts, areas: Sequence[str], is_total: bool) -> Forecast:
        rows = [counts.areas.index(area) for area in areas]
        counted, rule = counts.known[rows].sum(axis=0), rules[counts][rows].sum(axis=0)
        index = observed.index(counts)
        mean = np.mean([day[index][rows].sum(axis=0) for day in expected_days], axis=0)
        spread = np.array([day[index][rows].sum(axis=0) for day in real_days])
        interval = interval_90(spread) if len(spread) >= ENOUGH_FOR_90 else None
        weeks = _weeks_before(counts)
        return Forecast(name, counts.measure, is_total, counts.grid, counted, mean, interval, rule, weeks)

    found = [
        forecast(one.total_name, one.counts, one.areas, True) for one in find_catchments(study, observed)
    ]
    found += [forecast(area, counts, [area], False) for counts in observed for area in counts.areas]
    return [one for one in found if (one.counted > 0).any()]


def scores(found: Sequence[Forecast]) -> pd.DataFrame:
    return pd.DataFrame([one.score() for one in found], columns=SCORE_COLUMNS)


def four_week_mean(counts: Counts) -> np.ndarray:
    """[area, interval]. NaN where the weeks before have no count."""
    if counts.before is None:
        return np.full(counts.values.shape, np.nan)
    before = counts.before
    recent = before.grid.days > before.grid.days[-1] - np.timedelta64(RULE_DAYS, "D")
    usual = pd.DataFrame(before.known.T[recent]).groupby(_time_of_week(before.grid)[recent]).mean()
    return usual.reindex(_time_of_week(counts.grid)).to_numpy().T


def split(counts: Counts, moment_s: float) -> tuple[Counts | None, Counts | None]:
    """Those before a moment and those from then on, where there are any."""
    column = int(np.searchsorted(counts.grid.starts_s, moment_s))
    earlier, later = (
        None if np.isnan(counts.values[:, columns]).all() else counts.part(columns)
        for columns in (slice(column), slice(column, None))
    )
    return earlier, later and replace(later, before=earlier)


def _weeks_before(counts: Counts) -> int:
    if counts.before is None:
        return 0
    days = np.unique(counts.before.grid.days[~np.isnan(counts.before.values).all(axis=0)])
    return max(1, round(min(len(days), RULE_DAYS) / 7))


def _time_of_week(grid: Grid) -> np.ndarray:
    return np.array([f"{start:%w %H:%M:%S}" for start in grid.starts])
