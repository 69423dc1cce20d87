"""report.html, which is one page that needs no other file and no script, and its summary as data."""

from typing import Any

from terminal_sim.domain.clock import local_time
from terminal_sim.domain.study import Study
from terminal_sim.report import basis
from terminal_sim.report.document import Report, Section
from terminal_sim.report.executive_summary import StoredSummary
from terminal_sim.report.findings import notes_of
from terminal_sim.report.markup import macro_renderer
from terminal_sim.report.words import ReportTable, days_in_words

_render = macro_renderer("terminal_sim.report", "report.html")


def page(report: Report[Any]) -> str:
    """Return a report as HTML."""
    summary = report.summary
    study = report.study
    caveats = [*summary.caveats, *summary.would_change, *(f"Note: {notice}" for notice in notes_of(report))]
    return _render(
        "page",
        title=f"{report.title}: {study.terminal.name}",
        period=_period_in_words(study),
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
        command=report.result.command,
        title=report.title,
        terminal=study.terminal.name,
        period=_period_in_words(study),
        summary=report.summary,
    )
    return stored.model_dump_json(indent=1) + "\n"


def _inputs(report: Report[Any]) -> list[Section]:
    terminal = report.study.terminal
    names = "; ".join(f"{area.id}: {area.name}" for area in terminal.areas if area.name)
    return [
        Section("What this rests on", tables=[ReportTable(basis.HEADERS, report.basis(), text_columns=3)]),
        Section("The terminal file's own assumptions", bullets=terminal.assumptions),
        Section("The areas' names", [names]),
    ]


def _period_in_words(study: Study) -> str:
    """Returns a period's days, and its hours if it is only a part of one day."""
    zone = study.terminal.timezone
    start = local_time(study.start_s, zone)
    end = local_time(study.end_s, zone)
    last_day = local_time(study.end_s - 1, zone).date()
    days = days_in_words(start.date(), last_day)
    hours = f"{start:%H:%M} to {end:%H:%M}".replace("to 00:00", "to 24:00")
    return f"{days}, {hours}" if start.date() == last_day and hours != "00:00 to 24:00" else days
