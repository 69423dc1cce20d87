"""From counts to a fit: demand first, then any unknown paces, and then all the rest by one search."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Literal

import calibration
from calibration import SEARCHERS, Inference, Log, Searcher
from calibration.errors import InputError, Message, Setting, require_whole
from calibration.storage.writing import PathLike, reserved
from calibration.workers import Progress, Workers, quiet, require_seed_and_workers
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.errors import choices
from terminal_sim.domain.pairing import counts_for
from terminal_sim.domain.study import Study
from terminal_sim.fitting import limits
from terminal_sim.fitting.describing import Describer
from terminal_sim.fitting.outcome import Calibration, Interrupted
from terminal_sim.fitting.preparation import Options, Preparation, Purpose, prepare
from terminal_sim.fitting.problem import terminal_problem
from terminal_sim.fitting.resuming import identity_of, log_to_reuse, with_remedies
from terminal_sim.fitting.screening import SensorMode

LEAST_MEMBERS, MOST_MEMBERS, BUDGET_FOR_A_MEMBER = 30, 120, 8
"""So many members are drawn, and each is then checked against the counts by a run of its own."""


def calibrate(
    study: Study,
    observed: Counts | Sequence[Counts],
    *,
    budget: int = 3000,
    method: str = "dparmg",
    days: int = 2,
    demand: Literal["auto", "fit", "assume"] = "auto",
    sensors: SensorMode = "auto",
    reuse: PathLike | None = None,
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
        observed: What `read_counts` or `read_observed` returned.
        budget: How many simulations to spend. Each runs one candidate once on the sampled hours.
        method: `dparmg` or, to compare with it, `dparmg-paper`, `cma`, `eki` or `random`.
        days: On how many days to sample the hours that teach the most. The demand fit uses every day.
        demand: `auto` fits it from the throughput of a whole stage, unless that covers a single day whose
            total agrees with the terminal file, or else from occupancy that disagrees with that file. `fit`
            always fits it, and `assume` never does.
        sensors: `fit` makes each counted area's detection share, background and offset unknowns. `trust`
            takes the counts as true. `auto` makes unknowns of the errors that the counts show.
        reuse: The folder of an earlier calibration of the same study and days, or its `log_folder`. Its
            simulations then answer for these counts, and there is no search. `demand` and `sensors` must be
            as they were, and `budget`, `days` and `log_folder` are not used.
        seed: The number that decides every random draw.
        log_folder: A folder that keeps each round. The same call then continues a search that was stopped,
            and a larger budget extends one that finished. The fit is that of an undisturbed search.
        overwrite: Whether to discard a log that was begun with other inputs, instead of refusing it.
        workers: How many threads to use, by default one for each core, or a Dask scheduler's address. No
            result depends on it.
        device: `cpu` or `cuda`, for training and sampling the diffusion model.
        progress: A function that is told the task's name, how much of it is done, and its size.
        watch: A function that is told the simulations spent and ΔQ, for each row of the `history` but the
            last, as soon as they are known.

    Raises:
        Interrupted: Ctrl-C was pressed. The error holds the best calibration so far.
    """
    require_whole(Setting("days"), days, 1, 366)
    if method not in SEARCHERS:
        raise InputError(Message("{} cannot be '{}'.", Setting("method"), method), choices("", SEARCHERS))
    if demand not in ("auto", "fit", "assume"):
        raise InputError(Message("{} must be auto, fit or assume, not '{}'.", Setting("demand"), demand))
    if sensors not in ("auto", "fit", "trust"):
        raise InputError(Message("{} must be auto, fit or trust, not '{}'.", Setting("sensors"), sensors))
    observed = counts_for(study, observed)
    if not observed:
        raise InputError("There are no counts to fit.", Message("Pass {}.", Setting("observed")))
    if reuse is not None:
        options = Options(method, days, demand, sensors, seed)
        return _from_earlier_search(Path(reuse), study, observed, options, device, workers, progress)
    with reserved(log_folder):
        return calibrate_with(
            SEARCHERS[method].on(device),
            study,
            observed,
            budget=budget,
            method=method,
            days=days,
            demand=demand,
            sensors=sensors,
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
    sensors: SensorMode = "auto",
    hold_out: bool = True,
    seed: int = 0,
    log_folder: PathLike | None = None,
    overwrite: bool = False,
    workers: Workers = None,
    progress: Progress = quiet,
    watch: Callable[[int, float], None] = lambda simulations, delta_q: None,
) -> Calibration:
    """Does what `calibrate` does with any searcher, under the name `method`. It is for experiments."""
    require_whole(Setting("budget"), budget, limits.LEAST_BUDGET, limits.MOST_BUDGET)
    require_seed_and_workers(seed, workers)
    limits.require_few_enough_choices(study)
    options = Options(method, days, demand, sensors, seed)
    identity = identity_of(study, observed, asdict(options))
    with with_remedies():
        log = Log(Path(log_folder) if log_folder else None, identity, overwrite=overwrite)
    rewards: Literal["coefficients", "cells"] = "coefficients" if searcher.latent_size else "cells"
    prepared = prepare(study, observed, options, log.settled, rewards, workers, progress)
    problem = terminal_problem(prepared.sample, prepared.unknowns, workers, hold_out=hold_out)
    describer = Describer(study, observed, options, prepared, problem, workers, progress)
    if not prepared.needs_search:
        return describer.describe(_without_search(prepared, options), prepared.spent)
    limits.require_few_enough_counts(problem.observed.size, budget)
    if log.space is None:
        log.settled = prepared.settled.model_dump()
        if searcher.latent_size:
            log.begin(prepared.unknowns.autoencoder(prepared.pilots.reads.sum(axis=0), searcher.latent_size))
    spent = prepared.spent
    progress("Learning preferences", spent, budget)
    try:
        with with_remedies():
            result = calibration.calibrate(
                problem,
                method=searcher,
                device=searcher.device,
                log=log,
                budget=budget - spent,
                members=min(max(budget // BUDGET_FOR_A_MEMBER, LEAST_MEMBERS), MOST_MEMBERS),
                seed=options.seed_for(Purpose.SEARCH),
                progress=lambda _, searched, __: progress("Learning preferences", spent + searched, budget),
                watch=lambda check: watch(spent + check.simulations, check.delta_q),
            )
    except calibration.Interrupted as stop:
        raise Interrupted(describer.describe(stop.result, budget, is_finished=False)) from None
    return describer.describe(result, budget)


def _without_search(prepared: Preparation, options: Options) -> Inference:
    """Returns the prior as the answer, since the counts can tell nothing of preferences that play no part."""
    unknowns = prepared.unknowns
    ensemble = unknowns.prior(options.rng(Purpose.SEARCH), LEAST_MEMBERS)
    counted = prepared.sample.observed
    return Inference(ensemble, unknowns.defaults, lowest=counted, highest=counted, network=None)


def _from_earlier_search(
    folder: Path,
    study: Study,
    observed: tuple[Counts, ...],
    options: Options,
    device: str,
    workers: Workers,
    progress: Progress,
) -> Calibration:
    require_seed_and_workers(options.seed, workers)
    if options.method != "dparmg":
        cause = Message("{} works only with the default method.", Setting("reuse"))
        raise InputError(cause, Message("Leave out {}.", Setting("method")))
    log = log_to_reuse(folder, identity_of(study, observed, asdict(options)))
    prepared = prepare(study, observed, options, log.settled, "coefficients", workers, progress)
    if not prepared.is_as_settled:
        raise InputError(
            f"These counts give another demand or other closures than {folder} was simulated with.",
            Message("Leave out {}.", Setting("reuse")),
        )
    problem = terminal_problem(prepared.sample, prepared.unknowns, workers, hold_out=False)
    progress("Learning preferences", 0, 1)
    seed = options.seed_for(Purpose.SEARCH)
    answer = calibration.infer(problem, log, members=MOST_MEMBERS, seed=seed, device=device)
    progress("Learning preferences", 1, 1)
    return Describer(study, observed, options, prepared, problem, workers, progress).describe(
        answer, prepared.spent
    )
