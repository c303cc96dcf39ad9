"""The floor of every leaderboard."""

from dataclasses import dataclass

import numpy as np

from wordbench import Context, Corpus, Embedder, WordVectors, parameter


@dataclass(frozen=True)
class Random(Embedder):
    """A random vector for each word of the corpus: what a task gives for knowing nothing but the words."""

    dim: int = parameter(100, "dimensions", minimum=1, maximum=16_384)

    def fit(self, corpus: Corpus, context: Context) -> WordVectors:
        shape = len(corpus.vocabulary), self.dim
        context.require_memory(4 * shape[0] * shape[1], "random", "Lower dim or raise --min-count")
        matrix = np.random.default_rng(context.seed).standard_normal(shape, np.float32)
        return WordVectors(corpus.vocabulary, matrix, corpus.tokenizer)
