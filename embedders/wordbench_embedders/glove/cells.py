"""The counts as shuffled cells, block by block. They live in a temporary file, so they need not fit in memory."""

import mmap
import tempfile
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wordbench import Cache, Context, release_pages
from wordbench.kernels import kernel
from wordbench_embedders.shared.draws import draw
from wordbench_embedders.shared.grid import choose_parts

# Word n is row n // P of part n % P.
CELL = np.dtype([("row", np.uint16), ("column", np.uint16), ("log_count", np.float32)], align=True)


class Cells(NamedTuple):
    cells: np.ndarray
    starts: np.ndarray  # of each block
    parts: int


def shuffled_cells(counts: csr_array, random: np.random.Generator, context: Context) -> Cells:
    size, seed = counts.shape[0], int(random.integers(2**62))
    parts = max(choose_parts(size, counts.nnz, most=128), 1 << (size >> 16).bit_length())
    row_sizes = np.diff(counts.indptr)

    def deal(part: int) -> tuple[np.ndarray, np.ndarray]:
        cells, (firsts, stops) = np.empty(row_sizes[part::parts].sum(), CELL), np.zeros((2, parts), np.int64)
        _deal_part(counts.indptr, counts.indices, counts.data, part, parts.bit_length() - 1, seed, firsts, stops, cells)
        np.log(cells["log_count"], out=cells["log_count"])
        return cells, stops - firsts

    block_sizes = [np.zeros(1, np.int64)]
    with tempfile.TemporaryFile(dir=Cache().root) as file, context.progress("Shuffling", parts) as advance:
        for cells, sizes in context.stream(deal, range(parts)):
            file.write(cells.view(np.uint8).data)
            block_sizes.append(sizes)
            if 8 * counts.nnz > context.memory / 8:
                release_pages(counts.data)
            advance()
        file.flush()
        mapped = np.frombuffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ), CELL)
    release_pages(counts.data)
    return Cells(mapped, np.concatenate(block_sizes).cumsum(), parts)


@kernel
def _deal_part(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    part: int,
    bits: int,
    seed: int,
    firsts: np.ndarray,
    cursors: np.ndarray,
    cells: np.ndarray,
) -> None:
    """Sort one part's rows into its blocks, shuffling each block as it fills (Fisher and Yates, inside out)."""
    parts = 1 << bits
    for word in range(part, len(starts) - 1, parts):
        for at in range(starts[word], starts[word + 1]):
            cursors[np.uint64(columns[np.uint64(at)] & (parts - 1))] += 1
    filled = 0
    for index in range(parts):
        firsts[index] = filled
        filled += cursors[index]
        cursors[index] = firsts[index]
    for word in range(part, len(starts) - 1, parts):
        for at in range(starts[word], starts[word + 1]):
            column = columns[np.uint64(at)]
            block = np.uint64(column & (parts - 1))
            slot = np.uint64(firsts[block] + draw(seed, at, cursors[block] - firsts[block] + 1))
            cells[np.uint64(cursors[block])] = cells[slot]
            cursors[block] += 1
            cell = cells[slot]
            cell.row, cell.column, cell.log_count = word >> bits, column >> bits, values[np.uint64(at)]
