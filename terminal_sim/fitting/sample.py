"""The fixed sample of days on which every candidate is run."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.domain.counts import Counts
from terminal_sim.domain.demand import ZoneDemand
from terminal_sim.domain.study import Study
from terminal_sim.engine.simulator import Simulator
from terminal_sim.sensors.noise import SensorNoise
from terminal_sim.sensors.sensor import Sensor


class Day(NamedTuple):
    """One day of the sample, with a sensor for its part of each counts file."""

    simulator: Simulator
    sensors: list[Sensor]


def sample_days(
    study: Study,
    observed: Sequence[Counts],
    dates: Sequence[np.datetime64],
    demand: Mapping[str, ZoneDemand],
    noise: SensorNoise,
) -> list[Day]:
    days = []
    for date in dates:
        sensors = []
        for counts in observed:
            if (part := _on(counts, date)) is not None:
                sensors.append(Sensor(study, part, noise))
        that_day = study.during((sensor.counts.bins.start_s, sensor.counts.bins.end_s) for sensor in sensors)
        days.append(Day(Simulator(that_day, fitted_demand=demand), sensors))
    return days


def typical_dates(study: Study, observed: Sequence[Counts], most: int) -> list[np.datetime64]:
    """Returns the few days whose mean count, by area and hour, is nearest to that of all days.

    A gap counts as zero here, which speaks against patchy days and for a facility that is often open.
    """
    columns = []
    for counts in observed:
        frame = pd.DataFrame(counts.values.T, index=[counts.bins.days, counts.bins.hours])
        columns.append(frame.groupby(level=[0, 1]).mean().unstack())
    table = pd.concat(columns, axis=1).dropna(how="all").sort_index().fillna(0)
    all_dates = table.index.to_numpy().astype("datetime64[D]")
    usable = [row for row, date in enumerate(all_dates) if _has_passengers(study, observed, date)]
    profiles = table.to_numpy()[usable]
    profiles = profiles - profiles.mean(axis=0)
    chosen: list[int] = []
    for _ in range(min(most, len(usable))):
        distances = np.linalg.norm(profiles + profiles[chosen].sum(axis=0), axis=1)
        distances[chosen] = np.inf
        chosen.append(int(distances.round(6).argmin()))  # of equals the earlier, whatever the last digits
    return sorted(all_dates[usable][chosen])


def _has_passengers(study: Study, observed: Sequence[Counts], date: np.datetime64) -> bool:
    counted = [part.bins for counts in observed if (part := _on(counts, date)) is not None]
    return bool(study.during((bins.start_s, bins.end_s) for bins in counted).flights)


def _on(counts: Counts, date: np.datetime64) -> Counts | None:
    """Returns the counts of one day, from its first to its last."""
    columns = np.flatnonzero((counts.bins.days == date) & ~np.isnan(counts.values).all(axis=0))
    return counts.part(slice(columns[0], columns[-1] + 1)) if len(columns) else None
