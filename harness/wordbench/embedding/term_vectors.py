"""Both sides of a weighted term-document matrix."""

from collections.abc import Sequence

import numpy as np

from wordbench.corpus.tokenizer import Tokenizer
from wordbench.embedding.base import Matrix
from wordbench.embedding.word_vectors import WordVectors


class TermVectors(WordVectors):
    """A word's vector is its row of a term-document matrix, and a text's vector is the column that it would have."""

    def __init__(
        self, vocabulary: Sequence[str], counts: Matrix, tokenizer: Tokenizer, weights: np.ndarray, log_counts: bool
    ) -> None:
        """A cell is the term's count, or log10(count + 1), times the term's weight."""
        self.counts, self.weights, self.log_counts = counts, np.asarray(weights, np.float32), log_counts
        cells = self._weigh(counts.data, np.repeat(self.weights, np.diff(counts.indptr)))
        super().__init__(vocabulary, type(counts)((cells, counts.indices, counts.indptr), counts.shape), tokenizer)

    def embed_texts(self, texts: Sequence[str]) -> Matrix:
        from scipy import sparse

        words, bags = self.count_tokens(texts)
        rows = self.rows(words)
        known = np.flatnonzero(rows >= 0).astype(np.int32)
        ones, shape = np.ones(len(known), np.float32), (len(words), len(self.vocabulary))
        columns = bags @ sparse.csr_array((ones, (known, rows[known].astype(np.int32))), shape)
        columns.sort_indices()
        columns.data = self._weigh(columns.data, self.weights[columns.indices])
        columns.eliminate_zeros()
        return columns

    def _weigh(self, counts: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return (np.log10(counts + 1) if self.log_counts else counts) * weights
