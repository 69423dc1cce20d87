"""summary.json: what made a result, and its headline figures."""

import json
import math
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from terminal_sim.behaviour.fit import Fit
from terminal_sim.domain.clock import local_time
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.study import Study
from terminal_sim.experiments.comparison import Experiment
from terminal_sim.experiments.demo_outcome import Demo
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.planning.answer import Answer
from terminal_sim.planning.check import Checked
from terminal_sim.planning.plan import Plan
from terminal_sim.planning.run import Run
from terminal_sim.planning.validate import Validation
from terminal_sim.planning.whatif import WHOLE, WhatIf
from terminal_sim.report import whatif_options
from terminal_sim.report.findings import Result, answer_report_of

FORMAT = 1


def summary(result: Result) -> str:
    command, study, figures = _described(result)
    zone = study.terminal.timezone
    document = {
        "format": FORMAT,
        "command": command,
        "versions": {name: version(name) for name in ("terminal-sim", "numpy", "numba", "mesa", "torch")},
        "terminal": study.terminal.name,
        "period": [local_time(moment, zone).isoformat() for moment in (study.start_s, study.end_s)],
        "chosen_days": [day and day.isoformat() for day in study.chosen_days],
        **figures,
        "inputs": study.inputs | figures.get("inputs", {}),
        "notices": result.notices,
    }
    return json.dumps(_without_nan(document), indent=1, ensure_ascii=False, default=np.generic.item) + "\n"


def _without_nan(value: Any) -> Any:
    """Returns a document with None for each NaN, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and math.isnan(value) else value


def origin(result: Result) -> tuple[str, list[str]]:
    """Return the command that makes such a result, and the fingerprints of this one's inputs."""
    command, study, figures = _described(result)
    return command, [*study.inputs.values(), *figures.get("inputs", {}).values()]


def _described(result: Result) -> tuple[str, Study, dict[str, Any]]:
    match result:
        case Checked():
            return "check", result.study, {"inputs": _hashes(result.observed)}
        case Run():
            return (
                "run",
                result.study,
                _made_by([result]) | {"scenario": result.scenario.name} | result.totals,
            )
        case Calibration():
            return "calibrate", result.study, result.settings | _of_calibration(result)
        case Validation():
            preferences = result.preferences
            made_by = {
                "preferences": preferences.source,
                "verdict": _verdict(preferences.fit),
                "inputs": preferences.inputs | _hashes(result.observed),
            }
            return "validate", result.study, result.settings | made_by | {"accuracy": _rows(result.accuracy)}
        case WhatIf():
            return "whatif", result.baseline.study, _of_whatif(result)
        case Plan():
            return "plan", result.run.study, _made_by([result.run]) | result.settings | _of_plan(result)
        case Answer():
            return result.command, result.study, _of_answer(result)
        case Experiment():
            delta_q = result.table_2.pivot(index="scenario", columns="model", values="delta_q").to_dict()
            figures = {"interval_min": result.bins.step_s / 60, "synthetic": True, "delta_q": delta_q}
            return "paper", result.study, result.settings | figures
        case Demo():
            return "demo", result.calibration.study, _of_demo(result)


def _of_whatif(whatif: WhatIf) -> dict[str, Any]:
    figures = _made_by(list(whatif.runs.values()))
    if ranking := whatif.ranking:
        figures |= whatif_options.figures(ranking)
        if ranking.base.changes:
            figures["inputs"][f"base {ranking.base.name}"] = ranking.base.sha256
    scenarios = {name: whatif.figures(name).loc[WHOLE].to_dict("index") for name in whatif.scenarios}
    return figures | {"scenarios": scenarios}


def _of_answer(answer: Answer) -> dict[str, Any]:
    preferences = answer.preferences
    scenarios = {f"scenario {own.name}": own.sha256 for own in answer.scenarios if own.sha256}
    made_by = {
        "preferences": preferences.source,
        "verdict": _verdict(preferences.fit),
        "inputs": preferences.inputs | scenarios | _hashes(answer.observed),
    }
    return answer.settings | made_by | answer_report_of(answer).figures()


