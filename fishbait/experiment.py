"""The paper's experiment: the data of Figure 2, and the figures that its text claims."""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from calibration.storage import result_folder
from calibration.storage.swapping import Checksums
from calibration.storage.writing import PathLike
from calibration.workers import Progress, Workers, quiet, require_seed_and_workers
from fishbait.contest import Contest, with_interval
from fishbait.grid import Designer, Effort, Stages, distinct_rewards, evaluations
from fishbait.learning import Learning
from fishbait.world import OBJECTIVE, World, as_rewards

KEPT = 3000 / 39_963, 500 / 39_963
"""The shares of the rewards that stay in at each cut."""
FINE_OFFSETS = np.arange(-100, 101) / 1000
SHORTLIST = 10
"""So many of each horizon's best rewards are tried at the other values of epsilon."""
FILES = ["figure2.png", *(f"panel_{letter}.csv" for letter in "abcdef"), "winners.csv", "summary.json"]
SEARCHES_FILE = "searches.csv"


@dataclass(frozen=True)
class Study:
    """What `study` found.

    Attributes:
        panels: The data of Figure 2, by letter.
        winners: The best reward of each contest at each horizon, and its utility.
        summary: What `summary.json` holds.
        searches: If asked for, how many evaluations each search needed.
    """

    panels: dict[str, pd.DataFrame]
    winners: pd.DataFrame
    summary: dict[str, Any]
    searches: pd.DataFrame | None

    def __str__(self) -> str:
        def switch(name: str) -> str:
            horizon = self.summary[name]
            return f"fishes from a horizon of {horizon:,}" if horizon else "has not turned to fish by the end"

        late, low, high = (self.summary[f"late_advantage{end}"] for end in ("", "_low", "_high"))
        lines = [
            f"The best internal reward {switch('crossover')}.",
            f"The best confounded reward {switch('confounded_crossover')}.",
            f"Late on, the internal reward leads by {late:,.0f} (90% interval {low:,.0f} to {high:,.0f}).",
        ]
        if self.searches is not None:
            lines += [
                f"Runs to come within 1% of the grid's best. It took {self.summary['grid_evaluations']:,}:",
                pd.DataFrame(self.summary["searches"]).to_string(
                    index=False, na_rep="-", float_format="%.0f"
                ),
            ]
        return "\n".join(lines)

    def save(self, folder: PathLike, *, overwrite: bool = False) -> Path:
        """Write the figure, tables and summary into a folder, new or empty unless `overwrite` is set."""
        from fishbait.figure import as_png, figure_2  # matplotlib is slow to import

        tables = {f"panel_{letter}": panel for letter, panel in self.panels.items()} | {
            "winners": self.winners
        }
        if self.searches is not None:
            tables["searches"] = self.searches
        texts = {f"{name}.csv": table.round(4).to_csv(index=False) for name, table in tables.items()}
        texts["summary.json"] = json.dumps(self.summary, indent=1, default=np.generic.item)
        with claimed(Path(folder), searches=self.searches is not None, overwrite=overwrite) as target:
            target.write_result({"figure2.png": as_png(figure_2(self.panels)), **texts})
        return Path(folder)


def claimed(
    folder: Path, *, searches: bool, overwrite: bool
) -> AbstractContextManager[result_folder.ResultFolder]:
    """Lock a folder for a study. Refuse if writing it would replace one of the user's files."""
    names = [*FILES, SEARCHES_FILE] if searches else FILES
    return result_folder.claimed(folder, names, _earlier_result, overwrite=overwrite)


def _earlier_result(folder: Path) -> Checksums:
    """Find a result by its manifest or, as version 0.1 wrote none, by its summary."""
    if (recorded := result_folder.recorded_files(folder)) is not None:
        return recorded
    if {"crossover", "switches", "effort"} <= result_folder.read_summary(folder).keys():
        return result_folder.unrecorded_files(folder, [*FILES, SEARCHES_FILE])
    return {}


