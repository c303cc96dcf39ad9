"""Categorisation: do clusters of vectors match people's categories?

The clustering is fixed beforehand: Ward's method on unit vectors, cut into as many clusters as there are categories.
Purity is the share of words whose category is the commonest in their cluster. An unknown word is in no cluster.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from wordbench import (
    Column,
    Embedding,
    InputError,
    Matrix,
    Mean,
    Metric,
    Outcomes,
    TableTask,
    TaskContext,
    all_dots,
    row_norms,
    unit_rows,
)
from wordbench_tasks.shared.phrases import embed_entries

COLUMNS = [Column("word", "term concept item"), Column("category", "class label group cluster", holds="label")]
# A category's words go right or wrong together, so categories are resampled whole, unless they are too few for that.
FEWEST_RESAMPLED_CATEGORIES = 8


@dataclass(frozen=True)
class Categorisation(TableTask):
    """Purity of a clustering of words. Columns: word, category."""

    kind: ClassVar[str] = "categorisation"

    def metrics(self) -> Sequence[Metric]:
        return [Mean("purity")]

    def run(self, embedding: Embedding, context: TaskContext) -> Outcomes:
        words, names = self.entries
        context.require_memory(16 * len(words) ** 2, f"Clustering {len(words):,} words", "Use fewer words")
        distinct, categories = np.unique(names, return_inverse=True)
        vectors = unit_rows(embed_entries(embedding, words))
        covered = row_norms(vectors) > 0
        merit = np.zeros(len(words))
        if len(known := np.flatnonzero(covered)):
            clusters = ward_clusters(vectors[known], len(set(categories[known])))
            members = np.zeros((clusters.max() + 1, len(distinct)), int)
            np.add.at(members, (clusters, categories[known]), 1)
            merit[known] = members.argmax(axis=1)[clusters] == categories[known]
        labels = [f"{word} ({name})" for word, name in zip(words, names, strict=True)]
        units = categories if len(distinct) >= FEWEST_RESAMPLED_CATEGORIES else None
        return Outcomes(covered, {"merit": merit}, labels=labels, units=units)

    @cached_property
    def entries(self) -> tuple[list[str], list[str]]:
        sheet = self.rows(self.file())
        if self.data_set:  # some end each category with a row that has no word
            sheet.rows[:] = [row for row in sheet.rows if row.cells[-1]]
        table = self.table(sheet, COLUMNS)
        words, names = table["word"], table["category"]
        if len(set(names)) > len(set(words)):  # no header, and the category comes first
            words, names = names, words
        names = [name.casefold() for name in names]
        if not 1 < len(set(names)) < len(names):
            raise InputError(f"{table.path} needs two categories or more, with several words. Columns: word, category.")
        return words, names


def ward_clusters(vectors: Matrix, count: int) -> np.ndarray:
    """The cluster of each unit row."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    if count == 1:
        return np.zeros(vectors.shape[0], int)
    cosines = squareform(all_dots(vectors, vectors), checks=False)
    return fcluster(linkage(np.sqrt(np.maximum(2 - 2 * cosines, 0)), "ward"), count, "maxclust")
