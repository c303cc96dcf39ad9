"""Sentence similarity: do the cosines of text vectors rank pairs of sentences as people do?"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from wordbench import Column, Embedding, Metric, Outcomes, Pearson, Spearman, Table, TableTask, TaskContext, parameter
from wordbench_tasks.shared.pairs import SCORE, SECTION, Measure, compare, rated_outcomes, ratings, sections_of

COLUMNS = [
    Column("sentence1", "text1 s1 sentence-a", holds="text"),
    Column("sentence2", "text2 s2 sentence-b", holds="text"),
    SCORE,
    SECTION,
]
_BLOCK = 256  # pairs at a time: means of sparse vectors are nearly dense


@dataclass(frozen=True)
class SentenceSimilarity(TableTask):
    """Correlation with people's ratings of sentence pairs. Columns: sentence1, sentence2, score."""

    kind: ClassVar[str] = "sentence-similarity"
    extrinsic: ClassVar[bool] = True

    measure: Measure = parameter("cosine", "how two vectors are compared")

    def metrics(self) -> Sequence[Metric]:
        return [Spearman("spearman"), Pearson("pearson")]

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        left, right, gold = self.pairs["sentence1"], self.pairs["sentence2"], ratings(self.pairs)
        blocks = []
        for start in range(0, len(left), _BLOCK):
            vectors = embedding.embed_texts(left[start : start + _BLOCK] + right[start : start + _BLOCK])
            half = vectors.shape[0] // 2
            blocks.append(compare(vectors[:half], vectors[half:], self.measure))
        similarities, covered = map(np.concatenate, zip(*blocks, strict=True))
        labels = [f"{one} / {other}" for one, other in zip(left, right, strict=True)]
        return rated_outcomes(similarities, covered, gold, labels, sections_of(self.pairs))

    @cached_property
    def pairs(self) -> Table:
        sheet = self.rows(self.file(), 3)
        if sheet.separator == " " and any(len(row.cells) > 3 for row in sheet.rows):
            raise sheet.error(sheet.rows[0].line, "spaces cannot separate two sentences. Use tabs or commas.")
        return self.table(sheet, COLUMNS)
