"""Pairs of neighbours, drawn from the text an episode at a time and sorted into the blocks of the grid.

Each word looks only to its right, and a pair is then trained both ways round, which halves the sorting.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordbench import Context, Corpus
from wordbench.kernels import kernel, lanes
from wordbench_embedders.sgns.parts import Parts
from wordbench_embedders.shared.draws import draw
from wordbench_embedders.shared.grid import choose_parts

EPISODE_PAIRS = 12_000_000
SLICES = 64  # stretches of text in an episode, from all over the corpus
CERTAIN = 1 << 31


class Episode(NamedTuple):
    neighbours: np.ndarray  # the rows of (left word, right word), block by block; each is the other's context
    starts: np.ndarray  # of each block
    noise: np.ndarray  # for each part, its rows in proportion to their noise
    noise_weights: np.ndarray  # for each part, its share of the noise over its share of the contexts


class PairSource:
    def __init__(self, corpus: Corpus, window: int, keep_chance: np.ndarray, noise: np.ndarray) -> None:
        self._ids, self._window = corpus.ids, window
        self._keep = np.append(np.ceil(keep_chance * CERTAIN), CERTAIN).astype(np.uint32)  # the last is for -1
        kept = corpus.counts * keep_chance
        pairs = kept.sum() * (window + 1)
        self.episodes = max(math.ceil(pairs / EPISODE_PAIRS), 4)
        self.parts = Parts(choose_parts(len(kept), pairs / self.episodes), kept / kept.sum(), noise / noise.sum())
        slices = int(np.clip(len(self._ids) // (self.episodes * 4096), 1, SLICES))
        self._edges = np.linspace(0, len(self._ids), self.episodes * slices + 1).astype(np.int64)
        self._buffer = np.empty((0, 2), np.int32)

    def epoch(self, matrices: Sequence[np.ndarray], random: np.random.Generator, context: Context) -> Iterator[Episode]:
        """Every pair of one subsampling of the text. Each episode overwrites the last, and moves the matrices' rows."""
        seed = int(random.integers(2**63))
        for slices in random.permutation(len(self._edges) - 1).reshape(self.episodes, -1):
            self.parts.deal(matrices, random, context)
            yield self._episode(slices, seed, random, context)

    def _episode(self, slices: np.ndarray, seed: int, random: np.random.Generator, context: Context) -> Episode:
        noise, noise_weights = self.parts.noise(random)
        rows, part, parts = np.append(self.parts.rows, np.int32(-1)), self.parts.of_row, self.parts.count
        window_seeds = random.integers(2**63, size=len(slices)).tolist()
        groups = np.array_split(np.arange(len(slices)), min(2 * context.threads, len(slices)))
        cursors = np.zeros((len(groups), parts**2), np.int64)  # a block's pairs keep the order of the slices
        texts: dict[int, tuple[np.ndarray, int]] = {}

        def count(group: int) -> None:
            for index in groups[group]:
                start, stop = self._edges[slices[index] : slices[index] + 2]
                kept = np.empty(stop - start + self._window + 1, np.int32)
                texts[index] = kept, _subsample(self._ids, start, stop, self._keep, rows, self._window, seed, kept)
            place(group, self._buffer[:0])

        def place(group: int, pairs: np.ndarray) -> None:
            for index in groups[group]:
                _deal_pairs(*texts[index], part, parts, self._window, window_seeds[index], cursors[group], pairs)

        context.map(count, range(len(groups)))
        starts = np.append(0, cursors.sum(axis=0).cumsum())
        cursors[:] = starts[:-1] + cursors.cumsum(axis=0) - cursors
        if len(self._buffer) < starts[-1]:
            self._buffer = np.empty((starts[-1] * 9 // 8, 2), np.int32)
        context.map(lambda group: place(group, self._buffer), range(len(groups)))
        return Episode(self._buffer[: starts[-1]], starts, noise, noise_weights)


@kernel
def _subsample(
    ids: np.ndarray, start: int, stop: int, keep: np.ndarray, rows: np.ndarray, window: int, seed: int, kept: np.ndarray
) -> int:
    """Fill `kept` with the rows of a slice's survivors, a window more, and -1. Returns how many are the slice's own.

    Survival depends on the position alone, so neighbouring slices agree.
    """
    filled = own = 0
    for at in range(start, len(ids)):
        word = ids[np.uint64(at)]
        if at >= stop and (word < 0 or filled == own + window):
            break
        kept[np.uint64(filled)] = rows[word]
        filled += draw(seed, at, CERTAIN) < keep[word]
        own = filled if at < stop else own
    kept[filled] = -1
    return own


@kernel
def _deal_pairs(
    kept: np.ndarray,
    own: int,
    part: np.ndarray,
    parts: int,
    window: int,
    seed: int,
    cursors: np.ndarray,
    pairs: np.ndarray,
) -> None:
    """Write each pair at its block's cursor, and move the cursor. With no room in `pairs`, this only counts."""
    end = 0  # of the document that `at` is in
    for at in range(own):
        if kept[at] < 0:
            continue
        end = max(end, at)
        while kept[np.uint64(end)] >= 0:
            end += 1
        left = np.uint32(kept[at])
        first_block = part[left] * parts
        for other in range(at + 1, min(end, at + 2 + draw(seed, at, window))):
            right = np.uint32(kept[np.uint64(other)])
            block = np.uint64(first_block + part[right])
            slot = cursors[block]
            cursors[block] = slot + 1
            if len(pairs):
                lanes.prefetch(pairs, 2 * slot + 16)
                pairs[np.uint64(slot), 0], pairs[np.uint64(slot), 1] = left, right
