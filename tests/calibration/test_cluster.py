"""A real Dask scheduler and worker processes, on loopback."""

import json
import signal
import socket
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import pytest
from builders import checkpoint, write_study
from dask_workers import Workers
from distributed import Client, LocalCluster

import fishbait
import terminal_sim as ts
from calibration.cluster import Cluster, cluster_at
from calibration.errors import ClusterError
from calibration.workers import in_parallel
from fishbait import cli as fishbait_cli
from terminal_sim.cli.main import app
from terminal_sim.engine.simulator import Simulator
from terminal_sim.io.fits import fit_files

SIMULATE_NOTHING = {"init", "check", "brief", "serve"}
ONE_DAY = "s --to 2026-03-02"
LINES = {
    "run": "run {0}/study --fit {0}/fit --replications 19",
    "run with Mesa": "run {0}/study --rewards rewards.csv --engine mesa --replications 2",
    "calibrate": "calibrate unknown --observed wait.csv",
    "validate": "validate {0}/study --fit {0}/fit --observed {0}/truth/occupancy.csv --replications 3",
    "whatif": "whatif {0}/study --fit {0}/fit --scenario north --replications 2",
    "whatif with options": f"whatif {ONE_DAY} --scenario three --growth 4% --replications 2",
    "forecast": "forecast s --observed wait.csv --now 2026-03-05T08:05 --queue Lanes=60 --replications 10",
    "plan": f"plan {ONE_DAY} --shifts shifts.csv --replications 10",
    "capacity": "capacity s --replications 2",
    "works": "works s --scenario one --weeks 1 --replications 2",
    "sensors": "sensors s --to 2026-03-03 --scenario one --draws 50",
    "demo": "demo --budget 50",
    "paper": "paper --quick --budget 50",
    "study": "study --quick",
}
SLOW = {"demo", "paper"}
SINGLE_RUNS_HERE = {"demo", "paper"}
"""These choose a calibration's hours by one run, and the paper's M1 learns from one run after the other."""


def without_workers():
    own = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    return LocalCluster(n_workers=0, processes=True, **own)


@pytest.fixture(scope="module")
def scheduler():
    with without_workers() as cluster:
        yield cluster.scheduler_address
        cluster_at(cluster.scheduler_address).close()


@pytest.fixture
def workers(scheduler):
    own = Workers(scheduler)
    yield own
    own.end()
    with Client(scheduler, set_as_default=False) as client:
        while client.nthreads():
            time.sleep(0.01)


@pytest.fixture
def small_inputs(calibrated, monkeypatch, tmp_path):
    """Writes the files that the lines name, and shrinks the experiments that have no files."""
    days = (f"XA {hour},2026-03-{day:02} {hour}:00,{30 + day}\n" for day in range(2, 16) for hour in (10, 11))
    flights = "flight,std,seats\n" + "".join(days)
    lanes = {name: [{"resize": "Lanes", "servers": n}] for name, n in (("one", 1), ("three", 3))}
    study = write_study(tmp_path / "s", checkpoint(servers=2, distribution="lognormal"), flights, **lanes)
    write_study(tmp_path / "unknown", checkpoint(servers=2, service_s=25, pace="unknown"), flights)
    waits = ts.run(ts.load_study(study), interval_min=60, seed=7).wait.query("area == 'Lanes'")
    waits.to_csv(tmp_path / "wait.csv", index=False)
    (tmp_path / "shifts.csv").write_text("length_h,break_min,cost_per_h\n4,0,24\n")
    (tmp_path / "rewards.csv").write_bytes((calibrated[0] / "fit/rewards.csv").read_bytes())

    def a_few_flights(name):
        whole = ts.load_study(name)
        return replace(whole, flights=whole.flights[::12])

    tiny = fishbait.Effort(values=(-1, 1), horizons=(500, 1000), runs=2, fresh_runs=2, epsilons=(0.1,))
    monkeypatch.setattr(fishbait.Effort, "quick", lambda: tiny)
    for name, value in {
        "terminal_sim.experiments.demo.load_study": a_few_flights,
        "terminal_sim.experiments.demo.SCORING_RUNS": 2,
        "terminal_sim.experiments.experiment.load_study": a_few_flights,
        "terminal_sim.experiments.experiment.QUICK": (50, 2, 2),
        "terminal_sim.experiments.irl.MOST_ITERATIONS": 5,
        "terminal_sim.experiments.irl.MATCHING_STEPS": 2,
        "calibration.autoencoder.TRAINING_SAMPLES": 200,
        "calibration.autoencoder.MOST_INPUTS": 200,
        "calibration.diffusion.MOST_STEPS": 50,
    }.items():
        monkeypatch.setattr(name, value)


def files_in(folder):
    return {path.relative_to(folder): content_of(path) for path in folder.rglob("*") if path.is_file()}


def content_of(path):
    """safetensors writes the notes in the header of a search's round in any order, also on threads."""
    content = path.read_bytes()
    if not path.name.startswith("round-"):
        return content
    end = 8 + int.from_bytes(content[:8], "little")
    return json.loads(content[8:end]), content[end:]


