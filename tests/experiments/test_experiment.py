"""The whole experiment, at the smallest size that runs every part of it."""

import json

import pandas as pd
import pytest
from first_screens import assert_fits_if_chromium, assert_no_picture_scrolls, assert_opens_plainly

from terminal_sim.experiments import experiment
from terminal_sim.report.folder import FILES

SMALLEST = "paper --quick --budget 50 --out p"


def test_stopped_and_repeated_it_writes_every_table_and_figure(command, monkeypatch, tmp_path):
    fitted, fit = [], experiment._Trial.fit

    def fit_until_ctrl_c(trial):
        fitted.append(trial.model)
        if len(fitted) == 4:
            raise KeyboardInterrupt
        return fit(trial)

    monkeypatch.setattr("calibration.autoencoder.TRAINING_SAMPLES", 200)
    monkeypatch.setattr("calibration.autoencoder.MOST_INPUTS", 200)
    monkeypatch.setattr("terminal_sim.experiments.irl.MOST_ITERATIONS", 5)
    monkeypatch.setattr("terminal_sim.experiments.irl.MATCHING_STEPS", 2)
    monkeypatch.setattr(experiment, "QUICK", (50, 2, 2))
    monkeypatch.setattr(experiment._Trial, "fit", fit_until_ctrl_c)
    assert command(SMALLEST)[0] == 130
    status, said, _ = command(SMALLEST)
    assert status == 0
    assert fitted[:6] == ["M", "M1", "M2", "M3", "M3", "M4"]
    assert len(fitted) == 2 * 6 + 1
    assert "Scenario 3 (q15-q16-closed), from best to worst" in said

    table = pd.read_csv(tmp_path / "p/table_2.csv").set_index(["model", "scenario"])
    assert table.published["M4"].tolist() == [5.29, 2.3, 32.2]
    assert (table.whatif_error["M"] == 0).all()
    assert (table.whatif_error.drop("M") > 0).all()
    assert ((table.low <= table.delta_q) & (table.delta_q <= table.high)).all()
    accuracy = pd.read_csv(tmp_path / "p/figure_4.csv")
    assert len(accuracy) == 4 * 6 * 3
    assert accuracy.accuracy.between(0, 1).all()
    assert len(pd.read_csv(tmp_path / "p/figures_6_to_8.csv")) == 6 * 3 * 21 * 108
    summary = json.loads((tmp_path / "p/summary.json").read_text())
    assert summary["delta_q"]["M"]["baseline"] == pytest.approx(table.delta_q["M", "baseline"])
    html = (tmp_path / "p/report.html").read_text()
    assert all(f"<h2>{part}:" in html for part in ("Table 2", "Figure 4", "Figure 6", "Figure 7", "Figure 8"))
    assert_opens_plainly(tmp_path / "p")
    assert_no_picture_scrolls(tmp_path / "p")
    assert_fits_if_chromium(tmp_path / "p")

    written = {path.name for path in (tmp_path / "p").glob("[!.]*")}
    assert written == {*FILES["paper"], "search"}

    assert "another --seed" in command(f"{SMALLEST} --seed 1")[2]
    monkeypatch.setattr(experiment, "QUICK", (50, 2, 1))
    assert "holds a larger experiment" in command(SMALLEST)[2]


def test_overwriting_with_fewer_seeds_discards_only_the_further_seeds_logs(monkeypatch, tmp_path):
    def stop(trial):
        raise KeyboardInterrupt

    kept = {"seed-1-M2/scores.json", "seed-2-M2/notes.txt", "seed-2-M2-copy/scores.json"}
    for name in (*kept, "seed-2-M2/round-00000.safetensors", "seed-2-M3/scores.json"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.setattr(experiment._Trial, "fit", stop)
    with pytest.raises(KeyboardInterrupt):
        experiment.reproduce_paper(quick=True, log_folder=tmp_path, overwrite=True)
    assert {path.relative_to(tmp_path).as_posix() for path in tmp_path.glob("*/*")} == kept
