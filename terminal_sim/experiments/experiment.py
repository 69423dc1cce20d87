"""The DPARMG paper's experiment (section 7), over several seeds, with our default beside its methods."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from calibration import SEARCHERS, Log, Searcher
from calibration.errors import InputError, Message, Setting, require_whole
from calibration.storage.writing import PathLike, reserved, write, writing_to
from calibration.workers import Progress, Workers, in_parallel, quiet, require_seed_and_workers
from terminal_sim.behaviour.paper_rewards import paper_rewards
from terminal_sim.behaviour.rewards import RewardTable, actions_of
from terminal_sim.domain.study import Study
from terminal_sim.engine.random_streams import key_of
from terminal_sim.experiments import trajectories
from terminal_sim.experiments.cache import cached_result
from terminal_sim.experiments.comparison import MODELS, Experiment
from terminal_sim.experiments.evaluator import SCENARIOS, SCORING_RUNS, Evaluator, identity
from terminal_sim.experiments.irl import learn_from_trajectories
from terminal_sim.fitting.calibrate import calibrate_with
from terminal_sim.fitting.limits import LEAST_BUDGET, MOST_BUDGET
from terminal_sim.io import files
from terminal_sim.io.studies import load_study

FORMAT = 1
INDEX_FILE = "experiment.json"
SCORES_FILE = "scores.json"
STORED_SEED_KEY = "--seed"
"""Format 1 stores the seed under this key."""
FULL = (1000, 5, SCORING_RUNS)
QUICK = (200, 2, 3)
"""The budget, the number of seeds, and the runs that score a table."""

SEARCHES = {
    "M2": SEARCHERS["dparmg-paper"],
    "M3": replace(SEARCHERS["dparmg-paper"], latent_size=None),
    "M4": SEARCHERS["dparmg-paper"],
    "default": SEARCHERS["dparmg"],
}


def reproduce_paper(
    *,
    budget: int | None = None,
    seeds: int | None = None,
    quick: bool = False,
    seed: int = 0,
    log_folder: PathLike | None = None,
    overwrite: bool = False,
    workers: Workers = None,
    device: str = "cpu",
    progress: Progress = quiet,
) -> Experiment:
    """Fit M1 to M4 and the default to counts made from R* in the baseline, and score them in all scenarios.

    Args:
        budget: How many simulations each search may spend, by default 1,000.
        seeds: How often to repeat the experiment, each time with counts of its own. The default is 5.
        quick: Whether just to try it out, with a budget of 200, two seeds and rough scores.
        seed: The number that decides every random draw.
        log_folder: Keeps searches and scores on disk. The same call then continues an experiment that was
            stopped, and a larger budget or more seeds extend one that finished.
        overwrite: Discard a log that was begun with other inputs, instead of refusing it.
        workers: Threads, by default one a core; or a Dask scheduler's address. No result depends on it.
        device: `cpu` or `cuda`, for training and sampling the diffusion models.
        progress: A function that is told the task's name, how much of it is done, and its size.
    """
    usual_budget, usual_seeds, runs = QUICK if quick else FULL
    budget = usual_budget if budget is None else budget
    seeds = usual_seeds if seeds is None else seeds
    require_whole(Setting("budget"), budget, LEAST_BUDGET, MOST_BUDGET)
    require_whole(Setting("seeds"), seeds, 2, 1000)
    require_seed_and_workers(seed, workers)
    searchers = {model: searcher.on(device) for model, searcher in SEARCHES.items()}
    study = load_study("shuangliu")
    inputs = identity(study) | {STORED_SEED_KEY: str(seed)}
    truth = paper_rewards(actions_of(study.layout))
    scores = {}
    evaluators = [
        Evaluator(study, truth, int(key_of(seed, number)), workers, runs) for number in range(seeds)
    ]
    with reserved(log_folder) as folder:
        if folder:
            _begin(folder, inputs, [budget, seeds, runs], overwrite)
            _discard_later_seeds(folder, seeds)
        for done, (number, model) in enumerate(product(range(seeds), MODELS)):
            progress("Fitting and scoring the models", done, seeds * len(MODELS))
            own_folder = folder / f"seed-{number}-{model}" if folder else None
            own_seed = int(key_of(seed, number, "search")) >> 1
            scores[number, model] = cached_result(
                own_folder / SCORES_FILE if own_folder else None,
                inputs | {"format": FORMAT, "runs": runs, "budget": budget if model in SEARCHES else None},
                _Trial(evaluators[number], model, budget, own_seed, own_folder, searchers.get(model)).scores,
            )
    progress("Fitting and scoring the models", len(scores), len(scores))
    return _gathered(
        study, evaluators[0], scores, {"budget": budget, "seeds": seeds, "seed": seed, "runs": runs}
    )


@dataclass
class _Trial:
    """One model on one seed's counts."""

    evaluator: Evaluator
    model: str
    budget: int
    seed: int
    folder: Path | None
    searcher: Searcher | None
    """It is None for the truth and for M1, which need no search."""

    @property
    def study(self) -> Study:
        """M2's passengers learn without a hierarchy, in the search and after it."""
        study = self.evaluator.study
        learner = "flat" if self.model == "M2" else "maxq"
        behaviour = study.terminal.behaviour.model_copy(update={"learner": learner})
        terminal = study.terminal.model_copy(update={"behaviour": behaviour})
        return replace(study, layout=replace(study.layout, terminal=terminal))

    def fit(self) -> RewardTable:
        evaluator = self.evaluator
        if self.model == "M":
            return evaluator.truth
        if self.searcher is None:
            baseline = evaluator.simulator("baseline")
            return learn_from_trajectories(baseline, evaluator.truth, evaluator.counting_seed, self.seed)
        return calibrate_with(
            self.searcher,
            self.study,
            (evaluator.counts(evaluator.observe()),),
            budget=self.budget,
            method=self.model,
            hold_out=self.model == "default",
            seed=self.seed,
            log_folder=self.folder,
            overwrite=True,  # `_begin` has compared the inputs
            workers=evaluator.workers,
        ).fit.central

    def scores(self) -> dict[str, Any]:
        table = self.fit()
        return {scenario: self._score(table, scenario) for scenario in SCENARIOS}

    def _score(self, table: RewardTable, scenario: str) -> dict[str, Any]:
        evaluator = self.evaluator
        behaviour = self.study.terminal.behaviour
        runs = evaluator.run(table, scenario, behaviour)
        observed = evaluator.observe(scenario)
        reference = evaluator.simulator(scenario)
        own = evaluator.simulator(scenario, behaviour)
        agreement = partial(trajectories.agreement, reference, evaluator.truth, own, table)
        same, present = np.sum(
            list(in_parallel(agreement, evaluator.seeds[::3], evaluator.workers)), axis=0
        ).T
        return {
            "delta_q": float(np.linalg.norm(runs.occupancy - observed, axis=(1, 2)).mean()),
            "whatif_error": float(np.linalg.norm(runs.mean - evaluator.true[scenario].mean)),
            "accuracy": (same / np.maximum(1, present)).tolist(),
            "occupancy": runs.mean.round(2).tolist(),
        }


