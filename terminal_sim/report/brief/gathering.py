"""Reads the results that a brief gathers, and finds whether they rest on the same fit and inputs."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from calibration.errors import InputError
from calibration.storage.result_folder import before_reading, read_summary
from calibration.storage.writing import PathLike, sha256_of
from terminal_sim.report.executive_summary import StoredSummary, read_executive_summary
from terminal_sim.report.folder import EXECUTIVE_SUMMARY_FILE, FIT_INDEX_FILE, PAGE_FILES
from terminal_sim.report.words import listed

COMMAND = "brief"
MOST_RESULTS = 6
"""With more, two pages could not hold each one's answer, recommendation and cost."""
INPUTS_IN_WORDS = {
    "terminal": "versions of the terminal file",
    "flights": "flight schedules",
    "openings": "opening plans",
    "show-up": "show-up curves",
    "connections": "tables of connections",
    "aircraft": "tables of aircraft",
}
SOURCES_IN_WORDS = {
    "fit": "a fit",
    "prior": "the default assumptions",
    "paper": "the published study's preferences",
}


class Gathered(NamedTuple):
    """One result of a brief.

    Attributes:
        folder: Where it is stored.
        stored: Its executive summary.
        inputs: By their role, the SHA-256 of the files that it was made from.
        preferences: The kind of its passengers' preferences and their SHA-256, if it simulated any.
    """

    folder: Path
    stored: StoredSummary
    inputs: Mapping[str, str]
    preferences: tuple[str, str] | None


@dataclass(frozen=True)
class Brief:
    """What `brief` returns.

    Attributes:
        terminal: The name of the terminal that all its results are about.
        results: Each result's `folder` and its `stored` executive summary, in the order that was given.
        notices: Where the results rest on different fits or inputs. They are numbered from 1.
    """

    terminal: str
    results: tuple[Gathered, ...]
    notices: tuple[str, ...]


def brief(folders: PathLike | Sequence[PathLike]) -> Brief:
    """Gather up to six saved results of one terminal into a brief of two pages, which `save` writes.

    It reads what each result has stored, and simulates nothing.

    Args:
        folders: The results' folders, in the order in which the brief is to give them.
    """
    given = [folders] if isinstance(folders, str | os.PathLike) else list(folders)
    if not all(isinstance(folder, str | os.PathLike) for folder in given):
        raise TypeError("brief takes the folders of results, which save returns")
    if not given:
        raise InputError("A brief needs at least one result.", "Choose the results that it is to gather.")
    paths = list({os.path.realpath(folder): Path(folder) for folder in given}.values())
    if len(paths) > MOST_RESULTS:
        raise InputError(
            f"Two pages hold at most {MOST_RESULTS} results, and these are {len(paths)}.",
            "Leave some out, or make two briefs.",
        )
    first, *others = results = tuple(map(_read, paths))
    for other in others:
        if other.stored.terminal != first.stored.terminal:
            raise InputError(
                f"{first.folder} is about '{first.stored.terminal}', and {other.folder} about "
                f"'{other.stored.terminal}'.",
                "Make one brief for each terminal.",
            )
    return Brief(first.stored.terminal, results, (*_different_fits(results), *_different_inputs(results)))


def _read(folder: Path) -> Gathered:
    before_reading(folder / EXECUTIVE_SUMMARY_FILE)
    summary = read_summary(folder)
    if summary.get("command") == COMMAND:
        raise InputError(f"{folder} is itself a brief.", "Name the results that it gathers.")
    if not summary or not any((folder / name).exists() for name in PAGE_FILES):
        raise InputError(f"{folder} holds no whole result.", "Name a folder that a command has written.")
    if not (folder / EXECUTIVE_SUMMARY_FILE).exists():
        raise InputError(
            f"{folder} has no {EXECUTIVE_SUMMARY_FILE}, which earlier releases did not store.",
            "Make that result again with this release.",
        )
    stored = read_executive_summary(folder)
    inputs = summary.get("inputs", {})
    preferences = None
    if stored.command == "calibrate" and (folder / FIT_INDEX_FILE).exists():
        preferences = "fit", sha256_of(folder / FIT_INDEX_FILE)
    elif source := summary.get("preferences"):
        preferences = source, inputs.get("fit") or inputs.get("rewards", "")
    return Gathered(folder, stored, inputs, preferences)


def _different_fits(results: Sequence[Gathered]) -> Iterator[str]:
    groups = _numbers_by_value([result.preferences for result in results])
    numbers_by_basis = {basis: numbers for basis, numbers in groups.items() if basis}
    parts = []
    named = []
    for (source, _), numbers in numbers_by_basis.items():
        words = SOURCES_IN_WORDS.get(source, "a table of preferences")
        another = words.replace("a ", "another ", 1)
        parts.append(f"{another if words in named else words} for {answers_numbered(numbers)}")
        named.append(words)
    if len(parts) > 1:
        yield f"The answers rest on different models, so compare them with care: {'; '.join(parts)}."


def _different_inputs(results: Sequence[Gathered]) -> Iterator[str]:
    """An input that a result lacks differs too. A scenario is compared only among those that use it."""
    roles = dict.fromkeys(role for result in results for role in result.inputs)
    for role in roles:
        kind, _, name = role.partition(" ")
        groups = _numbers_by_value([result.inputs.get(role) for result in results])
        words = INPUTS_IN_WORDS.get(role)
        if kind in ("scenario", "base"):
            words = f"versions of the scenario '{name}'"
            groups.pop(None, None)
        if words and len(groups) > 1:
            parts = (
                f"{'one' if used else 'none'} for {answers_numbered(own)}" for used, own in groups.items()
            )
            yield f"The answers rest on different {words}: {'; '.join(parts)}."


def _numbers_by_value[T](values: Sequence[T]) -> dict[T, list[int]]:
    groups: dict[T, list[int]] = {}
    for number, value in enumerate(values, 1):
        groups.setdefault(value, []).append(number)
    return groups


def answers_numbered(numbers: Sequence[int]) -> str:
    """Return "answer 2" or "answers 1 and 3"."""
    return f"{'answers' if len(numbers) > 1 else 'answer'} {listed(list(map(str, numbers)))}"
