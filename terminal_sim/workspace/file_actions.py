"""Adding a table to a study, putting it in or out of use, and removing it. Nothing is ever deleted."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import BaseModel

from calibration.errors import InputError, Place
from calibration.storage.writing import write, writing_to
from terminal_sim.io.documents import read_document
from terminal_sim.io.files import read_bytes
from terminal_sim.io.tabular.workbooks import is_workbook
from terminal_sim.workspace import own_profiles as profiles
from terminal_sim.workspace.names import safe_name
from terminal_sim.workspace.previews import preview_of
from terminal_sim.workspace.uploads import (
    CHOICE_OF,
    NAMED_BY_QUESTIONS,
    OWN_SUFFIXES,
    Kind,
    StudyFile,
    add_file,
    change_index,
    is_example,
    read_index,
    study_files,
)
from terminal_sim.workspace.workspace import OWN_TABLES, Workspace

DATE_ORDER = ("date_order",)
NO_TABLES = (".json", ".yaml", ".yml", ".zip", ".pdf", ".png", ".jpg", ".jpeg", ".docx")


def add_table(workspace: Workspace, kind: Kind, name: str, content: bytes) -> StudyFile:
    """Keeps an upload with a profile of its own.

    It is put in use, unless it has a fault or would take the place of a file that the user chose.
    """
    if not content.strip():
        raise InputError(f"{name} is empty.", "Export it again.")
    if name.casefold().endswith(NO_TABLES):
        raise InputError(f"{name} is not a table.", "Choose a workbook or a CSV file.")
    profiles.require_readable(workspace, kind)
    added = add_file(workspace, kind, name, content)
    file = StudyFile(added.path, kind, added.added, "upload")
    profiles.start_profile(workspace, file)
    preview = preview_of(workspace, file)
    if order := preview.reading.proposals.get(DATE_ORDER):  # which the next export may not show
        profiles.change_lines(workspace, file, {DATE_ORDER: order})
    if kind not in NAMED_BY_QUESTIONS and not preview.is_faulty:
        with workspace.changing_tables:
            used = [own for own in study_files(workspace, kind) if own.is_in_use]
            if kind == "counts" or all(is_example(workspace, own) for own in used):
                use(workspace, file)
    return current(workspace, file)


def current(workspace: Workspace, file: StudyFile) -> StudyFile:
    """Returns a file as it is now, since another tab may have changed it, or removed it for a namesake."""
    profiles.require_readable(workspace, file.kind)
    for own in study_files(workspace, file.kind):
        if (own.path, own.added) == (file.path, file.added):
            return own
    raise InputError(
        f"{file.name} has meanwhile been removed or replaced.", "Look at the list of files again."
    )


def use(workspace: Workspace, file: StudyFile) -> None:
    """Puts a file in use. Counts join those in use, and any other kind takes the place of the last."""
    with _changing(workspace, file, displaces=True) as file:
        if file.kind == "counts":
            workspace.choose(observed=_in_order_added(workspace, [*workspace.choices.observed, file.path]))
        elif file.origin == "given" or file.kind not in OWN_TABLES:
            workspace.choose(**{CHOICE_OF[file.kind]: file.path})
        else:
            if file.origin == "upload" and not file.copy:
                _copy_in(workspace, file)
            _choose_none(workspace, file.kind)


def stop_using(workspace: Workspace, file: StudyFile) -> None:
    """Takes a file out of use. It stays in the list, and the study's own table moves among the uploads."""
    with _changing(workspace, file) as file:
        if file.kind == "counts":
            workspace.choose(observed=tuple(own for own in workspace.choices.observed if own != file.path))
        elif file.is_in_use:
            _choose_none(workspace, file.kind)
        _clear_place(workspace, file)


