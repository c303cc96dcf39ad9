"""Where a corpus's text comes from. Every source gives UTF-8 bytes with one document to a line."""

import codecs
import io
import itertools
import os
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import numpy as np
import xxhash

from wordbench.core.arrays import ArrayWriter
from wordbench.core.cache import Cache
from wordbench.core.errors import InputError
from wordbench.core.files import COMPRESSED, digest, digest_files, open_input
from wordbench.corpus.columns import READERS

BLOCK = 1 << 20


class Text(ABC):
    name: str
    prepared = False  # already cut into tokens

    @abstractmethod
    def digest(self) -> str: ...

    @abstractmethod
    def blocks(self) -> Iterator[bytes]: ...

    def explain_bad_bytes(self) -> None:  # noqa: B027  # only files can hold any
        """Raise the error that says where the text stops being UTF-8. Slow, so it is called only on failure."""


def as_line(document: str) -> bytes:
    return document.replace("\n", " ").replace("\r", " ").replace("\0", " ").encode(errors="replace") + b"\n"


class Documents(Text):
    """A Python iterable of strings or of token lists. It is read once, here, so a generator serves every epoch."""

    name = "documents"

    def __init__(self, documents: Iterable[Any]) -> None:
        cache, hasher, scratch = Cache(), xxhash.xxh3_128(), secrets.token_hex(16)

        def spool(writer: ArrayWriter) -> None:
            lines = itertools.starmap(self._line, enumerate(documents, 1))
            writer.append("text", np.empty(0, np.uint8))
            while block := b"".join(itertools.islice(lines, 1000)):
                hasher.update(block)
                writer.append("text", np.frombuffer(block, np.uint8))

        self._bytes = cache.obtain("texts", scratch, spool)["text"]
        cache.discard("texts", scratch)  # the mapping outlives the file's name
        self._digest = hasher.hexdigest()

    def _line(self, number: int, document: Any) -> bytes:
        if isinstance(document, str):
            return as_line(document)
        self.prepared = True
        try:
            return as_line(" ".join([token.replace(" ", "_") for token in document]))
        except (TypeError, AttributeError):
            raise InputError(
                f"Document {number} is {document!r:.40}. Give each document as a string or a list of strings."
            ) from None

    def digest(self) -> str:
        return self._digest

    def blocks(self) -> Iterator[bytes]:
        return (self._bytes[start : start + BLOCK].tobytes() for start in range(0, len(self._bytes), BLOCK))


class Files(Text):
    """A file or a folder of them: plain text, or one column of CSV or JSON Lines. Any may be compressed."""

    def __init__(self, path: Path, column: str | None, encoding: str | None) -> None:
        self.name, self._column, self._encoding = path.absolute().name, column, encoding
        if path.is_dir():
            found = (file for file in path.rglob("*") if file.is_file())
            self._paths = sorted(f for f in found if not any(p.startswith(".") for p in f.relative_to(path).parts))
        elif path.is_file():
            self._paths = [path]
        else:
            raise InputError(f"There is no corpus at {path}. Give a text file, a folder, 'sample' or 'text8'.")
        if column and all(_suffix(file) not in READERS for file in self._paths):
            raise InputError(f"{path} has no columns. --column applies to .csv, .tsv and .jsonl files.")
        try:
            codecs.lookup(encoding or "utf-8")
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}. Try one such as cp1252 or gb18030.") from None

    def digest(self) -> str:
        suffixes = sorted({_suffix(path) for path in self._paths} & READERS.keys())
        return digest(digest_files(self._paths), self._column, self._encoding, suffixes)

    def blocks(self) -> Iterator[bytes]:
        for path in self._paths:
            try:
                for block in self._read(path):
                    if b"\0" in block:
                        raise InputError(f"{path} is binary, not text. Give a text file, or a .gz, .bz2 or .xz of one.")
                    yield block
            except UnicodeError:
                self.explain_bad_bytes()
                raise
            yield b"\n"

    def explain_bad_bytes(self) -> None:
        for path in self._paths:
            file, encoding = self._open(path)
            with io.TextIOWrapper(file, encoding, errors="replace") as lines:
                for number, line in enumerate(lines, 1):
                    if "\ufffd" in line:
                        raise InputError(
                            f"{path}, line {number}: this is not {encoding} text. If the file is text, save it as "
                            "UTF-8 or name its encoding, as in --encoding cp1252."
                        ) from None

    def _open(self, path: Path) -> tuple[IO[bytes], str]:
        """The file after its byte-order mark, and its encoding."""
        from charset_normalizer.utils import identify_sig_or_bom

        file: Any = open_input(path)
        marked, mark = identify_sig_or_bom(file.peek(4)[:4])
        if marked == "utf_8":
            file.read(len(mark))
        return file, codecs.lookup(marked or self._encoding or "utf-8").name

    def _read(self, path: Path) -> Iterator[bytes]:
        file, encoding = self._open(path)
        with io.TextIOWrapper(file, encoding, newline="") as text:
            if reader := READERS.get(_suffix(path)):
                yield from map(as_line, reader(text, path, self._column))
            elif encoding == "utf-8":
                yield from iter(lambda: file.read(BLOCK), b"")
            else:
                yield from iter(lambda: text.read(BLOCK).encode(), b"")


def _suffix(path: Path) -> str:
    stem, suffix = os.path.splitext(path.name.lower())  # noqa: PTH122
    return Path(stem).suffix if suffix in COMPRESSED else suffix
