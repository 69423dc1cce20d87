"""How the rules are compiled.

Compiled code allocates nothing: it works on arrays that Python made. That lets numba leave out
reference counting (`_nrt=False`), which would otherwise cost more than the rules do.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import njit, typeof, types
from numba.core import cgutils
from numba.core.compiler import Compiler
from numba.extending import intrinsic, overload, register_jitable

from terminal_sim.compiled_cache import cached

CACHE_LINE = 64
PACKAGE = Path(__file__).parent
IMPORT = re.compile(r"(?m)^from terminal_sim\.(behaviour|engine|metrics)(?:\.(\w+))? import ([\w, ]*)")

type Record = Any
"""One row of a structured array. Its fields are attributes, and writing to one writes to the array."""

type Records = Any
"""A structured array."""

unsigned = cast(Callable[[int], int], np.uint32)
"""For an index in a hot loop. With a signed one, numba allows for counting from the end, which takes time.

It must never be negative: -1 would become 4,294,967,295.
"""


@cache
def _source(module: str) -> bytes:
    return PACKAGE.joinpath(*module.split(".")[1:]).with_suffix(".py").read_bytes()


def _imported_by(module: str) -> set[str]:
    """Returns the modules of the compiled layers that a module imports itself."""
    found = set()
    for layer, submodule, names in IMPORT.findall(_source(module).decode()):
        submodules = [submodule] if submodule else names.split(", ")
        found |= {f"terminal_sim.{layer}.{name}" for name in submodules}
    return found


@cache
def _source_digest(module: str) -> str:
    """Returns a digest of a module, and of all in the compiled layers that it imports, however indirectly."""
    modules = {module, __name__}
    while further := set().union(*map(_imported_by, modules)) - modules:
        modules |= further
    return hashlib.sha256(b"".join(map(_source, sorted(modules)))).hexdigest()[:12]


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
    function.__qualname__ += f"_{_source_digest(function.__module__)}"
    compiled = njit(nogil=True, _nrt=False, error_model="numpy", pipeline_class=_Unaliased)
    return cast(F, cached(compiled(function)))


def prefetch(record: Record) -> None:
    """Has the processor begin to fetch a record from memory, for code that will soon need it."""


@overload(prefetch, jit_options={"_nrt": False, "forceinline": True})
def _compiled_prefetch(record: Record) -> Callable[[Record], None]:
    def compiled(record: Record) -> None:
        _prefetch_lines(record)

    return compiled


@intrinsic
def _prefetch_lines(typing_context: Any, record: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], kind)
        to_write_data_at_once = [cgutils.int32_t(flag) for flag in (1, 3, 1)]
        for offset in (*range(0, record.size, CACHE_LINE), record.size - 1):
            address = cgutils.pointer_add(builder, arguments[0], offset, cgutils.voidptr_t)
            builder.call(function, [address, *to_write_data_at_once])

    return types.void(record), emit


def unchecked[F: Callable[..., Any]](function: F, *arguments: Any) -> F:
    """Returns an entry that takes arguments of just these types, and does not check them.

    Working out a world's type takes longer than a decision.
    """
    return cast(Any, function).compile(tuple(map(typeof, arguments)))
