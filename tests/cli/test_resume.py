"""Real processes, stopped by real signals."""

import json
import signal
import subprocess
import sys
import time

import pytest

import terminal_sim as ts

COMMAND = [sys.executable, "-c", "from terminal_sim.cli.main import main; main()"]


def stopped(folder, out, budget, how):
    """Stop the command as soon as its first round of candidates is on disk."""
    arguments = f"calibrate study --observed truth/occupancy.csv --budget {budget} --workers 1 --out".split()
    with subprocess.Popen(
        [*COMMAND, *arguments, out],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        while not (out / "search/round-00001.safetensors").exists() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(how)
        return process.communicate()[0], process.returncode


def repeated(command, folder, out, more=""):
    return command(f"calibrate {folder}/study --observed {folder}/truth/occupancy.csv --out {out} {more}")


def test_killed_and_repeated_a_calibration_gives_the_undisturbed_fit(calibrated, command, tmp_path):
    folder, out = calibrated[0], tmp_path / "fit"
    assert stopped(folder, out, 400, signal.SIGKILL)[1] == -signal.SIGKILL
    assert not (out / "fit.json").exists()
    first_round = (out / "search/round-00001.safetensors").stat().st_mtime_ns
    assert repeated(command, folder, out, "--budget 400")[0] == 0
    assert (out / "search/round-00001.safetensors").stat().st_mtime_ns == first_round
    for name in ("fit.safetensors", "fit.json", "history.csv", "behaviour.csv"):
        assert (out / name).read_bytes() == (folder / "fit" / name).read_bytes()


def test_ctrl_c_leaves_the_best_fit_so_far(calibrated, true_floor, tmp_path):
    said, status = stopped(calibrated[0], tmp_path, 50_000, signal.SIGINT)
    assert status == 130
    assert "This is the best fit so far" in said
    assert "Traceback" not in said
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert 250 < summary["simulations"] < 5000
    assert summary["delta_q"] < 1.5 * true_floor
    assert len(ts.load_fit(tmp_path).ensemble) == summary["members"]["kept"] > 100


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ("--seed 1", "--seed"),
        ("--flights other.csv", "the flights"),
        ("--from 2026-03-14", "the period"),
    ],
)
def test_changed_inputs_are_refused_unless_overwritten(calibrated, command, tmp_path, change, named):
    folder, small = calibrated[0], "--budget 50 --method random"
    (tmp_path / "other.csv").write_text((folder / "study/flights.csv").read_text().replace("150", "151"))
    assert repeated(command, folder, "fit", small)[0] == 0
    first = (tmp_path / "fit/fit.safetensors").read_bytes()
    status, _, error = repeated(command, folder, "fit", f"{small} {change}")
    assert (status, (tmp_path / "fit/fit.safetensors").read_bytes()) == (2, first)
    assert f"was begun with other inputs: {named}" in error
    if named == "--seed":
        assert repeated(command, folder, "fit", f"{small} {change} --overwrite")[0] == 0
        assert (tmp_path / "fit/fit.safetensors").read_bytes() != first


def test_one_changed_count_is_noticed(calibrated, tmp_path):
    study, counts = calibrated[1].study, calibrated[1].observed[0].to_frame()
    settings = {"budget": 50, "method": "random", "log_folder": tmp_path / "log"}
    ts.calibrate(study, calibrated[1].observed, **settings)
    counts.loc[40, "occupancy"] += 1
    counts.to_csv(tmp_path / "edited.csv", index=False)
    with pytest.raises(ts.InputError, match="other inputs: the counts"):
        ts.calibrate(study, ts.read_counts(tmp_path / "edited.csv", study), **settings)


def test_a_smaller_budget_or_a_bad_option_destroys_nothing(calibrated, command, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*.*")}

    assert repeated(command, calibrated[0], "fit", "--method random --budget 70")[0] == 0
    before = contents()
    assert "holds a fit from 70" in repeated(command, calibrated[0], "fit", "--method random --budget 50")[2]
    assert repeated(command, calibrated[0], "fit", "--reuse nowhere --overwrite")[0] == 2
    assert contents() == before
