"""report.html, which is one page that needs no other file and no script, and its summary as data."""

from typing import Any

from terminal_sim.report.basis import basis
from terminal_sim.report.document import Report, Section
from terminal_sim.report.executive_summary import StoredSummary
from terminal_sim.report.findings import command_of, notes_of
from terminal_sim.report.markup import macro_renderer
from terminal_sim.report.words import period_in_words

_render = macro_renderer("terminal_sim.report", "report.html")


def page(report: Report[Any]) -> str:
    """Return a report as HTML."""
    summary = report.summary
    study = report.study
    caveats = [*summary.caveats, *summary.would_change, *(f"Note: {notice}" for notice in notes_of(report))]
    return _render(
        "page",
        title=f"{report.title}: {study.terminal.name}",
        period=period_in_words(study.start_s, study.end_s, study.terminal.timezone),
        summary=summary,
        picture=report.picture(),
        sections=[
            Section("What to do", bullets=[*summary.actions, *summary.costs]),
            Section("How far to trust it", bullets=caveats),
            Section("The findings in full", summary.findings),
            *report.details(),
        ],
        appendix=Section("Appendix", subsections=[*report.appendix(), *_inputs(report)]),
    )


def stored_summary(report: Report[Any]) -> str:
    """Return a report's executive summary as JSON."""
    study = report.study
    stored = StoredSummary(
        command=command_of(report.result),
        title=report.title,
        terminal=study.terminal.name,
        period=period_in_words(study.start_s, study.end_s, study.terminal.timezone),
        summary=report.summary,
    )
    return stored.model_dump_json(indent=1) + "\n"


def _inputs(report: Report[Any]) -> list[Section]:
    terminal = report.study.terminal
    names = "; ".join(f"{area.id}: {area.name}" for area in terminal.areas if area.name)
    return [
        Section("What this rests on", tables=[basis(report.result)]),
        Section("The terminal file's own assumptions", bullets=terminal.assumptions),
        Section("The areas' names", [names]),
    ]
