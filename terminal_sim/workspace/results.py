"""The results in a study's folder, whether the page or a command wrote them."""

import io
import shutil
import zipfile
from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from calibration.errors import InputError
from calibration.storage.result_folder import LOG_FOLDER, SUMMARY_FILE, read_summary
from calibration.storage.writing import writing_to
from terminal_sim.io.fits import INDEX_FILE
from terminal_sim.workspace.choices import path_from
from terminal_sim.workspace.job import JOB_FILE, Job, JobRecord, State
from terminal_sim.workspace.jobs import RESULTS
from terminal_sim.workspace.names import free_path
from terminal_sim.workspace.requests import Request
from terminal_sim.workspace.workspace import REMOVED, UPLOADS, Workspace, stamp_of

PLACES = ("*", f"{RESULTS}/*", f"{UPLOADS}/*")


@dataclass(frozen=True)
class StoredResult:
    folder: Path
    name: str
    """Its path from the study's folder."""
    command: str
    title: str
    made: datetime
    state: State = "done"
    record: JobRecord | None = None
    """A result that a command wrote has none."""
    error: str = ""

    @property
    def job(self) -> Job:
        return Job(self.folder)

    @property
    def request(self) -> Request | None:
        return self.record.request if self.record else None

    @property
    def has_files(self) -> bool:
        return (self.folder / SUMMARY_FILE).is_file()

    @property
    def has_fit(self) -> bool:
        return (self.folder / INDEX_FILE).is_file()

    def zipped(self) -> bytes:
        """Returns its files as a zip, without hidden ones and without a search's log."""
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for path in sorted(self.folder.rglob("[!.]*")):
                if not path.is_relative_to(self.folder / LOG_FOLDER):
                    archive.write(path, path.relative_to(self.folder.parent))
        return content.getvalue()


def results_of(workspace: Workspace) -> list[StoredResult]:
    """Returns a study's results, the newest first."""
    folders = dict.fromkeys(path.parent for path in _index_files(workspace))
    results = [result for folder in folders if (result := _result_in(workspace, folder))]
    return sorted(results, key=lambda result: result.made, reverse=True)


def result_named(workspace: Workspace, name: str) -> StoredResult | None:
    return next((result for result in results_of(workspace) if result.name == name), None)


def results_stamp(workspace: Workspace) -> Hashable:
    """Returns a value that changes whenever a result is begun, ends, is replaced or is removed."""
    return stamp_of(_index_files(workspace))


def remove(workspace: Workspace, result: StoredResult) -> Path:
    """Moves a result out of the list, and returns where it now is. Nothing is deleted."""
    if result.state == "running":
        raise InputError("This job is still running.", "Cancel it first.")
    with workspace.changing, writing_to(result.folder):
        if workspace.choices.fit == result.name:
            raise InputError("This fit is in use.", "Use another fit, or none, and then remove it.")
        if used := [
            own for own in workspace.choices.paths(workspace.folder) if own.is_relative_to(result.folder)
        ]:
            raise InputError(f"Its {used[0].name} is in use.", "Take that out of use under Files first.")
        if any(result.folder.glob(f"*/{JOB_FILE}")):
            raise InputError("Other results lie in this one's folder.", "Remove those first.")
        target = free_path(workspace.folder / REMOVED, result.folder.name)
        target.parent.mkdir(exist_ok=True)
        shutil.move(result.folder, target)
    return target


def _index_files(workspace: Workspace) -> list[Path]:
    names = (JOB_FILE, SUMMARY_FILE, INDEX_FILE)
    return sorted(
        path for place in PLACES for name in names for path in workspace.folder.glob(f"{place}/{name}")
    )


def _result_in(workspace: Workspace, folder: Path) -> StoredResult | None:
    name = path_from(workspace.folder, folder)
    if (folder / JOB_FILE).is_file():
        try:
            record = Job(folder).record()
        except InputError as error:
            return StoredResult(folder, name, "", folder.name, _written(folder), "failed", None, str(error))
        request = record.request
        return StoredResult(
            folder, name, request.command, request.title, record.asked, record.state, record, record.error
        )
    if folder.parent.name == RESULTS and (folder.parent / SUMMARY_FILE).exists():
        return None  # it is a part of a result that a command wrote into the folder of results itself
    command = "calibrate" if (folder / INDEX_FILE).is_file() else read_summary(folder).get("command")
    return StoredResult(folder, name, str(command), folder.name, _written(folder)) if command else None


def _written(folder: Path) -> datetime:
    paths = [folder / name for name in (SUMMARY_FILE, INDEX_FILE, JOB_FILE)]
    newest = next((path.stat().st_mtime for path in paths if path.exists()), 0)
    return datetime.fromtimestamp(newest).astimezone()
