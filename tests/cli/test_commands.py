import json
from importlib.metadata import version

import pandas as pd
import pytest
from builders import small, write_study
from first_screens import assert_fits_if_chromium, assert_no_picture_scrolls, assert_opens_plainly


def header(path):
    return path.read_text().partition("\n")[0]


def test_from_init_to_a_prediction(command, tmp_path):
    assert command("init mine")[0] == 0
    assert command("run mine --rewards paper --interval 10 --replications 2 --out truth")[0] == 0
    status, said, _ = command("check mine --observed truth/occupancy.csv")
    assert status == 0
    assert "Flights: 20, 2026-03-14 08:00 to 2026-03-14 11:10" in said
    assert "Counts: occupancy every 10 minutes" in said
    status, _, shown = command("calibrate mine --observed truth/occupancy.csv --budget 60 --out fit")
    assert status == 0
    assert 1 <= len(shown.splitlines()) < 10
    assert (
        command(
            "whatif mine --fit fit --scenario q11-closed "
            "--scenario mine/scenarios/q15-q16-closed.yaml --replications 3 --out w"
        )[0]
        == 0
    )

    for run in ("truth", "w/baseline", "w/q11-closed", "w/q15-q16-closed"):
        assert header(tmp_path / run / "occupancy.csv") == "time,area,occupancy"
        assert header(tmp_path / run / "throughput.csv") == "time,area,throughput"
        assert header(tmp_path / run / "wait.csv") == "time,area,wait_min"
        summary = json.loads((tmp_path / run / "summary.json").read_text())
        assert summary["passengers"] == pytest.approx(
            summary["boarded"] + summary["missed"] + summary["inside"]
        )
        assert {"terminal", "flights"} <= summary["inputs"].keys()
    assert len(pd.read_csv(tmp_path / "truth/wait.csv")) == 21 * 9 * 6
    assert header(tmp_path / "w/comparison.csv") == "scenario,area,measure,baseline,value,difference,low,high"
    assert header(tmp_path / "fit/rewards.csv").endswith("service_queue,mu,sigma2")
    assert "q11-closed" in (tmp_path / "w/report.html").read_text()


@pytest.mark.slow
def test_the_demo_meets_its_targets(command, tmp_path):
    assert command("demo")[0] == 0
    summary = json.loads((tmp_path / "out/demo/summary.json").read_text())
    assert summary["delta_q"] < 1.25 * summary["noise_floor"]
    assert all(errors["fit"] < errors["prior"] for errors in summary["whatif_error"].values())
    assert summary["whatif_error_ratio"] <= 0.5


def test_a_small_demo_beats_the_prior_and_says_that_its_counts_are_synthetic(command, tmp_path):
    status, said, _ = command("demo --budget 150")
    assert status == 0
    assert json.loads((tmp_path / "out/demo/summary.json").read_text())["whatif_error_ratio"] < 1
    html = (tmp_path / "out/demo/report.html").read_text()
    assert "synthetic" in said
    assert all(words in html for words in ("The counts are synthetic", "True difference"))
    assert_opens_plainly(tmp_path / "out/demo")
    assert_no_picture_scrolls(tmp_path / "out/demo")
    assert_fits_if_chromium(tmp_path / "out/demo")
    assert command("run shuangliu --fit out/demo/fit --out run")[0] == 0


def test_a_run_without_a_fit_says_so(command):
    assert "preferences are assumed" in command("run bwi --out run")[1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("check nowhere", "neither a folder with a terminal.yaml nor a bundled study"),
        ("check broken", "no gate can be reached"),
        ("check shuangliu --observed unknown.csv", "row 2: unknown area 'Q99'"),
        ("calibrate shuangliu --observed negative.csv --out o", "row 2: occupancy is -1"),
        ("calibrate bwi --observed old.csv --out o", "do not overlap the flights"),
        ("calibrate shuangliu --observed absent.csv --out o", "absent.csv cannot be read"),
        ("calibrate shuangliu --observed good.csv --budget 3 --out o", "--budget must be between 50 and"),
        ("calibrate shuangliu --observed good.csv --method magic --out o", "--method cannot be 'magic'"),
        ("run shuangliu --fit {fit} --out o", "shares no facility"),
        ("run shuangliu --fit broken --out o", "holds no fit.json"),
        ("run shuangliu --fit {fit} --rewards paper --out o", "Pass only one"),
        ("run shuangliu --replications 0 --out o", "--replications must be between"),
        ("run shuangliu --interval 0 --out o", "--interval must be between"),
        ("run shuangliu --workers 0 --out o", "--workers must be between"),
        ("run shuangliu --seed -1 --out o", "--seed must be between"),
        ("run shuangliu --out good.csv/o", "good.csv is a file"),
        ("whatif shuangliu --scenario q11-close --out o", "Did you mean 'q11-closed'?"),
        (f"run shuangliu --out {'o' * 300}", "cannot be written"),
        ("init o --example lhr", "not a bundled study"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(command, tmp_path, calibrated, line, message):
    write_study(tmp_path / "broken", small(links=small()["links"][:-1]))
    rows = {
        "good": "2026-03-14 {},Q1,5",
        "unknown": "2026-03-14 {},Q99,5",
        "negative": "2026-03-14 {},Q1,-1",
        "old": "2020-03-14 {},Hall DE,5",
    }
    for name, row in rows.items():
        (tmp_path / f"{name}.csv").write_text(
            "\n".join(["time,area,occupancy", row.format("06:00"), row.format("07:00")])
        )
    status, said, error = command(line.format(fit=calibrated[0] / "fit"))
    assert (status, said) == (2, "")
    assert message in error
    assert error.startswith("Error: ") and error.count("Error: ") == 1 and "Traceback" not in error
    assert not (tmp_path / "o").exists()


@pytest.mark.parametrize(
    "line",
    [
        "init o",
        "demo --out o",
        "run bwi --out o",
        "whatif bwi --scenario baseline --out o",
        "calibrate bwi --observed x --out o",
    ],
)
def test_a_result_is_never_overwritten_unasked(command, tmp_path, line):
    (tmp_path / "o").mkdir()
    (tmp_path / "o/notes.txt").write_text("mine")
    status, _, error = command(line)
    assert status == 2
    assert error.startswith(
        "Error: o is not empty: it holds notes.txt. Choose another folder, or pass --over"
    )
    assert [path.read_text() for path in (tmp_path / "o").iterdir()] == ["mine"]


def test_overwriting_replaces_the_result_and_keeps_other_files(command, tmp_path):
    command("run bwi --out o")
    (tmp_path / "o/notes.txt").write_text("mine")
    assert command("run bwi --seed 5 --out o --overwrite")[0] == 0
    assert json.loads((tmp_path / "o/summary.json").read_text())["seed"] == 5
    assert (tmp_path / "o/notes.txt").read_text() == "mine"


def test_the_version_is_that_of_the_installed_package(command):
    assert command("--version")[:2] == (0, f"terminal-sim {version('terminal-sim')}\n")
