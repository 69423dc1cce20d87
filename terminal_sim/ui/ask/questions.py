"""The questions that can be asked, each with the fields that are its own."""

import calendar
from collections.abc import Callable
from typing import NamedTuple

from terminal_sim.domain.clock import local_time
from terminal_sim.ui.ask.fields import QuestionForm, days_and_stretches, whole_numbers
from terminal_sim.ui.form import NO_CHOICE
from terminal_sim.ui.parts import box, details, text
from terminal_sim.ui.wording import result_in_words
from terminal_sim.workspace import entries
from terminal_sim.workspace.fields import FIELDS
from terminal_sim.workspace.results import results_of

COMBINED = "Leave it empty for the terminal as it is. Several apply together."


class Question(NamedTuple):
    """A question of the page.

    Attributes:
        name: What a result is called unless the user names it.
        heading: The question as a planner would put it.
        purpose: What the answer holds.
        fields: Adds the fields that most users need.
        more_fields: Adds those that are folded away.
        needs_counts: Whether there is no answer without counts.
        takes_long_for_each_day: Whether a study of many weeks is better asked for its busiest days.
    """

    name: str
    heading: str
    purpose: str
    fields: Callable[[QuestionForm], None]
    more_fields: Callable[[QuestionForm], None] = lambda _: None
    needs_counts: bool = False
    takes_long_for_each_day: bool = False


def _whatif(form: QuestionForm) -> None:
    form.scenarios("scenarios", hint="Each is compared with the terminal as it is.")
    form.form.switch("together", "Apply them together, as one scenario")


def _whatif_more(form: QuestionForm) -> None:
    ranks = "It ranks the scenarios as options."
    form.choice("base", {NO_CHOICE: "None", **form.scenario_names}, hint=f"Such as year ten. {ranks}")
    form.number("growth", entries.percent, hint=f"For the years that each option buys. {ranks}")
    form.number("staff_cost", entries.number, hint="It counts in each option's running cost.")
    form.number("discount", entries.percent)
    form.switch("vary_capacity")
    form.number("interval_min", entries.number, hint="Of the tables that are written.")


def _forecast(form: QuestionForm) -> None:
    terminal = form.study.terminal
    example = f"{local_time(form.study.start_s, terminal.timezone):%Y-%m-%d} 11:00"
    form.optional("now", hint=f"Like {example}. By default, the end of the last count.")
    form.number("hours", entries.number, hint="By default 3, or the whole day if nothing is known of it.")
    with box("whole-row"):
        text("If you can see a queue, say how it stands. Leave the others empty.")
        for index in terminal.desks_and_lanes:
            _facility_now(form, terminal.facilities[index].id, terminal.name_of(terminal.facilities[index]))


def _facility_now(form: QuestionForm, facility: str, name: str) -> None:
    with details(name) as folded, box("fields pair"):
        form.entry("queues", facility, FIELDS["queues"], hint="People in the queue.")
        form.entry("open_now", facility, FIELDS["open_now"], hint="Lanes or desks.")
    folded.props.set_bool("open", form.form.has_changes_in(folded))


def _forecast_more(form: QuestionForm) -> None:
    form.optional("open_since", hint="A date and time. By default, since the opening plan last changed.")
    form.scenarios("scenario", is_optional=True, hint=COMBINED)
    form.switch("remedy")
    form.number("interval_min", entries.number, hint="Only for a forecast without counts.")


def _plan(form: QuestionForm) -> None:
    kinds = {kind: kind for kind in form.study.terminal.queue_kinds}
    form.form.choices("kinds", FIELDS["kinds"], kinds, is_optional=True, hint="By default, all of them.")
    usual = "By default, the terminal's own standard."
    form.number("target_min", entries.number, unit="min", hint=usual)
    form.number("target_share", entries.percent, hint=usual)
    form.file("shifts", "shifts", "No roster", hint="For a roster, add a table of shifts under Files.")


def _plan_more(form: QuestionForm) -> None:
    form.scenarios("scenario", is_optional=True, hint=COMBINED)
    form.number("confidence", entries.percent)
    form.number("min_open_min", entries.number, unit="min", hint="For which a lane or desk stays open.")
    form.number("absence", entries.percent, hint="Of those on the roster.")
    form.file("today", "openings", "The study's own", hint="It is compared with, and is no limit.")
    for kind in ("all", *form.study.terminal.queue_kinds):
        form.entry("max_staff", kind, f"{FIELDS['max_staff']}: {kind}", entries.number)
    form.switch("keep_hours")
    form.switch("expected_day")
    form.number("interval_min", entries.number, hint="Of the tables that are written.")


