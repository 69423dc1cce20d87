"""Which report a result has, and the sentences of it that a command prints."""

from importlib import import_module
from typing import Any

from terminal_sim.experiments.comparison import Experiment
from terminal_sim.experiments.demo_outcome import Demo
from terminal_sim.fitting.outcome import Calibration
from terminal_sim.planning.answer import Answer
from terminal_sim.planning.check import Checked
from terminal_sim.planning.plan import Plan
from terminal_sim.planning.run import Run
from terminal_sim.planning.validate import Validation
from terminal_sim.planning.whatif import WhatIf
from terminal_sim.report.document import AnswerReport, Report

type Result = Checked | Run | Calibration | Validation | WhatIf | Plan | Answer | Experiment | Demo

COMMANDS = {
    Checked: "check",
    Run: "run",
    Calibration: "calibrate",
    Validation: "validate",
    WhatIf: "whatif",
    Plan: "plan",
    Experiment: "paper",
    Demo: "demo",
}


def command_of(result: Result) -> str:
    """Return the name of the command that makes such a result."""
    if isinstance(result, Answer):
        return result.command
    return next(command for kind, command in COMMANDS.items() if isinstance(result, kind))


def report_of(result: Result) -> Report[Any]:
    """Return a result's report, which is the `REPORT` of the module in `answers/` named after its command."""
    module = import_module(f"terminal_sim.report.answers.{command_of(result)}")
    return module.REPORT(result)


def answer_report_of(answer: Answer) -> AnswerReport[Any]:
    """Return an answer's report, which has its tables and figures too."""
    report = report_of(answer)
    assert isinstance(report, AnswerReport)
    return report


def findings(result: Result) -> list[str]:
    """Return any warnings on the fit, then the answer, and then the rest of the executive summary."""
    return report_of(result).summary.lines()


def notes(result: Result) -> list[str]:
    """Return the notices that the findings do not already hold."""
    return notes_of(report_of(result))


def notes_of(report: Report[Any]) -> list[str]:
    """Return the notices that a report's executive summary does not already hold."""
    said = " ".join(report.summary.lines())
    return [notice for notice in report.result.notices if notice not in said]


def printed(report: Report[Any]) -> list[str]:
    """Return the lines that a command prints, with which its workbook opens too."""
    return [*report.summary.lines(), *(f"Note: {notice}" for notice in notes_of(report))]
