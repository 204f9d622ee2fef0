"""A cache of compiled kernels that goes stale when anything compiled into them changes.

numba watches only a kernel's own file, but the machine code also holds the routines, kernels and
constants that it takes from other files.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from enum import EnumMeta
from pathlib import Path
from types import CodeType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import is_jitted

# The vector instructions and the compiler's options, which no kernel's bytecode shows.
_COMPILER = [
    Path(__file__).with_name(name).read_text(encoding="utf-8")
    for name in ("lanes.py", "jit.py", "compiler.py")
]
_LIBRARIES = ("builtins", "math", "numba", "numpy")  # numba itself implements their functions


class KernelCache(FunctionCache):  # type: ignore[misc]
    """numba's cache, with `compiled_digest` in its key."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        return *super()._index_key(signature, codegen), compiled_digest(self._py_func)


def compiled_digest(function: Callable[..., Any]) -> str:
    """A digest of a function's code, and of all the code and constants that it can reach.

    It reads what is loaded, not the files. So a copy of the tree keeps its cache, and a process
    that outlives an upgrade cannot store old code under the new key.
    """
    parts = [*_COMPILER, *_contents(function, set())]
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def _contents(value: Any, seen: set[object]) -> Iterator[str]:
    if is_jitted(value):
        value = value.py_func
    if inspect.isfunction(value) and not _is_library(value.__module__):
        yield value.__qualname__
        if value not in seen:
            seen.add(value)
            yield from _contents((value.__code__, value.__defaults__, *_used(value)), seen)
    elif isinstance(value, CodeType):
        yield repr((value.co_code, value.co_names, value.co_varnames))
        yield from _contents(value.co_consts, seen)
    elif isinstance(value, tuple):
        yield f"{len(value)} items"
        for each in value:
            yield from _contents(each, seen)
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape, value.tobytes()))
    elif isinstance(value, EnumMeta):
        yield repr(value.__members__)
    elif inspect.isclass(value) and issubclass(value, tuple):  # perhaps a named tuple
        yield f"{value.__name__}{inspect.signature(value.__new__)}"
    elif inspect.isroutine(value) or inspect.ismodule(value):
        yield value.__name__
    else:
        yield repr(value)


def _used(function: Any) -> list[object]:
    """The globals that it names, those that it names within modules, and its closure."""
    names = _names(function.__code__)
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for module in filter(inspect.ismodule, used.copy()):
        if not _is_library(module.__name__):
            used += [vars(module)[name] for name in names if name in vars(module)]
    return used + [cell.cell_contents for cell in function.__closure__ or ()]


def _names(code: CodeType) -> list[str]:
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in _names(each))]


def _is_library(module: str) -> bool:
    return module.partition(".")[0] in _LIBRARIES
