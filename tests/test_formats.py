"""What was stored in each format version still opens. A released version's folder never changes."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from linear import linear_problem, recording
from safetensors.numpy import load_file

import terminal_sim as ts
from calibration import calibrate, log, maximise
from terminal_sim.io import fits as fit

FORMATS = Path(__file__).parent / "formats"


@pytest.fixture(params=sorted(FORMATS.iterdir()), ids=lambda path: path.name)
def stored(request, tmp_path):
    """A version's folder holds only what changed in it, so it is laid over those before."""
    for folder in sorted(FORMATS.iterdir()):
        if folder <= request.param:
            shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    return tmp_path


def test_the_present_versions_have_a_folder():
    assert {str(log.FORMAT), str(fit.FORMAT)} <= {path.name for path in FORMATS.iterdir()}


def holds(whole, part):
    """A later release may add keys."""
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_a_study_means_what_it_meant_with_all_its_defaults(stored):
    study = ts.load_study(stored / "study")
    read = json.loads(json.dumps(study.terminal.model_dump(by_alias=True), default=str))
    assert holds(read, json.loads((stored / "terminal.json").read_text()))
    assert [
        (flight.seats, flight.load_factor, study.terminal.is_international(flight), flight.zone)
        for flight in study.flights
    ] == [
        (150, None, False, "A"),
        (160, 0.7, True, "B"),
        (150, None, False, "A"),
        (160, 0.9, True, "B"),
    ]


def test_a_fit_opens_whole_and_runs_the_stored_scenarios(stored):
    study, fitted = ts.load_study(stored / "study"), ts.load_fit(stored / "fit")
    assert fitted.central.mu[[0, -1]] == pytest.approx([-3.135741, 2.8964117])
    assert fitted.ensemble[2].sigma[50] == pytest.approx(2.9171293)
    assert fitted.service_s["North"] == pytest.approx([26.616718, 24.324487, 26.475558, 23.846123])
    assert fitted.demand["A"].per_seat[5][8:10] == (0.8717, 0.7121)
    hourly = ts.run(study, fit=fitted, scenario="north").hourly
    assert hourly.query("facility == 'North' and time.dt.hour == 6").server_hours.tolist() == [0, 0]
    visits = ts.run(study, fit=fitted, scenario="everything").visits()
    assert (set(visits.flight), set(visits.facility)) == (
        {"XA 1", "XA 2", "XA 9"},
        {"Desks", "North", "South", "Cafe", "G1", "G2"},
    )


@pytest.mark.parametrize(
    ("name", "status", "warning"),
    [
        ("failed-fit", "failed", "does not reproduce the counts that it was made from: its error is 115."),
        ("stopped-fit", "stopped early", "its search was stopped after 98 of 500 simulations"),
        ("unexplained-fit", "failed", "the schedule does not explain the counts at Lanes."),
    ],
)
def test_a_fit_of_format_1_takes_its_verdict_from_the_files_beside_it(name, status, warning):
    fitted = ts.load_fit(FORMATS / "1" / name)
    assert fitted.verdict.status == status
    assert warning in fitted.warnings[0]


@pytest.mark.parametrize("summary", [None, "{", '{"command": "whatif"}', "[]"])
def test_a_fit_of_format_1_without_its_summary_opens_and_does_not_pass_for_good(tmp_path, summary):
    folder = shutil.copytree(FORMATS / "1/failed-fit", tmp_path / "fit")
    (folder / "summary.json").unlink()
    if summary:
        (folder / "summary.json").write_text(summary)
    assert "it may have failed" in ts.load_fit(folder).warnings[0]


def test_a_fit_of_format_2_holds_its_own_verdict(tmp_path):
    shutil.copy(FORMATS / "1/fit/fit.safetensors", tmp_path)
    shutil.copy(FORMATS / "2/fit/fit.json", tmp_path)
    verdict = ts.load_fit(tmp_path).verdict
    assert (verdict.status, verdict.simulations, verdict.budget) == ("stopped early", 98, 500)


def test_an_unfinished_calibration_goes_on_from_its_rounds(stored, command):
    rounds = {path: path.read_bytes() for path in stored.glob("unfinished/search/*")}
    line = "calibrate study --openings openings.csv --observed counts.csv --days 1 --budget 320"
    assert command("check study --openings openings.csv --observed counts.csv")[0] == 0  # which adds profiles
    assert command(f"{line} --out unfinished")[0] == 0
    assert {path: path.read_bytes() for path in rounds} == rounds
    assert (stored / "unfinished/search/round-00003.safetensors").exists()
    assert ts.load_fit(stored / "unfinished").central.actions == ts.load_fit(stored / "fit").central.actions


def test_the_searches_of_another_simulator_spend_only_what_is_left(stored):
    def spent_before(name):
        paths = stored.glob(f"searches/{name}/round-*")
        return sum(len(load_file(path)["outputs"]) for path in paths)

    problem, calls = recording(linear_problem(observed=np.arange(30.0)))
    settings, before = {"budget": 100, "method": "cma"}, spent_before("calibrate")
    calibrate(problem, inputs={"version": 1}, log_folder=stored / "searches/calibrate", **settings)
    assert 100 > len(calls) == 100 - before

    calls.clear()
    before, folder = spent_before("maximise"), stored / "searches/maximise"
    maximise(problem.prior, lambda *batch: problem.simulate(*batch)[:, 0], log_folder=folder, **settings)
    assert 100 > len(calls) == 100 - before
