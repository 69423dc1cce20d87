"""A fit that failed, was stopped or learned nothing says so wherever it is used."""

import json
import shutil
import warnings

import pandas as pd
import pytest
from builders import small, study_of

import terminal_sim as ts
from terminal_sim.behaviour.verdict import Verdict, reproduces_counts
from terminal_sim.report.findings import findings

FAILURE = "The fit does not reproduce the counts"
MATCHED = Verdict(
    simulations=1000,
    budget=1000,
    was_stopped=False,
    delta_q=110,
    noise_floor=100,
    default_delta_q=200,
    reproduces_counts=True,
    beats_defaults=True,
    is_close=True,
    holds_on_held_out_time=True,
    out_of_reach=(),
    unexplained=(),
)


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
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["verdict"] == "failed"
    assert FAILURE in " ".join(summary["notices"])
    inputs = pd.read_excel(tmp_path / "out/results.xlsx", "basis", engine="calamine").set_index("Input")
    assert inputs.Status["Passengers' preferences"] == "Fit failed"
    assert FAILURE in (tmp_path / "out/report.html").read_text()


def test_python_warns_of_a_failure_at_the_line_that_uses_the_fit(failed):
    calibration = failed[1]
    with pytest.warns(ts.FitWarning, match=FAILURE) as caught:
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
    with warnings.catch_warnings(action="error", category=ts.FitWarning):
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


def test_waits_that_are_far_off_are_not_drowned_by_counts_of_people(tmp_path, study):
    day = ts.run(study, seed=3, interval_min=15)
    day.occupancy.to_csv(tmp_path / "people.csv", index=False)
    waits = day.wait.query("area == 'North'")
    waits.assign(wait_min=waits.wait_min + 4).to_csv(tmp_path / "waits.csv", index=False)
    observed = ts.read_observed([tmp_path / "people.csv", tmp_path / "waits.csv"], study)
    calibration = ts.calibrate(study, observed, budget=50, method="random", sensors="trust")
    assert calibration.verdict.reproduces_counts
    assert calibration.verdict.unmatched == ("wait",)
    assert "does not reproduce the counts of wait" in findings(calibration)[0]
    assert "does not reproduce the counts of wait" in ts.run(study, fit=calibration.fit).notices[0]


def test_a_fit_is_not_excused_by_varying_wildly():
    assert reproduces_counts(delta_q=900, noise_floor=800, default_delta_q=1500)
    assert not reproduces_counts(delta_q=900, noise_floor=800, default_delta_q=300)


@pytest.fixture(scope="module")
def regional(tmp_path_factory):
    """The bundled airport, the throughput and waits of one day of R*, and R*'s true shares."""
    study = ts.load_study("regional")
    counted = ts.run(study, rewards="paper", seed=7)
    folder = ts.save(counted, tmp_path_factory.mktemp("counted"))
    return study, ts.read_observed([folder / "throughput.csv", folder / "wait.csv"], study), counted.totals


@pytest.mark.parametrize("seed", [0, 2])
def test_a_search_that_has_hardly_begun_determines_nothing(regional, seed):
    study, observed, _ = regional
    hasty = ts.calibrate(study, observed, budget=50, seed=seed)
    assert not hasty.behaviour.determined.any()
    assert "The counts determined" not in " ".join(findings(hasty))


def test_what_a_longer_search_determines_holds_the_truth(regional):
    study, observed, totals = regional
    shares = ts.calibrate(study, observed, budget=150).behaviour.query("determined").set_index("kind")
    assert shares.low["shop"] < totals["shop_share"] < shares.high["shop"] < 0.34


@pytest.mark.parametrize(
    ("changes", "status", "warning"),
    [
        ({}, "matched", None),
        ({"is_close": False}, "matched roughly", None),
        ({"beats_defaults": False}, "no better than the default assumptions", None),
        ({"beats_defaults": False, "is_close": False}, "no better than the default assumptions", "no better"),
        ({"out_of_reach": ("Pier",)}, "matched in part", "some of the counts in Pier"),
        ({"holds_on_held_out_time": False, "is_close": False}, "matched in part", "did not hold"),
        ({"unexplained": ("North",)}, "failed", "does not explain the counts at North"),
        ({"reproduces_counts": False, "noise_floor": 0, "was_stopped": True}, "failed", FAILURE),
        ({"reproduces_counts": False, "delta_q": None, "noise_floor": None}, "failed", FAILURE),
    ],
)
def test_the_gravest_finding_comes_first(changes, status, warning):
    verdict = MATCHED.model_copy(update=changes)
    assert verdict.status == status
    assert warning in verdict.warnings[0] if warning else not verdict.warnings
    assert verdict.can_determine == (not changes or "out_of_reach" in changes)
