"""Parallel SGD without races.

The vocabulary is dealt into P parts, so a (word, context) pair falls into one of P × P blocks. The P blocks of a
diagonal share no vector, and threads train them side by side. Every vector meets the diagonals in one order, which
comes from the seed, so the result is the same on any number of threads.
"""

import functools
import itertools
import math
import threading
from collections.abc import Callable

import numpy as np

from wordbench import Context

MAX_PARTS = 64
SQUARE_WORK = 2e8  # about a tenth of a second, so that Ctrl-C is heard


def choose_parts(words: int, pairs: float, most: int = MAX_PARTS) -> int:
    """The largest power of two that leaves a part 128 words, and a block 256 pairs."""
    return 1 << int(np.log2(np.clip(min(words / 128, np.sqrt(pairs / 256)), 1, most)))


def sweep(
    parts: int, work: float, train: Callable[[np.ndarray], None], random: np.random.Generator, context: Context
) -> None:
    """Visit every block once. `train` gets rows of (block number, diagonal), and `work` is steps × dimensions.

    Diagonal d joins row i to column i XOR d. Aligned runs of diagonals therefore make squares that share no vector,
    and a thread takes a whole square: fewer hand-overs, and vectors that stay in its cache.
    """
    rows, columns = random.permutation(parts), random.permutation(parts)
    wanted = max(math.ceil(math.sqrt(work / SQUARE_WORK)), 2 * context.threads)
    across = min(parts, 1 << (wanted - 1).bit_length())
    row, diagonal = _nested_order(parts, parts // across)
    squares = np.stack([rows[row] * parts + columns[row ^ diagonal], diagonal], axis=-1)
    finished = [[threading.Event() for _ in range(across)] for _ in range(across)]

    def visit(square: tuple[int, int]) -> None:
        turn, index = square
        try:
            if turn:  # wait for the two squares that last had these rows and these columns
                finished[turn - 1][index].wait()
                finished[turn - 1][index ^ turn ^ (turn - 1)].wait()
            train(squares[turn, index])
        finally:
            finished[turn][index].set()

    context.map(visit, itertools.product(range(across), range(across)))


@functools.cache
def _nested_order(parts: int, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Rows and diagonals as turns × squares × blocks, with each square walked quadrant by quadrant."""
    step = np.arange(side * side)
    row, diagonal = (
        sum(((step >> (2 * bit + which)) & 1) << bit for bit in range(side.bit_length())) for which in (0, 1)
    )
    corners = np.arange(0, parts, side)
    rows, diagonals = np.broadcast_arrays(corners[None, :, None] + row, corners[:, None, None] + diagonal)
    return rows, diagonals
