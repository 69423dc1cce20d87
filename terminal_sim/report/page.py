"""report.html: one page that needs nothing else."""

from typing import TYPE_CHECKING, Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from terminal_sim.errors import some
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.paper.comparison import Experiment
from terminal_sim.planning.whatif import WHOLE, WhatIf
from terminal_sim.report import fit_plots, paper_report, whatif_plots
from terminal_sim.report.findings import findings, signed, wait_changes_min
from terminal_sim.study.clock import span_in_words
from terminal_sim.study.study import Study

if TYPE_CHECKING:
    from terminal_sim.paper.demo import Demo

MOST_HEAT_MAPS = 6
MOST_AREAS = 6
MOST_STRETCHES = 25
SOURCES = {
    "fit": "Fitted: passengers' preferences. Each replication takes another member of the fit's ensemble.",
    "prior": "Assumed: passengers' preferences, at the prior's mean. The intervals hold chance alone.",
    "paper": "Assumed: passengers' preferences, as the paper's R*. The intervals hold chance alone.",
    "file": "Assumed: passengers' preferences, from a rewards file. The intervals hold chance alone.",
}
ALWAYS_ASSUMED = (
    "Assumed: everything else in the terminal file, such as capacities, service times and distances."
)

_templates = Environment(
    loader=PackageLoader("terminal_sim.report"), autoescape=True, undefined=StrictUndefined
)


def page(result: "Calibration | WhatIf | Experiment | Demo") -> str:
    if isinstance(result, Calibration):
        fit = _fit(result, result.noise_floor, None)
        parts = _frame("Calibration", result.study, _fit_basis(result), result.notices) | {"fit": fit}
    elif isinstance(result, WhatIf):
        parts = _frame("What if", result.baseline.study, _whatif_basis(result), result.notices)
        parts["whatif"] = _whatif(result, None)
    elif isinstance(result, Experiment):
        parts = _frame("The DPARMG paper's experiment", result.study, _experiment_basis(result), ())
        parts["paper"] = paper_report.parts(result)
    else:
        parts = _frame("Demo", result.calibration.study, _fit_basis(result.calibration), ())
        parts["fit"] = _fit(result.calibration, result.noise_floor, result.true_behaviour)
        parts["whatif"] = _whatif(result.prediction, result.truth)
        parts["errors"] = list(result.errors.itertuples())
    return _templates.get_template("report.html").render(parts, findings=findings(result))


def _frame(title: str, study: Study, basis: list[str], notices: tuple[str, ...]) -> dict[str, Any]:
    return {
        "title": f"{title}: {study.terminal.name}",
        "period": span_in_words(study.start_s, study.end_s, study.terminal.timezone),
        "basis": [*basis, ALWAYS_ASSUMED],
        "assumptions": study.terminal.assumptions,
        "areas": [area for area in study.terminal.areas if area.name],
        "notices": notices,
    } | dict.fromkeys(("fit", "whatif", "errors", "paper"))


def _fit(calibration: Calibration, noise_floor: float, truth: pd.Series | None) -> dict[str, Any]:
    return {
        "heat_maps": [fit_plots.heat_maps(*pair) for pair in calibration.compared[:MOST_HEAT_MAPS]],
        "progress": fit_plots.progress(calibration.history, noise_floor),
        "behaviour": fit_plots.behaviour(
            calibration.behaviour.assign(is_a_choice=calibration.is_a_choice), truth
        )
        if len(calibration.behaviour)
        else None,
        "demand": [fit_plots.demand(one) for one in calibration.demand_fits],
        "has_truth": truth is not None,
        "out_of_reach": list(calibration.out_of_reach.head(MOST_STRETCHES).itertuples()),
        "stretches": len(calibration.out_of_reach),
    }


def _experiment_basis(experiment: Experiment) -> list[str]:
    settings = experiment.settings
    return [
        f"Synthetic: {settings['seeds']} mornings of counts, each from one run of R*.",
        f"Fitted: each search had {settings['budget']:,} simulations a morning. M1 saw every choice of every "
        f"passenger instead. Each fit was scored on {settings['runs']} fresh runs of each scenario.",
    ]


def _fit_basis(calibration: Calibration) -> list[str]:
    basis = [
        f"Measured: {counts.measure} every {counts.grid.step_s / 60:g} minutes "
        f"in {some(counts.areas)} ({counts.name})."
        for counts in calibration.observed
    ]
    settings = calibration.settings
    basis.append(
        f"Fitted: preferences, by {settings['method']} with {calibration.simulations:,} simulations "
        f"of {some(settings['days'])}."
    )
    return [*basis, _demand_basis(calibration.study, set(calibration.fit.demand))]


def _whatif_basis(whatif: WhatIf) -> list[str]:
    preferences = whatif.baseline.preferences
    return [SOURCES[preferences.source], _demand_basis(whatif.baseline.study, set(preferences.demand))]


def _demand_basis(study: Study, fitted: set[str]) -> str:
    zones = {flight.zone for flight in study.flights}
    if not zones & fitted:
        return "Assumed: the load factor and the show-up curves, from the terminal file."
    where = "" if zones <= fitted else f" in {some(sorted(zones & fitted))}; elsewhere they are assumed"
    return f"Fitted: passengers per seat, show-up curves, and how far real days stray from them{where}."


def _whatif(whatif: WhatIf, truth: WhatIf | None) -> dict[str, Any]:
    return {
        "replications": len(whatif.baseline.replications),
        "has_truth": truth is not None,
        "scenarios": [
            {
                "name": name,
                "description": whatif.runs[name].scenario.description,
                "plot": whatif_plots.over_time(whatif, name, truth),
                "rows": _rows(whatif, name, truth),
            }
            for name in whatif.scenarios
        ],
    }


def _rows(whatif: WhatIf, name: str, truth: WhatIf | None) -> list[dict[str, str]]:
    """The whole terminal's figures, then those of the areas whose waits or numbers change most."""
    served = whatif.figures(name).xs("throughput", level="measure")
    changes = wait_changes_min(whatif, name).abs().max(axis=1).round()
    changes += (served.difference.abs() / served.baseline.clip(lower=1))[changes.index].round(2)
    wanted = [(WHOLE, "missed", "Passengers who miss their flight", 0)]
    for stage in whatif.baseline.study.terminal.stages:
        wanted.append((WHOLE, f"{stage.id}_wait_min", f"Mean {stage.id} wait, minutes", 1))
    for area in changes.index[changes.index.isin(changes.nlargest(MOST_AREAS).index)]:
        wanted += [
            (area, "throughput", f"{area}: passengers served", 0),
            (area, "wait_min", f"{area}: mean wait, minutes", 1),
        ]

    predicted, true = whatif.figures(name), (truth or whatif).figures(name)
    rows = []
    for area, measure, label, digits in wanted:
        row, plain = predicted.loc[area, measure], f"z,.{digits}f"
        is_unused = measure == "wait_min" and predicted.loc[area, "throughput"].value == 0 and row.value == 0
        if not is_unused:
            rows.append(
                {
                    "label": label,
                    "baseline": format(row.baseline, plain),
                    "value": format(row.value, plain),
                    "difference": signed(row.difference, digits),
                    "interval": f"{signed(row.low, digits)} to {signed(row.high, digits)}",
                    "truth": signed(true.loc[area, measure].difference, digits),
                }
            )
    return rows