def _capacity(form: QuestionForm) -> None:
    form.number("growth", entries.percent, hint="With it, the answer says in which year each place is full.")
    form.number("years", hint="By default 20.")
    form.scenarios("scenario", is_optional=True, hint=COMBINED)


def _works(form: QuestionForm) -> None:
    form.scenarios("scenarios", hint="The works. Several are phases, in the order in which you pick them.")
    form.form.text("weeks", FIELDS["weeks"], whole_numbers, "1", hint="One number, or one for each: 2; 3")
    form.optional("blackout", days_and_stretches, hint="Like 2026-10-03; 2026-10-24 to 2026-11-01")


def _works_more(form: QuestionForm) -> None:
    form.number("phases", hint="Into how many parts the weeks may be split.")
    weekdays = {day: day for day in calendar.day_name}
    form.choice("starts_on", {NO_CHOICE: "The period's first weekday", "any": "Any day", **weekdays})
    form.form.switch("together", "Apply the scenarios together, as one phase")


def _sensors(form: QuestionForm) -> None:
    form.scenarios("scenario", hint="The what-if whose answer should be surer. Several apply together.")
    form.number("add")


def _sensors_more(form: QuestionForm) -> None:
    form.number("draws", hint="Each is simulated three times.")


def _calibrate(form: QuestionForm) -> None:
    form.number("budget", hint="More give a better fit, and take longer.")


def _calibrate_more(form: QuestionForm) -> None:
    from calibration import METHODS

    form.number("days", hint="The demand is fitted on every day.")
    automatic = {"auto": "Fit where the counts call for it", "fit": "Always fit"}
    form.choice("demand", automatic | {"assume": "Keep the terminal's assumption"})
    form.choice("sensors", automatic | {"trust": "Take the counts as true"})
    form.choice("method", {"dparmg": "dparmg"} | {name: name for name in METHODS})
    earlier = {own.name: result_in_words(own) for own in results_of(form.workspace) if own.has_fit}
    form.choice(
        "reuse", {NO_CHOICE: "None", **earlier}, hint="One of the same days. There is then no search."
    )


def _run(form: QuestionForm) -> None:
    form.scenarios("scenario", is_optional=True, hint=COMBINED)


def _run_more(form: QuestionForm) -> None:
    form.number("interval_min", entries.number, hint="Of the tables that are written.")


QUESTIONS = {
    "whatif": Question(
        "What if",
        "What if something changes?",
        "See what a closure, a delay or more traffic does to the queues, or which investment is best.",
        _whatif,
        _whatif_more,
        takes_long_for_each_day=True,
    ),
    "forecast": Question(
        "Forecast",
        "What will the next hours bring?",
        "Forecast the queues from the counts so far, and find the smallest change that keeps the targets.",
        _forecast,
        _forecast_more,
    ),
    "plan": Question(
        "Lane plan",
        "How many lanes and desks should be open?",
        "Find the fewest hours that meet a waiting target, and the cheapest roster that covers them.",
        _plan,
        _plan_more,
        takes_long_for_each_day=True,
    ),
    "capacity": Question(
        "Capacity",
        "How many passengers can the terminal take?",
        "Find each place's limit, the first bottleneck, and the year in which it is full.",
        _capacity,
    ),
    "works": Question(
        "Works",
        "When do works hurt least?",
        "Rank the weeks of a season for a closure, and see what would relieve its worst days.",
        _works,
        _works_more,
    ),
    "sensors": Question(
        "What to measure",
        "What should we measure next?",
        "Rank further sensors by how much surer each would make the answer to a what-if.",
        _sensors,
        _sensors_more,
    ),
    "calibrate": Question(
        "Calibration",
        "What do our counts say about our passengers?",
        "Calibrate: fit the model to your counts. The other questions can then use that fit.",
        _calibrate,
        _calibrate_more,
        needs_counts=True,
    ),
    "validate": Question(
        "Validation",
        "How well does the model predict our counts?",
        "Forecast past days without their counts, and compare that with what the sensors read.",
        lambda _: None,
        needs_counts=True,
    ),
    "run": Question(
        "Simulation",
        "What does the schedule bring?",
        "Simulate the terminal, and get its counts, waits and each flight's figures as a workbook.",
        _run,
        _run_more,
    ),
}
"""By command."""
