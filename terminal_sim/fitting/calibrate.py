"""From counts to a fit: demand first, by its expectation; then preferences, by search."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

import calibration
from calibration import SEARCHERS, Log, Searcher
from calibration.errors import InputError, Message, Setting, require_whole
from calibration.storage.writing import PathLike, reserved
from calibration.workers import Progress, Workers, quiet, require_seed_and_workers
from terminal_sim.behaviour.fit import Fit
from terminal_sim.behaviour.verdict import Verdict
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.errors import choices
from terminal_sim.domain.pairing import counts_for
from terminal_sim.domain.study import Study
from terminal_sim.engine.candidate import Candidate
from terminal_sim.fitting import diagnostics
from terminal_sim.fitting.backtest import backtest, hold_out_weeks
from terminal_sim.fitting.before_search import fit_demands
from terminal_sim.fitting.demand.fit import by_zone, noise_of
from terminal_sim.fitting.demand.outcome import DemandFit
from terminal_sim.fitting.judging import compare, judge
from terminal_sim.fitting.outcome import Calibration, HeldOutTime, Interrupted
from terminal_sim.fitting.problem import by_sensor, held_out_span_s, terminal_problem
from terminal_sim.fitting.resuming import identity_of, with_remedies
from terminal_sim.fitting.sample import sample_days, typical_dates
from terminal_sim.fitting.unknowns import Unknowns

LEAST_BUDGET = 50
MOST_BUDGET = 100_000
PILOT_RUNS = 19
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
    log_folder: PathLike | None = None,
    overwrite: bool = False,
    workers: Workers = None,
    device: str = "cpu",
    progress: Progress = quiet,
    watch: Callable[[int, float], None] = lambda simulations, delta_q: None,
) -> Calibration:
    """Learn passengers' preferences, and where the counts allow it their numbers, from counts alone.

    Args:
        study: The terminal and flights at the time of the counts.
        observed: From `read_counts` or `read_observed`.
        budget: Simulations to spend. Each runs one candidate once on the sample of days.
        method: `dparmg`; or, to compare with it, `dparmg-paper`, `cma`, `eki` or `random`.
        days: The size of that sample. The demand fit uses every day.
        demand: `auto` fits it from the throughput of a whole stage, unless that covers a single day
            whose total agrees with the terminal file. `fit` and `assume` insist.
        seed: Decides every draw.
        log_folder: Keeps each round on disk. The same call then continues a search that was stopped, and
            a larger budget extends one that finished. The fit is that of an undisturbed search.
        overwrite: Discard a log that was begun with other inputs, instead of refusing it.
        workers: Threads, by default one a core; or a Dask scheduler's address. No result depends on it.
        device: `cpu` or `cuda`, for training and sampling the diffusion model.
        progress: Told the task, how much of it is done, and its size.
        watch: Told each row of the `history` but the last, as soon as it is known.

    Raises:
        Interrupted: On Ctrl-C, with the best so far.
    """
    require_whole(Setting("days"), days, 1, 366)
    if method not in SEARCHERS:
        raise InputError(Message("{} cannot be '{}'.", Setting("method"), method), choices("", SEARCHERS))
    if demand not in ("auto", "fit", "assume"):
        raise InputError(Message("{} must be auto, fit or assume, not '{}'.", Setting("demand"), demand))
    observed = counts_for(study, observed)
    if not observed:
        raise InputError("There are no counts to fit.", Message("Pass {}.", Setting("observed")))
    with reserved(log_folder):
        return calibrate_with(
            SEARCHERS[method].on(device),
            study,
            observed,
            budget=budget,
            method=method,
            days=days,
            demand=demand,
            seed=seed,
            log_folder=log_folder,
            overwrite=overwrite,
            workers=workers,
            progress=progress,
            watch=watch,
        )


def calibrate_with(
    searcher: Searcher,
    study: Study,
    observed: tuple[Counts, ...],
    *,
    budget: int,
    method: str,
    days: int = 2,
    demand: str = "auto",
    hold_out: bool = True,
    seed: int = 0,
    log_folder: PathLike | None = None,
    overwrite: bool = False,
    workers: Workers = None,
    progress: Progress = quiet,
    watch: Callable[[int, float], None] = lambda simulations, delta_q: None,
) -> Calibration:
    """Does what `calibrate` does with any searcher, under the name `method`. It is for experiments."""
    require_whole(Setting("budget"), budget, LEAST_BUDGET, MOST_BUDGET)
    require_seed_and_workers(seed, workers)
    unknowns = Unknowns.of(study)
    rng = np.random.default_rng(seed)
    options: dict[str, str | int] = {"method": method, "days": days, "demand": demand, "seed": seed}
    identity = identity_of(study, observed, unknowns, options)
    with with_remedies():
        log = Log(Path(log_folder) if log_folder else None, identity, overwrite=overwrite)
    revealed = (opening for counts in observed for opening in counts.openings(study.terminal))
    as_counted = replace(study, openings=(*revealed, *study.openings))
    weeks = hold_out_weeks(study, observed)
    demand_seed = int(rng.integers(2**32))
    sampled_days = log.settled.setdefault("days", list(map(str, typical_dates(study, weeks.earlier, days))))
    dates = list(map(np.datetime64, sampled_days))

    demand_fits = fit_demands(as_counted, observed, dates, demand, demand_seed, progress)
    searched_fits = demand_fits
    if weeks.later:  # the search must not see the weeks that test it, not even through demand
        mode = "assume" if demand == "assume" else "auto"  # a zone that only those weeks count is no error
        searched_fits = fit_demands(as_counted, weeks.earlier, dates, mode, demand_seed, progress)
    searched_demand = dict(by_zone(searched_fits))
    sample = sample_days(as_counted, weeks.earlier, dates, searched_demand, noise_of(searched_fits))

    progress("Learning preferences", 0, budget)
    spent = PILOT_RUNS + 1 if demand_fits else PILOT_RUNS  # the demand fit has run the sample once
    before = diagnostics.survey(
        sample, list(map(unknowns.decode, unknowns.prior(rng, PILOT_RUNS))), rng, workers
    )
    if not before.reads.any():
        raise InputError(
            "No passenger has a choice to make during the counts.", "Check the seats and the hours."
        )
    problem = terminal_problem(sample, unknowns, before.reads, workers, hold_out=hold_out)

    def describe(result: calibration.Result, *, is_finished: bool) -> Calibration:
        progress("Describing the fit", 0, 1)
        central, *ensemble = map(unknowns.decode, (result.central, *result.ensemble))
        after = diagnostics.survey(
            sample, [ensemble[n % len(ensemble)] for n in range(DESCRIBING_RUNS)], rng, workers
        )
        comparison = compare(problem, sample, result.central, unknowns.defaults, rng)
        progress("Describing the fit", 1, 1)
        out_of_reach = diagnostics.out_of_reach(
            by_sensor(sample, result.lowest), by_sensor(sample, result.highest)
        )
        verdict = judge(
            result,
            comparison,
            out_of_reach,
            demand_fits,
            simulations=spent + result.history[-1].simulations,
            budget=budget,
            was_stopped=not is_finished,
        )
        is_sound = len(ensemble) > 1 and verdict.can_determine
        held_out = None
        if result.held_out:
            held_out = HeldOutTime(*result.held_out, [held_out_span_s(day) for day in sample])
        tested = None
        if is_finished:
            tested = backtest(study, weeks, searched_demand, central, demand_seed, workers, progress)
        return Calibration(
            fit=_fit(study, observed, [central, *ensemble], demand_fits, verdict),
            verdict=verdict,
            history=pd.DataFrame(
                [(spent + n, dq) for n, dq in result.history], columns=["simulations", "delta_q"]
            ),
            noise_floor=result.noise_floor,
            behaviour=diagnostics.behaviour_table(study, observed, before, after, is_sound=is_sound),
            held_out=held_out,
            backtest=tested,
            out_of_reach=out_of_reach,
            notices=(
                *study.notices,
                *(notice for counts in observed for notice in counts.notices),
                *_skipped(result),
            ),
            study=study,
            observed=observed,
            compared=by_sensor(sample, result.simulated),
            demand_fits=demand_fits,
            kinds_without_long_queues=diagnostics.kinds_without_long_queues(unknowns.actions, after.reads),
            settings={"method": method, "budget": budget, "seed": seed, "sampled_days": sampled_days},
        )

    try:
        with with_remedies():
            result = calibration.calibrate(
                problem,
                method=searcher,
                device=searcher.device,
                log=log,
                budget=budget - spent,
                seed=int(rng.integers(2**32)),
                progress=lambda _, searched, __: progress("Learning preferences", spent + searched, budget),
                watch=lambda check: watch(spent + check.simulations, check.delta_q),
            )
    except calibration.Interrupted as stop:
        raise Interrupted(describe(stop.result, is_finished=False)) from None
    return describe(result, is_finished=True)


def _skipped(result: calibration.Result) -> list[str]:
    failures = result.failures
    if not failures:
        return []
    return [f"{len(failures)} simulations failed and were skipped. One reason: {failures[0].reason}"]


def _fit(
    study: Study,
    observed: Sequence[Counts],
    members: list[Candidate],
    demands: list[DemandFit],
    verdict: Verdict,
) -> Fit:
    """Returns the fit. The first member is its central estimate."""
    central, *ensemble = (member.rewards for member in members)
    service_s = {name: tuple(member.service_s[name] for member in members) for name in members[0].service_s}
    counted_s = (
        min(counts.bins.start_s for counts in observed),
        max(counts.bins.end_s for counts in observed),
    )
    demand = dict(by_zone(demands))
    noise = noise_of(demands)
    return Fit(
        central,
        tuple(ensemble),
        study.terminal.behaviour,
        demand,
        service_s,
        dict(noise.unscheduled),
        counted_s,
        verdict,
        share_errors=tuple(noise.shares),
    )
