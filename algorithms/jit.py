"""Numba decorators. Kernels compile on first use, are cached on disk, and release the GIL."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

import numba

from algorithms.kernel_cache import KernelCache


def _compile_function[Function](function: Function, **options: Any) -> Function:
    # Every caller passes fastmath, because Numba otherwise inherits it from the calling kernel.
    decorator = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)
    return cast(Function, decorator(function))


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile an entry point that Python calls, with the GIL released and a disk cache."""
    dispatcher: Any = _compile_function(function, nogil=True, fastmath=False)
    with suppress(RuntimeError):  # no cache directory is writable, so each process compiles
        dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def step[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only compiled code calls, without a Python wrapper."""
    return _compile_function(function, no_cpython_wrapper=True, fastmath=False)


def inner[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function like `step`, and force it inline, for use in an innermost loop."""
    return _compile_function(function, no_cpython_wrapper=True, fastmath=False, forceinline=True)
