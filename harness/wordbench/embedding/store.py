"""Embeddings as named arrays: how the cache keeps them, and what a `.wbv` file holds.

Every embedding has `words`. A dense one has `matrix`, and `ngrams` if it knows subwords. A sparse one has the CSR
arrays `data`, `indices` and `starts`, and `weights` if they are the counts of a term-document matrix.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wordbench.core.arrays import Arrays, ArrayWriter, DamagedFileError, pack_words, unpack_words
from wordbench.corpus.tokenizer import Tokenizer
from wordbench.embedding.base import Embedding, Matrix
from wordbench.embedding.subword_vectors import SubwordVectors
from wordbench.embedding.term_vectors import TermVectors
from wordbench.embedding.word_vectors import WordVectors

FORMAT = 1


def can_store(embedding: Embedding) -> bool:
    """Whether `read_embedding` would give back the same behaviour. A plugin's own subclass may have any."""
    return type(embedding) in (WordVectors, TermVectors, SubwordVectors)


def write_embedding(writer: ArrayWriter, embedding: WordVectors) -> None:
    details: dict[str, Any] = {}
    matrix = embedding.counts if isinstance(embedding, TermVectors) else embedding.matrix
    if isinstance(embedding, SubwordVectors):
        writer.append("ngrams", embedding.ngrams)
        details |= {"min_n": embedding.min_n, "max_n": embedding.max_n}
    if isinstance(matrix, np.ndarray):
        writer.append("matrix", matrix)
    else:
        writer.append("data", matrix.data)
        writer.append("indices", matrix.indices)
        writer.append("starts", matrix.indptr)
        details["columns"] = int(matrix.shape[1])
    if isinstance(embedding, TermVectors):
        writer.append("weights", embedding.weights)
        details["log_counts"] = bool(embedding.log_counts)
    write_description(writer, embedding.vocabulary, embedding.tokenizer, embedding.losses, **details)


def write_description(
    writer: ArrayWriter,
    vocabulary: Sequence[str],
    tokenizer: Tokenizer = Embedding.tokenizer,
    losses: Sequence[float] = (),
    **details: Any,
) -> None:
    """All but the numbers, for a caller that has streamed those itself."""
    writer.append("words", pack_words(map(str, vocabulary)))
    writer.meta["embedding"] = {"format": FORMAT, "tokenizer": tokenizer.parameters, "losses": list(losses), **details}


def read_embedding(entry: Arrays) -> WordVectors:
    """The stored embedding, its numbers still mapped from the file."""
    try:
        version = entry.meta["embedding"]["format"]
        if version <= FORMAT:
            return _read(entry, entry.meta["embedding"])
    except (ValueError, TypeError, KeyError, AttributeError, IndexError, OverflowError) as error:
        raise DamagedFileError(f"{entry.path} does not hold a valid embedding ({error}). Write it again.") from error
    raise DamagedFileError(f"{entry.path} has format {version}, from a newer wordbench. Upgrade wordbench to open it.")


def _read(entry: Arrays, about: dict[str, Any]) -> WordVectors:
    if any(array.dtype.kind not in "iuf" for array in entry.arrays.values()):
        raise ValueError("an array does not hold numbers")
    words, tokenizer, losses = unpack_words(entry["words"]), Tokenizer.create(about["tokenizer"]), about["losses"]
    if "ngrams" in entry.arrays:
        lengths = about["min_n"], about["max_n"]
        return SubwordVectors(words, entry["matrix"], entry["ngrams"], *lengths, tokenizer, losses)
    if "matrix" in entry.arrays:
        return WordVectors(words, entry["matrix"], tokenizer, losses)
    matrix = _sparse(entry, (len(words), about["columns"]))
    if "weights" in entry.arrays:
        return TermVectors(words, matrix, tokenizer, entry["weights"].reshape(len(words)), bool(about["log_counts"]))
    return WordVectors(words, matrix, tokenizer, losses)


def _sparse(entry: Arrays, shape: tuple[int, int]) -> Matrix:
    from scipy import sparse

    indices, starts = entry["indices"], entry["starts"]
    if indices.dtype.kind != "i" or starts.dtype.kind != "i":
        raise ValueError("the sparse indices are not integers")
    # SciPy's own routines trust their indices, and would read or write outside the arrays.
    if starts[-1] != len(indices) or (starts[1:] < starts[:-1]).any():
        raise ValueError("the sparse rows are out of order")
    if len(indices) and not 0 <= indices.min() <= indices.max() < shape[1]:
        raise ValueError("a sparse index is out of range")
    matrix = sparse.csr_array((entry["data"], indices, starts), shape)
    if not matrix.has_canonical_format:  # SciPy would sort the read-only arrays in place
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix
