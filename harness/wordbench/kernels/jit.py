"""numba's compiler, with a disk cache that never answers for older code."""

import contextlib
import functools
import logging
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys

from wordbench.core import clock
from wordbench.core.cache import cache_folder
from wordbench.core.files import digest, digest_files

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile `function` on first use, release the GIL while it runs, and keep the machine code between runs."""
    compiled = numba.njit(function, **_OPTIONS)
    if isinstance(compiled, Dispatcher):  # NUMBA_DISABLE_JIT returns the function itself
        with contextlib.suppress(RuntimeError, OSError):  # no source file, or no room on the disk
            compiled._cache = _KernelCache(function)
    return cast(Function, compiled)


def inline(function: Function) -> Function:
    """A helper that is compiled into the kernels that call it."""
    return cast(Function, numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS))


@functools.cache
def _announce() -> None:
    logging.getLogger("wordbench").info(
        "Compiling kernels for this processor. Each is compiled once, when it is first needed."
    )


def _module_digest(name: str) -> str:
    """Covers what numba's own check misses: helpers and constants that come from other files."""
    namespace = vars(sys.modules[name])
    helpers = {value.py_func.__module__ for value in namespace.values() if isinstance(value, Dispatcher)} - {name}
    constants = {key: value for key, value in namespace.items() if isinstance(value, int | float) and key.isupper()}
    sources = [Path(namespace["__file__"]), *sorted(Path(__file__).parent.glob("*.py"))]
    return digest(digest_files(sources), constants, [_module_digest(helper) for helper in sorted(helpers)])


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        if not hasattr(sys.modules.get(function.__module__), "__file__"):
            raise RuntimeError("no source file")
        version = digest(_module_digest(function.__module__), numba.__version__, numba.config.BOUNDSCHECK)
        root = Path(os.environ.get("NUMBA_CACHE_DIR") or cache_folder() / "kernels")
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(root / version)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = theirs

    def load_overload(self, signature: Any, target: Any) -> Any:
        rtsys.initialize(target)  # all that cached code needs; numba's own method imports its whole library first
        try:
            compiled = self._load_overload(signature, target)
        except Exception:  # a damaged entry can fail in any way
            compiled = None
            with contextlib.suppress(OSError):
                self.flush()
        if compiled is None:
            _announce()
            self._missed_at = time.perf_counter()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        clock.correct(self._missed_at - time.perf_counter())
        with contextlib.suppress(OSError):
            super().save_overload(signature, compiled)
