"""Saving vectors. A key that a format cannot hold is refused, never changed."""

import contextlib
import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from wordbench.core.arrays import ArrayWriter
from wordbench.core.errors import InputError, unknown_name
from wordbench.core.files import atomic_write
from wordbench.core.limits import MAX_TOKEN_BYTES
from wordbench.embedding.base import Embedding
from wordbench.embedding.postprocess import blocks
from wordbench.embedding.store import can_store, write_embedding
from wordbench.embedding.subword_vectors import SubwordVectors
from wordbench.embedding.word_vectors import WordVectors
from wordbench.vectors.collector import check_dimensions, check_finite, quoted
from wordbench.vectors.containers import COMPRESSIONS
from wordbench.vectors.detect import HEAD_BYTES, detect
from wordbench.vectors.memory import as_embedding, check_sparse
from wordbench.vectors.word_lists import split_words

SUFFIXES = {".vec": "word2vec", ".bin": "word2vec-binary", ".txt": "glove", ".tsv": "projector", ".wbv": "wbv"}
_COMPRESSED = (".gz", ".bz2", ".xz")
_SURROGATE = "\ud800-\udfff"
_UNFIT = {
    "word2vec": rf"\A\Z|[ \t\n{_SURROGATE}]",
    "glove": rf"\A\Z|[ \t\n{_SURROGATE}]",
    "word2vec-binary": rf"\A\Z|[ \n{_SURROGATE}]",
    "projector": rf"\A\s*\Z|\A[ \ufeff]| \Z|[\t\n\r{_SURROGATE}]",
    "wbv": rf"[{_SURROGATE}]",
}


def output_format(path: str | os.PathLike[str], format: str | None = None) -> str:
    """The format that `path` will be written in: `format`, or else the one that its suffix stands for."""
    path = Path(path)
    compressed = path.suffix.lower() in _COMPRESSED
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file to write, such as {path / 'vectors.vec'}.")
    if format is not None and format.lower() not in SUFFIXES.values():
        raise unknown_name("vector format", format, SUFFIXES.values())
    chosen = format.lower() if format else SUFFIXES.get(Path(path.stem if compressed else path).suffix.lower())
    if chosen is None:
        choices = ", ".join(f"{suffix} ({name})" for suffix, name in SUFFIXES.items())
        raise InputError(f"Cannot tell a format from the name {path}. End it with {choices}.")
    if compressed and chosen in ("wbv", "projector"):
        raise InputError(f"The format {chosen} is not written compressed. Leave {path.suffix} out.")
    return chosen


def save_vectors(embedding: Any, path: str | os.PathLike[str], format: str | None = None) -> None:
    """Write an embedding, or anything that `as_embedding` takes, whole or not at all."""
    path, format = Path(path), output_format(path, format)
    vectors = _word_vectors(embedding)
    _check(vectors, path, format)
    with atomic_write(path) as file:
        if format == "wbv":
            writer = ArrayWriter(file, str(path.parent))
            write_embedding(writer, vectors)
            writer.finish()
        elif format == "projector":
            _write_projector(file, vectors, path)
        else:
            with _compressing(file, path) as stream:
                _write_rows(stream, vectors, path, format)
    if isinstance(vectors, SubwordVectors) and format != "wbv":
        logging.getLogger("wordbench").warning(f"{path} holds whole words only. A .wbv file keeps the subwords too.")


def _word_vectors(embedding: Any) -> WordVectors:
    vectors = embedding if isinstance(embedding, Embedding) else as_embedding(embedding)
    if vectors is None:
        raise InputError(f"Cannot save a {type(embedding).__name__}. Give an embedding, a dict or (words, array).")
    if isinstance(vectors, WordVectors) and can_store(vectors):
        return vectors
    if vectors.vocabulary is None:
        raise InputError("This embedding has no vocabulary to save. Give it a word list with --words.")
    return WordVectors(vectors.vocabulary, vectors.embed_words(vectors.vocabulary), vectors.tokenizer, vectors.losses)


