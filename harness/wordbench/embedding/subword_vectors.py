"""Word vectors that build a vector for an unknown word from its character n-grams, as fastText does."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from wordbench.core.errors import InputError
from wordbench.corpus.tokenizer import Tokenizer
from wordbench.embedding.base import Embedding, Matrix
from wordbench.embedding.word_vectors import WordVectors

_FNV_START, _FNV_PRIME = np.uint32(2166136261), np.uint32(16777619)


class SubwordVectors(WordVectors):
    """A word in the vocabulary has its row of `matrix`. Any other has the mean of its n-grams' rows of `ngrams`."""

    def __init__(
        self,
        vocabulary: Sequence[str],
        matrix: np.ndarray,
        ngrams: np.ndarray,
        min_n: int,
        max_n: int,
        tokenizer: Tokenizer = Embedding.tokenizer,
        losses: Sequence[float] = (),
    ) -> None:
        super().__init__(vocabulary, matrix, tokenizer, losses)
        self.ngrams, self.min_n, self.max_n = np.ascontiguousarray(ngrams, np.float32), int(min_n), int(max_n)
        if self.ngrams.shape[1:] != self.matrix.shape[1:] or not len(self.ngrams):
            raise InputError(f"N-grams of shape {self.ngrams.shape} do not fit word vectors of shape {matrix.shape}.")

    @property
    def nbytes(self) -> int:
        return super().nbytes + self.ngrams.nbytes

    def embed_words(self, words: Sequence[str]) -> Matrix:
        vectors = super().embed_words(words)
        unknown = [index for index in np.flatnonzero(self.rows(words) < 0).tolist() if words[index]]
        if unknown:
            spellings = [self._spelling(words[index]) for index in unknown]
            bags = ngram_bags(spellings, self.min_n, self.max_n, len(self.ngrams))
            vectors[unknown] = bags @ self.ngrams / np.maximum(np.diff(bags.indptr), 1)[:, None]
        return vectors

    def _spelling(self, word: str) -> bytes:
        """The n-grams of a capital were never trained if the corpus was folded to lower case."""
        word = self.fold(word) if self.tokenizer.lowercase else unicodedata.normalize("NFC", word)
        return word.encode(errors="replace")


def ngram_bags(words: Sequence[bytes], min_n: int, max_n: int, buckets: int) -> Matrix:
    """A words × buckets matrix with an entry of 1 for each n-gram of `<word>`, placed by fastText's FNV-1a hash."""
    from scipy import sparse

    text = np.frombuffer(b"".join(b"<%b>" % word for word in words), np.int8)  # fastText hashes signed bytes
    characters = np.append(np.flatnonzero(text >= -64), len(text))  # lower bytes continue a UTF-8 character
    word_ends = np.searchsorted(characters, np.cumsum([len(word) + 2 for word in words]))
    owner = np.repeat(np.arange(len(words)), np.diff(word_ends, prepend=0))
    first = np.arange(len(owner))  # each n-gram's first character; all of them grow together
    hashes = np.full(len(first), _FNV_START)
    owners, columns = [owner[:0]], [hashes[:0]]
    for n in range(1, min(max_n, max(map(len, words), default=0) + 2) + 1):
        fits = first + n <= word_ends[owner[first]]
        first, hashes = first[fits], hashes[fits]
        position, end = characters[first + n - 1], characters[first + n]
        while (more := position < end).any():
            hashes[more] = (hashes[more] ^ text[position[more]].astype(np.uint32)) * _FNV_PRIME
            position += 1
        if n >= min_n:
            lone_marker = (n == 1) & (np.isin(first + 1, word_ends) | np.isin(first, word_ends) | (first == 0))
            owners.append(owner[first[~lone_marker]])
            columns.append(hashes[~lone_marker] % np.uint32(buckets))
    rows = np.concatenate(owners)
    starts = np.append(0, np.cumsum(np.bincount(rows, minlength=len(words))))
    indices = np.concatenate(columns)[np.argsort(rows, kind="stable")].astype(np.int64)
    return sparse.csr_array((np.ones(len(rows), np.float32), indices, starts), (len(words), buckets))
