"""Word-by-word and word-by-passage counts.

Co-occurrence is counted a row at a time: list where each word stands, then add its neighbours into one dense row.
Rows are independent, so they go to threads and then straight to disk, and nothing is sorted or merged.
"""

from collections.abc import Iterator

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from scipy import sparse

from wordbench.core.arrays import ArrayWriter
from wordbench.core.bands import bands
from wordbench.core.context import Context
from wordbench.corpus.numbering import END
from wordbench.kernels import kernel, lanes

_SCAN = 1 << 23
_Rows = tuple[np.ndarray, np.ndarray, np.ndarray, int]  # columns, values, cells in each row, tokens visited


def count_windows(
    ids: np.ndarray, counts: np.ndarray, weights: np.ndarray, writer: ArrayWriter, context: Context
) -> None:
    """Write the CSR arrays of the counts, where a neighbour at distance d adds `weights[d - 1]`."""
    row_sizes = [np.zeros(1, np.int64)]
    with context.progress("Counting", counts.sum()) as advance:
        for first, last in bands(counts, context.memory / 32):
            for columns, values, sizes, tokens in _count_words(ids, counts, first, last, weights, context):
                writer.append("columns", columns)
                writer.append("values", values)
                row_sizes.append(sizes)
                advance(tokens)
    starts = np.concatenate(row_sizes).cumsum()
    writer.append("starts", starts.astype(np.int32) if starts[-1] < 2**31 else starts)


def _count_words(
    ids: np.ndarray, counts: np.ndarray, first: int, last: int, weights: np.ndarray, context: Context
) -> Iterator[_Rows]:
    """The rows of as many words as there is memory to list the places of."""
    size, counts = len(counts), counts[first:last]
    starts = np.concatenate([[0], np.cumsum(counts)])
    places = np.empty(starts[-1], np.uint32 if len(ids) < 2**32 else np.int64)

    def locate(band: tuple[int, int]) -> None:
        cursors = starts[slice(*band)].copy()
        for at in range(0, len(ids), _SCAN):
            _find_places(ids, at, min(at + _SCAN, len(ids)), first + band[0], cursors, places)

    def count(band: tuple[int, int]) -> _Rows:
        low, high = band
        room = np.minimum(2 * len(weights) * counts[low:high], size).sum()
        columns, values, sizes = np.empty(room, np.int32), np.empty(room, np.float32), np.empty(high - low, np.int64)
        marks = np.zeros(size // 512 + 1, np.uint64)
        scratch = np.zeros(size), np.zeros(size // 64 + 1, np.uint64), marks, marks.view(np.uint8)
        _count_rows(ids, places, starts[low : high + 1], weights, *scratch, columns, values, sizes)
        return columns[: sizes.sum()], values[: sizes.sum()], sizes, starts[high] - starts[low]

    context.map(locate, bands(counts, starts[-1] / min(context.threads, 8) + 1))
    return context.stream(count, bands(counts, max(1 << 21, 8 * size) / (2 * len(weights))))


@kernel
def _find_places(ids: np.ndarray, start: int, stop: int, first: int, cursors: np.ndarray, places: np.ndarray) -> None:
    hits = np.empty(1025, np.int64)
    for block in range(start, stop, 1024):
        found = 0
        for at in range(block, min(block + 1024, stop)):  # picked without a branch, which could not be predicted
            hits[np.uint64(found)] = at
            found += int(np.uint64(ids[np.uint64(at)] - first) < np.uint64(len(cursors)))
        for hit in range(found):
            word = np.uint64(ids[np.uint64(hits[hit])] - first)
            places[np.uint64(cursors[word])] = hits[hit]
            cursors[word] += 1


@kernel
def _count_rows(
    ids: np.ndarray,
    places: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    row: np.ndarray,
    bits: np.ndarray,
    marks: np.ndarray,
    mark_bytes: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """`bits` has a bit for each touched column and `marks` a byte for each 64, so a rare word's row is read fast."""
    one, cells = np.uint64(1), 0
    for word in range(len(sizes)):
        for index in range(starts[word], starts[word + 1]):
            ahead = np.int64(places[np.uint64(min(index + 16, len(places) - 1))])
            lanes.prefetch(ids, ahead - len(weights))
            lanes.prefetch(ids, ahead + len(weights))
            place = np.int64(places[np.uint64(index)])
            for step in range(-1, 2, 2):
                for distance in range(len(weights) if step > 0 else min(len(weights), int(place))):
                    neighbour = ids[np.uint64(place + step * (distance + 1))]
                    if neighbour == END:
                        break
                    column = np.uint64(neighbour)
                    row[column] += weights[distance]
                    bits[column >> np.uint64(6)] |= one << (column & np.uint64(63))
                    mark_bytes[column >> np.uint64(6)] = 1
        before = cells
        for group in range(len(marks)):
            marked, marks[group] = marks[group], 0
            while marked:
                span = np.uint64(group * 8) + (trailing_zeros(marked) >> np.uint64(3))
                touched, bits[span] = bits[span], 0
                while touched:
                    column = span * np.uint64(64) + trailing_zeros(touched)
                    columns[np.uint64(cells)], values[np.uint64(cells)], row[column] = column, row[column], 0
                    cells += 1
                    touched &= touched - one
                marked &= marked - one
        sizes[word] = cells - before


def count_passages(ids: np.ndarray, size: int, passage: int, writer: ArrayWriter) -> None:
    """Write the CSR arrays of words × passages. A document is cut into equal passages of at most `passage` tokens."""
    ends = np.flatnonzero(ids == END)
    lengths = np.diff(ends, prepend=-1) - 1
    pieces = -(-lengths // passage)
    nth = np.arange(pieces.sum()) - np.repeat(np.cumsum(pieces) - pieces, pieces) + 1
    stops = np.repeat(np.cumsum(lengths) - lengths, pieces) + nth * np.repeat(lengths, pieces) // np.repeat(
        pieces, pieces
    )
    tokens, starts = ids[ids != END], np.append(0, stops).astype(np.int32 if len(ids) < 2**31 else np.int64)
    counts = sparse.csc_array((np.ones(len(tokens), np.float32), tokens, starts), (size, len(stops))).tocsr()
    counts.sum_duplicates()
    for name, array in {"columns": counts.indices, "values": counts.data, "starts": counts.indptr}.items():
        writer.append(name, array)
    writer.meta["columns"] = len(stops)
