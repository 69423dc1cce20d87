"""A sensor's errors, applied to true values and estimated from its readings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from terminal_sim.domain.counts import Counts
from terminal_sim.domain.sensor_errors import ReadingNoise, SensorErrors

NEIGHBOURS = 2
OVER_NEIGHBOURS, OVER_USUAL_PEAK, LEAST_SPIKE = 3, 4, 10
"""A spike is so many times its neighbours on each side, so many times the sensor's 95th percentile, and at
least so many people or minutes."""
LONGEST_INTERVAL_S = 1200
"""A real queue can come and go within a longer one."""
MOST_COUNTING, MOST_RELATIVE_SD = 2.0, 0.5
LEAST_READINGS = 30
MOST_EXCESS = 10
"""A reading counts as at most so many times as rough as expected. Beyond that it shows a sudden queue."""


def per_interval(counts: Counts) -> float:
    """Returns how many times a sensor's `background` one reading holds."""
    return counts.bins.step_s / 3600 if counts.measure == "throughput" else 1.0


def as_read(true: np.ndarray, counts: Counts, errors: SensorErrors, rng: np.random.Generator) -> np.ndarray:
    """Returns what the sensors behind some counts would read of true values, by [area, interval].

    It has no spikes. A fit leaves them out, and they are too rare to lie inside a 90% interval.
    """
    readings = true.copy()
    counting = np.zeros((len(true), 1))
    relative_sd = np.zeros((len(true), 1))
    for row, area in enumerate(counts.areas):
        if error := errors.get((counts.measure, area)):
            readings[row] = error.share * true[row] + error.background * per_interval(counts)
            if error.noise:
                counting[row] = error.noise.counting
                relative_sd[row] = error.noise.relative_sd
    scale = counting + relative_sd**2 * readings  # the variance over the mean
    is_noisy = scale > 0
    readings[is_noisy] = rng.gamma(readings[is_noisy] / scale[is_noisy], scale[is_noisy])
    return readings


def find_spikes(counts: Counts) -> np.ndarray:
    """Returns by [area, interval] whether a reading is a spike: a wild one between ordinary ones."""
    values = np.nan_to_num(counts.values)
    windows = sliding_window_view(np.pad(values, ((0, 0), (NEIGHBOURS, NEIGHBOURS))), 2 * NEIGHBOURS + 1, 1)
    second_highest = np.sort(windows, axis=2)[..., -2]
    usual_peak = pd.DataFrame(np.where(values > 0, values, np.nan)).quantile(0.95, axis=1).to_numpy()
    is_alone = (values > OVER_NEIGHBOURS * second_highest) & (counts.bins.step_s <= LONGEST_INTERVAL_S)
    return is_alone & (values > OVER_USUAL_PEAK * usual_peak[:, None]) & (values >= LEAST_SPIKE)


def without_spikes(counts: Counts) -> Counts:
    return replace(counts, values=np.where(find_spikes(counts), np.nan, counts.values))


def spike_noise(counts: Counts) -> dict[str, ReadingNoise]:
    """Returns how often each area's sensor spikes, and how high. Areas without a spike are left out."""
    found = {}
    for area, values, is_spike in zip(counts.areas, counts.values, find_spikes(counts), strict=True):
        if is_spike.any():
            share = is_spike.sum() / np.count_nonzero(~np.isnan(values))
            found[area] = ReadingNoise(spike_share=share, spike=np.median(values[is_spike]))
    return found


def estimate_noise(
    compared: Sequence[tuple[np.ndarray, np.ndarray]], *, is_noisy: bool = False
) -> ReadingNoise:
    """Returns the noise that makes simulated readings as rough as the real ones.

    Roughness is the squared second difference in time, which a slow misfit hardly changes.

    Args:
        compared: Pairs of readings by [area, interval], and runs of them by [run, area, interval].
        is_noisy: Whether the sensors are known to have noise. Otherwise it must show beyond chance.
    """
    from scipy.optimize import nnls  # slow to import, and a plain run needs none

    cells = np.hstack([_roughness(readings, runs) for readings, runs in compared])
    level, for_weights, simulated, real = cells[:, np.isfinite(cells).all(axis=0) & (cells[0] > 0)]
    if len(level) < LEAST_READINGS or not (is_noisy or _are_rougher(compared)):
        return ReadingNoise()
    terms = np.column_stack([level, level**2])
    variances = np.array([0.1, 0.01])
    for _ in range(4):  # each reading is weighed by the roughness to expect of it
        weights = 1 / (for_weights + terms @ variances + 1e-3 * level.mean())
        excess = np.clip(weights * (real - simulated), -MOST_EXCESS, MOST_EXCESS)
        variances = nnls(weights[:, None] * terms, excess)[0]
    return ReadingNoise(
        counting=round(min(variances[0], MOST_COUNTING), 4),
        relative_sd=round(min(np.sqrt(variances[1]), MOST_RELATIVE_SD), 4),
    )


def _are_rougher(compared: Sequence[tuple[np.ndarray, np.ndarray]]) -> bool:
    """Returns whether the readings are rougher than the runs, beyond chance.

    It is a sign test, in which a few hours of long queues cannot drown all the quiet ones.
    """
    leads = []
    for readings, runs in compared:
        excess = np.abs(np.diff(readings, 2)) - np.abs(np.diff(runs, 2))
        leads.append(np.sign(excess.round(6)).mean(axis=0).ravel())
    lead = np.concatenate(leads)
    lead = lead[~np.isnan(lead)]
    standard_error = lead.std() / np.sqrt(len(lead) / 2)  # neighbours share readings
    return bool(lead.mean() > 3 * standard_error)


def _roughness(readings: np.ndarray, runs: np.ndarray) -> np.ndarray:
    """Returns four rows: the readings' level, the roughness of each half of the runs, and the readings' own.

    One half gives the weights. If it were also subtracted, its chance would pass for noise.
    """
    level = (readings[:, :-2] + readings[:, 1:-1] + readings[:, 2:]) / 3
    simulated = np.square(np.diff(runs, 2)) / 6  # of independent noise, that is its variance
    real = np.square(np.diff(readings, 2)) / 6
    return np.reshape([level, simulated[::2].mean(axis=0), simulated[1::2].mean(axis=0), real], (4, -1))
