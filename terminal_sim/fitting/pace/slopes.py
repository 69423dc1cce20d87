"""The simulated waits, and how they change with each parameter of a pace fit.

Each slope is a finite difference between two runs with the same passengers. One run serves many parameters:
a facility's pace moves only its own sensor's readings, and an hour's pace only those of the hours around it.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from calibration.workers import Workers, in_parallel
from terminal_sim.behaviour.prior import prior_mean
from terminal_sim.domain.demand import ZoneDemand
from terminal_sim.domain.fitted_pace import with_paces
from terminal_sim.domain.study import Study
from terminal_sim.engine.simulator import Simulator
from terminal_sim.fitting.pace.parameters import Kind, PaceModel, Parameter
from terminal_sim.fitting.pace.series import WaitSeries
from terminal_sim.metrics.measures import Meter, measure_run

HOURS_APART = 4
"""Hours so far apart are changed in one run."""
HOURS_BEFORE = 1
"""Of those, so many come before the changed hour, since a wait may be filed under its beginning."""
STEPS: dict[Kind, float] = {
    "hour": 0.1,
    "group": 0.15,
    "elasticity": 0.15,
    "speed_up": 0.04,
    "deboarding": 0.15,
}


class CountedWaits(NamedTuple):
    """The readings of all series, end to end and without gaps."""

    series: np.ndarray
    waits_min: np.ndarray
    hours: np.ndarray
    days: np.ndarray


class Simulated(NamedTuple):
    """By cell."""

    waits_min: np.ndarray
    passengers: np.ndarray


class WaitSimulator:
    """Simulates the cells of some series, always with the same passengers."""

    def __init__(
        self,
        study: Study,
        series: Sequence[WaitSeries],
        model: PaceModel,
        demand: Mapping[str, ZoneDemand],
        seed: int,
    ) -> None:
        self._study = study
        self._series = series
        self._model = model
        self._demand = demand
        self._seed = seed
        self.runs = 0
        self.cells = CountedWaits(
            series=_at_readings(series, [np.full(len(own.values), n) for n, own in enumerate(series)]),
            waits_min=_at_readings(series, [own.values for own in series]),
            hours=_at_readings(series, [own.counts.bins.hours for own in series]),
            days=_at_readings(series, [own.counts.bins.days for own in series]),
        )
        self._owners = {own.area: number for number, own in enumerate(series)}
        self._facility_series = {f.id: number for number, own in enumerate(series) for f in own.facilities}

    def simulate(self, vectors: Sequence[np.ndarray], workers: Workers) -> list[Simulated]:
        """Returns the readings that each vector gives."""
        self.runs += len(vectors)
        return list(in_parallel(self._simulate, vectors, workers))

    def slopes(self, vector: np.ndarray, waits_min: np.ndarray, workers: Workers) -> sparse.csr_array:
        """Returns by [cell, parameter] how the readings change, given those of the vector itself."""
        model = self._model
        together = self._changed_together()
        steps = np.array([STEPS.get(parameter.kind, 0) for parameter in model.parameters])
        steps = np.where(vector + steps > model.most, -steps, steps)
        vectors = [vector + np.where(np.isin(range(len(vector)), indices), steps, 0) for indices in together]
        columns = {}
        for indices, run in zip(together, self.simulate(vectors, workers), strict=True):
            for index in indices:
                is_moved = self._is_moved_by(model.parameters[index])
                columns[index] = _column(np.where(is_moved, (run.waits_min - waits_min) / steps[index], 0))

        weekdays = (self.cells.days.astype(int) + 3) % 7  # 1970 began on a Thursday
        for index, (kind, owner, key) in enumerate(model.parameters):
            if kind == "service":  # it changes every hour
                columns[index] = sum(columns[model.index[Parameter("hour", owner, h)]] for h in range(24))
            elif kind == "weekday":
                columns[index] = columns[model.index[Parameter("service", owner)]] * _column(weekdays == key)
            elif kind == "offset":
                columns[index] = _column(self.cells.series == self._owners[owner])
        return sparse.hstack([columns[index] for index in range(len(vector))], format="csr")

    def _changed_together(self) -> list[list[int]]:
        """Returns the parameters of each run. Two facilities that share a sensor have runs of their own."""
        facilities = {f.id: (rank, f) for own in self._series for rank, f in enumerate(own.facilities)}
        runs: dict[object, list[int]] = {}
        for index, (kind, owner, key) in enumerate(self._model.parameters):
            if kind == "deboarding":
                runs[kind] = [index]
            elif kind in STEPS:
                rank, facility = facilities[owner]
                if kind == "hour":
                    key = int(key) % HOURS_APART
                elif kind == "group":
                    key = list(facility.service_factor).index(str(key))
                runs.setdefault((kind, rank, key), []).append(index)
        return list(runs.values())

    def _is_moved_by(self, parameter: Parameter) -> np.ndarray:
        cells = self.cells
        if parameter.kind == "deboarding":
            return np.ones(len(cells.series), bool)
        is_own = cells.series == self._facility_series[parameter.owner]
        if parameter.kind == "hour":
            return is_own & ((cells.hours - int(parameter.key) + HOURS_BEFORE) % 24 < HOURS_APART)
        return is_own

    def _simulate(self, vector: np.ndarray) -> Simulated:
        study = with_paces(self._study, self._model.paces(vector))
        simulator = Simulator(study, fitted_demand=self._demand)
        bins = list(dict.fromkeys(own.counts.bins for own in self._series))
        chunks = simulator.in_chunks(prior_mean(simulator.actions), self._seed)
        measured = dict(zip(bins, measure_run([Meter(study, own) for own in bins], chunks), strict=True))
        waits_min, passengers = [], []
        for own in self._series:
            cells = (study.terminal.area_index[own.area], ~np.isnan(own.values))
            offset_min = self._model.value(vector, Parameter("offset", own.area))
            waits_min.append(measured[own.counts.bins].wait[cells] + offset_min)
            passengers.append(measured[own.counts.bins].waiters[cells])
        return Simulated(np.concatenate(waits_min), np.concatenate(passengers))


def _at_readings(series: Sequence[WaitSeries], by_interval: Sequence[np.ndarray]) -> np.ndarray:
    """Joins an array for each series, without the intervals in which it has no reading."""
    pairs = zip(series, by_interval, strict=True)
    return np.concatenate([np.compress(~np.isnan(own.values), values) for own, values in pairs])


def _column(values: np.ndarray) -> sparse.csc_array:
    return sparse.csc_array(values[:, None], dtype=float)
