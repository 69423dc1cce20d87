"""What `--overwrite` removes, and what no command replaces."""

import json
import os
import shutil
from pathlib import Path

import pytest

import terminal_sim as ts
from calibration.storage import swapping
from calibration.storage.result_folder import MANIFEST_FILE
from terminal_sim.io.fits import sha256_of_fit
from terminal_sim.report.folder import FILES, OPTIONAL_FILES, scenario_folders

STORED = Path(__file__).parents[1] / "formats/1"
WHATIF = "whatif study --replications 2 --scenario"
CALIBRATE = "calibrate study --observed counts.csv --days 1 --method random --budget 50"


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST_FILE)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def refused(command, line):
    """Return the message of a command that stops before it simulates, and changes no file."""
    before = contents(Path())
    status, _, error = command(line)
    assert (status, error.count("\n")) == (2, 1)
    assert contents(Path()) == before
    return error


@pytest.mark.parametrize("has_manifest", [True, False])
def test_no_table_of_an_earlier_comparison_stays(command, tmp_path, has_manifest):
    out = tmp_path / "out"
    assert command(f"{WHATIF} everything --out out")[0] == 0
    assert (out / "sensitivity.csv").exists()
    if not has_manifest:
        (out / MANIFEST_FILE).unlink()
    (out / ".film.1080p.part").write_text("mine")
    shutil.copytree(out / "everything", out / "my copy")
    own = {name: data for name, data in contents(out).items() if name.startswith((".film", "my copy"))}
    assert command(f"{WHATIF} north --no-vary-capacity --out out --overwrite")[0] == 0
    assert command(f"{WHATIF} north --no-vary-capacity --out fresh")[0] == 0
    assert contents(out) == contents(tmp_path / "fresh") | own
    assert not (out / "everything").exists()


def write_as_version_0_1(folder, command, names, **summary):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names.split():
        (folder / (name if "." in name else f"{name}.csv")).touch()
    summary |= {"format": 1, "command": command, "versions": {"terminal-sim": "0.1.0"}}
    (folder / "summary.json").write_text(json.dumps(summary))


def test_every_result_of_version_0_1_is_replaced_whole(command, tmp_path):
    run = "occupancy throughput wait facilities hourly level_of_service missed intervals rewards"
    fit = "accuracy behaviour service_times out_of_reach history rewards fit.json fit.safetensors"
    results = {
        "check": "plan.svg report.html",
        "run": f"{run} results.xlsx",
        "calibrate": f"{fit} results.xlsx report.html",
        "validate": "accuracy forecast results.xlsx report.html",
        "whatif": "comparison sensitivity results.xlsx report.html",
        "plan": "openings rules sensitivity results.xlsx report.html",
        "paper": "scores table_2 figure_4 figures_6_to_8 report.html",
        "demo": "observed report.html",
    }
    old = tmp_path / "old"
    for name, files in results.items():
        write_as_version_0_1(old / name, name, files)
    for part in ("whatif/baseline", "whatif/fog", "plan/run", "demo/whatif/q11-closed"):
        write_as_version_0_1(old / part, "run", run, scenario=Path(part).name)
    write_as_version_0_1(old / "demo/fit", "calibrate", fit)
    write_as_version_0_1(old / "demo/whatif", "whatif", "comparison")
    shutil.copytree(tmp_path / "unfinished/search", old / "calibrate/search")
    result = ts.run(ts.load_study(tmp_path / "study"))
    for name in results:
        assert contents(ts.save(result, old / name, overwrite=True)).keys() == set(FILES["run"])


