"""Numba compilation with a cache that is never stale and is safe to share between jobs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
from filelock import FileLock
from numba.extending import register_jitable
from platformdirs import user_cache_path

from vcgibbs.sources import fingerprint

F = TypeVar("F", bound=Callable[..., Any])


def formula(function: F) -> F:
    """Mark a function as callable from compiled code. From Python it stays plain NumPy.

    It may not allocate arrays: reference counting is off, since it would cost as much as the
    arithmetic of an iteration.
    """
    return register_jitable(error_model="numpy", forceinline=True, _nrt=False)(function)


def jit(function: F) -> F:
    """Compile a function of this package on first use, and keep the machine code on disk."""
    # Numba watches only the function's own file; name the folder after all that it imports.
    settings: Any = numba.config
    root = settings.CACHE_DIR
    folder = Path(root or user_cache_path("vcgibbs")) / fingerprint(function.__module__)
    settings.CACHE_DIR = str(folder)
    try:
        compiled: Any = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    finally:
        settings.CACHE_DIR = root
    # Two processes that save different signatures at once can pair one's index with the
    # other's code.
    compiled.compile = FileLock(folder / f"{function.__name__}.lock")(compiled.compile)
    return compiled
