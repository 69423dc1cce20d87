"""What `forecast` returns."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.clock import local_time, local_times
from terminal_sim.domain.counts import VALUE_COLUMN, Counts
from terminal_sim.domain.steps import at
from terminal_sim.planning.answer import Answer
from terminal_sim.planning.forecast.correction import Band
from terminal_sim.planning.forecast.queues import QueueFigures, QueueGauge
from terminal_sim.planning.forecast.remedy import Remedy


class SensorForecast(NamedTuple):
    counts: Counts
    """Those that were used, in the intervals before and after now."""
    band: Band
    """By [area, interval]."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Forecast(Answer):
    """The next hours. Its `study` runs from now to the end of the forecast.

    Attributes:
        today: By `facility`, or for all passengers, the `factor` on the `unknown` in the time just before
            now, with its 90% interval from `low` to `high`.
        typed_queues: By the index of the facility, as are the `typed_lanes`.
    """

    command = "forecast"

    sensors: tuple[SensorForecast, ...]
    gauge: QueueGauge
    members: QueueFigures
    remedy: Remedy | None
    today: pd.DataFrame
    typed_queues: dict[int, int]
    typed_lanes: dict[int, int]

    @property
    def now(self) -> datetime:
        return local_time(self.study.start_s, self.study.terminal.timezone)

    @cached_property
    def forecast(self) -> pd.DataFrame:
        """By `time`, `area` and `measure`, what each sensor would read: `forecast`, `low` and `high`."""
        tables = []
        for counts, band in self.sensors:
            starts_s = counts.bins.starts_s
            is_ahead = (starts_s + counts.bins.step_s > self.study.start_s) & (starts_s < self.study.end_s)
            for row, area in enumerate(counts.areas):
                place = {"time": starts_s[is_ahead], "area": area, "measure": VALUE_COLUMN[counts.measure]}
                values = zip(("forecast", "low", "high"), np.array(band)[:, row, is_ahead], strict=True)
                tables.append(pd.DataFrame(place | dict(values)))
        return self._with_local_times(pd.concat(tables, ignore_index=True), "time")

    @cached_property
    def queues(self) -> pd.DataFrame:
        """By `time` and `facility`: those `open`, the `queue`, and the `wait_min` of those who join next.

        Of all who stand in the queue, the target's share wait at most `percentile_wait_min`.
        """
        starts_s = self.gauge.quarters.starts_s
        columns = {"open": np.array([at(steps, starts_s) for steps in capacities(self.study)])}
        figures = {
            "queue": self.members.people,
            "wait_min": self.members.wait_min,
            "percentile_wait_min": self.members.percentile_wait_min,
        }
        for name, runs in figures.items():
            quantiles = np.quantile(runs, [0.5, 0.05, 0.95], axis=0, method="median_unbiased")
            columns |= zip((name, f"{name}_low", f"{name}_high"), quantiles, strict=True)
        return self._with_local_times(self._by_facility({"time": starts_s}, columns), "time")

    @cached_property
    def targets(self) -> pd.DataFrame:
        """By `facility` and hour: the share `within_target` and the `chance_broken`, also with changes."""
        columns = {}
        changed = self.remedy.queues if self.remedy else self.members
        for ending, runs in (("", self.members), ("_with_changes", changed)):
            shares = np.ma.masked_invalid(runs.within_target)
            columns[f"within_target{ending}"] = np.ma.median(shares, axis=0).filled(np.nan)
            columns[f"chance_broken{ending}"] = runs.misses_target.mean(axis=0)
        edges_s = self.gauge.hour_edges_s
        table = self._by_facility({"start": edges_s[:-1], "end": edges_s[1:]}, columns)
        return self._with_local_times(table, "start", "end")

    @cached_property
    def changes(self) -> pd.DataFrame:
        """The smallest change: by `facility`, `start` and `end`, the `servers` and those `planned`."""
        terminal = self.study.terminal
        planned = capacities(self.study)
        rows = [
            (name, start_s, end_s, servers, at(planned[terminal.facility_index[name]], np.array(start_s)))
            for (name,), start_s, end_s, servers, *_ in (self.remedy.overrides if self.remedy else ())
        ]
        table = pd.DataFrame(rows, columns=["facility", "start", "end", "servers", "planned"])
        return self._with_local_times(table, "start", "end")

    def _by_facility(self, times_s: dict[str, np.ndarray], columns: dict[str, np.ndarray]) -> pd.DataFrame:
        terminal = self.study.terminal
        tables = [
            pd.DataFrame(
                {"facility": terminal.facilities[index].id}
                | times_s
                | {name: values[index] for name, values in columns.items()}
            )
            for index in terminal.desks_and_lanes
        ]
        empty = pd.DataFrame(columns=["facility", *times_s, *columns])
        return pd.concat(tables, ignore_index=True) if tables else empty

    def _with_local_times(self, table: pd.DataFrame, *columns: str) -> pd.DataFrame:
        zone = self.study.terminal.timezone
        return table.assign(**{column: local_times(table[column], zone) for column in columns})
