"""The demand fits that a study's counts call for, before any search."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from calibration.errors import InputError, Message, Setting, some
from calibration.workers import Progress
from terminal_sim.behaviour.prior import prior_mean
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.study import Study
from terminal_sim.fitting.demand.catchments import calls_for_fit, find_catchments
from terminal_sim.fitting.demand.fit import by_zone, fit_demand, lags_s
from terminal_sim.fitting.demand.outcome import DemandFit
from terminal_sim.fitting.sample import cells_on, sample_of, span_of
from terminal_sim.sensors.noise import NO_NOISE

TIMED_DAYS = 2
"""So many are simulated, to learn how long passengers take from the door to the sensors."""


def fit_demands(
    study: Study, observed: Sequence[Counts], mode: str, seed: int, progress: Progress
) -> list[DemandFit]:
    """Fit once as if people were counted at the door, simulate how long they really take, and fit again."""
    catchments = [] if mode == "assume" else find_catchments(study, observed)
    has_occupancy = any(counts.measure == "occupancy" for counts in observed)
    if mode == "fit" and not catchments and not has_occupancy:
        stages = some(stage.id for stage in study.terminal.queue_stages)
        raise InputError(
            f"Demand can be fitted only from occupancy, or from the throughput of every facility in a "
            f"stage ({stages}) that a zone may use.",
            Message("Add those counts, or drop {}.", Setting("demand", "fit")),
        )
    catchments = [catchment for catchment in catchments if mode == "fit" or calls_for_fit(study, catchment)]
    if not catchments:
        return []
    progress("Fitting demand", 0, 2)
    rough = by_zone([fit_demand(study, catchment, np.zeros(1), is_rough=True) for catchment in catchments])
    progress("Fitting demand", 1, 2)
    days = [cells_on(observed, date) for date in _typical_dates(study, observed)]
    simulators = [day.simulator for day in sample_of(study, observed, days, rough, NO_NOISE).stretches]
    runs = [(simulator, simulator.run(prior_mean(simulator.actions), seed)) for simulator in simulators]
    fits = [fit_demand(study, catchment, lags_s(catchment, runs)) for catchment in catchments]
    progress("Fitting demand", 2, 2)
    return fits


def _typical_dates(study: Study, observed: Sequence[Counts]) -> list[np.datetime64]:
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
    for _ in range(min(TIMED_DAYS, len(usable))):
        distances = np.linalg.norm(profiles + profiles[chosen].sum(axis=0), axis=1)
        distances[chosen] = np.inf
        chosen.append(int(distances.round(6).argmin()))  # of equals the earlier, whatever the last digits
    return sorted(all_dates[usable][chosen])


def _has_passengers(study: Study, observed: Sequence[Counts], date: np.datetime64) -> bool:
    return bool(study.during([span_of(cells_on(observed, date))]).flights)