def test_a_manifest_of_format_1_is_obeyed(command, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/old.csv").write_text("abc")
    sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    (tmp_path / "out/.terminal-sim.json").write_text(json.dumps({"format": 1, "files": {"old.csv": sha256}}))
    assert command("run study --out out --overwrite")[0] == 0
    assert contents(tmp_path / "out").keys() == set(FILES["run"])


def test_without_a_manifest_a_file_changed_after_the_summary_is_kept(command, tmp_path):
    command("run study --out out")
    (tmp_path / "out" / MANIFEST_FILE).unlink()
    workbook = tmp_path / "out/results.xlsx"
    workbook.write_text("with my charts")
    a_minute_later = workbook.stat().st_mtime + 60
    os.utime(workbook, (a_minute_later, a_minute_later))
    assert command("run study --out out --overwrite")[0] == 0
    assert contents(tmp_path / "out/edited-files") == {"results.xlsx": b"with my charts"}


def test_each_command_replaces_anothers_result_with_the_files_that_it_announced(command, tmp_path):
    lines = [
        "check study",
        CALIBRATE,
        "plan study --replications 10 --kind security",
        "validate study --observed counts.csv --replications 2",
        f"{WHATIF} baseline",
        "run study",
    ]
    for line in lines:
        name = line.split()[0]
        assert command(f"{line} --out out --overwrite")[0] in (0, 3)
        written = {path for path in contents(tmp_path / "out") if not path.startswith("search/")}
        assert written - set(OPTIONAL_FILES.get(name, ())) == set(FILES[name]) - set(
            OPTIONAL_FILES.get(name, ())
        )
        assert (tmp_path / "out/search").exists() == (name == "calibrate")


def test_an_unfinished_calibration_outlasts_another_result_and_does_not_replace_it(command, tmp_path):
    log = contents(tmp_path / "unfinished/search")
    assert command("run study --out unfinished --overwrite")[0] == 0
    assert contents(tmp_path / "unfinished/search") == log
    assert "is not empty" in refused(command, f"{CALIBRATE} --out unfinished")


@pytest.mark.parametrize("flag", ["", "--overwrite"])
@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("openings.csv", "plan study --openings openings.csv"),
        ("throughput.csv", "run study"),
        ("intervals.csv", "run study --replications 19"),
        ("north", f"{WHATIF} north"),
    ],
)
def test_the_users_own_file_is_named_and_not_replaced(command, tmp_path, name, line, flag):
    (tmp_path / name).touch()
    error = refused(command, f"{line} --out . {flag}")
    assert f"would replace {name}" in error or (not flag and "is not empty" in error)


def test_a_result_may_lie_beside_its_study(command, tmp_path, monkeypatch):
    assert command("init mine --example bwi")[0] == 0
    study = contents(tmp_path / "mine")
    (tmp_path / "mine/intervals.csv").write_text("mine")
    monkeypatch.chdir("mine")
    assert command("run . --out . --overwrite")[0] == 0
    assert command("check . --out . --overwrite")[0] == 0
    assert contents(Path()).keys() == {*study, "intervals.csv", "profiles/flights.yaml", *FILES["check"]}
    assert contents(Path()).items() >= study.items()


@pytest.mark.parametrize(
    "line",
    [
        "run study --rewards out/rewards.csv",
        "run study --rewards link.csv",
        "run study --rewards study/../out/rewards.csv",
        "calibrate study --observed out/occupancy.csv",
        "check linked-study",
    ],
)
def test_no_command_removes_a_file_that_it_reads(command, tmp_path, line):
    command("run study --out out")
    (tmp_path / "link.csv").symlink_to("out/rewards.csv")
    shutil.copytree(tmp_path / "study", tmp_path / "linked-study")
    (tmp_path / "linked-study/flights.csv").replace(tmp_path / "out/missed.csv")
    (tmp_path / "linked-study/flights.csv").symlink_to("../out/missed.csv")
    assert command("check linked-study")[0] == 0  # which writes the study's import profiles
    assert "is an input, and overwriting" in refused(command, f"{line} --out out --overwrite")