def _begin(folder: Path, inputs: dict[str, str], size: list[int], overwrite: bool) -> None:
    """Writes the index, unless the folder holds another experiment.

    Scores of another release are not refused, only made again.
    """
    path = folder / INDEX_FILE
    remedy = Message("Choose another folder, or pass {}.", Setting("overwrite", True))
    index = {"format": FORMAT, "inputs": inputs | {"version": ""}, "size": size}
    if path.exists() and not overwrite:
        try:
            stored = json.loads(files.read_bytes(path))
            is_same = (stored["format"], stored["inputs"]) == (FORMAT, index["inputs"])
            is_smaller = any(new < old for new, old in zip(size, stored["size"], strict=True))
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{path} is damaged.", remedy) from None
        if not is_same:
            raise InputError(
                Message(
                    "The experiment in {} was begun with another {} or terminal.", folder, Setting("seed")
                ),
                remedy,
            )
        if is_smaller:
            raise InputError(f"{folder} holds a larger experiment, with more seeds, budget or runs.", remedy)
    write(path, json.dumps(index, indent=1))


def _discard_later_seeds(folder: Path, seeds: int) -> None:
    """Delete the logs that an overwritten experiment had for further seeds, and no other files."""
    for trial in folder.glob("seed-*-*"):
        match = re.fullmatch(r"seed-(\d+)-(\w+)", trial.name)
        if match and int(match[1]) >= seeds and match[2] in MODELS:
            for pattern in (SCORES_FILE, *Log.FILES):
                for path in trial.glob(pattern):
                    with writing_to(path):
                        path.unlink()
            with suppress(OSError):
                trial.rmdir()


def _gathered(
    study: Study, first: Evaluator, scores: dict[tuple[int, str], dict[str, Any]], settings: dict[str, int]
) -> Experiment:
    rows = [
        {"seed": number, "model": model, "scenario": scenario, "delta_q": score["delta_q"]}
        | {"whatif_error": score["whatif_error"]}
        | {f"accuracy_{slice_}": share for slice_, share in enumerate(score["accuracy"], 1)}
        for (number, model), by_scenario in scores.items()
        for scenario, score in by_scenario.items()
    ]
    occupancy = {
        (model, scenario): np.mean(
            [scores[number, model][scenario]["occupancy"] for number in range(settings["seeds"])], axis=0
        )
        for model, scenario in product(MODELS, SCENARIOS)
    }
    return Experiment(pd.DataFrame(rows), occupancy, study, first.meter.bins, settings)
