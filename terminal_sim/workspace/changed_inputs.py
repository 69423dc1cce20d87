"""Which of a result's inputs are no longer as they were, by the checksums in its summary."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path

from calibration.errors import InputError
from calibration.storage.result_folder import read_summary
from terminal_sim.io.files import fingerprint
from terminal_sim.io.fits import sha256_of_fit
from terminal_sim.io.profiles.store import fingerprint_of_profiles
from terminal_sim.workspace.choices import PERIOD_OPTIONS
from terminal_sim.workspace.own_profiles import stored_profiles
from terminal_sim.workspace.results import StoredResult
from terminal_sim.workspace.workspace import Workspace

FILES_IN_WORDS = {
    "terminal": "the terminal",
    "flights": "the schedule",
    "aircraft": "the table of aircraft",
    "connections": "the table of connections",
    "show-up": "the show-up curves",
    "openings": "the opening plan",
    "shifts": "the shifts",
    "today": "today's opening plan",
    "rewards": "the reward table",
}
HOW_READ = "how the files are read"

type Checksums = Mapping[str, str]


def changed_inputs(workspace: Workspace, result: StoredResult) -> list[str]:
    """Returns in words each input that differs from the study's today. One that cannot be read differs.

    This reads the study's tables, unless they are cached.
    """
    summary = read_summary(result.folder)
    recorded: Checksums = summary.get("inputs", {})
    if not recorded or not isinstance(recorded, dict):
        return []
    changed = [
        *_changed_files(workspace, result, recorded),
        *_changed_period(workspace, result, summary.get("chosen_days")),
        *_changed_scenarios(workspace, recorded),
        *_changed_counts(workspace, result, recorded),
        *_changed_fit(workspace, result, recorded),
    ]
    return list(dict.fromkeys(changed))


def _changed_files(workspace: Workspace, result: StoredResult, recorded: Checksums) -> Iterator[str]:
    try:
        current = dict(workspace.study().inputs)
    except InputError:
        yield "the study, which cannot be read at present"
        return
    own = _own_files(workspace, result)
    if "flights" in own:
        current.pop("aircraft", None)  # another schedule may be read with or without it
        profile = _or_none(partial(stored_profiles(workspace).own, "flights", own["flights"]))
        as_then = recorded.get("flights profile", "")  # only reading the file would tell which it borrows
        current["flights profile"] = fingerprint_of_profiles(profile) if profile else as_then
    current |= {role: _or_none(partial(fingerprint, path)) or "" for role, path in own.items()}
    for role, words in FILES_IN_WORDS.items():
        is_known = role in current or role in ("connections", "show-up", "openings")
        if is_known and recorded.get(role) != current.get(role):
            yield words
        elif recorded.get(f"{role} profile", "") != current.get(f"{role} profile", ""):
            yield HOW_READ


def _own_files(workspace: Workspace, result: StoredResult) -> dict[str, Path]:
    """Returns the files that the question named itself, by their role."""
    if not (request := result.request):
        return {}
    own = {role: path for role, path in request.files(workspace.folder).items() if role in FILES_IN_WORDS}
    if "flights" in request.own_choices:
        own["flights"] = workspace.folder / request.own_choices["flights"]
    return own


def _changed_period(workspace: Workspace, result: StoredResult, recorded: object) -> Iterator[str]:
    """Compares the days that were chosen, since a result's own period may be only a part of those."""
    choices = workspace.choices.changed(**(result.request.own_choices if result.request else {}))
    days = [getattr(choices, name) for name in PERIOD_OPTIONS]
    if recorded and recorded != [day and date.fromisoformat(day).isoformat() for day in days]:
        yield "the period"


def _changed_scenarios(workspace: Workspace, recorded: Checksums) -> Iterator[str]:
    if study := _or_none(workspace.study):
        for role, sha256 in recorded.items():
            kind, _, name = role.partition(" ")
            if kind in ("scenario", "base"):
                scenario = _or_none(partial(study.scenario, name))
                if scenario is None or scenario.sha256 != sha256:
                    yield f"the scenario '{name}'"


def _changed_counts(workspace: Workspace, result: StoredResult, recorded: Checksums) -> Iterator[str]:
    roles = [role for role in recorded if role.startswith("observed") and not role.endswith(" profile")]
    if roles or (result.request and result.request.uses_counts):
        observed = _or_none(workspace.observed)
        then = {recorded[role]: recorded.get(f"{role} profile", "") for role in roles}
        now = dict(file for counts in observed or () for file in counts.files)
        if observed is None or now.keys() != then.keys():
            yield "the counts"
        elif now != then:
            yield HOW_READ


def _changed_fit(workspace: Workspace, result: StoredResult, recorded: Checksums) -> Iterator[str]:
    if "fit" in recorded or (result.request and result.request.uses_fit):
        fit = _or_none(workspace.fit)
        if recorded.get("fit") != (sha256_of_fit(fit) if fit else None):
            yield "the fit in use"


def _or_none[T](read: Callable[[], T]) -> T | None:
    with suppress(InputError):
        return read()
    return None
