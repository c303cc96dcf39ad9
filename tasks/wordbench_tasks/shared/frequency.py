"""How frequent a word is, as far as an embedding tells."""

from collections.abc import Sequence

import numpy as np

from wordbench import Embedding, WordVectors


def frequency_ranks(embedding: Embedding, words: Sequence[str]) -> np.ndarray | None:
    """Each word's place in the vocabulary, from 0; infinity if it is not there. None if there is no vocabulary."""
    if embedding.vocabulary is None:
        return None
    if not isinstance(embedding, WordVectors):
        embedding = WordVectors(embedding.vocabulary, np.empty((len(embedding.vocabulary), 0)))
    rows = embedding.rows(words)
    return np.where(rows < 0, np.inf, rows)
