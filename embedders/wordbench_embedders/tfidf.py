"""tf-idf: w(t, d) = tf(t, d) · log10(N / df(t)), where tf is the count or log10(count + 1)."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from wordbench import Context, Corpus, Embedder, TermVectors, parameter

# With fewer documents than this, most words are in all of them or in one, and idf says nothing.
MIN_DOCUMENTS = 100


@dataclass(frozen=True)
class TfIdf(Embedder):
    """Sparse rows and columns of a tf-idf weighted term-document matrix."""

    seeded: ClassVar[bool] = False

    tf: Literal["log", "count"] = parameter("log", "term frequency as log10(count + 1), or the count itself")
    passage: int | None = parameter(
        None,
        "cut longer documents into passages of this many tokens; by default 500, or fewer in a small corpus",
        minimum=1,
    )

    def fit(self, corpus: Corpus, context: Context) -> TermVectors:
        counts = corpus.term_document(self.passage or int(np.clip(corpus.tokens // MIN_DOCUMENTS, 20, 500)))
        documents, document_frequency = counts.shape[1], np.diff(counts.indptr)
        idf = np.log10(documents / document_frequency)
        return TermVectors(corpus.vocabulary, counts, corpus.tokenizer, idf, log_counts=self.tf == "log")

    def memory_needed(self, corpus: Corpus) -> float:
        return 24 * corpus.tokens
