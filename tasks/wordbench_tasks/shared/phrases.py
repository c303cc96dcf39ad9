"""The one rule for entries of several words, such as `new york` and `New_York`."""

import re
from collections.abc import Sequence

import numpy as np

from wordbench import Embedding, Matrix, row_norms

_GAP = re.compile("[ _]+")


def embed_entries(embedding: Embedding, entries: Sequence[str]) -> Matrix:
    """A row for each word or phrase; zero where it is unknown.

    A phrase is looked up as written, then joined by underscores, then by spaces. Failing that it is the mean of its
    words, if all of them are known. A model with no vocabulary gets the phrase with spaces.
    """
    phrases = {entry: words for entry in entries if len(words := _GAP.split(entry)) > 1 and all(words)}
    if not phrases or embedding.vocabulary is None:
        return embedding.embed_words([" ".join(phrases[entry]) if entry in phrases else entry for entry in entries])
    from scipy import sparse

    choices = {entry: [[entry], ["_".join(words)], [" ".join(words)], words] for entry, words in phrases.items()}
    keys = sorted({*entries, *(key for ways in choices.values() for way in ways for key in way)})
    vectors = embedding.embed_words(keys)
    known = {key: row for row, (key, norm) in enumerate(zip(keys, row_norms(vectors), strict=True)) if norm > 0}
    used = [
        next(([known[key] for key in way] for way in choices.get(entry, [[entry]]) if known.keys() >= set(way)), [])
        for entry in entries
    ]
    shares = np.array([1 / len(rows) for rows in used for _ in rows], np.float32)
    columns = np.array([row for rows in used for row in rows], np.int32)
    starts = np.cumsum([0, *map(len, used)], dtype=np.int32)
    return sparse.csr_array((shares, columns, starts), (len(entries), len(keys))) @ vectors
