"""The paper's Equation 5: how often a passenger is in the same area under two reward tables."""

import numpy as np

from terminal_sim.behaviour.rewards import RewardTable
from terminal_sim.engine.drivers import play
from terminal_sim.engine.random_streams import key_of
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import NEVER, OUTSIDE, World
from terminal_sim.metrics.waits import moves_of, visits_of

SLICES = 10
STRAGGLERS = 0.01
"""The run begins when this share has come. Before that, a slice would hold a handful of passengers."""


def agreement(
    reference: Simulator, truth: RewardTable, other: Simulator, table: RewardTable, seed: int
) -> np.ndarray:
    """Returns T and T + F at the middle of each tenth of the run, over those then inside under the truth.

    The passengers come at the same times, but their tastes and service times are drawn anew, since no
    method can know them.
    """
    true_run = reference.run(truth, seed)
    redrawn = other.start(table, seed)
    redrawn.passengers["key"] ^= key_of("other draws")
    other_run = play(redrawn, other.study.end_s)
    left_s = visits_of(true_run)["left_s"]
    first_s = np.quantile(true_run.passengers["arrival_s"], STRAGGLERS)
    last_s = left_s[left_s < NEVER].max()
    edges_s = np.linspace(first_s, last_s, SLICES + 1)
    counts = []
    for moment_s in (edges_s[:-1] + edges_s[1:]) / 2:
        true = areas_at(true_run, moment_s)
        found = areas_at(other_run, moment_s)
        counts.append((np.sum((true == found) & (true != OUTSIDE)), np.sum(true != OUTSIDE)))
    return np.array(counts)


def areas_at(world: World, moment_s: float) -> np.ndarray:
    """Returns the innermost area that each passenger is in."""
    moves = moves_of(world)
    latest_first = moves[: np.searchsorted(moves["time_s"], moment_s, side="right")][::-1]
    passengers, rows = np.unique(latest_first["passenger"], return_index=True)
    areas = np.full(len(world.passengers), OUTSIDE)
    areas[passengers] = latest_first["target"][rows]
    return areas
