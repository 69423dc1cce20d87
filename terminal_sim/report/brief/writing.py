"""A brief as paragraphs, as a page and as its summary.json."""

import json
import re
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from pathlib import Path

from terminal_sim.report.brief.gathering import COMMAND, Brief, Gathered, answers_numbered
from terminal_sim.report.brief.two_pages import Paragraph, fitted
from terminal_sim.report.folder import EXECUTIVE_SUMMARY_FILE, claimed
from terminal_sim.report.markup import macro_renderer, shortened
from terminal_sim.report.words import capitalised

FORMAT = 1
TITLE_LETTERS = 44
DIFFERING = "These answers do not all rest on the same assumptions. The last section says how they differ."

_render = macro_renderer("terminal_sim.report", "brief.html")


def save_brief(brief: Brief, folder: Path, *, overwrite: bool) -> None:
    """Write a brief into a folder, which may not be that of one of its results."""
    with claimed(folder, COMMAND, overwrite=overwrite) as target:
        for result in brief.results:
            target.require_not_replaced(result.folder / EXECUTIVE_SUMMARY_FILE)
        target.write_result({"report.html": brief_page(brief), "summary.json": brief_summary(brief)})


def brief_page(brief: Brief) -> str:
    """Return a brief as HTML, which prints on at most two sheets of A4."""
    whole = list(_paragraphs(brief))
    shown = fitted(whole)
    title = f"Brief: {shortened(brief.terminal, TITLE_LETTERS)}"
    return _render("page", title=title, paragraphs=shown, is_whole=shown == whole)


def brief_summary(brief: Brief) -> str:
    """Return the text of summary.json, which says what the brief was made from."""
    document = {
        "format": FORMAT,
        "command": COMMAND,
        "versions": {"terminal-sim": version("terminal-sim")},
        "terminal": brief.terminal,
        "results": [
            {"folder": _name_of(result), **result.stored.model_dump(), "inputs": result.inputs}
            for result in brief.results
        ],
        "notices": brief.notices,
    }
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


def brief_lines(brief: Brief) -> list[str]:
    """Return what the command prints: the warnings and notices, and then each question with its answer."""
    summaries = (result.stored.summary for result in brief.results)
    answers = (f"{number}. {own.question} {own.answer}" for number, own in enumerate(summaries, 1))
    return [*_warnings(brief), *brief.notices, *answers]


def _paragraphs(brief: Brief) -> Iterator[Paragraph]:
    yield from (Paragraph("warning", warning) for warning in _warnings(brief))
    if brief.notices:
        yield Paragraph("warning", DIFFERING)
    confidences = [_sentences(result.stored.summary.confidence) for result in brief.results]
    shared = [own for own in confidences[0] if all(own in others for others in confidences)]
    for number, (result, confidence) in enumerate(zip(brief.results, confidences, strict=True), 1):
        yield from _of_result(number, result, " ".join(own for own in confidence if own not in shared))
    if shared:
        yield Paragraph("heading", "How sure all this is")
        yield Paragraph("source", " ".join(shared))
    if brief.notices:
        yield Paragraph("heading", "Where the answers' assumptions differ")
        yield Paragraph("source", " ".join(brief.notices))


def _warnings(brief: Brief) -> list[str]:
    """Returns each fit's warnings once, with the answers that they concern."""
    numbers: dict[tuple[str, ...], list[int]] = {}
    for number, result in enumerate(brief.results, 1):
        if warnings := result.stored.summary.warnings:
            numbers.setdefault(warnings, []).append(number)
    return [f"{capitalised(answers_numbered(own))}: {' '.join(said)}" for said, own in numbers.items()]


def _of_result(number: int, result: Gathered, confidence: str) -> Iterator[Paragraph]:
    stored = result.stored
    summary = stored.summary
    yield Paragraph("heading", f"{number}. {summary.question}")
    yield Paragraph("source", f"{stored.period}. The full report is in the folder '{_name_of(result)}'.")
    yield Paragraph("answer", summary.answer)
    yield from _points("Key figures", map(str, summary.key_figures), first_rank=1)
    yield from _points("What to do", summary.actions)
    yield from _points("Costs", summary.costs)
    yield from _points("What would change it", summary.would_change)
    yield from _points("How sure", filter(None, [confidence]))


def _points(label: str, texts: Iterable[str], first_rank: int = 0) -> Iterator[Paragraph]:
    return (Paragraph("point", text, label, rank) for rank, text in enumerate(texts, first_rank))


def _sentences(text: str) -> list[str]:
    return [sentence for sentence in re.split(r"(?<=\.) (?=[A-Z])", text) if sentence]


def _name_of(result: Gathered) -> str:
    """A brief is handed on, so it holds no whole path."""
    return result.folder.resolve().name
