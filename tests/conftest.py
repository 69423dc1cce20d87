import sys

import numpy as np
import pytest
from builders import small, study_of
from hypothesis import settings

import terminal_sim as ts
from terminal_sim.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shuangliu():
    return ts.load_study("shuangliu")


@pytest.fixture
def study(tmp_path):
    return study_of(tmp_path / "study")


@pytest.fixture(scope="session")
def calibrated(tmp_path_factory):
    """The small terminal, fitted to one run of R*. Its folder holds `study`, `truth` and `fit`."""
    folder = tmp_path_factory.mktemp("calibrated")
    study = study_of(folder / "study", small(), north=[{"close": "North"}])
    ts.save(ts.run(study, rewards="paper", seed=77), folder / "truth")
    calibration = ts.calibrate(
        study, ts.read_counts(folder / "truth/occupancy.csv", study), budget=400, workers=2
    )
    ts.save(calibration, folder / "fit")
    return folder, calibration


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs a command line in an empty folder. Returns its status, output and errors."""
    monkeypatch.chdir(tmp_path)

    def call(line):
        monkeypatch.setattr(sys, "argv", ["terminal-sim", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


@pytest.fixture(scope="session")
def true_floor(calibrated):
    """R*'s own ΔQ against those counts. It was a busy morning: two other runs lie closer together."""
    study, counts = calibrated[1].study, calibrated[1].observed[0]
    runs = ts.run(study, rewards="paper", seed=5, replications=40).replications
    return np.mean([np.linalg.norm(run.measures.occupancy - counts.values) for run in runs])
