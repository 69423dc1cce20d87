"""A full disk, a truncated file, or two commands on one folder."""

import errno
import itertools
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

STORED = Path(__file__).parents[2] / "formats/1"
RUN, CALIBRATE = "run study --out o", "calibrate study --observed counts.csv --method cma --budget 100"
CONTINUE = "calibrate study --openings openings.csv --observed counts.csv --days 1 --out unfinished"
HOLD = """
import sys, pathlib, calibration.storage.writing
with calibration.storage.writing.locked(pathlib.Path(sys.argv[1])):
    print(flush=True)
    input()
"""


@pytest.fixture(autouse=True)
def stored(tmp_path):
    shutil.copytree(STORED, tmp_path, dirs_exist_ok=True)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def fill_disk(monkeypatch, after):
    written = itertools.count()

    def fsync(descriptor):
        if next(written) >= after:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)


def test_a_full_disk_leaves_the_earlier_result_whole(command, tmp_path, monkeypatch):
    assert command(RUN)[0] == 0
    before = contents(tmp_path / "o")
    fill_disk(monkeypatch, after=5)
    status, _, error = command(f"{RUN} --seed 1 --overwrite")
    assert status == 2
    assert error.endswith("cannot be written: No space left on device. Make room, and repeat the command.\n")
    assert contents(tmp_path / "o") == before


def test_a_file_that_cannot_be_replaced_leaves_the_others_as_they_were(command, tmp_path):
    assert command(RUN)[0] == 0
    (tmp_path / "o/results.xlsx").unlink()
    (tmp_path / "o/results.xlsx").mkdir()
    before = contents(tmp_path / "o")
    assert "would replace o/results.xlsx" in command(f"{RUN} --seed 1 --overwrite")[2]
    assert contents(tmp_path / "o") == before


def test_a_new_folder_is_not_left_in_the_way_of_a_second_try(command, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        fill_disk(patch, after=14)
        assert command("whatif study --scenario north --replications 2 --out new/o")[0] == 2
    assert command("whatif study --scenario north --replications 2 --out new/o")[0] == 0


def test_a_search_goes_on_from_a_full_disk_and_from_a_truncated_round(command, tmp_path, monkeypatch):
    assert command(f"{CALIBRATE} --out calm")[0] == 0
    with monkeypatch.context() as patch:
        fill_disk(patch, after=5)
        status, _, error = command(f"{CALIBRATE} --out o")
    assert status == 2
    assert "round-00003.safetensors cannot be written" in error
    os.truncate(damaged := tmp_path / "o/search/round-00002.safetensors", 1000)
    assert "round-00002.safetensors is damaged. Delete that file" in command(f"{CALIBRATE} --out o")[2]
    damaged.unlink()
    assert command(f"{CALIBRATE} --out o")[0] == 0
    assert (tmp_path / "o/fit.safetensors").read_bytes() == (tmp_path / "calm/fit.safetensors").read_bytes()


@pytest.mark.parametrize("share", [0, 0.5])
@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("fit/fit.json", f"{RUN} --fit fit"),
        ("fit/fit.safetensors", f"{RUN} --fit fit"),
        ("unfinished/search/search.json", CONTINUE),
        ("unfinished/search/space.safetensors", CONTINUE),
    ],
)
def test_a_truncated_file_gets_a_message_and_nothing_changes(command, tmp_path, name, line, share):
    os.truncate(tmp_path / name, int(share * (tmp_path / name).stat().st_size))
    before = contents(tmp_path)
    status, _, error = command(line)
    assert (status, error.count("\n")) == (2, 1)
    assert "is damaged" in error
    assert contents(tmp_path) == before


def test_a_second_command_is_kept_out_until_the_first_has_died(command, tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD, "o"], **pipes) as first:
        first.stdout.readline()
        for line in (f"{RUN} --overwrite", f"{CALIBRATE} --out o", "init o", "paper --quick --out o"):
            status, _, error = command(line)
            assert (status, error.startswith("Error: Another command is writing to o.")) == (2, True)
        first.kill()
    assert command(RUN)[0] == 0
    assert [path.name for path in (tmp_path / "o").glob(".*")] == [".terminal-sim.json"]