def test_every_command_that_simulates_is_tried_here():
    commands = [*app.registered_commands, *fishbait_cli.app.registered_commands]
    assert {own.callback.__name__ for own in commands} - SIMULATE_NOTHING == {
        line.split()[0] for line in LINES.values()
    }


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] if name in SLOW else []) for name in LINES]
)
@pytest.mark.usefixtures("small_inputs")
def test_a_command_that_loses_its_only_worker_writes_the_same_as_on_threads(
    scheduler, workers, calibrated, command, monkeypatch, tmp_path, name
):
    line = LINES[name].format(calibrated[0])
    if name == "study":
        monkeypatch.setattr("terminal_sim.cli.main.app", fishbait_cli.app)
    status, _, errors = command(f"{line} --out here")
    assert status == 0, errors

    doomed = workers.start(dies_in_task=2)
    workers.replace_when_dead(doomed)
    if name not in SINGLE_RUNS_HERE:
        monkeypatch.setattr(Simulator, "start", None)
        monkeypatch.setattr(Simulator, "in_chunks", None)
    status, _, errors = command(f"{line} --out there --scheduler {scheduler}")
    assert status == 0, errors
    assert doomed.exitcode == -signal.SIGKILL
    here, there = files_in(tmp_path / "here"), files_in(tmp_path / "there")
    assert [path for path in here.keys() | there.keys() if here.get(path) != there.get(path)] == []
    assert not any(cluster_at(scheduler).client.run(lambda: "torch" in sys.modules).values())


def test_work_reaches_a_worker_once_unless_it_has_changed_and_its_errors_are_its_own(scheduler, workers):
    class Counter:
        calls = 0
        total = 100

        def __call__(self, number):
            self.calls += 1
            return self.calls, self.total // number

    workers.start()
    work = Counter()
    results = [result for _ in range(2) for result in in_parallel(work, range(1, 21), scheduler)]
    assert sorted(calls for calls, _ in results) == list(range(1, 41))
    assert [value for _, value in results] == [100 // number for number in range(1, 21)] * 2
    work.total = 7
    results = in_parallel(work, [1, 0], scheduler)
    assert next(results)[1] == 7
    with pytest.raises(ZeroDivisionError):
        next(results)
    assert list(in_parallel(lambda path: hasattr(path, "open"), [Path("fit")], scheduler)) == [False]


def test_work_is_taken_off_the_scheduler_also_after_a_killed_command(scheduler, workers):
    workers.start()
    cluster_at(scheduler).close()
    with Client(scheduler, set_as_default=False) as other:
        other.publish_dataset({"theirs": b"", "terminal-sim/a-killed-client/0": b""})
        own = Cluster(scheduler)
        assert [*own.map(abs, [-1]), *own.map(str, [2])] == [1, "2"]
        assert len(other.list_datasets()) == 2
        own.close()
        assert list(other.list_datasets()) == ["theirs"]


def test_a_worker_with_other_libraries_is_refused_at_once_or_when_it_joins(scheduler, workers, tmp_path):
    class Trace:
        """Unpickling it leaves a new folder."""

        def __reduce__(self):
            return tempfile.mkdtemp, ("", "", str(tmp_path))

    first = workers.start(dies_in_task=2)
    workers.replace_when_dead(first, numpy="1.0")
    message = r"The worker at tcp://127.0.0.1:\d+ has numpy 1.0 in place of 2\.\S+, .* start it again"
    trace = Trace()
    with pytest.raises(ClusterError, match=message):
        list(in_parallel(lambda _: trace, range(4), scheduler))
    assert len(list(tmp_path.iterdir())) == 1
    with pytest.raises(ClusterError, match=message):
        Cluster(scheduler)


def test_a_search_that_is_left_without_workers_fails_no_candidate_and_is_continued(
    scheduler, workers, calibrated, monkeypatch, tmp_path
):
    undisturbed = calibrated[1]
    workers.start(dies_in_task=12)
    workers.start()
    cluster_at(scheduler).client.wait_for_workers(2, timeout=120)

    def calibrate(**options):
        return ts.calibrate(
            undisturbed.study, undisturbed.observed, budget=400, log_folder=tmp_path, **options
        )

    def end_the_workers(task, done, total):
        if task == "Learning preferences" and done > 200:
            assert workers.started[0].exitcode == -signal.SIGKILL
            workers.end()

    with monkeypatch.context() as patch, pytest.raises(ClusterError, match="has had no worker"):
        patch.setattr("calibration.cluster.NO_WORKER_S", 1)
        calibrate(workers=scheduler, progress=end_the_workers)
    workers.start()
    assert fit_files(calibrate(workers=scheduler).fit) == fit_files(undisturbed.fit)


def test_a_scheduler_that_is_lost_while_tasks_wait_stops_the_work(monkeypatch):
    with without_workers() as cluster:
        own = Cluster(cluster.scheduler_address)
        result = own._result
        monkeypatch.setattr(own, "_result", lambda future: cluster.close() or result(future))
        with pytest.raises(ClusterError, match="cannot be used: the connection was lost"):
            list(own.map(abs, [1]))
        own.close()


def test_a_scheduler_that_is_not_there_gets_one_message(command, monkeypatch):
    monkeypatch.setattr("calibration.cluster.CONNECTING_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        status, _, error = command(f"run shuangliu --out o --scheduler {address}")
    assert (status, error.count("\n")) == (2, 1)
    assert error.startswith(f"Error: The scheduler at {address} cannot be used")
    assert error.endswith(f"or leave out --scheduler {address}.\n")
