"""The demand fits that a study's counts call for, before any search."""

from collections.abc import Sequence

import numpy as np

from calibration.errors import InputError, Message, Setting, some
from calibration.workers import Progress
from terminal_sim.behaviour.prior import prior_mean
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.study import Study
from terminal_sim.fitting.demand.catchments import calls_for_fit, find_catchments
from terminal_sim.fitting.demand.fit import by_zone, fit_demand, lags_s
from terminal_sim.fitting.demand.outcome import DemandFit
from terminal_sim.fitting.sample import sample_days
from terminal_sim.sensors.noise import NO_NOISE


def fit_demands(
    study: Study,
    observed: Sequence[Counts],
    dates: list[np.datetime64],
    mode: str,
    seed: int,
    progress: Progress,
) -> list[DemandFit]:
    """Fit once as if people were counted at the door, simulate how long they really take, and fit again."""
    catchments = [] if mode == "assume" else find_catchments(study, observed)
    if mode == "fit" and not catchments:
        stages = some(stage.id for stage in study.terminal.stages[:-1])
        raise InputError(
            f"Demand can be fitted only from the throughput of every facility in a stage ({stages}) "
            "that a zone may use.",
            Message("Add those counts, or drop {}.", Setting("demand", "fit")),
        )
    catchments = [catchment for catchment in catchments if mode == "fit" or calls_for_fit(study, catchment)]
    if not catchments:
        return []
    progress("Fitting demand", 0, 2)
    rough = by_zone([fit_demand(study, catchment, np.zeros(1), is_rough=True) for catchment in catchments])
    progress("Fitting demand", 1, 2)
    simulators = [day.simulator for day in sample_days(study, observed, dates, rough, NO_NOISE)]
    runs = [(simulator, simulator.run(prior_mean(simulator.actions), seed)) for simulator in simulators]
    fits = [fit_demand(study, catchment, lags_s(catchment, runs)) for catchment in catchments]
    progress("Fitting demand", 2, 2)
    return fits
