"""Each file's own import profile, so that an answer about one file never changes how another is read."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from pydantic import ValidationError

from calibration.errors import InputError
from calibration.storage.writing import write, writing_to
from terminal_sim.io.counts.layouts import read_count_table
from terminal_sim.io.counts.measures import NAMED_COLUMNS, says_measure
from terminal_sim.io.flights.reading import read_rows
from terminal_sim.io.profiles import store, words
from terminal_sim.io.profiles.editing import Document
from terminal_sim.io.profiles.importer import Importer, Reading
from terminal_sim.io.profiles.profile import Key, Profile
from terminal_sim.io.profiles.store import IDENTITY, Profiles, Stored, TopRows
from terminal_sim.io.profiles.writing import opened, set_answer
from terminal_sim.io.studies import StudySource
from terminal_sim.io.tabular.reading import read_table
from terminal_sim.io.tabular.tables import Table
from terminal_sim.workspace.names import free_path
from terminal_sim.workspace.uploads import Kind, StudyFile, study_files
from terminal_sim.workspace.workspace import REMOVED, Workspace

type Lines = Mapping[Key, object]
"""Lines of a profile. None takes a line out, and ("skip", NAME) stands for one name in that list."""


class _ForNewFile(Profiles):
    """Lets a file borrow from the profile that is most like it, whoever's that is."""

    def find(self, kind: str, path: Path, top_rows: TopRows) -> Stored:
        alike = [own for own in self.alike(kind, path, top_rows) if own != self.own(kind, path)]
        return store.borrowed(alike[0]) if alike else Stored(Profile())


def has_profile(file: StudyFile) -> bool:
    """Returns whether this kind of file is read by a profile."""
    return file.kind in words.KINDS


def stored_profiles(workspace: Workspace) -> Profiles:
    """Returns the study's profiles, without what the terminal file adds to them."""
    return Profiles(folder=workspace.profiles_folder, study_folder=workspace.folder)


def require_readable(workspace: Workspace, kind: Kind) -> None:
    """Raises the fault of any profile of a kind, before a change is begun that could not be finished."""
    stored_profiles(workspace).stored(kind)


def importer_for(workspace: Workspace) -> Importer:
    return StudySource(workspace.folder, profiles=workspace.profiles_folder).importer()


def own_profile(workspace: Workspace, file: StudyFile) -> Stored | None:
    if not has_profile(file):
        return None
    return stored_profiles(workspace).own(file.kind, workspace.folder / file.path)


def others_like(workspace: Workspace, file: StudyFile, header: Sequence[str]) -> list[Profile]:
    """Returns the other profiles that fit a file's header, the best first."""
    own = own_profile(workspace, file)
    alike = stored_profiles(workspace).alike(file.kind, workspace.folder / file.path, lambda _: [header])
    return [other.profile for other in alike if other != own]


def measure_in(profile: Profile) -> str | None:
    """Returns what a profile says was counted, in its line for that or by naming a column."""
    named = (NAMED_COLUMNS[column] for column in profile.columns if column in NAMED_COLUMNS)
    return profile.measure or next(named, None)


def start_profile(workspace: Workspace, file: StudyFile) -> None:
    """Gives a new upload its profile, with all that it can take over from an earlier file of its shape."""
    if not has_profile(file):
        return
    with workspace.changing_tables:
        _pin_others(workspace, file)
        reading, table = _first_reading(workspace, file, is_new=True)
        lines = dict(reading.stored.profile.lines())
        if table and file.kind == "counts" and reading.stored.path and says_measure(table):
            stored = {own.path: own.profile for own in stored_profiles(workspace).stored(file.kind)}
            lines |= store.measure_lines(stored[reading.stored.path])
        _write_new(workspace, file, reading, lines)


def pin_profile(workspace: Workspace, file: StudyFile) -> Path:
    """Returns the profile that is for this file alone. A new one reads the file as it was read before."""
    with workspace.changing_tables:
        own = own_profile(workspace, file)
        if own and own.path and set(own.profile.only_for) <= set(file.paths):
            return own.path
        reading, _ = _first_reading(workspace, file)
        lines = dict((own or reading.stored).profile.lines())
        return _write_new(workspace, file, reading, lines)


def change_lines(workspace: Workspace, file: StudyFile, lines: Lines, form: str = "") -> None:
    """Changes some lines of a file's own profile, and keeps the others. A faulty line changes nothing.

    The form in which they were entered is emptied in the same step.
    """
    for key, value in lines.items():
        require_valid(key, value)
    with workspace.changing_tables:
        _pin_others(workspace, file)
        path = pin_profile(workspace, file)
        with workspace.changing:
            document = opened(path)
            for key, value in sorted(lines.items(), key=lambda line: line[1] is not None):
                _change(document, key, value)
            if measure := lines.get(("measure",)):
                _add_lines_of_measure(workspace, file, document, str(measure))
            write(path, document.text())
            workspace.forget(form)
        if lines.keys() & {("sheet",), ("encoding",)} or not document.get(("headers",)):
            reading, _ = _first_reading(workspace, file)
            with workspace.changing:
                set_list(path, "headers", store.names_among(reading.header))


