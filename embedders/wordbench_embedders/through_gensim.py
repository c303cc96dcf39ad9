"""CBOW and fastText, trained by gensim on wordbench's corpus.

gensim's threads race with each other, so one worker trains: the same seed then gives the same bytes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from wordbench import (
    MAX_DIMENSIONS,
    MAX_WINDOW,
    Context,
    Corpus,
    Embedder,
    InputError,
    PluginError,
    SubwordVectors,
    WordVectors,
    parameter,
)

_LONGEST_SENTENCE = 10_000  # gensim drops the rest of a longer one
_DIVERGED = 1e3


class _Sentences:
    """The corpus in pieces that gensim reads to the end, once an epoch."""

    def __init__(self, corpus: Corpus, advance: Callable[[float], None]) -> None:
        self._corpus, self._advance = corpus, advance

    def __iter__(self) -> Iterator[list[str]]:
        unreported = 0
        for document in self._corpus.documents():
            for start in range(0, len(document), _LONGEST_SENTENCE):
                yield document[start : start + _LONGEST_SENTENCE]
            unreported += len(document)
            if unreported >= _LONGEST_SENTENCE:
                self._advance(unreported)
                unreported = 0


@dataclass(frozen=True)
class _ThroughGensim(Embedder):
    dim: int = parameter(100, "dimensions", minimum=1, maximum=MAX_DIMENSIONS)
    window: int = parameter(5, "the most context words on each side", minimum=1, maximum=MAX_WINDOW)
    negative: int = parameter(5, "noise words for each prediction", minimum=1, maximum=1_000)
    sample: float = parameter(1e-4, "words more frequent than this are thinned; 0 keeps all", minimum=0, maximum=0.5)
    epochs: int = parameter(5, "passes over the corpus", minimum=1)
    rate: float = parameter(0.05, "the first learning rate, which falls linearly", above=0)

    def memory_needed(self, corpus: Corpus) -> float:
        return 12 * len(corpus.counts) * self.dim

    def _train(self, model_class: Any, corpus: Corpus, context: Context, **settings: Any) -> Any:
        name = type(self).__name__.lower()
        model = model_class(
            vector_size=self.dim,
            window=self.window,
            negative=self.negative,
            sample=self.sample,
            alpha=self.rate,
            min_alpha=self.rate * 1e-4,
            min_count=1,
            sorted_vocab=0,  # keep the corpus's order
            seed=context.seed % 2**32,
            workers=1,
            **settings,
        )
        model.build_vocab_from_freq(dict(zip(corpus.vocabulary, corpus.counts.tolist(), strict=True)))
        with context.progress(f"{name} (gensim)", corpus.tokens * self.epochs) as advance:
            model.train(_Sentences(corpus, advance), total_words=corpus.tokens, epochs=self.epochs)
        # gensim skips a step whose dot product is too large, so divergence can leave either matrix looking sane.
        if not all(np.abs(matrix).max() < _DIVERGED for matrix in (model.wv.vectors, model.syn1neg)):
            raise PluginError(f"training diverged. Lower rate={self.rate:g}")
        return model.wv


@dataclass(frozen=True)
class Cbow(_ThroughGensim):
    """CBOW, trained by gensim: the mean of the context predicts the word."""

    def fit(self, corpus: Corpus, context: Context) -> WordVectors:
        from gensim.models import Word2Vec

        trained = self._train(Word2Vec, corpus, context, sg=0)
        return WordVectors(trained.index_to_key, trained.vectors, corpus.tokenizer)


@dataclass(frozen=True)
class FastText(_ThroughGensim):
    """fastText, trained by gensim: a word is the mean of its character n-grams, so unknown words have vectors."""

    model: Literal["skipgram", "cbow"] = parameter("skipgram", "what predicts what")
    min_n: int = parameter(3, "characters in the shortest n-gram", minimum=1)
    max_n: int = parameter(6, "characters in the longest n-gram", minimum=1, maximum=100)
    buckets: int = parameter(500_000, "rows that the n-grams are hashed into", minimum=1, maximum=2**31 - 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_n > self.max_n:
            raise InputError(f"fasttext cannot take min_n={self.min_n} above max_n={self.max_n}. Raise max_n.")

    def memory_needed(self, corpus: Corpus) -> float:
        return super().memory_needed(corpus) + 4 * self.buckets * self.dim

    def fit(self, corpus: Corpus, context: Context) -> SubwordVectors:
        from gensim import models

        subwords = {"min_n": self.min_n, "max_n": self.max_n, "bucket": self.buckets}
        trained = self._train(models.FastText, corpus, context, sg=int(self.model == "skipgram"), **subwords)
        return SubwordVectors(
            trained.index_to_key, trained.vectors, trained.vectors_ngrams, self.min_n, self.max_n, corpus.tokenizer
        )
