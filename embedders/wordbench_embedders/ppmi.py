"""Rescaled window counts, as they are and after a truncated SVD.

    PPMI(w, c) = max(0, log(P(w, c) / (P(w) · Pα(c))) − log k),   Pα(c) = count(c)^α / Σ count(c')^α

With M ≈ U Σ Vᵀ, a word's dense vector is its row of U Σ^p.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy.sparse import csr_array

from wordbench import (
    MAX_DIMENSIONS,
    MAX_WINDOW,
    ArrayWriter,
    Cache,
    Context,
    Corpus,
    Embedder,
    InputError,
    Weighting,
    WordVectors,
    digest,
    parameter,
)
from wordbench_embedders.shared.cells import map_cells, row_sums

# New values of cells, from their counts, words and contexts. Cells that come out at or below zero are dropped.
Formula = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Ppmi(Embedder):
    """Sparse positive pointwise mutual information between words and their neighbours."""

    seeded: ClassVar[bool] = False

    window: int = parameter(5, "neighbours on each side", minimum=1, maximum=MAX_WINDOW)
    weighting: Weighting = parameter("flat", "how a neighbour's weight falls with distance")
    rescale: Literal["ppmi", "raw", "log", "cap", "pearson"] = parameter("ppmi", "what is done to the counts")
    smoothing: float = parameter(0.75, "α, the power of context counts; for ppmi", minimum=0, maximum=1)
    shift: float = parameter(1.0, "k, whose logarithm is subtracted; for ppmi", above=0)
    cap: float = parameter(100.0, "t in min(count, t); for cap", above=0)
    function_words: int = parameter(0, "drop this many of the most frequent words as contexts", minimum=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, rescale in {"smoothing": "ppmi", "shift": "ppmi", "cap": "cap"}.items():
            if self.rescale != rescale and getattr(self, name) != getattr(type(self), name):
                raise InputError(f"{name} has no effect with rescale={self.rescale}. It is for rescale={rescale}.")

    def fit(self, corpus: Corpus, context: Context) -> WordVectors:
        counts = corpus.cooccurrence(self.window, self.weighting, context)
        context.require_memory(8 * counts.nnz, "The rescaled matrix", "Lower window, raise min_count")
        return WordVectors(
            corpus.vocabulary, map_cells(counts, self.formula(counts, context), context), corpus.tokenizer
        )

    def formula(self, counts: csr_array, context: Context) -> Formula:
        kept = np.arange(counts.shape[1]) >= self.function_words
        totals = row_sums(counts, None, context)
        word_totals, context_totals = row_sums(counts, kept, context) if self.function_words else totals, totals * kept
        rescale = self._rescaling(np.maximum(word_totals, 1e-9), np.maximum(context_totals, 1e-9))
        return (lambda x, w, c: rescale(x, w, c) * kept[c]) if self.function_words else rescale

    def _rescaling(self, word_totals: np.ndarray, context_totals: np.ndarray) -> Formula:
        total = word_totals.sum()
        match self.rescale:
            case "raw":
                return lambda x, w, c: x
            case "log":
                return lambda x, w, c: np.log1p(x)
            case "cap":
                return lambda x, w, c: np.minimum(x, np.float32(self.cap))
            case "pearson":
                word_spread, context_spread = (
                    np.sqrt(np.maximum(totals * (total - totals), 1e-9)) for totals in (word_totals, context_totals)
                )
                return lambda x, w, c: (
                    (total * x - word_totals[w] * context_totals[c]) / (word_spread[w] * context_spread[c])
                )
        smoothed = context_totals**self.smoothing * (np.arange(len(context_totals)) >= self.function_words)
        per_word = (1 / word_totals).astype(np.float32)
        per_context = (smoothed.sum() / np.maximum(smoothed, 1e-9) / self.shift).astype(np.float32)
        return lambda x, w, c: np.log(np.maximum(x * per_word[w] * per_context[c], 1))


@dataclass(frozen=True)
class PpmiSvd(Ppmi):
    """Dense vectors from a truncated SVD of PPMI, or of other rescaled counts."""

    dim: int = parameter(100, "dimensions", minimum=1, maximum=MAX_DIMENSIONS)
    exponent: float = parameter(0.5, "p, the power of the singular values", minimum=0, maximum=2)

    def fit(self, corpus: Corpus, context: Context) -> WordVectors:
        def factorise(writer: ArrayWriter) -> None:
            from wordbench_embedders.shared.svd import truncated_svd

            counts = corpus.cooccurrence(self.window, self.weighting, context)
            needed = 14 * counts.nnz + self.memory_needed(corpus)
            context.require_memory(needed, "The SVD", "Lower window or dim, raise min_count")
            formula = self.formula(counts, context)
            # The counts are symmetric, so swapping the roles of word and context gives the transpose.
            transposed = map_cells(counts, lambda x, w, c: formula(x, c, w), context)
            left, singular = truncated_svd(map_cells(counts, formula, context), transposed, self.dim, context)
            writer.append("left", left)
            writer.append("singular", singular)

        # One factorisation serves every exponent.
        key = digest(corpus.key, type(self).__qualname__, self.version, self.parameters | {"exponent": None})
        factors = Cache().obtain("factors", key, factorise)
        return WordVectors(corpus.vocabulary, factors["left"] * factors["singular"] ** self.exponent, corpus.tokenizer)

    def memory_needed(self, corpus: Corpus) -> float:
        words = len(corpus.counts)
        return 4 * words * (min(6 * self.dim + 100, words) + self.dim)
