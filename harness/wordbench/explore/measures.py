"""Figures that describe an embedding's geometry."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from wordbench.core.resources import format_size
from wordbench.embedding.base import Matrix
from wordbench.embedding.geometry import all_dots, row_norms, unit_rows
from wordbench.embedding.postprocess import blocks, known_mean, principal_axes
from wordbench.embedding.subword_vectors import SubwordVectors
from wordbench.embedding.word_vectors import WordVectors

HUB_WORDS, SPARSE_HUB_WORDS, HUB_NEIGHBORS = 10_000, 2_000, 10


class Measure(NamedTuple):
    measure: str
    value: float | None
    detail: str = ""


def measures(vectors: WordVectors, oddities: Mapping[str, int]) -> Iterator[Measure]:
    """`oddities` counts what a reader found in the file, and left out or respelled."""
    matrix, words = vectors.matrix, vectors.vocabulary
    is_dense = isinstance(matrix, np.ndarray)
    norms = np.concatenate([row_norms(block) for block in _parts(matrix)])
    known = np.flatnonzero(norms)

    yield Measure("words", len(words))
    yield Measure("dimensions", matrix.shape[1], "dense" if is_dense else f"sparse, {matrix.nnz:,} cells")
    if isinstance(vectors, SubwordVectors):
        yield Measure("n-gram buckets", len(vectors.ngrams), f"{vectors.min_n} to {vectors.max_n} characters")
    yield Measure("bytes", vectors.nbytes, format_size(vectors.nbytes))
    yield Measure("duplicate words", oddities.get("duplicates", 0) + len(words) - len(set(words)))
    yield Measure("undecodable words", oddities.get("undecodable", 0))
    yield Measure("case variants", len(set(words)) - len(set(map(vectors.fold, words))))
    zero = np.flatnonzero(norms == 0)
    yield Measure("zero rows", len(zero), ", ".join(words[row] for row in zero[:5].tolist()))
    if len(known) < 2:
        return
    yield Measure("smallest norm", float(norms[known].min()), words[known[norms[known].argmin()]])
    yield Measure("median norm", float(np.median(norms[known])))
    yield Measure("largest norm", float(norms.max()), words[int(norms.argmax())])
    # The cosines of all ordered pairs sum to |Σu|² − n.
    total = sum(np.asarray(unit_rows(block).sum(axis=0, dtype=np.float64)).ravel() for block in _parts(matrix))
    pairs = len(known) * (len(known) - 1)
    yield Measure("anisotropy", float(np.dot(total, total) - len(known)) / pairs, "mean cosine of two words")
    if is_dense:
        spreads = principal_axes(matrix, known_mean(matrix))[0]
        share = float(spreads[0] / spreads.sum()) if spreads.sum() > 0 else None
        yield Measure("top component", share, f"share of variance; {1 / len(spreads):.2g} if even")
    yield from _hubs(vectors, known[: HUB_WORDS if is_dense else SPARSE_HUB_WORDS])


def _parts(matrix: Matrix) -> Iterator[Matrix]:
    return blocks(matrix) if isinstance(matrix, np.ndarray) else iter([matrix])


def _hubs(vectors: WordVectors, rows: np.ndarray) -> Iterator[Measure]:
    """A hub is among the nearest neighbours of far more words than its share."""
    units, count = unit_rows(vectors.matrix[rows]), min(HUB_NEIGHBORS, len(rows) - 1)
    occurrences = np.zeros(len(rows), np.int64)
    for start in range(0, len(rows), 1000):
        similar = all_dots(units[start : start + 1000], units)
        np.fill_diagonal(similar[:, start:], -np.inf)
        occurrences += np.bincount(np.argpartition(similar, -count)[:, -count:].ravel(), minlength=len(rows))
    spread = occurrences.std()
    skew = float(np.mean((occurrences - count) ** 3) / spread**3) if spread else 0.0
    yield Measure("hubness", skew, f"skew of being a top-{count} neighbour, in the first {len(rows):,} words")
    top = np.argsort(-occurrences, kind="stable")[:5]
    named = ", ".join(f"{vectors.vocabulary[rows[hub]]} ({occurrences[hub]})" for hub in top)
    yield Measure("largest hub", int(occurrences[top[0]]), named)
