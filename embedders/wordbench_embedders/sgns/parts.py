"""The parts of the grid: which words each holds, where their vectors lie, and each one's noise.

A pair's noise words come from its context's part, so the parts are dealt anew for every episode: over time, each word
meets the whole noise distribution. Every run of P ranks gives one word to each part.

A part's vectors lie together, and are moved when it is dealt. A core that reads a row also fetches the rows beside it,
and would otherwise take them from the core that is writing them.
"""

from collections.abc import Sequence

import numpy as np

from wordbench import Context
from wordbench.kernels import kernel
from wordbench.kernels.lanes import WIDTH, load, store

NOISE_SLOTS = 8  # entries of a noise table per word
# So many words are dealt every time, as many again every second time, and so on: a rare word is not worth moving.
WORDS_ALWAYS_DEALT = 1 << 17


class Parts:
    """Word n of run r has the row (n XOR the run's turn) × runs + r."""

    def __init__(self, count: int, context_share: np.ndarray, noise_share: np.ndarray) -> None:
        self.count, self._context_share, self._noise_share = count, context_share, noise_share
        self._runs = np.arange(-(-len(noise_share) // count), dtype=np.int32)
        self._turns, self._deals = np.zeros_like(self._runs), 0
        self.of_row = np.repeat(np.arange(count, dtype=np.uint8), len(self._runs))
        self.rows = self._rows()

    def _rows(self) -> np.ndarray:
        part = np.arange(self.count, dtype=np.int32) ^ self._turns[:, None]
        return (part * len(self._runs) + self._runs[:, None]).ravel()[: len(self._noise_share)]

    @property
    def crowding(self) -> float:
        """In the worst block, the weighted chance that a pair's word and one noise word are both its most frequent."""
        part_share = self._context_share + (1 - self._context_share) / self.count
        return float((self._context_share / part_share).max() * (self._noise_share / part_share).max())

    def deal(self, matrices: Sequence[np.ndarray], random: np.random.Generator, context: Context) -> None:
        """Give the words new parts, and move their vectors to their new `rows`."""
        due = self._deals % (self._runs * self.count // WORDS_ALWAYS_DEALT + 1) == 0
        turns = np.where(due, random.integers(self.count, size=len(due), dtype=np.int32), self._turns)
        shifts, step = turns ^ self._turns, -(-len(turns) // context.threads)
        work = [(matrix, first) for matrix in matrices for first in range(0, len(turns), step)]
        context.map(lambda item: _swap_rows(item[0], shifts, item[1], min(item[1] + step, len(turns))), work)
        self._turns, self._deals = turns, self._deals + 1
        self.rows = self._rows()

    def noise(self, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """For each part, its rows in proportion to their noise; and its share of noise over its share of contexts."""
        mass = np.bincount(self.rows, self._noise_share, len(self.of_row)).reshape(self.count, -1).cumsum(axis=1)
        slots = max(NOISE_SLOTS * len(self._runs), 1024)
        # Rounding at a random offset leaves each word its exact share on average.
        edges = np.floor(mass / mass[:, -1:] * slots + random.random((self.count, 1)) * 0.999).astype(np.int64)
        tables = np.repeat(np.arange(mass.size, dtype=np.int32), np.diff(edges, prepend=0).ravel())
        weights = mass[:, -1] / np.bincount(self.of_row[self.rows], self._context_share)
        return tables.reshape(self.count, slots), weights.astype(np.float32)


@kernel
def _swap_rows(matrix: np.ndarray, shifts: np.ndarray, first: int, stop: int) -> None:
    """In each of these runs, part p's row changes places with that of part p XOR the run's shift."""
    runs, dim = len(shifts), matrix.shape[1]
    for run in range(first, stop):
        for part in range(len(matrix) // runs):
            if part < part ^ shifts[run]:
                here, there = (part * runs + run) * dim, ((part ^ shifts[run]) * runs + run) * dim
                for j in range(0, dim, WIDTH):
                    held = load(matrix, here + j)
                    store(matrix, here + j, load(matrix, there + j))
                    store(matrix, there + j, held)
