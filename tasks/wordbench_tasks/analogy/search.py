"""Exact search over a whole vocabulary, a tile of candidates at a time.

Thousands of questions share a few hundred words, so each tile is multiplied by those words only. The matrix is read
once and never copied.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from wordbench import Context, Matrix, row_norms
from wordbench.kernels import lanes
from wordbench_tasks.analogy.kernels import TILE, scan, sparse_products
from wordbench_tasks.analogy.lexicon import Lexicon
from wordbench_tasks.analogy.methods import Queries, Relation

MAX_BLOCK_TILES = 32
BLOCK_WORK = 1 << 32  # multiplications in one thread's turn: well under a second


class Answers(NamedTuple):
    """Rows of the candidates, or -1 where there is none."""

    scores: np.ndarray
    rows: np.ndarray
    unbarred_rows: np.ndarray  # the answers if no candidate is barred


class _Leaders(NamedTuple):
    scores: np.ndarray
    rows: np.ndarray

    @classmethod
    def none(cls, queries: int) -> "_Leaders":
        return cls(np.full(queries, -np.inf, np.float32), np.full(queries, -1, np.int64))

    def challenge(self, later: "_Leaders") -> None:
        """A later row must be strictly better, so the lowest row wins a tie."""
        wins = np.flatnonzero(later.scores > self.scores)
        self.scores[wins], self.rows[wins] = later.scores[wins], later.rows[wins]


def search(lexicon: Lexicon, batches: Sequence[Queries], context: Context) -> list[Answers]:
    """The best candidate for each query, in one pass for all batches."""
    relations = [relation for batch in batches for relation in batch.relations]
    words, relations = _merged(lexicon.vectors, relations)
    firsts = np.cumsum([0, *(len(batch.relations) for batch in batches[:-1])])
    numbers = np.concatenate([np.where(b.possible, b.relation + n, -1) for b, n in zip(batches, firsts, strict=True)])
    order = np.argsort(numbers, kind="stable")[np.count_nonzero(numbers < 0) :]
    terms = (
        np.cumsum([0, *(len(relation.words) for relation in relations)]),
        np.array([word for relation in relations for word in relation.words], np.int64),
        np.array([weight for relation in relations for weight in relation.weights], np.float32),
        np.array([relation.bias for relation in relations], np.float32),
    )
    queries = (
        np.searchsorted(numbers[order], np.arange(len(relations) + 1)).astype(np.uint32),
        np.concatenate([batch.cues for batch in batches])[order].astype(np.uint32),
        lexicon.word_groups[np.concatenate([batch.barred for batch in batches])[order]].astype(np.int32, order="C"),
    )
    best, barred = _sweep(lexicon, words, batches[0].rule, terms, queries, context)

    barred_wins = (barred.scores > best.scores) | ((barred.scores == best.scores) & (barred.rows < best.rows))
    answers, unbarred_rows = _Leaders.none(len(numbers)), np.full(len(numbers), -1)
    answers.scores[order], answers.rows[order] = best
    unbarred_rows[order] = np.where(barred_wins, barred.rows, best.rows)
    cuts = np.cumsum([len(batch.cues) for batch in batches[:-1]], dtype=int)
    return list(map(Answers, *(np.split(column, cuts) for column in (*answers, unbarred_rows))))


def _merged(words: Matrix, relations: list[Relation]) -> tuple[Matrix, list[Relation]]:
    """A long sum of dense vectors is quicker as one more vector. A sum of sparse ones would fill up."""
    if not isinstance(words, np.ndarray) or all(len(relation.words) <= 2 for relation in relations):
        return words, relations
    sums = [np.array(relation.weights, np.float32) @ words[list(relation.words)] for relation in relations]
    merged = [Relation([row], [1], relation.bias) for row, relation in enumerate(relations, len(words))]
    return np.vstack([words, *sums]), merged


def _sweep(
    lexicon: Lexicon,
    words: Matrix,
    rule: int,
    terms: tuple[np.ndarray, ...],
    queries: tuple[np.ndarray, ...],
    context: Context,
) -> tuple[_Leaders, _Leaders]:
    """Each query's best candidate, and its best barred one if that could be better."""
    candidates = lexicon.candidates.matrix
    multiply = _dense_multiplier(words) if isinstance(words, np.ndarray) else _sparse_multiplier(words)
    size, word_count, query_count = candidates.shape[0], words.shape[0], len(queries[1])
    work = TILE * (words.size + len(terms[1]) + query_count + 1)
    block_size = TILE * int(np.clip(BLOCK_WORK // work, 1, MAX_BLOCK_TILES))
    best, best_barred = _Leaders.none(query_count), _Leaders.none(query_count)

    def search_block(start: int) -> tuple[_Leaders, _Leaders]:
        # Earlier blocks set the score to beat. Which of them have ended changes the time taken, never the answer.
        found, barred = _Leaders.none(query_count), _Leaders.none(query_count)
        found.scores[:] = best.scores
        tile = lanes.zeros(word_count, TILE)
        room = tuple(map(lanes.zeros, (word_count * lanes.WIDTH, TILE, lanes.WIDTH)))
        block = candidates[start : start + block_size]
        norms = row_norms(block)
        scales = lanes.zeros(block_size)
        scales[: len(norms)] = 1 / np.where(norms > 0, norms, np.inf)
        for first in range(0, len(norms), TILE):
            multiply(block, first, tile)
            scan(tile, start + first, scales[first:], lexicon.row_groups, rule, terms, queries, (*found, *barred), room)
        return found, barred

    starts = range(0, size if query_count else 0, block_size)
    with context.progress("searching", len(starts)) as advance:
        for found, barred in context.stream(search_block, starts):
            best.challenge(found)
            best_barred.challenge(barred)
            advance()
    return best, best_barred


def _dense_multiplier(words: np.ndarray) -> Callable[[Matrix, int, np.ndarray], None]:
    def multiply(block: np.ndarray, first: int, tile: np.ndarray) -> None:
        rows = block[first : first + TILE]
        if len(rows) < TILE:
            rows = np.pad(rows, ((0, TILE - len(rows)), (0, 0)))
        np.matmul(words, rows.T, out=tile)

    return multiply


def _sparse_multiplier(words: Matrix) -> Callable[[Matrix, int, np.ndarray], None]:
    by_column = words.tocsc()
    word_cells = by_column.indptr.astype(np.uint32), by_column.indices.astype(np.uint32), by_column.data

    def multiply(block: Matrix, first: int, tile: np.ndarray) -> None:
        starts = block.indptr[first : first + TILE + 1]
        cells = slice(starts[0], starts[-1])
        rows = (starts - starts[0]).astype(np.uint32), block.indices[cells].astype(np.uint32), block.data[cells].copy()
        sparse_products(*rows, *word_cells, np.zeros(len(tile), np.float32), tile)

    return multiply
