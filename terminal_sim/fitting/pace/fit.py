"""Fits the paces to every counted day by Gauss-Newton steps, with the simulation itself as the model.

The search cannot do this: it runs a few hours, and a pace by hour and weekday needs weeks. The loss is the
absolute error for each passenger, smoothed near zero, so that a few wild hours do not decide.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg, sparse

from calibration.errors import InputError, some
from calibration.workers import Progress, Workers
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.demand import ZoneDemand
from terminal_sim.domain.sensor_errors import SensorError
from terminal_sim.domain.study import Study
from terminal_sim.fitting.pace.outcome import PaceFit
from terminal_sim.fitting.pace.parameters import DECIMALS, PaceModel, Parameter
from terminal_sim.fitting.pace.series import WaitSeries, wait_series
from terminal_sim.fitting.pace.slopes import Simulated, WaitSimulator
from terminal_sim.fitting.pace.variation import Residuals, variation_of

TASK = "Fitting the pace"
MOST_STEPS = 8
LEAST_GAIN = 0.001
"""The fit ends with a step that takes less than this share off the loss."""
FIRST_FACTORS = (0.7, 1.4, 2)
"""On the first guesses of the service times. The fit starts from the best, since a slope says nothing where
there is no queue."""
STEP_LENGTHS = ((1, 0.5), (0.25, 0.1))
"""As multiples of the best step by the slopes. The second pair is tried if the first gains nothing."""
SMOOTHING = 0.5
"""The loss is quadratic for errors below this share of the usual one."""
LEAST_ERROR_MIN = 0.05


class _Point(NamedTuple):
    vector: np.ndarray
    simulated: Simulated


class PaceFitter:
    """Fits the paces behind some series of waits."""

    def __init__(
        self,
        study: Study,
        series: Sequence[WaitSeries],
        demand: Mapping[str, ZoneDemand],
        seed: int,
        workers: Workers,
        *,
        has_offsets: bool,
    ) -> None:
        study = study.during((own.counts.bins.start_s, own.counts.bins.end_s) for own in series)
        self._series = series
        self._workers = workers
        self._model = PaceModel(study, series, has_offsets=has_offsets)
        self._simulator = WaitSimulator(study, series, self._model, demand, seed)
        self._cells = self._simulator.cells

    def fit(self, start: PaceFit | None, progress: Progress) -> PaceFit:
        model = self._model
        progress(TASK, 0, MOST_STEPS)
        guess, *others = self._points([model.means, *self._starts(start)])
        shares = self._shares(guess.simulated)
        point = min([guess, *others], key=lambda own: round(self._usual_errors(own, shares).sum(), 6))
        for number in range(MOST_STEPS):
            slopes = self._simulator.slopes(point.vector, point.simulated.waits_min, self._workers)
            usual = self._usual_errors(point, shares)[self._cells.series]
            step, sds = self._step(point, slopes, shares, usual)
            before = self._loss(point, shares, usual)
            for lengths in STEP_LENGTHS:
                tried = self._points([point.vector + length * step for length in lengths])
                point = min([point, *tried], key=lambda own: self._loss(own, shares, usual))
                if self._loss(point, shares, usual) < before:
                    break
            progress(TASK, number + 1, MOST_STEPS)
            if self._loss(point, shares, usual) > (1 - LEAST_GAIN) * before:
                break
        progress(TASK, MOST_STEPS, MOST_STEPS)
        return self._outcome(point, guess, slopes, sds)

    def _starts(self, start: PaceFit | None) -> list[np.ndarray]:
        model = self._model
        if start:
            pairs = zip(model.parameters, model.means, strict=True)
            return [np.array([start.estimates.get(parameter, mean) for parameter, mean in pairs])]
        is_service = np.array([parameter.kind == "service" for parameter in model.parameters])
        return [np.where(is_service, np.log(factor), model.means) for factor in FIRST_FACTORS]

    def _points(self, vectors: Sequence[np.ndarray]) -> list[_Point]:
        vectors = [vector.clip(self._model.least, self._model.most).round(DECIMALS) for vector in vectors]
        return list(map(_Point, vectors, self._simulator.simulate(vectors, self._workers)))

    def _shares(self, simulated: Simulated) -> np.ndarray:
        """Returns each reading's weight, by its passengers. A sensor's weights have a mean of one."""
        series = self._cells.series
        passengers = np.bincount(series, simulated.passengers)
        if not passengers.all():
            areas = some(own.area for own, total in zip(self._series, passengers, strict=True) if not total)
            raise InputError(
                f"No passenger queues at {areas} while its waits were counted, so its pace cannot be fitted.",
                "Check the flights' dates and zones, or remove 'pace: unknown' from the terminal file.",
            )
        return simulated.passengers * (np.bincount(series, simulated.passengers > 0) / passengers)[series]

    def _errors(self, point: _Point) -> np.ndarray:
        return self._cells.waits_min - point.simulated.waits_min

    def _usual_errors(self, point: _Point, shares: np.ndarray) -> np.ndarray:
        """Returns each sensor's mean absolute error."""
        series = self._cells.series
        errors = np.bincount(series, shares * np.abs(self._errors(point))) / np.bincount(series, shares)
        return np.maximum(errors, LEAST_ERROR_MIN)

    def _loss(self, point: _Point, shares: np.ndarray, usual: np.ndarray) -> float:
        """Returns the negative logarithm of the posterior, if errors follow Laplace's distribution."""
        model = self._model
        misfit = shares @ np.hypot(self._errors(point) / usual, SMOOTHING)
        return round(float(misfit + np.square(model.whitening @ (point.vector - model.means)).sum() / 2), 4)

    def _step(
        self, point: _Point, slopes: sparse.csr_array, shares: np.ndarray, usual: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns the best step if the slopes held throughout, and each parameter's standard deviation."""
        from scipy.optimize import lsq_linear  # slow to import, and a plain run needs none

        model = self._model
        errors = self._errors(point)
        bounds = (model.least - point.vector, model.most - point.vector)
        precision = model.whitening.T @ model.whitening
        step = np.zeros(len(point.vector))
        for _ in range(4):  # least squares, with weights that make them absolute errors
            weights = shares / np.hypot((errors - slopes @ step) / usual, SMOOTHING) / usual**2
            information = (slopes.T @ sparse.diags_array(weights) @ slopes).toarray() + precision
            pull = slopes.T @ (weights * errors) + precision @ (model.means - point.vector)
            root = linalg.cholesky(information)
            step = lsq_linear(root, linalg.solve_triangular(root, pull, trans="T"), bounds, method="bvls").x
        return step, np.sqrt(np.diag(np.linalg.inv(information)))

    def _outcome(self, point: _Point, guess: _Point, slopes: sparse.csr_array, sds: np.ndarray) -> PaceFit:
        model, cells = self._model, self._cells
        paces = model.paces(point.vector)
        doubts = dict(zip(model.parameters, sds.round(DECIMALS).tolist(), strict=True))
        has_passengers = point.simulated.passengers > 0
        facilities = {}
        sensors = {}
        for number, series in enumerate(self._series):
            own = np.flatnonzero((cells.series == number) & has_passengers)
            by_hour = [
                [model.index[Parameter("hour", f.id, hour)] for hour in range(24)] for f in series.facilities
            ]
            residuals = Residuals(
                self._errors(point)[own],
                point.simulated.waits_min[own],
                cells.days[own],
                np.sum([slopes[own][:, hours].toarray() for hours in by_hour], axis=0),
            )
            variation, noise = variation_of(residuals)
            offset_min = model.value(point.vector, Parameter("offset", series.area))
            sensors[series.area] = SensorError(background=offset_min, noise=noise)
            for facility in series.facilities:
                fitted = paces.facilities[facility.id]
                elasticity_sd = doubts.get(Parameter("elasticity", facility.id), 0)
                pace = fitted.pace.model_copy(update={"variation": variation, "elasticity_sd": elasticity_sd})
                facilities[facility.id] = fitted.model_copy(update={"pace": pace})
        readings = {
            "area": np.array([series.area for series in self._series], object)[cells.series],
            "hour": cells.hours,
            "counted": cells.waits_min,
            "simulated": point.simulated.waits_min,
            "first_guess": guess.simulated.waits_min,
            "passengers": point.simulated.passengers,
        }
        return PaceFit(
            paces=paces.model_copy(update={"facilities": facilities}),
            sensors=sensors,
            estimates=dict(zip(model.parameters, point.vector.tolist(), strict=True)),
            sds=doubts,
            readings=pd.DataFrame(readings)[has_passengers].reset_index(drop=True),
            runs=self._simulator.runs,
        )


def fit_paces(
    study: Study,
    observed: Sequence[Counts],
    demand: Mapping[str, ZoneDemand],
    seed: int,
    workers: Workers,
    progress: Progress,
    *,
    has_offsets: bool,
    start: PaceFit | None = None,
) -> PaceFit | None:
    """Returns the fit, or None if no facility of unknown pace has its waits counted.

    Args:
        has_offsets: Whether a sensor may add something to every wait.
        start: A fit to some of the same days.
    """
    series = wait_series(study, observed)
    if not series:
        return None
    return PaceFitter(study, series, demand, seed, workers, has_offsets=has_offsets).fit(start, progress)
