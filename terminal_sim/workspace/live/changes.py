"""The live changes, made in the order of time and put into words."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from calibration.errors import InputError
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.clock import local_time
from terminal_sim.domain.flights import Flight
from terminal_sim.domain.hours import MAX_SERVERS
from terminal_sim.domain.steps import at
from terminal_sim.domain.study import Study
from terminal_sim.report.places import facility_names, unit_of
from terminal_sim.report.words import counted, day_in_words
from terminal_sim.scenarios.interventions import Interventions
from terminal_sim.workspace.live.state import LiveChange


class FlightNews(NamedTuple):
    """What stands above the plan for a delay, which cannot be drawn."""

    flight: str
    start_s: float
    end_s: float
    words: str


class Outcome(NamedTuple):
    """What came of one change."""

    change: LiveChange
    sentence: str
    fault: str = ""
    """Why it is not in effect, if so."""
    news: FlightNews | None = None


class Changed(NamedTuple):
    study: Study
    """With its scenarios, and the changes that are in effect."""
    outcomes: tuple[Outcome, ...]
    scenario_text: str
    """Those changes as a scenario file. It is empty if there are none."""

    @property
    def in_effect(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if not outcome.fault]


type _Made = tuple[Interventions, Study, Outcome]
"""The interventions and the study after one more change, and what came of it."""


def make_changes(start: Interventions, changes: Iterable[LiveChange]) -> Changed:
    """Makes each change that can be made. The others are kept, with the reason why not."""
    done = start
    study = start.study()
    outcomes = []
    for change in sorted(changes, key=lambda change: change.time_s):
        try:
            _require_in_period(study, change)
            make = _delay if change.action == "delay" else _set_servers
            done, study, outcome = make(done, study, change)
            outcomes.append(outcome)
        except InputError as error:
            outcomes.append(
                Outcome(change, _as_asked(study, change), f"{error.cause} {error.remedy}".strip())
            )
    sentences = tuple(outcome.sentence for outcome in outcomes if not outcome.fault)
    text = replace(done, sentences=sentences).as_file() if sentences else ""
    return Changed(study, tuple(outcomes), text)


def clock_in_words(study: Study, moment_s: float) -> str:
    """Returns a time, with its date if that is not the day in the middle of the study's period."""
    zone = study.terminal.timezone
    time = local_time(moment_s, zone)
    if time.date() == local_time((study.start_s + study.end_s) / 2, zone).date():
        return f"{time:%H:%M}"
    return f"{time:%H:%M} on {time.day} {time:%B}"


def _require_in_period(study: Study, change: LiveChange) -> None:
    if not study.start_s <= change.time_s < study.end_s:
        day = day_in_words(local_time(change.time_s, study.terminal.timezone).date())
        raise InputError(f"It was made on {day}, outside the hours that are shown.")


def _set_servers(done: Interventions, study: Study, change: LiveChange) -> _Made:
    terminal = study.terminal
    if change.target not in terminal.facility_index:
        raise InputError(f"The terminal no longer has '{change.target}'.")
    index = terminal.facility_index[change.target]
    facility = terminal.facilities[index]
    name = facility_names(terminal)[facility.id]
    noun = unit_of(terminal, facility.kind)
    open_before = _open_at(study, index, change.time_s)

    if change.action == "reopen":
        if not open_before and not facility.servers:
            raise InputError(f"{name} has no {noun}s of its own.", "Set their number instead.")
        changed = done.reopen(facility.id, change.time_s)
        if changed.changes == done.changes:
            raise InputError(f"{name} is open already.")
    elif change.action == "close" or not change.amount:
        if not open_before:
            raise InputError(f"{name} is closed already.")
        changed = done.close(facility.id, change.time_s)
    elif change.amount > MAX_SERVERS:
        raise InputError(f"No more than {MAX_SERVERS:,} {noun}s can be open.")
    else:
        changed = done.resize(facility.id, int(change.amount), change.time_s)

    after = changed.study()
    open_after = _open_at(after, index, change.time_s)
    if change.action == "close" or (change.action == "resize" and not change.amount):
        words = f"{name} closes"
    elif change.action == "reopen":
        words = f"{name} reopens with {counted(open_after, noun)}"
    else:
        words = f"{name} goes from {open_before:,} to {counted(open_after, noun)}"
    return changed, after, Outcome(change, _sentence(after, change, words))


def _delay(done: Interventions, study: Study, change: LiveChange) -> _Made:
    changed = done.delay(change.target, _number(change.amount), change.time_s)
    after = changed.study()
    before_s = {flight.id: flight.actual_s for flight in study.flights}
    flight: Flight = next(flight for flight in after.flights if flight.actual_s != before_s[flight.id])
    verb = "arrives" if flight.is_arrival else "leaves"
    due_s = flight.expected_s(change.time_s)
    new_time = f"now {verb} at {clock_in_words(after, due_s)}"
    sentence = _sentence(after, change, f"{flight.name} is delayed by {_minutes(change)}, and {new_time}")
    news = FlightNews(change.target, change.time_s, due_s, f"{flight.name} {new_time}")
    return changed, after, Outcome(change, sentence, news=news)


def _as_asked(study: Study, change: LiveChange) -> str:
    """Returns a sentence for a change that is not in effect."""
    name = facility_names(study.terminal).get(change.target, change.target)
    match change.action:
        case "delay":
            words = f"delay {change.target} by {_minutes(change)}"
        case "resize":
            words = f"have {change.amount:,.0f} open at {name}"
        case _:
            words = f"{change.action} {name}"
    return _sentence(study, change, words)


def _sentence(study: Study, change: LiveChange, words: str) -> str:
    return f"At {clock_in_words(study, change.time_s)}, {words}."


def _open_at(study: Study, facility: int, moment_s: float) -> int:
    return int(at(capacities(study)[facility], np.array(moment_s)))


def _minutes(change: LiveChange) -> str:
    return f"{change.amount:g} minute{'' if change.amount == 1 else 's'}"


def _number(amount: float) -> float:
    """Returns a whole amount as an integer, so that the scenario file says 30 and not 30.0."""
    return int(amount) if float(amount).is_integer() else amount
