"""From counts to a fit: demand first, by its expectation; then preferences, by search."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

import calibration
from terminal_sim.behaviour.prior import prior_mean, sample_prior
from terminal_sim.behaviour.rewards import Actions, RewardTable, actions_of
from terminal_sim.errors import InputError, choices, require_range, some
from terminal_sim.fitting import demand as demand_fit
from terminal_sim.fitting.catchments import calls_for_fit, find_catchments
from terminal_sim.fitting.fit import Fit
from terminal_sim.fitting.outcome import Calibration, DemandFit
from terminal_sim.fitting.problem import importance_of, terminal_problem
from terminal_sim.fitting.sample import Day, sample_days, typical_dates
from terminal_sim.results.intervals import interval_90
from terminal_sim.results.visits import shares
from terminal_sim.study.counts import Counts
from terminal_sim.study.study import Study
from terminal_sim.workers import Progress, in_parallel, quiet, require_seed_and_workers

LEAST_BUDGET, MOST_BUDGET = 50, 100_000
PILOT_RUNS = 50
DESCRIBING_RUNS = 24


def calibrate(
    study: Study,
    observed: Counts | Sequence[Counts],
    *,
    budget: int = 1000,
    method: str = "dparmg",
    days: int = 2,
    demand: Literal["auto", "fit", "assume"] = "auto",
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = quiet,
) -> Calibration:
    """Learn passengers' preferences, and where the counts allow it their numbers, from counts alone.

    Args:
        study: The terminal and flights at the time of the counts.
        observed: From `read_counts`.
        budget: Simulations to spend. Each runs one candidate once on the sample of days.
        method: `dparmg`, or `dparmg-paper` for the paper's Algorithm 1.
        days: The size of that sample. The demand fit uses every day.
        demand: `auto` fits it from the throughput of a whole stage, unless that covers a single day
            whose total agrees with the terminal file. `fit` and `assume` insist.
        seed: Decides every draw.
        workers: Threads; by default one for each core. The result does not depend on it.
        progress: Told the task, how much of it is done, and its size.
    """
    require_range("--budget", budget, LEAST_BUDGET, MOST_BUDGET)
    require_range("--days", days, 1, 366)
    require_seed_and_workers(seed, workers)
    if method not in calibration.METHODS:
        raise InputError(f"--method cannot be '{method}'. {choices('', calibration.METHODS)}")
    observed = (observed,) if isinstance(observed, Counts) else tuple(observed)
    if not observed:
        raise InputError("There are no counts to fit. Pass --observed.")
    revealed = (opening for counts in observed for opening in counts.openings(study.terminal))
    as_counted = replace(study, openings=(*revealed, *study.openings))
    actions, rng = actions_of(study.layout), np.random.default_rng(seed)
    dates = typical_dates(study, observed, days)

    demand_fits = _fit_demand(as_counted, observed, dates, demand, int(rng.integers(2**32)), progress)
    errors: dict[Counts, dict] = {}
    for one in demand_fits:
        errors.setdefault(one.catchment.counts, {}).update(one.area_errors)
    fitted_demand = dict(demand_fit.by_zone(demand_fits))
    sample = sample_days(as_counted, observed, dates, fitted_demand, errors)

    def show(spent: int) -> None:
        progress("Learning preferences", spent, budget)

    spent = bool(demand_fits) + (pilot_runs := min(PILOT_RUNS, budget // 10))
    show(0)
    reads, before = _survey(sample, _tables(actions, sample_prior(actions, rng, pilot_runs)), rng, workers)
    if not reads.any():
        raise InputError(
            "No passenger has a choice to make during the counts. Check the seats and the hours."
        )
    result = calibration.calibrate(
        terminal_problem(sample, importance_of(actions, reads), workers),
        method=method,
        budget=budget - spent,
        seed=int(rng.integers(2**32)),
        progress=lambda searched: show(spent + searched),
    )
    central = RewardTable.from_parameters(actions, result.central)
    fit = Fit(central, tuple(_tables(actions, result.ensemble)), study.terminal.behaviour, fitted_demand)

    progress("Describing the fit", 0, 1)
    _, after = _survey(
        sample, [fit.ensemble[n % len(fit.ensemble)] for n in range(DESCRIBING_RUNS)], rng, workers
    )
    progress("Describing the fit", 1, 1)
    parts = [sheet.counts for day in sample for sheet in day.sheets]
    means = np.split(result.simulated, np.cumsum([part.values.size for part in parts])[:-1])
    return Calibration(
        fit=fit,
        history=pd.DataFrame(
            [(spent + n, dq) for n, dq in result.history], columns=["simulations", "delta_q"]
        ),
        noise_floor=result.noise_floor,
        behaviour=_intervals(after).join(_intervals(before).add_prefix("prior_")).reset_index(),
        notices=(*study.notices, *(notice for counts in observed for notice in counts.notices)),
        study=study,
        observed=observed,
        compared=[(part, mean.reshape(part.values.shape)) for part, mean in zip(parts, means, strict=True)],
        demand_fits=demand_fits,
        settings={"method": method, "budget": budget, "seed": seed, "days": [str(date) for date in dates]},
    )


def _fit_demand(
    study: Study,
    observed: Sequence[Counts],
    dates: list[np.datetime64],
    mode: str,
    seed: int,
    progress: Progress,
) -> list[DemandFit]:
    """Fit once as if people were counted at the door, simulate how long they really take, and fit again."""
    if mode not in ("auto", "fit", "assume"):
        raise InputError(f"--demand must be auto, fit or assume, not '{mode}'.")
    catchments = [] if mode == "assume" else find_catchments(study, observed)
    if mode == "fit" and not catchments:
        stages = some(stage.id for stage in study.terminal.stages[:-1])
        raise InputError(
            f"Demand can be fitted only from the throughput of every facility in a stage ({stages}) "
            "that a zone may use. Add those counts, or drop --demand fit."
        )
    catchments = [one for one in catchments if mode == "fit" or calls_for_fit(study, one)]
    if not catchments:
        return []
    progress("Fitting demand", 0, 2)
    rough = demand_fit.by_zone([demand_fit.fit_demand(study, one, np.zeros(1)) for one in catchments])
    progress("Fitting demand", 1, 2)
    simulators = [day.simulator for day in sample_days(study, observed, dates, rough, {})]
    runs = [(simulator, simulator.run(prior_mean(simulator.actions), seed)) for simulator in simulators]
    fits = [demand_fit.fit_demand(study, one, demand_fit.lags_s(one, runs)) for one in catchments]
    progress("Fitting demand", 2, 2)
    return fits


def _tables(actions: Actions, parameters: np.ndarray) -> list[RewardTable]:
    return [RewardTable.from_parameters(actions, row) for row in parameters]


def _survey(
    sample: Sequence[Day], tables: Sequence[RewardTable], rng: np.random.Generator, workers: int | None
) -> tuple[np.ndarray, pd.DataFrame]:
    """Run each table once. Returns how often each reward row was read, and each run's behaviour."""

    def run(task: tuple[RewardTable, int]) -> tuple[np.ndarray, pd.Series]:
        worlds = [day.simulator.run(*task) for day in sample]
        by_day = pd.DataFrame([shares(sample[0].simulator.study.terminal, world) for world in worlds])
        return np.sum([world.outlook.rewards["reads"] for world in worlds], axis=0), by_day.mean()

    tasks = zip(tables, rng.integers(2**32, size=len(tables)).tolist(), strict=True)
    reads, behaviour = zip(*in_parallel(run, tasks, workers), strict=True)
    return np.sum(reads, axis=0), pd.DataFrame(behaviour)


def _intervals(runs: pd.DataFrame) -> pd.DataFrame:
    low, high = interval_90(runs.to_numpy())
    index = pd.MultiIndex.from_arrays(
        [[key[0] for key in runs], [key[1] for key in runs]], names=["kind", "facility"]
    )
    return pd.DataFrame({"share": runs.mean().to_numpy(), "low": low, "high": high}, index=index)
