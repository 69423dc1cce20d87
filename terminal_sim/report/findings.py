"""Which report a result has, and the sentences of it that a command prints."""

from importlib import import_module
from typing import Any

from terminal_sim.report.document import Report, Result


def report_of(result: Result) -> Report[Any]:
    """Return a result's report. Only its own module is imported, so a command loads no other's code."""
    return import_module(f"terminal_sim.report.answers.{result.command}").REPORT(result)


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
