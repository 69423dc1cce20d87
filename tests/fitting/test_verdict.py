"""A fit that failed, was stopped or learned nothing says so wherever it is used."""

import json
import shutil
import warnings

import pytest
from builders import small, study_of

import terminal_sim as ts
from terminal_sim.fitting.fit_warning import FitWarning
from terminal_sim.fitting.verdict import reproduces_counts
from terminal_sim.report.findings import findings

FAILURE = "The fit does not reproduce the counts"


@pytest.fixture(scope="module")
def failed(tmp_path_factory):
    """A fit to four times as many people as the flights bring. Its folder holds `study` and `fit`."""
    folder = tmp_path_factory.mktemp("failed")
    study = study_of(folder / "study", small(), north=[{"close": "North"}])
    counts = ts.run(study, interval_min=30).occupancy.query("area == 'Pier'")
    counts.assign(occupancy=4 * counts.occupancy).to_csv(folder / "counts.csv", index=False)
    calibration = ts.calibrate(
        study, ts.read_counts(folder / "counts.csv", study), budget=50, method="random"
    )
    ts.save(calibration, folder / "fit")
    return folder, calibration


def test_a_failure_is_stored_with_the_fit(failed, tmp_path):
    folder, calibration = failed
    assert findings(calibration)[0].startswith(FAILURE)
    for name in ("fit.json", "fit.safetensors"):
        shutil.copy(folder / "fit" / name, tmp_path)
    assert ts.load_fit(tmp_path).verdict == calibration.verdict
    assert calibration.verdict.status == "failed"
    assert json.loads((tmp_path / "fit.json").read_text())["verdict"]["reproduces_counts"] is False


@pytest.mark.parametrize(
    "line",
    [
        "run {0}/study --fit {0}/fit",
        "run {0}/study --rewards {0}/fit/rewards.csv",
        "whatif {0}/study --fit {0}/fit --scenario north --replications 2 --no-vary-capacity",
        "validate {0}/study --fit {0}/fit --observed {0}/counts.csv --replications 2",
        "plan {0}/study --fit {0}/fit --replications 10 --kind security",
    ],
)
def test_every_command_repeats_a_failure(failed, command, tmp_path, line):
    _, printed, errors = command(f"{line.format(failed[0])} --out out")
    assert printed.count(FAILURE) == 1
    assert FAILURE not in errors
    assert FAILURE in " ".join(json.loads((tmp_path / "out/summary.json").read_text())["notices"])
    assert line.startswith("run") or FAILURE in (tmp_path / "out/report.html").read_text()


def test_python_warns_of_a_failure_at_the_line_that_uses_the_fit(failed):
    calibration = failed[1]
    with pytest.warns(FitWarning, match=FAILURE) as caught:
        model = ts.TerminalModel(calibration.study, fit=calibration.fit)
    assert caught[0].filename == __file__
    assert model.notices[0].startswith(FAILURE)


def test_other_rewards_in_the_folder_of_a_fit_do_not_take_on_its_failure(failed, tmp_path):
    folder, calibration = failed
    copy = shutil.copytree(folder / "fit", tmp_path / "fit")
    ts.run(calibration.study, rewards="paper").rewards.to_csv(copy / "rewards.csv", index=False)
    assert not ts.run(calibration.study, rewards=copy / "rewards.csv").notices


def test_a_good_fit_raises_no_alarm(calibrated):
    folder, calibration = calibrated
    assert calibration.verdict.is_close
    with warnings.catch_warnings(action="error", category=FitWarning):
        assert not ts.run(calibration.study, fit=folder / "fit").notices


def test_a_stopped_search_says_so_wherever_its_fit_is_used(calibrated, tmp_path):
    study, observed = calibrated[1].study, calibrated[1].observed
    presses = [KeyboardInterrupt]

    def press_ctrl_c(task, done, size):
        if task == "Learning preferences" and done > 60 and presses:
            raise presses.pop()

    with pytest.raises(ts.Interrupted) as stop:
        ts.calibrate(study, observed, budget=1000, method="random", progress=press_ctrl_c)
    calibration = stop.value.calibration
    said = " ".join(ts.run(study, fit=ts.save(calibration, tmp_path)).notices)
    assert f"its search was stopped after {calibration.simulations} of 1,000 simulations" in said


def test_a_fit_is_not_excused_by_varying_wildly():
    assert reproduces_counts(delta_q=900, noise_floor=800, default_delta_q=1500)
    assert not reproduces_counts(delta_q=900, noise_floor=800, default_delta_q=300)
