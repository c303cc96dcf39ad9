"""The floor of every leaderboard."""

from dataclasses import dataclass

import numpy as np

from wordbench import MAX_DIMENSIONS, Context, Corpus, Embedder, WordVectors, parameter


@dataclass(frozen=True)
class Random(Embedder):
    """A random vector for each word of the corpus: what a task gives for knowing nothing but the words."""

    dim: int = parameter(100, "dimensions", minimum=1, maximum=MAX_DIMENSIONS)

    def fit(self, corpus: Corpus, context: Context) -> WordVectors:
        shape = len(corpus.vocabulary), self.dim
        matrix = np.random.default_rng(context.seed).standard_normal(shape, np.float32)
        return WordVectors(corpus.vocabulary, matrix, corpus.tokenizer)

    def memory_needed(self, corpus: Corpus) -> float:
        return 4 * len(corpus.counts) * self.dim
