"""Named arrays and a JSON header in one memory-mapped file: the format of cache entries and `.wbv` vectors.

Layout: 8 magic bytes, each array's raw bytes at a multiple of 64, the JSON footer, the footer's length (8 bytes,
little-endian), and the XXH3-64 of all that came before (8 bytes).
"""

import json
import mmap
import shutil
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
import xxhash

from wordbench.core.errors import InputError

MAGIC = b"\x89WBARR\r\n"
FORMAT = 1
_ALIGNMENT = 64


class DamagedFileError(InputError):
    """The file's bytes are not those that were written."""


@dataclass(frozen=True)
class Arrays:
    """The contents of a file. The arrays are read-only views of it."""

    meta: dict[str, Any]
    arrays: Mapping[str, np.ndarray]
    path: Path

    def __getitem__(self, name: str) -> np.ndarray:
        return self.arrays[name]


class ArrayWriter:
    """Streams arrays to a file. Append the largest first: it goes straight in, and the others wait in `spool`."""

    def __init__(self, file: IO[bytes], spool: str | None = None) -> None:
        self.meta: dict[str, Any] = {}
        self._file, self._spool = file, spool
        self._hasher = xxhash.xxh3_64()
        self._layout: dict[str, dict[str, Any]] = {}
        self._waiting: dict[str, IO[bytes]] = {}
        self._size = 0
        self.write(MAGIC)

    def append(self, name: str, rows: np.ndarray) -> None:
        """Add rows to the array called `name`."""
        if name not in self._layout:
            self._layout[name] = {"dtype": rows.dtype.str, "shape": [0, *rows.shape[1:]]}
            if len(self._layout) == 1:
                self._start(name)
            else:
                self._waiting[name] = tempfile.SpooledTemporaryFile(1 << 24, dir=self._spool)  # noqa: SIM115
        layout = self._layout[name]
        layout["shape"][0] += len(rows)
        data = np.ascontiguousarray(rows, layout["dtype"]).reshape(-1).view(np.uint8).data
        self._waiting.get(name, self).write(data)

    def finish(self) -> None:
        for name, waiting in self._waiting.items():
            self._start(name)
            with waiting:
                waiting.seek(0)
                shutil.copyfileobj(waiting, self, 1 << 20)
        footer = json.dumps({"format": FORMAT, "meta": self.meta, "arrays": self._layout}).encode()
        self.write(footer + len(footer).to_bytes(8, "little"))
        self._file.write(self._hasher.digest())

    def write(self, data: Any) -> None:
        self._hasher.update(data)
        self._size += self._file.write(data)

    def _start(self, name: str) -> None:
        self.write(bytes(-self._size % _ALIGNMENT))
        self._layout[name]["offset"] = self._size


def read_arrays(path: Path) -> Arrays:
    """Map a file after checking its checksum."""
    size = path.stat().st_size
    with path.open("rb") as file:
        hasher = xxhash.xxh3_64()
        # Plain reads, so that checking a large file does not make all of it resident.
        while block := file.read(min(1 << 20, max(size - 8 - file.tell(), 0))):
            hasher.update(block)
        if size < len(MAGIC) + 16 or file.read() != hasher.digest():
            raise DamagedFileError(f"{path} is damaged or cut short: its checksum does not match. Write it again.")
        view = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    try:
        footer = json.loads(view[-16 - int.from_bytes(view[-16:-8], "little") : -16])
        version = int(footer["format"])
        if version <= FORMAT:
            return Arrays(footer["meta"], {name: _map(view, **at) for name, at in footer["arrays"].items()}, path)
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
        raise DamagedFileError(f"{path} is damaged: its index cannot be read ({error}). Write it again.") from error
    raise DamagedFileError(f"{path} has format {version}, from a newer wordbench. Upgrade wordbench to open it.")


def _map(view: mmap.mmap, dtype: str, shape: list[int], offset: int) -> np.ndarray:
    return np.frombuffer(view, dtype, int(np.prod(shape)), offset).reshape(shape)


def release_pages(array: np.ndarray) -> None:
    """Tell the system that a mapped array's pages are not needed for now, which keeps the process small."""
    owner: Any = array
    while isinstance(owner, np.ndarray):
        owner = owner.base
    if isinstance(owner, memoryview) and isinstance(owner.obj, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        owner.obj.madvise(mmap.MADV_DONTNEED)


def pack_words(words: Iterable[str]) -> np.ndarray:
    """Any strings as one array: a JSON list in UTF-8."""
    import msgspec

    return np.frombuffer(msgspec.json.encode(list(words)), np.uint8)


def unpack_words(packed: np.ndarray) -> list[str]:
    import msgspec

    return msgspec.json.decode(packed.data, type=list[str])
