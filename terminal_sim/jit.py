"""How the rules are compiled.

Compiled code allocates nothing: it works on arrays that Python made. That lets numba leave out
reference counting (`_nrt=False`), which would otherwise cost more than the rules do.
"""

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np
from numba import njit, typeof
from numba.core.compiler import Compiler
from numba.extending import register_jitable

from terminal_sim.compiled_cache import cached

LAYERS = ("behaviour", "engine", "metrics")

type Record = Any
"""One row of a structured array. Its fields are attributes, and writing to one writes to the array."""

type Records = Any
"""A structured array."""

unsigned = np.uintp
"""For an index in a hot loop. With a signed one, numba allows for counting from the end, which takes time."""


def _source_digest() -> str:
    """Returns a digest of the files with compiled code, and of what they import from the compiled layers."""
    package = Path(__file__).parent
    sources = {path: path.read_bytes() for layer in LAYERS for path in sorted((package / layer).glob("*.py"))}
    compiled = b"".join(source for source in sources.values() if re.search(rb"(?m)^@(rule|entry)", source))
    imported = [
        source
        for path, source in sources.items()
        if f"from terminal_sim.{path.parent.name}.{path.stem} import".encode() in compiled
    ]
    return hashlib.sha256(b"".join([compiled, *imported])).hexdigest()[:12]


_DIGEST = _source_digest()


class _Unaliased(Compiler):
    """Tells LLVM that no two arrays overlap, so that a write to one does not make it read all others anew."""

    def define_pipelines(self) -> Any:
        self.state.flags.noalias = True
        return super().define_pipelines()


def rule[F: Callable[..., Any]](function: F) -> F:
    """Compiles a function into the entry points that call it. Called from Python, it is plain Python."""
    return cast(F, register_jitable(_nrt=False, error_model="numpy", forceinline=True)(function))


def entry[F: Callable[..., Any]](function: F) -> F:
    """Compiles a function that Python calls. It runs without the GIL and is cached on disk.

    An array that it writes to must not overlap another of its arguments.
    """
    # numba notices edits only in the function's own file, but it names its cache after the function.
    function.__qualname__ += f"_{_DIGEST}"
    compiled = njit(nogil=True, _nrt=False, error_model="numpy", pipeline_class=_Unaliased)
    return cast(F, cached(compiled(function)))


def unchecked[F: Callable[..., Any]](function: F, *arguments: Any) -> F:
    """Returns an entry that takes arguments of just these types, and does not check them.

    Working out a world's type takes longer than a decision.
    """
    return cast(Any, function).compile(tuple(map(typeof, arguments)))
