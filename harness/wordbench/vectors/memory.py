"""Vectors that are already in memory."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from wordbench.core.errors import InputError
from wordbench.embedding.subword_vectors import SubwordVectors
from wordbench.embedding.word_vectors import WordVectors
from wordbench.vectors.collector import Collector, check_finite, notices, quoted

_SOURCE = "The vectors given"


def as_embedding(vectors: Any) -> WordVectors | None:
    """An embedding from a dict, a (words, array) pair, a DataFrame indexed by word, or a gensim model or its vectors.

    Anything else gives None.
    """
    vectors = getattr(vectors, "wv", vectors)
    if hasattr(vectors, "index_to_key") and hasattr(vectors, "vectors"):
        return _from_gensim(vectors)
    if isinstance(vectors, Mapping):
        return _checked(list(vectors), list(vectors.values()))
    if hasattr(vectors, "columns") and hasattr(vectors, "to_numpy") and hasattr(vectors, "index"):
        return _checked(list(vectors.index), vectors.to_numpy())
    if isinstance(vectors, np.ndarray):
        raise InputError("An array needs its words. Give the pair (words, array).")
    if isinstance(vectors, tuple) and len(vectors) == 2 and _is_matrix(vectors[1]) and not isinstance(vectors[0], str):
        return _checked(list(vectors[0]), vectors[1])
    return None


def _is_matrix(value: Any) -> bool:
    return hasattr(value, "shape") or isinstance(value, list)


def _from_gensim(vectors: Any) -> WordVectors:
    rows = [row for row, key in enumerate(vectors.index_to_key) if key is not None]  # None marks an unused row
    matrix = vectors.vectors if len(rows) == len(vectors.vectors) else vectors.vectors[rows]
    plain = _checked([vectors.index_to_key[row] for row in rows], matrix)
    if not getattr(vectors, "bucket", 0):
        return plain
    if not np.isfinite(vectors.vectors_ngrams).all():
        raise InputError(f"{_SOURCE}: the vectors of the n-grams hold NaN or infinity. Train them again.")
    return SubwordVectors(plain.vocabulary, plain.matrix, vectors.vectors_ngrams, vectors.min_n, vectors.max_n)


def _checked(keys: list[Any], rows: Any) -> WordVectors:
    kept: list[np.ndarray] = []
    collector = Collector(_SOURCE, kept.append)
    words = [collector.decode([key])[0] if isinstance(key, bytes) else str(key) for key in keys]
    if (count := rows.shape[0] if hasattr(rows, "shape") and rows.shape else len(rows)) != len(words) or not count:
        raise InputError(f"{_SOURCE} have {len(words):,} words and {count:,} rows. Give one row for each word.")
    if hasattr(rows, "tocsr"):
        sparse = WordVectors(words, rows)
        check_sparse(_SOURCE, sparse)
        return sparse
    collector.add(words, _dense(words, rows))
    for notice in notices(_SOURCE, collector.counts, collector.examples):
        logging.getLogger("wordbench").warning(notice)
    return WordVectors(collector.vocabulary(), kept[0])


def check_sparse(source: object, vectors: WordVectors) -> None:
    for cell in np.flatnonzero(~np.isfinite(vectors.matrix.data))[:1]:
        row = int(np.searchsorted(vectors.matrix.indptr, cell, "right")) - 1
        check_finite(source, [vectors.vocabulary[row]], vectors.matrix.data[None, cell : cell + 1])


def _dense(words: Sequence[str], rows: Any) -> np.ndarray:
    if isinstance(rows, list):
        first = np.shape(rows[0])
        for word, row in zip(words, rows, strict=True):
            if np.shape(row) != first:
                raise InputError(f"{_SOURCE}: {quoted(word)} has the shape {np.shape(row)}, and the first has {first}.")
    matrix = np.asarray(rows)
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
        raise InputError(f"{_SOURCE} are {matrix.dtype} in the shape {matrix.shape}. Give a row of numbers per word.")
    return matrix
