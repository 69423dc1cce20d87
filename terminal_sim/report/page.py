"""report.html: one page that needs nothing else."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from terminal_sim.domain.clock import span_in_words
from terminal_sim.domain.study import Study
from terminal_sim.experiments.comparison import Experiment
from terminal_sim.experiments.demo_outcome import Demo
from terminal_sim.fitting.accuracy import Forecast
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.planning.answer import Answer
from terminal_sim.planning.check import Checked
from terminal_sim.planning.plan import Plan
from terminal_sim.planning.run import Run
from terminal_sim.planning.validate import Validation
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report import (
    accuracy_findings,
    accuracy_plots,
    arrivals_tables,
    connections,
    fit_plots,
    paper_report,
    plan_findings,
    plan_plots,
    plan_roster,
    run_tables,
    sensor_findings,
    whatif_findings,
    whatif_options,
    whatif_plots,
)
from terminal_sim.report.basis import basis
from terminal_sim.report.drawing import data_address
from terminal_sim.report.findings import findings, notes
from terminal_sim.report.floor_plan.drawing import floor_plan
from terminal_sim.report.presentation import Picture, Section, presentation_of
from terminal_sim.report.words import ReportTable

MOST_PLOTS = 6
MOST_STRETCHES = 25
SECTIONS = ("checked", "paper", "plan", "whatif", "errors", "accuracy", "fit", "sections")

_templates = Environment(
    loader=PackageLoader("terminal_sim.report"), autoescape=True, undefined=StrictUndefined
)


def page(result: Checked | Calibration | Validation | WhatIf | Plan | Answer | Experiment | Demo) -> str:
    match result:
        case Checked():
            parts = _frame("What was understood", result.study)
            parts["checked"] = {
                "plot": data_address(floor_plan(result.study.terminal)),
                "lines": result.lines,
            }
        case Calibration():
            parts = _frame("Calibration", result.study)
            parts["accuracy"] = _accuracy(result.forecasts, result.accuracy)
            parts["fit"] = _fit(result, result.noise_floor, None)
        case Validation():
            parts = _frame("Forecast against counts", result.study)
            parts["accuracy"] = _accuracy(result.forecasts, result.accuracy)
        case WhatIf():
            run = result.baseline
            parts = _frame("What if", run.study)
            parts["whatif"] = _whatif(result, None)
            if ranking := result.ranking:
                parts["sections"] = whatif_options.sections(ranking, whatif_plots.cost_and_service(ranking))
        case Plan():
            run = result.run
            title = "Opening plan" if result.is_met else "Opening plan that misses its target"
            parts = _frame(title, run.study)
            parts["sections"] = _beside_today(result)
            parts["plan"] = _plan(result)
        case Answer():
            presentation = presentation_of(result)
            parts = _frame(presentation.title, result.study)
            parts["sections"] = presentation.sections()
        case Experiment():
            parts = _frame("The DPARMG paper's experiment", result.study)
            parts["paper"] = paper_report.parts(result)
        case Demo():
            calibration = result.calibration
            parts = _frame("Demo", calibration.study)
            parts["fit"] = _fit(calibration, result.noise_floor, result.true_behaviour)
            parts["whatif"] = _whatif(result.prediction, result.truth)
            parts["errors"] = list(result.errors.itertuples())
    return _templates.get_template("report.html").render(
        parts, findings=findings(result), notices=notes(result), inputs=basis(result)
    )


def _frame(title: str, study: Study) -> dict[str, Any]:
    return {
        "title": f"{title}: {study.terminal.name}",
        "period": span_in_words(study.start_s, study.end_s, study.terminal.timezone),
        "assumptions": study.terminal.assumptions,
        "areas": [area for area in study.terminal.areas if area.name],
    } | dict.fromkeys(SECTIONS)


def _fit(calibration: Calibration, noise_floor: float, truth: pd.Series | None) -> dict[str, Any]:
    is_searched = calibration.settings["searched"]
    behaviour = calibration.behaviour.assign(is_a_choice=calibration.is_a_choice)
    return {
        "heat_maps": [fit_plots.heat_maps(*pair) for pair in calibration.compared[:MOST_PLOTS]],
        "progress": fit_plots.progress(calibration.history, noise_floor) if is_searched else None,
        "behaviour": fit_plots.behaviour(behaviour, truth) if len(behaviour) and is_searched else None,
        "demand": [fit_plots.demand(demand) for demand in calibration.demand_fits],
        "sensors": sensor_findings.table(calibration),
        "network": calibration.network,
        "has_truth": truth is not None,
        "out_of_reach": list(calibration.out_of_reach.head(MOST_STRETCHES).itertuples()),
        "stretches": len(calibration.out_of_reach),
    }


def _accuracy(forecasts: Sequence[Forecast], accuracy: pd.DataFrame) -> dict[str, Any] | None:
    plots = [
        accuracy_plots.first_week(forecast) for forecast in accuracy_findings.headline(forecasts)[:MOST_PLOTS]
    ]
    return {"table": accuracy_findings.table(accuracy), "plots": plots} if forecasts else None


def _whatif(whatif: WhatIf, truth: WhatIf | None) -> dict[str, Any]:
    def tables(name: str) -> list[ReportTable]:
        run = whatif.runs[name]
        return [
            whatif_findings.differences(whatif, name, truth),
            run_tables.by_capacity(run, whatif_findings.sensitivity_of(whatif, name)),
            run_tables.queues(run),
            *_of_arrivals(run),
            run_tables.crowding(run, whatif.baseline),
            connections.table(run, whatif.baseline),
            run_tables.missed(run),
        ]

    return {
        "replications": len(whatif.baseline.replications),
        "scenarios": [
            {
                "name": name,
                "description": whatif.runs[name].scenario.description,
                "plot": whatif_plots.over_time(whatif, name, truth),
                "tables": tables(name),
            }
            for name in whatif.scenarios
        ],
    }


def _of_arrivals(run: Run) -> list[ReportTable]:
    if not run.study.terminal.has_arrivals:
        return []
    return [arrivals_tables.belts(run), arrivals_tables.slowest_arrivals(run)]


def _beside_today(plan: Plan) -> list[Section]:
    comparison = plan.comparison
    if comparison is None:
        return []
    days = f"Each row is for the same {len(plan.run.replications)} simulated days."
    beside = Section("Beside today's hours", [days], tables=[plan_roster.outcomes(plan, comparison)])
    roster, today = comparison.roster, comparison.roster_today
    if roster is None or today is None:
        return [beside]
    picture = Picture(plan_plots.staff(roster, today, plan.slots), "The staff needed and at work over time")
    return [
        Section(
            "The roster", [plan_roster.rules_of_roster(plan)], [picture], [plan_roster.costs(roster, today)]
        ),
        beside,
        Section("The shifts", tables=[plan_roster.shifts(roster)]),
    ]


def _plan(plan: Plan) -> dict[str, Any]:
    run = plan.run
    outcome = [
        run_tables.queues(run),
        plan_findings.weak_hours(plan),
        *_of_arrivals(run),
        run_tables.crowding(run),
        connections.table(run),
        run_tables.missed(run),
    ]
    return plan.settings | {
        "servers": "desks, lanes and booths" if run.study.terminal.has_arrivals else "desks and lanes",
        "plot": plan_plots.servers(plan),
        "replications": len(run.replications),
        "outcome": outcome,
        "capacity": run_tables.by_capacity(run, plan.sensitivity),
        "rules": plan_findings.rules(plan),
    }
