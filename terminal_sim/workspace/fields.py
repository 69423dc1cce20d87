"""Settings as the fields of the page."""

import re

from calibration.errors import InputError, Message, Setting
from terminal_sim.io.profiles.questions import OpenQuestions, Question

FIELDS = {
    "absence": "Staff who may be absent",
    "add": "Sensors to rank",
    "area": "Area that was counted",
    "base": "Scenario under all options",
    "blackout": "Days without works",
    "budget": "Simulations",
    "columns": "Columns",
    "confidence": "Days on which the target must be met",
    "date_order": "Dates like 03/04/2026",
    "days": "Days to learn preferences from",
    "demand": "Passengers per seat",
    "discount": "Interest on capital",
    "draws": "Possible terminals to simulate",
    "expected_day": "Leave no room for a busier day",
    "first_day": "First day",
    "fit": "Fit",
    "flights": "Schedule",
    "growth": "Yearly growth of traffic",
    "hours": "Hours ahead",
    "interval_min": "Minutes in an interval",
    "keep_hours": "Never open outside the usual hours",
    "kinds": "What to plan",
    "last_day": "Last day",
    "max_staff": "Most staff at one time",
    "measure": "What was counted",
    "method": "Search method",
    "min_open_min": "Shortest opening",
    "missing": "A missing count",
    "now": "Time now",
    "observed": "Counts",
    "open_now": "Open now",
    "open_since": "Open since",
    "openings": "Opening plan",
    "phases": "Phases",
    "profiles": "Import profiles",
    "queues": "Waiting now",
    "remedy": "Look for a change that keeps the targets",
    "replications": "Simulated days",
    "reuse": "Earlier calibration to reuse",
    "rewards": "Reward table in place of the fit",
    "scenario": "Scenario",
    "scenarios": "Scenarios",
    "seed": "Seed",
    "sensors": "Sensors' errors",
    "shape": "What a row stands for",
    "shifts": "Shifts",
    "show_up": "Show-up curves",
    "skip": "Columns or sensors to leave out",
    "staff_cost": "Cost of a staff hour",
    "starts_on": "Works start on",
    "target_min": "Target wait",
    "target_share": "Passengers within the target",
    "today": "Today's opening plan",
    "vary_capacity": "Try other assumptions too",
    "weeks": "Weeks of works",
    "years": "Years ahead",
}
"""By Python argument, the label of the field that sets it."""
UNANSWERED = "Answer this on the screen Files."
FIELD_MARK = "\0"


def error_in_words(error: InputError) -> str:
    """Returns an error's message for a user of the page. Of several about the files, it gives the first."""
    if not isinstance(error, OpenQuestions):
        return with_fields(error.message)
    first, *others = error.questions
    if isinstance(first, Question):
        first = InputError(first.cause, UNANSWERED, first.place)
    more = f" It is the first of {len(error.questions):,} things to settle in the files." if others else ""
    return with_fields(first.message) + more


def with_fields(message: str | Message) -> str:
    """Returns a message with its settings as fields, which are filled in or set, and not passed."""
    marked = Message("{}", message).worded(lambda setting: FIELD_MARK + _as_field(setting))

    def instead(found: re.Match[str]) -> str:
        verb = "fill in " if found["label"] else "set "
        return (verb.capitalize() if found[0].startswith("P") else verb) + found["label"]

    return re.sub(f"[Pp]ass {FIELD_MARK}(?P<label>“?)", instead, marked).replace(FIELD_MARK, "")


def _as_field(setting: Setting) -> str:
    """Returns the field that gives a setting, and what to enter there."""
    if setting.name not in FIELDS:
        return f"{setting.as_argument()} (for which this page has no field)"
    field = f"“{FIELDS[setting.name]}”"
    if setting.value is None or setting.value is True:
        return field
    entry = f"{setting.key}={setting.value}" if setting.key else setting.value
    return f"{entry} under {field}"
