"""The terminal as a problem for `calibration`."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from calibration import Problem
from terminal_sim.behaviour.prior import prior_mean, sample_prior
from terminal_sim.behaviour.rewards import Actions, RewardTable, rows_of
from terminal_sim.fitting.sample import Day
from terminal_sim.workers import in_parallel


def terminal_problem(days: Sequence[Day], importance: np.ndarray, workers: int | None) -> Problem:
    """Parameters are a reward table. Outputs are the days' sheets, flattened and joined."""
    actions = days[0].simulator.actions

    def simulate_one(candidate: tuple[np.ndarray, int]) -> np.ndarray:
        parameters, seed = candidate
        rewards, rng, outputs = (
            RewardTable.from_parameters(actions, parameters),
            np.random.default_rng(seed),
            [],
        )
        for simulator, sheets in days:
            world = simulator.run(rewards, seed)
            outputs += [sheet.read(world, rng).ravel() for sheet in sheets]
        return np.concatenate(outputs)

    def simulate(parameters: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        return np.array(
            list(in_parallel(simulate_one, zip(parameters, seeds.tolist(), strict=True), workers))
        )

    return Problem(
        prior=partial(sample_prior, actions),
        simulate=simulate,
        observed=np.concatenate([sheet.counts.values.ravel() for day in days for sheet in day.sheets]),
        transform=np.sqrt,
        importance=importance,
    )


def importance_of(actions: Actions, reads: np.ndarray) -> np.ndarray:
    """Rows matter by how often passengers read them, and every facility as much as any other."""
    weights = reads.astype(float)
    for facility in {action.facility for action in actions}:
        own = np.r_[tuple(rows for action, rows in rows_of(actions).items() if action.facility == facility)]
        weights[own] /= max(1.0, weights[own].sum())
    # A step in log sigma moves a reward about sigma times as far as the same step in mu.
    return np.concatenate([np.sqrt(weights), np.sqrt(weights) * prior_mean(actions).sigma])
