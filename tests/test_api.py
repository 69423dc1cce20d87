"""The mistakes and habits of someone who calls the library for the first time."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from builders import small, study_of

import terminal_sim as ts
from terminal_sim.io.fits import sha256_of_fit

THREE_DAYS = "flight,std,seats\n" + "".join(f"X,2026-03-{day} 09:00,200\n" for day in (14, 15, 16))


def counted(study, folder):
    ts.run(study, rewards="paper", interval_min=60).throughput.to_csv(folder / "counts.csv", index=False)
    return ts.read_counts(folder / "counts.csv", study)


@pytest.mark.parametrize("call", [ts.check, ts.calibrate, ts.validate])
def test_counts_read_for_another_study_are_refused(tmp_path, shuangliu, call):
    counts = counted(study_of(tmp_path, small(), THREE_DAYS), tmp_path)
    for day in ("2026-03-14", "2026-03-16"):
        with pytest.raises(ts.InputError, match="read for another study, and they reach outside"):
            call(ts.load_study(tmp_path, first_day=day, last_day=day), counts)
    with pytest.raises(ts.InputError, match="has no area Hall"):
        call(shuangliu, counts)


def test_a_name_or_a_result_in_the_wrong_place_names_the_right_call(study):
    run = ts.run(study)
    for call, remedy in [
        (lambda: ts.run("shuangliu"), "load_study"),
        (lambda: ts.whatif("shuangliu", "q11-closed"), "load_study"),
        (lambda: ts.plan("shuangliu"), "load_study"),
        (lambda: ts.check("shuangliu"), "load_study"),
        (lambda: ts.read_counts("counts.csv", "shuangliu"), "load_study"),
        (lambda: ts.validate(study, "counts.csv"), "read_counts"),
        (lambda: ts.validate(study, run.occupancy), "read_counts"),
        (lambda: ts.run(study, fit=run), "calibration's `fit`"),
        (lambda: ts.run(study, rewards=run.rewards), "a file"),
    ]:
        with pytest.raises(TypeError, match=remedy):
            call()


def test_numpys_integers_are_whole_numbers_and_floats_are_not(study, tmp_path):
    run = ts.run(study, seed=np.int64(3), replications=np.int64(2))
    assert run.totals == ts.run(study, seed=3, replications=2).totals
    assert json.loads((ts.save(run, tmp_path / "out") / "summary.json").read_text())["seed"] == 3
    for options in ({"seed": 3.0}, {"replications": 2.0}, {"workers": 1.5}):
        with pytest.raises(ts.InputError, match="must be a whole number"):
            ts.run(study, **options)


def test_a_run_can_be_sent_to_another_process(study):
    run = ts.run(study)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(run)).visits(), run.visits())


def test_a_fit_has_one_fingerprint_whether_or_not_it_was_stored(calibrated):
    assert sha256_of_fit(calibrated[1].fit) == sha256_of_fit(ts.load_fit(calibrated[0] / "fit"))


def test_a_search_goes_on_after_harmless_edits_and_keeps_its_days(tmp_path, monkeypatch):
    study = study_of(tmp_path, small(), THREE_DAYS)
    counts = counted(study, tmp_path)
    settings = {
        "budget": 50,
        "method": "random",
        "days": 1,
        "demand": "assume",
        "log_folder": tmp_path / "log",
    }
    first = ts.calibrate(study, counts, **settings)

    redrawn = (tmp_path / "terminal.yaml").read_text().replace("x_m: -20", "x_m: -25")
    (tmp_path / "terminal.yaml").write_text(redrawn + "# A comment\nstandards: {security: {target_min: 5}}\n")
    (tmp_path / "flights.csv").write_text(THREE_DAYS.replace(",", ";"))
    ((start_s, end_s),) = first.spans_s
    monkeypatch.setattr("terminal_sim.fitting.preparation.choose_hours", lambda *_: [(start_s, end_s - 7200)])
    again = ts.calibrate(ts.load_study(tmp_path, date_order="day-first"), counts, **settings)
    assert (again.settings, sha256_of_fit(again.fit)) == (first.settings, sha256_of_fit(first.fit))
