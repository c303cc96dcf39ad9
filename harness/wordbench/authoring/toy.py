"""A corpus and an embedding that take no time, for trying plugins on."""

import itertools
import zlib
from collections.abc import Sequence

import numpy as np

from wordbench.corpus.corpus import Corpus
from wordbench.corpus.tokenizer import Tokenizer
from wordbench.embedding.base import Embedding
from wordbench.embedding.word_vectors import WordVectors

_REAL = "the of and to in a is was for on man woman king queen cat dog city river water café naïve straße москва हिन्दी"
_SYLLABLES = ["ba", "de", "fi", "go", "lu", "me", "no", "ra"]
WORDS = [*_REAL.split(), *map("".join, itertools.product(_SYLLABLES, repeat=3))]


def toy_corpus() -> Corpus:
    """20,000 tokens of Zipf-like frequency, each line leaning to one of eight topics."""
    random, ranks = np.random.default_rng(0), np.arange(len(WORDS))
    lines = []
    for line in range(1000):
        weights = np.where(ranks % 8 == line % 8, 8, 1) / (ranks + 30)
        lines.append(" ".join(WORDS[rank] for rank in random.choice(ranks, 20, p=weights / weights.sum())))
    return Corpus(lines)


class KnowsEverything(Embedding):
    """Has no vocabulary, gives each word a random vector of its own, and notes which it was asked for."""

    tokenizer = Tokenizer()

    def __init__(self) -> None:
        self.asked: set[str] = set()

    def embed_words(self, words: Sequence[str]) -> np.ndarray:
        folded = list(map(WordVectors.fold, words))
        self.asked.update(folded)
        # The sum of four rows, one for each byte of a checksum.
        checksums = np.array([zlib.crc32(word.encode(errors="replace")) for word in folded], "<u4")
        table = np.random.default_rng(0).standard_normal((4, 256, 16), np.float32)
        return table[np.arange(4), checksums.view(np.uint8).reshape(-1, 4)].sum(axis=1)
