"""Choosing a question, and asking it."""

import asyncio
from collections import Counter
from datetime import date, timedelta
from typing import Any

from nicegui import ui

from calibration.errors import InputError
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.ui.ask.fields import QuestionForm
from terminal_sim.ui.ask.questions import QUESTIONS, Question
from terminal_sim.ui.context import Context
from terminal_sim.ui.form import NO_CHOICE
from terminal_sim.ui.parts import Fault, box, button, details, notice, text, watched
from terminal_sim.ui.wording import fit_in_words, schedule_in_words
from terminal_sim.workspace import entries
from terminal_sim.workspace.choices import PERIOD_OPTIONS, path_from
from terminal_sim.workspace.question_forms import after_asking
from terminal_sim.workspace.requests import PAPER_REWARDS, Request
from terminal_sim.workspace.results import results_stamp
from terminal_sim.workspace.uploads import files_to_choose
from terminal_sim.workspace.workspace import Workspace

OWN_CHOICES = ("flights", *PERIOD_OPTIONS)
WEEK_DAYS = 7
UNREADABLE = "The study's files cannot be read yet, so nothing can be asked."


async def show(context: Context) -> None:
    if context.part not in QUESTIONS:
        _overview(context)
        return
    question = QUESTIONS[context.part]
    workspace = context.workspace
    text(question.heading, "h1")
    text(question.purpose)
    await watched(lambda: (workspace.stamp(), results_stamp(workspace)), lambda: _basis(context))
    await watched(lambda: _offers_stamp(workspace), lambda: _form(context, question))


def _offers_stamp(workspace: Workspace) -> tuple[Any, ...]:
    """Returns a value that changes with what the fields offer."""
    offered = [files_to_choose(workspace, kind) for kind in ("flights", "openings", "shifts", "rewards")]
    return workspace.study_stamp(), *(tuple(files) for files in offered)


def _overview(context: Context) -> None:
    text("What would you like to know?", "h1")
    with box("cards"):
        for command, question in QUESTIONS.items():
            with box("card", "section"):
                with box(tag="h2"):
                    ui.link(question.heading, context.address("ask", command))
                text(question.purpose)


async def _basis(context: Context) -> None:
    """Says what the answer will rest on."""
    workspace = context.workspace
    try:
        study = await asyncio.to_thread(workspace.study)
    except InputError:
        return  # the form says so
    request = Request.model_validate({"command": context.part, "title": "", "choices": workspace.choices})
    sentences = [f"The study has {schedule_in_words(study)}."]
    if request.uses_counts:
        names = ", ".join(path.name for path in workspace.choices.counts_files(workspace.folder))
        sentences.append(f"Its counts are {names}." if names else "It has no counts.")
    if request.uses_fit:
        sentences.append(fit_in_words(workspace))
    with text(f"{' '.join(sentences)} ").classes("quiet"):
        ui.link("Add or change files.", context.address("files"))


async def _form(context: Context, question: Question) -> None:
    workspace = context.workspace
    try:
        study = await asyncio.to_thread(workspace.study)
    except InputError:
        notice(UNREADABLE)
        ui.link("See what is missing", context.address("start"))
        return
    form = QuestionForm(workspace, study, context.part)
    with box("fields"):
        question.fields(form)
    with box("fields"):
        first_day = form.optional("first_day", entries.day, hint="Like 2026-03-14. By default, the study's.")
        last_day = form.optional("last_day", entries.day, hint="Fewer days give a quicker answer.")
        if files_to_choose(workspace, "flights") or workspace.entries(form.name).get("flights"):
            form.file("flights", "flights", "The study's own")
        hint = "By default, the question and its scenarios."
        form.form.text("title", "Name of the result", is_optional=True, hint=hint)
    if question.takes_long_for_each_day:
        _offer_busiest_days(study, first_day, last_day)
    with details("More settings") as more, box("fields"):
        question.more_fields(form)
        _common_fields(form)
    more.props.set_bool("open", form.form.has_changes_in(more))
    fault = Fault(workspace)
    form.form.on_change(lambda: fault.set_text(""))

    async def ask() -> None:
        start.disable()  # so that a double click asks once
        with fault.catching():
            request = _request(context, question, form)
            await asyncio.to_thread(_require_answerable, workspace, question, request)
            job = await asyncio.to_thread(context.jobs.start, workspace, request)
            after_asking(workspace, request.command)
            ui.navigate.to(context.address("results", path_from(workspace.folder, job.folder)))
            return
        start.enable()

    with box("actions"):
        start = button("Start", ask, is_main=True)
        if "scenario" in form.parameters or "scenarios" in form.parameters:
            ui.link("Build a scenario", context.address("scenarios"))


def _offer_busiest_days(study: LoadedStudy, first_day: ui.input, last_day: ui.input) -> None:
    """Lets the user ask a long study for its day, or its seven days, with the most seats."""
    seats: Counter[date] = Counter()
    for flight in filter(study.is_in_period, study.flights):
        seats[flight.scheduled.date()] += flight.seats
    if len(seats) <= WEEK_DAYS:
        return

    def take(length: int) -> None:
        starts = [day for day in seats if day + timedelta(length - 1) <= max(seats)]
        start = max(starts, key=lambda day: sum(seats[day + timedelta(later)] for later in range(length)))
        first_day.value = start.isoformat()
        last_day.value = (start + timedelta(length - 1)).isoformat()

    with box("notice actions"):
        text(f"The study has {len(seats):,} days. An answer for all of them can take many minutes.", "span")
        button("Take the busiest day", lambda: take(1))
        button("Take the busiest week", lambda: take(WEEK_DAYS))


def _common_fields(form: QuestionForm) -> None:
    if "replications" in form.parameters:
        form.number("replications", hint="How often each day is simulated. More give surer ranges.")
    form.number("seed", hint="It decides every random draw.")
    if "rewards" in form.parameters:
        usual = {NO_CHOICE: "None", PAPER_REWARDS: "That of the DPARMG paper"}
        form.choice("rewards", usual | files_to_choose(form.workspace, "rewards"))


def _request(context: Context, question: Question, form: QuestionForm) -> Request:
    arguments = form.values()
    own_choices = {name: arguments.pop(name) for name in OWN_CHOICES if name in arguments}
    if arguments.pop("together", False):
        arguments["scenarios"] = ["+".join(arguments["scenarios"])]
    scenarios = ", ".join(arguments.get("scenarios") or arguments.get("scenario") or ())
    title = arguments.pop("title", f"{question.name}: {scenarios}" if scenarios else question.name)
    return Request.model_validate(
        {
            "command": context.part,
            "title": title,
            "choices": context.workspace.choices,
            "own_choices": own_choices,
            "arguments": arguments,
            "entries": form.form.entries(),
        }
    )


def _require_answerable(workspace: Workspace, question: Question, request: Request) -> None:
    """Raises the faults that are known before the job starts, so that they show beside the form."""
    if question.needs_counts and not request.choices.observed:
        raise InputError("This question needs counts, and the study has none.", "Add them under Files.")
    if request.uses_fit:
        workspace.fit()
    arguments = request.arguments
    study = workspace.study()
    for name in (*arguments.get("scenarios", ()), *arguments.get("scenario", ()), arguments.get("base")):
        study.scenario(name)
