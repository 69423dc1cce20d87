"""The forecast on simulated days with a surprise that it is not told of.

uv run python benchmarks/forecast_surprises.py [DAYS] [FIRST_SEED] [SIZE] [STUDY ...]

Each day's truth is one run of a bundled study, counted in every area by quarters of an hour. The surprise
sets in as the busiest checkpoint's rush begins. An hour later, the next hour is forecast with the counts and
without. A SIZE of 2 doubles the surprises, to two fifths more passengers and three times the service time.

The floor is the error of a forecast that has the counts and is also told the surprise: its members are other
days with just that surprise. Figures are scored wherever the count or the forecast is not zero.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd

import terminal_sim as ts
from terminal_sim.domain.clock import TimeBins, moment_s
from terminal_sim.domain.counts import MEASURES, VALUE_COLUMN, Counts, long_table
from terminal_sim.domain.hours import Retiming
from terminal_sim.engine.arrivals import Surges
from terminal_sim.engine.drivers import play
from terminal_sim.engine.preferences import preferences_for
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.metrics.measures import Measures, Meter
from terminal_sim.planning.forecast.correction import bands_of, conditioned
from terminal_sim.planning.forecast.history import assumed_misfit
from terminal_sim.planning.forecast.readings import scaled, unscaled

SURPRISES = {"more passengers": (0.2, 0), "a slow checkpoint": (0, 1), "none": (0, 0)}
"""What is added to all passengers, and to the busiest checkpoint's service time, as a share of the usual."""
RUSHES = {"shuangliu": ("Q13", 7), "bwi": ("B Checkpoint", 6), "regional": ("Security", 4)}
"""Each study's busiest checkpoint, and the hour at which the surprise sets in."""
TOLD_SEEDS = range(10**6, 10**6 + 64)


def hidden_days(
    study: LoadedStudy, added: np.ndarray, lanes: str, start_s: float, seeds: range
) -> list[Measures]:
    """Returns the measures of days with a surprise, until two hours after it has set in."""
    busier, slower = 1 + added
    preferences = preferences_for(study, None, None)
    simulator = preferences.simulator(
        replace(study, retimings=(Retiming(lanes, start_s, np.inf, 0, slower),))
    )
    surges = Surges(start_s - 3600, np.array([[1.0, busier]]))
    meter = Meter(study, TimeBins.covering(study.start_s, start_s + 7200, 900, study.terminal.timezone))
    worlds = (simulator.start(preferences.central.rewards, seed, surges=surges) for seed in seeds)
    return [meter.measure(play(world, start_s + 4 * 3600)) for world in worlds]


def counted_and_told(day: Measures, others: list[Measures], now_s: float) -> Iterator[pd.DataFrame]:
    """Yields for each measure what was `counted`, and the forecast that is `told` the surprise."""
    bins = day.bins
    for measure in MEASURES:
        runs = scaled(np.stack([other.of(measure) for other in others], axis=1), measure)
        so_far = np.where(bins.starts_s < now_s, scaled(day.of(measure), measure), np.nan)
        sensors = [
            conditioned(own_runs, counts, bins.step_s, assumed_misfit(bins), np.zeros(bins.size))
            for own_runs, counts in zip(runs, so_far, strict=True)
        ]
        told = long_table(bins, day.areas, measure, unscaled(bands_of(sensors).middle, measure))
        column = VALUE_COLUMN[measure]
        table = day.to_frame(measure).rename(columns={column: "counted"})
        yield table.assign(measure=column, told=told[column])


def scored(name: str, seeds: range, size: float) -> Iterator[pd.DataFrame]:
    """Yields for each day the next hour's `forecast`, the `blind` and the `told` one, and the `counted`."""
    study = ts.load_study(name)
    terminal = study.terminal
    lanes, hour = RUSHES[name]
    start = study.flights[0].scheduled.replace(hour=hour, minute=0, tzinfo=None)
    start_s = float(moment_s(start, terminal.timezone))
    options = {"now": start + timedelta(hours=1), "hours": 1, "remedy": False}
    blind = ts.forecast(study, replications=100, **options).forecast.rename(columns={"forecast": "blind"})
    checkpoints = [terminal.facilities[index].area for index in terminal.of_kind("security")]
    for surprise, shares in SURPRISES.items():
        if size != 1 and not any(shares):
            continue
        days, others = (
            hidden_days(study, size * np.array(shares), lanes, start_s, own) for own in (seeds, TOLD_SEEDS)
        )
        for seed, day in zip(seeds, days, strict=True):
            never = np.zeros(day.wait.shape, bool)
            truth = [Counts("truth", own, day.bins, day.areas, day.of(own), never) for own in MEASURES]
            table = ts.forecast(study, truth, seed=seed + 1000, **options).forecast
            table = table.merge(pd.concat(counted_and_told(day, others, start_s + 3600)))
            table = table.merge(blind.drop(columns=["low", "high"]))
            yield table.assign(study=name, surprise=surprise, is_checkpoint=table["area"].isin(checkpoints))


def main(days: str = "8", first_seed: str = "2000", size: str = "1", *names: str) -> None:
    seeds = range(int(first_seed), int(first_seed) + int(days))
    table = pd.concat(day for name in names or RUSHES for day in scored(name, seeds, float(size)))
    table = table.query("counted > 0 or forecast > 0")
    forecasts = ["forecast", "told", "blind"]
    table = table.assign(
        is_covered=table["counted"].between(table["low"], table["high"]),
        **{name: (table[name] - table["counted"]).abs() for name in forecasts},
    )
    table = pd.concat([table, table.assign(study="all")])
    for title, rows in (("At the checkpoints", table[table["is_checkpoint"]]), ("Everywhere", table)):
        errors = rows.groupby(["surprise", "study", "measure"])[forecasts].mean().unstack()
        ratios, floors = ((errors[name] / errors["blind"]).map("{:.2f}".format) for name in forecasts[:2])
        figures = (ratios + " (" + floors + ")").assign(
            blind_wait_error_min=errors["blind", "wait_min"].round(2),
            coverage=rows.groupby(["surprise", "study"])["is_covered"].mean().round(3),
        )
        print(
            f"{title}: the error with the counts over that without (and its floor)\n{figures.to_string()}\n"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
