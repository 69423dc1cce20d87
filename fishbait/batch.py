"""The compiled driver: the model's rules, for many runs."""

import hashlib
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from calibration.errors import InputError
from calibration.workers import Workers, in_parallel, require_seed_and_workers
from fishbait.learning import Learning, QTable, choose, learn
from fishbait.world import Action, Hunger, State, World
from terminal_sim.compiled_cache import cached

LANES = 16
"""Runs that take their steps in turn. Each step waits for the last, so one run leaves the processor idle."""
LONGEST_HORIZON = 10_000_000


def run_batch(
    rewards: ArrayLike,
    seeds: ArrayLike,
    horizons: ArrayLike,
    *,
    world: World = World(),
    learning: Learning = Learning(),
    workers: Workers = None,
) -> np.ndarray:
    """Returns the meals of many runs, as [run, horizon, hunger]. `meals @ objective` is their utility.

    Args:
        rewards: [run, level of hunger], or one row for all runs.
        seeds: One for each run, or one for all.
        horizons: In rising order. The agent does not know its horizon, so all are read off one run.
        world: The map.
        learning: Epsilon, the step size and the discount.
        workers: Threads, by default one a core; or a Dask scheduler's address. No result depends on it.
    """
    triples = np.atleast_2d(np.asarray(rewards, float))
    ends = np.atleast_1d(horizons)
    require_seed_and_workers(0, workers)
    _require_valid(triples, np.atleast_1d(seeds), ends)
    rows, seeds = np.broadcast_arrays(np.arange(len(triples)), seeds)
    lanes = (slice(first, first + LANES) for first in range(0, len(rows), LANES))
    runs = ((triples[rows[own]], seeds[own]) for own in lanes)
    return np.concatenate(list(in_parallel(partial(_meals, world, learning, ends), runs, workers)))


def _meals(
    world: World, learning: Learning, horizons: np.ndarray, runs: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """Returns the meals of a few runs, which are given as their rewards and their seeds."""
    rewards, seeds = runs
    arrivals, hungers = _tabulated(world)
    settings = float(learning.epsilon), float(learning.step_size), float(learning.discount)
    distinct, streams = np.unique(seeds, return_inverse=True)
    draws = np.array([np.random.default_rng(seed).random(horizons[-1]) for seed in distinct])
    table = QTable.zeros(len(streams) * len(arrivals))
    states = np.full(len(streams), world.numbers[State(world.start)], np.uintp)
    meals = np.zeros((len(streams), len(horizons), len(Hunger)), np.int32)
    _play(arrivals, hungers, rewards, draws, streams, horizons, table, states, meals, *settings)
    return meals.cumsum(axis=1, dtype=np.int32)


def _require_valid(rewards: np.ndarray, seeds: np.ndarray, horizons: np.ndarray) -> None:
    def is_whole(numbers: np.ndarray) -> bool:
        return numbers.ndim == 1 and len(numbers) > 0 and numbers.dtype.kind in "iu" and numbers.min() >= 0

    if not len(rewards) or rewards.shape[1:] != (len(Hunger),) or not np.isfinite(rewards).all():
        raise InputError("Each row of rewards must be three finite numbers: for fish, bait and hunger.")
    if not is_whole(seeds) or len({len(seeds), len(rewards)} - {1}) > 1:
        raise InputError("Seeds must be whole numbers from 0: one for each row of rewards, or one for all.")
    if not is_whole(horizons) or horizons[-1] > LONGEST_HORIZON or min(np.diff(horizons, prepend=0)) <= 0:
        raise InputError(f"Horizons must be whole numbers that rise, from 1 to {LONGEST_HORIZON:,}.")


@lru_cache(maxsize=8)
def _tabulated(world: World) -> tuple[np.ndarray, np.ndarray]:
    """Returns by state where each action leads, and its level of hunger."""
    numbers = world.numbers
    arrivals = [[numbers[world.after(state, action)] for action in Action] for state in numbers]
    return np.array(arrivals, np.uint16), np.array([state.hunger for state in numbers], np.uint8)


def _play(
    arrivals: np.ndarray,
    hungers: np.ndarray,
    rewards: np.ndarray,
    draws: np.ndarray,
    streams: np.ndarray,
    ends: np.ndarray,
    table: QTable,
    states: np.ndarray,
    meals: np.ndarray,
    epsilon: float,
    step_size: float,
    discount: float,
) -> None:
    """Each lane has its own part of the table. Unsigned indices spare numba a test for negative ones."""
    for horizon, end in enumerate(ends):
        for step in range(ends[horizon - 1] if horizon else 0, end):
            for lane in range(len(states)):
                state = states[lane]
                part = np.uintp(lane * len(arrivals))
                draw = draws[np.uintp(streams[lane]), np.uintp(step)]
                action = np.uintp(choose(table, part + state, epsilon, draw))
                states[lane] = arrived = arrivals[state, action]
                reward = rewards[lane, hungers[arrived]]
                learn(table, part + state, action, reward, part + arrived, step_size, discount)
                meals[lane, np.uintp(horizon), hungers[arrived]] += 1


# numba's cache notices edits only in a function's own file, but it is named after the function.
_play.__qualname__ += hashlib.sha256(Path(__file__).with_name("learning.py").read_bytes()).hexdigest()[:12]
_play = cached(njit(nogil=True, _nrt=False, error_model="numpy")(_play))
