"""A scenario without its dates, so that it can be tried on any day."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

from calibration.errors import InputError, Message, Setting
from terminal_sim.domain.clock import DAY_S, local_time
from terminal_sim.domain.hours import Within
from terminal_sim.scenarios.changes import Delay
from terminal_sim.scenarios.scenario import ListedChange, Scenario


def without_dates(scenario: Scenario, zone: ZoneInfo) -> tuple[Scenario, tuple[str, ...]]:
    """Returns the scenario as it holds on every day of the works, and notices that say what that changed.

    A dated span of less than a day becomes a daily window, and a longer one holds all day. Spans that then
    repeat each other, as a list of nights does, count once.
    """
    changes: list[ListedChange] = []
    notices = []
    long_spans_s = []
    for listed in scenario.changes:
        change = listed.change
        if isinstance(change, Delay) and isinstance(change.announced, datetime):
            change = change.model_copy(update={"announced": change.announced.time()})
        if isinstance(change, Within) and datetime in (type(change.start), type(change.end)):
            [(start_s, end_s)] = change.spans_s([], zone)
            start = end = None
            when = "all day"
            if end_s - start_s < DAY_S:
                start, end = (local_time(moment_s, zone).time() for moment_s in (start_s, end_s))
                when = f"from {start:%H:%M} to {end:%H:%M}"
            else:
                long_spans_s.append((start_s, end_s))
            change = change.model_copy(update={"start": start, "end": end})
            if any(change.model_dump() == earlier.change.model_dump() for earlier in changes):
                continue
            notices.append(
                f"{listed.place}: its dates are left out. It holds {when}, on each day of the works."
            )
        changes.append(listed._replace(change=change))
    if long_spans_s and max(start for start, _ in long_spans_s) >= min(end for _, end in long_spans_s):
        raise InputError(
            f"'{scenario.name}' has changes that follow each other, so it has several phases.",
            Message("Put each phase in a file of its own, and give each as {}.", Setting("scenarios")),
        )
    return replace(scenario, changes=tuple(changes)), tuple(notices)
