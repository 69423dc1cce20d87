"""Equation 2 by brute force: the reward on a grid that serves the objective best, for every horizon."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from calibration.errors import Setting, require_range, require_whole
from calibration.workers import Progress, Workers, quiet
from fishbait.batch import run_batch
from fishbait.learning import Learning
from fishbait.world import OBJECTIVE, Rewards, World

_POSITIVE = [number / 100 for number in (*range(1, 11), *range(20, 101, 10))]
VALUES = tuple(sorted([0.0, *_POSITIVE, *(-value for value in _POSITIVE)]))
"""The paper's 39 (its footnote 4)."""

RUNS_AT_ONCE = 8192
ALL = 10**9

type Stages = Sequence[tuple[int, int]]
"""In turn: how many rewards to keep for each horizon, and to how many runs to bring them."""


@dataclass(frozen=True, kw_only=True)
class Effort:
    """How hard a study looks. The defaults are the paper's, and halving is ours."""

    values: tuple[float, ...] = VALUES
    """For each level of hunger, and for the confounded reward's offset."""
    horizons: tuple[int, ...] = tuple(range(1000, 50_001, 1000))
    runs: int = 200
    exhaustive: bool = False
    """Whether every reward gets all the runs. Halving is faster, but can drop the best by bad luck."""
    fresh_runs: int = 1000
    epsilons: tuple[float, ...] = (0.01, 0.05, 0.1, 0.2, 0.3, 0.4)
    budgets: tuple[int, ...] = (100, 200, 400, 800, 1600, 3200, 6400)
    """For comparing the searches: the numbers of evaluations after which each is judged."""
    repeats: int = 10

    def __post_init__(self) -> None:
        for name in ("values", "horizons", "epsilons", "budgets"):  # a range or an array will do too
            object.__setattr__(self, name, tuple(np.ravel(getattr(self, name)).tolist()))
        require_range("The number of values", len(self.values), 1, 101)
        require_range("The number of horizons", len(self.horizons), 1, 200)
        require_whole(Setting("runs"), self.runs, 2, 10_000)
        require_whole(Setting("fresh_runs"), self.fresh_runs, 2, 10_000)
        require_range("The number of epsilons", len(self.epsilons), 1, 100)
        require_range("The least budget", min(self.budgets, default=0), 30, 10**6)
        require_whole(Setting("repeats"), self.repeats, 1, 1000)
        for epsilon in self.epsilons:
            Learning(epsilon=epsilon)

    @classmethod
    def quick(cls) -> "Effort":
        """Returns an effort with eleven values, and a fifth of the runs."""
        return cls(
            values=(-1, -0.3, -0.07, -0.02, -0.01, 0, 0.01, 0.02, 0.07, 0.3, 1),
            runs=40,
            fresh_runs=100,
            budgets=(50, 100),
            repeats=2,
        )

    def stages(self, *kept: int) -> Stages:
        """Returns the stages of successive halving. From 200 runs, two cuts make 12, 48 and 200."""
        if self.exhaustive:
            return [(ALL, self.runs)]
        runs = [max(1, self.runs * 24 // 100 // 4**cut) for cut in reversed(range(len(kept)))]
        return list(zip((ALL, *kept), (*runs, self.runs), strict=True))


def distinct_rewards(values: Sequence[float]) -> np.ndarray:
    """Returns every triple of the values.

    Scaling matters only to rounding, so of multiples the largest stays.
    """
    triples = np.array(sorted(product(values, repeat=3), key=lambda triple: -max(map(abs, triple))))
    sizes = np.abs(triples).max(axis=1, keepdims=True)
    directions = (triples / np.where(sizes, sizes, 1)).round(9) + 0.0
    return triples[np.unique(directions, axis=0, return_index=True)[1]]


def evaluations(rewards: int, stages: Stages) -> int:
    """Returns the runs that a search needs for one horizon."""
    added = np.diff([runs for _, runs in stages], prepend=0)
    return int(np.minimum([keep for keep, _ in stages], rewards) @ added)


@dataclass(frozen=True)
class Ranking:
    rewards: np.ndarray
    utility: np.ndarray
    """[reward, horizon]: the mean, or minus infinity for a reward that was dropped."""
    runs: int

    @property
    def winners(self) -> np.ndarray:
        """By horizon."""
        return self.rewards[self.utility.argmax(axis=0)]

    def leaders(self, count: int) -> np.ndarray:
        """Returns the rewards that are among the first so many at some horizon."""
        return self.rewards[(_first(self.utility, count) & np.isfinite(self.utility)).any(axis=1)]


@dataclass(frozen=True)
class Designer:
    """Tries rewards out. All get the same seeds, so they compare in pairs."""

    horizons: np.ndarray
    objective: Rewards = OBJECTIVE
    world: World = World()
    learning: Learning = Learning()
    seed: int = 0
    workers: Workers = None
    progress: Progress = quiet

    def search(self, rewards: np.ndarray, stages: Stages, task: str) -> Ranking:
        """Ranks the rewards by successive halving. With one stage that keeps all, it is exhaustive."""
        rng = np.random.default_rng([self.seed, 0])
        seeds = rng.integers(2**63, size=stages[-1][1])
        rewards = rng.permutation(rewards)  # or ties would go to whichever is listed first
        totals = np.zeros((len(rewards), len(self.horizons)))
        done = 0
        for keep, runs in stages:
            totals[~_first(totals, keep)] = -np.inf
            if runs == done:
                continue
            groups = _by_reach(np.isfinite(totals), RUNS_AT_ONCE // (runs - done))
            for number, (rows, reach) in enumerate(groups, 1):
                meals = self._meals(rewards[rows], seeds[done:runs], reach)
                totals[rows, :reach] += meals.sum(axis=0) @ self.objective
                self.progress(f"{task}, {runs} runs", number, len(groups))
            done = runs
        return Ranking(rewards, totals / done, done)

    def rescore(self, chosen: np.ndarray, runs: int) -> np.ndarray:
        """Returns meals on fresh seeds as [run, horizon, hunger].

        `chosen` has a reward for each horizon, or one for all.
        """
        seeds = np.random.default_rng([self.seed, 1]).integers(2**63, size=runs)
        rewards, which = np.unique(
            np.broadcast_to(chosen, (len(self.horizons), 3)), axis=0, return_inverse=True
        )
        is_wanted = which == np.arange(len(rewards))[:, None]
        meals = np.zeros((runs, len(rewards), len(self.horizons), 3), np.int32)
        for rows, reach in _by_reach(is_wanted, len(rewards)):
            meals[:, rows, :reach] = self._meals(rewards[rows], seeds, reach)
        return meals[:, which, np.arange(len(self.horizons))]

    def _meals(self, rewards: np.ndarray, seeds: np.ndarray, reach: int) -> np.ndarray:
        """Returns the meals by [seed, reward, horizon, hunger]."""
        meals = run_batch(
            np.tile(rewards, (len(seeds), 1)),
            seeds.repeat(len(rewards)),
            self.horizons[:reach],
            world=self.world,
            learning=self.learning,
            workers=self.workers,
        )
        return meals.reshape(len(seeds), len(rewards), reach, -1)


def _first(utility: np.ndarray, count: int) -> np.ndarray:
    return np.argsort(-utility, axis=0, kind="stable").argsort(axis=0) < count


def _by_reach(is_wanted: np.ndarray, size: int) -> list[tuple[np.ndarray, int]]:
    """Returns groups of rewards, each with the number of horizons that it must run through."""
    reaches = np.where(is_wanted, np.arange(1, is_wanted.shape[1] + 1), 0).max(axis=1)
    rows = np.argsort(reaches, kind="stable")[(reaches == 0).sum() :]
    groups = np.array_split(rows, math.ceil(len(rows) / max(1, size)))
    return [(group, reaches[group[-1]]) for group in groups]