def _check(vectors: WordVectors, path: Path, format: str) -> None:
    source = f"Cannot write {path}"
    if isinstance(vectors.matrix, np.ndarray):
        check_dimensions(f"{source}: it", vectors.matrix.shape[1])
        for words, block in _batches(vectors):
            check_finite(source, words, block)
    elif format == "wbv":
        check_sparse(source, vectors)
    else:
        raise InputError(f"{source}: these vectors are sparse, and the format {format} is dense. Save them as .wbv.")
    if not len(vectors.vocabulary):
        raise InputError(f"{source}: there are no vectors.")
    unfit = re.compile(_UNFIT[format])
    longest = np.inf if format == "wbv" else MAX_TOKEN_BYTES
    for word in vectors.vocabulary:
        if unfit.search(word) or len(word) > longest:
            raise _refusal(path, format, word)


def _refusal(path: Path, format: str, word: str) -> InputError:
    cure = "Rename it" if re.search(_UNFIT["wbv"], word) else "Save as .wbv, which holds any key"
    return InputError(f"Cannot write {path}: the format {format} cannot hold the key {quoted(word)}. {cure}.")


def _batches(vectors: WordVectors) -> Iterator[tuple[Sequence[str], np.ndarray]]:
    start = 0
    for block in blocks(vectors.matrix):
        yield vectors.vocabulary[start : start + len(block)], block
        start += len(block)


def _compressing(file: IO[bytes], path: Path) -> contextlib.AbstractContextManager[Any]:
    import bz2
    import gzip
    import lzma

    match path.suffix.lower():  # smart_open would close the file before it is synced
        case ".gz":
            return gzip.GzipFile("", "wb", 6, file, mtime=0)
        case ".bz2":
            return bz2.BZ2File(file, "wb")
        case ".xz":
            return lzma.LZMAFile(file, "wb")
    return contextlib.nullcontext(file)


def _decimals(block: np.ndarray, separator: str) -> list[bytes]:
    """Each row as the shortest decimals that read back as the same float32s."""
    import pyarrow
    from pyarrow import compute

    starts = np.arange(0, block.size + 1, block.shape[1], dtype=np.int32)
    cells = pyarrow.array(block.ravel()).cast(pyarrow.string())
    rows = compute.binary_join(pyarrow.ListArray.from_arrays(starts, cells), separator).cast(pyarrow.binary())
    first, *others = rows.to_pylist()
    # A point in the first number, which could otherwise pass for a word or for part of a header.
    return [re.sub(rb"\A(-?\d+)(?=[ \t]|\Z)", rb"\1.0", first), *others]


def _write_rows(file: IO[bytes], vectors: WordVectors, path: Path, format: str) -> None:
    header = b"" if format == "glove" else b"%d %d\n" % vectors.matrix.shape
    for number, (words, block) in enumerate(_batches(vectors)):
        rows = map(np.ndarray.tobytes, block.astype("<f4")) if format == "word2vec-binary" else _decimals(block, " ")
        data = b"".join(b"%b %b\n" % (word.encode(), row) for word, row in zip(words, rows, strict=True))
        if number == 0:
            data = header + data
            # With no header, the first word could pass for a byte-order mark, a number or another format's mark.
            if format == "glove" and (data.startswith(b"\xef\xbb\xbf") or detect(data[:HEAD_BYTES]) != format):
                raise _refusal(path, format, words[0])
        file.write(data)


def _write_projector(file: IO[bytes], vectors: WordVectors, path: Path) -> None:
    """TensorBoard's projector takes the numbers in one file and the words in another."""
    words = [word.encode() for word in vectors.vocabulary]
    metadata = b"\n".join(words) + b"\n"
    if split_words(metadata) != words or detect(metadata[:HEAD_BYTES]) in (*COMPRESSIONS, "parquet"):
        raise _refusal(path, "projector", vectors.vocabulary[0])
    for _, block in _batches(vectors):
        file.write(b"\n".join(_decimals(block, "\t")) + b"\n")
    file.flush()  # a full disk is found before the old words are replaced
    with atomic_write(path.with_name(f"{path.stem}_metadata.tsv")) as beside:
        beside.write(metadata)
