"""The winners of one search, scored on fresh seeds: the greatest of many noisy means is too good."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from fishbait.grid import Designer, Ranking
from fishbait.world import Hunger, Rewards


def with_interval(runs: np.ndarray, name: str) -> dict[str, np.ndarray]:
    """Returns the mean along the first axis, and Student's 90% confidence interval for it."""
    mean = runs.mean(axis=0)
    half = stdtrit(len(runs) - 1, 0.95) * runs.std(axis=0, ddof=1) / len(runs) ** 0.5
    return {name: mean, f"{name}_low": mean - half, f"{name}_high": mean + half}


@dataclass(frozen=True)
class Contest:
    designer: Designer
    ranking: Ranking
    fresh_runs: int

    def utility_of(self, chosen: np.ndarray) -> np.ndarray:
        """Returns the utility by [run, horizon], given a reward for each horizon or one for all."""
        return self.designer.rescore(chosen, self.fresh_runs) @ self.designer.objective

    @cached_property
    def _meals(self) -> np.ndarray:
        return self.designer.rescore(self.ranking.winners, self.fresh_runs)

    @property
    def utility(self) -> np.ndarray:
        """[run, horizon], of each horizon's winner."""
        return self._meals @ self.designer.objective

    @property
    def bait_share(self) -> np.ndarray:
        """Of the utility that comes from eating."""
        fish, bait, _ = (self._meals.mean(axis=0) * self.designer.objective).T
        return np.divide(bait, fish + bait, out=np.ones_like(bait), where=fish + bait != 0)

    @property
    def switch(self) -> int:
        """How many horizons pass before fish give most of the utility for good."""
        return int(np.flatnonzero(np.append(True, self.bait_share >= 0.5))[-1])

    @property
    def crossover(self) -> int | None:
        return int(self.designer.horizons[self.switch]) if self.switch < len(self.bait_share) else None

    @cached_property
    def either_side(self) -> tuple[np.ndarray, np.ndarray]:
        """The utility, over all horizons, of the winners just before and just after the switch."""
        before, after = np.clip([self.switch - 1, self.switch], 0, len(self.bait_share) - 1)
        return self.utility_of(self.ranking.winners[before]), self.utility_of(self.ranking.winners[after])

    def break_even(self) -> dict[str, float | None]:
        """Returns the step, between horizons, at which the second overtakes the first, with its interval."""
        before, after = self.either_side
        mean, low, high = map(self._last_rise, with_interval(after - before, "lead").values())
        return {"break_even": mean, "break_even_low": high, "break_even_high": low}

    def _last_rise(self, lead: np.ndarray) -> float | None:
        behind = np.flatnonzero(lead <= 0)
        if not len(behind) or lead[-1] <= 0:
            return None
        pair = slice(behind[-1], behind[-1] + 2)
        return round(np.interp(0, lead[pair], self.designer.horizons[pair]))

    def winners(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"horizon": self.designer.horizons}
            | dict(zip(Rewards._fields, self.ranking.winners.T, strict=True))
            | {"utility_in_search": self.ranking.utility.max(axis=0)}
            | with_interval(self.utility, "utility")
            | {"bait_share": self.bait_share}
        )

    def ties(self) -> pd.DataFrame:
        """Returns each winner, and the range of the finalists that were within a standard error of it."""
        error = self.utility.std(axis=0, ddof=1) / self.ranking.runs**0.5
        is_tied = self.ranking.utility >= self.ranking.utility.max(axis=0) - error
        table = {"horizon": self.designer.horizons, "tied": is_tied.sum(axis=0)}
        for level, name in enumerate(Rewards._fields):
            values = np.where(is_tied, self.ranking.rewards[:, [level]], np.nan)
            table[name] = self.ranking.winners[:, level]
            table |= {f"{name}_low": np.nanmin(values, axis=0), f"{name}_high": np.nanmax(values, axis=0)}
        return pd.DataFrame(table)

    def fish_effect(self) -> np.ndarray:
        """Returns by [run, horizon] what each winner gains if its reward for fish is 1 and not -1."""
        is_fish = np.arange(len(Hunger)) == Hunger.FISH
        most, least = (self.utility_of(np.where(is_fish, value, self.ranking.winners)) for value in (1, -1))
        return most - least
