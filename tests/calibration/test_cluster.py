"""A real Dask scheduler and worker processes, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import pytest
from browser import free_port
from builders import checkpoint, write_study

import terminal_sim as ts
from calibration.cluster import cluster_at
from calibration.errors import ClusterError
from calibration.workers import in_parallel
from terminal_sim.io.fits import fit_files


@contextmanager
def dask(role, *arguments):
    own = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with subprocess.Popen([sys.executable, "-m", "dask", role, *own, *arguments]) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def cluster():
    """The address, and two workers of one thread each."""
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        patch.setattr("calibration.cluster.CONNECTING_S", 120)
        stack.enter_context(dask("scheduler", "--port", str(port)))
        workers = [
            stack.enter_context(dask("worker", address, "--nthreads", "1", "--no-nanny")) for _ in range(2)
        ]
        with cluster_at(address)._client as client:
            client.wait_for_workers(2, timeout=120)
            yield address, workers


def test_work_reaches_each_worker_once_and_its_errors_are_its_own(cluster):
    class Counter:
        calls = 0

        def __call__(self, number):
            self.calls += 1
            return os.getpid(), self.calls, 100 // number

    work = Counter()
    results = [result for _ in range(2) for result in in_parallel(work, range(1, 21), cluster[0])]
    assert [value for *_, value in results] == [100 // number for number in range(1, 21)] * 2
    assert {pid for pid, *_ in results} == {worker.pid for worker in cluster[1]}
    assert len({(pid, calls) for pid, calls, _ in results}) == 40  # no copy began counting again
    with pytest.raises(ZeroDivisionError):
        list(in_parallel(work, [1, 0], cluster[0]))


def test_a_worker_that_could_not_take_the_work_is_a_fault_of_the_cluster(cluster):
    def as_if_of_another_release(name, dask_worker):
        dask_worker.plugins[name].release = "0.0"
        del dask_worker.plugins[name].work

    own = cluster_at(cluster[0])
    assert list(own.map(abs, [-1])) == [1]
    own._client.run(as_if_of_another_release, own._name)
    with pytest.raises(ClusterError, match=r"has terminal-sim .*, not 0\.0"):
        list(own.map(abs, [-1]))
    own.tidy_up()
    assert not any(
        own._name in names for names in own._client.run(lambda dask_worker: [*dask_worker.plugins]).values()
    )


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("whatif {0}/study --fit {0}/fit --scenario north --replications 3", "comparison.csv"),
        ("validate {0}/study --observed {0}/truth/occupancy.csv --replications 3", "forecast.csv"),
        ("plan {0}/study --kind security --replications 20", "openings.csv"),
    ],
)
def test_a_command_gives_the_same_as_on_threads(cluster, calibrated, command, tmp_path, line, name):
    assert command(f"{line.format(calibrated[0])} --out here")[0] == 0
    assert command(f"{line.format(calibrated[0])} --out there --scheduler {cluster[0]}")[0] == 0
    assert (tmp_path / "here" / name).read_bytes() == (tmp_path / "there" / name).read_bytes()


@pytest.mark.parametrize(
    "line",
    [
        pytest.param("capacity s --growth 4% --replications 6", marks=pytest.mark.slow),
        "works s --scenario one --weeks 1 --replications 2",
        pytest.param("sensors s --to 2026-03-02 --scenario one --draws 50", marks=pytest.mark.slow),
        "whatif s --to 2026-03-02 --scenario three --scenario five --growth 4% --replications 3",
    ],
    ids=lambda line: line.split()[0],
)
def test_a_question_writes_the_same_files_as_on_threads(cluster, command, tmp_path, line):
    flights = "flight,std,seats\n" + "".join(
        f"XA 1,2026-03-{day:02} 10:00,{30 + day}\n" for day in range(2, 16)
    )
    lanes = {name: [{"resize": "Lanes", "servers": n}] for name, n in (("one", 1), ("three", 3), ("five", 5))}
    write_study(tmp_path / "s", checkpoint(servers=2, distribution="lognormal"), flights, **lanes)
    here, there = (
        command(f"{line} {own}") for own in ("--out here", f"--out there --scheduler {cluster[0]}")
    )
    assert here[0] == there[0] == 0, (here[2], there[2])
    for path in (path for path in (tmp_path / "here").rglob("*") if path.is_file()):
        assert path.read_bytes() == (tmp_path / "there" / path.relative_to(tmp_path / "here")).read_bytes(), (
            path
        )


def test_a_calibration_that_loses_a_worker_gives_the_undisturbed_fit(cluster, calibrated):
    (address, (victim, _)), undisturbed = cluster, calibrated[1]

    def progress(task, done, total):
        if task == "Learning preferences" and done > 100 and victim.poll() is None:
            victim.send_signal(signal.SIGSTOP)  # so that it is given tasks before it dies
            threading.Timer(1, victim.kill).start()

    result = ts.calibrate(
        undisturbed.study, undisturbed.observed, budget=400, workers=address, progress=progress
    )
    assert victim.poll() == -signal.SIGKILL
    assert fit_files(result.fit) == fit_files(undisturbed.fit)


def test_a_cluster_without_workers_stops_a_search_and_fails_no_candidate(
    cluster, calibrated, monkeypatch, tmp_path
):
    def progress(task, done, total):
        if task == "Learning preferences" and done > 100:
            for worker in cluster[1]:
                worker.kill()

    monkeypatch.setattr("calibration.cluster.PATIENCE_S", 1)
    study, observed, settings = (
        calibrated[1].study,
        calibrated[1].observed,
        {"budget": 400, "log_folder": tmp_path},
    )
    with pytest.raises(ClusterError, match="has had no worker"):
        ts.calibrate(study, observed, workers=cluster[0], progress=progress, **settings)
    assert fit_files(ts.calibrate(study, observed, **settings).fit) == fit_files(calibrated[1].fit)


def test_a_scheduler_that_is_not_there_gets_one_message(command, monkeypatch):
    monkeypatch.setattr("calibration.cluster.CONNECTING_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        status, _, error = command(f"run shuangliu --out o --scheduler {address}")
    assert (status, error.count("\n")) == (2, 1)
    assert error.startswith(f"Error: The scheduler at {address} cannot be used")
