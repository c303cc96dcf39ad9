"""All that is large travels as a parcel: a cache entry, copied from this machine's cache to a worker's."""

import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wordbench.core.arrays import Arrays, ArrayWriter
from wordbench.core.cache import Cache
from wordbench.core.errors import InputError
from wordbench.core.files import PARTIAL_SUFFIX, atomic_write, digest, digest_files

SHELF = "parcels"
PIECE_BYTES = 16 << 20


class Parcel(NamedTuple):
    shelf: str
    key: str

    @classmethod
    def of(cls, entry: Arrays) -> "Parcel":
        return cls(entry.path.parent.name, entry.path.stem)

    @property
    def path(self) -> Path:
        return Cache().path(*self)

    def is_here(self) -> bool:
        return self.path.exists()

    def pieces(self) -> Iterator["Piece"]:
        transfer = secrets.token_hex(8)
        with self.path.open("rb") as file:
            while data := file.read(PIECE_BYTES):
                yield Piece(self, transfer, data, last=not file.peek(1))


class Piece(NamedTuple):
    parcel: Parcel
    transfer: str
    data: bytes
    last: bool

    def receive(self) -> None:
        """The entry appears with its last piece. Its checksum is tested whenever it is opened."""
        path = self.parcel.path
        partial = path.with_name(f".{self.transfer}{PARTIAL_SUFFIX}")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with partial.open("ab") as file:
                file.write(self.data)
            if self.last:
                partial.replace(path)
        except OSError as error:
            partial.unlink(missing_ok=True)
            raise InputError(f"A worker cannot write {path}: {error.strerror}. Move its WORDBENCH_CACHE.") from error


def wrap_files(files: Mapping[str, Path]) -> Parcel:
    """A parcel of files, each under the relative path that it is to have."""

    def build(writer: ArrayWriter) -> None:
        writer.meta["sizes"] = {name: path.stat().st_size for name, path in files.items()}
        writer.append("bytes", np.empty(0, np.uint8))
        for path in files.values():
            with path.open("rb") as file:
                while block := file.read(PIECE_BYTES):
                    writer.append("bytes", np.frombuffer(block, np.uint8))

    return Parcel.of(Cache().obtain(SHELF, digest(list(files), digest_files(files.values())), build))


def unwrap_files(entry: Arrays, folder: Path) -> Path:
    start = 0
    for name, size in entry.meta["sizes"].items():
        if not (folder / name).is_file():
            with atomic_write(folder / name, durable=False) as file:
                file.write(entry["bytes"][start : start + size].data)
        start += size
    return folder
