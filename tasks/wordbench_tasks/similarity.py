"""Word similarity: do the vectors rank pairs of words as people do?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np

from wordbench import (
    Column,
    Embedding,
    Metric,
    Outcomes,
    Pearson,
    Spearman,
    TableTask,
    TaskContext,
    WordVectors,
    parameter,
)
from wordbench_tasks.shared.pairs import SCORE, SECTION, Measure, compare, rated_outcomes, ratings, sections_of
from wordbench_tasks.shared.phrases import embed_entries

COLUMNS = [
    Column("word1", "w1 term1 word-a first left"),
    Column("word2", "w2 term2 word-b second right"),
    SCORE,
    SECTION,
]
# By the place of a pair's rarer word in the vocabulary. An unknown word is rarer than any.
FREQUENCY_BANDS = {"frequent": (0, 2_000), "middling": (2_000, 20_000), "rare": (20_000, np.inf)}


class Pairs(NamedTuple):
    left: list[str]
    right: list[str]
    scores: np.ndarray
    sections: dict[str, np.ndarray]


@dataclass(frozen=True)
class Similarity(TableTask):
    """Correlation with people's ratings of word pairs. Columns: word1, word2, score."""

    kind: ClassVar[str] = "similarity"

    measure: Measure = parameter("cosine", "how two vectors are compared")

    def metrics(self) -> Sequence[Metric]:
        return [Spearman("spearman"), Pearson("pearson")]

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        left, right, scores, sections = self.pairs
        words = left + right
        # gensim knows a phrase only as it is written.
        vectors = (
            embedding.embed_words(words) if context.policy.protocol == "gensim" else embed_entries(embedding, words)
        )
        similarities, covered = compare(vectors[: len(left)], vectors[len(left) :], self.measure)
        labels = [f"{one} / {other}" for one, other in zip(left, right, strict=True)]
        return rated_outcomes(similarities, covered, scores, labels, sections | _by_frequency(embedding, words))

    @cached_property
    def pairs(self) -> Pairs:
        tables = [self.table(path, COLUMNS) for path in (self.files() if self.data_set else [self.file()])]
        left, right = ([word for table in tables for word in table[name]] for name in ("word1", "word2"))
        rows = np.arange(len(left))
        ranges = self.layout.get("sections", {})
        declared = {name: (first <= rows) & (rows < stop) for name, (first, stop) in ranges.items()}
        sections = declared if self.data_set else sections_of(tables[0])
        return Pairs(left, right, np.concatenate([ratings(table) for table in tables]), sections)


def _by_frequency(embedding: Embedding, words: list[str]) -> dict[str, np.ndarray]:
    if embedding.vocabulary is None:
        return {}
    if not isinstance(embedding, WordVectors):
        embedding = WordVectors(embedding.vocabulary, np.empty((len(embedding.vocabulary), 0)))
    rows = embedding.rows(words)
    rarer = np.where(rows < 0, np.finfo(float).max, rows).reshape(2, -1).max(axis=0)
    bands = {f"{name} words": (first <= rarer) & (rarer < stop) for name, (first, stop) in FREQUENCY_BANDS.items()}
    return {name: mask for name, mask in bands.items() if mask.any()}
