"""Reads a study's files, writes their import profiles, and says what was understood."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from calibration.errors import InputError, Message, Setting, separated, some
from calibration.storage.writing import PathLike
from terminal_sim.domain.counts import Counts
from terminal_sim.domain.pairing import counts_for
from terminal_sim.io.bundled import BUNDLED
from terminal_sim.io.counts.reading import import_counts
from terminal_sim.io.loaded_study import LoadedStudy
from terminal_sim.io.profiles.importer import Importer
from terminal_sim.io.profiles.questions import OpenQuestions, Question, needs_profile
from terminal_sim.io.profiles.writing import write_profiles
from terminal_sim.io.studies import StudySource, import_study
from terminal_sim.planning import study_words

COUNT_OPTIONS = ("measure", "missing", "interval_min", "area", "shape")


@dataclass(frozen=True, eq=False)
class Checked:
    """What `check` returns. Print it; or `save` it, for a drawing of the plan."""

    command = "check"

    study: LoadedStudy
    observed: tuple[Counts, ...]
    lines: tuple[str, ...]
    notices: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join([*self.lines, *(f"Note: {notice}" for notice in self.notices)])


def check(study: LoadedStudy, observed: Counts | Sequence[Counts] = ()) -> Checked:
    """Describe a study and its counts, so that a misreading shows before anything is run.

    Every scenario is tried on the schedule too. One that does not fit it is noted.
    """
    observed = counts_for(study, observed)
    lines = [
        *study_words.terminal_lines(study.terminal),
        *study_words.flight_lines(study),
        *study_words.column_lines(study.headers),
    ]
    rules, idle_rules = study_words.rule_lines(study)
    lines += [*rules, *study_words.scenario_lines(study)]
    for counts in observed:
        lines += [*study_words.count_lines(counts, study.terminal), *study_words.column_lines(counts.headers)]
    notices = [*study.notices, *idle_rules, *study_words.scenario_notices(study)]
    notices += [notice for counts in observed for notice in counts.notices]
    return Checked(study, observed, tuple(lines), tuple(dict.fromkeys(notices)))


def check_files(
    study: PathLike,
    observed: PathLike | Sequence[PathLike] = (),
    *,
    accept: bool = False,
    store: bool = True,
    **options: Any,
) -> Checked:
    """Reads a study and its counts files, writes their import profiles, and describes what was understood.

    The profiles get a line for each open question, and the answers that `options` give.

    Args:
        study: A study's folder, or a bundled study's name. Nothing is written into a bundled study.
        observed: Counts files.
        accept: Whether to take the answer that is proposed for each question.
        store: Whether to write the profiles.
        options: Any keywords of `load_study` and `read_observed`.

    Raises:
        OpenQuestions: It is an InputError that lists all that the files leave open.
    """
    count_options = {name: options.pop(name) for name in COUNT_OPTIONS if name in options}
    source = StudySource(study, **options)
    written: list[str] = []
    while True:
        importer = source.importer()
        with importer.going_on():
            loaded = import_study(source, importer)
            counts = import_counts(importer, observed, loaded, **count_options) if observed else []
        try:
            changed = _store(importer, accept) if store else []
            unstored = None
        except InputError as error:
            changed = []
            unstored = error
        written += changed
        if not (accept and changed and _has_proposals(importer)):  # an answer may bring up further questions
            break
    if importer.questions:
        raise OpenQuestions(importer.questions, _how_to_go_on(importer, unstored))
    checked = check(loaded, counts)
    lines = [f"Wrote the import profile {path}" for path in dict.fromkeys(written)]
    if unstored and any(reading.answers for reading in importer.readings):
        lines.append(f"The options were not stored: {unstored.cause}")
    return replace(checked, lines=(*checked.lines, *lines))


def _store(importer: Importer, accept: bool) -> list[str]:
    folder = importer.profiles.folder
    if folder is None or folder.resolve().is_relative_to(BUNDLED.resolve()):
        raise InputError("a bundled study is never changed.")
    return [os.fspath(path) for path in write_profiles(folder, importer, accept=accept)]


def _has_proposals(importer: Importer) -> bool:
    return any(isinstance(question, Question) and question.proposed for question in importer.questions)


def _how_to_go_on(importer: Importer, unstored: InputError | None) -> Message | str:
    """Says where the questions can be answered."""
    if unstored:
        if not needs_profile(importer.questions):
            return ""
        template = "No profile was written: {} To keep profiles in a folder of your own, pass {}."
        return Message(template, unstored.cause, Setting("profiles", "DIR"))
    asking = [reading for reading in importer.readings if reading.profile_questions]
    paths = dict.fromkeys(str(reading.written_to) for reading in asking if reading.written_to)
    if not paths:
        return ""
    accept = Message("To take the proposed answers, check again with {}.", Setting("accept", True))
    return separated(
        [f"You can write the answers in {some(paths, 10)}.", accept if _has_proposals(importer) else ""], " "
    )
