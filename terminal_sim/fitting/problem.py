"""The terminal as a problem for `calibration`."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from calibration import Problem
from calibration.workers import Workers, in_parallel, side_by_side
from terminal_sim.domain.counts import Counts
from terminal_sim.fitting.sample import Day
from terminal_sim.fitting.unknowns import Unknowns

SMOOTHING_S = 2700
"""Preferences move counts for an hour at a time, and chance for minutes."""
LEAST_SUMMARIES = 12
HELD_OUT = (0.6, 0.8)
"""Of each day's counts, added up in the order of time."""


def terminal_problem(
    days: Sequence[Day], unknowns: Unknowns, reads: np.ndarray, workers: Workers, *, hold_out: bool
) -> Problem:
    """Returns the problem. Its outputs are the readings of each day's sensors, flattened and joined."""
    parts = [sensor.counts for day in days for sensor in day.sensors]
    observed = np.concatenate([part.values.ravel() for part in parts])
    smoothing = sparse.block_diag([_smoothing(part) for part in parts], format="csr")
    smoothing = smoothing[smoothing @ ~np.isnan(observed) > 0]

    def simulate_one(task: tuple[np.ndarray, int]) -> np.ndarray:
        parameters, seed = task
        candidate = unknowns.decode(parameters)
        rng = np.random.default_rng(seed)
        outputs = []
        for simulator, sensors in days:
            world = candidate.run(simulator, seed)
            outputs += [sensor.read(sensor.meter.measure(world), rng).ravel() for sensor in sensors]
        return np.concatenate(outputs)

    def simulate(parameters: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return np.array(
            list(in_parallel(simulate_one, zip(parameters, seeds.tolist(), strict=True), workers))
        )

    held_out = [
        np.tile(is_within(sensor.counts, held_out_span_s(day)), len(sensor.counts.areas))
        for day in days
        for sensor in day.sensors
    ]
    return Problem(
        prior=unknowns.prior,
        simulate=simulate,
        observed=observed,
        transform=np.sqrt,
        summarise=lambda residuals: (smoothing @ residuals.T).T,
        batch_size=8 * side_by_side(workers),
        importance=unknowns.importance(reads),
        held_out=np.concatenate(held_out) if hold_out else None,
    )


def by_sensor(days: Sequence[Day], outputs: np.ndarray) -> list[tuple[Counts, np.ndarray]]:
    """Returns each sensor's counts, beside its part of the problem's outputs in the same shape."""
    parts = [sensor.counts for day in days for sensor in day.sensors]
    chunks = np.split(outputs, np.cumsum([part.values.size for part in parts])[:-1])
    return [(part, chunk.reshape(part.values.shape)) for part, chunk in zip(parts, chunks, strict=True)]


def held_out_span_s(day: Day) -> tuple[float, float]:
    """Returns the time to hold out.

    It is one stretch, since neighbouring intervals give each other away. It is empty if the day is too short.
    """
    counts = day.sensors[0].counts
    totals = np.nansum(counts.values, axis=0).cumsum()
    columns = 1 + np.searchsorted(totals, totals[-1] * np.array(HELD_OUT))
    first, end = counts.bins.start_s + counts.bins.step_s * columns
    return float(first), float(end)


def is_within(counts: Counts, span_s: tuple[float, float]) -> np.ndarray:
    """Returns whether each interval overlaps the span."""
    starts_s = counts.bins.starts_s
    return np.maximum(starts_s, span_s[0]) < np.minimum(starts_s + counts.bins.step_s, span_s[1])


def _smoothing(counts: Counts) -> sparse.sparray:
    """Returns bell-shaped windows over each area's time, by [summary, cell], a width apart."""
    size = counts.bins.size
    width = min(SMOOTHING_S / counts.bins.step_s, size / LEAST_SUMMARIES)
    centres = np.arange(max(1, width) / 2, size, max(1, width))
    distances = (np.arange(size) + 0.5 - centres[:, None]) / width
    windows = np.where(np.abs(distances) < 4, np.exp(-(distances**2) / 2), 0)
    windows /= np.linalg.norm(windows, axis=1, keepdims=True)
    return sparse.kron(sparse.eye_array(len(counts.areas)), sparse.csr_array(windows))
