"""How many years of growth each option has room for."""

import math
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from calibration.workers import Progress, Workers
from terminal_sim.planning.capacity.growth import LEAST_GROWTH, MOST_GROWTH, growth_until_full
from terminal_sim.planning.run import Run


def years_until(factor: float, growth: float) -> float:
    """Returns the years until traffic has grown by a factor, which is cut to the range that is searched."""
    return math.log(np.clip(factor, LEAST_GROWTH, MOST_GROWTH)) / math.log1p(growth)


def years_of_capacity(
    runs: Mapping[str, Run], kinds: Collection[str], growth: float, workers: Workers, progress: Progress
) -> pd.DataFrame:
    """Returns by option when the first facility of some kinds is full, and any other that is full sooner.

    Years count from the base's traffic, and are negative for a facility that is full already.
    """
    rows = {}
    for name, run in runs.items():

        def own_progress(task: str, done: int, total: int, name: str = name) -> None:
            progress(f"{task}, in {name}", done, total)

        terminal = run.study.terminal
        at_stake = [facility.id for facility in terminal.facilities if facility.kind in kinds]
        factors = growth_until_full(
            run.study, run.preferences, run.settings["seed"], workers, own_progress, until=at_stake
        )
        full = min(at_stake, key=factors.__getitem__)
        first = min(factors, key=factors.__getitem__)
        is_sooner = factors[first] < min(factors[full], MOST_GROWTH)
        rows[name] = {
            "full_facility": full if factors[full] < MOST_GROWTH else None,
            "full_at": min(factors[full], MOST_GROWTH),
            "years_until_full": years_until(factors[full], growth),
            "full_sooner": first if is_sooner else None,
            "full_sooner_years": years_until(factors[first], growth) if is_sooner else math.nan,
        }
    table = pd.DataFrame.from_dict(rows, orient="index")
    table.insert(3, "years_bought", table["years_until_full"] - table["years_until_full"]["baseline"])
    return table
