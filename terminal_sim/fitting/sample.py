"""The fixed sample of hours on which every candidate is run."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from terminal_sim.domain.clock import TimeBins
from terminal_sim.domain.counts import Counts, Measure
from terminal_sim.domain.demand import ZoneDemand
from terminal_sim.domain.flight_times import ARRIVALS_STAY_S
from terminal_sim.domain.study import Study
from terminal_sim.domain.values import Frozen
from terminal_sim.engine.candidate import Candidate
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import World
from terminal_sim.sensors.noise import SensorNoise
from terminal_sim.sensors.sensor import Sensor

WARM_UP_S = 3600
"""Flights that leave so long before a stretch are run too, since their passengers may have left a queue."""


class Cells(Frozen):
    """The areas and intervals of one measure that a stretch compares."""

    measure: Measure
    areas: tuple[str, ...]
    start_s: float
    step_s: float
    size: int


class Stretch(NamedTuple):
    """Some hours of one day, with a sensor for their part of each counts file."""

    simulator: Simulator
    sensors: list[Sensor]


class SampleRun(NamedTuple):
    """One candidate's run of a sample."""

    worlds: list[World]
    readings: np.ndarray
    """Those of each stretch's sensors, flattened and joined."""


class Sample(NamedTuple):
    stretches: list[Stretch]

    @property
    def parts(self) -> list[Counts]:
        """The counts of each stretch and sensor."""
        return [sensor.counts for stretch in self.stretches for sensor in stretch.sensors]

    @property
    def observed(self) -> np.ndarray:
        return np.concatenate([part.values.ravel() for part in self.parts])

    @property
    def measures(self) -> np.ndarray:
        """The measure of each of the `observed` cells."""
        return np.concatenate([np.full(part.values.size, part.measure) for part in self.parts])

    def run(self, candidate: Candidate, seed: int) -> SampleRun:
        """Runs a candidate, with demand that varies as much as the counts did."""
        rng = np.random.default_rng(seed)
        worlds = [candidate.run(stretch.simulator, seed, varied_days=True) for stretch in self.stretches]
        readings = [
            sensor.read(sensor.meter.measure(world), rng, candidate.sensors).ravel()
            for stretch, world in zip(self.stretches, worlds, strict=True)
            for sensor in stretch.sensors
        ]
        return SampleRun(worlds, np.concatenate(readings))

    def by_sensor(self, readings: np.ndarray) -> list[tuple[Counts, np.ndarray]]:
        """Returns each of the `parts`, beside its share of [..., cell] as [..., area, interval]."""
        parts = self.parts
        chunks = np.split(readings, np.cumsum([part.values.size for part in parts])[:-1], axis=-1)
        return [
            (part, chunk.reshape(*readings.shape[:-1], *part.values.shape))
            for part, chunk in zip(parts, chunks, strict=True)
        ]


def counted_days(observed: Sequence[Counts]) -> np.ndarray:
    """Returns the dates that have any count, in their order."""
    by_file = [counts.bins.days[~np.isnan(counts.values).all(axis=0)] for counts in observed]
    return np.unique(np.concatenate(by_file))


def cells_within(observed: Sequence[Counts], span_s: tuple[float, float]) -> list[Cells]:
    """Returns each file's intervals that overlap a span, from the first with a count to the last."""
    return _cells(observed, [is_within(counts, span_s) for counts in observed])


def cells_on(observed: Sequence[Counts], date: np.datetime64) -> list[Cells]:
    """Returns each file's intervals of one day, from the first with a count to the last."""
    return _cells(observed, [counts.bins.days == date for counts in observed])


def is_within(counts: Counts, span_s: tuple[float, float]) -> np.ndarray:
    """Returns whether each interval overlaps the span."""
    starts_s = counts.bins.starts_s
    return np.maximum(starts_s, span_s[0]) < np.minimum(starts_s + counts.bins.step_s, span_s[1])


def span_of(cells: Sequence[Cells]) -> tuple[float, float]:
    return min(part.start_s for part in cells), max(part.start_s + part.size * part.step_s for part in cells)


def during_counts(study: Study, spans_s: Sequence[tuple[float, float]]) -> Study:
    """Returns the study cut down to some counted spans of time.

    Where a wait is filed under its flight's arrival, the run goes on until the last flight's have ended.
    """
    counted = study.during(spans_s)
    if any(area.waits_filed_under == "flight" for area in study.terminal.areas):
        return study.during([*spans_s, (counted.end_s, counted.end_s + ARRIVALS_STAY_S)])
    return counted


def sample_of(
    study: Study,
    observed: Sequence[Counts],
    cells: Sequence[Sequence[Cells]],
    demand: Mapping[str, ZoneDemand],
    noise: SensorNoise,
) -> Sample:
    """Returns the sample that has a stretch for each list of cells."""
    stretches = []
    for own in cells:
        start_s, end_s = span_of(own)
        simulator = Simulator(during_counts(study, [(start_s - WARM_UP_S, end_s)]), fitted_demand=demand)
        sensors = [Sensor(study, _counts_in(part, observed), noise) for part in own]
        stretches.append(Stretch(simulator, sensors))
    return Sample(stretches)


def _cells(observed: Sequence[Counts], wanted: Sequence[np.ndarray]) -> list[Cells]:
    found = []
    for counts, is_wanted in zip(observed, wanted, strict=True):
        columns = np.flatnonzero(is_wanted & ~np.isnan(counts.values).all(axis=0))
        if len(columns):
            bins = counts.part(slice(columns[0], columns[-1] + 1)).bins
            found.append(
                Cells(
                    measure=counts.measure,
                    areas=counts.areas,
                    start_s=bins.start_s,
                    step_s=bins.step_s,
                    size=bins.size,
                )
            )
    return found


def _counts_in(cells: Cells, observed: Sequence[Counts]) -> Counts:
    """Returns what was counted in some cells, with gaps for the rest."""
    bins = TimeBins(cells.start_s, cells.step_s, cells.size, observed[0].bins.zone)
    values = np.full((len(cells.areas), cells.size), np.nan)
    closed = np.zeros(values.shape, bool)
    found = Counts("counts", cells.measure, bins, cells.areas, values, closed)
    for counts in observed:
        if (counts.measure, counts.bins.step_s) != (cells.measure, cells.step_s):
            continue
        _, columns, own_columns = np.intersect1d(bins.starts_s, counts.bins.starts_s, return_indices=True)
        _, rows, own_rows = np.intersect1d(cells.areas, counts.areas, return_indices=True)
        here, there = np.ix_(rows, columns), np.ix_(own_rows, own_columns)
        values[here] = np.where(np.isnan(values[here]), counts.values[there], values[here])
        closed[here] |= counts.closed[there]
        if len(rows) and len(columns):
            found = replace(found, name=counts.name, missing=counts.missing)
    return found
