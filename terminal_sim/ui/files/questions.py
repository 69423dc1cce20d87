"""A file's open questions as fields."""

import asyncio
import json

from calibration.errors import InputError
from terminal_sim.report.words import counted
from terminal_sim.ui.form import NO_CHOICE, Form
from terminal_sim.ui.parts import Fault, Refresh, box, button, text
from terminal_sim.workspace.file_actions import current, forms_of
from terminal_sim.workspace.file_questions import Answer, Asked, open_questions
from terminal_sim.workspace.own_profiles import Lines, change_lines
from terminal_sim.workspace.previews import Preview
from terminal_sim.workspace.profile_words import line_in_words
from terminal_sim.workspace.uploads import StudyFile
from terminal_sim.workspace.workspace import Workspace


def show_questions(workspace: Workspace, file: StudyFile, preview: Preview, refresh: Refresh) -> None:
    questions = open_questions(workspace, file, preview)
    form_name, _ = forms_of(file)

    async def save(*, takes_proposals: bool) -> None:
        with fault.catching():
            lines = _answers(questions, form.values(), takes_proposals=takes_proposals)
            if not lines:
                raise InputError("No question has an answer yet.", "Choose or type at least one.")
            await save_lines(workspace, file, lines, form_name, refresh)

    with box("card questions", "section"):
        text(f"{counted(len(questions), 'question')} about this file", "h2")
        form = Form(workspace, form_name)
        for question in questions:
            with box("question"):
                text(workspace.shown(question.words))
                _field(form, question)
        fault = Fault(workspace)
        has_proposals = any(question.proposed for question in questions)
        with box("actions"):
            if has_proposals:
                button("Take the proposed answers", lambda: save(takes_proposals=True), is_main=True)
            button("Save my answers", lambda: save(takes_proposals=False), is_main=not has_proposals)
        text("An answer may bring up another question. You can change each one later.").classes("quiet")


async def save_lines(
    workspace: Workspace, file: StudyFile, lines: Lines, form: str, refresh: Refresh
) -> None:
    """Stores lines of a file's profile, and empties the form in which they were entered."""

    def save() -> None:
        with workspace.changing_tables:
            change_lines(workspace, current(workspace, file), lines, form)

    await asyncio.to_thread(save)
    await refresh()


def _field(form: Form, question: Asked) -> None:
    name = json.dumps(question.key)
    label = line_in_words(question.key)
    hint = ""
    if question.proposed:
        after = f", as for {question.proposed_after}" if question.proposed_after else ""
        hint = f"Proposed{after}: {question.proposed.label}"
    if not question.answers:
        form.text(name, label, is_optional=True, hint=hint)
        return
    options = {
        _option(answer): f"{answer.label} (proposed)" if answer == question.proposed else answer.label
        for answer in question.answers
    }
    form.choice(name, label, {NO_CHOICE: "Not answered yet", **options}, hint=hint)


def _option(answer: Answer) -> str:
    return json.dumps([*answer.key, answer.value])


def _answers(questions: list[Asked], entered: dict[str, str], *, takes_proposals: bool) -> Lines:
    """Returns the lines that have been entered and, if wanted, the proposals for the other questions."""
    lines = {}
    for question in questions:
        entry = entered.get(json.dumps(question.key))
        if entry and not question.answers:
            lines[question.key] = entry
        elif entry:
            answer = next(own for own in question.answers if _option(own) == entry)
            lines[answer.key] = answer.value
        elif takes_proposals and question.proposed:
            lines.setdefault(question.key, question.proposed.value)
    return lines
