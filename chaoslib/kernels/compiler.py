"""Compile with numba, and keep the machine code on disk where that can be done."""

import functools
from collections.abc import Callable
from typing import Any

import numba


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit`, without the interpreter lock."""
    return lambda function: cached_if_possible(functools.partial(numba.njit, nogil=True, **options), function)


def cached_if_possible(compiler: Callable[..., Any], function: Callable[..., Any]) -> Any:
    """With no folder that numba can write to, each process compiles for itself.

    The shared temporary folder would not do, since numba runs whatever it finds in its cache.
    """
    try:
        return compiler(cache=True)(function)
    except RuntimeError:
        return compiler(cache=False)(function)
