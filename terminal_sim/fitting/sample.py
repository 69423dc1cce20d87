"""The fixed sample of days on which every candidate is run."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from terminal_sim.domain.counts import Counts
from terminal_sim.domain.demand import CountError, ZoneDemand
from terminal_sim.domain.study import Study
from terminal_sim.engine.simulator import Simulator
from terminal_sim.engine.state import World
from terminal_sim.metrics.measures import Meter


class Sheet(NamedTuple):
    """One day of one counts file, and how to take the same counts of a run."""

    counts: Counts
    meter: Meter
    rows: list[int]
    errors: list[CountError]

    def read(self, world: World, rng: np.random.Generator) -> np.ndarray:
        """With the error of real days: otherwise the observations would lie outside all that is simulated."""
        values = self.meter.measure(world).of(self.counts.measure)[self.rows]
        if not self.errors:
            return values
        return values * np.array([error.factors(rng) for error in self.errors])[:, self.counts.bins.hours]


class Day(NamedTuple):
    simulator: Simulator
    sheets: list[Sheet]


def sample_days(
    study: Study,
    observed: Sequence[Counts],
    dates: Sequence[np.datetime64],
    demand: Mapping[str, ZoneDemand],
    errors: Mapping[Counts, Mapping[str, CountError]],
) -> list[Day]:
    days = []
    for date in dates:
        sheets = []
        for counts in observed:
            if (part := _on(counts, date)) is not None:
                rows = [study.terminal.area_index[area] for area in counts.areas]
                by_area = (
                    [errors[counts].get(area, CountError()) for area in counts.areas]
                    if counts in errors
                    else []
                )
                sheets.append(Sheet(part, Meter(study, part.bins), rows, by_area))
        that_day = study.during((sheet.counts.bins.start_s, sheet.counts.bins.end_s) for sheet in sheets)
        days.append(Day(Simulator(that_day, fitted_demand=demand), sheets))
    return days


def typical_dates(study: Study, observed: Sequence[Counts], most: int) -> list[np.datetime64]:
    """The few days whose mean count, by area and hour, is nearest to that of all days.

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
    grids = [part.bins for counts in observed if (part := _on(counts, date)) is not None]
    return bool(study.during((bins.start_s, bins.end_s) for bins in grids).flights)


def _on(counts: Counts, date: np.datetime64) -> Counts | None:
    """The counts of one day, from its first to its last."""
    columns = np.flatnonzero((counts.bins.days == date) & ~np.isnan(counts.values).all(axis=0))
    return counts.part(slice(columns[0], columns[-1] + 1)) if len(columns) else None
