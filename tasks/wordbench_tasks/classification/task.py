"""The classification task."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from wordbench import Embedding, Outcomes, TableTask, TaskContext
from wordbench_tasks.classification.examples import Examples, read_examples
from wordbench_tasks.shared.probe import excerpt, make_splits, predict, scored_items
from wordbench_tasks.shared.probe_features import lengths, row_features, text_vectors


@dataclass(frozen=True)
class Classification(TableTask):
    """Tell a text's class from its frozen vector, by logistic regression."""

    kind: ClassVar[str] = "classification"
    extrinsic: ClassVar[bool] = True

    @cached_property
    def examples(self) -> Examples:
        return read_examples(self)

    @cached_property
    def _labels(self) -> list[str]:
        examples = self.examples
        return [
            f"{examples.classes[examples.labels[item]]}: {excerpt(examples.texts[item])}"
            for item in scored_items(examples.parts)
        ]

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        examples, scored = self.examples, scored_items(self.examples.parts)
        vectors = text_vectors(embedding, examples.texts, context)
        splits = make_splits(examples.parts, examples.units, examples.labels, context.seed)
        predicted = predict(row_features(*vectors), examples.labels, splits, context)
        labels = examples.labels[scored]
        return Outcomes(
            lengths(vectors)[scored] > 0,
            {"merit": predicted[scored] == labels},
            labels=self._labels,
            units=np.unique(examples.units[scored], return_inverse=True)[1],
            sections={examples.classes[label]: labels == label for label in np.unique(labels)},
        )
