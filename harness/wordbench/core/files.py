"""Atomic writes, content digests and compressed input."""

import contextlib
import io
import json
import lzma
import os
import secrets
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import xxhash

from wordbench.core.errors import InputError
from wordbench.core.limits import FREE_EXPANSION_BYTES, MAX_EXPANSION

PARTIAL_SUFFIX = ".partial"
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")


def digest(*parts: object) -> str:
    """A stable 128-bit digest of JSON-like values."""
    return xxhash.xxh3_128_hexdigest(json.dumps(parts, sort_keys=True, default=str).encode())


def digest_files(paths: Iterable[Path]) -> str:
    """A digest of the files' bytes. Names and dates play no part, so a changed file never passes for the old one."""
    hasher = xxhash.xxh3_128()
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                hasher.update(block)
            hasher.update(file.tell().to_bytes(8, "little"))
    return hasher.hexdigest()


@contextlib.contextmanager
def atomic_write(path: Path, *, durable: bool = True) -> Iterator[IO[bytes]]:
    """Write `path` whole or not at all. `durable` also outlasts a power cut, which a cache entry need not."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(8)}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


class _Expansion(io.RawIOBase):
    """A decompressed stream that refuses to grow out of all proportion to its archive."""

    def __init__(self, stream: IO[bytes], archive: Path, packed: Callable[[], int]) -> None:
        self._stream, self._archive, self._packed = stream, archive, packed
        self._unpacked = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            count: int = self._stream.readinto(buffer)  # type: ignore[attr-defined]
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            raise InputError(f"{self._archive} is damaged or cut short ({error}). Fetch or save it again.") from error
        self._unpacked += count
        if self._unpacked > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * self._packed()):
            raise InputError(
                f"{self._archive} expands to more than {MAX_EXPANSION} times its size. "
                "If that is intended, unpack it first."
            )
        return count

    def close(self) -> None:
        self._stream.close()
        super().close()


def limit_expansion(stream: IO[bytes], archive: Path, packed: Callable[[], int]) -> IO[bytes]:
    """Wrap a stream unpacked from `archive`, so that damage and decompression bombs are an `InputError`.

    `packed` tells how many of the archive's bytes are behind the stream so far.
    """
    return io.BufferedReader(_Expansion(stream, archive, packed), 1 << 20)


def open_input(path: Path) -> IO[bytes]:
    """Open a local file, decompressing .gz, .bz2, .xz and .zst by suffix."""
    file = path.open("rb")
    if path.suffix.lower() not in COMPRESSED:
        return file
    from smart_open.compression import compression_wrapper

    return limit_expansion(compression_wrapper(file, "rb", filename=path.name.lower()), path, file.tell)