def _of_calibration(calibration: Calibration) -> dict[str, Any]:
    held_out = None
    if calibration.held_out:
        names = ("delta_q", "noise_floor", "prior_delta_q")
        held_out = {name: getattr(calibration.held_out, name) for name in names}
    return {
        "inputs": _hashes(calibration.observed),
        "interval_min": calibration.observed[0].bins.step_s / 60,
        "simulations": calibration.simulations,
        "delta_q": calibration.delta_q,
        "noise_floor": calibration.noise_floor,
        "verdict": _verdict(calibration.fit),
        "held_out": held_out,
        "accuracy": _rows(calibration.accuracy),
        "out_of_reach": sorted(set(calibration.out_of_reach["area"])),
        "demand": [
            {"zones": fitted.catchment.zones, "per_seat": fitted.per_seat, "wape": fitted.wape}
            | dict(fitted.demand.error)
            for fitted in calibration.demand_fits
        ],
        "demand_factors": _rows(calibration.demand_factors),
        "service_times": _rows(calibration.service_times),
        "pace_errors_min": _rows(calibration.pace_fit.errors.reset_index()) if calibration.pace_fit else [],
        "sensor_errors": _rows(calibration.sensors),
        "checks": _rows(calibration.checks),
        "members": {"drawn": calibration.members_drawn, "kept": len(calibration.fit.ensemble)},
        "diffusion": calibration.network and calibration.network._asdict(),
    }


def _of_plan(plan: Plan) -> dict[str, Any]:
    terminal = plan.run.study.terminal
    rules = _rows(plan.rules)
    targets = {
        kind: terminal.standard(kind).model_dump(include={"target_min", "target_share"})
        for kind in plan.settings["kinds"]
    }
    chosen = next(rule for rule in rules if rule["is_chosen"])
    figures = {name: value for name, value in chosen.items() if name != "is_chosen"}
    figures["inputs"] = _made_by([plan.run])["inputs"] | plan.inputs
    if comparison := plan.comparison:
        figures["beside_today"] = _rows(comparison.outcomes)
        for name, roster in (("roster", comparison.roster), ("roster_today", comparison.roster_today)):
            if roster:
                figures[name] = {"cost": roster.cost, "bound": roster.bound, "by_kind": _rows(roster.by_kind)}
    return {"scenario": plan.run.scenario.name, "targets": targets, **figures, "rules": rules}


def _of_demo(demo: Demo) -> dict[str, Any]:
    return {
        "seed": demo.seed,
        "budget": demo.calibration.settings["budget"],
        "interval_min": demo.calibration.observed[0].bins.step_s / 60,
        "synthetic": True,
        "delta_q": demo.delta_q,
        "noise_floor": demo.noise_floor,
        "whatif_error": demo.errors.to_dict("index"),
        "whatif_error_ratio": demo.error_ratio,
    }


def _made_by(runs: list[Run]) -> dict[str, Any]:
    scenarios = {f"scenario {run.scenario.name}": run.scenario.sha256 for run in runs if run.scenario.sha256}
    preferences = runs[0].preferences
    return runs[0].settings | {
        "preferences": preferences.source,
        "verdict": _verdict(preferences.fit),
        "inputs": preferences.inputs | scenarios,
    }


def _verdict(fit: Fit | None) -> str | None:
    """Return how the fit went, in a word or a few. It is None without a fit."""
    return fit.status if fit else None


def _hashes(observed: tuple[Counts, ...]) -> dict[str, str]:
    hashes = {}
    for number, file in enumerate(dict.fromkeys(file for counts in observed for file in counts.files), 1):
        hashes[f"observed {number}"] = file.sha256
        if file.profile_sha256:
            hashes[f"observed {number} profile"] = file.profile_sha256
    return hashes


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Returns a table's rows, with None for NaN, which JSON lacks."""
    return json.loads(table.to_json(orient="records"))