def replace_profile(workspace: Workspace, file: StudyFile, text: str) -> None:
    """Makes a valid profile this file's own. Its earlier one is kept among the removed files."""
    with workspace.changing_tables:
        _pin_others(workspace, file)
        path = pin_profile(workspace, file)
        document = Document(text)
        document.set(("file",), file.name)
        document.set(("only_for",), file.paths)
        with workspace.changing:
            write(free_path(workspace.folder / REMOVED, path.name), path.read_bytes())
            write(path, document.text())


def rename_in_profiles(workspace: Workspace, file: StudyFile, names: Mapping[str, str | None]) -> None:
    """Follows files that have moved, or that are gone. A profile that is left without any is removed."""
    for own in stored_profiles(workspace).stored(file.kind) if has_profile(file) else ():
        if not own.path or names.keys().isdisjoint(own.profile.only_for):
            continue
        if paths := [new for old in own.profile.only_for if (new := names.get(old, old))]:
            set_list(own.path, "only_for", paths)
        else:
            move_to_removed(workspace, own.path)


def set_list(profile: Path, key: str, names: Sequence[str]) -> None:
    """Writes one of the lists that say which files a profile is for."""
    document = opened(profile)
    document.set((key,), list(names))
    write(profile, document.text())


def move_to_removed(workspace: Workspace, path: Path) -> None:
    target = free_path(workspace.folder / REMOVED, path.name)
    with writing_to(target):
        target.parent.mkdir(exist_ok=True)
        shutil.move(path, target)


def require_valid(key: Key, value: object) -> None:
    """Refuses a value that a line of a profile cannot have."""
    if value is None or key[0] == "skip":
        return
    try:
        Profile().with_line(key, value)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        if isinstance(raised := fault.get("ctx", {}).get("error"), InputError):
            raise raised from None
        raise InputError(f"'{value}' cannot be used here.", f"{fault['msg']}.") from None


def _change(document: Document, key: Key, value: object) -> None:
    if value is not None:
        set_answer(document, key, value)
    elif key[0] == "skip":
        skipped = document.get(("skip",)) or []
        names = [skipped] if isinstance(skipped, str) else skipped
        kept = [name for name in names if words.squeeze(name) != words.squeeze(key[1])]
        document.set(("skip",), kept)
        if not kept:
            document.remove(("skip",))
    else:
        document.remove(key)


def _add_lines_of_measure(workspace: Workspace, file: StudyFile, document: Document, measure: str) -> None:
    """Takes over how an earlier file of this shape was read, now that both are known to count the same."""
    others = others_like(workspace, file, document.get(("headers",)) or ())
    if earlier := next((other for other in others if measure_in(other) == measure), None):
        for key, value in store.measure_lines(earlier).items():
            document.set_default(key, _plain(key, value))


def _pin_others(workspace: Workspace, file: StudyFile) -> None:
    """Gives its own profile to each other file that could otherwise borrow this one's answers."""
    owned = {path for own in stored_profiles(workspace).stored(file.kind) for path in own.profile.only_for}
    for other in study_files(workspace, file.kind):
        if other.path == file.path or other.path in owned:
            continue
        stored = _first_reading(workspace, other)[0].stored
        if stored.path is None or stored.is_borrowed:
            pin_profile(workspace, other)


def _first_reading(
    workspace: Workspace, file: StudyFile, *, is_new: bool = False
) -> tuple[Reading, Table | None]:
    """Reads a file as far as its profile and its header, as far as it can be read."""
    path = workspace.folder / file.path
    importer = Importer(stored_profiles(workspace))
    table = None
    with suppress(InputError):
        profiles = importer_for(workspace).profiles
        if is_new:
            profiles = _ForNewFile(**{own.name: getattr(profiles, own.name) for own in fields(profiles)})
        importer = Importer(profiles)
        if file.kind == "flights":
            table = read_rows(path, workspace.terminal(), importer)
        elif file.kind == "counts":
            table = read_count_table(path, workspace.terminal(), importer)
        else:
            table = read_table(path, words.words_for(file.kind), importer)
    return importer.readings[0] if importer.readings else Reading(path), table


def _write_new(workspace: Workspace, file: StudyFile, reading: Reading, lines: Lines) -> Path:
    document = Document.starting_with(
        f"This profile says how to read {file.name}. docs/tables.md describes all that a profile can say."
    )
    document.set(("format",), "1")
    document.set(("file",), file.name)
    document.set(("only_for",), file.paths)
    document.set(("headers",), store.names_among(reading.header))
    is_for_any_shape = not reading.stored.profile.headers
    for key, value in lines.items():
        is_for_other_shape = is_for_any_shape and key[0] == "columns" and key[1] not in reading.columns
        if key[0] not in IDENTITY and value and not (is_for_other_shape and value != ("none",)):
            document.set(key, _plain(key, value))
    stem = Path(file.name).stem.removeprefix(file.kind).strip("-")
    with workspace.changing:
        rename_in_profiles(workspace, file, dict.fromkeys(file.paths))  # so that no other profile claims it
        path = free_path(workspace.profiles_folder, f"{file.kind}-{stem or 'own'}.yaml")
        write(path, document.text())
    return path


def _plain(key: Key, value: object) -> object:
    """Returns a column's only header as itself, and not as a list."""
    return value[0] if key[0] == "columns" and isinstance(value, tuple) and len(value) == 1 else value
