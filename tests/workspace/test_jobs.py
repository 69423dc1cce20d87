"""A job ends in a state that says what happened."""

import time

import psutil
import pytest
from builders import write_study

from terminal_sim.workspace.jobs import Jobs
from terminal_sim.workspace.requests import Request
from terminal_sim.workspace.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    return Workspace(write_study(tmp_path / "study"))


def started(workspace, **arguments):
    request = Request(command="run", title="Run", choices=workspace.choices, arguments=arguments)
    return Jobs().start(workspace, request)


def ended(job):
    deadline = time.monotonic() + 300
    while job.record().state == "running" and time.monotonic() < deadline:
        time.sleep(0.1)
    return job.record()


def test_a_bad_setting_is_named_as_the_pages_field(workspace):
    record = ended(started(workspace, replications=0))
    assert record.state == "failed"
    assert record.error.startswith("“Simulated days” must be between 1 and")


def test_a_job_whose_process_is_killed_has_failed(workspace):
    job = started(workspace, replications=1000)
    [process] = [own for own in psutil.Process().children() if job.folder.name in "".join(own.cmdline())][-1:]
    process.kill()
    assert "ended from outside" in ended(job).error


def test_trying_again_takes_what_is_in_use_now_and_never_replaces_a_fit(workspace, monkeypatch):
    monkeypatch.setattr(Jobs, "_launch", lambda *_: None)
    job = started(workspace)
    job.update(state="failed")
    workspace.choose(observed=("mended.csv",))
    assert Jobs().resume(workspace, job) == job
    assert job.record().request.choices.observed == ("mended.csv",)

    job.update(state="cancelled")
    (job.folder / "fit.json").touch()
    (job.folder / "search").mkdir()
    (job.folder / "search/search.json").write_text("so far")
    continued = Jobs().resume(workspace, job)
    assert (job.record().state, continued.record().state) == ("cancelled", "running")
    assert (continued.folder / "search/search.json").read_text() == "so far"


def test_a_file_in_the_study_is_never_run_as_a_module(workspace):
    (workspace.folder / "filelock.py").write_text("raise SystemExit(1)")
    job = started(workspace)
    job.cancel()
    assert ended(job).state == "cancelled"
