"""Whatever happens to the cache of compiled code, the function gives its result."""

import errno
import os
import tempfile

import numba
import pytest
from numba.core import caching

from terminal_sim import compiled_cache
from terminal_sim.compiled_cache import cached


def double(number):
    return 2 * number


def started(argument=21):
    """Call the function as a new process would. Return its result, and whether it came from the cache."""
    compiled = cached(numba.njit(double))
    return compiled(argument), bool(compiled.stats.cache_hits)


def no_room(*arguments):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def with_a_hole(content):
    middle = len(content) // 4
    return content[:middle] + bytes(64) + content[middle + 64 :]


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize(
    "damage",
    [lambda content: b"", lambda content: content[: len(content) // 2], with_a_hole],
    ids=["empty", "cut", "hole"],
)
def test_a_damaged_file_is_compiled_again_and_mended(tmp_path, suffix, damage):
    assert started() == (42, False)
    [path] = tmp_path.rglob(f"*.{suffix}")
    path.write_bytes(damage(path.read_bytes()))
    assert started() == (42, False)
    assert started() == (42, True)


def test_a_full_disk_leaves_no_code_for_the_wrong_types(tmp_path, monkeypatch):
    assert started(21) == (42, False)
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    with monkeypatch.context() as patch:
        patch.setattr(caching.IndexDataCacheFile, "_save_data", no_room)
        assert started(0.25) == (0.5, False)
    assert started(0.25) == (0.5, False)
    assert started(0.25) == (0.5, True)


@pytest.mark.skipif(os.name != "posix", reason="the temporary folder is shared only there")
def test_without_a_home_the_code_is_kept_in_a_temporary_folder_unless_others_can_write_to_that(
    tmp_path, monkeypatch
):
    for usual in caching.CacheImpl._locator_classes:
        monkeypatch.setattr(usual, "ensure_cache_path", no_room)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert started() == (42, False)
    assert started() == (42, True)
    [folder] = tmp_path.iterdir()
    folder.chmod(0o777)
    assert started() == (42, False)


def test_without_a_folder_to_write_to_the_function_is_compiled_each_time(monkeypatch):
    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", no_room)
    assert started() == (42, False)
    assert started() == (42, False)


def test_a_program_that_must_compile_says_so_once_and_a_later_one_says_nothing(monkeypatch, caplog):
    monkeypatch.setattr(compiled_cache._notice, "is_given", False)
    numba.njit(double)(1)  # the user's own
    assert caplog.messages == []
    started()
    started(0.25)
    assert caplog.messages == [compiled_cache.COMPILING]
    monkeypatch.setattr(compiled_cache._notice, "is_given", False)
    assert started() == (42, True)
    assert len(caplog.messages) == 1
