"""The main job from end to end, on counts made from a truth that the search never sees."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from calibration.workers import Progress, Workers, in_parallel, quiet, require_seed_and_workers
from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.counts import Counts
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.engine.random_streams import key_of
from terminal_sim.experiments.demo_outcome import Demo
from terminal_sim.experiments.evaluator import CLOSURES
from terminal_sim.fitting.calibrate import calibrate
from terminal_sim.io.studies import load_study
from terminal_sim.metrics.measures import Meter
from terminal_sim.metrics.visits import shares
from terminal_sim.planning.run import Run, replication_seed, run
from terminal_sim.planning.whatif import WhatIf, whatif
from terminal_sim.scenarios.applying import with_scenario

SCORING_RUNS = 40


def demo(*, budget: int = 2000, seed: int = 0, workers: Workers = None, progress: Progress = quiet) -> Demo:
    """Make counts from the paper's R*, learn preferences from them alone, and predict two closures."""
    require_seed_and_workers(seed, workers)
    study = load_study("shuangliu")
    counting_seed, scoring_seed = (int(key_of(seed, purpose)) >> 1 for purpose in ("counting", "scoring"))
    progress("Making synthetic counts (the first run compiles the engine)", 0, 1)
    counted = run(study, rewards="paper", seed=counting_seed, workers=workers).mean
    progress("Making synthetic counts (the first run compiles the engine)", 1, 1)
    no_closures = np.zeros(counted.occupancy.shape, dtype=bool)
    counts = Counts(
        "synthetic counts", "occupancy", counted.bins, counted.areas, counted.occupancy, no_closures
    )
    calibration = calibrate(study, counts, budget=budget, seed=seed, workers=workers, progress=progress)

    def occupancies(name: str, fit: Fit | None) -> np.ndarray:
        """Returns [run, area, interval] for a scenario, on the seeds of the truth's runs."""
        changed = with_scenario(study, study.scenario(name))
        preferences = preferences_for(changed, fit, None)
        simulator = preferences.simulator(changed)
        meter = Meter(changed, counts.bins)

        def simulate(number: int) -> np.ndarray:
            world = preferences.central.run(simulator, replication_seed(scoring_seed, number))
            return meter.measure(world).occupancy

        return np.array(list(in_parallel(simulate, range(SCORING_RUNS), workers)))

    def compare(fit: Fit | None = None, rewards: str | None = None, progress: Progress = quiet) -> WhatIf:
        return whatif(
            study,
            CLOSURES,
            fit=fit,
            rewards=rewards,
            replications=SCORING_RUNS,
            vary_capacity=False,
            seed=scoring_seed,
            workers=workers,
            progress=progress,
        )

    def delta_q(runs: Iterable[np.ndarray]) -> float:
        return float(np.mean([np.linalg.norm(occupancy - counts.values) for occupancy in runs]))

    prediction = compare(calibration.fit, progress=progress)
    progress("Scoring against the hidden truth", 0, 1)
    truth = compare(rewards="paper")
    errors = pd.DataFrame(
        {
            name: [
                np.linalg.norm(occupancies(closure, fit).mean(axis=0) - truth.runs[closure].mean.occupancy)
                for closure in CLOSURES
            ]
            for name, fit in (("fit", calibration.fit), ("prior", None))
        },
        index=CLOSURES,
    )
    result = Demo(
        calibration=calibration,
        prediction=prediction,
        truth=truth,
        delta_q=delta_q(occupancies("baseline", calibration.fit)),
        noise_floor=delta_q(day.measures.occupancy for day in truth.baseline.replications),
        errors=errors.assign(ratio=errors["fit"] / errors["prior"]),
        true_behaviour=_behaviour(truth.baseline, scoring_seed, workers),
        seed=seed,
    )
    progress("Scoring against the hidden truth", 1, 1)
    return result


def _behaviour(runs: Run, seed: int, workers: Workers) -> pd.Series:
    simulator = runs.preferences.simulator(runs.study)

    def shares_in_run(number: int) -> dict[tuple[str, str], float]:
        return shares(runs.study.terminal, runs.preferences.central.run(simulator, seed + number))

    return pd.DataFrame(in_parallel(shares_in_run, range(SCORING_RUNS), workers)).mean()
