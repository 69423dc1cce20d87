"""A job's own process. It answers one request, as the command of that name would, in the study's folder."""

import _thread
import os
import signal
import sys
import threading
import time
import warnings
from pathlib import Path
from typing import Any

from filelock import Timeout

import terminal_sim as ts
from calibration.errors import InputError, Setting
from calibration.storage.result_folder import LOG_FOLDER
from terminal_sim.behaviour.fit_warning import FitWarning
from terminal_sim.report.time_left import TimeLeft
from terminal_sim.workspace.fields import error_in_words
from terminal_sim.workspace.job import Job, State, Step
from terminal_sim.workspace.requests import Request, function_name

POLL_S = 0.2
LOCK_PATIENCE_S = 2
"""The page holds the lock for an instant when it asks whether the job has a process."""


def main(folder: Path) -> None:
    job = Job(folder)
    warnings.simplefilter("ignore", FitWarning)  # the findings hold them
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    try:
        with job.lock().acquire(LOCK_PATIENCE_S):
            if job.record().state == "running":
                _work_on(job)
    except Timeout:
        pass  # another server's process has it


def _work_on(job: Job) -> None:
    try:
        state, result = _answer_unless_cancelled(job)
        said = _save(job, result) if result else {}
        job.update(state=state, **said)
    except InputError as error:
        job.update(state="failed", error=error_in_words(error))
    job.forget_progress()


def _answer_unless_cancelled(job: Job) -> tuple[State, Any]:
    """Returns how the job ended, and its result. A cancelled calibration has its best fit so far."""

    def interrupt(*_: object) -> None:
        if job.is_cancelled:  # and not a Ctrl-C that was meant for the server
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            raise KeyboardInterrupt

    try:
        signal.signal(signal.SIGINT, interrupt)
        threading.Thread(target=_wait_for_cancel, args=[job], daemon=True).start()
        result = _answer(job, job.record().request)
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # stopping now would only lose the result
    except KeyboardInterrupt as stop:
        return "cancelled", stop.calibration if isinstance(stop, ts.Interrupted) else None
    return "done", result


def _answer(job: Job, request: Request) -> Any:
    time_left = TimeLeft()

    def progress(task: str, done: int, total: int) -> None:
        job.tell(Step(time_left.in_words(task, done, total, time.monotonic()), int(done), int(total)))

    job.tell(Step("Reading the files"))
    call = request.call(Path())
    study = ts.load_study(call.study, **call.study_options)
    arguments = call.arguments | {"progress": progress}
    if call.observed:
        arguments["observed"] = ts.read_observed(call.observed, study, now=call.arguments.get("now"))
    elif request.uses_counts:
        arguments["observed"] = []
    job.tell(Step("Preparing the simulation"))
    function = getattr(ts, function_name(call.command))
    if call.command != "calibrate":
        return function(study, **arguments)
    arguments["log_folder"] = job.folder / LOG_FOLDER
    try:
        return function(study, **arguments)
    except InputError as error:
        if Setting("overwrite", True) not in error.settings:
            raise
    return function(study, **arguments, overwrite=True)  # the inputs changed while the job lay stopped


def _save(job: Job, result: Any) -> dict[str, tuple[str, ...]]:
    """Writes the result's files, and returns the sentences that its command would print."""
    from terminal_sim.report.findings import findings, notes

    job.tell(Step("Writing the report"))
    ts.save(result, job.folder, overwrite=True)
    return {"findings": tuple(findings(result)), "notes": tuple(notes(result))}


def _wait_for_cancel(job: Job) -> None:
    while not job.is_cancelled:
        time.sleep(POLL_S)
    _thread.interrupt_main()


def _end_with_the_server() -> None:
    """Ends the process when the server's end of its input closes. The next server takes the job up again."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
