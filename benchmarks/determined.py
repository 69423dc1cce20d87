"""How often a share that a calibration calls determined holds the hidden truth, on `regional`.

uv run python benchmarks/determined.py

Each truth is a draw from the prior, or for every fourth the paper's R*. The counts are one simulated day:
for even seeds its occupancy, and for odd ones its throughput and waits.
"""

import numpy as np
import pandas as pd

import terminal_sim as ts
from terminal_sim.behaviour.paper_rewards import paper_rewards
from terminal_sim.behaviour.prior import sample_prior
from terminal_sim.behaviour.rewards import RewardTable
from terminal_sim.domain.counts import Counts
from terminal_sim.engine.simulator import Simulator
from terminal_sim.metrics.measures import Meter
from terminal_sim.metrics.visits import shares

SEEDS = range(501, 521)
BUDGETS = (50, 100, 250)
RUNS_OF_TRUTH = 20

study = ts.load_study("regional")
simulator = Simulator(study)


def hidden_truth(seed: int) -> RewardTable:
    if seed % 4 == seed // 4 % 2:
        return paper_rewards(simulator.actions)
    drawn = sample_prior(simulator.actions, np.random.default_rng([seed, 1]), 1)
    return RewardTable.from_parameters(simulator.actions, drawn[0])


def counts_of(truth: RewardTable, seed: int) -> list[Counts]:
    day = Meter(study, study.time_bins(5)).measure(simulator.run(truth, seed))
    never_closed = np.zeros(day.occupancy.shape, bool)
    measures = ("throughput", "wait") if seed % 2 else ("occupancy",)
    return [
        Counts(measure, measure, day.bins, day.areas, day.of(measure), never_closed) for measure in measures
    ]


rows = []
for seed in SEEDS:
    truth = hidden_truth(seed)
    runs = (shares(study.terminal, simulator.run(truth, number)) for number in range(RUNS_OF_TRUTH))
    true_shares = pd.DataFrame(runs).mean().to_numpy()
    for budget in BUDGETS:
        calibration = ts.calibrate(study, counts_of(truth, seed), budget=budget, seed=seed, demand="assume")
        table = calibration.behaviour
        holds = (table["low"] <= true_shares) & (true_shares <= table["high"])
        rows.append(
            {
                "budget": budget,
                "fits with a warning": bool(calibration.fit.warnings),
                "with a measure unmatched": bool(calibration.verdict.unmatched),
                "fits that determine anything": table["determined"].any(),
                "shares determined": table["determined"].sum(),
                "of those, holding the truth": (table["determined"] & holds).sum(),
            }
        )
print(pd.DataFrame(rows).groupby("budget").sum().to_string())
