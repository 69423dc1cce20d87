"""Starting jobs. Each is a process that belongs to the server, so it outlives the tab that asked for it."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from calibration.errors import InputError
from calibration.storage.result_folder import LOG_FOLDER
from calibration.storage.writing import writing_to
from terminal_sim.io.fits import INDEX_FILE
from terminal_sim.workspace.job import JOB_FILE, LOG_FILE, Job, JobRecord
from terminal_sim.workspace.names import free_path
from terminal_sim.workspace.requests import Request
from terminal_sim.workspace.workspace import Workspace

RESULTS = "results"
MOST_RUNNING = 8


class Jobs:
    """The jobs of one server, in all its studies."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._running: set[Job] = set()

    def start(self, workspace: Workspace, request: Request, search_log: Path | None = None) -> Job:
        """Starts to answer a request, in a new folder that is named after the time and the command.

        A calibration goes on from a copy of the search's log, if one is given.
        """
        asked = datetime.now().astimezone()
        with self._lock:
            self._require_room()
            job = Job(free_path(workspace.folder / RESULTS, f"{asked:%Y-%m-%d-%H%M}-{request.command}"))
            if search_log and search_log.is_dir():
                with writing_to(job.folder):
                    shutil.copytree(search_log, job.folder / LOG_FOLDER)
            JobRecord(request=request, asked=asked).write_to(job.folder / JOB_FILE)
            self._launch(workspace, job)
        return job

    def resume(self, workspace: Workspace, job: Job) -> Job:
        """Takes up a job that was cancelled or failed, and returns the job that now does its work.

        A calibration that has left a fit goes on as a new job, since that fit may be in use. Any other job is
        asked again with the files, days and fit that are in use now, as those may be what was mended.
        """
        with self._lock:
            record = job.record()
            if record.state not in ("cancelled", "failed"):
                return job
            if (job.folder / INDEX_FILE).is_file():
                return self.start(workspace, record.request, job.folder / LOG_FOLDER)
            self._require_room()
            job.forget_progress()
            request = record.request.model_copy(update={"choices": workspace.choices})
            job.update(request=request, state="running", error="")
            self._launch(workspace, job)
        return job

    def take_up_unfinished(self, workspace: Workspace) -> None:
        """Starts again the jobs that were running when an earlier server ended."""
        with self._lock:
            for path in sorted(workspace.folder.glob(f"{RESULTS}/*/{JOB_FILE}")):
                job = Job(path.parent)
                with suppress(InputError):  # the list of results shows a damaged record
                    if job not in self._running and _lacks_process(job):
                        self._launch(workspace, job)

    def _require_room(self) -> None:
        if len(self._running) >= MOST_RUNNING:
            raise InputError(f"{MOST_RUNNING} jobs are running.", "Wait until one has ended, or cancel one.")

    def _launch(self, workspace: Workspace, job: Job) -> None:
        # With -P, no file in the study's folder can be taken for a module.
        command = [sys.executable, "-P", "-m", "terminal_sim.workspace.worker"]
        packages = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        with writing_to(job.folder), (job.folder / LOG_FILE).open("wb") as log:
            process = subprocess.Popen(
                [*command, job.folder.relative_to(workspace.folder)],
                cwd=workspace.folder,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(packages)},
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,  # so that a Ctrl-C reaches only the server
            )
        self._running.add(job)
        threading.Thread(target=self._see_out, args=[job, process], daemon=True).start()

    def _see_out(self, job: Job, process: subprocess.Popen[bytes]) -> None:
        """Waits for a job's process, and records a failure if that ends without a word."""
        with process:
            status = process.wait()
        with self._lock, suppress(InputError, OSError):  # its folder may have been removed
            self._running.discard(job)
            if status and _lacks_process(job):
                job.update(state="failed", error=_cause_of_failure(job, status))


def _lacks_process(job: Job) -> bool:
    return not job.has_process and job.record().state == "running"


def _cause_of_failure(job: Job, status: int) -> str:
    if status < 0:
        return "The job was ended from outside, perhaps for want of memory. Try again, or take fewer days."
    last_lines = (job.folder / LOG_FILE).read_text(errors="replace").strip().splitlines()[-1:]
    return f"The job failed, through a fault in terminal-sim: {''.join(last_lines)}"
