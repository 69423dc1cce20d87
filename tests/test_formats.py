"""What was stored in each format version still opens. A released version's folder never changes."""

import shutil
from pathlib import Path

import pytest

import terminal_sim as ts
from calibration import log
from terminal_sim.fitting import fit

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture(params=sorted(FORMATS.iterdir()), ids=lambda path: path.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)


def test_the_present_versions_have_a_folder():
    assert {str(log.FORMAT), str(fit.FORMAT)} <= {path.name for path in FORMATS.iterdir()}


def test_a_study_and_its_fit_open_whole(stored):
    study, fitted = ts.load_study(stored / "study"), ts.load_fit(stored / "fit")
    assert (len(study.graph), [flight.seats for flight in study.flights]) == (6, [150, 150])
    assert fitted.central.mu[[0, -1]] == pytest.approx([-4.1566334, 2.187613])
    assert fitted.ensemble[2].sigma[100] == pytest.approx(5.939741)
    assert fitted.service_s["North"] == pytest.approx([28.195466, 33.678114, 32.481262, 24.931510])
    assert fitted.demand[""].per_seat[5][8] == 0.8782
    run = ts.run(study, fit=fitted, scenario="north")
    assert run.totals["passengers"] == pytest.approx(150 * sum(fitted.demand[""].per_seat[5][8:10]), abs=20)
    assert run.hourly.query("facility == 'North' and time.dt.hour == 6").server_hours.tolist() == [0]


def test_an_unfinished_search_goes_on_from_its_rounds(stored, command):
    rounds = {path: path.read_bytes() for path in stored.glob("unfinished/search/*")}
    assert command("calibrate study --observed counts.csv --method cma --budget 100 --out unfinished")[0] == 0
    assert {path: path.read_bytes() for path in rounds} == rounds
    assert (stored / "unfinished/search/round-00003.safetensors").exists()
    assert ts.load_fit(stored / "unfinished").central.actions == ts.load_fit(stored / "fit").central.actions
