"""The files through which the page and a job's own process talk. They lie in the folder of its result."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from filelock import FileLock, Timeout
from pydantic import AwareDatetime

from terminal_sim.workspace.records import Record, read_record
from terminal_sim.workspace.requests import Request

JOB_FILE = "job.json"
PROGRESS_FILE = ".job-progress.json"
CANCEL_FILE = ".job-cancel"
LOCK_FILE = ".job.lock"
LOG_FILE = ".job.log"

type State = Literal["running", "done", "cancelled", "failed"]


class JobRecord(Record, frozen=True):
    request: Request
    asked: AwareDatetime
    state: State = "running"
    findings: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    error: str = ""


class Step(NamedTuple):
    words: str
    done: int = 0
    total: int = 0


FIRST_STEP = Step("Starting")


class Job(NamedTuple):
    folder: Path

    def record(self) -> JobRecord:
        return read_record(self.folder / JOB_FILE, JobRecord)

    def update(self, **changes: Any) -> None:
        self.record().model_copy(update=changes).write_to(self.folder / JOB_FILE)

    def step(self) -> Step:
        """Returns what the job is doing now."""
        with suppress(OSError, ValueError):
            return Step(*json.loads((self.folder / PROGRESS_FILE).read_bytes()))
        return FIRST_STEP

    def tell(self, step: Step) -> None:
        """Stores the job's progress. That is not worth waiting for the disk, nor failing for."""
        draft = self.folder / f"{PROGRESS_FILE}.draft"
        with suppress(OSError):
            draft.write_text(json.dumps(step))
            draft.replace(self.folder / PROGRESS_FILE)

    def cancel(self) -> None:
        (self.folder / CANCEL_FILE).touch()

    @property
    def is_cancelled(self) -> bool:
        return (self.folder / CANCEL_FILE).exists()

    def forget_progress(self) -> None:
        for name in (PROGRESS_FILE, CANCEL_FILE):
            (self.folder / name).unlink(missing_ok=True)

    def lock(self) -> FileLock:
        """Returns the lock that a process holds while it works on the job. The system releases it."""
        return FileLock(self.folder / LOCK_FILE)

    @property
    def has_process(self) -> bool:
        try:
            with self.lock().acquire(blocking=False):
                return False
        except Timeout:
            return True