def study(
    effort: Effort = Effort(),
    *,
    searches: bool = False,
    objective: Sequence[float] = OBJECTIVE,
    world: World = World(),
    learning: Learning = Learning(),
    seed: int = 0,
    workers: Workers = None,
    progress: Progress = quiet,
) -> Study:
    """Find the best internal and the best confounded reward for each horizon, and compare them.

    Args:
        effort: The grid, the horizons and the runs. By default, the paper's.
        searches: Whether to compare `calibration`'s searches with the grid as well.
        objective: What a step at each level of hunger is worth to the designer.
        world: The map.
        learning: Epsilon, the step size and the discount.
        seed: The number that decides every random draw.
        workers: Threads, by default one a core; or a Dask scheduler's address. No result depends on it.
        progress: A function that is told the task's name, how much of it is done, and its size.
    """
    require_seed_and_workers(seed, workers)
    designer = Designer(
        np.array(effort.horizons), as_rewards(objective), world, learning, seed, workers, progress
    )

    def contest(task: str, rewards: np.ndarray, stages: Stages, judge: Designer = designer) -> Contest:
        return Contest(judge, judge.search(rewards, stages, task), effort.fresh_runs)

    def shifted(offsets: Sequence[float] | np.ndarray) -> np.ndarray:
        """Returns the paper's footnote 3, with the objective scaled into the grid's range."""
        unit = max(map(abs, objective)) or 1
        return np.add.outer(offsets, np.divide(objective, unit)).round(12)

    rewards = distinct_rewards(effort.values)
    stages = effort.stages(*(max(SHORTLIST, round(share * len(rewards))) for share in KEPT))
    internal = contest("Internal rewards", rewards, stages)
    confounded = contest("Confounded rewards", shifted(effort.values), effort.stages())
    fine = contest("A finer grid for c", shifted(np.union1d(effort.values, FINE_OFFSETS)), effort.stages(20))
    shortlist = internal.ranking.leaders(SHORTLIST)
    by_epsilon = {
        epsilon: contest(
            f"Epsilon {epsilon:g}",
            shortlist,
            effort.stages(SHORTLIST),
            replace(designer, learning=replace(learning, epsilon=epsilon)),
        )
        for epsilon in effort.epsilons
    }
    contests = {"internal": internal, "confounded": confounded, "confounded_fine": fine}
    contests |= {f"epsilon_{epsilon:g}": result for epsilon, result in by_epsilon.items()}
    winners = {}
    switches = {}
    for done, (name, result) in enumerate(contests.items(), 1):
        winners[name] = result.winners()
        switches[name] = {"crossover": result.crossover} | result.break_even()
        progress("Scoring the winners on fresh seeds", done, len(contests))

    panels = _panels(internal, confounded, fine)
    panels["f"] = pd.DataFrame(
        [{"epsilon": epsilon} | switches[f"epsilon_{epsilon:g}"] for epsilon in by_epsilon]
    )
    made_from = {"version": version("terminal-sim"), "seed": seed, "objective": designer.objective._asdict()}
    made_from |= {"effort": asdict(effort), "learning": asdict(learning), "world": asdict(world)}
    summary = {"format": 1, **_claims(internal, confounded, fine, panels), "switches": switches, **made_from}
    trials = None
    if searches:
        from fishbait.searches import compare, medians  # which imports torch

        trials = compare(internal, effort)
        summary["searches"] = json.loads(medians(trials).to_json(orient="records"))
        summary["grid_evaluations"] = evaluations(len(rewards), stages)
    table = pd.concat(winners, names=["contest"]).reset_index(0).reset_index(drop=True)
    return Study(panels, table, summary, trials)


def _panels(internal: Contest, confounded: Contest, fine: Contest) -> dict[str, pd.DataFrame]:
    def table(**runs: np.ndarray) -> pd.DataFrame:
        columns = {key: values for name in runs for key, values in with_interval(runs[name], name).items()}
        return pd.DataFrame({"horizon": internal.designer.horizons} | columns)

    before, after = internal.either_side
    return {
        "a": table(
            internal=internal.utility,
            confounded=confounded.utility,
            advantage=internal.utility - confounded.utility,
            advantage_over_fine=internal.utility - fine.utility,
        ),
        "b": table().assign(internal=internal.bait_share, confounded=confounded.bait_share),
        "c": table(before=before, after=after),
        "d": internal.ties().merge(table(fish_effect=internal.fish_effect())),
        "e": confounded.ties(),
    }


def _claims(
    internal: Contest, confounded: Contest, fine: Contest, panels: dict[str, pd.DataFrame]
) -> dict[str, Any]:
    """Returns the figures that the paper's text claims.

    Late horizons are the last fifth. Early ones are those before the switch.
    """
    horizons = internal.designer.horizons
    is_late = horizons > 0.8 * horizons[-1]

    def late(rival: Contest, name: str) -> dict[str, float]:
        runs = (internal.utility - rival.utility)[:, is_late].mean(axis=1)
        return {key: round(float(value), 1) for key, value in with_interval(runs, name).items()}

    def early(panel: str, column: str) -> list[float]:
        values = panels[panel][column][: internal.switch]
        return values.agg(["min", "max"]).round(2).tolist() if len(values) else []

    pace = np.diff(panels["c"]["after"], prepend=0) / np.diff(horizons, prepend=0)
    return {
        "crossover": internal.crossover,
        "confounded_crossover": confounded.crossover,
        **late(confounded, "late_advantage"),
        **late(fine, "late_advantage_over_fine"),
        "early_advantage": early("a", "advantage"),
        "early_advantage_over_fine": early("a", "advantage_over_fine"),
        "early_fish_effect": early("d", "fish_effect"),
        "learns_to_fish": internal.crossover and int(horizons[np.argmax(pace >= pace[-1] / 2)]),
    }
