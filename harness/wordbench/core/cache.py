"""The content-keyed cache. Every entry can be rebuilt, so a damaged one is."""

import atexit
import contextlib
import functools
import logging
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import platformdirs

from wordbench.core import clock
from wordbench.core.arrays import Arrays, ArrayWriter, DamagedFileError, read_arrays
from wordbench.core.files import atomic_write

ENTRY_SUFFIX = ".wbc"
log = logging.getLogger("wordbench")


def cache_folder() -> Path:
    """`WORDBENCH_CACHE` or the user's cache folder; a temporary one where that cannot be written."""
    return _writable(Path(os.environ.get("WORDBENCH_CACHE") or platformdirs.user_cache_dir("wordbench")).absolute())


@functools.cache
def _writable(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        log.warning(f"Nothing is kept between runs: {folder}: {error.strerror}. Set WORDBENCH_CACHE to move the cache.")
        folder = Path(tempfile.mkdtemp(prefix="wordbench-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


@dataclass(frozen=True)
class Cache:
    """Arrays kept between runs. `shelf` names a sort of entry, and `key` is a `digest` of all that it depends on."""

    root: Path = field(default_factory=cache_folder)

    def path(self, shelf: str, key: str) -> Path:
        return self.root / shelf / f"{key}{ENTRY_SUFFIX}"

    def find(self, shelf: str, key: str) -> Arrays | None:
        path = self.path(shelf, key)
        try:
            entry = read_arrays(path)
        except FileNotFoundError:
            return None
        except DamagedFileError:
            log.warning(f"The cache entry {path} is damaged and will be rebuilt.")
            self.discard(shelf, key)
            return None
        with contextlib.suppress(OSError):
            path.touch()  # pruning removes the least recently used first
        return entry

    def store(self, shelf: str, key: str, build: Callable[[ArrayWriter], None]) -> None:
        path = self.path(shelf, key)
        with atomic_write(path, durable=False) as file:
            writer = ArrayWriter(file, str(path.parent))
            start = clock.work_seconds()
            build(writer)
            writer.meta["build_seconds"] = clock.work_seconds() - start
            writer.finish()

    def put(self, shelf: str, key: str, **arrays: np.ndarray) -> None:
        def build(writer: ArrayWriter) -> None:
            for name, array in arrays.items():
                writer.append(name, array)

        self.store(shelf, key, build)

    def discard(self, shelf: str, key: str) -> None:
        for suffix in (ENTRY_SUFFIX, ".lock"):
            with contextlib.suppress(OSError):
                self.path(shelf, key).with_suffix(suffix).unlink()

    def obtain(self, shelf: str, key: str, build: Callable[[ArrayWriter], None]) -> Arrays:
        """The entry, built first if it is missing. Of two processes that want it, one builds and the other waits."""
        if entry := self.find(shelf, key):
            clock.correct(entry.meta["build_seconds"])
            return entry
        from filelock import FileLock

        path = self.path(shelf, key)
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                self.store(shelf, key, build)
            return read_arrays(path)
