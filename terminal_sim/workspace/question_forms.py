"""What the forms of the questions hold, once one has been asked or another screen leads to it."""

from collections.abc import Sequence
from typing import Any

from terminal_sim.workspace.choices import PERIOD_OPTIONS
from terminal_sim.workspace.job import JobRecord
from terminal_sim.workspace.workspace import Workspace

KEY_SEPARATOR = "/"
"""The field `queues/Security` sets one entry of the argument `queues`."""
OF_THE_MOMENT = ("now", "queues", "open_now", "open_since")
"""These say how the terminal stands at one time, so they must not act in a later question."""


def form_name(command: str) -> str:
    return f"ask/{command}"


def after_asking(workspace: Workspace, command: str) -> None:
    """Empties the fields that held for one answer only. The others keep their entries for the next."""
    form = form_name(command)
    used_up = [name for name in workspace.entries(form) if name == "title" or _is_of_the_moment(name)]
    workspace.enter(form, dict.fromkeys(used_up, ""))


def fill_as_asked(workspace: Workspace, record: JobRecord) -> None:
    """Fills a form as it was for a job. How the terminal stood comes back only if the job has failed."""
    request = record.request
    entries = {
        name: "" if _is_of_the_moment(name) and record.state != "failed" else entry
        for name, entry in request.entries.items()
    }
    workspace.enter(form_name(request.command), entries)


def fill_whatif(workspace: Workspace, scenarios: Sequence[str], day: str = "") -> None:
    """Fills the what-if's form for some scenarios together, on the study's schedule and perhaps one day."""
    entries: dict[str, Any] = {"scenarios": list(scenarios), "together": len(scenarios) > 1}
    entries |= dict.fromkeys(("title", "flights", "base"), "") | dict.fromkeys(PERIOD_OPTIONS, day)
    workspace.enter(form_name("whatif"), entries)


def _is_of_the_moment(field: str) -> bool:
    return field.partition(KEY_SEPARATOR)[0] in OF_THE_MOMENT
