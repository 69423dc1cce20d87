"""The sentences at the top of a report, which the commands print too."""

from calibration.errors import some
from terminal_sim.experiments.comparison import PUBLISHED, Experiment
from terminal_sim.experiments.demo_outcome import Demo
from terminal_sim.experiments.evaluator import SCENARIOS
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.planning.answer import Answer
from terminal_sim.planning.check import Checked
from terminal_sim.planning.plan import Plan
from terminal_sim.planning.run import Run
from terminal_sim.planning.validate import Validation
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report import accuracy_findings, fit_findings, plan_findings, run_findings, whatif_findings
from terminal_sim.report.presentation import presentation_of

type Result = Checked | Run | Calibration | Validation | WhatIf | Plan | Answer | Experiment | Demo


def findings(result: Result) -> list[str]:
    match result:
        case Checked():
            return []
        case Run():
            return [*result.preferences.warnings, *run_findings.of_run(result)]
        case Calibration():
            return fit_findings.of_calibration(result)
        case Validation():
            return accuracy_findings.of_validation(result)
        case WhatIf():
            return [*result.baseline.preferences.warnings, *whatif_findings.of_whatif(result)]
        case Plan():
            return [*result.run.preferences.warnings, *plan_findings.of_plan(result)]
        case Answer():
            return [*result.preferences.warnings, *presentation_of(result).findings()]
        case Experiment():
            return _of_experiment(result)
        case Demo():
            return _of_demo(result)


def notes(result: Result) -> list[str]:
    """Return the notices that the findings do not already hold."""
    said = " ".join(findings(result))
    return [notice for notice in result.notices if notice not in said]


def _of_demo(result: Demo) -> list[str]:
    return [
        "The counts are synthetic: they come from one simulated morning with hidden preferences, "
        "which the search never saw.",
        fit_findings.of_demo(result),
        *fit_findings.out_of_reach(result.calibration),
        fit_findings.held_out(result.calibration),
        *fit_findings.behaviour(result.calibration),
        *whatif_findings.of_whatif(result.prediction),
        f"Against the hidden truth, these predictions have {result.error_ratio:.0%} of the error "
        "of those made without the counts.",
    ]


def _of_experiment(experiment: Experiment) -> list[str]:
    table = experiment.table_2.pivot(index="scenario", columns="model", values="delta_q")
    sentences = []
    for number, scenario in enumerate(SCENARIOS, 1):
        ours = ", ".join(table.loc[scenario, list(PUBLISHED)].sort_values().index)
        theirs = ", ".join(PUBLISHED.loc[scenario].sort_values().index)
        sentence = f"Scenario {number} ({scenario}), from best to worst: {ours}"
        sentence += ", as in the paper." if ours == theirs else f". The paper has {theirs}."
        if level := _level_with_m4(experiment, scenario):
            sentence += f" These seeds cannot tell M4 from {some(level)}."
        over_floor = table.loc[scenario] / table.loc[scenario, "M"]
        sentences.append(
            f"{sentence} M4's ΔQ is {over_floor['M4']:.2f} times the noise floor, "
            f"and our default's {over_floor['default']:.2f}."
        )
    return sentences


def _level_with_m4(experiment: Experiment, scenario: str) -> list[str]:
    """Returns the paper's other models whose ΔQ does not clearly differ from M4's."""
    level = []
    for model in PUBLISHED:
        _, low, high = experiment.over_m4(model, scenario)
        if model != "M4" and low <= 1 <= high:
            level.append(model)
    return level
