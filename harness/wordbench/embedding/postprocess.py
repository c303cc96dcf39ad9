"""Truncation, centring and removal of the top principal components, for any dense embedding."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wordbench.core.arrays import release_pages
from wordbench.core.errors import InputError
from wordbench.core.plugin import Plugin, parameter
from wordbench.embedding.base import Embedding, Matrix
from wordbench.embedding.store import can_store
from wordbench.embedding.subword_vectors import SubwordVectors
from wordbench.embedding.word_vectors import WordVectors

_BLOCK_CELLS = 1 << 22


@dataclass(frozen=True)
class Postprocess(Plugin):
    """v → (v − μ)(I − UUᵀ) on the first `truncate` dimensions, where U holds the top principal components.

    Unknown words play no part in μ or U, and stay unknown.
    """

    center: bool = parameter(False, "subtract the mean vector")
    remove_top: int = parameter(0, "centre, then remove this many principal components", minimum=0)
    truncate: int = parameter(0, "keep only this many leading dimensions; 0 keeps all", minimum=0)

    def apply(self, embedding: Embedding, words: Sequence[str] | None = None) -> Embedding:
        """`words` stands in for the vocabulary of an embedding that has none."""
        if not (self.center or self.remove_top or self.truncate):
            return embedding
        if not (isinstance(embedding, WordVectors) and can_store(embedding)):
            return _Transformed(embedding, self._fit(embedding.embed_words(self._sample(embedding, words))))
        transform = self._fit(embedding.matrix)
        matrix = _keeping_zeros(transform, embedding.matrix)
        if isinstance(embedding, SubwordVectors):  # the map is affine, so it commutes with the mean of n-grams
            ngrams = _keeping_zeros(transform, embedding.ngrams)
            lengths = embedding.min_n, embedding.max_n
            return SubwordVectors(embedding.vocabulary, matrix, ngrams, *lengths, embedding.tokenizer, embedding.losses)
        return WordVectors(embedding.vocabulary, matrix, embedding.tokenizer, embedding.losses)

    def _sample(self, embedding: Embedding, words: Sequence[str] | None) -> Sequence[str]:
        if not (self.center or self.remove_top):
            return ["a"]  # only the width is needed
        if sample := embedding.vocabulary or words:
            return sample
        raise InputError("This embedding has no vocabulary to centre on. Give it a word list with --words.")

    def _fit(self, matrix: Matrix) -> Callable[[np.ndarray], np.ndarray]:
        if not isinstance(matrix, np.ndarray):
            raise InputError("center, remove_top and truncate need dense vectors, and these are sparse. Use ppmi-svd.")
        width = self.truncate or matrix.shape[1]
        if width > matrix.shape[1]:
            raise InputError(f"truncate={width} is more than the {matrix.shape[1]} dimensions of these vectors.")
        if self.remove_top >= width:
            raise InputError(f"remove_top={self.remove_top} would leave none of the {width} dimensions. Lower it.")
        if not (self.center or self.remove_top):
            return lambda rows: rows[:, :width]
        mean = known_mean(matrix[:, :width])
        top = principal_axes(matrix[:, :width], mean)[1][:, : self.remove_top] if self.remove_top else None

        def transform(rows: np.ndarray) -> np.ndarray:
            centred = rows[:, :width] - mean
            return centred if top is None else centred - centred @ top @ top.T

        return transform


def blocks(matrix: np.ndarray) -> Iterator[np.ndarray]:
    """A matrix some rows at a time, so that a mapped one is never resident as a whole."""
    step = max(_BLOCK_CELLS // max(matrix.shape[1], 1), 1)
    for start in range(0, max(len(matrix), 1), step):
        yield matrix[start : start + step]
        release_pages(matrix)


def known_mean(matrix: np.ndarray) -> np.ndarray:
    """The mean of the rows that are not zero."""
    total, known = np.zeros(matrix.shape[1]), 0
    for block in blocks(matrix):
        total += block.sum(axis=0, dtype=np.float64)
        known += int(block.any(axis=1).sum())
    return total / max(known, 1)


def principal_axes(matrix: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The scatter of the known rows along each principal axis, largest first, and the axes as columns."""
    scatter = np.zeros((matrix.shape[1], matrix.shape[1]))
    for block in blocks(matrix):
        centred = block[block.any(axis=1)] - mean
        scatter += centred.T @ centred
    spreads, axes = np.linalg.eigh(scatter)
    return spreads[::-1], axes[:, ::-1]


def _keeping_zeros(transform: Callable[[np.ndarray], np.ndarray], matrix: np.ndarray) -> np.ndarray:
    result = np.empty((len(matrix), transform(matrix[:0]).shape[1]), np.float32)
    start = 0
    for block in blocks(matrix):
        result[start : start + len(block)] = np.where(block.any(axis=1, keepdims=True), transform(block), 0)
        start += len(block)
    return result


class _Transformed(Embedding):
    def __init__(self, source: Embedding, transform: Callable[[np.ndarray], np.ndarray]) -> None:
        self._source, self._transform = source, transform
        self.vocabulary, self.tokenizer, self.losses = source.vocabulary, source.tokenizer, source.losses

    def embed_words(self, words: Sequence[str]) -> Matrix:
        return _keeping_zeros(self._transform, self._source.embed_words(words))

    def embed_texts(self, texts: Sequence[str]) -> Matrix:
        return _keeping_zeros(self._transform, self._source.embed_texts(texts))
