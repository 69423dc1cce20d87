"""The terminal as a problem for `calibration`."""

import numpy as np
from scipy import sparse

from calibration import Problem
from calibration.workers import Workers, in_parallel, side_by_side
from terminal_sim.domain.counts import Counts
from terminal_sim.fitting.sample import Sample, Stretch, is_within
from terminal_sim.fitting.unknowns import Unknowns

SMOOTHING_S = 2700
"""Preferences move counts for an hour at a time, and chance for minutes."""
LEAST_SUMMARIES = 12
HELD_OUT = (0.6, 0.8)
"""Of each stretch's counts, added up in the order of time."""
ANSCOMBE = 3 / 8
"""With this added, the root of a count is about equally noisy at any level."""
SHORT_WAIT_MIN, WAIT_SCALE = 0.5, 2.0
"""Chance moves a wait by a share of itself. So scaled, its logarithm is about as noisy as a count's root."""


def terminal_problem(sample: Sample, unknowns: Unknowns, workers: Workers, *, hold_out: bool) -> Problem:
    """Returns the problem. Its outputs are the readings of each stretch's sensors, flattened and joined."""
    observed = sample.observed
    smoothing = sparse.block_diag([_smoothing(part) for part in sample.parts], format="csr")
    smoothing = smoothing[smoothing @ ~np.isnan(observed) > 0]
    is_wait = sample.measures == "wait"

    def simulate_one(task: tuple[np.ndarray, int]) -> np.ndarray:
        parameters, seed = task
        return sample.run(unknowns.decode(parameters), seed).readings

    def simulate(parameters: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return np.array(
            list(in_parallel(simulate_one, zip(parameters, seeds.tolist(), strict=True), workers))
        )

    def transform(readings: np.ndarray) -> np.ndarray:
        evened = np.sqrt(readings + ANSCOMBE)
        evened[..., is_wait] = WAIT_SCALE * np.log(SHORT_WAIT_MIN + readings[..., is_wait])
        return evened

    held_out = [
        np.tile(is_within(sensor.counts, held_out_span_s(stretch)), len(sensor.counts.areas))
        for stretch in sample.stretches
        for sensor in stretch.sensors
    ]
    is_held_out = np.concatenate(held_out)
    can_spare = (~np.isnan(observed) & ~is_held_out).any()
    return Problem(
        prior=unknowns.prior,
        simulate=simulate,
        observed=observed,
        transform=transform,
        summarise=lambda residuals: (smoothing @ residuals.T).T,
        batch_size=8 * side_by_side(workers),
        held_out=is_held_out if hold_out and can_spare else None,
    )


def held_out_span_s(stretch: Stretch) -> tuple[float, float]:
    """Returns the time to hold out.

    It is in one piece, since neighbouring intervals give each other away. It is empty if there are too few.
    """
    counts = stretch.sensors[0].counts
    totals = np.nansum(counts.values, axis=0).cumsum()
    columns = 1 + np.searchsorted(totals, totals[-1] * np.array(HELD_OUT))
    first, end = counts.bins.start_s + counts.bins.step_s * columns
    return float(first), float(end)


def _smoothing(counts: Counts) -> sparse.sparray:
    """Returns bell-shaped windows over each area's time, by [summary, cell], a width apart."""
    size = counts.bins.size
    width = min(SMOOTHING_S / counts.bins.step_s, size / LEAST_SUMMARIES)
    centres = np.arange(max(1, width) / 2, size, max(1, width))
    distances = (np.arange(size) + 0.5 - centres[:, None]) / width
    windows = np.where(np.abs(distances) < 4, np.exp(-(distances**2) / 2), 0)
    windows /= np.linalg.norm(windows, axis=1, keepdims=True)
    return sparse.kron(sparse.eye_array(len(counts.areas)), sparse.csr_array(windows))
