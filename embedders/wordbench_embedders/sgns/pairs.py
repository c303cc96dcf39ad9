"""Pairs of neighbours, drawn from the text an episode at a time and sorted into the blocks of the grid.

Each word looks only to its right, and a pair is then trained both ways round, which halves the sorting.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordbench import Context, Corpus
from wordbench.kernels import kernel, lanes
from wordbench_embedders.shared.draws import draw
from wordbench_embedders.shared.grid import choose_parts

EPISODE_PAIRS = 12_000_000
SLICES = 64  # stretches of text in an episode, from all over the corpus
NOISE_SLOTS = 8  # entries of a noise table per word
CERTAIN = 1 << 31


class Episode(NamedTuple):
    neighbours: np.ndarray  # (left word, right word), block by block; each is the other's context
    starts: np.ndarray  # of each block
    noise: np.ndarray  # for each part, its words in proportion to their noise
    noise_weights: np.ndarray  # for each part, its share of the noise over its share of the contexts


class PairSource:
    def __init__(self, corpus: Corpus, window: int, keep_chance: np.ndarray, noise: np.ndarray) -> None:
        self._ids, self._window = corpus.ids, window
        self._keep = np.append(np.ceil(keep_chance * CERTAIN), CERTAIN).astype(np.uint32)  # the last is for -1
        kept = corpus.counts * keep_chance
        self._context_share, self._noise_share = kept / kept.sum(), noise / noise.sum()
        pairs = kept.sum() * (window + 1)
        self.episodes = max(math.ceil(pairs / EPISODE_PAIRS), 4)
        self._parts = choose_parts(len(kept), pairs / self.episodes)
        slices = int(np.clip(len(self._ids) // (self.episodes * 4096), 1, SLICES))
        self._edges = np.linspace(0, len(self._ids), self.episodes * slices + 1).astype(np.int64)
        self._buffer = np.empty((0, 2), np.int32)

    @property
    def crowding(self) -> float:
        """In the worst block, the weighted chance that a pair's word and one noise word are both its most frequent."""
        part_share = self._context_share + (1 - self._context_share) / self._parts
        return float((self._context_share / part_share).max() * (self._noise_share / part_share).max())

    def epoch(self, random: np.random.Generator, context: Context) -> Iterator[Episode]:
        """Every pair of one subsampling of the text. Each episode overwrites the one before."""
        seed = int(random.integers(2**63))
        for slices in random.permutation(len(self._edges) - 1).reshape(self.episodes, -1):
            yield self._episode(slices, seed, random, context)

    def _episode(self, slices: np.ndarray, seed: int, random: np.random.Generator, context: Context) -> Episode:
        part, noise, noise_weights = self._deal_words(random)
        cursors = np.zeros((len(slices), self._parts**2), np.int64)
        window_seeds = random.integers(2**63, size=len(slices)).tolist()
        texts: dict[int, tuple[np.ndarray, int]] = {}

        def count(group: np.ndarray) -> None:
            for index in group:
                start, stop = self._edges[slices[index] : slices[index] + 2]
                kept = np.empty(stop - start + self._window + 1, np.int32)
                texts[index] = kept, _subsample(self._ids, start, stop, self._keep, self._window, seed, kept)
            place(group, self._buffer[:0])

        def place(group: np.ndarray, pairs: np.ndarray) -> None:
            for index in group:
                _deal_pairs(*texts[index], part, self._parts, self._window, window_seeds[index], cursors[index], pairs)

        groups = np.array_split(np.arange(len(slices)), min(2 * context.threads, len(slices)))
        context.map(count, groups)
        starts = np.append(0, cursors.sum(axis=0).cumsum())
        cursors[:] = starts[:-1] + cursors.cumsum(axis=0) - cursors
        if len(self._buffer) < starts[-1]:
            self._buffer = np.empty((starts[-1] * 9 // 8, 2), np.int32)
        context.map(lambda group: place(group, self._buffer), groups)
        return Episode(self._buffer[: starts[-1]], starts, noise, noise_weights)

    def _deal_words(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each word's part, and the parts' noise.

        A pair's noise words come from its context's part, so the parts are dealt anew for every episode: over time,
        each word meets the whole noise distribution. Every run of P ranks gives one word to each part.
        """
        size, parts = len(self._noise_share), self._parts
        runs = -(-size // parts)
        turns = random.integers(parts, size=runs, dtype=np.int32)
        members = np.arange(0, runs * parts, parts, dtype=np.int32) + (
            np.arange(parts, dtype=np.int32)[:, None] ^ turns
        )
        part = (members.T.ravel()[:size] % parts).astype(np.uint8)  # XOR is its own inverse
        mass = np.pad(self._noise_share, (0, runs * parts - size))[members].cumsum(axis=1)
        slots = max(NOISE_SLOTS * runs, 1024)
        # Rounding at a random offset leaves each word its exact share on average.
        edges = np.floor(mass / mass[:, -1:] * slots + random.random((parts, 1)) * 0.999).astype(np.int64)
        noise = np.repeat(members.ravel(), np.diff(edges, prepend=0).ravel()).reshape(parts, slots)
        return part, noise, (mass[:, -1] / np.bincount(part, self._context_share)).astype(np.float32)


@kernel
def _subsample(
    ids: np.ndarray, start: int, stop: int, keep: np.ndarray, window: int, seed: int, kept: np.ndarray
) -> int:
    """Fill `kept` with a slice's survivors, a window more, and -1. Returns how many are the slice's own.

    Survival depends on the position alone, so neighbouring slices agree.
    """
    filled = own = 0
    for at in range(start, len(ids)):
        word = ids[np.uint64(at)]
        if at >= stop and (word < 0 or filled == own + window):
            break
        kept[np.uint64(filled)] = word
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
