"""Nearest words, for looking at an embedding."""

import difflib
from collections.abc import Iterable, Sequence

import numpy as np

from wordbench.core.errors import InputError
from wordbench.embedding.base import Embedding, Matrix
from wordbench.embedding.geometry import dense, row_norms, unit_rows
from wordbench.embedding.postprocess import blocks
from wordbench.embedding.word_vectors import WordVectors
from wordbench.vectors.collector import quoted

_SUGGEST_FROM = 30_000


def known_vectors(embedding: Embedding, words: Sequence[str]) -> Matrix:
    """The words' unit vectors. An unknown word is an error."""
    vectors = embedding.embed_words(words)
    for index in np.flatnonzero(row_norms(vectors) == 0).tolist():
        word = words[index]
        close = difflib.get_close_matches(word, (embedding.vocabulary or [])[:_SUGGEST_FROM], n=1)
        cure = f"Did you mean {quoted(close[0])}?" if close and close[0] != word else "Try another word."
        raise InputError(f"These vectors do not know {quoted(word)}. {cure}")
    return unit_rows(vectors)


def cosines(candidates: WordVectors, queries: Matrix) -> np.ndarray:
    """Unit queries × candidates. A candidate with a zero row gets NaN, so that `best` passes over it."""
    matrix = candidates.matrix
    columns = []
    for block in blocks(matrix) if isinstance(matrix, np.ndarray) else [matrix]:
        norms = row_norms(block)
        columns.append(dense(block @ queries.T).T / np.where(norms > 0, norms, np.nan).astype(np.float32))
    return np.concatenate(columns, axis=1)


def best(scores: np.ndarray, count: int, leave_out: Iterable[int]) -> np.ndarray:
    """The rows with the highest scores. The lowest row wins a tie."""
    eligible = ~np.isnan(scores)
    eligible[[row for row in leave_out if row >= 0]] = False
    rows = np.flatnonzero(eligible)
    if len(rows) > count:
        rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]
