"""Where a scenario makes waits longer or shorter, how long they get, and when they are back to normal."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.parts import GATE
from terminal_sim.domain.steps import Steps, at
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report.effects.effect import Effect
from terminal_sim.report.executive_summary import KeyFigure
from terminal_sim.report.key_figures import wait_figure
from terminal_sim.report.places import area_name, facilities_in, wait_in
from terminal_sim.report.service import busy_hours, is_cut_short, opening_advice
from terminal_sim.report.words import clock_of, in_minutes, minutes

NOTICEABLE_SHARE = 0.01
NOTICEABLE_MIN = 1.0
"""A change in a wait of less than this is not called a finding."""
NOTICEABLE_MEAN_MIN = 0.05
"""A mean over the whole period that changes by less would be written as unchanged."""
CALM_S = 3600
"""A wait is back to normal if it then stays so for this long."""
LEAST_NET_SHARE = 0.2
"""A longer wait keeps this share of its weight, even if shorter ones at other times make up for it."""


def queue_effects(whatif: WhatIf, name: str) -> Iterator[Effect]:
    """Yield an effect for each area whose waits grow or shrink by a minute or more, while many queue."""
    queues = _Queues(whatif, name)
    for area, changes in wait_changes_min(whatif, name).iterrows():
        if effect := queues.effect(str(area), changes.to_numpy()):
            yield effect


def wait_changes_min(whatif: WhatIf, name: str) -> pd.DataFrame:
    """Return by [area with a facility, interval] how much longer the scenario's waits are, where many wait.

    A queue that only moves to another time has not changed. A gate's moves with its flight, so a gate counts
    only if its mean wait changes. Any other counts if its mean wait or its peak does.
    """
    run = whatif.runs[name]
    facilities = run.study.terminal.facilities
    changes = _rises_min(whatif, name).where(run.mean.is_busy, 0)
    means = whatif.figures(name).xs("wait_min", level="measure").difference
    peaks = whatif.figures(name).xs("peak_wait_min", level="measure").difference
    has_not_grown = (means < NOTICEABLE_MEAN_MIN) & (peaks < NOTICEABLE_MIN)
    has_not_shrunk = (means > -NOTICEABLE_MEAN_MIN) & (peaks > -NOTICEABLE_MIN)
    changes.loc[has_not_grown] = changes.loc[has_not_grown].clip(upper=0)
    changes.loc[has_not_shrunk] = changes.loc[has_not_shrunk].clip(lower=0)
    for area in {f.area for f in facilities} - {f.area for f in facilities if f.kind != GATE}:
        if abs(means[area]) < NOTICEABLE_MIN:
            changes.loc[area] = 0.0
    return changes.loc[list(dict.fromkeys(facility.area for facility in facilities))]


def of_calm_queues(whatif: WhatIf, name: str) -> str:
    """Say that no queue grows to speak of, or nothing if one does."""
    changes = wait_changes_min(whatif, name)
    if (changes >= NOTICEABLE_MIN).any(axis=None):
        return ""
    if (_rises_min(whatif, name).loc[changes.index] < NOTICEABLE_MIN).all(axis=None):
        return "On an average day, no queue grows by as much as a minute."
    return (
        "On an average day, waits grow by a minute or more only at times when few passengers come, "
        "or where a queue moves to another time."
    )


def _rises_min(whatif: WhatIf, name: str) -> pd.DataFrame:
    """Returns by [area, interval] the scenario's wait less the baseline's, and 0 where nobody comes."""
    mean = whatif.runs[name].mean
    before = whatif.baseline.mean.widened(mean.areas)
    return pd.DataFrame(np.where(mean.waiters > 0, mean.wait - before.wait, 0), index=mean.areas)


class _Queues:
    """A scenario's queues beside the baseline's. What all areas share is worked out once."""

    def __init__(self, whatif: WhatIf, name: str) -> None:
        self._run = whatif.runs[name]
        self._baseline = whatif.baseline
        self._terminal = self._run.study.terminal
        self._after = self._run.mean
        self._before = whatif.baseline.mean.widened(self._after.areas)
        self._rises_min = _rises_min(whatif, name).to_numpy()

    def effect(self, area: str, changes_min: np.ndarray) -> Effect | None:
        """Returns the longer or the shorter waits in an area, whichever add up to more."""
        after, before = self._after, self._before
        row = self._terminal.area_index[area]
        is_longer = changes_min >= NOTICEABLE_MIN
        is_shorter = changes_min <= -NOTICEABLE_MIN
        added_min = after.waiters[row] * changes_min
        longer_min = added_min[is_longer].sum()
        shorter_min = -added_min[is_shorter].sum()
        net_min = after.wait[row] @ after.waiters[row] - before.wait[row] @ before.waiters[row]
        if longer_min > shorter_min:
            is_new = area not in self._baseline.mean.areas
            if is_new and self._hours_off_target(area).empty:
                return None
            peak = int(np.where(is_longer, after.wait[row], 0).argmax())
            return self._longer(area, peak, max(net_min, LEAST_NET_SHARE * longer_min))
        if shorter_min:
            peak = int(np.where(is_shorter, before.wait[row], 0).argmax())
            return self._shorter(area, peak, max(-net_min, LEAST_NET_SHARE * shorter_min))
        return None

    def _longer(self, area: str, peak: int, weight: float) -> Effect:
        cell = self._terminal.area_index[area], peak
        when = self._clock(peak)
        reaches = "reaches at least" if is_cut_short(self._run, area).any() else "reaches"
        clause = f"the {self._subject(area)} {reaches} {in_minutes(self._after.wait[cell])} at {when}"
        otherwise = "otherwise nobody queues there then"
        if self._before.waiters[cell]:
            usual = minutes(self._before.wait[cell])
            clause += ", when there is otherwise none" if usual == "0" else f", when it is otherwise {usual}"
            otherwise = f"otherwise {usual}"
        figure = self._figure(area, peak, otherwise)
        recovery = self._of_recovery(area, peak)
        return Effect("queue", weight, True, clause, figure, recovery, self._advice(area, when), area, "wait")

    def _shorter(self, area: str, peak: int, weight: float) -> Effect:
        cell = self._terminal.area_index[area], peak
        before_min = self._before.wait[cell]
        falls = f"falls from {in_minutes(before_min)} to {minutes(self._after.wait[cell])}"
        clause = f"the {self._subject(area)} at {self._clock(peak)} {falls}"
        figure = self._figure(area, peak, f"otherwise {minutes(before_min)}")
        action = opening_advice(self._run, self._hours_off_target(area))
        return Effect("queue", weight, False, clause, figure, action=action, area=area, measure="wait")

    def _subject(self, area: str) -> str:
        return f"{wait_in(self._terminal, area)} at {area_name(self._terminal, area)}"

    def _clock(self, interval: int) -> str:
        bins = self._after.bins
        return f"{bins.starts[interval]:{clock_of(bins)}}"

    def _figure(self, area: str, peak: int, comparison: str) -> KeyFigure:
        cell = self._terminal.area_index[area], peak
        days = (replication.measures for replication in self._run.replications)
        by_day = np.array([day.wait[cell] if day.waiters[cell] > 0 else np.nan for day in days])
        label = f"{self._subject(area)} at {self._clock(peak)}"
        return wait_figure(label, by_day, self._after.wait[cell], comparison)

    @cached_property
    def _busy_hours(self) -> pd.DataFrame:
        """The scenario's busy hours, with their `area` and the share that was served in time `before`."""
        keys = ["facility", "time"]
        before = self._baseline.hourly.drop_duplicates(keys).set_index(keys)["within_target"]
        hours = busy_hours(self._run).join(before.rename("before"), on=keys)
        return hours.assign(area=hours["facility"].map({f.id: f.area for f in self._terminal.facilities}))

    @cached_property
    def _busy_rows(self) -> dict[str, np.ndarray]:
        return self._busy_hours.groupby("area").indices

    def _hours_off_target(self, area: str) -> pd.DataFrame:
        hours = self._busy_hours.iloc[self._busy_rows.get(area, [])]
        return hours[hours["misses_target"]]

    def _advice(self, area: str, when: str) -> str:
        """Says what to open in the hours off target that the scenario worsens or, without any, in all."""
        place = area_name(self._terminal, area)
        if area not in self._busy_rows:
            return f"Prepare for a longer queue at {place} around {when}."
        hours = self._hours_off_target(area)
        worse = hours[hours["within_target"] < hours["before"].fillna(1) - NOTICEABLE_SHARE]
        return opening_advice(self._run, hours if worse.empty else worse) or (
            f"Nothing more needs to open at {place}: on an average day it still meets its waiting target in "
            "every busy hour."
        )

    @cached_property
    def _capacities(self) -> dict[str, Steps]:
        return dict(zip(self._terminal.facility_index, capacities(self._run.study), strict=True))

    def _is_open(self, area: str) -> np.ndarray:
        """Returns by interval whether any of the area's facilities is open at its start."""
        starts_s = self._after.bins.starts_s
        own = facilities_in(self._terminal, area)
        return np.any([at(self._capacities[facility.id], starts_s) > 0 for facility in own], axis=0)

    def _of_recovery(self, area: str, peak: int) -> str:
        """Says when the wait is back to normal.

        A short wait shows a recovery only if passengers are being served, and do not just give up soon.
        """
        row = self._terminal.area_index[area]
        is_longer = self._rises_min[row] >= NOTICEABLE_MIN
        served = self._after.throughput[row]
        calm_intervals = max(1, round(CALM_S / self._after.bins.step_s))
        is_serving = served + np.append(served[1:], 0) > 0
        shows_the_wait = (self._after.waiters[row] > 0) & is_serving & self._is_open(area)
        is_in_part = is_cut_short(self._run, area)
        shows_the_wait &= ~is_in_part
        for interval in (peak + np.flatnonzero(shows_the_wait[peak:])).tolist():
            if is_longer[interval : interval + calm_intervals].any():
                continue
            recovery = f"It is back to normal by {self._clock(interval)}."
            if len(later := interval + np.flatnonzero(is_longer[interval:])):
                recovery += f" It is longer than usual again at {self._clock(later[0])}."
            return recovery
        end = "the period ends" if is_in_part.any() else "the last passengers come"
        return f"It is not back to normal when {end}."
