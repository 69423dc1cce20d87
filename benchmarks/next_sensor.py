"""Whether the sensor that `sensors` ranks first narrows an answer more than one chosen at random.

uv run python benchmarks/next_sensor.py

The ranking sees neither the hidden truths nor the draws from which their answers are inferred. That inference
is rejection sampling, which shares no regression and no features with the ranking: of the reference draws,
it keeps those whose readings are nearest to the truth's. "At random" is the mean over all candidates.
"""

import time

import numpy as np
import pandas as pd

import terminal_sim as ts
from calibration.workers import quiet
from terminal_sim.domain.counts import Counts
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.metrics.intervals import interval_90, mean_with_interval
from terminal_sim.planning.sensors.devices import Device
from terminal_sim.planning.sensors.draws import Draws, Side, simulate_draws
from terminal_sim.scenarios.applying import with_room_for, with_scenario

CASES = [
    ("sfo", "short-staffed", [[], [Device("Hall G", "throughput")]]),
    ("regional", "two-lanes-down", [[]]),
    ("shuangliu", "q15-q16-closed", [[]]),
]
"""Each has a study, a scenario, and the sets of sensors that exist."""
TRUTHS, REFERENCE_DRAWS, KEPT = 100, 500, 50
RANKING_SEED, REFERENCE_SEED, TRUTH_SEED = 0, 1, 2


def summaries(draws: Draws, devices: list[Device]) -> np.ndarray:
    """Returns each sensor's mean, its spread over the day and the time on which it centres, by draw."""
    columns = []
    for device in devices:
        read = draws.of(device).astype(float)
        centre = read @ np.arange(read.shape[1]) / np.maximum(read.sum(axis=1), 1e-9)
        columns += [np.log1p(read.mean(axis=1)), np.log1p(read.std(axis=1)), centre]
    return np.column_stack(columns)


def scores(truths: Draws, reference: Draws, devices: list[Device]) -> pd.DataFrame:
    """Returns for each truth its interval's width, whether that holds it, and the interval score."""
    seen, simulated = summaries(truths, devices), summaries(reference, devices)
    distances = np.linalg.norm((simulated[:, None] - seen) / simulated.std(axis=0).clip(1e-9), axis=2)
    low, high = interval_90(reference.answers_min[distances.argsort(axis=0)[:KEPT]])
    outside = np.maximum(low - truths.answers_min, truths.answers_min - high).clip(min=0)
    return pd.DataFrame({"width": high - low, "coverage": outside == 0, "score": high - low + 20 * outside})


for name, scenario, existing_sets in CASES:
    study = ts.load_study(name)
    roomy = with_room_for(study, [study.scenario(scenario)])
    studies = (roomy, with_scenario(roomy, study.scenario(scenario)))
    baseline, changed = (Side(own, preferences_for(own, None, None)) for own in studies)
    reference = simulate_draws(baseline, changed, REFERENCE_DRAWS, REFERENCE_SEED, None, quiet)
    truths = simulate_draws(baseline, changed, TRUTHS, TRUTH_SEED, None, quiet)
    for existing in existing_sets:
        bins = study.time_bins(60)
        blank = np.zeros((1, bins.size))
        observed = [Counts("", measure, bins, (area,), blank, blank > 0) for area, measure in existing]
        began_s = time.process_time()
        ranking = ts.rank_sensors(study, scenario, observed, add=1, seed=RANKING_SEED)
        spent_s = time.process_time() - began_s
        candidates = [Device(row.area, row.measure) for row in ranking.candidates.itertuples()]
        by_device = [scores(truths, reference, [*existing, device]).astype(float) for device in candidates]
        first, at_random = by_device[0], sum(by_device) / len(by_device)
        place = 1 + sum(own["width"].mean() < first["width"].mean() for own in by_device)
        print(f"\n{name}, {scenario}, with {existing or 'no sensor'}: {spent_s:.0f} s of CPU.")
        print(
            f"First: {candidates[0]}, gain {ranking.sensors['gain'][0]:.2f}, place {place}/{len(candidates)}"
        )
        print(pd.DataFrame({"first": first.mean(), "at random": at_random.mean()}).round(3))
        saved = at_random["width"] - first["width"]
        print("Narrower by {:.3f} minutes ({:.3f} to {:.3f})".format(*mean_with_interval(saved)), end=", ")
        print(f"and for {(saved > 0).sum()} of {TRUTHS} truths.", flush=True)
