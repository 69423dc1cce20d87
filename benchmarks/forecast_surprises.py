"""The forecast on simulated days with a surprise that it is not told of.

uv run python benchmarks/forecast_surprises.py [DAYS] [FIRST_SEED] [STUDY ...]

Each day's truth is one run of a bundled study, counted in every area by quarters of an hour. The surprise
sets in as the busiest checkpoint's rush begins. An hour later, the next hour is forecast with the counts and
without. Intervals are scored wherever the count or the forecast is not zero.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

import terminal_sim as ts
from terminal_sim.domain.clock import moment_s
from terminal_sim.domain.counts import MEASURES, VALUE_COLUMN, Counts
from terminal_sim.domain.hours import Retiming
from terminal_sim.engine.arrivals import Surges
from terminal_sim.engine.drivers import play
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.metrics.measures import Meter

SURPRISES = {"a fifth more passengers": (1.2, 1), "one checkpoint at half speed": (1, 2), "none": (1, 1)}
"""The factors on all passengers, and on the busiest checkpoint's service time."""
RUSHES = {"shuangliu": ("Q13", 7), "bwi": ("B Checkpoint", 6), "regional": ("Security", 4)}
"""Each study's busiest checkpoint, and the hour at which the surprise sets in."""


def hidden_day(study: LoadedStudy, surprise: str, lanes: str, start: datetime, seed: int) -> list[Counts]:
    """Returns what exact sensors in every area count on a day with the surprise."""
    busier, slower = SURPRISES[surprise]
    start_s = float(moment_s(start, study.terminal.timezone))
    changed = replace(study, retimings=(Retiming(lanes, start_s, np.inf, 0, slower),))
    surges = Surges(start_s - 3600, np.array([[1.0, busier]]))
    preferences = preferences_for(study, None, None)
    world = preferences.simulator(changed).start(preferences.central.rewards, seed, surges=surges)
    measures = Meter(study, study.time_bins(15)).measure(play(world, study.end_s))
    never = np.zeros(measures.wait.shape, bool)
    return [Counts("truth", own, measures.bins, measures.areas, measures.of(own), never) for own in MEASURES]


def scored(name: str, seeds: range) -> Iterator[pd.DataFrame]:
    """Yields for each day the next hour's `forecast`, the `blind` one, and what was `counted`."""
    study = ts.load_study(name)
    terminal = study.terminal
    lanes, hour = RUSHES[name]
    start = study.flights[0].scheduled.replace(hour=hour, minute=0, tzinfo=None)
    options = {"now": start + timedelta(hours=1), "hours": 1, "remedy": False}
    blind = ts.forecast(study, replications=100, **options).forecast.rename(columns={"forecast": "blind"})
    checkpoints = [terminal.facilities[index].area for index in terminal.of_kind("security")]
    for surprise in SURPRISES:
        for seed in seeds:
            truth = hidden_day(study, surprise, lanes, start, seed)
            table = ts.forecast(study, truth, seed=seed + 1000, **options).forecast
            frames = {VALUE_COLUMN[counts.measure]: counts.to_frame() for counts in truth}
            counted = [own.rename(columns={m: "counted"}).assign(measure=m) for m, own in frames.items()]
            table = table.merge(pd.concat(counted)).merge(blind.drop(columns=["low", "high"]))
            yield table.assign(study=name, surprise=surprise, is_checkpoint=table["area"].isin(checkpoints))


def main(days: str = "4", first_seed: str = "1000", *names: str) -> None:
    seeds = range(int(first_seed), int(first_seed) + int(days))
    table = pd.concat(day for name in names or RUSHES for day in scored(name, seeds))
    table = table.query("counted > 0 or forecast > 0").assign(
        error=lambda rows: (rows["forecast"] - rows["counted"]).abs(),
        blind_error=lambda rows: (rows["blind"] - rows["counted"]).abs(),
        is_covered=lambda rows: rows["counted"].between(rows["low"], rows["high"]),
    )
    table = pd.concat([table, table.assign(study="all")])
    for title, rows in (("At the checkpoints", table[table["is_checkpoint"]]), ("Everywhere", table)):
        means = rows.groupby(["surprise", "study", "measure"])[["error", "blind_error"]].mean().unstack()
        figures = (means["error"] / means["blind_error"]).assign(
            blind_wait_error_min=means["blind_error", "wait_min"],
            coverage=rows.groupby(["surprise", "study"])["is_covered"].mean(),
        )
        print(f"{title}: the error with the counts over that without\n{figures.round(2).to_string()}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
