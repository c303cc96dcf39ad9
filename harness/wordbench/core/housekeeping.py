"""What the cache holds, and keeping it within its limit. Only files that wordbench wrote are ever removed."""

import contextlib
import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from wordbench.core.cache import ENTRY_SUFFIX, cache_folder
from wordbench.core.files import PARTIAL_SUFFIX
from wordbench.core.resources import format_size, parse_size

DEFAULT_LIMIT = "20G"
_ABANDONED_SECONDS = 3600  # a partial file that has not grown for this long has lost its writer
_OURS = re.compile(
    rf"[\w-]+/[0-9a-f]{{32}}{re.escape(ENTRY_SUFFIX)}"
    rf"|[\w-]+/\.[0-9a-f]{{16}}{re.escape(PARTIAL_SUFFIX)}"
    r"|kernels/[0-9a-f]{32}/[^/]+/[^/]+\.nb[ic]"
)


class Entry(NamedTuple):
    last_used: float
    size: int
    shelf: str
    path: Path


def size_limit() -> int:
    return parse_size(os.environ.get("WORDBENCH_CACHE_LIMIT") or DEFAULT_LIMIT)


def entries() -> list[Entry]:
    """Least recently used first."""
    root, found = cache_folder(), []
    for path in [*root.glob("*/*"), *root.glob("kernels/*/*/*")]:
        relative = path.relative_to(root)
        if _OURS.fullmatch(relative.as_posix()) and path.resolve() == root.resolve() / relative:
            with contextlib.suppress(FileNotFoundError):  # another run may be pruning too
                status = path.stat()
                found.append(Entry(status.st_mtime, status.st_size, relative.parts[0], path))
    return sorted(found)


def prune(limit: int | None = None) -> int:
    """Remove abandoned files, then the least recently used until the rest fit. Returns the bytes freed."""
    limit = size_limit() if limit is None else limit
    # Kernels are small and slow to make again, so they go last.
    found = sorted(entries(), key=lambda entry: entry.shelf == "kernels")
    total, freed = sum(entry.size for entry in found), 0
    for entry in found:
        partial = entry.path.suffix == PARTIAL_SUFFIX
        if time.time() - entry.last_used > _ABANDONED_SECONDS if partial else total - freed > limit:
            with contextlib.suppress(OSError):
                entry.path.unlink()
                freed += entry.size
                if entry.path.suffix == ENTRY_SUFFIX:
                    entry.path.with_suffix(".lock").unlink()
    return freed


def usage() -> tuple[list[str], list[tuple[str, int, int, str]]]:
    """The columns and rows of a table of the shelves."""
    sizes: dict[str, list[int]] = {}
    for entry in entries():
        sizes.setdefault(entry.shelf, []).append(entry.size)
    rows = [(shelf, len(files), sum(files), format_size(sum(files))) for shelf, files in sorted(sizes.items())]
    return ["shelf", "entries", "bytes", "size"], rows
