"""Do the vectors know which of two things is more?"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wordbench import (
    Column,
    Embedding,
    Metric,
    Outcomes,
    Spearman,
    TableTask,
    TaskContext,
    parameter,
    row_cosines,
    row_norms,
)


@dataclass(frozen=True)
class Scale(TableTask):
    """Orders words by how much nearer they are to one pole than to the other. Columns: word, value."""

    kind: ClassVar[str] = "scale"

    low: str = parameter("one", "a word for the low end")
    high: str = parameter("million", "a word for the high end")

    def metrics(self) -> Sequence[Metric]:
        return [Spearman("spearman", x="position", y="value")]

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        table = self.table(self.file(), [Column("word"), Column("value", holds="number")])
        words = table["word"]
        vectors = embedding.embed_words(words)
        low, high = (embedding.embed_words([pole] * len(words)) for pole in (self.low, self.high))
        covered = (row_norms(vectors) > 0) & (row_norms(low) > 0) & (row_norms(high) > 0)
        position = row_cosines(vectors, high) - row_cosines(vectors, low)
        # An unknown word stays in, at a place that says nothing about it.
        position[~covered] = np.median(position[covered]) if covered.any() else 0
        return Outcomes(covered, {"position": position}, gold={"value": table.numbers("value")}, labels=words)
