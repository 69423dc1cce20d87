"""How the rules are compiled.

Compiled code allocates nothing: it works on arrays that Python made. That lets numba leave out
reference counting (`_nrt=False`), which would otherwise cost more than the rules do.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np
from numba import njit, typeof
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from _plumbing.compiled_cache import cached

type Record = Any
"""One row of a structured array. Its fields are attributes, and writing to one writes to the array."""

type Records = Any
"""A structured array."""

unsigned = np.uintp
"""For an index in a hot loop. With a signed one, numba allows for counting from the end, which takes time."""


def _source_digest() -> str:
    """Returns a digest of all that compiled code may use. Most of `results` is plain Python, and is not."""
    digest = hashlib.sha256()
    for folder in ("behaviour", "engine", "results"):
        for path in sorted((Path(__file__).parent / folder).glob("*.py")):
            source = path.read_bytes()
            if folder != "results" or b"@rule" in source or b"@entry" in source:
                digest.update(source)
    return digest.hexdigest()[:12]


_DIGEST = _source_digest()


class _Unaliased(Compiler):
    """Tells LLVM that no two arrays overlap, so that a write to one does not make it read all others anew."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


def rule[F: Callable[..., Any]](function: F) -> F:
    """Compiled into the entry points that call it. Called from Python, it is plain Python."""
    return cast(F, register_jitable(_nrt=False, error_model="numpy", forceinline=True)(function))


def entry[F: Callable[..., Any]](function: F) -> F:
    """A compiled function that Python calls. It runs without the GIL and is cached on disk.

    An array that it writes to must not overlap another of its arguments.
    """
    # numba notices edits only in the function's own file, but it names its cache after the function.
    function.__qualname__ += f"_{_DIGEST}"
    compiled = njit(nogil=True, _nrt=False, error_model="numpy", pipeline_class=_Unaliased)
    return cast(F, cached(compiled(function)))


def unchecked[F: Callable[..., Any]](function: F, *arguments: Any) -> F:
    """An entry for arguments of just these types. Working out a world's type takes longer than a decision."""
    return cast(Any, function).compile(tuple(map(typeof, arguments)))
