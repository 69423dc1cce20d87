"""The counts as a forecast may know them, and the scale on which it compares them with simulated ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import MEASURES, Counts, Measure
from terminal_sim.domain.sensor_errors import ReadingNoise
from terminal_sim.domain.study import Study
from terminal_sim.sensors.errors import without_spikes

SMALL_READING: dict[Measure, float] = {"occupancy": 10, "throughput": 10, "wait": 3}
"""In people or minutes. Errors are taken to be absolute below it, and relative above it."""


def scaled(readings: np.ndarray, measure: Measure) -> np.ndarray:
    """Returns the readings on the scale on which their errors are much the same at any level."""
    return np.log1p(readings / SMALL_READING[measure])


def unscaled(values: np.ndarray, measure: Measure) -> np.ndarray:
    """Returns the readings that scaled values stand for. None is negative."""
    return SMALL_READING[measure] * np.expm1(np.maximum(0, values))


def noise_variance(values: np.ndarray, measure: Measure, noise: ReadingNoise | None) -> np.ndarray:
    """Returns the variance that a sensor's noise gives to scaled values."""
    noise = noise or ReadingNoise()
    readings = unscaled(values, measure)
    variance = noise.counting * readings + (noise.relative_sd * readings) ** 2
    return variance / (readings + SMALL_READING[measure]) ** 2


def known_at(now_s: float, counts: Counts, bins: TimeBins) -> Counts:
    """Returns the counts in other bins of the same grid, with gaps where they were not complete by now."""
    values = np.full((len(counts.areas), bins.size), np.nan)
    for part in filter(None, (counts.before, counts)):
        columns = np.round((part.bins.starts_s - bins.start_s) / bins.step_s).astype(int)
        is_kept = (columns >= 0) & (columns < bins.size) & (part.bins.starts_s + bins.step_s <= now_s)
        values[:, columns[is_kept]] = part.known[:, is_kept]
    return replace(counts, bins=bins, values=values, closed=np.zeros(values.shape, bool), before=None)


def between(start_s: float, end_s: float, counts: Counts) -> TimeBins:
    """Returns the counts' own intervals that cover a span."""
    bins = counts.bins
    return TimeBins.covering(start_s, end_s, bins.step_s, bins.zone, bins.start_s)


def so_far(start_s: float, now_s: float, counts: Counts) -> Counts:
    """Returns the counts from a moment until now, without spikes. No later count helps to find those."""
    return without_spikes(known_at(now_s, counts, between(start_s, now_s, counts)))


def last_count_s(observed: Sequence[Counts]) -> float | None:
    """Returns the end of the last interval that has a count."""
    ends_s = [
        end_s
        for counts in observed
        for end_s in counts.bins.starts_s[~np.isnan(counts.values).all(axis=0)][-1:] + counts.bins.step_s
    ]
    return float(max(ends_s)) if ends_s else None


def imagined_sensors(study: Study, interval_min: float | None) -> list[Counts]:
    """Returns empty counts of every measure in every area, for a forecast that has no counts.

    They are by quarters of an hour or, where waits are filed under their flight, by hours.
    """
    areas = tuple(study.terminal.area_index)
    usual_min = 60 if any(is_filed_by_flight(study, area) for area in areas) else 15
    day = replace(study, end_s=study.start_s + 1)
    bins = day.time_bins(usual_min if interval_min is None else interval_min)
    empty = np.full((len(areas), bins.size), np.nan)
    return [Counts("", measure, bins, areas, empty, np.zeros(empty.shape, bool)) for measure in MEASURES]


def is_filed_by_flight(study: Study, area: str) -> bool:
    return study.terminal.area_setting(area, "waits_filed_under") == "flight"
