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
    parameter,
)
from wordbench_tasks.shared.frequency import frequency_ranks
from wordbench_tasks.shared.pairs import SCORE, SECTION, Measure, compare, rated_outcomes, ratings, sections_of
from wordbench_tasks.shared.phrases import embed_entries

COLUMNS = [
    Column("word1", "w1 term1 word-a first left"),
    Column("word2", "w2 term2 word-b second right"),
    SCORE,
    SECTION,
]
# Where each band starts, for the place of a pair's rarer word in the vocabulary. An unknown word is rarer than any.
FREQUENCY_BANDS = {"frequent words": 0, "middling words": 2_000, "rare words": 20_000}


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
    ranks = frequency_ranks(embedding, words)
    if ranks is None:
        return {}
    bands = np.digitize(ranks.reshape(2, -1).max(axis=0), list(FREQUENCY_BANDS.values()))
    return {name: bands == band for band, name in enumerate(FREQUENCY_BANDS, 1) if band in bands}