def test_neither_a_command_nor_save_removes_the_fit_that_it_used(calibrated, command, tmp_path):
    fit = shutil.copytree(calibrated[0] / "fit", tmp_path / "fitted")
    error = refused(command, f"run {calibrated[0]}/study --fit fitted --out fitted --overwrite")
    assert "fit.json is an input" in error
    result = ts.run(calibrated[1].study, fit=ts.load_fit(fit))
    with pytest.raises(ts.InputError, match=r"fit\.json is an input"):
        ts.save(result, fit, overwrite=True)
    copy = shutil.copytree(fit, tmp_path / "copy")
    assert not (ts.save(result, copy, overwrite=True) / "fit.json").exists()


def test_save_does_not_remove_the_counts_that_a_result_rests_on(tmp_path):
    study = ts.load_study(tmp_path / "study")
    result = ts.run(study)
    counted = ts.save(result, tmp_path / "counted")
    checked = ts.check(study, ts.read_counts(counted / "occupancy.csv", study))
    with pytest.raises(ts.InputError, match=r"occupancy\.csv is an input"):
        ts.save(checked, counted, overwrite=True)
    assert ts.save(result, counted, overwrite=True) == counted


def test_a_fit_whose_writing_was_killed_opens(calibrated, tmp_path, monkeypatch):
    replace = os.replace

    def copy_between_the_fits_files(source, target):
        if Path(target).name == "fit.json":
            shutil.copytree(tmp_path / "out", tmp_path / "killed")
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", copy_between_the_fits_files)
        ts.save(calibrated[1], tmp_path / "out")
    assert swapping.has_unfinished_swap(tmp_path / "killed")
    assert sha256_of_fit(ts.load_fit(tmp_path / "killed")) == sha256_of_fit(calibrated[1].fit)
    assert contents(tmp_path / "killed") == contents(tmp_path / "out")


def test_init_replaces_an_example_and_keeps_what_was_edited(command, tmp_path):
    command("init mine")
    (tmp_path / "mine/terminal.yaml").write_text("my terminal")
    (tmp_path / "mine/scenarios/own.yaml").write_text("my scenario")
    assert command("init mine --example bwi --overwrite")[0] == 0
    assert command("init fresh --example bwi")[0] == 0
    own = {"edited-files/terminal.yaml": b"my terminal", "scenarios/own.yaml": b"my scenario"}
    assert contents(tmp_path / "mine") == contents(tmp_path / "fresh") | own


def test_init_does_not_replace_a_schedule_that_belongs_to_no_study(command, tmp_path):
    (tmp_path / "flights.csv").write_text("my schedule")
    assert "would replace flights.csv" in refused(command, "init . --overwrite")


def test_scenarios_of_any_name_stay_in_folders_of_their_own(command, tmp_path):
    names = ["..", "scenario", "summary.json", ".terminal-sim.staging"]
    for name in names:
        shutil.copy(tmp_path / "study/scenarios/north.yaml", tmp_path / f"{name}.yaml")
    before = contents(tmp_path)
    scenarios = " --scenario ".join(f"./{name}.yaml" for name in names)
    assert command(f"{WHATIF} {scenarios} --no-vary-capacity --out out")[0] == 0
    assert {name: data for name, data in contents(tmp_path).items() if not name.startswith("out/")} == before
    summaries = (tmp_path / "out").glob("*/summary.json")
    assert {json.loads(path.read_text())["scenario"]: path.parent.name for path in summaries} == {
        "baseline": "baseline",
        "scenario": "scenario",
        "..": "scenario-2",
        "summary.json": "summary.json-2",
        ".terminal-sim.staging": "terminal-sim.staging",
    }


def test_scenario_folders_differ_on_every_system_and_are_short_enough():
    names = ["Baseline", "fog", "fog.", "café", "cafe\u0301", "雾" * 90, "雾" * 91, "a+b 08:00"]
    folders = scenario_folders(names)
    assert [folders[name] for name in names] == [
        "Baseline-2",
        "fog",
        "fog-2",
        "café-2",
        "cafe\u0301",
        "雾" * 66,
        "雾" * 66 + "-2",
        "a+b 08:00",
    ]
