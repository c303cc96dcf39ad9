"""One fixed vector per word: what most embedders return."""

import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wordbench.corpus.tokenizer import Tokenizer, fold_case
from wordbench.embedding.base import Embedding, Matrix
from wordbench.embedding.word_index import WordIndex


class WordVectors(Embedding):
    """Words, most frequent first, and a dense or sparse matrix with a row for each.

    A word is looked up as written, then as its most frequent variant in case or Unicode form.
    """

    vocabulary: Sequence[str]

    def __init__(
        self,
        vocabulary: Sequence[str],
        matrix: Matrix,
        tokenizer: Tokenizer = Embedding.tokenizer,
        losses: Sequence[float] = (),
    ) -> None:
        if hasattr(matrix, "tocsr"):
            from scipy import sparse

            matrix = sparse.csr_array(matrix, dtype=np.float32)
        else:
            matrix = np.ascontiguousarray(matrix, np.float32)
        if matrix.ndim != 2 or matrix.shape[0] != len(vocabulary):
            raise ValueError(f"{len(vocabulary):,} words need a matrix with as many rows, not shape {matrix.shape}.")
        self.vocabulary, self.matrix, self.tokenizer = vocabulary, matrix, tokenizer
        self.losses = tuple(map(float, losses))

    @property
    def nbytes(self) -> int:
        matrix = self.matrix
        arrays = [matrix] if isinstance(matrix, np.ndarray) else [matrix.data, matrix.indices, matrix.indptr]
        return sum(array.nbytes for array in arrays)

    @staticmethod
    def fold(word: str) -> str:
        """The form that a word shares with its variants."""
        return fold_case(word)

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """Each word's row, or -1."""
        return np.array([self._row(word) for word in words], np.int64)

    def variant_rows(self, word: str) -> list[int]:
        """The rows of the word and all its variants, most frequent first."""
        return self._index.variant_rows(word)

    def embed_words(self, words: Sequence[str]) -> Matrix:
        rows = self.rows(words)
        known = rows >= 0
        if isinstance(self.matrix, np.ndarray):
            vectors = np.zeros((len(rows), self.matrix.shape[1]), np.float32)
            vectors[known] = self.matrix[rows[known]]
            return vectors
        found = self.matrix[rows[known]]
        starts = found.indptr[np.concatenate([[0], np.cumsum(known)])]
        return type(found)((found.data, found.indices, starts), (len(rows), found.shape[1]))

    def _row(self, word: str) -> int:
        if (row := self._index.row(word)) >= 0 or (row := self._index.row(unicodedata.normalize("NFC", word))) >= 0:
            return row
        return next(iter(self.variant_rows(word)), -1)

    @cached_property
    def _index(self) -> WordIndex:
        return WordIndex(self.vocabulary, self.fold)
