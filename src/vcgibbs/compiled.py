"""Numba compilation with a cache that is never stale and is safe to share between jobs."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from filelock import FileLock
from numba import types
from numba.core import cgutils, event
from numba.extending import lower_builtin, register_jitable, type_callable
from numba.np.arrayobj import populate_array
from platformdirs import user_cache_path

from vcgibbs.sources import fingerprint

F = TypeVar("F", bound=Callable[..., Any])
_settings: Any = numba.config
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = _OPTIONS | {"no_cpython_wrapper": True}


def formula(function: F, **options: Any) -> F:
    """Mark a function as callable from compiled code. From Python it stays plain NumPy.

    It may make no array but a `stack_array`: reference counting is off, since it would cost as much
    as the arithmetic of an iteration.
    """
    return register_jitable(forceinline=True, _nrt=False, **_INNER, **options)(function)


def routine(function: F) -> F:
    """A formula that is too long to copy into each caller."""
    return register_jitable(forceinline=False, _nrt=False, **_INNER)(function)


def stack_array(rows: int, columns: int) -> np.ndarray:
    """An empty array for a formula's own use. It is gone when that returns."""
    return np.empty((rows, columns))


type_callable(stack_array)(lambda context: lambda rows, columns: types.float64[:, ::1])


@lower_builtin(stack_array, types.intp, types.intp)
def _on_the_stack(context: Any, builder: Any, signature: Any, shape: Any) -> Any:
    array, size = context.make_array(signature.return_type)(context, builder), cgutils.intp_t(8)
    data = builder.alloca(array.data.type.pointee, builder.mul(*shape))
    strides = builder.mul(shape[1], size), size
    populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()


@cache
def _record_type(kind: type) -> np.dtype:
    return np.dtype((np.record, list(kind.__annotations__.items())), align=True)


def records(kind: type, rows: Sequence[tuple]) -> Any:
    """Named tuples of numbers as one array, in which compiled code reads the fields by name."""
    return np.array(rows, dtype=_record_type(kind)).view(np.recarray)


def _writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


def jit(function: F, **options: Any) -> F:
    """Compile a function of this package on first use, and keep the machine code on disk."""
    if _settings.DISABLE_JIT:
        return function
    # Numba watches only the function's own file; name the folder after all that it imports.
    root = _settings.CACHE_DIR
    folder = Path(root or user_cache_path("vcgibbs")) / fingerprint(function.__module__)
    saved = _writable(folder)
    _settings.CACHE_DIR = str(folder)
    try:
        compiled: Any = numba.njit(cache=saved, nogil=True, **_OPTIONS, **options)(function)
    finally:
        _settings.CACHE_DIR = root
    if saved:
        # Two processes that save different signatures at once can pair one's index with the
        # other's code.
        compiled.compile = FileLock(folder / f"{function.__name__}.lock")(compiled.compile)
    return compiled


def cores() -> int:
    """The cores that this process may use: its affinity, or NUMBA_NUM_THREADS if that is set."""
    return _settings.NUMBA_NUM_THREADS


class _FirstCompilation(event.Listener):
    def __init__(self, announce: Callable[[], None]) -> None:
        self.pending = [announce]

    def on_start(self, _: event.Event) -> None:
        while self.pending:
            self.pending.pop()()

    def on_end(self, _: event.Event) -> None:
        pass


@contextmanager
def when_compiling(announce: Callable[[], None]) -> Iterator[None]:
    """Call `announce` once if anything in the block has to be compiled."""
    with event.install_listener("numba:compile", _FirstCompilation(announce)):
        yield
