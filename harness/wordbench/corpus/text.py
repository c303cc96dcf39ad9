"""Where a corpus's text comes from. Every source gives UTF-8 bytes with one document to a line."""

import codecs
import csv
import io
import itertools
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
import xxhash

from wordbench.core.arrays import ArrayWriter
from wordbench.core.cache import Cache
from wordbench.core.errors import InputError
from wordbench.core.files import digest, digest_files, open_input

BLOCK = 1 << 22
_COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
_SEPARATORS = ",\t;|"
_HEADER_LINES = 20


class Text(ABC):
    name: str
    prepared = False  # already cut into tokens

    @abstractmethod
    def digest(self) -> str: ...

    @abstractmethod
    def blocks(self) -> Iterator[bytes]: ...

    def explain_bad_bytes(self) -> None:
        """Raise the error that says where the text stops being UTF-8. Slow, so it is called only on failure."""


def as_line(document: str) -> bytes:
    return document.replace("\n", " ").replace("\r", " ").replace("\0", " ").encode(errors="replace") + b"\n"


class Documents(Text):
    """A Python iterable of strings or of token lists. It is read once, here, so a generator serves every epoch."""

    name = "documents"

    def __init__(self, documents: Iterable[Any]) -> None:
        import secrets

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
        if column and all(_suffix(file) not in _READERS for file in self._paths):
            raise InputError(f"{path} has no columns. --column applies to .csv, .tsv and .jsonl files.")
        try:
            codecs.lookup(encoding or "utf-8")
        except LookupError:
            raise InputError(f"Unknown encoding {encoding!r}. Try one such as cp1252 or gb18030.") from None

    def digest(self) -> str:
        suffixes = sorted({_suffix(path) for path in self._paths} & _READERS.keys())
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
            if reader := _READERS.get(_suffix(path)):
                yield from map(as_line, reader(text, path, self._column))
            elif encoding == "utf-8":
                yield from iter(lambda: file.read(BLOCK), b"")
            else:
                yield from iter(lambda: text.read(BLOCK).encode(), b"")


def _suffix(path: Path) -> str:
    stem, suffix = os.path.splitext(path.name.lower())  # noqa: PTH122
    return Path(stem).suffix if suffix in _COMPRESSED else suffix


def _no_column(path: Path, place: str, column: str | None, names: Iterable[str]) -> InputError:
    return InputError(
        f"{path}, {place}: there is no text in a column called {column or 'text'!r}, only {', '.join(names):.200}. "
        "Name the column that holds the text with --column."
    )


def _csv_column(text: IO[str], path: Path, column: str | None) -> Iterator[str]:
    csv.field_size_limit(2**31 - 1)
    wanted, head = (column or "text").casefold(), list(itertools.islice(text, _HEADER_LINES))
    for skipped, line in enumerate(head, 1):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            names = [name.strip().casefold() for name in next(csv.reader([line], delimiter=separator), [])]
            if wanted not in names:
                continue
            rows, index = csv.reader(itertools.chain(head[skipped:], text), delimiter=separator), names.index(wanted)
            if separator == "\t":
                rows = _tab_separated(itertools.chain(head[skipped:], text))  # type: ignore[assignment]
            for row in rows:
                # Unquoted separators inside the last column are part of its text.
                yield separator.join(row[index:] if index == len(names) - 1 else row[index : index + 1])
            return
    if any(line.strip() for line in head):
        raise _no_column(path, "header", column, [next(line.strip() for line in head if line.strip())])


def _tab_separated(lines: Iterator[str]) -> Iterator[list[str]]:
    """Rows with no quoting, since a stray quotation mark in TSV would swallow the rows after it."""
    return (line.rstrip("\r\n").split("\t") for line in lines)


def _json_column(text: IO[str], path: Path, column: str | None) -> Iterator[str]:
    wanted = (column or "text").casefold()
    for number, line in enumerate(text, 1):
        if not line.strip():
            continue
        try:
            row = msgspec.json.decode(line, type=dict[str, Any])
        except msgspec.DecodeError as error:
            raise InputError(f"{path}, line {number}: {error}. Each line must be one JSON object.") from None
        value = next((value for name, value in row.items() if name.casefold() == wanted), ...)
        if not isinstance(value, str | None):
            raise _no_column(path, f"line {number}", column, row)
        yield value or ""


_READERS = {".csv": _csv_column, ".tsv": _csv_column, ".jsonl": _json_column, ".ndjson": _json_column}
