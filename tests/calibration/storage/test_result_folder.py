"""One result replaces another: stopped at every step, and among the user's own files."""

import errno
import json
import os
import shutil
from contextlib import contextmanager, suppress
from itertools import count

import pytest

from calibration.errors import InputError
from calibration.storage.result_folder import MANIFEST_FILE, before_reading, claimed, recorded_files
from calibration.storage.swapping import NOTE_FILE

OLD = dict.fromkeys(["both.csv", "old.csv", "half/wait.csv", "run/wait.csv", "summary.json"], "old")
NEW = dict.fromkeys(["both.csv", "new.csv", "shut/wait.csv", "run/wait.csv", "summary.json"], "new")
OWN = {"notes.txt": "mine", "run/chart.xlsx": "mine", ".film.1080p.part": "mine", ".lock": "mine"}
STEPS = ("mkdir", "fsync", "replace", "rename", "unlink", "rmdir")


def claim(folder):
    return claimed(folder, [], lambda folder: recorded_files(folder) or {}, overwrite=True)


def save(folder, contents):
    with claim(folder) as target:
        target.write_result(contents)


def texts(folder):
    """Read all files but our hidden ones."""
    names = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    return {name: (folder / name).read_text() for name in names if not name.startswith(".terminal-sim")}


@contextmanager
def before_each_step(action):
    """Call a function before each change to the disk, but for the changes that it makes itself."""
    is_acting = False

    def preceded(step):
        def call(*arguments, **keywords):
            nonlocal is_acting
            if not is_acting:
                is_acting = True
                try:
                    action()
                finally:
                    is_acting = False
            return step(*arguments, **keywords)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in STEPS:
            patch.setattr(os, name, preceded(getattr(os, name)))
        yield


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # waiting for the disk is most of the time
    save(tmp_path / "out", OLD)
    for name, text in OWN.items():
        (tmp_path / "out" / name).write_text(text)
    return tmp_path / "out"


@pytest.fixture
def killed(folder, tmp_path):
    """Copies of the folder as a kill would leave it before each step of an overwrite."""
    copies = []
    with before_each_step(lambda: copies.append(shutil.copytree(folder, tmp_path / f"kill-{len(copies)}"))):
        save(folder, NEW)
    return copies


def test_a_kill_leaves_one_whole_result_or_visibly_none(killed):
    outcomes = []
    for copy in killed:
        found = texts(copy)
        assert OWN.items() <= found.items()
        result = {name: text for name, text in found.items() if name not in (*OWN, NOTE_FILE)}
        assert len(set(result.values())) <= 1
        if "summary.json" in result:
            assert result in (OLD, NEW)
        else:
            assert NOTE_FILE in found
        outcomes.append(result.get("summary.json"))
    assert list(dict.fromkeys(outcomes)) == ["old", None, "new"]


def test_the_next_writer_recovers_from_a_kill(killed):
    for copy in killed:
        was_untouched = texts(copy) == OLD | OWN
        with claim(copy):
            pass
        assert texts(copy) == NEW | OWN or (was_untouched and texts(copy) == OLD | OWN)
        assert [path.name for path in copy.glob(".terminal-sim*")] == [MANIFEST_FILE]
        save(copy, OLD)
        assert texts(copy) == OLD | OWN


def test_the_next_reader_recovers_from_a_kill(killed):
    for copy in killed:
        before_reading(copy / "run/wait.csv")
        assert texts(copy) in (OLD | OWN, NEW | OWN)


