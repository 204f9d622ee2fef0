"""The decorators that compile a function."""

from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

import numba

from simlab.core.errors import InputError
from simlab.kernels.caching import KernelCache
from simlab.kernels.compiler import Kernel

P = ParamSpec("P")
T = TypeVar("T")


def kernel(function: Callable[P, T]) -> Callable[P, T]:
    """Compile on first use, and keep the result on disk wherever a folder is writable.

    A kernel has no closures or comprehensions. One that makes no array compiles much sooner.
    """
    if numba.config.DISABLE_JIT:
        return cast(Callable[P, T], _needs_compiling)
    compiled = Kernel(function)
    with suppress(RuntimeError):  # with no writable folder, each process compiles anew
        compiled._cache = KernelCache(function)
    return cast(Callable[P, T], compiled)


def _needs_compiling(*arguments: object) -> None:
    raise InputError(
        "NUMBA_DISABLE_JIT is set, but simlab's built-in learners use vector instructions that "
        "exist only in compiled code. Unset it for this run."
    )


def routine(function: Callable[P, T]) -> Callable[P, T]:
    """A function that only kernels call, and that so needs no cache of its own."""
    return cast(Callable[P, T], Kernel(function))


def inlined(function: Callable[P, T]) -> Callable[P, T]:
    """A `routine` that is never called: a call copies the shape and strides of every array
    that it is given, which costs more than a small node's work.
    """
    return cast(Callable[P, T], Kernel(function, inline=True))
