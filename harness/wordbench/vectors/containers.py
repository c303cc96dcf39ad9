"""The bytes of a file or of a zip's member, whatever they are compressed with."""

import codecs
import contextlib
import errno
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO

from wordbench.core.cache import cache_folder
from wordbench.core.errors import InputError
from wordbench.core.files import COMPRESSED, limit_expansion
from wordbench.vectors.detect import HEAD_BYTES, Kind, detect

COMPRESSIONS = tuple(suffix.removeprefix(".") for suffix in COMPRESSED)
_MAX_MEMBERS = 1_000
_ZIP_ERRORS = (zipfile.BadZipFile, RuntimeError, EOFError, UnicodeError, OverflowError, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class Content:
    path: Path
    member: str | None = None

    def __str__(self) -> str:
        return str(self.path) if self.member is None else f"{self.path}/{self.member}"

    @property
    def name(self) -> PurePath:
        """The file's or the member's own path, less any suffix of compression."""
        name = PurePath(self.member or self.path)
        return name.with_suffix("") if name.suffix[1:].lower() in COMPRESSIONS else name

    @cached_property
    def head(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    @cached_property
    def kind(self) -> Kind:
        return detect(self.head)

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """A stream of the unpacked bytes, with UTF-16 turned into UTF-8."""
        with contextlib.ExitStack() as stack:
            stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
            packed = stream.tell
            if self.member is not None:
                stack.enter_context(_zip_errors(self.path))
                archive = stack.enter_context(zipfile.ZipFile(stream))
                stream = limit_expansion(archive.open(self.member), self.path, packed)
            if (kind := _peek(stream)) in COMPRESSIONS:
                stream = limit_expansion(self._decompress(stream, kind), self.path, packed)
            try:
                yield codecs.EncodedFile(stream, "utf-8", "utf-16") if _peek(stream) == "utf-16" else stream
            except UnicodeError as error:
                raise InputError(f"{self} is not valid text ({error}). Save it again as UTF-8.") from error

    @contextlib.contextmanager
    def as_file(self) -> Iterator[Path]:
        """The unpacked bytes on disk, for formats that are not read from front to back."""
        with self.path.open("rb") as file:
            packed = self.member is not None or _peek(file) in COMPRESSIONS
        if not packed:
            yield self.path
            return
        with self.open() as stream, tempfile.NamedTemporaryFile(dir=cache_folder(), suffix=".partial") as copy:
            shutil.copyfileobj(stream, copy, 1 << 20)
            copy.flush()
            yield Path(copy.name)

    def members(self) -> list["Content"]:
        """The files in this zip, less the hidden ones that macOS adds."""
        with _zip_errors(self.path), zipfile.ZipFile(self.path) as archive:
            names = [name for name in archive.namelist() if name[-1:] not in "/" and PurePath(name).name[:1] != "."]
        if len(names) > _MAX_MEMBERS:
            raise InputError(f"{self} holds more than {_MAX_MEMBERS:,} files. Unpack the one with the vectors.")
        return [Content(self.path, name) for name in names]

    def _decompress(self, stream: IO[bytes], kind: str) -> IO[bytes]:
        from smart_open.compression import compression_wrapper

        try:
            return compression_wrapper(stream, "rb", compression=f".{kind}")
        except ImportError as error:
            raise InputError(f"Unpack {self} first, or run: pip install 'smart_open[{kind}]'") from error


def _peek(stream: IO[bytes]) -> Kind:
    return detect(stream.peek(16)[:16])  # type: ignore[attr-defined]


@contextlib.contextmanager
def _zip_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (*_ZIP_ERRORS, OSError) as error:
        if isinstance(error, OSError) and error.errno != errno.EINVAL:  # that one is a seek to a damaged offset
            raise
        raise InputError(f"{path} cannot be unzipped ({error}). Fetch it again, or unpack it first.") from error
