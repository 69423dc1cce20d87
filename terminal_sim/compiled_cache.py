"""A cache of compiled code that can only save time, and never stops a program.

With numba's own, a file that a power cut left empty, a full disk and a read-only installation are errors.
"""

import hashlib
import logging
import os
import pickle
import stat
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from numba.core import caching, event
from numba.core.serialize import dumps

COMPILING = "Compiling the simulator, as a first run must. This can take a minute."


class _Notice(event.Listener):
    """Says once why the program stands still. What the user's own program compiles is not remarked on."""

    def __init__(self) -> None:
        self.functions: WeakSet[Any] = WeakSet()
        self.is_given = False

    def on_start(self, compiling: Any) -> None:
        if not self.is_given and compiling.data["dispatcher"] in self.functions:
            self.is_given = True
            logging.getLogger(__name__).warning(COMPILING)

    def on_end(self, compiling: Any) -> None:
        pass


_notice = _Notice()
event.register("numba:compile", _notice)


def cached[F](compiled: F) -> F:
    """Keep the code of an `njit` function on disk, if any folder can be written to."""
    dispatcher: Any = compiled
    _notice.functions.add(dispatcher)
    with suppress(RuntimeError, AttributeError):  # there is no such folder, or NUMBA_DISABLE_JIT is set
        dispatcher._cache = _Cache(dispatcher.py_func)
    return compiled


class _TemporaryLocator(caching._SourceFileBackedLocatorMixin, caching._CacheLocator):
    """The last resort, for a user who can write neither to the installation nor to a home folder."""

    def __init__(self, function: Any, source: str) -> None:
        self._py_file = source
        self._lineno = function.__code__.co_firstlineno

    def get_cache_path(self) -> str:
        return str(_private_folder() / self.get_suitable_cache_subpath(self._py_file))


def _private_folder() -> Path:
    """Return a temporary folder that no other user can write to, since the code in it will be run."""
    if not hasattr(os, "getuid"):  # Windows gives each user a temporary folder
        return Path(tempfile.gettempdir(), "terminal-sim")
    folder = Path(tempfile.gettempdir(), f"terminal-sim-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    is_shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    if status.st_uid != os.getuid() or not stat.S_ISDIR(status.st_mode) or is_shared:
        raise PermissionError(f"{folder} is not this user's alone.")
    return folder


class _Places(caching.CompileResultCacheImpl):
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _TemporaryLocator)


class _Cache(caching.FunctionCache):
    _impl_class = _Places

    def __init__(self, function: Any) -> None:
        super().__init__(function)
        source_stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, source_stamp)


class _CheckedFiles(caching.IndexDataCacheFile):
    """The index and the code of one function. What is damaged counts as absent, and is written again."""

    def save(self, key: Any, data: Any) -> None:
        """Store the code with its checksum, since damaged machine code would crash the process."""
        content = dumps((key, data))
        with suppress(OSError):
            super().save(key, (hashlib.sha256(content).digest(), content))

    def load(self, key: Any) -> Any:
        """Return the code that was stored under the key, or None."""
        with suppress(Exception):  # a damaged pickle can raise anything
            checksum, content = super().load(key)
            if hashlib.sha256(content).digest() == checksum:
                stored_key, data = pickle.loads(content)
                # After a failed save, the index can name a file that holds code for other types.
                return data if stored_key == key else None
        return None

    def _load_index(self) -> dict[Any, str]:
        try:
            return dict(super()._load_index())
        except Exception:
            return {}
