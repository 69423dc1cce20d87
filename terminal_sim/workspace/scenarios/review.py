"""What a scenario's changes do to the study, or what is wrong with each, in the page's words."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from pydantic import ValidationError

from calibration.errors import InputError, Place
from terminal_sim.domain.capacity import capacities
from terminal_sim.domain.errors import errors_at
from terminal_sim.domain.hours import Override
from terminal_sim.domain.layout import lay_out
from terminal_sim.domain.steps import at, peak
from terminal_sim.domain.study import Study
from terminal_sim.domain.terminal import Terminal
from terminal_sim.io.documents import explain
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.report.words import capitalised
from terminal_sim.scenarios.applying import with_room_for, with_scenario
from terminal_sim.scenarios.changes import AddFlight, ChangeFacility, Limit
from terminal_sim.scenarios.facility_changes import with_changed_facilities
from terminal_sim.scenarios.scenario import ListedChange, Scenario, ScenarioFile
from terminal_sim.scenarios.words import changes_in_words
from terminal_sim.workspace.scenarios.change_form import ChangeForm
from terminal_sim.workspace.scenarios.files import CHANGES, Values
from terminal_sim.workspace.scenarios.forms import DETAILS, FORMS, form_of
from terminal_sim.workspace.scenarios.offers import Offers, place_names
from terminal_sim.workspace.workspace import Workspace

UNFINISHED = "The additions still lack a link or a facility, or have a wrong one. As they stand:"


@dataclass(frozen=True)
class Review:
    offers: Offers
    """The terminal and the flights as the sound changes leave them."""
    sentences: dict[int, str] = field(default_factory=dict)
    faults: dict[int, str] = field(default_factory=dict)
    """Each change, by its index, is in one of these two."""
    notices: tuple[str, ...] = ()
    unfinished: str = ""
    """Why its additions do not work yet. A checkpoint takes four, which make sense only together."""


class _Outcome(NamedTuple):
    terminal: Terminal
    study: Study | None = None
    unfinished: str = ""


def readable_study(workspace: Workspace) -> LoadedStudy | None:
    with suppress(InputError):
        return workspace.study()
    return None


def review(workspace: Workspace, name: str, changes: list[Values]) -> Review:
    """Checks each change against the terminal and, if the study has a readable one, the schedule.

    A faulty change is set aside, and the others are checked without it.
    """
    terminal, study = workspace.terminal(), readable_study(workspace)
    sound: dict[int, ListedChange] = {}
    faults: dict[int, str] = {}
    for index, change in enumerate(changes):
        try:
            [parsed] = ScenarioFile.model_validate({CHANGES: [change]}).changes
            sound[index] = ListedChange(parsed, Place(f"Change {index + 1}"), name)
        except ValidationError as invalid:
            faults[index] = _in_words(explain(invalid.errors()[0]), form_of(change))
    while True:
        scenario = Scenario(name, changes=tuple(sound.values()))
        try:
            amended, changed, unfinished = _applied(scenario, terminal, study)
            break
        except InputError as error:
            index, fault = _at_fault(sound, error, terminal, study)
            faults[index] = _in_words(fault, form_of(changes[index]))
            del sound[index]
    sentences = dict(zip(sound, changes_in_words(scenario, amended, place_names(amended)), strict=True))
    if not (study and changed):
        return Review(Offers(amended, study.flights if study else ()), sentences, faults, (), unfinished)
    new_notices = (notice.replace(": this line", "") for notice in changed.notices[len(study.notices) :])
    notices = (*map(_with_titles, new_notices), *_surprising_limits(scenario, changed))
    return Review(Offers(amended, changed.flights), sentences, faults, notices)


def fault_of_details(values: Values) -> str:
    """Returns what is wrong with a file apart from its changes, or nothing."""
    try:
        ScenarioFile.model_validate(values | {CHANGES: []})
    except ValidationError as invalid:
        return _in_words(explain(invalid.errors()[0]), DETAILS)
    return ""


def _applied(scenario: Scenario, terminal: Terminal, study: Study | None) -> _Outcome:
    if any(scenario.additions):
        with errors_at(Place(scenario.name)):
            added = terminal.amended(*scenario.additions)
        try:
            lay_out(added)
        except InputError as error:
            _check_names(scenario, added)
            return _Outcome(added, unfinished=f"{UNFINISHED} {_in_words(error, None)}")
    if study:
        if any(isinstance(listed.change, AddFlight) for listed in scenario.changes):
            study = with_room_for(study, [scenario])
        changed = with_scenario(study, scenario)
        return _Outcome(changed.terminal, changed)
    amended = scenario.amend(terminal)
    _check_names(scenario, amended)
    return _Outcome(amended)


def _check_names(scenario: Scenario, amended: Terminal) -> None:
    """Refuses a place or a group that the terminal lacks, for which no schedule is needed."""
    scenario.overrides(amended, [])
    scenario.group_retimings(amended)
    for change, place, _ in scenario.changes:
        with errors_at(place):
            if isinstance(change, ChangeFacility):
                with_changed_facilities(amended, change)


def _at_fault(
    changes: dict[int, ListedChange], error: InputError, terminal: Terminal, study: Study | None
) -> tuple[int, InputError]:
    """Returns the change that an error names or else the one after the last point at which all was well."""
    for index, listed in changes.items():
        if listed.place == error.place:
            return index, error
    earlier = dict(changes)
    while True:
        index, listed = earlier.popitem()
        try:
            _applied(Scenario(listed.scenario, changes=tuple(earlier.values())), terminal, study)
        except InputError as earlier_error:
            error = earlier_error
        else:
            return index, error


def _in_words(error: InputError, form: ChangeForm | None) -> str:
    """Returns an error without its place, and with the form's labels for the file's keys."""
    labels = form.labels if form else {}
    is_long_list = form and str(error.remedy).startswith("Use one of:")
    words = f"{error.cause} {'The form lists what can be chosen.' if is_long_list else error.remedy}".strip()
    key, colon, rest = words.partition(": ")
    if colon and key in labels:
        return f"{labels[key]}: {capitalised(rest.replace('input should be', 'this must be'))}"
    if not form:
        return capitalised(words)
    quoted = {key: f"“{label}”" for key, label in labels.items() if key not in FORMS}
    return capitalised(_with_titles(re.sub(r"'(\w+)'", lambda key: quoted.get(key[1], key[0]), words)))


def _with_titles(words: str) -> str:
    """Returns some words with the title of each kind of change that they quote."""
    titled = re.sub(
        r"'(\w+)'", lambda word: f"“{FORMS[word[1]].title}”" if word[1] in FORMS else word[0], words
    )
    return titled.replace("to terminal.yaml", "on the screen Terminal")


def _surprising_limits(scenario: Scenario, changed: Study) -> Iterator[str]:
    """Yields a notice for each limit that closes more or fewer than the place's size suggests."""
    terminal = changed.terminal
    earlier: list[Override] = []
    for listed in scenario.changes:
        own = [effect for effect in listed.overrides(terminal, changed.days) if isinstance(effect, Override)]
        inside = [
            effect for effect in own if effect.start_s < changed.end_s and changed.start_s < effect.end_s
        ]
        if isinstance(listed.change, Limit) and len({effect.facilities for effect in inside}) == 1:
            rows = [terminal.facility_index[name] for name in inside[0].facilities]
            most = _most_open(replace(changed, overrides=tuple(earlier)), rows, inside)
            size = sum(terminal.facilities[row].servers for row in rows)
            closed = most - listed.change.most
            if most > size and closed > 0:
                yield f"{listed.place} closes up to {closed:,}, since up to {most:,} would be open then."
            elif most < size or closed <= 0:
                effect = f"closes at most {closed:,} more" if closed > 0 else "changes nothing"
                yield f"{listed.place} {effect}, since at most {most:,} are open then anyway."
        earlier += own


def _most_open(study: Study, rows: list[int], limits: list[Override]) -> int:
    """Returns the most servers that some facilities have open together while any of the limits holds."""
    steps = capacities(study)
    moments_s = np.unique(np.concatenate([steps[row][0] for row in rows]))
    together = moments_s, np.sum([at(steps[row], moments_s) for row in rows], axis=0)
    return max(peak(together, max(own.start_s, study.start_s), min(own.end_s, study.end_s)) for own in limits)
