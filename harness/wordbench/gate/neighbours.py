"""How far each word's nearest neighbours move between two embedders, and between seeds of one."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wordbench.embedding.base import Embedding, Matrix
from wordbench.embedding.geometry import all_dots, row_norms, unit_rows
from wordbench.embedding.word_vectors import WordVectors

NEIGHBOURS = 10
WORDS = 3000  # the most frequent that all share. Rarer words move most under any change, a new seed included


class Movement(NamedTuple):
    word: str
    moved: float  # the share of its neighbours that differ between the two embedders
    between_seeds: float | None
    only_a: list[str]
    only_b: list[str]


def movements(first: Sequence[Embedding], second: Sequence[Embedding]) -> list[Movement]:
    """Each side is one embedder's seeds. The words that moved furthest beyond their seed noise come first."""
    words = _shared_words([*first, *second])
    if len(words) <= NEIGHBOURS + 1:
        return []
    firsts, seconds = ([_nearest(seed.embed_words(words)) for seed in side] for side in (first, second))
    moved = np.mean([_moved(*pair) for pair in itertools.product(firsts, seconds)], axis=0)
    reseeded = [_moved(*pair) for side in (firsts, seconds) for pair in itertools.combinations(side, 2)]
    noise = np.mean(reseeded, axis=0) if reseeded else np.zeros(len(words))
    return [
        Movement(
            words[row],
            float(moved[row]),
            float(noise[row]) if reseeded else None,
            [words[near] for near in firsts[0][row] if near not in seconds[0][row]],
            [words[near] for near in seconds[0][row] if near not in firsts[0][row]],
        )
        for row in np.argsort(noise - moved, kind="stable")
    ]


def _shared_words(embeddings: Sequence[Embedding]) -> list[str]:
    """Ranked by the smallest vocabulary, with one spelling of each word."""
    vocabulary = min((each.vocabulary for each in embeddings if each.vocabulary is not None), key=len, default=())
    spellings: dict[str, str] = {}
    for word in itertools.islice(vocabulary, 3 * WORDS):
        spellings.setdefault(WordVectors.fold(word), word)
    if not (words := list(spellings.values())):
        return []
    known = np.all([row_norms(embedding.embed_words(words)) > 0 for embedding in embeddings], axis=0)
    return list(itertools.compress(words, known))[:WORDS]


def _nearest(vectors: Matrix) -> np.ndarray:
    """Words × neighbours, the nearest first."""
    units = unit_rows(vectors)
    distances = -all_dots(units, units)
    np.fill_diagonal(distances, np.inf)
    near = np.argpartition(distances, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    return np.take_along_axis(near, np.take_along_axis(distances, near, 1).argsort(axis=1), 1)


def _moved(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return 1 - (one[:, :, None] == other[:, None, :]).sum(axis=(1, 2)) / NEIGHBOURS