def remove(workspace: Workspace, file: StudyFile) -> None:
    """Moves a file and its profile to the study's folder of removed files."""
    with workspace.changing_tables, workspace.changing:
        file = current(workspace, file)
        if file.origin == "given":
            raise InputError(
                f"{file.name} was named when the page was started.", "Take it out of use instead."
            )
        if file.origin == "upload":
            stop_using(workspace, file)
        elif file.is_in_use:
            _choose_none(workspace, file.kind)
        if (workspace.folder / file.path).exists():
            profiles.move_to_removed(workspace, workspace.folder / file.path)
        profiles.rename_in_profiles(workspace, file, {file.path: None})
        change_index(
            workspace, files=tuple(own for own in read_index(workspace).files if own.path != file.path)
        )
        for form in forms_of(file):
            workspace.forget(form)


def forms_of(file: StudyFile) -> tuple[str, str]:
    """Returns the names of the forms of a file's questions and of its settings."""
    return f"questions/{file.path}", f"settings/{file.path}"


def checked_document[T: BaseModel](name: str, content: bytes, schema: type[T]) -> T:
    """Returns what an uploaded YAML file says. An error calls the file by the user's name for it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / safe_name(name)
        write(path, content)
        try:
            return read_document(path, schema)
        except InputError as error:
            place = error.place and Place(name, line=error.place.line)
            raise InputError(str(error.cause).replace(str(path), name), error.remedy, place) from None


@contextmanager
def _changing(workspace: Workspace, file: StudyFile, *, displaces: bool = False) -> Iterator[StudyFile]:
    """Yields a file as it is now, while no other tab can change the study.

    Each table that may move first gets a profile of its own, since that can mean reading it.
    """
    with workspace.changing_tables:
        file = current(workspace, file)
        moving = [file] if file.origin == "own" and not displaces else []
        if displaces and file.origin == "upload" and file.kind in OWN_TABLES:
            moving = [file, *(other for other in study_files(workspace, file.kind) if other.origin == "own")]
        for own in filter(profiles.has_profile, moving):
            profiles.pin_profile(workspace, own)
        with workspace.changing:
            yield file


def _in_order_added(workspace: Workspace, paths: list[str]) -> tuple[str, ...]:
    """Returns some files with the uploads last. One that is put back in use thus gets its old place."""
    uploads = [file.path for file in read_index(workspace).files if file.path in paths]
    return tuple(dict.fromkeys([*(path for path in paths if path not in uploads), *uploads]))


def _choose_none(workspace: Workspace, kind: Kind) -> None:
    if kind in CHOICE_OF:
        workspace.choose(**{CHOICE_OF[kind]: None})


def _copy_in(workspace: Workspace, file: StudyFile) -> None:
    """Makes an upload the study's own table, which is then read by the same profile."""
    content = read_bytes(workspace.folder / file.path)
    suffix = Path(file.path).suffix.casefold()
    if suffix not in OWN_SUFFIXES:
        suffix = ".xlsx" if is_workbook(content) else ".csv"
    copy = f"{file.kind}{suffix}"
    for other in study_files(workspace, file.kind):
        _clear_place(workspace, other)
    if profiles.has_profile(file):
        profiles.rename_in_profiles(workspace, file, {copy: None})
        profiles.set_list(profiles.pin_profile(workspace, file), "only_for", [file.path, copy])
    change_index(workspace, copied=read_index(workspace).copied | {file.kind: file.path})
    write(workspace.folder / copy, content)


def _clear_place(workspace: Workspace, file: StudyFile) -> None:
    """Takes a table out of the study's folder itself, if it is there. It is then among the uploads."""
    own = file.path if file.origin == "own" else file.copy
    if own is None:
        return
    path = workspace.folder / own
    kept = None
    if file.origin == "own":
        name = f"example-{own}" if is_example(workspace, file) else own
        kept = add_file(workspace, file.kind, name, read_bytes(path)).path
    with writing_to(path):
        path.unlink()
    profiles.rename_in_profiles(workspace, file, {own: kept})
