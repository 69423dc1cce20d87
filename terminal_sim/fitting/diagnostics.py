"""How far a fit can be trusted: what the counts determined, and which of them no preferences explain."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import scipy

from terminal_sim.behaviour.rewards import QUEUE_LEVELS, Actions, rows_of
from terminal_sim.domain.clock import local_time
from terminal_sim.domain.counts import VALUE_COLUMN, Counts, Measure
from terminal_sim.domain.sensor_errors import ReadingNoise
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.fitting.survey import Survey
from terminal_sim.metrics.intervals import interval_90

NO_CHOICE = 0.1
"""The width of a share's interval under the prior."""
NARROWED = 0.6
"""The width of an interval after the counts over its width before."""
SELDOM = 0.02
"""Of the times that passengers weigh a desk or lane."""
BEYOND_SHARE, BEYOND_PEAK, BEYOND_UNITS, BEYOND_S = 0.15, 0.05, 3, 900
"""A count is out of reach if it lies outside all that was simulated by this share, by this share of its
area's peak, and by so many people or minutes, for this long. A few staff at night are no alarm."""

OUT_OF_REACH_COLUMNS = ["area", "measure", "start", "end", "counted", "nearest"]


def behaviour_table(
    study: Study, observed: Sequence[Counts], before: Survey, after: Survey, *, is_sound: bool
) -> pd.DataFrame:
    """Return each share before and after the counts.

    Of a sound fit, a share is `determined` if passengers have a choice, its kind of facility was counted,
    and its interval has narrowed.
    """
    table = _intervals(after.behaviour).join(_intervals(before.behaviour).add_prefix("prior_")).reset_index()
    areas = {area for counts in observed if counts.measure != "wait" for area in counts.areas}
    counted = {facility.kind for facility in study.terminal.facilities if facility.area in areas}
    is_narrowed = table["high"] - table["low"] < NARROWED * (table["prior_high"] - table["prior_low"])
    return table.assign(determined=is_sound & is_a_choice(table) & is_narrowed & table["kind"].isin(counted))


def is_a_choice(behaviour: pd.DataFrame) -> pd.Series:
    """Return, by row, whether preferences can move the share. Elsewhere the schedule fixes it."""
    return behaviour["prior_high"] - behaviour["prior_low"] > NO_CHOICE


def kinds_without_long_queues(terminal: Terminal, actions: Actions, reads: np.ndarray) -> list[str]:
    """Returns the kinds of desk or lane at which passengers have a choice, but seldom saw a long queue."""
    found = []
    for kind in terminal.queue_kinds:
        own = [(a, reads[rows]) for a, rows in rows_of(actions).items() if a.kind == kind]
        long = sum(read[a.states[:, -1] == QUEUE_LEVELS.index("long")].sum() for a, read in own)
        if len(own) > 1 and long < SELDOM * sum(read.sum() for _, read in own):
            found.append(kind)
    return found


def out_of_reach(
    lowest: Sequence[tuple[Counts, np.ndarray]],
    highest: Sequence[tuple[Counts, np.ndarray]],
    noise: Mapping[Measure, ReadingNoise],
) -> pd.DataFrame:
    """Returns the stretches of counts that lie well outside those of every candidate.

    The worst comes first.
    """
    found = [
        row
        for (counts, low), (_, high) in zip(lowest, highest, strict=True)
        for row in _stretches(counts, low, high, noise.get(counts.measure, ReadingNoise()))
    ]
    return pd.DataFrame(
        [row for _, row in sorted(found, key=lambda pair: -pair[0])], columns=OUT_OF_REACH_COLUMNS
    )


def _stretches(
    counts: Counts, lowest: np.ndarray, highest: np.ndarray, noise: ReadingNoise
) -> Iterator[tuple[float, tuple]]:
    bins = counts.bins
    nearest = np.clip(counts.values, lowest, highest)
    beyond = counts.values - nearest
    peaks = np.nan_to_num(nearest).max(axis=1, keepdims=True)
    margin = np.maximum(BEYOND_SHARE * nearest, np.maximum(BEYOND_PEAK * peaks, BEYOND_UNITS))
    margin += 2 * np.sqrt(noise.counting * nearest + (noise.relative_sd * nearest) ** 2)
    for row, area in enumerate(counts.areas):
        for sign in (-1, 1):
            labels, _ = scipy.ndimage.label(sign * beyond[row] > margin[row])
            for (span,) in scipy.ndimage.find_objects(labels):
                if (span.stop - span.start) * bins.step_s >= BEYOND_S:
                    start, end = (
                        local_time(bins.start_s + column * bins.step_s, bins.zone).replace(tzinfo=None)
                        for column in (span.start, span.stop)
                    )
                    means = (counts.values[row, span].mean(), nearest[row, span].mean())
                    yield (
                        np.square(beyond[row, span]).sum(),
                        (area, VALUE_COLUMN[counts.measure], start, end, *means),
                    )


def _intervals(runs: pd.DataFrame) -> pd.DataFrame:
    low, high = interval_90(runs.to_numpy())
    index = pd.MultiIndex.from_arrays(
        [[key[0] for key in runs], [key[1] for key in runs]], names=["kind", "facility"]
    )
    return pd.DataFrame({"share": runs.mean().to_numpy(), "low": low, "high": high}, index=index)
