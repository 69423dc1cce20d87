"""The methods by name, and the one call that runs any of them."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from _plumbing.writing import PathLike, reserved
from calibration.cma_es import CovarianceAdaptation
from calibration.dparmg import ResidualDiffusion
from calibration.dparmg_paper import Algorithm1
from calibration.eki import EnsembleKalman
from calibration.log import Log
from calibration.problem import Problem
from calibration.random_search import RandomSearch
from calibration.result import Result
from calibration.search import LEAST_BUDGET, search
from calibration.searcher import Searcher

SEARCHERS: dict[str, Searcher] = {
    "dparmg": ResidualDiffusion(),
    "dparmg-paper": Algorithm1(),
    "cma": CovarianceAdaptation(),
    "eki": EnsembleKalman(),
    "random": RandomSearch(),
}
METHODS = tuple(SEARCHERS)


def calibrate(
    problem: Problem,
    *,
    method: str = "dparmg",
    budget: int = 1000,
    members: int = 100,
    latent_size: int | None = None,
    seed: int = 0,
    device: str = "cpu",
    log_folder: PathLike | None = None,
    inputs: Mapping[str, str] | None = None,
    progress: Callable[[int], None] = lambda spent: None,
) -> Result:
    """Search for parameters whose output is like the observations.

    Args:
        problem: The prior, the simulator and the observations.
        method: One of `METHODS`.
        budget: How many simulations to spend, checks included.
        members: The size of the ensemble.
        latent_size: The most dimensions to search. By default, what suits the method.
        seed: Decides every draw, the simulations' seeds too.
        device: `cpu` or `cuda`, for training and sampling the diffusion model.
        log_folder: Keeps each round on disk. The same call then continues a search that was stopped, and
            a larger budget extends one that finished. The result is that of an undisturbed search.
        inputs: By name, whatever else decides the simulator's outputs, such as its version. A log that
            was begun with other inputs, observations, prior, method or seed is refused with a ValueError.
        progress: Told how many simulations have been spent.

    Raises:
        Interrupted: On Ctrl-C, with the best so far.
        RuntimeError: If nearly all of 200 candidates in a row fail.
    """
    searcher = chosen(SEARCHERS, method, budget, latent_size).on(device)
    if members < 1:
        raise ValueError("members must be at least 1")
    if problem.held_out is not None and np.shape(problem.held_out) != np.shape(problem.observed):
        raise ValueError("held_out must have the shape of observed")
    if not problem._for_learning.any():
        raise ValueError("nothing was observed, or all of it is held out")
    transformed = problem._transformed(problem._observed[None])[0]
    if not np.isfinite(transformed[problem._seen]).all():
        raise ValueError("the observations, transformed, are not all finite. Mark a gap with NaN")
    identity = {
        **(inputs or {}),
        "method": method,
        "latent_size": str(latent_size),
        "seed": str(seed),
        "observed": digest(problem._observed, problem._for_learning),
        # Rounded, since the last digits may differ on another machine.
        "transform": f"{transformed[problem._seen].sum():.5g}",
    }
    with opened_log(log_folder, problem, identity) as log:
        return search(problem, searcher, log, budget=budget, members=members, seed=seed, progress=progress)


def chosen(searchers: Mapping[str, Searcher], method: str, budget: int, latent_size: int | None) -> Searcher:
    if method not in searchers:
        raise ValueError(f"unknown method {method!r}: use one of {', '.join(searchers)}")
    if budget < LEAST_BUDGET:
        raise ValueError(f"the budget must be at least {LEAST_BUDGET} simulations")
    if latent_size is not None and latent_size < 1:
        raise ValueError("latent_size must be at least 1")
    return replace(searchers[method], latent_size=latent_size) if latent_size else searchers[method]


@contextmanager
def opened_log(folder: PathLike | None, problem: Problem, identity: Mapping[str, str]) -> Iterator[Log]:
    prior = f"{np.abs(problem.prior(np.random.default_rng(0), 10)).sum():.5g}"
    with reserved(folder) as path:
        yield Log(path, {**identity, "prior": prior})


def digest(*arrays: np.ndarray) -> str:
    """Identifies arrays of numbers, with their shapes and gaps."""
    parts = (
        repr(np.shape(one)).encode() + np.nan_to_num(np.asarray(one, "<f8"), nan=-np.inf).tobytes()
        for one in arrays
    )
    return hashlib.sha256(b"".join(parts)).hexdigest()