def test_what_the_user_writes_between_a_kill_and_the_recovery_is_kept(killed):
    for copy in killed:
        for name in ("both.csv", "new.csv", "old.csv"):
            (copy / name).write_text(f"my {name}")
        before_reading(copy / "summary.json")
        assert {"my both.csv", "my new.csv", "my old.csv"} <= set(texts(copy).values())


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.EIO, "Input/output error")], ids=repr)
def test_ctrl_c_or_an_error_at_any_step_leaves_one_whole_result(folder, tmp_path, fault):
    steps = []
    with before_each_step(lambda: steps.append(None)):
        save(shutil.copytree(folder, tmp_path / "counted"), NEW)
    outcomes = set()
    for number in range(len(steps)):
        copy, taken = shutil.copytree(folder, tmp_path / str(number)), count()

        def fail(number=number, taken=taken):
            if next(taken) == number:
                raise fault

        with claim(copy) as target, suppress(KeyboardInterrupt, InputError), before_each_step(fail):
            target.write_result(NEW)
        assert texts(copy) in (OLD | OWN, NEW | OWN)
        outcomes.add(texts(copy)["summary.json"])
    assert outcomes == {"old", "new"}


def test_overwriting_removes_the_earlier_folders_unless_they_hold_more(folder):
    save(folder, {"summary.json": "new"})
    assert texts(folder) == {"summary.json": "new"} | OWN
    assert not (folder / "half").exists()


def test_edited_files_are_kept_each_time(folder, caplog):
    (folder / "both.csv").write_text("first edit")
    (folder / "half/wait.csv").write_text("second edit")
    save(folder, NEW)
    assert caplog.messages[0].endswith("edited-files and not deleted: both.csv, half/wait.csv.")
    (folder / "both.csv").write_text("third edit")
    save(folder, NEW)
    assert texts(folder) == NEW | OWN | {
        "edited-files/both.csv": "first edit",
        "edited-files/half/wait.csv": "second edit",
        "edited-files-2/both.csv": "third edit",
    }


@pytest.mark.parametrize("name", ["new.csv", "shut", "new.csv/inner.txt"])
def test_the_users_own_file_is_never_replaced(folder, name):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text("mine")
    with pytest.raises(InputError, match=f"would replace .*{name.partition('/')[0]}, which no earlier"):
        save(folder, NEW)
    assert texts(folder) == OLD | OWN | {name: "mine"}


def test_nothing_is_written_or_removed_through_a_link_inside_the_folder(folder, tmp_path):
    elsewhere = (folder / "half").rename(tmp_path / "elsewhere")
    (folder / "half").symlink_to(elsewhere)
    with pytest.raises(InputError, match="would replace"):
        save(folder, OLD)
    save(folder, NEW)
    assert texts(elsewhere) == {"wait.csv": "old"}


def test_a_folder_that_is_a_link_stays_one(folder, tmp_path):
    (tmp_path / "link").symlink_to(folder)
    save(tmp_path / "link", NEW)
    assert (tmp_path / "link").is_symlink()
    assert texts(folder) == NEW | OWN


def test_no_name_leads_out_of_the_folder(folder, tmp_path):
    (tmp_path / "counts.csv").write_text("mine")
    manifest = json.loads((folder / MANIFEST_FILE).read_text())
    manifest["files"] |= {"../counts.csv": "", str(tmp_path / "counts.csv"): ""}
    (folder / MANIFEST_FILE).write_text(json.dumps(manifest))
    with pytest.raises(InputError, match="would lie outside"):
        save(folder, {"../other.csv": "new"})
    save(folder, NEW)
    assert texts(tmp_path).keys() >= {"counts.csv"}
    assert not (tmp_path / "other.csv").exists()


def test_a_part_of_a_result_is_not_replaced_on_its_own(folder):
    with pytest.raises(InputError, match="is part of the result in"):
        save(folder / "half", NEW)
    save(folder / "another", NEW)
    save(folder, NEW)
    assert texts(folder / "another") == NEW


def test_a_later_releases_manifest_is_refused(folder):
    (folder / MANIFEST_FILE).write_text('{"format": 2}')
    with pytest.raises(InputError, match=r"has format 2.*Upgrade"):
        save(folder, NEW)
    assert texts(folder) == OLD | OWN
