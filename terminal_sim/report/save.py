"""The files that each command leaves in its folder."""

import json
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from terminal_sim import files
from terminal_sim.behaviour import reward_file
from terminal_sim.files import PathLike
from terminal_sim.fitting.fit import fit_files
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.paper.comparison import Experiment
from terminal_sim.planning.run import Run
from terminal_sim.planning.whatif import WHOLE, WhatIf
from terminal_sim.report.findings import Result
from terminal_sim.study.clock import local_time
from terminal_sim.study.counts import MEASURES, long_table
from terminal_sim.study.study import Study

if TYPE_CHECKING:
    from terminal_sim.paper.demo import Demo

SUMMARY_FORMAT = 1

type Files = Iterator[tuple[str, str | bytes]]


def save(result: Result, folder: PathLike, *, overwrite: bool = False) -> Path:
    """Write a result's files into a folder, which must be new or empty unless `overwrite` is set.

    Overwriting replaces files of the same name, and deletes nothing.
    """
    files.require_free(Path(folder), overwrite=overwrite)
    for name, content in _files(result):
        files.write(Path(folder) / name, content)
    if not isinstance(result, Run):
        from terminal_sim.report.page import page  # matplotlib is slow to import, and a run needs none

        files.write(Path(folder) / "report.html", page(result))
    return Path(folder)


def _files(result: Result) -> Files:
    if isinstance(result, Run):
        return _run_files(result)
    if isinstance(result, Calibration):
        return _calibration_files(result)
    if isinstance(result, Experiment):
        return _experiment_files(result)
    return _whatif_files(result) if isinstance(result, WhatIf) else _demo_files(result)


def _run_files(run: Run) -> Files:
    for measure in MEASURES:
        yield f"{measure}.csv", _csv(run.mean.to_frame(measure))
    yield "rewards.csv", _csv(run.rewards)
    yield _summary(
        "run", run.study, _made_by([run]) | {"scenario": run.scenario.name} | run.totals, run.notices
    )


def _calibration_files(calibration: Calibration) -> Files:
    yield from fit_files(calibration.fit).items()
    yield "rewards.csv", _csv(reward_file.to_frame(calibration.fit.central))
    yield "history.csv", _csv(calibration.history)
    yield "behaviour.csv", _csv(calibration.behaviour)
    yield "out_of_reach.csv", _csv(calibration.out_of_reach)
    figures = {
        "inputs": {f"observed {n}": counts.sha256 for n, counts in enumerate(calibration.observed, 1)},
        "interval_min": calibration.observed[0].grid.step_s / 60,
        "simulations": calibration.simulations,
        "delta_q": calibration.delta_q,
        "noise_floor": calibration.noise_floor,
        "held_out": calibration.held_out
        and {
            name: getattr(calibration.held_out, name) for name in ("delta_q", "noise_floor", "prior_delta_q")
        },
        "out_of_reach": sorted(set(calibration.out_of_reach["area"])),
        "demand": [
            {"zones": one.catchment.zones, "per_seat": one.per_seat, "wape": one.wape}
            | dict(one.demand.error)
            for one in calibration.demand_fits
        ],
    }
    yield _summary("calibrate", calibration.study, calibration.settings | figures, calibration.notices)


def _whatif_files(whatif: WhatIf) -> Files:
    for name, run in whatif.runs.items():
        yield from _inside(name, _run_files(run))
    yield "comparison.csv", _csv(whatif.comparison)
    scenarios = {name: whatif.figures(name).loc[WHOLE].to_dict("index") for name in whatif.scenarios}
    figures = _made_by(list(whatif.runs.values())) | {"scenarios": scenarios}
    yield _summary("whatif", whatif.baseline.study, figures, whatif.notices)


def _demo_files(demo: "Demo") -> Files:
    counts = demo.calibration.observed[0]
    yield "observed.csv", _csv(counts.to_frame())
    yield from _inside("fit", _calibration_files(demo.calibration))
    yield from _inside("whatif", _whatif_files(demo.prediction))
    figures = {
        "seed": demo.seed,
        "budget": demo.calibration.settings["budget"],
        "interval_min": counts.grid.step_s / 60,
        "synthetic": True,
        "delta_q": demo.delta_q,
        "noise_floor": demo.noise_floor,
        "whatif_error": demo.errors.to_dict("index"),
        "whatif_error_ratio": demo.error_ratio,
    }
    yield _summary("demo", demo.calibration.study, figures, ())


def _experiment_files(experiment: Experiment) -> Files:
    yield "scores.csv", _csv(experiment.scores)
    yield "table2.csv", _csv(experiment.table_2)
    yield "figure4.csv", _csv(experiment.figure_4)
    areas = tuple(experiment.study.terminal.area_index)
    densities = {
        key: long_table(experiment.grid, areas, "occupancy", one) for key, one in experiment.occupancy.items()
    }
    yield "figures6to8.csv", _csv(pd.concat(densities, names=["model", "scenario"]).reset_index(level=[0, 1]))
    delta_q = experiment.table_2.pivot(index="scenario", columns="model", values="delta_q").to_dict()
    figures = {"interval_min": experiment.grid.step_s / 60, "synthetic": True, "delta_q": delta_q}
    yield _summary("paper", experiment.study, experiment.settings | figures, ())


def _inside(folder: str, contents: Files) -> Files:
    return ((f"{folder}/{name}", content) for name, content in contents)


def _made_by(runs: list[Run]) -> dict[str, Any]:
    scenarios = {f"scenario {run.scenario.name}": run.scenario.sha256 for run in runs if run.scenario.sha256}
    preferences = runs[0].preferences
    return runs[0].settings | {"preferences": preferences.source, "inputs": preferences.inputs | scenarios}


def _summary(
    command: str, study: Study, figures: dict[str, Any], notices: tuple[str, ...]
) -> tuple[str, str]:
    summary = {
        "format": SUMMARY_FORMAT,
        "command": command,
        "versions": {name: version(name) for name in ("terminal-sim", "numpy", "numba", "mesa", "torch")},
        "terminal": study.terminal.name,
        "period": [
            local_time(moment, study.terminal.timezone).isoformat() for moment in (study.start_s, study.end_s)
        ],
        **figures,
        "inputs": study.inputs | figures.get("inputs", {}),
        "notices": notices,
    }
    return "summary.json", json.dumps(summary, indent=1, ensure_ascii=False) + "\n"


def _csv(table: pd.DataFrame) -> str:
    if "time" in table:
        codes, times = pd.factorize(table["time"])
        table = table.assign(time=pd.Index([time.isoformat() for time in times])[codes])
    return table.to_csv(index=False, float_format="%.7g", lineterminator="\n")
