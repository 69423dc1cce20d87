"""The methods by name, and the one call that runs any of them."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from calibration.cma_es import CovarianceAdaptation
from calibration.dparmg import ResidualDiffusion
from calibration.dparmg_paper import Algorithm1
from calibration.eki import EnsembleKalman
from calibration.errors import InputError, Message, Setting, require_whole
from calibration.identity import identity_of
from calibration.log import Log
from calibration.problem import Problem
from calibration.random_search import RandomSearch
from calibration.result import Checkpoint, Result
from calibration.search import LEAST_BUDGET, search
from calibration.searcher import Searcher
from calibration.storage.writing import PathLike, reserved
from calibration.workers import Progress, quiet

SEARCHERS: dict[str, Searcher] = {
    "dparmg": ResidualDiffusion(),
    "dparmg-paper": Algorithm1(),
    "cma": CovarianceAdaptation(),
    "eki": EnsembleKalman(),
    "random": RandomSearch(),
}
"""The methods of searching, by name.

`calibrate` also takes a changed one, such as `dataclasses.replace(SEARCHERS["cma"], round_size=30)`.
"""
METHODS = tuple(SEARCHERS)
"""The names of the methods of searching."""


def calibrate(
    problem: Problem,
    *,
    method: str | Searcher = "dparmg",
    budget: int = 1000,
    members: int = 100,
    latent_size: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    log_folder: PathLike | None = None,
    inputs: Mapping[str, str | float] | None = None,
    log: Log | None = None,
    progress: Progress = quiet,
    watch: Callable[[Checkpoint], None] = lambda checkpoint: None,
) -> Result:
    """Search for parameters whose output is like the observations.

    Args:
        problem: The prior, the simulator and the observations.
        method: One of `METHODS`, or a `Searcher` with other settings or of your own.
        budget: How many simulations to spend, checks included.
        members: The size of the ensemble, if the method gives one.
        latent_size: The most dimensions to search. By default, what suits the method.
        seed: The number that decides every random draw, and the simulations' seeds too.
        device: `cpu` or `cuda`, for training and sampling the diffusion model.
        log_folder: Keeps each round on disk. The same call then continues a search that was stopped, and
            a larger budget extends one that finished. The result is that of an undisturbed search.
        inputs: By name, whatever else decides the simulator's outputs, such as its version, as text or
            a number. A log that was begun with other inputs, observations, prior, transform,
            importance, method or seed is refused with a ValueError.
        log: In place of `log_folder` and `inputs`, for a problem that depends on what its log has
            `settled`. The log's own identity then decides whether a search may be continued.
        progress: A function that is told the task, how many simulations have been spent, and the budget.
        watch: A function that is told each entry of the `history` but the last, as soon as it is known.

    Raises:
        Interrupted: Ctrl-C was pressed. The error holds the best result so far.
        RuntimeError: Nearly all of 200 candidates in a row have failed.
    """
    searcher = chosen(SEARCHERS, method, budget, latent_size, seed).on(device)
    require_whole(Setting("members"), members, 1, 10**6)
    if log is not None and (log_folder is not None or inputs is not None):
        raise InputError(
            Message("{} has a folder and inputs of its own.", Setting("log")),
            Message("Leave out {} and {}.", Setting("log_folder"), Setting("inputs")),
        )
    problem._require_observations()
    name = method if isinstance(method, str) else repr(method)
    settings = {"method": name, "latent_size": latent_size, "seed": seed}
    with reserved(log.folder if log else log_folder) as folder:
        return search(
            problem,
            searcher,
            log or Log(folder, identity_of(problem, settings, inputs)),
            budget=budget,
            members=members,
            seed=seed,
            progress=lambda spent: progress("Searching", spent, budget),
            watch=watch,
        )


def chosen(
    searchers: Mapping[str, Searcher], method: str | Searcher, budget: int, latent_size: int | None, seed: int
) -> Searcher:
    """Returns the method's searcher, and refuses settings that make no sense."""
    if isinstance(method, str) and method not in searchers:
        raise InputError(f"unknown method {method!r}.", f"Use one of {', '.join(searchers)}.")
    searcher = searchers[method] if isinstance(method, str) else method
    require_whole(Setting("budget"), budget, LEAST_BUDGET, 10**9)
    require_whole(Setting("seed"), seed, 0, 2**64)
    if latent_size is not None:
        require_whole(Setting("latent_size"), latent_size, 1, 10**9)
    return replace(searcher, latent_size=latent_size) if latent_size else searcher
