"""Writing the open questions and the answers of a check into the study's profiles."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from yaml import YAMLError

from calibration.errors import InputError, some
from calibration.storage.writing import write
from terminal_sim.io.files import read_text
from terminal_sim.io.profiles.editing import Document
from terminal_sim.io.profiles.importer import Importer, Reading
from terminal_sim.io.profiles.profile import NO_COLUMN, Key
from terminal_sim.io.profiles.questions import MOST_CHOICES_LISTED, PROPOSED, Question
from terminal_sim.io.profiles.store import PER_FILE, names_among, overlap, series_of
from terminal_sim.io.profiles.words import squeeze


def write_profiles(folder: Path, importer: Importer, *, accept: bool) -> list[Path]:
    """Writes a profile for each shape of file, and returns the paths of those that are new or changed.

    With `accept`, each question that has a proposed answer gets it.
    """
    documents: dict[Path, Document] = {}
    new_paths: dict[object, Path] = {}
    earlier: dict[Path, str] = {}
    for reading in importer.readings:
        if not reading.header:
            continue
        if importer.has_fault_in(reading.path):  # which one of its options may have caused
            reading.answers.clear()
            reading.proposals.clear()
        path = reading.stored.path
        if path is None or _needs_its_own(reading):
            path = new_paths.setdefault(_shape(reading), _free_path(folder, reading, list(documents)))
        elif path not in documents:
            documents[path] = opened(path)
            earlier[path] = documents[path].text()
        if path not in documents:
            documents[path] = _new_document(reading)
        reading.written_to = path
        _fill_in(documents[path], reading, accept)
    changed = {path: own.text() for path, own in documents.items() if own.text() != earlier.get(path)}
    for path, text in changed.items():
        if path.exists() and not os.access(path, os.W_OK):
            raise InputError(f"{path} is read-only.")
        write(path.resolve(), text)
    return list(changed)


def opened(path: Path) -> Document:
    try:
        return Document(read_text(path))
    except YAMLError:
        raise InputError(f"{path} is written in a way that cannot be added to.") from None


def _needs_its_own(reading: Reading) -> bool:
    """Returns whether this file's answers would spoil its profile for the file that it was made for."""
    profile = reading.stored.profile
    if reading.stored.is_borrowed or profile.only_for:
        return reading.stored.is_borrowed
    if profile.file not in (None, reading.path.name):
        for line in PER_FILE:
            stored = getattr(profile, line)
            if stored and reading.answers.get((line,), stored) != stored:
                return True
    if not profile.headers or overlap(reading.header, profile.headers) == 1:
        return False
    keys = [*reading.answers, *(question.key for question in reading.profile_questions)]
    return any(key[0] == "columns" and key[1] in profile.columns for key in keys)


def _shape(reading: Reading) -> object:
    """Returns what the files that can share a new profile have in common."""
    asked = [question.key for question in reading.profile_questions]
    return (
        reading.kind,
        frozenset(map(squeeze, names_among(reading.header))),
        tuple(reading.answers.get((line,)) for line in PER_FILE),
        reading.path.name if ("area",) in asked else None,
        series_of(reading.path.name) if ("measure",) in asked else None,
    )


def _free_path(folder: Path, reading: Reading, taken: Sequence[Path]) -> Path:
    def names() -> Iterator[str]:
        series = "-".join(re.findall(r"[^\W\d_]+", reading.path.stem.casefold()))[:40]
        series = series.removeprefix(reading.kind).strip("-")
        name = f"{reading.kind}-{series}" if series and reading.kind == "counts" else reading.kind
        yield name
        yield from (f"{name}-{number}" for number in count(2))

    paths = (folder / f"{name}.yaml" for name in names())
    return next(path for path in paths if path not in taken and not os.path.lexists(path))


def _new_document(reading: Reading) -> Document:
    """Starts a profile, as a copy of the one that the file was read by if there is one."""
    original = None if reading.stored.is_borrowed else reading.stored.path
    if original:
        document = opened(original)
    else:
        found = some((f"'{header}' as {column}" for column, header in reading.columns.items()), 40)
        document = Document.starting_with(
            f"This profile says how to read {reading.path.name}, and any other file with these headers.",
            f"When it was written, the file was read with {found}." if found else "",
            "To read another header as a column, add a line such as 'date: Datum' under 'columns'. "
            "A line with nothing after its colon is a question: write your answer there. "
            "docs/tables.md describes all that a profile can say.",
        )
        document.set(("format",), "1")
    document.set(("file",), reading.path.name)
    document.set(("headers",), names_among(reading.header))
    if not original:
        for key, value in reading.stored.profile.lines():
            document.set_default(key, value)
    return document


def _fill_in(document: Document, reading: Reading, accept: bool) -> None:
    for key, value in reading.answers.items():
        set_answer(document, key, value)
    for question in reading.profile_questions:
        document.set_default(question.key, None, comment=_in_words(question, reading))
        if accept and question.proposed:
            document.set(question.key, question.proposed)
    if document.get(("headers",)):  # otherwise the profile is for files of other shapes too
        for key, value in reading.proposals.items():
            document.set_default(key, value)


def set_answer(document: Document, key: Key, value: object) -> None:
    """Sets a line, and takes back any earlier answer about the same header."""
    if key[0] not in ("skip", "columns"):
        document.set(key, value)
        return
    name = squeeze(str(value))
    for column in document.get(("columns",)) or ():
        if (
            name != NO_COLUMN
            and ("columns", column) != key
            and squeeze(str(document.get(("columns", column)))) == name
        ):
            document.set(("columns", column), None)
    skipped = document.get(("skip",)) or []
    skipped = [skipped] if isinstance(skipped, str) else list(skipped)
    is_skipped = name in map(squeeze, skipped)
    if key[0] == "columns":
        document.set(key, value)
        if is_skipped:
            document.set(("skip",), [own for own in skipped if squeeze(own) != name])
    elif not is_skipped:
        document.set(("skip",), [*skipped, value])


def _in_words(question: Question, reading: Reading) -> str:
    row = question.place.row if question.place else None
    sentences = [f"{reading.path.name}, row {row}: {question.cause}" if row else str(question.cause)]
    if question.choices:
        sentences.append(f"The choices are: {some(question.choices, MOST_CHOICES_LISTED)}.")
    if question.proposed:
        sentences.append(f"{PROPOSED} {question.proposed}.")
    return " ".join(sentences)
