"""A fit that comes as a zip of its folder."""

import io
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from calibration.errors import InputError
from calibration.storage.writing import write, writing_to
from terminal_sim.io.files import MAX_FILE_BYTES
from terminal_sim.io.fits import INDEX_FILE, TABLES_FILE, load_fit
from terminal_sim.workspace.choices import path_from
from terminal_sim.workspace.names import free_path
from terminal_sim.workspace.workspace import UPLOADS, Workspace

VERDICT_FILES = ("summary.json", "history.csv", "report.html")
"""Only these say whether a fit of format 1 failed or was stopped."""


def add_fit(workspace: Workspace, name: str, content: bytes) -> str:
    """Unpacks a fit among the uploads, and returns its path from the study's folder.

    It is put in use if no other is.
    """
    files = _fit_files(name, content)
    with (
        writing_to(workspace.folder),
        tempfile.TemporaryDirectory(dir=workspace.folder, prefix=".") as hidden,
    ):
        draft = Path(hidden) / "fit"
        for own, data in files.items():
            write(draft / own, data)
        try:
            load_fit(draft)
        except InputError as error:
            raise InputError(str(error).replace(str(draft), name)) from None
        with workspace.changing:
            folder = free_path(workspace.folder / UPLOADS, Path(name).stem)
            folder.parent.mkdir(exist_ok=True)
            draft.rename(folder)
            if not workspace.choices.fit:
                workspace.choose(fit=path_from(workspace.folder, folder))
    return path_from(workspace.folder, folder)


def _fit_files(name: str, content: bytes) -> dict[str, bytes]:
    """Returns the files of the archive's only fit, by name."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {PurePosixPath(own.filename.replace("\\", "/")): own for own in archive.infolist()}
            [index] = [path for path in members if path.name == INDEX_FILE]
            wanted = [index, index.with_name(TABLES_FILE)]
            wanted += [path for path in map(index.with_name, VERDICT_FILES) if path in members]
            if sum(members[path].file_size for path in wanted) > MAX_FILE_BYTES:
                raise ValueError("too large")
            return {path.name: archive.read(members[path]) for path in wanted}
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, RuntimeError, EOFError):
        raise InputError(
            f"{name} is not a zip of one fit, with its {INDEX_FILE} and its {TABLES_FILE}.",
            "Under Results, open a calibration and download all its files.",
        ) from None
