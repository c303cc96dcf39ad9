"""Pairs that people have rated: of words, of words in context, or of sentences."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from wordbench import Column, InputError, Matrix, Outcomes, Table, row_cosines, row_dots, row_norms

Measure = Literal["cosine", "dot"]
SCORE = Column("score", "similarity sim rating relatedness gold simlex999 human-mean mean average", holds="number")
SECTION = Column("section", "pos part-of-speech", optional=True)


def compare(left: Matrix, right: Matrix, measure: Measure = "cosine") -> tuple[np.ndarray, np.ndarray]:
    """How alike each pair of rows is, and whether both are known."""
    covered = (row_norms(left) > 0) & (row_norms(right) > 0)
    if measure == "dot":
        return row_dots(left, right), covered
    # Rounded, so that pairs of equal vectors tie at 1 instead of being ranked by their last bit.
    return row_cosines(left, right).round(12), covered


def fill_unknown(similarities: np.ndarray, covered: np.ndarray) -> np.ndarray:
    """An unknown pair takes the median of the others, which says nothing about it."""
    return np.where(covered, similarities, np.median(similarities[covered]) if covered.any() else 0)


def ratings(table: Table) -> np.ndarray:
    scores = table.numbers(SCORE.name)
    if len(np.unique(scores)) < 2:
        raise InputError(f"{table.path}: a correlation needs two different scores at least. Add pairs that differ.")
    return scores


def sections_of(table: Table) -> dict[str, np.ndarray]:
    """The masks of a user's column of sections, if there is one."""
    names = np.array(table.cells.get(SECTION.name, []), object)
    return {name: names == name for name in dict.fromkeys(names) if name}


def rated_outcomes(
    similarities: np.ndarray,
    covered: np.ndarray,
    gold: np.ndarray,
    labels: Sequence[str],
    sections: Mapping[str, np.ndarray],
    **columns: np.ndarray,
) -> Outcomes:
    """A pair's merit is how near its rank by the embedding is to its rank by people."""
    predicted = fill_unknown(similarities, covered)
    merit = 1 - np.abs(_ranks(predicted) - _ranks(gold)) / len(gold)
    return Outcomes(
        covered, {"predicted": predicted, "merit": merit, **columns}, {"gold": gold}, labels, None, sections
    )


def _ranks(values: np.ndarray) -> np.ndarray:
    _, tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
    return (sizes.cumsum() - sizes / 2)[tie]
